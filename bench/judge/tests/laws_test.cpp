// The laws of the verdict, over every fault, every blemish and six kinds of server.
#include <fmt/core.h>

#include <catch2/catch_test_macros.hpp>
#include <deque>
#include <random>

#include "core/flows.hpp"
#include "core/tests.hpp"
#include "judge/rules.hpp"
#include "judge/tests/battery.hpp"
#include "judge/tests/support.hpp"
#include "model/faults.hpp"
#include "model/random.hpp"

using namespace lanecheck;
using namespace lanecheck::testing;

namespace {

const std::map<std::string, model::Design>& kinds_of_server() {
  static const std::map<std::string, model::Design> kinds{
      {"PCIe GPUs behind switches", {.gpus = 4, .nvlinks = 0, .nvswitch = false, .expanders = 0}},
      {"an NVSwitch board", {.gpus = 4, .expanders = 0}},
      {"a virtual machine",
       {.sockets = 1, .gpus = 2, .nvswitch = false, .expanders = 0, .virtual_machine = true}},
      {"CXL with a GPU", {.gpus = 1, .gpus_per_switch = 0, .nvlinks = 0, .nvswitch = false}},
      {"RDMA NICs", {.gpus = 0, .expanders = 0, .nics = 3, .has_partner = true}},
      {"CXL without a GPU", {.gpus = 0}}};
  return kinds;
}

// A fault or a blemish, and the report on a server that has only that.
struct Trouble {
  std::string name;
  bool is_fault = false;
  std::function<std::string(model::Server&)> plant;
  std::string part;
  Report alone;
};

struct Pair {
  const Trouble& first;
  const Trouble& second;
  std::string name;
  Report both;
};

struct Trials {
  std::deque<Trouble> troubles;
  std::vector<Pair> pairs;  // of every fault with every other fault and every blemish, on the same parts

  Trials() {
    std::uint64_t seed = 1;
    for (const auto& [kind, design] : kinds_of_server()) {
      model::Server sound = quiet_server(design);
      for (auto& node : sound.inventory.nodes) node.interleave_weight.reset();
      for (const auto last = seed + 2; seed < last; ++seed)
        try_on(sound, fmt::format("{}, seed {}", kind, seed), seed);
    }
  }

 private:
  template <class Kind>
  void add_each(const model::Server& sound, std::uint64_t seed) {
    for (const auto name : names_of<Kind>()) {
      const auto plant = [=](model::Server& server) {
        return model::plant(server, from_name<Kind>(name).value(), seed);
      };
      model::Server server = sound;
      if (const std::string part = plant(server); !part.empty())
        troubles.push_back(
            {std::string(name), std::is_same_v<Kind, model::Fault>, plant, part, battery_.run(server)});
    }
  }

  void try_on(const model::Server& sound, const std::string& name, std::uint64_t seed) {
    const std::size_t first = troubles.size();
    add_each<model::Fault>(sound, seed);
    add_each<model::Blemish>(sound, seed);
    for (std::size_t i = first; i < troubles.size() && troubles[i].is_fault; ++i) {
      for (std::size_t j = i + 1; j < troubles.size(); ++j) {
        model::Server server = sound;
        troubles[i].plant(server);
        if (!troubles[j].plant(server).empty())
          pairs.push_back({troubles[i], troubles[j],
                           fmt::format("{}: {} and {}", name, troubles[i].name, troubles[j].name),
                           battery_.run(server)});
      }
    }
  }

