#include <set>

#include "core/input.hpp"
#include "judge/tests/support.hpp"
#include "testing/files.hpp"

using namespace lanecheck;
using namespace lanecheck::testing;

namespace {

const Report& healthy() {
  static const Report report = run_on(quiet_server({.gpus = 4}));
  return report;
}

Report changed(const std::function<void(Report&)>& change) {
  Report report = healthy();
  change(report);
  judge(report);
  return report;
}

std::string with_counter(CounterKind kind, const std::string& part, std::uint64_t before,
                         std::uint64_t after) {
  return outcome(changed([&](Report& report) {
    report.health_before.counters = {{kind, part, before}};
    report.health_after.counters = {{kind, part, after}};
  }));
}

}  // namespace

TEST_CASE("a healthy server passes, and each figure says what was expected of it or is counted as unjudged") {
  const Report report = run_on(quiet_server(), {}, "standard");
  CHECK(outcome(report) == "PASS");
  CHECK(std::ranges::all_of(report.results, [](auto& each) {
    return each.expected.has_value() == (each.judgement == Judgement::pass);
  }));
  CHECK(std::ranges::all_of(report.results, [](auto& each) {
    return (each.judgement == Judgement::unjudged) ==
           (each.cell.test.find("memory") != std::string::npos || each.cell.test == "burn.steady");
  }));
  CHECK(report.summary.unjudged ==
        std::ranges::count(report.results, Judgement::unjudged, &Result::judgement));
  CHECK(report.summary.judged + report.summary.unjudged == report.summary.planned);
  CHECK_FALSE(report.summary.inventory_checked);
  CHECK(judged(report, {.gpus = 8}).summary.inventory_checked);
  CHECK(mentions(finding(report, "cxl_non_movable").message, "Production may differ"));
}

TEST_CASE(
    "every incident is a finding with its own words, and only those of delivery, the clock or serving leave "
    "a PASS") {
  for (const auto name : names_of<IncidentKind>()) {
    const IncidentKind kind = from_name<IncidentKind>(name).value_or(IncidentKind{});
    const Report report =
        changed([&](Report& each) { each.incidents.push_back({kind, "part", "its own words"}); });
    CAPTURE(name);
    CHECK(std::ranges::count_if(report.findings,
                                [](auto& each) { return mentions(each.message, "its own words"); }) == 1);
    CHECK((report.verdict == Verdict::PASS) ==
          (name.ends_with("_problem") || kind == IncidentKind::clock_set ||
           kind == IncidentKind::partner_served));
  }
}

TEST_CASE("a cell without a figure leaves a PASS only where there was nothing to test") {
  for (const auto name : names_of<Cause>()) {
    const Cause cause = from_name<Cause>(name).value_or(Cause{});
    const Report report =
        changed([&](Report& each) { settle(each.results[0], {no_figure(Status::error, cause, "why")}); });
    CAPTURE(name);
    CHECK((report.verdict == Verdict::PASS) == (cause == Cause::no_peer_access || cause == Cause::read_only));
    CHECK(report.summary.not_tested.size() == changed([](Report&) {}).summary.not_tested.size() + 1);
  }
}

TEST_CASE("no waiver makes a PASS of a run that was cut short, had bad settings or measured nothing") {
  const auto waived = [](const Report& report) {
    return judged(report, {.gpus = static_cast<int>(report.inventory.gpus.size()),
                           .waivers = {{report.findings.at(0).code, "*", "no"}}})
        .verdict;
  };
  for (const auto kind : {IncidentKind::cut_short, IncidentKind::interrupted, IncidentKind::deadline,
                          IncidentKind::bad_settings}) {
    CHECK(waived(changed([&](Report& report) { report.incidents.push_back({kind}); })) ==
          Verdict::INCOMPLETE);
  }
  CHECK(waived(judged(Report{}, {})) == Verdict::INCOMPLETE);
}

