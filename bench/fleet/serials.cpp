// Serial numbers that two machines show.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "core/codes.hpp"
#include "core/text.hpp"
#include "fleet/fleet.hpp"
#include "fleet/order.hpp"

namespace lanecheck::fleet {
namespace {

// Each machine is held against this many others, which keeps the search linear.
constexpr std::size_t most_compared = 8;

// A run that could read no serial number in that place does not show that the part was absent.
bool lacked(const Digest& run, const ListedPart& part) {
  const auto may_be_it = [&](const ListedPart& other) {
    return other.key == part.key || (other.kind == part.kind && other.id == part.id && other.key.empty());
  };
  return run.source != Source::start && std::ranges::none_of(run.parts, may_be_it);
}

// It came into `to` only after `from` last ran.
bool was_moved(const ListedPart& part, const Machine& from, const Machine& to) {
  const auto has_it = [&](const Digest* run) {
    return std::ranges::count(run->parts, part.key, &ListedPart::key) > 0;
  };
  const auto without = std::find_if(std::find(to.runs.rbegin(), to.runs.rend(), to.newest), to.runs.rend(),
                                    [&](const Digest* run) { return lacked(*run, part); });
  if (without == to.runs.rend()) return false;
  const Digest* arrival = *std::find_if(without.base(), to.runs.end(), has_it);
  return Chronology({arrival, from.newest}).order(*arrival, *from.newest) == Order::later;
}

void add_duplicate(Machine& machine, const ListedPart& part, const std::string& others) {
  const auto trouble = std::make_shared<const Trouble>(
      Trouble{.code = std::string(codes::serial_duplicate.name),
              .severity = Severity::warn,
              .effect = Verdict::WARN,
              .part = part.label,
              .message = fmt::format("Its serial number, {}, is also in {}.", part.serial, others)});
  machine.fleet_troubles.push_back(trouble);
  const auto milder = std::ranges::find(machine.findings, Verdict::PASS,
                                        [](const Standing& other) { return other.trouble->effect; });
  machine.findings.insert(milder, {trouble.get(), machine.newest});
  machine.verdict = machine.findings.front().trouble->effect;
}

void hold_against(Machine& machine, const ListedPart& part, const std::vector<const Machine*>& holders) {
  SharedSerial shared;
  std::vector<std::string> rivals;
  for (const Machine* other : holders | std::views::take(most_compared)) {
    if (other == &machine || was_moved(part, *other, machine)) continue;
    if (was_moved(part, machine, *other)) {
      shared.moved_to = other->name;
    } else {
      rivals.push_back(other->name);
    }
  }
  if (!rivals.empty()) {
    shared.also_in = join(rivals, ", ") + (holders.size() > most_compared ? " and more" : "");
    add_duplicate(machine, part, shared.also_in);
  }
  machine.shared_serials[part.key] = shared;
}

}  // namespace

void find_shared_serials(Fleet& fleet) {
  std::unordered_map<std::string_view, std::vector<const Machine*>> holders;
  for (const auto& machine : fleet.machines) {
    for (const auto& part : machine.newest->parts) {
      if (part.key.empty()) continue;
      auto& sharing = holders[part.key];
      if (sharing.empty() || sharing.back() != &machine) sharing.push_back(&machine);
    }
  }
  for (auto& machine : fleet.machines) {
    for (const auto& part : machine.newest->parts) {
      if (!part.key.empty() && holders.at(part.key).size() > 1 && !machine.shared_serials.contains(part.key))
        hold_against(machine, part, holders.at(part.key));
    }
  }
}

}  // namespace lanecheck::fleet
