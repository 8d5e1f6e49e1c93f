#include "fleet/fleet.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <functional>
#include <random>
#include <set>

#include "core/text.hpp"
#include "fleet/outputs.hpp"

namespace lanecheck::fleet {
namespace {

using Catch::Matchers::ContainsSubstring;

// Small reports of alike two-GPU machines, with 2% noise.
class Lab {
 public:
  void add(int unit, const std::function<void(Report&)>& alter = [](Report&) {}) {
    Report report = healthy(unit);
    alter(report);
    digests_.push_back(digest_of(report, names_));
  }

  void add_healthy(int first, int last) {
    for (int unit = first; unit <= last; ++unit) add(unit);
  }

  Fleet fleet(bool in_given_order = false) const { return analyse(digests_, {}, in_given_order); }

 private:
  Report healthy(int unit) {
    const std::string number = std::to_string(unit);
    Report report{.verdict = Verdict::PASS};
    report.run = {.id = std::to_string(random_()), .started = "2026-03-01T10:00:00Z", .profile = "standard"};
    report.inventory.system = {
        .product = "G2", .serial = "S" + number, .bios_version = "1.0", .mac = "02:00:" + number};
    for (const int gpu : {0, 1}) {
      const std::string name = "gpu" + std::to_string(gpu);
      report.inventory.gpus.push_back(
          {.index = gpu, .pci = name, .serial = join({name, "no.", number}, " "), .vbios = "96"});
      for (const char* node : {"node0", "node1"}) {
        report.results.push_back(result(join({"gpu.h2d.ce", name, node}, "/"), unit_bandwidth, 55));
        report.results.push_back(result(join({"gpu.latency", name, node}, "/"), unit_latency, 700));
      }
    }
    return report;
  }

  Result result(const std::string& id, const char* unit, double typical) {
    Result result;
    result.cell.id = id;
    result.unit = unit;
    result.status = Status::ok;
    result.median = typical * std::normal_distribution(1.0, 0.02)(random_);
    result.stddev = typical / 100;
    return result;
  }