TEST_CASE("a waiver keeps its finding, with the reason, and covers only the parts that it names") {
  const Report report = changed([](Report& each) { each.inventory.gpus[1].power_limit_watts = 400; });
  REQUIRE(outcome(report) == "WARN gpu_power_limit");
  const Report waived = judged(report, {.waivers = {{"gpu_power_limit", "gpu1", "the rack's budget"}}});
  CHECK(outcome(waived) == "PASS");
  CHECK(finding(waived, "gpu_power_limit").waiver == "the rack's budget");
  CHECK(outcome(judged(report, {.waivers = {{"gpu_power_limit", "Slot 2", "r"}}})) == "PASS");
  CHECK(outcome(judged(report, {.waivers = {{"gpu_power_limit", "gpu2", "r"}}})) == "WARN gpu_power_limit");
  CHECK(outcome(judged(healthy(), {.waivers = {{"gpu_power", "*", "r"}}})) == "WARN waiver_invalid");

  Report two = report;
  two.inventory.gpus[2].power_limit_watts = 400;
  CHECK(outcome(judged(two, waived.settings.expect)) == "WARN gpu_power_limit");
  CHECK(outcome(judged(two, {.waivers = {{"gpu_power_limit", "gpu[12]", "r"}}})) == "PASS");
}

TEST_CASE("a waiver accepts the loss that its defect predicts, and no more") {
  auto server = quiet_server(plain(4));
  const std::string address = server.inventory.gpus[2].pci;
  const ExpectSettings waiving{.waivers = {{"link_errors", "*", "r"}, {"link_degraded", "*", "r"}}};
  narrow_link(server, address, 8, 16);
  server.links.at(address).errors_per_second = 2;
  CHECK(outcome(run_on(server, waiving)) == "PASS");
  server.links.at(address).efficiency = 0.7;
  const Report report = run_on(server, waiving);
  CHECK(outcome(report) == "FAIL gpu_slow");
  CHECK(names(report.findings[0], "gpu2"));
  CHECK(mentions(report.findings[0].evidence.back(), "link_errors"));
}

TEST_CASE("one GPU that starves in a group is named, though the total hardly shows it") {
  auto server = quiet_server({.channels = 12, .gpus_per_switch = 0, .expanders = 0});
  server.tamper = [](const Cell& cell, int, Measurement& measurement) {
    if (cell.id != "gpu.all.h2d/local") return;
    measurement.median = measurement.median.value_or(0) - measurement.metrics.at("gpu5") * 0.7;
    measurement.metrics.at("gpu5") *= 0.3;
  };
  const Report report = run_on(server);
  CHECK(outcome(report) == "WARN slow_together");
  CHECK(report.findings[0].part_ids.at(0) == "gpu5");
}

TEST_CASE("a figure above physics is an error, where no cache can explain it") {
  for (const char* pattern : {"gpu.h2d.ce/gpu0/node0", "gpu.sweep.h2d/*", "cpu.triad/node0/node1",
                              "gpu.local/gpu0", "gpu.all.h2d/local"}) {
    auto server = quiet_server(plain(2, 32, 1));
    give(server, pattern, 5000);
    CAPTURE(pattern);
    CHECK(outcome(run_on(server, {}, "standard")) == "INCOMPLETE figure_impossible");
  }
  auto server = quiet_server(plain(1, 32, 1));
  give(server, "cpu.block.*", 5000);
  give(server, "gpu.roundtrip/*", 100);
  CHECK(outcome(run_on(server, {}, "standard")) == "PASS");
  give(server, "cpu.latency/node0/node0", 4);
  CHECK(outcome(run_on(server)) == "INCOMPLETE figure_impossible");
}

TEST_CASE("floors and ceilings: the most exact pattern governs, and one that matches nothing is flagged") {
  CHECK(outcome(judged(healthy(), {.floors = {{"gpu.h2d.ce/*", 1}, {"gpu.h2d.ce/gpu1/node[01]", 60}}})) ==
        "FAIL gpu_slow");
  CHECK(outcome(judged(healthy(), {.floors = {{"gpu.local", 9000}, {"gpu.local/gpu*", 1}}})) == "PASS");
  CHECK(judged(healthy(), {.ceilings = {{"cpu.latency/node0/node0", 100}}}).verdict == Verdict::FAIL);
  CHECK(outcome(judged(healthy(), {.floors = {{"gpu.h2d.cee/*", 50}}})) == "WARN expectation_unused");
  CHECK(outcome(judged(healthy(), {.floors = {{"gpu.duplex.ce/*", 50}}})) == "PASS");
}

