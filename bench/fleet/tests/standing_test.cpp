// A verdict improves only on evidence. The runs are of one modelled server, judged by the real judge.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <deque>

#include "fleet/fleet.hpp"
#include "fleet/outputs.hpp"
#include "judge/judge.hpp"
#include "model/model.hpp"

namespace lanecheck::fleet {
namespace {

using Catch::Matchers::ContainsSubstring;
using enum Verdict;
using namespace std::chrono_literals;

model::Server sound_server() { return model::build_server({.gpus = 4}); }

model::Server networked_server(int nics) {
  return model::build_server({.gpus = 4, .nics = nics, .has_partner = true});
}

model::Server server_with(model::Fault fault) {
  model::Server server = sound_server();
  model::plant(server, fault, 1);
  return server;
}

Settings battery(std::string profile = "quick", std::vector<std::string> only = {}) {
  return {.run = {.profile = std::move(profile), .only = std::move(only)}};
}

Settings expecting(ExpectSettings expect) { return {.run = battery().run, .expect = std::move(expect)}; }

Report judged(Report report) {
  judge(report);
  return report;
}

// The reports of one machine, each a day after the last unless a test says otherwise.
class Logbook {
 public:
  Report& run(const model::Server& server, const Settings& settings = battery()) {
    Report report = model::run(server, settings, reports_.size() + 1);
    report.run.started = "2026-03-0" + std::to_string(reports_.size() + 1) + "T10:00:00Z";
    return add(std::move(report));
  }

  Report& add(Report report) {
    const std::chrono::sys_seconds day =
        std::chrono::sys_days(2026y / 3 / 1) + std::chrono::days(reports_.size());
    saved.push_back(std::chrono::file_clock::from_sys(day));
    return reports_.emplace_back(std::move(report));
  }

  // It is the same in whichever order the reports are given.
  Verdict verdict() {
    const Verdict backwards = view(true).machines.at(0).verdict;
    const Fleet fleet = view();
    REQUIRE(fleet.machines.size() == 1);
    CHECK(fleet.machines[0].verdict == backwards);
    return backwards;
  }

  std::string why() { return view().machines.at(0).findings.at(0).why; }

  Fleet view(bool backwards = false) {
    digests_.clear();
    for (std::size_t i = 0; i < reports_.size(); ++i) {
      digests_.push_back(digest_of(reports_[i], names_));
      digests_.back().file = std::to_string(i);
      digests_.back().saved = saved[i];
    }
    if (backwards) std::ranges::reverse(digests_);
    const auto retrial = [&](const Digest& run, const ExpectSettings& expect) {
      Report report = reports_.at(std::stoul(run.file));
      report.settings.expect = expect;
      return troubles_of(judged(report), names_);
    };
    return analyse(digests_, retrial, true);
  }

  std::vector<fs::file_time_type> saved;

