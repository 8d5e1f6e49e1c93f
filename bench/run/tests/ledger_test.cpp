#include "run/ledger.hpp"

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "core/statistics.hpp"

namespace lanecheck {
namespace {

PlannedCell cell_named(const std::string& id) {
  PlannedCell planned;
  planned.cell.id = id;
  planned.unit = unit_bandwidth;
  planned.estimated_seconds = 2;
  return planned;
}

}  // namespace

TEST_CASE("cells not yet reached are in the report, until a forecast proves wrong") {
  std::vector<Result> results;
  Ledger ledger(results);
  ledger.forecast("system-ram", {cell_named("node2"), cell_named("node3")});
  ledger.plan("system-ram", {cell_named("node3"), cell_named("node4")});
  ledger.add_attempt("node3", summarise({18}));
  REQUIRE(results.size() == 3);
  CHECK(results[0].cause == Cause::interrupted);
  CHECK(ledger.cells_done() == 1);
  CHECK(ledger.seconds_left() == 4);

  ledger.drop_forecasts();
  CHECK(ledger.seconds_left() == 2);
  CHECK(ledger.add_attempt("node4", summarise({17})).cell.id == "node4");
  REQUIRE(results.size() == 2);
  CHECK(results[0].median == 18);
  CHECK(results[1].median == 17);
}

TEST_CASE("a soak shows its drift and its worst round, and one bad round stands") {
  std::vector<Result> results;
  Ledger ledger(results);
  ledger.plan("as-found", {cell_named("a")});
  for (const double figure : {50, 50, 49, 30, 48, 47, 45, 45}) ledger.add_round("a", summarise({figure}));
  const Result& result = ledger.add_round("a", no_figure(Status::skipped, Cause::interrupted, "stopped"));
  CHECK(result.median == 47.5);
  CHECK(result.values.size() == 8);
  CHECK(ledger.cells_done() == 1);
  CHECK(ledger.seconds_left() == 0);
  CHECK(result.metrics.at("worst") == 30);
  CHECK(result.metrics.at("drift_percent") == Catch::Approx(-10));

  ledger.add_round("a", no_figure(Status::error, Cause::corrupt, "wrong data"));
  CHECK(result.cause == Cause::corrupt);
  CHECK_FALSE(result.median);
}

}  // namespace lanecheck
