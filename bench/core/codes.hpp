// The kinds of finding. The rows are in codes.inc.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "core/fields.hpp"

namespace lanecheck {

// What a finding does to the verdict, unless the figures that it explains make it worse.
LANECHECK_ENUM(Effect, FAIL, INCOMPLETE, WARN, note)

struct Code {
  std::string_view name;
  Effect effect = Effect::note;
  std::string_view action;
  bool waivable = true;
  bool shown_by_inventory = false;  // it needs no load, so any run can show that it has gone
};

#define LANECHECK_SECTION(title)
namespace codes {
#define LANECHECK_CODE(code, usually, meaning, advice, ...) \
  inline constexpr Code code{.name = #code, .effect = Effect::usually, .action = advice, __VA_ARGS__};
#include "core/codes.inc"
#undef LANECHECK_CODE
}  // namespace codes

inline constexpr std::array all_codes{
#define LANECHECK_CODE(code, ...) codes::code,
#include "core/codes.inc"
#undef LANECHECK_CODE
};
#undef LANECHECK_SECTION

inline bool is_shown_by_inventory(std::string_view code) {
  return std::ranges::any_of(all_codes,
                             [&](const Code& it) { return it.shown_by_inventory && it.name == code; });
}

}  // namespace lanecheck