  LeanBattery battery_;
};

const Trials& trials() {
  static const Trials all;
  return all;
}

// No figure shows a fault in a GPU that is lost, the speed of wrong sums, or the wider of two bottlenecks in
// a row.
bool one_hides_the_other(const Pair& pair) {
  const auto either = [&](std::string_view start) {
    return pair.first.name.starts_with(start) || pair.second.name.starts_with(start);
  };
  const auto is_of_a_link = [](const Trouble& trouble) {
    return glob_matches("uplink_*", trouble.name) || glob_matches("gpu_*_link", trouble.name) ||
           trouble.name == "gpu_slow";
  };
  const auto is_of_a_nic = [](const Trouble& trouble) { return trouble.name.starts_with("nic_"); };
  return either("gpu_lost") || (is_of_a_nic(pair.first) && is_of_a_nic(pair.second)) ||
         (either("gpu_miscalculates") && either("gpu_arithmetic_slow")) ||
         (either("expander_slow") && either("expander_narrow_link")) ||
         (either("uplink_") && is_of_a_link(pair.first) && is_of_a_link(pair.second));
}

int gravity(const Report& report) {
  const std::array order{Verdict::PASS, Verdict::WARN, Verdict::INCOMPLETE, Verdict::FAIL};
  return static_cast<int>(std::ranges::find(order, report.verdict) - order.begin());
}

bool blames(const Report& report, const std::string& part) {
  return std::ranges::any_of(report.findings, [&](const Finding& each) {
    return each.severity != Severity::info && names(each, part);
  });
}

void check_none(const std::vector<std::string>& breaches) {
  INFO(join(breaches, "\n"));
  CHECK(breaches.empty());
}

bool is_listed(const Report& report, const std::string& id) {
  return std::ranges::any_of(report.summary.not_tested,
                             [&](const std::string& line) { return mentions(line, id); });
}

}  // namespace

TEST_CASE("law: adding a fault never improves the verdict, nor unnames a faulty part", "[.laws]") {
  std::vector<std::string> breaches;
  for (const Pair& pair : trials().pairs) {
    for (const Trouble* trouble : {&pair.first, &pair.second}) {
      const bool unnamed = blames(trouble->alone, trouble->part) && !blames(pair.both, trouble->part);
      if (gravity(pair.both) < gravity(trouble->alone) || (unnamed && !one_hides_the_other(pair)))
        breaches.push_back(fmt::format("{} give {}; {} alone gives {}", pair.name, outcome(pair.both),
                                       trouble->name, outcome(trouble->alone)));
    }
  }
  CHECK(trials().pairs.size() > 1000);
  check_none(breaches);
}

TEST_CASE("law: slowing a figure never improves the verdict, nor unnames a faulty part", "[.laws]") {
  std::vector<std::string> breaches;
  model::Random random(1);
  for (const Trouble& trial : trials().troubles) {
    for (int round = 0; round < 8; ++round) {
      Report slowed = trial.alone;
      Result& chosen = slowed.results.at(static_cast<std::size_t>(random.below(slowed.results.size())));
      // Of two twins, each is the only evidence of what the other should do.
      const auto rests_on_it = [&](const Result& other) {
        return other.judgement > Judgement::pass && other.expected &&
               other.expected->basis == "its twin, " + chosen.cell.id;
      };
      if (!chosen.median || std::ranges::any_of(slowed.results, rests_on_it)) continue;
      const double factor = random.between(0.1, 0.99);
      *chosen.median *= factor;
      judge(slowed);
      if (gravity(slowed) < gravity(trial.alone) ||
          (blames(trial.alone, trial.part) && !blames(slowed, trial.part))) {
        breaches.push_back(fmt::format("{}: {}; with {} at {:.2f}: {}", trial.name, outcome(trial.alone),
                                       chosen.cell.id, factor, outcome(slowed)));
      }
    }
  }
  check_none(breaches);
}

TEST_CASE("law: waiving X never removes a finding that the machine would have without X", "[.laws]") {
  std::vector<std::string> breaches;
  for (const Pair& pair : trials().pairs) {
    if (one_hides_the_other(pair)) continue;
    for (const auto& [accepted, other] :
         {std::pair(&pair.first, &pair.second), {&pair.second, &pair.first}}) {
      ExpectSettings waiving;
      for (const auto& each : accepted->alone.findings) {
        if (each.severity != Severity::info) waiving.waivers.push_back({each.code, "*", "accepted"});
      }
      const Report waived = judged(pair.both, waiving);
      for (const auto& each : other->alone.findings) {
        if (each.severity == Severity::info || !names(each, other->part) ||
            std::ranges::count(waiving.waivers, each.code, &Waiver::code) > 0)
          continue;
        const auto is_as_grave = [&](const Finding& now) {
          return now.code == each.code && names(now, other->part) && now.severity <= each.severity;
        };
        if (std::ranges::none_of(waived.findings, is_as_grave))
          breaches.push_back(fmt::format("{} give {} with {} waived, and without it {}", pair.name,
                                         outcome(waived), accepted->name, outcome(other->alone)));
      }
    }
  }
  check_none(breaches);
}

