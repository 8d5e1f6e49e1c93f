#include "fleet/names.hpp"

#include <algorithm>
#include <cctype>

#include "core/text.hpp"

namespace lanecheck::fleet {

std::string serial_key(std::string_view text) {
  std::string key = lower_case(text);
  std::erase_if(key, [](unsigned char c) { return std::isalnum(c) == 0; });
  if (key.find_first_not_of("0123456789") == std::string::npos) key.erase(0, key.find_first_not_of('0'));
  return key;
}

std::vector<std::string> known_names(const Identity& identity) {
  std::vector<std::string> names{identity.serial, identity.board_serial, identity.hostname, identity.mac,
                                 identity.uuid};
  std::erase(names, "");
  return names;
}

std::vector<std::size_t> lookup_keys(const Identity& identity) {
  std::vector<std::size_t> keys = identity.parts;
  for (const auto& name : known_names(identity)) keys.push_back(std::hash<std::string>()(lower_case(name)));
  return keys;
}

}  // namespace lanecheck::fleet