  std::mt19937 random_{1};  // NOLINT(*-msc32-c,*-msc51-cpp,*-random-generator-seed)
  CellNames names_;
  std::vector<Digest> digests_;
};

void halve_first_cell(Report& report) { report.results[0].median = 27.5; }
void next_day(Report& report) { report.run.started = "2026-03-02T10:00:00Z"; }

const Machine& named(const Fleet& fleet, const std::string& name) {
  const auto found = std::ranges::find(fleet.machines, name, &Machine::name);
  REQUIRE(found != fleet.machines.end());
  return *found;
}

std::size_t with_outliers(const Fleet& fleet) {
  return static_cast<std::size_t>(
      std::ranges::count_if(fleet.machines, [](const Machine& m) { return !m.outliers.empty(); }));
}

TEST_CASE("outliers are found even when a third of the group is slow, and noise is not one") {
  Lab lab;
  lab.add_healthy(1, 200);
  CHECK(with_outliers(lab.fleet()) == 0);
  for (int unit = 201; unit <= 300; ++unit) lab.add(unit, halve_first_cell);
  lab.add(301, [](Report& report) { report.results[1].median = 1400; });
  const Fleet fleet = lab.fleet();
  CHECK(with_outliers(fleet) == 101);
  for (const auto& [name, cell] :
       {std::pair{"S250", "gpu.h2d.ce/gpu0/node0"}, {"S301", "gpu.latency/gpu0/node0"}}) {
    const auto& outliers = named(fleet, name).outliers;
    REQUIRE(outliers.size() == 1);
    CHECK(outliers[0].cell->id == cell);
    CHECK(outliers[0].is_worse());
  }
}

TEST_CASE("reports that were not measured alike are never compared") {
  const std::vector<std::function<void(Report&)>> otherwise{
      [](Report& r) { r.run.profile = "quick"; },
      [](Report& r) { r.run.profile_version = 99; },
      [](Report& r) { r.run.modelled = true; },
      [](Report& r) { r.run.partial = true; },
      [](Report& r) { r.settings.run.ladder_size = MiB; },
      [](Report& r) { r.inventory.limits.push_back({LimitKind::cpuset}); }};
  for (const auto& change : otherwise) {
    const auto slow_and_otherwise = [&](Report& report) {
      change(report);
      halve_first_cell(report);
    };
    Lab lab;
    lab.add(1);
    lab.add(9, slow_and_otherwise);
    const auto pair = lab.fleet().pair;
    CHECK((pair && pair->figures.empty() && !pair->not_compared.empty()));
    lab.add_healthy(2, 5);
    CHECK(lab.fleet().groups.size() == 2);
    CHECK(with_outliers(lab.fleet()) == 0);
  }
}

TEST_CASE("firmware and parts that differ from the group are named") {
  Lab lab;
  lab.add_healthy(1, 5);
  lab.add(6, [](Report& report) { report.inventory.gpus[1].vbios = "95"; });
  lab.add(7, [](Report& report) { report.inventory.system.bios_version = ""; });
  lab.add(8, [](Report& report) {
    report.inventory.gpus.pop_back();
    halve_first_cell(report);
  });
  const Fleet fleet = lab.fleet();
  CHECK(fleet.groups.size() == 1);
  CHECK(named(fleet, "S6").differences.at(0).value == "95 (gpu1); 96 (gpu0)");
  CHECK(named(fleet, "S7").differences.empty());
  CHECK(named(fleet, "S8").differences.at(0).name == "GPUs");
  CHECK(named(fleet, "S8").outliers.empty());

  for (const int unit : {9, 10}) lab.add(unit, [](Report& report) { report.inventory.gpus.pop_back(); });
  CHECK(lab.fleet().groups.size() == 2);
}

TEST_CASE("a NIC that is missing, or has other firmware, is named without any [expect] table") {
  Lab lab;
  for (int unit = 1; unit <= 5; ++unit) {
    lab.add(unit, [&](Report& report) {
      for (int index = 0; index < (unit == 4 ? 1 : 2); ++index) {
        const std::string address = "0000:0" + std::to_string(index) + ":00.0";
        report.inventory.pci.push_back({.address = address, .class_code = "0207"});
        report.inventory.nics.push_back(
            {.index = index, .pci = address, .firmware = unit == 5 ? "28.1" : "28.2"});
      }
    });
  }
  const Fleet fleet = lab.fleet();
  CHECK(named(fleet, "S3").differences.empty());
  CHECK(named(fleet, "S4").differences.at(0).name == "NICs");
  CHECK(named(fleet, "S5").differences.at(0).value == "28.1");
}

TEST_CASE("an even split is shown as one, with no side blamed") {
  Lab lab;
  lab.add_healthy(1, 2);
  for (const int unit : {3, 4})
    lab.add(unit, [](Report& report) { report.inventory.system.bios_version = "2.0"; });
  CHECK(named(lab.fleet(), "S3").differences.empty());
  CHECK_THAT(render_text(lab.fleet()), ContainsSubstring("1.0 on 2; 2.0 on 2"));
}

TEST_CASE("machines with placeholder serial numbers and clocks at 1970 are told apart") {
  const std::vector<std::function<void(Inventory&)>> left_to_go_by{
      [](Inventory& i) { i.gpus.clear(); }, [](Inventory& i) { i.system.mac = ""; },
      [](Inventory& i) {
        i = {.system = {.serial = "Default string",
                        .uuid = "03000200-0400-0500-0006-000700080009",
                        .hostname = "lanecheck"}};
      }};
  for (const char* serial : {"To Be Filled By O.E.M.", "a placeholder that we have never seen"}) {
    for (const auto& blank : left_to_go_by) {
      Lab lab;
      for (int unit = 0; unit < 200; ++unit) {
        lab.add(unit, [&](Report& report) {
          report.run.started = "1970-01-01T00:00:20Z";
          report.inventory.system.serial = serial;
          report.inventory.system.uuid = "03000200-0400-0500-0006-000700080009";
          blank(report.inventory);
        });
      }
      std::set<std::string> names;
      for (const auto& machine : lab.fleet().machines) names.insert(machine.name);
      CHECK(names.size() == 200);
    }
  }
}

TEST_CASE("a repaired machine passes, and its latest run is held against its earlier one") {
  Lab lab;
  lab.add(1, [](Report& report) {
    next_day(report);
    report.inventory.system.bios_version = "2.0";
    report.inventory.gpus[0].serial = "replacement";
  });
  lab.add(1, [](Report& report) {
    halve_first_cell(report);
    report.verdict = Verdict::FAIL;
    report.findings.push_back({.code = "gpu_slow", .severity = Severity::fail, .part = "GPU 0"});
  });
  lab.add(2);
  const Fleet fleet = lab.fleet();
  REQUIRE(fleet.machines.size() == 2);
  CHECK(named(fleet, "S1").verdict == Verdict::PASS);
  CHECK_THAT(render_csv_files(fleet).at("changes.csv"),
             ContainsSubstring("S1,verdict,,FAIL,PASS") && ContainsSubstring("S1,gpu_slow,,GPU 0,gone,") &&
                 ContainsSubstring("S1,BIOS,,1.0,2.0") && ContainsSubstring(",replacement") &&
                 ContainsSubstring("S1,gpu.h2d.ce/gpu0/node0,GB/s,27.5,") && ContainsSubstring("better"));
}

TEST_CASE("a new network card does not make a new machine") {
  Lab lab;
  lab.add(1);
  lab.add(1, [](Report& report) { report.inventory.system.mac = "02:99"; });
  CHECK(lab.fleet().machines.size() == 1);
}

TEST_CASE("a later partial run can fail a machine, but cannot clear it") {
  for (const bool full_run_failed : {true, false}) {
    Lab lab;
    lab.add(1, [&](Report& report) { report.verdict = full_run_failed ? Verdict::FAIL : Verdict::PASS; });
    lab.add(1, [&](Report& report) {
      next_day(report);
      report.run.partial = true;
      report.verdict = full_run_failed ? Verdict::PASS : Verdict::FAIL;
    });
    CHECK(named(lab.fleet(), "S1").verdict == Verdict::FAIL);
  }
}

TEST_CASE("two reports are in the order given, or else in that of their clocks") {
  Lab lab;
  lab.add(1, next_day);
  lab.add(1, halve_first_cell);
  CHECK_THAT(render_text(lab.fleet(true)), ContainsSubstring("1 worse"));
  CHECK_THAT(render_text(lab.fleet(false)), ContainsSubstring("1 better"));
}

}  // namespace
}  // namespace lanecheck::fleet
