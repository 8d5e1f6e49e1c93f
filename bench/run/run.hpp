// Takes a machine through every stage, from survey to verdict.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/report.hpp"

namespace lanecheck {

struct Progress {
  std::string activity;  // the cell's id, or a step such as "preparing memory"
  int cells_done = 0;
  int cells_planned = 0;
  double seconds_left = 0;
};

// Follows a run. Calls come from the running thread, and must not throw.
class RunObserver {
 public:
  virtual ~RunObserver() = default;
  // The report so far, before each phase's first cell. Each cell still to come is in it as skipped
  // (interrupted), so this and the results that follow are an honest report wherever the run stops.
  virtual void checkpoint(const Report& /*report*/) {}
  virtual void cell_started(const Cell& /*cell*/) {}
  // Replaces any earlier result with the same id.
  virtual void cell_finished(const Result& /*result*/) {}
  // Replaces the report's health_after.
  virtual void health_read(const Health& /*health*/) {}
  // When the activity changes, and about once a second while a cell runs.
  virtual void progress(const Progress& /*progress*/) {}
};

struct RunRequest {
  Settings settings;
  bool prepare = false;
  std::vector<Incident> incidents;  // from before the run: bad settings, no stick
};

// Gives a judged report, also after a stop signal. Throws InputError, before anything is changed,
// for an unknown profile or a pattern in run.only that matches no cell.
Report run_battery(const RunRequest& request, const std::vector<RunObserver*>& observers);

// Is the far end of each pair that names this machine so, or without pairs of whoever knows the key. True if
// every partner was served to the end. Throws InputError without a key, or where no pair names it.
bool serve_partners(const Settings& settings, const std::function<void(const std::string&)>& say);

}  // namespace lanecheck
