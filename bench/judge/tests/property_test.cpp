#include <fmt/core.h>

#include "core/report_json.hpp"
#include "judge/known_good/known_good.hpp"
#include "judge/tests/battery.hpp"
#include "judge/tests/support.hpp"
#include "model/random.hpp"
#include "testing/files.hpp"

using namespace lanecheck;
using namespace lanecheck::testing;

namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr std::uint64_t servers = 100;  // which is enough to reach every fault, at fifteen times the cost
#else
constexpr std::uint64_t servers = 1000;
#endif

model::Server some_server(std::uint64_t seed) {
  model::Random random(~seed);
  model::Server server = model::build_server({.channels = 8 + 4 * random.below(2),
                                              .gpus = 4 + 4 * random.below(2),
                                              .gpu_speed_gts = random.below(4) == 0 ? 16.0 : 32.0,
                                              .nvlinks = 12 + 6 * random.below(2),
                                              .expanders = random.below(4) == 0 ? 4 : 2,
                                              .nics = 2,
                                              .has_partner = true,
                                              .unit = seed});
  for (auto& node : server.inventory.nodes) node.interleave_weight.reset();
  server.noise = 0.02;
  return server;
}

// Changes about one field in `odds` to something well-formed that no run would give.
class Vandal {
 public:
  Vandal(std::uint64_t seed, std::size_t odds) : random_(seed), odds_(odds) {}

  template <class T>
  void damage(T& value) {
    const bool struck = random_.below(odds_) == 0;
    if constexpr (Record<T>) {
      for_each_field(value, [&](std::string_view, auto& member) { damage(member); });
    } else if constexpr (NamedEnum<T>) {
      if (struck) value = static_cast<T>(random_.below(names_of<T>().size()));
    } else if constexpr (std::is_same_v<T, std::string>) {
      if (struck) std::swap(value, spare_);
    } else if constexpr (std::is_same_v<T, bool>) {
      value = value != struck;
    } else if constexpr (std::is_arithmetic_v<T>) {
      using Limits = std::numeric_limits<T>;
      const std::array<T, 5> odd{0, 1, static_cast<T>(-1), Limits::max(), Limits::lowest() / 2};
      if (struck) value = odd.at(static_cast<std::size_t>(random_.below(odd.size())));
    } else if constexpr (requires { value.has_value(); }) {
      if (struck) value = value ? T{} : T{std::in_place};
      if (value) damage(*value);
    } else if constexpr (requires { typename T::mapped_type; }) {
      if (struck) value.clear();
      for (auto& [key, item] : value) damage(item);
    } else {
      if (struck) value.resize(static_cast<std::size_t>(random_.below(value.size() + 3)));
      for (auto& item : value) damage(item);
    }
  }

 private:
  model::Random random_;
  std::size_t odds_;
  std::string spare_;
};

}  // namespace

// A guard against regressions, and no measure of accuracy: the model's healthy figures are those that judge
// expects.
TEST_CASE("one fault in each of 1,000 servers: the first finding goes on naming its part") {
  const LeanBattery battery;
  std::vector<std::string> misses;
  std::uint64_t with_one_finding = 0;
  for (std::uint64_t seed = 1; seed <= servers; ++seed) {
    model::Server server = some_server(seed);
    const auto fault = static_cast<model::Fault>(seed % names_of<model::Fault>().size());
    const std::string part = model::plant(server, fault, seed);
    const Report report = battery.run(server, seed);
    const auto grave =
        std::ranges::count_if(report.findings, [](auto& each) { return each.severity != Severity::info; });
    // A bad DIMM is in EDAC's counts too.
    with_one_finding += grave == (fault == model::Fault::dimm_bad ? 2 : 1) ? 1 : 0;
    if (report.verdict == Verdict::PASS || !names(report.findings.at(0), part)) {
      misses.push_back(fmt::format("seed {}, {} in {}: {}", seed, name_of(fault), part, outcome(report)));
    }
  }
  INFO(join(misses, "\n"));
  CHECK(misses.size() <= servers / 100);
  CHECK(with_one_finding >= servers * 97 / 100);
}

TEST_CASE("1,000 healthy servers: none fails, and 99% pass") {
  const LeanBattery battery;
  std::vector<std::string> others;
  std::uint64_t failed = 0;
  for (std::uint64_t seed = servers + 1; seed <= 2 * servers; ++seed) {
    const Report report = battery.run(some_server(seed), seed);
    if (report.verdict != Verdict::PASS) others.push_back(fmt::format("seed {}: {}", seed, outcome(report)));
    failed += report.verdict == Verdict::FAIL ? 1 : 0;
  }
  INFO(join(others, "\n"));
  CHECK(failed == 0);
  CHECK(others.size() <= servers / 100);
}

TEST_CASE("a saved report is judged as the run was") {
  for (const char* scenario : {"troubled", "link_errors", "uplink_congested", "interrupted"}) {
    const std::string saved =
        report_to_json(model::modelled_report(scenario, 3, {.run = {.profile = "quick"}}));
    Report again = report_from_json(saved);
    judge(again);
    CAPTURE(scenario);
    // Read and written once more, since a figure may be spelt 1190.0 or 1190.
    const auto respelt = [](const std::string& json) { return report_to_json(report_from_json(json)); };
    const bool same = respelt(report_to_json(again)) == respelt(saved);  // too long to print
    CHECK(same);
  }
}

TEST_CASE("a damaged report is judged, and passes only if no figure in it falls short") {
  const LeanBattery battery;
  std::uint64_t hollow_passes = 0;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    model::Server server = some_server(seed);
    model::plant(server, static_cast<model::Fault>(seed % names_of<model::Fault>().size()), seed);
    const Report sound = battery.run(server, seed);
    for (std::uint64_t round = 0; round < 20; ++round) {
      Report report = sound;
      Vandal(seed * 100 + round, std::size_t{8} << (round % 6)).damage(report);
      report.settings.expect.waivers.clear();
      judge(report);
      const bool falls_short =
          std::ranges::any_of(report.results, [](auto& each) { return each.judgement > Judgement::pass; });
      hollow_passes += report.verdict == Verdict::PASS && falls_short ? 1 : 0;
      if (report.verdict == Verdict::PASS || report.verdict == Verdict::WARN)
        expect_table({good_unit(report, "damaged")}, 10);
    }
  }
  CHECK(hollow_passes == 0);
}
