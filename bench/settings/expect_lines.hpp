// Which lines of a settings file are its [expect] table.
#pragma once

#include <string>
#include <string_view>

namespace lanecheck {

// Every other line, as it was.
struct AroundExpect {
  std::string before;
  std::string after;
};

// Takes out [expect], its floors and ceilings, and the comments between their keys. Each [[expect.waivers]]
// stays. The text must be one that parse_settings accepts.
AroundExpect without_expect_table(std::string_view text);

}  // namespace lanecheck
