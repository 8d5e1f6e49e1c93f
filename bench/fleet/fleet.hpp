// Many reports, read together. Everything here points into the digests that it was made from.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "fleet/digest.hpp"
#include "fleet/roster.hpp"
#include "fleet/standing.hpp"

namespace lanecheck::fleet {

// A figure beside the one that it is held against: its group's median, or the earlier run's.
struct Deviation {
  const CellName* cell = nullptr;
  double value = 0;
  double reference = 0;

  double percent() const { return (value / reference - 1) * 100; }
  bool is_worse() const { return cell->lower_is_better == (value > reference); }
};

// A fact beside the one that it is held against.
struct Difference {
  std::string name;
  std::string value;
  std::string reference;
};

struct Comparison {
  const Digest* before = nullptr;
  const Digest* after = nullptr;
  std::string not_compared;             // why the figures were not compared, or nothing
  std::vector<Difference> differences;  // the verdict, findings and facts
  std::vector<Deviation> figures;       // every cell that both measured
  std::vector<Deviation> moved;         // those that moved by more than noise, the worst first
};

// The names of the other machines that show a part's serial number.
struct SharedSerial {
  std::string also_in;
  std::string moved_to;
};

struct Machine {
  std::string name;                 // unique in the fleet
  std::vector<const Digest*> runs;  // oldest first
  bool order_assumed = false;       // a clock was not set
  const Digest* latest = nullptr;   // whose facts and figures are shown: the latest full run, if there is one
  const Digest* newest = nullptr;   // whose parts are listed: the latest run that sent an inventory
  std::vector<Standing> findings;   // from any of its runs, the gravest first; then the notes of `latest`
  Verdict verdict = Verdict::PASS;  // the effect of the gravest of them
  std::size_t group = 0;
  bool has_group_build = true;  // otherwise it is listed with the nearest group, and its figures stay out
  std::vector<Difference> differences;  // from its group
  std::vector<Deviation> outliers;      // the worst first
  std::optional<Comparison> change;     // since an earlier run

  std::map<std::string, SharedSerial> shared_serials;          // by the part's key
  std::vector<std::shared_ptr<const Trouble>> fleet_troubles;  // the findings that no single report has

  // Where it stopped, if no later run has cleared that.
  const Incident* last_stop() const;
  // The run that the verdict comes from.
  const Digest& decisive_run() const { return verdict == Verdict::PASS ? *latest : *findings.front().run; }
};

struct Group {
  const Digest* example = nullptr;
  std::vector<std::size_t> machines;
  std::vector<Difference> undecided;  // facts whose commonest values are tied
  bool figures_compared = false;
  std::unordered_map<const CellName*, double> medians;
};

// Machines go by their names, and those that never reported by their serial numbers as typed.
struct RollCall {
  Roster roster;
  std::map<std::string, std::size_t> entry_of;
  std::vector<std::string> missing;
  std::set<std::string> not_ordered;

  // Of the roster's further columns; empty ones for a machine that is not on it.
  std::vector<std::string> values_of(const std::string& name) const;
};

struct Fleet {
  std::size_t reports = 0;
  std::size_t journals = 0;        // runs that left no report
  std::size_t copies = 0;          // of reports already counted
  std::vector<Machine> machines;   // the worst verdict first
  std::vector<Group> groups;       // the largest first
  std::optional<Comparison> pair;  // where there are just two reports
  std::vector<std::string> unreadable;
  std::string table_file;  // that all were judged against
  std::optional<RollCall> roll_call;
};

inline constexpr std::size_t fewest_to_compare = 3;
// A figure counts as different when it is off by this much, and by so many times the noise.
inline constexpr double least_percent = 10;
inline constexpr double outlier_sigmas = 5;
inline constexpr double change_sigmas = 3;

// `in_given_order` shows the first of two reports as the earlier. No verdict depends on it.
Fleet analyse(const std::vector<Digest>& digests, const Retrial& retrial, bool in_given_order = false);

// The same, but two reports are not shown as a before-and-after.
Fleet analyse_machines(const std::vector<Digest>& digests, const Retrial& retrial);

// Throws InputError if the roster cannot be understood.
void call_the_roll(Fleet& fleet, std::string_view roster_text, const std::string& file_name);

// As one machine's. A missing machine or an unread file is INCOMPLETE, and one that was not ordered a WARN.
Verdict verdict_on(const Fleet& fleet);

// The steps of analyse.
void find_machines(Fleet& fleet, const std::vector<Digest>& digests, const Retrial& retrial);
void find_shared_serials(Fleet& fleet);
void find_groups(Fleet& fleet);
void find_outliers(Fleet& fleet, Group& group);
// `machine` is the one that `before` comes from.
Comparison compare(const Digest& before, const Digest& after, const Machine& machine);

}  // namespace lanecheck::fleet
