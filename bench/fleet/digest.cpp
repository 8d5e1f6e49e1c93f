#include "fleet/digest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "render/view/overview.hpp"
#include "render/view/words.hpp"

namespace lanecheck::fleet {
namespace {

std::string conditions_of(const Report& report) {
  const auto& [run, settings] = std::tie(report.run, report.settings);
  std::vector<std::string> conditions{fmt::format("{} v{}", run.profile, run.profile_version)};
  if (run.modelled) conditions.emplace_back("modelled");
  if (run.partial) conditions.emplace_back("partial");
  if (report.inventory.system.virtual_machine) conditions.emplace_back("virtual machine");
  for (const auto& limit : report.inventory.limits) {
    if (limit.kind != LimitKind::not_root) conditions.push_back(fmt::format("under {}", name_of(limit.kind)));
  }
  // These settings change a figure, and leave its cell's id as it is.
  const auto add = [&](const char* key, const auto& value) {
    if (value) conditions.push_back(fmt::format("{}={}", key, *value));
  };
  add("ladder_copies", settings.run.ladder_copies);
  add("ladder_streams", settings.run.ladder_streams);
  add("ladder_warmup", settings.run.ladder_warmup);
  add("ladder_size", settings.run.ladder_size);
  add("interleave_granularity", settings.cxl.interleave_granularity);
  return join(conditions, ", ");
}

// memory.check gives a figure that is no speed, and an impossible one is a fault of the measurement.
bool is_comparable(const Result& result) {
  constexpr double least = 1e-9;
  constexpr double most = 1e15;
  return result.status == Status::ok && result.median > least && result.median < most &&
         result.cell.test != "memory.check" && result.judgement != Judgement::impossible;
}

}  // namespace

const CellName* CellNames::intern(const Result& result) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = names_.try_emplace(result.cell.id + " " + result.unit);
  const std::string& id = result.cell.id;
  if (is_new) entry->second = {id, id.substr(0, id.find('/')), result.unit, lower_is_better(result)};
  return &entry->second;
}

Digest digest_of(const Report& report, CellNames& names) {
  Digest digest{.run = report.run,
                .verdict = report.verdict,
                .identity = identity_of(report.inventory),
                .product = machine_name(report.inventory.system),
                .hardware = hardware_text(report.inventory),
                .conditions = conditions_of(report),
                .facts = facts_of(report)};
  for (const Finding* finding : ranked_findings(report)) {
    digest.troubles.push_back({finding->code, finding->severity, finding->part, !finding->waiver.empty()});
  }
  digest.figures.reserve(report.results.size());
  for (const auto& result : report.results) {
    if (!is_comparable(result)) continue;
    digest.figures.push_back({names.intern(result), static_cast<float>(result.median.value_or(0)),
                              static_cast<float>(std::clamp(result.stddev.value_or(0), 0.0, 1e15))});
  }
  std::ranges::stable_sort(digest.figures, {}, &Figure::cell);
  digest.figures.erase(std::ranges::unique(digest.figures, {}, &Figure::cell).begin(), digest.figures.end());
  return digest;
}

}  // namespace lanecheck::fleet
