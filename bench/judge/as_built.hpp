// Values that `expect` writes and `judge` checks, so that both read a report alike. Nothing where the report
// does not show them.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "core/parts.hpp"
#include "core/placeholder.hpp"
#include "core/text.hpp"
#include "judge/coverage.hpp"

namespace lanecheck::judging {

template <class Number>
std::optional<Number> if_positive(Number number) {
  return number > 0 ? std::optional(number) : std::nullopt;
}

// Cards on the bus, however many ports they have, and whether or not a driver sees them.
inline std::optional<int> count_cards(const Parts& parts, PartKind kind) {
  if (parts.report.inventory.pci.empty()) return std::nullopt;
  const auto is_on_the_bus = [](const Part& card) { return !card.address.empty(); };
  return static_cast<int>(std::ranges::count_if(parts.of_kind(kind), is_on_the_bus));
}

inline std::string part_number_of(const Dimm& dimm) {
  return is_placeholder(dimm.part_number) ? "" : std::string(trim(dimm.part_number));
}

inline std::optional<int> power_limit_of(const Gpu& gpu) {
  constexpr double most_watts = 1e6;
  return if_positive(
      static_cast<int>(std::lround(std::clamp(gpu.power_limit_watts.value_or(0), 0.0, most_watts))));
}

// The profile, if the run set out to measure all of it.
inline std::optional<std::string> whole_profile(const Report& report) {
  if (cells_were_chosen(report) || report.run.profile.empty()) return std::nullopt;
  return report.run.profile;
}

inline bool is_profile(const std::optional<std::string>& ran, const std::string& wanted) {
  return ran && lower_case(*ran) == lower_case(wanted);
}

}  // namespace lanecheck::judging
