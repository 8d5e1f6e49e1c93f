#include "judge/known_good/known_good.hpp"

#include "core/error.hpp"
#include "judge/tests/support.hpp"
#include "settings/settings.hpp"

using namespace lanecheck;
using namespace lanecheck::testing;

namespace {

ExpectTable table_of(const std::vector<Report>& reports, double tolerance = 10) {
  std::vector<GoodUnit> units;
  units.reserve(reports.size());
  for (const auto& report : reports)
    units.push_back(good_unit(report, "unit " + std::to_string(units.size())));
  return expect_table(units, tolerance);
}

ExpectSettings read_back(const ExpectTable& table) {
  return parse_settings(table.toml, "expect.toml").expect;
}

Report unit(const char* scenario, std::uint64_t seed = 1) {
  return model::modelled_report(scenario, seed, {.run = {.profile = "quick"}});
}

}  // namespace

TEST_CASE("the table passes the units it came from, even with no tolerance") {
  for (const char* scenario : {"healthy", "vm", "no_gpu"}) {
    const std::vector units{unit(scenario, 1), unit(scenario, 2), unit(scenario, 3)};
    const ExpectSettings expect = read_back(table_of(units, 0));
    for (const auto& report : units) CHECK(outcome(judged(report, expect)) == "PASS");
  }
}

TEST_CASE("under every profile, the table passes a unit with NICs and a partner") {
  const auto server = quiet_server({.gpus = 4, .nics = 2, .has_partner = true});
  for (const char* profile :
       {"quick", "standard", "burn", "ladder", "matrix", "stream", "placement", "rdma"}) {
    const Report report = model::run(server, {.run = {.profile = profile}});
    CAPTURE(profile);
    CHECK(outcome(judged(report, read_back(table_of({report}, 0)))) == "PASS");
  }
}

TEST_CASE("the table holds a NIC to its speed, and Soft-RoCE to none") {
  auto server = quiet_server({.gpus = 2, .nics = 2});
  const auto run = [&] { return model::run(server, {.run = {.profile = "quick"}}); };
  const ExpectSettings expect = read_back(table_of({run()}));
  server.nics[1].efficiency = 0.87;
  CHECK(outcome(judged(run(), expect)) == "FAIL nic_slow");

  for (Nic& nic : server.inventory.nics) nic.rdma = RdmaKind::software;
  CHECK_FALSE(mentions(table_of({run()}).toml, "rdma."));
}

TEST_CASE("the table catches what the defaults cannot") {
  const ExpectSettings expect = read_back(table_of({unit("healthy")}));
  CHECK(outcome(judged(unit("healthy", 2), expect)) == "PASS");

  auto server = quiet_server();
  server.socket_link_gb_s /= 2;
  const Report weak = run_on(server);
  CHECK(outcome(weak) == "PASS");
  CHECK(outcome(judged(weak, expect)) == "FAIL socket_link_slow");
  CHECK(names(finding(judged(run_on(quiet_server({.gpus = 6})), expect), "gpu_missing"), "Slot 7"));
}

TEST_CASE("units that are not good, or not alike, are refused") {
  CHECK_THROWS_AS(table_of({unit("gpu_slow")}), InputError);
  CHECK_THROWS_AS(table_of({unit("interrupted")}), InputError);
  CHECK_THROWS_AS(table_of({unit("healthy"), unit("no_gpu")}), InputError);
  CHECK_THROWS_AS(table_of({unit("vm")}, 100), InputError);
}

TEST_CASE("a version on which the units differ is left out, with a warning") {
  std::vector units{unit("vm", 1), unit("vm", 2)};
  units[1].inventory.system.bios_version = "2.5.0";
  const ExpectTable table = table_of(units);
  CHECK_FALSE(read_back(table).bios_version);
  CHECK(mentions(join(table.cautions, "\n"), R"(bios_version is "2.4.1" in unit 0 and "2.5.0" in unit 1)"));
}

TEST_CASE("firmware strings cannot add keys, and match only themselves") {
  Report report = unit("vm");
  report.inventory.system.bios_version = "1.0 [b*] \\ \"\ngpus = 9\n\xff\xc3\xa9";
  const ExpectSettings expect = read_back(table_of({report}));
  CHECK(expect.gpus == 1);
  CHECK(outcome(judged(report, expect)) == "PASS");
  report.inventory.system.bios_version.insert(7, "eta");
  CHECK(outcome(judged(report, expect)) == "FAIL version_mismatch");
}

