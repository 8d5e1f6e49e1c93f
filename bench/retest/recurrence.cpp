#include "retest/recurrence.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace lanecheck::retesting {
namespace {

// With fewer cells to go by, the judge may put the same trouble under another code.
bool may_be_the_same(const Fault& fault, const Finding& finding) {
  if (finding.severity == Severity::info) return false;
  if (finding.code == fault.finding.code) return expected_key(finding) == expected_key(fault.finding);
  return !finding.untested &&
         (finding.severity == Severity::fail || (!finding.cells.empty() && !fault.cells.empty()));
}

std::string quote(const Finding& finding) { return finding.part + ": " + finding.message; }

std::string finding_on(const Report& later, const Fault& fault, const Part* part) {
  const auto found = std::ranges::find_if(later.findings, [&](const Finding& finding) {
    return part != nullptr && names(finding, *part) && may_be_the_same(fault, finding);
  });
  return found == later.findings.end() ? "" : quote(*found);
}

// A figure that is better and would still be warned of is not fixed.
std::string shortfall(const Result& failed, const Result& result) {
  if (!result.disturbances.empty()) return "";
  if (!has_figure(result)) {
    const bool ended_alike = result.status != Status::skipped && result.cause == failed.cause;
    return ended_alike ? fmt::format("{} has no figure: {}.", result.cell.id, result.reason) : "";
  }
  const auto limits = failed.expected.value_or(Expectation{});
  for (const auto& limit : {limits.fail_at, limits.warn_at}) {
    if (!limit || (lower_is_better(result) ? *result.median <= *limit : *result.median >= *limit)) continue;
    return fmt::format("{} gives {} {}; the earlier limit is {}.", result.cell.id,
                       format_figure(*result.median), result.unit, format_figure(*limit));
  }
  return "";
}

// A copy between two GPUs that changed places says nothing of either slot.
bool loads_a_moved_suspect(const Places& places, const Fault& fault, const Result& result) {
  return std::ranges::any_of(fault.named, [&](const Part* part) {
    const Part* moved = places.moved(*part);
    return moved != nullptr && loads(places.later, result, *moved);
  });
}

std::string short_cell(const Places& places, const Fault& fault, bool on_moved_suspect) {
  for (const Result* failed : fault.cells) {
    const Result* result = places.in_place_of(*failed);
    if (result == nullptr || loads_a_moved_suspect(places, fault, *result) != on_moved_suspect) continue;
    if (auto words = shortfall(*failed, *result); !words.empty()) return words;
  }
  return "";
}

// A card that can do less than the old one raises no finding, and mends nothing.
std::string link_no_better(const Part& part, const Part* successor) {
  if (part.link == nullptr || successor == nullptr || successor->link == nullptr || !successor->link->running)
    return "";
  const Rate& now = *successor->link->running;
  const bool is_better = part.link->running.value_or(Rate{}).below(now) && !now.below(part.link->should);
  return is_better ? "" : fmt::format("{}: its link runs at {}.", successor->label, now.text());
}

}  // namespace

std::string recurs_in_place(const Places& places, const Fault& fault) {
  const Report& later = places.later.report;
  for (const Part* part : fault.named) {
    const Part* successor = places.in_place_of(*part);
    if (auto words = finding_on(later, fault, successor); !words.empty()) return words;
    if (auto words = link_no_better(*part, successor); fault.is_of_a_link() && !words.empty()) return words;
  }
  for (const Finding& finding : later.findings) {
    if (fault.named.empty() && finding.code == fault.finding.code && may_be_the_same(fault, finding))
      return quote(finding);
  }
  return short_cell(places, fault, false);
}

std::string recurs_elsewhere(const Places& places, const Fault& fault) {
  for (const Part* part : fault.named) {
    if (auto words = finding_on(places.later.report, fault, places.moved(*part)); !words.empty())
      return words;
  }
  for (const Result* failed : fault.cells) {
    // The limit holds in the other slot only if the part that was there met it.
    const auto [now, before] = places.moved(*failed);
    if (now == nullptr || before == nullptr || !has_figure(*before) || !shortfall(*failed, *before).empty() ||
        !loads_a_moved_suspect(places, fault, *now))
      continue;
    if (auto words = shortfall(*failed, *now); !words.empty()) return words;
  }
  return short_cell(places, fault, true);
}

}  // namespace lanecheck::retesting
