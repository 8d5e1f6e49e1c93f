#include "core/identity.hpp"

#include <algorithm>

#include "core/placeholder.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

// With fewer, one repair could change most of them.
constexpr std::ptrdiff_t telling_parts = 3;

std::string if_real(std::string_view identifier) {
  return is_placeholder(identifier) ? "" : std::string(trim(identifier));
}

std::size_t hash_if_real(std::string_view identifier) {
  return is_placeholder(identifier) ? 0 : std::hash<std::string>()(lower_case(trim(identifier)));
}

struct Likeness {
  std::optional<bool> same_serial;
  int agree = 0;  // of the identifiers that both have
  int differ = 0;
  std::ptrdiff_t shared_parts = 0;
};

Likeness likeness_of(const Identity& a, const Identity& b) {
  Likeness likeness;
  for (const auto name : {&Identity::serial, &Identity::mac, &Identity::uuid, &Identity::board_serial}) {
    if ((a.*name).empty() || (b.*name).empty()) continue;
    const bool is_alike = lower_case(a.*name) == lower_case(b.*name);
    if (name == &Identity::serial) likeness.same_serial = is_alike;
    ++(is_alike ? likeness.agree : likeness.differ);
  }
  likeness.shared_parts =
      std::ranges::count_if(a.parts, [&](auto part) { return std::ranges::binary_search(b.parts, part); });
  return likeness;
}

}  // namespace

PartIdentity part_identity(std::string_view serial, std::string_view uuid) {
  return {hash_if_real(serial), hash_if_real(uuid)};
}

std::optional<bool> same_part(const PartIdentity& a, const PartIdentity& b) {
  if (a.serial != 0 && b.serial != 0) return a.serial == b.serial;
  if (a.uuid != 0 && b.uuid != 0) return a.uuid == b.uuid;
  return std::nullopt;
}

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
      identity.parts.push_back(hash_if_real(serial));
  };
  for (const auto& gpu : inventory.gpus) add(gpu.serial.empty() ? gpu.uuid : gpu.serial);
  for (const auto& dimm : inventory.dimms) add(dimm.serial);
  for (const auto& device : inventory.cxl.devices) add(device.serial);
  std::ranges::sort(identity.parts);
  identity.parts.erase(std::ranges::unique(identity.parts).begin(), identity.parts.end());
  return identity;
}

bool same_machine(const Identity& a, const Identity& b) {
  const auto [same_serial, agree, differ, shared_parts] = likeness_of(a, b);
  const auto fewer_parts = std::min(std::ssize(a.parts), std::ssize(b.parts));
  if (fewer_parts > 0 && shared_parts == 0) return false;
  // A new board or network card leaves the chassis and most of its parts.
  if (differ > 0) return same_serial == true && 2 * shared_parts > fewer_parts;
  // Parts move between machines, so they alone prove nothing. An ordinary user can read little but the name.
  return agree > 0 || (!a.hostname.empty() && a.hostname == b.hostname);
}

bool may_be_same_machine(const Inventory& earlier, const Inventory& now) {
  const Identity before = identity_of(earlier);
  const Identity after = identity_of(now);
  const auto [same_serial, agree, differ, shared_parts] = likeness_of(before, after);
  if (same_serial == false) return false;
  if (agree > differ) return true;
  // The nodes of one chassis may have one serial number.
  if (std::ssize(before.parts) >= telling_parts) return 2 * shared_parts > std::ssize(before.parts);
  return agree == differ && earlier.system.product == now.system.product &&
         earlier.cpu.model == now.cpu.model && before.hostname == after.hostname;
}

}  // namespace lanecheck