TEST_CASE("the inventory is held to [expect]") {
  const auto with = [](const ExpectSettings& expect) { return outcome(judged(healthy(), expect)); };
  CHECK(with({.sockets = 2,
              .cpu_model = "*8480",
              .dram_size = TiB,
              .dimms = 16,
              .gpu_memory = 80 * GiB,
              .cxl_size = 256 * GiB}) == "PASS");
  for (const auto& expect : std::vector<ExpectSettings>{{.sockets = 4},
                                                        {.cpu_model = "*8490"},
                                                        {.dram_size = TiB + 64 * GiB},
                                                        {.dimms = 32},
                                                        {.dimm_speed = 5600},
                                                        {.gpus = 3},
                                                        {.gpu_model = "*H200*"},
                                                        {.gpu_memory = 94 * GiB},
                                                        {.cxl_devices = 3},
                                                        {.cxl_size = TiB}}) {
    CHECK(with(expect) == "FAIL inventory_mismatch");
  }
  for (const auto& expect : std::vector<ExpectSettings>{
           {.bios_version = "3.*"}, {.gpu_vbios = "97*"}, {.driver_version = "570*"}}) {
    CHECK(with(expect) == "FAIL version_mismatch");
  }
  CHECK(with({.cxl_firmware = "2*"}) == "FAIL version_mismatch version_mismatch");
  CHECK(with({.cxl_link_width = 16}) == "FAIL link_below_expected link_below_expected");
  CHECK(outcome(judged(changed([](Report& each) { each.inventory.dimms.clear(); }), {.dimms = 16})) ==
        "INCOMPLETE expectation_unchecked");
}

TEST_CASE("without speed floors no speed is judged, but links are") {
  auto server = quiet_server({.gpus = 0});
  give(server, "cpu.*", 0.004);
  const Report report = run_on(server, {.gpus = 0}, "emulator");
  CHECK(outcome(report) == "PASS");
  CHECK(report.summary.judged == 0);
  CHECK(cells_to_retry(report).empty());
  CHECK(judged(report, {.floors = {{"cpu.triad/*", 1}}}).verdict == Verdict::FAIL);

  // QEMU shows a down-trained link on the port alone.
  model::pci_device(server, server.inventory.cxl.devices[0].host_bridge).link = Link{32, 4, 32, 8};
  CHECK(outcome(run_on(server, {.gpus = 0}, "emulator")) == "FAIL link_degraded");
}

TEST_CASE("a driver that is absent, broken or rejected blames no GPU") {
  auto server = quiet_server(plain(2));
  for (auto& gpu : server.inventory.gpus) gpu.state = GpuState::no_driver;
  for (const auto state : {DriverState::absent, DriverState::failed}) {
    server.inventory.driver.state = state;
    CHECK(outcome(run_on(server)) == "INCOMPLETE gpu_no_driver");
  }
  CHECK(outcome(model::run(server, {.run = {.profile = "quick", .only = {"cpu.*"}}})) == "PASS");
  server.inventory.driver = {DriverState::signature_rejected, "", "Key was rejected by service"};
  const Report report = run_on(server);
  CHECK(outcome(report) == "INCOMPLETE driver_signature_rejected");
  CHECK(mentions(report.findings[0].action, "mokutil"));

  server = quiet_server(plain(2));
  server.inventory.gpus[1].state = GpuState::hidden;
  server.inventory.limits.push_back({LimitKind::visible_devices, "gpu1"});
  CHECK(outcome(run_on(server)) == "INCOMPLETE gpu_hidden");
  CHECK(finding(run_on(server), "view_limited").message ==
        "A choice of GPUs, as by CUDA_VISIBLE_DEVICES, hides: gpu1");
}

