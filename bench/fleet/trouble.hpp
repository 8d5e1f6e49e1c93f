// A trouble is a finding without its text, but with what a later run must show to clear it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/identity.hpp"
#include "core/parts.hpp"
#include "fleet/cells.hpp"

namespace lanecheck::fleet {

// A GPU, expander, NIC or DIMM.
struct Device {
  PartKind kind = PartKind::gpu;
  bool usable = true;     // the run could test it
  std::size_t place = 0;  // a hash
  PartIdentity identity;
};

// A cell that a finding accounts for, and what it was held to.
struct HeldCell {
  const CellName* cell = nullptr;
  std::optional<double> warn_at;
  std::optional<double> fail_at;
  bool by_settings = false;
};

struct Trouble {
  std::string code;
  Severity severity = Severity::info;
  Verdict effect = Verdict::PASS;  // the best verdict that it allows
  std::string part;
  bool waived = false;
  // The members below are empty in a note.
  std::string message;
  std::vector<std::string> part_ids;  // sorted
  std::vector<HeldCell> cells;
  std::vector<Device> devices;       // those that it names
  bool only_devices = false;         // it names nothing else, so replacing them all clears it
  std::vector<std::size_t> watched;  // the error counters and logs of its parts, as in `watched_in`

  bool is_note() const { return effect == Verdict::PASS && !waived; }
};

// The gravest first.
std::vector<Trouble> troubles_of(const Report& report, CellNames& names);
std::vector<Device> devices_of(const Report& report);
// Sorted hashes of the error counters and logs that could be read at the end of the run.
std::vector<std::size_t> watched_in(const Report& report);

inline constexpr std::array worst_first{Verdict::FAIL, Verdict::INCOMPLETE, Verdict::WARN, Verdict::PASS};
inline auto rank_of(Verdict verdict) { return std::ranges::find(worst_first, verdict) - worst_first.begin(); }

}  // namespace lanecheck::fleet
