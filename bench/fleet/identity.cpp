#include "fleet/identity.hpp"

#include <algorithm>
#include <cctype>

#include "core/placeholder.hpp"
#include "core/text.hpp"

namespace lanecheck::fleet {
namespace {

std::string if_real(const std::string& identifier) {
  return is_placeholder(identifier) ? "" : std::string(trim(identifier));
}

std::size_t hash_of(const std::string& text) { return std::hash<std::string>()(text); }

}  // namespace

Identity identity_of(const Inventory& inventory) {
  const System& system = inventory.system;
  const bool stock_name = system.hostname == "lanecheck" || system.hostname.starts_with("localhost");
  Identity identity{.serial = if_real(system.serial),
                    .mac = if_real(lower_case(system.mac)),
                    .uuid = if_real(lower_case(system.uuid)),
                    .board_serial = if_real(system.board_serial),
                    .hostname = stock_name ? "" : if_real(system.hostname)};
  const auto add = [&](const std::string& serial) {
    // Hypervisors and some DIMMs number their parts from 1 on every machine.
    constexpr std::size_t fewest_characters = 6;
    const auto first = std::min(serial.find_first_not_of("0x"), serial.size());
    if (!is_placeholder(serial) && serial.size() - first >= fewest_characters)
      identity.parts.push_back(hash_of(serial));
  };
  for (const auto& gpu : inventory.gpus) add(gpu.serial.empty() ? gpu.uuid : gpu.serial);
  for (const auto& dimm : inventory.dimms) add(dimm.serial);
  for (const auto& device : inventory.cxl.devices) add(device.serial);
  std::ranges::sort(identity.parts);
  identity.parts.erase(std::ranges::unique(identity.parts).begin(), identity.parts.end());
  return identity;
}

bool same_machine(const Identity& a, const Identity& b) {
  int agree = 0;
  int differ = 0;
  for (const auto name : {&Identity::serial, &Identity::mac, &Identity::uuid, &Identity::board_serial}) {
    if (!(a.*name).empty() && !(b.*name).empty()) ++(a.*name == b.*name ? agree : differ);
  }
  const auto fewer_parts = std::min(std::ssize(a.parts), std::ssize(b.parts));
  const auto shared =
      std::ranges::count_if(a.parts, [&](auto part) { return std::ranges::binary_search(b.parts, part); });
  if (fewer_parts > 0 && shared == 0) return false;
  // A new board or network card leaves the chassis and most of its parts.
  if (differ > 0) return !a.serial.empty() && a.serial == b.serial && 2 * shared > fewer_parts;
  // Parts move between machines, so they alone prove nothing. An ordinary user can read little but the name.
  return agree > 0 || (!a.hostname.empty() && a.hostname == b.hostname);
}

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
  for (const auto& name : known_names(identity)) keys.push_back(hash_of(name));
  return keys;
}

}  // namespace lanecheck::fleet
