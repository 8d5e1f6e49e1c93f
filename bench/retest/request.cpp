#include "retest/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/identity.hpp"
#include "core/tests.hpp"
#include "core/text.hpp"
#include "deliver/report_files.hpp"
#include "retest/faults.hpp"
#include "run/forecast.hpp"
#include "run/run_info.hpp"
#include "settings/settings.hpp"
#include "survey/survey.hpp"

namespace lanecheck {
namespace {

bool has_bad_settings(const std::vector<Incident>& incidents) {
  return std::ranges::count(incidents, IncidentKind::bad_settings, &Incident::kind) > 0;
}

// A state needs only each route under load. What comes and goes gets whatever may have provoked it.
bool suits(const retesting::Fault& fault, const TestInfo& test) {
  if (!fault.is_a_state()) return test.is_plain() || !test.is_a_figure();
  if (test.shape == Shape::nic) return test.is_plain() && !test.is_latency();
  return test.fills_its_route() || (test.shape == Shape::gpu_pair && !test.is_latency());
}

std::set<std::string> tests_that_load(const Parts& parts, const retesting::Fault& fault) {
  std::set<std::string> tests;
  for (const auto& result : parts.report.results) {
    if (tests.contains(result.cell.test) || !suits(fault, test_of(result))) continue;
    if (std::ranges::any_of(fault.suspects,
                            [&](const Part* part) { return retesting::loads(parts, result, *part); }))
      tests.insert(result.cell.test);
  }
  if (!tests.empty()) return tests;
  for (const TestInfo& test : all_tests) {
    if (suits(fault, test)) tests.emplace(test.name);
  }
  return tests;
}

std::vector<Cell> cells_of_a_run(const Inventory& now, const Settings& settings,
                                 const Permission& permission) {
  const Forecast forecast =
      forecast_run(now, load_profile(settings.run, permission.booted_image), settings, permission);
  std::vector<Cell> cells;
  for (const auto& phase : forecast.phases) {
    for (const auto& planned : phase.cells) cells.push_back(planned.cell);
  }
  return cells;
}

}  // namespace

Settings retest_settings(const Report& earlier, const Settings& given) {
  const Settings& before = earlier.settings;
  Settings settings = given;
  settings.run = before.run;
  settings.run.only.clear();
  settings.run.after = given.run.after;
  settings.run.deadline = given.run.deadline;
  // The file may have moved since.
  if (is_profile_file(before.run.profile) && is_profile_file(given.run.profile))
    settings.run.profile = given.run.profile;
  if (given.report.label.empty()) settings.report.label = before.report.label;
  // A mistake in the earlier settings may have hidden a ban.
  settings.cxl.hands_off = given.cxl.hands_off || before.cxl.hands_off || has_bad_settings(earlier.incidents);
  if (!given.cxl.modes) settings.cxl.modes = before.cxl.modes;

  settings.expect = before.expect;
  settings.expect.profile.reset();  // a demand on the whole battery
  for (const auto& result : earlier.results) {
    if (result.judgement != Judgement::fail || !result.expected || !result.expected->fail_at) continue;
    (lower_is_better(result) ? settings.expect.ceilings : settings.expect.floors)[result.cell.id] =
        *result.expected->fail_at;
  }
  return settings;
}

std::vector<std::string> cells_to_retest(const Report& earlier, const std::vector<Cell>& possible) {
  std::set<std::string> can_match;
  for (const Cell& cell : possible) can_match.insert({cell.id, cell.test});
  const Parts parts(earlier);
  std::set<std::string> patterns;
  for (const auto& fault : retesting::faults_of(parts)) {
    for (const Result* result : fault.cells) {
      // A point of a sweep has no siblings. A whole test also follows a part to another slot.
      const TestInfo test = test_of(*result);
      const bool stands_alone = test.is_judged() && !test.is_plain() && can_match.contains(result->cell.id);
      patterns.insert(stands_alone ? result->cell.id : result->cell.test);
    }
    if (fault.cells.empty() || fault.is_of_a_link()) patterns.merge(tests_that_load(parts, fault));
  }
  std::erase_if(patterns, [&](const std::string& pattern) { return !can_match.contains(pattern); });
  // The parts may be gone, and a run is still needed to say so.
  if (patterns.empty() && !possible.empty()) patterns.insert(possible.front().id);
  return {patterns.begin(), patterns.end()};
}

RunRequest retest_request(const Report& earlier, RunRequest given) {
  const std::string name = report_name(earlier);
  const Inventory now = survey();
  if (earlier.run.modelled || !may_be_same_machine(earlier.inventory, now)) {
    throw InputError(fmt::format("{} is the report of another machine: this is {} {}", name,
                                 printable(now.system.product), machine_slug(now.system)));
  }
  if (retesting::faults_of(Parts(earlier)).empty()) {
    if (earlier.retest && earlier.retest->outcome != RetestOutcome::fixed)
      throw InputError(fmt::format("{} is a re-test that found no fault of its own; give {} instead", name,
                                   printable(earlier.retest->earlier_report)));
    throw InputError(fmt::format("{} is {} and blames no cell or part, so there is nothing to re-test", name,
                                 name_of(earlier.verdict)));
  }

  given.settings = retest_settings(earlier, given.settings);
  const Permission permission{.may_change = given.prepare,
                              .booted_image = is_booted_image(),
                              .settings_in_doubt = has_bad_settings(given.incidents)};
  auto possible = cells_of_a_run(now, given.settings, permission);
  // The earlier run may have chosen cells that its profile leaves out.
  for (const auto& pattern : earlier.settings.run.only) {
    given.settings.run.only = {pattern};
    try {
      std::ranges::move(cells_of_a_run(now, given.settings, permission), std::back_inserter(possible));
    } catch (const InputError&) {
      continue;  // its part is gone, which the comparison tells
    }
  }
  // Ports come up, and partners answer, only once the run has begun.
  for (const auto& result : earlier.results) {
    if (given.settings.rdma.is_asked_for() && !result.cell.nic.empty()) possible.push_back(result.cell);
  }
  given.settings.run.only = cells_to_retest(earlier, possible);
  return given;
}

}  // namespace lanecheck
