// The machines that reported, against those that were ordered.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "fleet/fleet.hpp"

namespace lanecheck::fleet {
namespace {

// The best first. A host name or an address could have passed to another machine, so they count only for
// one that shows no serial number.
std::vector<std::string> roster_keys(const Machine& machine) {
  const bool has_serial =
      std::ranges::any_of(machine.runs, [](auto* run) { return !run->identity.serial.empty(); });
  std::vector<std::string> keys;
  for (const Digest* run : machine.runs | std::views::reverse) {
    const Identity& id = run->identity;
    if (has_serial && id.serial.empty()) continue;
    for (const auto& name : has_serial ? std::vector{id.serial, id.board_serial} : known_names(id))
      keys.push_back(serial_key(name));
  }
  std::erase(keys, "");
  return keys;
}

Reported reported_by(const std::vector<Machine>& machines) {
  Reported reported;
  for (const auto& machine : machines) {
    const auto keys = roster_keys(machine);
    if (!keys.empty()) reported.first_names.insert(keys[0]);
    reported.all_names.insert(keys.begin(), keys.end());
  }
  return reported;
}

}  // namespace

void call_the_roll(Fleet& fleet, std::string_view roster_text, const std::string& file_name) {
  RollCall& roll = fleet.roll_call.emplace(parse_roster(roster_text, file_name, reported_by(fleet.machines)));
  // Each row answers for one machine, and each machine for one row.
  std::multimap<std::string, std::size_t> open;
  for (std::size_t i = 0; i < roll.roster.entries.size(); ++i)
    open.emplace(serial_key(roll.roster.entries[i].serial), i);
  for (const auto& machine : fleet.machines) {
    for (const auto& key : roster_keys(machine)) {
      const auto entry = open.lower_bound(key);
      if (entry == open.end() || entry->first != key) continue;
      roll.entry_of[machine.name] = entry->second;
      open.erase(entry);
      break;
    }
    if (!roll.entry_of.contains(machine.name)) roll.not_ordered.insert(machine.name);
  }

  std::map<std::string, int> rows_with;
  for (const auto& entry : roll.roster.entries) ++rows_with[serial_key(entry.serial)];
  std::set<std::size_t> unanswered;
  for (const auto& [key, index] : open) unanswered.insert(index);
  for (const std::size_t index : unanswered) {
    const RosterEntry& entry = roll.roster.entries[index];
    const bool is_repeated = rows_with[serial_key(entry.serial)] > 1;
    roll.missing.push_back(is_repeated ? fmt::format("{} in row {}", entry.serial, entry.row) : entry.serial);
    roll.entry_of.try_emplace(roll.missing.back(), index);
  }
}

std::vector<std::string> RollCall::values_of(const std::string& name) const {
  const auto found = entry_of.find(name);
  return found != entry_of.end() ? roster.entries[found->second].values
                                 : std::vector<std::string>(roster.columns.size());
}

}  // namespace lanecheck::fleet
