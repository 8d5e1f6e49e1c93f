#include "retest/same_machine.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "core/placeholder.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

// With fewer, one repair could change most of them.
constexpr std::ptrdiff_t telling_serials = 3;

std::set<std::string> serials_in(const Inventory& inventory) {
  std::set<std::string> serials;
  for (const auto& gpu : inventory.gpus) serials.insert(gpu.uuid);
  for (const auto& dimm : inventory.dimms) serials.insert(dimm.serial);
  for (const auto& device : inventory.cxl.devices) serials.insert(device.serial);
  std::erase_if(serials, is_placeholder);
  return serials;
}

}  // namespace

bool is_same_machine(const Inventory& earlier, const Inventory& now) {
  int alike = 0;
  int unlike = 0;
  for (const auto field : {&System::serial, &System::uuid, &System::board_serial, &System::mac}) {
    if (is_placeholder(earlier.system.*field) || is_placeholder(now.system.*field)) continue;
    const bool is_alike = lower_case(earlier.system.*field) == lower_case(now.system.*field);
    if (!is_alike && field == &System::serial) return false;
    ++(is_alike ? alike : unlike);
  }
  if (alike > unlike) return true;

  // The nodes of one chassis may have one serial number.
  const auto before = serials_in(earlier);
  const auto after = serials_in(now);
  const auto kept = std::ranges::count_if(before, [&](const auto& serial) { return after.contains(serial); });
  if (std::ssize(before) >= telling_serials) return 2 * kept > std::ssize(before);
  return alike == unlike && earlier.system.product == now.system.product &&
         earlier.cpu.model == now.cpu.model && earlier.system.hostname == now.system.hostname;
}

}  // namespace lanecheck