TEST_CASE("a GPU that was set aside fails only if its probe points to hardware") {
  for (const std::string error : {"", "999", "46"}) {
    Measurement aside = no_figure(Status::skipped, Cause::gpu_set_aside, "it failed a probe");
    aside.details["gpu"] = "gpu1";
    if (!error.empty()) aside.details["cuda_error"] = error;
    auto server = quiet_server(plain(2));
    give(server, "gpu.p2p.*", aside);
    const Report report = run_on(server);
    CHECK(outcome(report) == (error == "46" ? "INCOMPLETE cuda_error" : "FAIL gpu_unresponsive"));
    CHECK(report.findings[0].part_ids.at(0) == "gpu1");
  }
}

TEST_CASE("no GPU is blamed where CUDA cannot start at all") {
  Measurement aside = no_figure(Status::skipped, Cause::gpu_set_aside, "it failed a probe");
  aside.details["cuda_error"] = "999";
  auto server = quiet_server(plain(2));
  give(server, "gpu.*", aside);
  const Report report = run_on(server);
  CHECK(outcome(report) == "INCOMPLETE cuda_error");
  CHECK(mentions(report.findings[0].action, "nvidia-uvm"));
}

TEST_CASE("counters weigh more for rising during the run") {
  const std::string gpu = healthy().inventory.gpus[0].pci;
  CHECK(with_counter(CounterKind::aer_correctable, gpu, 7, 7) == "PASS");
  CHECK(with_counter(CounterKind::aer_correctable, gpu, 7, 47) == "WARN link_errors");
  CHECK(with_counter(CounterKind::aer_nonfatal, gpu, 1, 1) == "WARN link_errors_uncorrected");
  CHECK(with_counter(CounterKind::aer_fatal, gpu, 0, 1) == "FAIL link_errors_uncorrected");
  CHECK(with_counter(CounterKind::ecc_corrected, gpu, 0, 1) == "WARN gpu_ecc_errors");
  CHECK(with_counter(CounterKind::row_remap_pending, gpu, 1, 1) == "WARN gpu_rows_remapped");
  CHECK(with_counter(CounterKind::row_remap_failed, gpu, 1, 1) == "FAIL gpu_rows_remapped");
  CHECK(with_counter(CounterKind::edac_corrected, "CPU0_DIMM_A1", 0, 4) == "WARN dram_errors");
  CHECK(with_counter(CounterKind::edac_uncorrected, "CPU0_DIMM_A1", 0, 1) == "FAIL dram_errors");
  CHECK(with_counter(CounterKind::cpu_throttle, "socket1", 0, 9) == "WARN cpu_throttled");
  CHECK(outcome(changed([&](Report& each) { each.health_after.xids = {{gpu, 79, "fallen off the bus"}}; })) ==
        "FAIL gpu_xid");
  CHECK(outcome(changed([&](Report& each) { each.health_after.xids = {{gpu, 31, "page fault"}}; })) ==
        "WARN gpu_xid");
}

TEST_CASE("what a CXL device says of itself") {
  const auto with = [](const std::function<void(CxlHealth&)>& change) {
    return outcome(changed([&](Report& report) { change(report.health_after.cxl[0]); }));
  };
  CHECK(with([](auto& health) { health.poison = {{0x1000, 64, "Injected"}}; }) == "FAIL cxl_poison");
  CHECK(with([](auto& health) { health.events = std::vector{CxlEvent{"memory_module", "informational"}}; }) ==
        "PASS");
  CHECK(with([](auto& health) { health.events = std::vector{CxlEvent{"dram", "informational"}}; }) ==
        "WARN cxl_event");
  CHECK(with([](auto& health) { health.events = std::vector{CxlEvent{"dram", "failure"}}; }) ==
        "FAIL cxl_event");
  CHECK(with([](auto& health) { health.alarms = {"maintenance_needed"}; }) == "WARN cxl_alarm");
  CHECK(with([](auto& health) { health.alarms = {"hw_replacement_needed"}; }) == "FAIL cxl_alarm");
  CHECK(with([](auto& health) { health.temperature_c = 95; }) == "WARN cxl_alarm");
  CHECK(with([](auto& health) { health.life_used_percent = 97; }) == "WARN cxl_alarm");
  CHECK(with([](auto& health) { health.volatile_errors = 2; }) == "WARN cxl_alarm");
}