TEST_CASE("a waiver that a unit needed is carried over") {
  const Report waived = judged(unit("gpu_ecc"), {.waivers = {{"gpu_ecc_errors", "gpu*", "test \"rig\""}}});
  const Report again = judged(waived, read_back(table_of({waived})));
  CHECK(outcome(again) == "PASS");
  CHECK(finding(again, "gpu_ecc_errors").waiver == "test \"rig\"");
}

TEST_CASE("the table holds a machine to the unit's cards, cores, DIMMs and GPU settings") {
  Report golden = unit("healthy");
  for (const auto& [address, class_code] : {std::pair("0000:e1:00.0", "0207"),
                                            {"0000:e1:00.1", "0207"},
                                            {"0000:e2:00.0", "0200"},
                                            {"0000:e3:00.0", "0108"}})
    golden.inventory.pci.push_back({.address = address, .class_code = class_code, .role = PciRole::endpoint});
  const ExpectSettings expect = read_back(table_of({golden}));
  CHECK(outcome(judged(golden, expect)) == "PASS");

  const auto changed = [&](void (*change)(Inventory&)) {
    Report report = golden;
    change(report.inventory);
    return judged(report, expect);
  };
  const auto mismatch = [&](void (*change)(Inventory&)) {
    return finding(changed(change), "inventory_mismatch").message;
  };
  CHECK(mismatch([](Inventory& it) { it.pci.erase(it.pci.end() - 2); }) == "nics is 1, and should be 2.");
  CHECK(mismatch([](Inventory& it) { it.pci.pop_back(); }) == "drives is 0, and should be 1.");
  CHECK(mismatch([](Inventory& it) { it.cpu.cores /= 2; }) == "cores is 56, and should be 112.");
  CHECK(mismatch([](Inventory& it) { it.system.product = "X"; }) == "product is X, and should be MS-8G.");
  CHECK(mismatch([](Inventory& it) { it.dimms[1].part_number = "Y"; }) ==
        "dimm_parts is Y, and should be MM64G-4800.");
  CHECK(mismatch([](Inventory& it) { it.gpus[2].ecc_enabled = false; }) ==
        "gpu_ecc is off, and should be on.");
  CHECK(mismatch([](Inventory& it) {
          it.gpus[2].power_limit_watts = it.gpus[2].default_power_limit_watts = 500;
        }) == "gpu_power_limit is 500 W, and should be 700 W.");

  const std::string unchecked = "INCOMPLETE expectation_unchecked";
  CHECK(outcome(changed([](Inventory& it) { it.dimms[1].part_number = "Not Specified"; })) == unchecked);
  CHECK(outcome(changed([](Inventory& it) { it.gpus[2].ecc_enabled.reset(); })) == unchecked);
  CHECK(outcome(changed([](Inventory& it) { it.gpus[2].power_limit_watts.reset(); })) == unchecked);
}

TEST_CASE("DIMMs from the source of any unit will do") {
  std::vector units{unit("no_gpu", 1), unit("no_gpu", 2)};
  units[1].inventory.dimms[0].part_number = "B[2] ";
  const ExpectSettings expect = read_back(table_of(units));
  CHECK(expect.dimm_parts.size() == 2);
  CHECK(outcome(judged(units[1], expect)) == "PASS");
}

TEST_CASE("only the whole of the profile that is demanded can pass") {
  const Report whole = unit("vm");
  const Report chosen = model::modelled_report("vm", 1, {.run = {.profile = "quick", .only = {"cpu.*"}}});
  CHECK(read_back(table_of({whole})).profile == "quick");
  CHECK_FALSE(read_back(table_of({chosen})).profile);
  CHECK(outcome(judged(whole, {.profile = "Quick"})) == "PASS");
  CHECK(outcome(judged(whole, {.profile = "standard"})) == "INCOMPLETE profile_mismatch");
  CHECK(outcome(judged(chosen, {.profile = "quick"})) == "INCOMPLETE profile_mismatch");
}
