#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lanecheck {

struct SyntaxError {
  std::size_t line = 0;
  std::string message;
};

// The same TOML, line for line, with no comments and with every bare value in quotes. So `512M` and `Gen5`
// need none, and version 2.10 does not become the number 2.1. Throws SyntaxError for absurd nesting, which
// would overflow the TOML parser's stack.
std::string quote_bare_values(std::string_view toml);

}  // namespace lanecheck
