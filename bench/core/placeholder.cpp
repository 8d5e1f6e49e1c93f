#include "core/placeholder.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/text.hpp"

namespace lanecheck {

bool is_placeholder(std::string_view identifier) {
  // The last is the UUID that many boards leave the factory with, in either byte order.
  constexpr std::array words{"tobefilled",   "default",    "notspecified",    "notapplicable",
                             "notavailable", "notpresent", "notsettable",     "notprovided",
                             "nodimm",       "none",       "unknown",         "serial",
                             "sernum",       "123456789",  "0006000700080009"};
  std::string plain = lower_case(identifier);
  std::erase_if(plain, [](unsigned char c) { return std::isalnum(c) == 0; });
  return plain == "na" || plain == "oem" || plain.find_first_not_of("0fx") == std::string::npos ||
         std::ranges::any_of(words, [&](const char* word) { return plain.find(word) != std::string::npos; });
}

}  // namespace lanecheck
