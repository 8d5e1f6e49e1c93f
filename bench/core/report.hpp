// report.json, as a value. `judge` writes the verdict, summary, findings and each result's judgement;
// everything else is a record of the run, from which it can judge again.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/fields.hpp"
#include "core/health.hpp"
#include "core/inventory.hpp"
#include "core/result.hpp"
#include "core/retest.hpp"
#include "core/settings.hpp"

namespace lanecheck {

inline constexpr int current_schema_version = 1;

LANECHECK_ENUM(Verdict, INCOMPLETE, PASS, WARN, FAIL)
LANECHECK_ENUM(Severity, fail, warn, info)

struct Finding {
  std::string code;
  Severity severity = Severity::info;
  std::string part;  // as a technician finds it: "GPU 3 in slot 5 (0000:99:00.0, serial 1650)"
  std::string message;
  std::string action;
  std::vector<std::string> part_ids;  // for programs: gpu3, node2, socket1, a PCI address, a DIMM locator
  std::vector<std::string> evidence;
  std::vector<std::string> cells;
  bool untested = false;  // something that should have been tested was not
  std::string waiver;     // the reason given, where [expect] waives it
  LANECHECK_FIELDS(code, severity, part, message, action, part_ids, evidence, cells, untested, waiver)
};

LANECHECK_ENUM(IncidentKind, bad_settings, governor_failed, region_failed, interleave_refused, devdax_failed,
               online_failed, cxl_tool_failed, restore_failed, interrupted, deadline, cut_short,
               stick_problem, network_problem, clock_set, rdma_failed, not_paired, partner_absent,
               partner_lost, wrong_key, partner_served)

// Something that went wrong with the run, outside any cell.
struct Incident {
  IncidentKind kind = IncidentKind::interrupted;
  std::string part;
  std::string message;  // with the tool's own words, where a tool failed
  LANECHECK_FIELDS(kind, part, message)
};

// Something that `prepare` did to the machine.
struct Change {
  std::string what;  // governor, region, dax_mode, interleave_weight
  std::string part;
  std::string before;
  std::string after;
  bool restored = false;
  LANECHECK_FIELDS(what, part, before, after, restored)
};

// One arrangement of the memory.
struct Phase {
  std::string name;
  std::vector<Target> targets;
  std::vector<CxlRegion> regions;
  LANECHECK_FIELDS(name, targets, regions)
};

// The cells of one sweep, read together.
struct Curve {
  std::string id;         // what the ids of its cells start with: gpu.sweep.h2d/gpu0/node0
  std::string parameter;  // the one that varies: bytes, streams or threads
  double peak = 0;
  double saturates_at = 0;  // the parameter's least value that gives 95% of the peak
  LANECHECK_FIELDS(id, parameter, peak, saturates_at)
};

struct Summary {
  int planned = 0;
  int measured = 0;
  int judged = 0;
  int unjudged = 0;
  bool inventory_checked = false;  // against an [expect] table
  std::vector<std::string> tested;
  std::vector<std::string> not_tested;  // each with its reason
  LANECHECK_FIELDS(planned, measured, judged, unjudged, inventory_checked, tested, not_tested)
};

struct RunInfo {
  std::string id;       // random, so that it is unique where serials and clocks are not
  std::string started;  // UTC, by the machine's own clock: 2026-01-31T12:00:00Z
  double seconds = 0;
  double estimated_seconds = 0;
  std::optional<double> first_test_uptime;  // seconds from kernel start to the first test
  std::string version;
  std::map<std::string, std::string> build;  // of the image; empty on an installed system
  bool booted_image = false;
  bool prepared = false;
  bool partial = false;   // --only or the profile left something out
  bool modelled = false;  // made by the test model: no figure in it was measured
  std::string profile;
  int profile_version = 0;
  std::string profile_contents;  // every key as it was in force, in TOML
  bool speed_floors = true;      // false where the profile says that speed means nothing
  LANECHECK_FIELDS(id, started, seconds, estimated_seconds, first_test_uptime, version, build, booted_image,
                   prepared, partial, modelled, profile, profile_version, profile_contents, speed_floors)
};

struct Report {
  int schema_version = current_schema_version;
  Verdict verdict = Verdict::INCOMPLETE;
  std::vector<Verdict> earlier_verdicts;  // oldest first, where it was judged again
  RunInfo run;
  Summary summary;
  std::vector<Finding> findings;
  std::optional<Retest> retest;
  Settings settings;    // secrets removed
  Inventory inventory;  // after the last phase
  std::vector<Phase> phases;
  std::vector<Change> changes;
  std::vector<Incident> incidents;
  Health health_before;
  Health health_after;
  std::vector<Curve> curves;
  std::vector<Result> results;
  LANECHECK_FIELDS(schema_version, verdict, earlier_verdicts, run, summary, findings, retest, settings,
                   inventory, phases, changes, incidents, health_before, health_after, curves, results)
};

// The target of this name, as it was in the result's phase.
const Target* find_target(const Report& report, const Result& result, std::string_view name);

inline constexpr int exit_bad_input = 2;
int exit_code(Verdict verdict, bool strict);

}  // namespace lanecheck
