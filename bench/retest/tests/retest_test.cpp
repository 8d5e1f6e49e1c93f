#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "core/identity.hpp"
#include "core/report_json.hpp"
#include "core/text.hpp"
#include "judge/judge.hpp"
#include "model/model.hpp"
#include "retest/compare.hpp"
#include "retest/conclusion.hpp"
#include "retest/open_fail.hpp"
#include "retest/request.hpp"
#include "testing/files.hpp"

namespace lanecheck {
namespace {

using enum RetestOutcome;
using model::Fault;
using model::Server;

constexpr model::Design design{.gpus = 4};

Server healthy(const model::Design& its_design = design) {
  Server server = model::build_server(its_design);
  for (auto& dimm : server.inventory.dimms)
    dimm.serial = std::to_string(its_design.unit) + "7" + dimm.locator;
  return server;
}

model::Design design_for(Fault fault) {
  return fault >= Fault::nic_slow ? model::Design{.gpus = 4, .nics = 4, .has_partner = true} : design;
}

Server with(Fault fault) {
  Server server = healthy(design_for(fault));
  model::plant(server, fault, 3);
  return server;
}

Server with_slow_gpu(std::size_t index) {
  Server server = healthy();
  server.links.at(server.inventory.gpus.at(index).pci).efficiency = 0.4;
  return server;
}

Server with_new_parts(Server server) {
  for (auto& gpu : server.inventory.gpus) gpu.serial += "1";
  for (auto& device : server.inventory.cxl.devices) device.serial += "1";
  for (auto& dimm : server.inventory.dimms) dimm.serial += "1";
  for (auto& nic : server.inventory.nics) nic.serial += "1";
  return server;
}

Server with_gpus_swapped(Server server, std::size_t one, std::size_t other) {
  std::swap(server.inventory.gpus.at(one).serial, server.inventory.gpus.at(other).serial);
  return server;
}

Report first_run(const Server& server, const char* profile = "quick", const ExpectSettings& expect = {}) {
  return report_from_json(
      report_to_json(model::run(server, {.run = {.profile = profile}, .expect = expect})));
}

Report second_run(const Report& earlier, const Server& server, std::uint64_t seed = 2) {
  struct Forecaster : RunObserver {
    void checkpoint(const Report& report) override {
      if (cells.empty())
        cells = transformed(report.results, [](const Result& result) { return result.cell; });
    }
    std::vector<Cell> cells;
  } possible;
  Settings settings = retest_settings(earlier, {});
  Settings stops_at_once = settings;
  stops_at_once.run.deadline = 0;
  model::run(server, stops_at_once, seed, {&possible});
  settings.run.only = cells_to_retest(earlier, possible.cells);
  return model::run(server, settings, seed);
}

Report retest_report(const Report& earlier, const Server& server) {
  return as_retest_of(earlier, second_run(earlier, server));
}

Retest compare_retest(const Report& earlier, const Report& later) {
  return as_retest_of(earlier, later).retest.value();
}

Retest retest(const Report& earlier, const Server& server) {
  return retest_report(earlier, server).retest.value();
}

TEST_CASE("no fault is fixed while it is there, and each is once its parts are new") {
  for (const auto name : names_of<Fault>()) {
    const Fault fault = *from_name<Fault>(name);
    const Report earlier = first_run(with(fault), "standard");
    const Report unchanged = retest_report(earlier, with(fault));
    const Report after_repair = retest_report(earlier, with_new_parts(healthy(design_for(fault))));
    const Retest& repaired = after_repair.retest.value();
    REQUIRE_FALSE(repaired.faults.empty());
    INFO(name << ": " << repaired.faults[0].part << ": " << repaired.faults[0].now);
    CHECK(name_of(unchanged.retest.value().faults.back().outcome) == "not_fixed");
    CHECK(unchanged.verdict == Verdict::FAIL);
    // Switches and socket links have no serial numbers.
    const bool can_be_shown =
        !repaired.faults[0].serials_before.empty() && !repaired.faults[0].serials_before[0].empty();
    if (can_be_shown) CHECK(name_of(repaired.outcome) == "fixed");
    CHECK(repaired.outcome >= not_seen_again);
    CHECK(after_repair.verdict == (repaired.outcome == fixed ? Verdict::PASS : Verdict::INCOMPLETE));
  }
}

TEST_CASE("a fault that comes and goes is not fixed by staying away, nor by swapping two parts") {
  for (const Fault fault : {Fault::gpu_ecc, Fault::gpu_slow, Fault::gpu_lost, Fault::expander_poison}) {
    const Report earlier = first_run(with(fault));
    CHECK(retest(earlier, healthy()).outcome == not_seen_again);
    CHECK(retest(earlier, with_gpus_swapped(with_gpus_swapped(healthy(), 0, 1), 2, 3)).outcome ==
          not_seen_again);
  }
  CHECK(retest(first_run(with(Fault::gpu_narrow_link)), healthy()).outcome == fixed);
}

TEST_CASE("the report of a re-test is no better than its outcome, even when judged again") {
  const Report earlier = first_run(with_slow_gpu(3));
  const auto verdict_with = [&](const Server& server) {
    Report report = report_from_json(report_to_json(retest_report(earlier, server)));
    const Verdict as_saved = report.verdict;
    judge_again(report, {});
    CHECK(report.verdict == as_saved);
    return as_saved;
  };
  Server lacks_a_dimm = with_new_parts(healthy());
  lacks_a_dimm.inventory.dimms.pop_back();
  CHECK(verdict_with(with_new_parts(healthy())) == Verdict::PASS);
  CHECK(verdict_with(healthy()) == Verdict::INCOMPLETE);
  CHECK(verdict_with(lacks_a_dimm) == Verdict::INCOMPLETE);
  CHECK(verdict_with(with_new_parts(healthy({.gpus = 3}))) == Verdict::FAIL);
}

TEST_CASE("a serial number in other letters is no new part") {
  Server server = with(Fault::gpu_ecc);
  for (auto& gpu : server.inventory.gpus) gpu.serial += "A";
  Server later = healthy();
  for (auto& gpu : later.inventory.gpus) gpu.serial += "a";
  CHECK(retest(first_run(server), later).outcome == not_seen_again);
}

TEST_CASE("a swap tells the part from the slot") {
  const Report earlier = first_run(with_slow_gpu(1), "standard");
  for (const std::size_t other : {0U, 3U}) {
    CHECK(retest(earlier, with_gpus_swapped(with_slow_gpu(other), 1, other)).outcome == moved_with_part);
    CHECK(retest(earlier, with_gpus_swapped(with_slow_gpu(1), 1, other)).outcome == stayed_with_slot);
  }
  CHECK(retest(earlier, with_new_parts(with_slow_gpu(1))).outcome == stayed_with_slot);
}

TEST_CASE("it measures fewer cells, and holds them to the earlier limits though no sibling is fast now") {
  Server server = healthy();
  server.gpus[1].local *= 0.6;
  const Report earlier = first_run(server, "standard");
  for (auto& gpu : server.gpus) gpu.local = server.gpus[1].local;
  const Report later = second_run(earlier, server);
  CHECK(later.results.size() == server.gpus.size());
  CHECK(later.verdict == earlier.verdict);
  CHECK(compare_retest(earlier, later).outcome == not_fixed);
}

TEST_CASE("a part that is gone, unmeasured or unreadable is not fixed") {
  const Report slow = first_run(with_slow_gpu(3));
  CHECK(retest(slow, with_new_parts(healthy({.gpus = 3}))).outcome == part_gone);

  Server hidden = with_new_parts(healthy());
  hidden.inventory.gpus[3].state = GpuState::hidden;
  CHECK(retest(slow, hidden).outcome == untested);

  Server unreadable = with_new_parts(healthy());
  for (auto& device : unreadable.health_after.cxl) device.poison.reset();
  CHECK(retest(first_run(with(Fault::expander_poison)), unreadable).outcome == untested);
}

TEST_CASE("a new NIC is not fixed until it has been loaded") {
  const Report earlier = first_run(with(Fault::port_flapping), "standard");
  Report later = second_run(earlier, with_new_parts(healthy(design_for(Fault::port_flapping))));
  CHECK(compare_retest(earlier, later).outcome == fixed);
  std::erase_if(later.results, [](const Result& result) { return !result.cell.nic.empty(); });
  CHECK(compare_retest(earlier, later).outcome == untested);
}

TEST_CASE("a missing GPU is fixed once it is there and has been measured") {
  const Report earlier = first_run(healthy({.gpus = 3}), "quick", {.gpus = 4});
  CHECK(retest(earlier, healthy({.gpus = 3})).outcome == not_fixed);
  CHECK(retest(earlier, healthy()).outcome == fixed);
}

TEST_CASE("cells on CXL memory that has since been onlined need a reboot") {
  const Report earlier = first_run(with(Fault::expander_slow));
  Report later = second_run(earlier, with_new_parts(healthy()));
  later.phases.erase(later.phases.begin(), later.phases.end() - 1);
  std::erase_if(later.results,
                [](const Result& result) { return result.cell.id.find("dax@") != std::string::npos; });
  const Retest outcome = compare_retest(earlier, later);
  CHECK(outcome.outcome == untested);
  CHECK(outcome.faults.at(0).now.ends_with("needs a reboot."));
}

TEST_CASE("a report permits no overwriting and names no server, and what it forbade stays forbidden") {
  Report earlier;
  earlier.settings = {.cxl = {.hands_off = true, .read_existing = true, .overwrite = {"dax@0000:0d:00.0"}},
                      .report = {.url = "https://lab/..."}};
  const Settings settings = retest_settings(earlier, {});
  CHECK(settings.cxl.hands_off);
  CHECK_FALSE(settings.cxl.read_existing);
  CHECK(settings.cxl.overwrite.empty());
  CHECK(settings.report.url.empty());
  CHECK(retest_settings({.incidents = {{IncidentKind::bad_settings}}}, {}).cxl.hands_off);
}

TEST_CASE("a machine is known by its serial number, or else by those of its parts") {
  Inventory one = healthy().inventory;
  Inventory repaired = one;
  Inventory other = healthy({.gpus = 4, .unit = 2}).inventory;
  repaired.gpus[0].uuid = "GPU-new";
  CHECK(may_be_same_machine(one, with_new_parts(healthy()).inventory));
  CHECK_FALSE(may_be_same_machine(one, other));
  for (Inventory* each : {&one, &repaired, &other}) each->system = {.serial = "To Be Filled By O.E.M."};
  CHECK(may_be_same_machine(one, repaired));
  CHECK_FALSE(may_be_same_machine(one, other));
}

TEST_CASE("a FAIL stays on offer until a re-test finds it fixed or a whole run passes") {
  const testing::TemporaryFolder stick;
  const auto save = [&](const Conclusion& conclusion) {
    for (const auto& file : conclusion.files) stick.write(fs::path(conclusion.name) / file.name, file.bytes);
  };
  const auto on = [](const char* day, Report report) {
    report.run.started = std::string("2026-04-") + day + "T09:00:00Z";
    return report;
  };
  const auto offered = [&](const Server& server) {
    return find_open_fail(stick.path(), server.inventory).value_or(Report{}).run.started;
  };
  const Report failed = on("01", first_run(with(Fault::gpu_ecc)));
  save(conclude_run(failed));
  save(conclude_retest(on("02", retest_report(failed, healthy()))));
  stick.write(report_name(on("03", failed)) + "/report.json", "damaged");
  CHECK(offered(healthy()) == failed.run.started);
  CHECK(offered(healthy({.unit = 2})).empty());
  SECTION("fixed") {
    save(conclude_retest(on("04", as_retest_of(failed, second_run(failed, with_new_parts(healthy()), 3)))));
  }
  SECTION("passed") { save(conclude_run(on("04", first_run(healthy())))); }
  CHECK(offered(healthy()).empty());
}

}  // namespace
}  // namespace lanecheck