TEST_CASE("law: the order of the rules changes nothing", "[.laws]") {
  std::vector<std::string> breaches;
  auto rules = judging::all_rules;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same orders every time
  for (const Pair& pair : trials().pairs) {
    Report again = pair.both;
    std::ranges::shuffle(rules, random);
    judging::judge_by(rules, again);
    if (!std::ranges::equal(again.findings, pair.both.findings,
                            [](auto& a, auto& b) { return a.fields() == b.fields(); }))
      breaches.push_back(pair.name);
  }
  check_none(breaches);
}

TEST_CASE("law: every test has a basis for an expectation, or a stated reason for none", "[.laws]") {
  Report sound = run_on(quiet_server({.gpus = 4, .nics = 2, .has_partner = true}), {}, "standard");
  sound.results.push_back(run_on(quiet_server({.gpus = 4}), {}, "burn").results.back());
  for (const TestInfo& test : all_tests) {
    CAPTURE(test.name);
    Report slowed = sound;
    const auto first = std::ranges::find(slowed.results, test.name,
                                         [](const Result& each) { return std::string_view(each.cell.test); });
    REQUIRE(first != slowed.results.end());
    CHECK(first->expected.has_value() == test.is_judged());
    first->median = test.is_latency() ? 1e6 : 0.001;
    judge(slowed);
    CHECK((slowed.verdict != Verdict::PASS) == test.is_judged());
  }

  Report later = sound;
  later.results[0].cell.test = "gpu.later";
  CHECK(outcome(judged(later, {})) == "INCOMPLETE report_not_understood");
}

TEST_CASE("law: every usable part is on a measured route, or is listed as not tested", "[.laws]") {
  std::vector<Report> reports;
  for (const Trouble& trouble : trials().troubles) reports.push_back(trouble.alone);
  for (const auto& [kind, design] : kinds_of_server()) {
    model::Server server = quiet_server(design);
    server.inventory.pci.push_back(
        {.address = "0000:e1:00.0", .class_code = "0207", .role = PciRole::endpoint});
    for (const char* test :
         {"'cpu.triad'", "'gpu.local'", "'gpu.p2p.read'", "'gpu.h2d.ce'", "'cpu.scaling'"}) {
      reports.push_back(LeanBattery(test).run(server));
      CHECK(is_listed(reports.back(), "0000:e1:00.0)"));
    }
    give(server, "gpu.*/gpu0*", no_figure(Status::error, Cause::system, "no memory"));
    reports.push_back(LeanBattery().run(server));
  }

  for (const Report& report : reports) {
    const Parts parts(report);
    std::set<const Part*> measured;
    for (const auto& each : report.results) {
      for (const Flow& flow : has_figure(each) ? flows_of(parts, each) : std::vector<Flow>{})
        measured.insert(flow.route.begin(), flow.route.end());
    }
    for (const auto& device : report.inventory.pci)
      CHECK((device.role != PciRole::endpoint || parts.at(device.address) != nullptr));
    for (const Part& part : parts.all()) {
      if (part.reach == Reach::other || measured.contains(&part) ||
          (part.target != nullptr && !part.target->devices.empty()))
        continue;
      const std::string heading = part_headings.at(static_cast<std::size_t>(part.kind));
      CAPTURE(heading, part.label, report.summary.not_tested);
      CHECK(std::ranges::any_of(report.summary.not_tested, [&](auto& line) {
        return line.starts_with(heading) && mentions(line, part.ids[0]);
      }));
    }
  }
}
