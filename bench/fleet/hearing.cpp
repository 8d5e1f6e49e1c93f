#include "fleet/hearing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/codes.hpp"
#include "core/tests.hpp"

namespace lanecheck::fleet {
namespace {

Proof proof_for(const Trouble& trouble) {
  using namespace codes;
  const auto is_one_of = [&](std::initializer_list<Code> some) {
    return std::ranges::count(some, trouble.code, &Code::name) > 0;
  };
  if (is_one_of({link_errors, nvlink_errors, gpu_throttled, cpu_throttled})) return Proof::load;
  if (is_shown_by_inventory(trouble.code)) return Proof::inventory;
  if (is_one_of({bad_settings, waiver_invalid, expectation_unused, no_gpu, slot_narrow, slot_slow}))
    return Proof::settings;
  return Proof::cells_or_load;
}

bool ran(Outcome outcome) { return outcome <= Outcome::checked_partly; }

std::size_t cells_run(const Cells& cells) {
  const auto has_data = [](const CellOutcome& other) { return other.outcome <= Outcome::disturbed; };
  return cells.figures.size() + static_cast<std::size_t>(std::ranges::count_if(cells.others, has_data));
}

}  // namespace

Hearing::Hearing(const Trouble& trouble, const Digest& earlier, const Digest& later)
    : trouble_(trouble), earlier_(earlier), later_(later), proof_(proof_for(trouble)) {}

// A milder finding of the same code does not count as the same trouble if the trouble has cells, since those
// are checked against their old limits anyway.
bool Hearing::is_among(const std::vector<Trouble>& troubles) const {
  return std::ranges::any_of(troubles, [&](const Trouble& other) {
    if (other.code != trouble_.code || other.is_note()) return false;
    if (!needs_load() && !trouble_.cells.empty() && rank_of(other.effect) > rank_of(trouble_.effect))
      return false;
    if (trouble_.devices.empty()) {
      // The ids of what is missing, such as the empty slots, change from run to run.
      return proof_ == Proof::inventory ||
             std::ranges::find_first_of(other.part_ids, trouble_.part_ids) != other.part_ids.end();
    }
    return std::ranges::any_of(trouble_.devices, [&](const Device& device) {
      return std::ranges::any_of(other.devices, [&](const Device& its) {
        return its.place == device.place || same_part(its.identity, device.identity).value_or(false);
      });
    });
  });
}

bool Hearing::needs_retrial() const {
  return proof_ != Proof::settings && earlier_.rigour.table != later_.rigour.table;
}

std::string Hearing::objection_to_run() const {
  if (later_.source == Source::start) return "a later run sent no inventory";
  if (!later_.rigour.understood) return "a later report has values that this version does not know";
  if (is_among(later_.troubles)) return "a later run has it too";
  if (later_.rigour.unrepaired_run) return "a re-test did not find it fixed";
  if (has_fewer_parts() || !std::ranges::all_of(trouble_.devices, [&](auto& old) { return is_there(old); }))
    return "a later run lacks the part, or could not use it";
  if (was_replaced()) return "";
  if (later_.run.partial && !earlier_.run.partial && (needs_load() || proof_ == Proof::settings))
    return "a later run was partial";
  if (!needs_load() && trouble_.cells.empty()) return "";
  if (earlier_.run.speed_floors && !later_.run.speed_floors) return "a later run had a lighter profile";
  if (!soaked_as_long()) return "no later soak was as long";
  if (!burned_as_long()) return "no later burn was as long";
  if (was_moved() && !repeats_battery()) return "the part was moved, and the battery was not repeated";
  if (!needs_load()) return "";
  if (!ran_every_cell() && !repeats_battery()) return "a later run did not run all the same cells";
  const auto is_watched = [&](std::size_t watch) {
    return std::ranges::binary_search(later_.watched, watch);
  };
  if (std::ranges::all_of(trouble_.watched, is_watched) || was_moved()) return "";
  return "a later run could not read the part's error counters or logs";
}

std::string Hearing::objection_to(const HeldCell& held) const {
  const auto says = [&](std::string_view words) { return fmt::format("{} {}", held.cell->id, words); };
  switch (later_.cells.outcome(held.cell)) {
    case Outcome::measured:
      if (held.by_settings && earlier_.rigour.tuning != later_.rigour.tuning)
        return says("was measured with other settings");
      return meets_limit(held) ? "" : says("still falls short of its limit");
    case Outcome::checked_whole:
      return "";
    case Outcome::checked_by_chance:
      if (trouble_.effect == Verdict::FAIL && !was_replaced()) return says("covered only part of the memory");
      [[fallthrough]];
    case Outcome::checked_partly:
      return same_profile() || was_replaced() ? "" : says("may have covered less memory");
    case Outcome::disturbed:
      return was_replaced() ? "" : says("was disturbed");
    case Outcome::not_offered:
      // A GPU that could not be used had all its cells skipped, even those that it never could run.
      if (std::ranges::any_of(trouble_.devices, [](const Device& old) { return !old.usable; })) return "";
      [[fallthrough]];
    case Outcome::failed:
      return says("gave no figure");
    case Outcome::not_run:
      break;
  }
  return was_replaced() || was_moved() ? "" : says("was not run again");
}

bool Hearing::needs_load() const {
  return proof_ == Proof::load || (proof_ == Proof::cells_or_load && trouble_.cells.empty());
}

// When a part is removed the others are renumbered, so a cell of the same id may have tested another part.
bool Hearing::has_fewer_parts() const {
  const bool is_a_count = trouble_.code == codes::inventory_mismatch.name && trouble_.devices.empty();
  if (is_a_count) return false;  // too many parts may be what is wrong, and the count is checked again
  return std::ranges::any_of(earlier_.devices, [&](const Device& device) {
    const auto count = [&](const std::vector<Device>& devices) {
      return std::ranges::count_if(devices, [&](const Device& other) {
        // A finding about no device in particular needs all those that could be used before.
        return other.kind == device.kind && (other.usable || !trouble_.devices.empty());
      });
    };
    const bool matters =
        trouble_.devices.empty() || std::ranges::count(trouble_.devices, device.kind, &Device::kind) > 0;
    return matters && count(later_.devices) < count(earlier_.devices);
  });
}

// The device itself, wherever it is now; failing that, what is in its place.
const Device* Hearing::successor_of(const Device& old) const {
  const Device* found = nullptr;
  for (const auto& device : later_.devices) {
    if (device.kind != old.kind) continue;
    const bool is_itself = same_part(device.identity, old.identity).value_or(false);
    if (device.place == old.place && is_itself) return &device;
    if (is_itself || (device.place == old.place && found == nullptr)) found = &device;
  }
  return found;
}

bool Hearing::is_there(const Device& old) const {
  const Device* now = successor_of(old);
  // An expander that is never tested still shows its firmware, its link and its health.
  const bool may_be_untested =
      old.kind == PartKind::expander && !old.usable && trouble_.effect != Verdict::INCOMPLETE;
  return now != nullptr && (now->usable || may_be_untested);
}

bool Hearing::was_replaced() const {
  return trouble_.only_devices && trouble_.effect != Verdict::INCOMPLETE &&
         std::ranges::all_of(trouble_.devices, [&](const Device& old) {
           const Device* now = successor_of(old);
           return now != nullptr && !same_part(now->identity, old.identity).value_or(true);
         });
}

bool Hearing::was_moved() const {
  return std::ranges::any_of(trouble_.devices, [&](const Device& old) {
    const Device* now = successor_of(old);
    return now != nullptr && now->place != old.place;
  });
}

bool Hearing::same_profile() const {
  return earlier_.rigour.battery == later_.rigour.battery &&
         earlier_.run.profile_version <= later_.run.profile_version;
}

// A repair can change the cells' ids, so this counts the cells and does not compare them.
bool Hearing::repeats_battery() const {
  return same_profile() && !later_.run.partial &&
         std::ranges::count(later_.troubles, Verdict::INCOMPLETE, &Trouble::effect) == 0 &&
         cells_run(later_.cells) >= cells_run(earlier_.cells);
}

bool Hearing::soaked_as_long() const {
  if (!earlier_.rigour.soaked) return true;
  const bool same_soak = same_profile() && earlier_.rigour.soak_time == later_.rigour.soak_time &&
                         std::ranges::count(later_.troubles, Verdict::INCOMPLETE, &Trouble::effect) == 0;
  return later_.rigour.soaked && (same_soak || later_.run.seconds >= earlier_.run.seconds);
}

bool Hearing::burned_as_long() const {
  const bool came_in_a_burn = needs_load() || std::ranges::any_of(trouble_.cells, [](const HeldCell& held) {
                                const TestInfo* test = find_test(held.cell->test);
                                return test != nullptr && test->quantity == Quantity::endurance;
                              });
  return !came_in_a_burn || later_.rigour.burn_seconds >= earlier_.rigour.burn_seconds;
}

bool Hearing::ran_every_cell() const {
  const auto ran_again = [&](const CellFigure& old) { return ran(later_.cells.outcome(old.cell)); };
  const auto got_as_far = [&](const CellOutcome& old) {
    const Outcome now = later_.cells.outcome(old.cell);
    return ran(now) || (now != Outcome::not_run && now <= old.outcome);
  };
  return std::ranges::all_of(earlier_.cells.figures, ran_again) &&
         std::ranges::all_of(earlier_.cells.others, got_as_far);
}

// A figure between the two old limits will do if the later run has its own finding on it.
bool Hearing::meets_limit(const HeldCell& held) const {
  const auto is_within = [&](std::optional<double> limit) {
    const float median = later_.cells.figure(held.cell)->median;
    if (!limit) return true;
    return held.cell->lower_is_better ? median <= static_cast<float>(*limit)
                                      : median >= static_cast<float>(*limit);
  };
  const auto reports_it = [&](const Trouble& other) {
    return !other.waived && std::ranges::count(other.cells, held.cell, &HeldCell::cell) > 0;
  };
  return is_within(held.fail_at) &&
         (is_within(held.warn_at) || std::ranges::any_of(later_.troubles, reports_it));
}

}  // namespace lanecheck::fleet
