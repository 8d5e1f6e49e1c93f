#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "core/report_json.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck {

TEST_CASE("statistics are those of the samples") {
  const Measurement measurement = summarise({9, 2, 4, 4, 5, 7, 4, 5});
  CHECK(measurement.samples == 8);
  CHECK(measurement.median == 4.5);
  CHECK(measurement.mean == 5);
  CHECK(*measurement.stddev == Catch::Approx(2.13809));
  CHECK(measurement.min == 2);
  CHECK(measurement.max == 9);
  CHECK(summarise({3}).stddev == 0);
}

TEST_CASE("the middle attempt stands for a cell, never the best") {
  Result result;
  result.unit = unit_bandwidth;
  settle(result, {summarise({20}), summarise({55})});
  CHECK(result.median == 20);
  settle(result, {summarise({20}), summarise({56}), summarise({55})});
  CHECK(result.median == 55);
  CHECK(result.attempts.size() == 3);

  result.unit = unit_latency;
  settle(result, {summarise({100}), summarise({300})});
  CHECK(result.median == 300);
}

TEST_CASE("a retry cannot erase corrupt data, and an interrupted one erases no figure") {
  Result result;
  settle(result, {summarise({20}), no_figure(Status::error, Cause::corrupt, "wrong data"), summarise({55})});
  CHECK(result.cause == Cause::corrupt);
  CHECK_FALSE(result.median);
  settle(result, {summarise({20}), no_figure(Status::skipped, Cause::interrupted, "stopped")});
  CHECK(result.median == 20);
}

TEST_CASE("figures survive JSON, and a metric that is no number does not spoil it") {
  Measurement measurement = summarise({380.9999999});
  measurement.metrics = {{"fairness", std::nan("")}, {"h2d", 55.3}};
  const std::string line = to_json_line(measurement);
  CHECK(from_json_line<Measurement>(line).metrics == std::map<std::string, double>{{"h2d", 55.3}});
  CHECK(to_json_line(from_json_line<Measurement>(line)) == line);
}

TEST_CASE("verdicts have their exit codes") {
  CHECK(exit_code(Verdict::PASS, true) == 0);
  CHECK(exit_code(Verdict::WARN, false) == 0);
  CHECK(exit_code(Verdict::WARN, true) == 1);
  CHECK(exit_code(Verdict::FAIL, false) == 1);
  CHECK(exit_code(Verdict::INCOMPLETE, false) == 3);
}

TEST_CASE("values are written as people read them") {
  CHECK(format_bytes(1536 * MiB) == "1.5 GiB");
  CHECK(format_figure(55.34) == "55.3");
  CHECK(format_figure(1189.4) == "1189");
  CHECK(format_figure(0.004123) == "0.00412");
  CHECK(format_duration(245) == "4 min 05 s");
  CHECK(format_ranges({0, 1, 2, 3, 8}) == "0-3,8");
  CHECK(format_link(32, 16) == "Gen5 x16");
  CHECK(format_link(0, 0) == "unknown");
  CHECK(printable("a\x1b[2J\n\xff") == "a?[2J ?");
}

TEST_CASE("the inside of a switch is not a hop") {
  const Inventory inventory{.pci = {{.address = "root port"},
                                    {.address = "upstream", .parent = "root port"},
                                    {.address = "downstream", .parent = "upstream"},
                                    {.address = "gpu", .parent = "downstream"}}};
  const auto path = path_to_root(inventory, "gpu");
  REQUIRE(path.size() == 2);
  CHECK(path[0].port->address == "downstream");
  CHECK(path[1].device->address == "upstream");
  CHECK(path[1].port->address == "root port");
}

}  // namespace lanecheck
