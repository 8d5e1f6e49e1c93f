#include "retest/compare.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "deliver/report_files.hpp"
#include "judge/judge.hpp"
#include "retest/gaps.hpp"
#include "retest/recurrence.hpp"

namespace lanecheck {
namespace retesting {
namespace {

using enum RetestOutcome;

bool has_given_way(const Places& places, const Part& part) {
  const Part* successor = places.in_place_of(part);
  return successor != nullptr && is_same_part(part, *successor) == false;
}

// "serial 1650 was replaced by 1733", for each suspect that has left the machine.
std::vector<std::string> replacements(const Places& places, const Fault& fault) {
  std::vector<std::string> each;
  for (const Part* part : fault.suspects) {
    if (!has_given_way(places, *part) || places.moved(*part) != nullptr) continue;
    each.push_back(
        fmt::format("serial {} was replaced by {}", serial_of(*part), serial_of(*places.in_place_of(*part))));
  }
  return each;
}

std::pair<RetestOutcome, std::string> decide(const Places& places, const Fault& fault) {
  const std::string here = recurs_in_place(places, fault);
  const std::string elsewhere = recurs_elsewhere(places, fault);
  if (here.empty() && !elsewhere.empty()) return {moved_with_part, elsewhere};
  if (!here.empty()) {
    const auto is_out = [&](const Part* part) { return has_given_way(places, *part); };
    const bool all_changed = !fault.suspects.empty() && std::ranges::all_of(fault.suspects, is_out);
    return {all_changed && elsewhere.empty() ? stayed_with_slot : not_fixed, here};
  }
  if (auto words = suspect_gone(places, fault); !words.empty()) return {part_gone, words};
  if (auto words = left_untested(places, fault); !words.empty()) return {untested, words};

  if (const auto each = replacements(places, fault); !each.empty())
    return {fixed, fmt::format("It passes, and {}.", list_some(each, 4))};
  if (fault.is_a_state())
    return {fixed,
            "The machine now shows what it should. If nothing was done to it, the fault comes and goes."};
  return {not_seen_again,
          "It passes now, but no serial number shows that a part was replaced, so the fault may come back. "
          "Run a soak or a burn before you accept the machine."};
}

RetestedFault retest_fault(const Places& places, const Fault& fault) {
  auto [outcome, now] = decide(places, fault);
  RetestedFault retested{outcome, fault.finding.code, fault.finding.part, fault.finding.message,
                         std::move(now)};
  for (const Part* part : fault.suspects) {
    const Part* successor = places.in_place_of(*part);
    retested.serials_before.push_back(serial_of(*part));
    retested.serials_now.push_back(successor != nullptr ? serial_of(*successor) : "");
  }
  return retested;
}

Retest compare_reports(const Report& earlier, const Report& later) {
  const Parts earlier_parts(earlier);
  const Parts later_parts(later);
  const Places places(earlier_parts, later_parts);
  Retest retest{.earlier_run = earlier.run.id,
                .earlier_report = report_name(earlier),
                .parts_lost = parts_lost(places)};
  for (const auto& fault : faults_of(earlier_parts)) retest.faults.push_back(retest_fault(places, fault));
  std::ranges::stable_sort(retest.faults, {}, &RetestedFault::outcome);
  if (!retest.faults.empty()) retest.outcome = retest.faults.front().outcome;
  return retest;
}

}  // namespace
}  // namespace retesting

Report as_retest_of(const Report& earlier, Report later) {
  later.retest = retesting::compare_reports(earlier, later);
  judge(later);
  return later;
}

}  // namespace lanecheck
