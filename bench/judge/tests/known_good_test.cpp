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