 private:
  std::deque<Report> reports_;
  CellNames names_;
  std::vector<Digest> digests_;
};

Gpu& blamed_gpu(model::Server& server, const Report& report) {
  const auto gpu = std::ranges::find(server.inventory.gpus, report.findings.at(0).part_ids.at(1), &Gpu::pci);
  REQUIRE(gpu != server.inventory.gpus.end());
  return *gpu;
}

void corrupt(model::Server& server, const std::string& id) {
  server.tamper = [id](const Cell& cell, int, Measurement& measurement) {
    if (cell.id == id) measurement = no_figure(Status::error, Cause::corrupt, "1 wrong word");
  };
}

TEST_CASE("what a burn found is cleared only by a burn as long") {
  Logbook machine;
  machine.run(server_with(model::Fault::supply_sagging), battery("burn"));
  machine.run(sound_server(), {.run = {.profile = "burn", .soak_time = 60}});
  CHECK(machine.verdict() == FAIL);
  CHECK_THAT(machine.why(), ContainsSubstring("no later burn was as long"));
  machine.run(sound_server(), battery("burn"));
  CHECK(machine.verdict() == PASS);
}

TEST_CASE("a re-test that did not say fixed clears nothing, and stands in the way of no later run") {
  Logbook machine;
  const Report& failed = machine.run(server_with(model::Fault::gpu_slow));
  Report& again = machine.run(sound_server());
  again.retest = Retest{RetestOutcome::not_seen_again, failed.run.id};
  judge(again);
  CHECK(machine.verdict() == FAIL);
  CHECK_THAT(machine.why(), ContainsSubstring("a re-test did not find it fixed"));

  Logbook without_the_first;
  without_the_first.add(again);
  CHECK(without_the_first.verdict() == INCOMPLETE);

  machine.run(sound_server());
  CHECK(machine.verdict() == PASS);
}

TEST_CASE("a wrong word in DRAM is not cleared by a check of half of it") {
  model::Server spoilt = sound_server();
  spoilt.nodes_with_bad_words = {0};
  model::Server installed = sound_server();
  installed.tamper = [](const Cell&, int, Measurement& measurement) {
    measurement.metrics["covered_percent"] = 48;
  };
  const Settings check = battery("standard", {"memory.check/node?"});
  Logbook machine;
  machine.run(spoilt, check);
  machine.run(installed, check);
  CHECK(machine.verdict() == FAIL);
  machine.run(sound_server(), check);
  CHECK(machine.verdict() == PASS);
}

TEST_CASE("two versions of a built-in profile are compared on the cells that they share") {
  const std::string profile = GENERATE("quick", "mine");
  Logbook machine;
  Report& earlier = machine.run(sound_server());
  std::erase_if(earlier.results, [](const Result& result) { return result.cell.test == "gpu.all.p2p"; });
  earlier.run.profile_version = 1;
  earlier.run.profile = machine.run(sound_server()).run.profile = profile;
  CHECK(machine.view().pair.value().figures.empty() == (profile == "mine"));
}

TEST_CASE("each fault stands through lighter runs, and a repair with the same battery clears it") {
  const auto fault = GENERATE(from_range(names_of<model::Fault>()));
  CAPTURE(fault);
  const auto planted = from_name<model::Fault>(fault).value_or(model::Fault{});
  const model::Server sound = planted >= model::Fault::nic_slow ? networked_server(4) : sound_server();
  model::Server faulty = sound;
  model::plant(faulty, planted, 1);
  Logbook log;
  const bool needs_stress = model::run(faulty, battery()).verdict == PASS;
  const Settings same = needs_stress ? battery("standard", {"gpu.compute", "burn.*"}) : battery();
  const Verdict found = log.run(faulty, same).verdict;
  REQUIRE(found != PASS);
  log.run(sound, battery("emulator"));
  log.run(sound, battery("quick", {"cpu.latency/node0/node0"}));
  CHECK(log.verdict() == found);
  log.run(sound, same);
  CHECK(log.verdict() == PASS);
}

TEST_CASE("a slow NIC is not cleared by pulling it, though the next one takes its name") {
  model::Server slow = networked_server(4);
  slow.nics.front().efficiency = 0.3;
  Logbook log;
  REQUIRE(log.run(slow).verdict == FAIL);
  REQUIRE(log.run(networked_server(3)).verdict == PASS);
  CHECK(log.verdict() == FAIL);
}

TEST_CASE("a slow figure is held to its old floor, whatever the later table says") {
  const auto floor_at = [](double floor) {
    return expecting({.floors = {{"gpu.h2d.ce/gpu0/node0", floor}}});
  };
  Logbook log;
  const Report& first = log.run(sound_server(), floor_at(57));
  REQUIRE(first.verdict == FAIL);
  REQUIRE(log.run(sound_server()).verdict == PASS);
  REQUIRE(log.run(sound_server(), floor_at(10)).verdict == PASS);
  CHECK(log.verdict() == FAIL);
  CHECK(log.why() == "gpu.h2d.ce/gpu0/node0 still falls short of its limit");

  model::Server faster = sound_server();
  faster.tamper = [](const Cell& cell, int, Measurement& measurement) {
    if (cell.id == "gpu.h2d.ce/gpu0/node0") measurement.median = 57.5;
  };
  log.run(faster);
  CHECK(log.verdict() == PASS);
}

TEST_CASE("partial runs clear a finding once they have passed all its cells between them") {
  Logbook log;
  auto cells = log.run(server_with(model::Fault::gpu_slow)).findings.at(0).cells;
  REQUIRE(cells.size() > 1);
  log.run(sound_server(), battery("quick", {cells.back()}));
  CHECK_THAT(log.why(), ContainsSubstring("was not run again"));
  cells.pop_back();
  log.run(sound_server(), battery("quick", cells));
  CHECK(log.verdict() == PASS);
}

TEST_CASE("a cell that was disturbed, not reached, broken or not understood is no evidence") {
  Logbook log;
  const std::string id = log.run(server_with(model::Fault::gpu_narrow_link)).findings.at(0).cells.at(0);
  Report& later = log.run(sound_server());
  Result& result = *std::ranges::find(later.results, id, [](const Result& one) { return one.cell.id; });
  REQUIRE(log.verdict() == PASS);
  SECTION("disturbed") { result.disturbances = {"process 4711 (python) was using gpu0"}; }
  SECTION("not reached") { settle(result, {no_figure(Status::skipped, Cause::interrupted, "")}); }
  SECTION("broken") { settle(result, {no_figure(Status::error, Cause::cuda, "")}); }
  SECTION("not understood") {
    later.results.back().status = static_cast<Status>(number_unfamiliar("postponed"));
  }
  judge(later);
  CHECK(log.verdict() == FAIL);
}

TEST_CASE("a part that was removed, hidden or only moved clears nothing") {
  const auto fault = GENERATE(model::Fault::gpu_narrow_link, model::Fault::gpu_ecc);
  Logbook log;
  const Report& first = log.run(server_with(fault));
  model::Server server = sound_server();
  Gpu& gpu = blamed_gpu(server, first);
  auto& gpus = server.inventory.gpus;
  SECTION("removed") {
    // The cells keep their ids, as they do when the GPUs after it move up.
    std::erase_if(log.run(server).inventory.gpus, [&](const Gpu& one) { return one.pci == gpu.pci; });
  }
  SECTION("hidden") {
    gpu.state = GpuState::hidden;
    log.run(server);
  }
  SECTION("swapped with its neighbour") {
    std::swap(gpu.serial, gpus.at(static_cast<std::size_t>(gpu.index ^ 1)).serial);
    log.run(server, battery("quick", first.findings.at(0).cells.empty() ? std::vector<std::string>{"cpu.*"}
                                                                        : first.findings.at(0).cells));
  }
  CHECK(log.verdict() == FAIL);
}

TEST_CASE("wrong data stands until the same test passes or every part named is replaced") {
  model::Server server = sound_server();
  corrupt(server, "gpu.p2p.read/gpu0/gpu1");
  Logbook log;
  REQUIRE(log.run(server).verdict == FAIL);
  server = sound_server();
  const Settings other_tests = battery("quick", {"gpu.p2p.write/*"});
  server.inventory.gpus[0].serial = "new GPU 0";
  log.run(server, other_tests);
  CHECK(log.verdict() == FAIL);
  SECTION("the same test") { log.run(server, battery("quick", {"gpu.p2p.read/gpu0/gpu1"})); }
  SECTION("both replaced") {
    server.inventory.gpus[1].serial = "new GPU 1";
    log.run(server, other_tests);
  }
  CHECK(log.verdict() == PASS);
}

TEST_CASE("a DIMM with errors is known by any of its names, so a new one clears the finding") {
  model::Server server = sound_server();
  auto& dimms = server.inventory.dimms;
  dimms[0].bank = "BANK 0";
  SECTION("its locator is its own") {}
  SECTION("its locator is that of another slot too") { dimms.back().locator = dimms[0].locator; }
  const auto count_errors = [&](std::uint64_t errors) {
    const std::string name = dimms[0].bank + " " + dimms[0].locator;
    server.health_before.counters = {{CounterKind::edac_uncorrected, name, 0}};
    server.health_after.counters = {{CounterKind::edac_uncorrected, name, errors}};
  };
  Logbook log;
  count_errors(1);
  REQUIRE(log.run(server).verdict == FAIL);
  count_errors(0);
  const Settings one_cell = battery("quick", {"cpu.latency/node0/node0"});
  log.run(server, one_cell);
  CHECK(log.verdict() == FAIL);
  dimms[0].serial = "new DIMM";
  log.run(server, one_cell);
  CHECK(log.verdict() == PASS);
}

TEST_CASE("what a soak found stands until a soak as long") {
  const auto soak = [](double seconds) {
    Settings settings = battery("soak", {"gpu.h2d.ce/*"});
    settings.run.soak_time = seconds;
    return settings;
  };
  model::Server server = sound_server();
  corrupt(server, "gpu.h2d.ce/gpu0/node0");
  Logbook log;
  log.run(server, soak(3600)).run.seconds = 3650;
  log.run(sound_server());
  log.run(sound_server(), soak(60)).run.seconds = 70;
  CHECK(log.why() == "no later soak was as long");
  log.run(sound_server(), soak(3600)).run.seconds = 3610;
  CHECK(log.verdict() == PASS);
}

TEST_CASE("a finding against the table stands until the machine meets that table") {
  model::Server server = sound_server();
  server.inventory.system.bios_version = "1.0";
  Logbook log;
  REQUIRE(log.run(server, expecting({.bios_version = "2.*"})).verdict == FAIL);
  REQUIRE(log.run(server).verdict == PASS);
  REQUIRE(log.run(server, expecting({.bios_version = "*"})).verdict == PASS);
  CHECK(log.verdict() == FAIL);
  CHECK_THAT(log.why(), ContainsSubstring("held to the same [expect] table"));
  server.inventory.system.bios_version = "2.1";
  log.run(server);
  CHECK(log.verdict() == PASS);
}

TEST_CASE("a missing GPU stands until it is back") {
  Logbook log;
  Report& first = log.run(sound_server(), expecting({.gpus = 4}));
  Report& second = log.run(sound_server());
  for (Report* report : {&first, &second}) {
    report->inventory.gpus.pop_back();
    std::erase_if(report->results,
                  [](const Result& one) { return std::ranges::count(one.cell.gpus, 3) > 0; });
    judge(*report);
  }
  REQUIRE(second.verdict == PASS);
  CHECK(log.verdict() == FAIL);
  log.run(sound_server(), expecting({.gpus = 4}));
  CHECK(log.verdict() == PASS);
}

TEST_CASE("an Xid stands while the kernel's log cannot be read") {
  model::Server server = sound_server();
  server.health_after.xids = {{server.inventory.gpus[2].pci, 48, "double-bit error"}};
  Logbook log;
  REQUIRE(log.run(server).verdict == FAIL);
  server.health_before.xids = server.health_after.xids = std::nullopt;
  REQUIRE(log.run(server).verdict == PASS);
  CHECK_THAT(log.why(), ContainsSubstring("could not read"));
  log.run(sound_server());
  CHECK(log.verdict() == PASS);
}

TEST_CASE("an event in the BMC's log stands until a later run has read that log") {
  model::Server server = sound_server();
  server.inventory.bmc.emplace();
  server.health_after.bmc = BmcHealth{.events = std::vector<BmcEvent>{{.type = "Processor", .text = "IERR"}}};
  Logbook log;
  REQUIRE(log.run(server).verdict == FAIL);
  REQUIRE(log.run(sound_server()).verdict == PASS);
  CHECK(log.verdict() == FAIL);
  server.health_after.bmc = BmcHealth{.events = std::vector<BmcEvent>{}};
  log.run(server);
  CHECK(log.verdict() == PASS);
}

TEST_CASE("an unfinished run stands until its cells have run") {
  Logbook log;
  Report& first = log.run(sound_server());
  settle(first.results.back(), {no_figure(Status::skipped, Cause::interrupted, "")});
  judge(first);
  log.run(sound_server(), battery("emulator"));
  CHECK(log.verdict() == INCOMPLETE);
  log.run(sound_server());
  CHECK(log.verdict() == PASS);
}

TEST_CASE("judging a run again clears a finding only by a waiver, which is shown") {
  Logbook log;
  const Report& original = log.run(sound_server(), expecting({.gpus = 5}));
  Report& again = log.add(original);
  judge_again(again, {});
  REQUIRE(again.verdict == PASS);
  CHECK(log.verdict() == FAIL);

  Report& waived = log.add(again);
  judge_again(waived, {.gpus = 5, .waivers = {{.code = "gpu_missing", .reason = "on order"}}});
  log.saved.back() = log.saved.front() - 24h;  // the count of judgements gives the order
  CHECK(log.verdict() == PASS);
  CHECK_THAT(render_text(log.view()), ContainsSubstring("Findings are waived"));

  // The waiver goes on being shown when a later run does not look.
  log.run(sound_server());
  CHECK_THAT(render_csv_files(log.view()).at("findings.csv"), ContainsSubstring("gpu_missing,info,true"));
}

TEST_CASE("doubt about the order of two runs never hides a finding") {
  Logbook log;
  Report& failed = log.run(server_with(model::Fault::gpu_narrow_link));
  Report& passed = log.run(sound_server());
  const auto unset_clocks = [&] {
    failed.run.started = "1970-01-01T00:00:20Z";
    passed.run.started = "1970-01-01T00:00:25Z";
  };
  Verdict expected = FAIL;
  SECTION("the failed run's file is the newer") { std::swap(log.saved[0], log.saved[1]); }
  SECTION("its clock is the later") { std::swap(failed.run.started, passed.run.started); }
  SECTION("equal clocks, and files copied together") {
    passed.run.started = failed.run.started;
    log.saved[1] = log.saved[0] + 20ms;
  }
  SECTION("neither clocks nor file times were set") {
    unset_clocks();
    for (auto& saved : log.saved) saved -= std::chrono::years(46);
  }
  SECTION("unset clocks, and uploads a day apart") {
    unset_clocks();
    expected = PASS;
  }
  SECTION("sound clocks, and one time on both files") {
    log.saved[1] = log.saved[0];
    expected = PASS;
  }
  SECTION("a fresh copy of the failed run") {
    log.add(failed);
    expected = PASS;
  }
  CHECK(log.verdict() == expected);
}

}  // namespace
}  // namespace lanecheck::fleet
