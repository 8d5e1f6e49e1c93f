#include "fleet/digest.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/cross_check.hpp"
#include "core/report_json.hpp"
#include "core/tests.hpp"
#include "core/text.hpp"
#include "judge/as_built.hpp"
#include "render/view/overview.hpp"
#include "render/view/words.hpp"

namespace lanecheck::fleet {
namespace {

std::string tuning_of(const Settings& settings) {
  std::vector<std::string> tuning;
  const auto add = [&](const char* key, const auto& value) {
    if (value) tuning.push_back(fmt::format("{}={}", key, *value));
  };
  add("ladder_copies", settings.run.ladder_copies);
  add("ladder_streams", settings.run.ladder_streams);
  add("ladder_warmup", settings.run.ladder_warmup);
  add("ladder_size", settings.run.ladder_size);
  add("interleave_granularity", settings.cxl.interleave_granularity);
  return join(tuning, ", ");
}

// The versions of the built-in profiles differ only in which cells they have.
std::string battery_of(const RunInfo& run) {
  constexpr int latest_alike = 2;
  constexpr auto built_in =
      std::to_array<std::string_view>({"quick", "standard", "soak", "burn", "emulator"});
  const bool is_alike = std::ranges::count(built_in, run.profile) > 0 && run.profile_version <= latest_alike;
  return is_alike ? run.profile : fmt::format("{} v{}", run.profile, run.profile_version);
}

double longest_burn(const Report& report) {
  double seconds = 0;
  for (const Result& result : report.results) {
    const auto length = result.cell.parameters.find(parameter::seconds);
    if (length != result.cell.parameters.end() && test_of(result).quantity == Quantity::endurance)
      seconds = std::max(seconds, length->second);
  }
  return seconds;
}

std::string conditions_of(const Report& report) {
  const RunInfo& run = report.run;
  std::vector<std::string> conditions{battery_of(run), run.modelled ? "modelled" : "",
                                      run.partial ? "partial" : "",
                                      report.inventory.system.virtual_machine ? "virtual machine" : ""};
  for (const auto& limit : report.inventory.limits) {
    if (limit.kind != LimitKind::not_root) conditions.push_back(fmt::format("under {}", name_of(limit.kind)));
  }
  conditions.push_back(tuning_of(report.settings));
  return join_known(conditions);
}

}  // namespace

std::string unpacked_name(const fs::path& file) {
  const fs::path name = lower_case(file.filename().string());
  return name.extension() == ".gz" ? name.stem() : name;
}

Digest digest_of(const Report& report, CellNames& names) {
  ExpectSettings expect = report.settings.expect;
  expect.waivers.clear();
  const auto has_rounds = [](const Result& result) { return result.metrics.contains(metric::drift_percent); };
  Digest digest{
      .run = report.run,
      .verdict = report.verdict,
      .earlier_verdicts = report.earlier_verdicts,
      .identity = identity_of(report.inventory),
      .product = machine_name(report.inventory.system),
      .hardware = hardware_text(report.inventory),
      .conditions = conditions_of(report),
      .rigour = {.soaked = std::ranges::any_of(report.results, has_rounds),
                 .soak_time = report.settings.run.soak_time,
                 .burn_seconds = longest_burn(report),
                 .battery = battery_of(report.run),
                 .whole_profile = judging::whole_profile(report),
                 .tuning = tuning_of(report.settings),
                 .table = std::hash<std::string>()(to_json_line(Report{.settings = {.expect = expect}})),
                 .understood = !find_unfamiliar_values(report)},
      .troubles = troubles_of(report, names),
      .cells = cells_of(report.results, names),
      .devices = devices_of(report),
      .parts = list_parts(report),
      .watched = watched_in(report)};
  digest.facts = facts_of(report, digest.parts);
  if (report.retest && report.retest->outcome != RetestOutcome::fixed)
    digest.rigour.unrepaired_run = report.retest->earlier_run;
  const auto stop = std::ranges::find(report.incidents, IncidentKind::cut_short, &Incident::kind);
  if (stop != report.incidents.end()) digest.stop = *stop;
  if (!std::ranges::all_of(digest.troubles, &Trouble::is_note))
    digest.expect = std::make_shared<const ExpectSettings>(std::move(expect));
  return digest;
}

}  // namespace lanecheck::fleet