TEST_CASE("memory that was not reached, and changes that were not undone") {
  CHECK(outcome(changed([](Report& each) { each.inventory.cxl.capacity.unclaimed_bytes = 64 * GiB; })) ==
        "INCOMPLETE cxl_unclaimed");
  CHECK(outcome(changed([](Report& each) { each.inventory.cxl.devices[0].mapped_bytes /= 2; })) ==
        "WARN cxl_unmapped");
  const Report stranded = changed([](Report& each) { each.inventory.cxl.capacity.stranded_bytes = 2 * GiB; });
  CHECK(mentions(finding(stranded, "cxl_stranded").message, "2 GiB of 256 GiB"));
  for (const bool persistent : {false, true}) {
    const Report report = changed([&](Report& each) {
      each.inventory.dax.push_back(
          {.name = "dax9.0", .mode = DaxMode::devdax, .persistent = persistent, .bytes = GiB});
    });
    CHECK(outcome(report) == (persistent ? "PASS" : "WARN memory_left_alone"));
    CHECK(mentions(join(report.summary.not_tested, "\n"), "dax9.0"));
  }
  CHECK(outcome(changed([](Report& each) {
          each.run.booted_image = false;
          each.changes = {{"governor", "cpufreq", "powersave", "performance", true},
                          {"region", "region0", "", "made"}};
        })) == "WARN not_restored");
}

TEST_CASE("DIMMs, payloads and settings that cost bandwidth") {
  CHECK(outcome(changed([](Report& each) { each.inventory.dimms[3].speed_mts = 4400; })) ==
        "WARN dimms_slow");
  CHECK(outcome(changed([](Report& each) { each.inventory.nodes[0].bytes /= 2; })) == "WARN dram_hidden");
  auto server = quiet_server(plain(2));
  model::pci_device(server, server.inventory.gpus[0].pci).max_payload = 128;
  CHECK(outcome(run_on(server)) == "WARN payload_small");

  server = quiet_server(plain(1));
  server.inventory.cpu.sockets = 2;
  server.inventory.configuration = {
      .turbo = false, .numa_balancing = true, .iommu = "translated", .transparent_huge_pages = "never"};
  const Report report = run_on(server);
  CHECK(outcome(report) == "WARN node_interleaving");
  for (const char* code : {"power_saving", "iommu_translated", "huge_pages_off"})
    CHECK_NOTHROW(finding(report, code));
}

TEST_CASE("the matrix tells a cause common to all GPUs, and a lone path, from a faulty part") {
  auto server = quiet_server({.expanders = 0});
  for (auto& gpu : server.gpus) gpu.ce_h2d = 0.5;
  CHECK(outcome(run_on(server)) == "FAIL all_gpus_slow");

  server = quiet_server();
  give(server, "gpu.h2d.sm/gpu1/node0", 10);
  CHECK(outcome(run_on(server)) == "FAIL path_slow");

  server = quiet_server();
  server.tamper = [](const Cell& cell, int, Measurement& measurement) {
    if (cell.id != "gpu.all.h2d/remote") return;
    for (const char* gpu : {"gpu4", "gpu5", "gpu6", "gpu7"}) measurement.metrics.at(gpu) /= 2;
    measurement.median = measurement.median.value_or(0) * 0.75;
  };
  const Report report = run_on(server);
  CHECK(outcome(report) == "WARN slow_together");
  CHECK(report.findings[0].part == "The link between sockets 0 and 1");
}

TEST_CASE("a soak that drifts or dips is unsteady") {
  auto server = quiet_server(plain(1));
  CHECK(outcome(run_on(server, {}, "soak")) == "PASS");
  const double rounds = result(run_on(server, {}, "soak"), "gpu.h2d.ce/gpu0/node0").metrics.at("rounds");
  for (const bool drifts : {true, false}) {
    server.tamper = [&](const Cell& cell, int round, Measurement& measurement) {
      const double left = drifts ? 1 - 0.18 * round / rounds : (round == 3 ? 0.4 : 1);
      if (cell.test == "gpu.h2d.ce") measurement.median = measurement.median.value_or(0) * left;
    };
    CHECK(outcome(run_on(server, {}, "soak")) == "WARN figure_unsteady");
  }
}
