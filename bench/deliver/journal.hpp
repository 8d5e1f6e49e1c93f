// The record of a run in progress, from which a report can be made if the machine stops.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/files.hpp"
#include "run/run.hpp"

namespace lanecheck {

inline constexpr const char* journal_name = "run.journal";

class Appender;
class ReportSoFar;

// Never throws, and a medium that hangs does not hold up the run. However long the run, the file
// stays within a few times the size of its report.
class Journal : public RunObserver {
 public:
  // At the first checkpoint the folder is made.
  explicit Journal(const fs::path& folder);
  // For a folder that is named after the machine and the run. Called once, on another thread.
  explicit Journal(std::function<fs::path(const Report&)> make_folder);
  ~Journal() override;

  void checkpoint(const Report& report) override;
  void cell_started(const Cell& cell) override;
  void cell_finished(const Result& result) override;
  void health_read(const Health& health) override;
  void progress(const Progress& progress) override;

  // Why the journal is not being kept, or nothing.
  std::string failure() const;
  // Closes it, and gives its folder: empty if that was never made.
  fs::path close();
  // Closes it, and removes it if report.json is beside it.
  void finish();

 private:
  void record(std::string_view kind, std::string_view content);

  std::function<fs::path(const Report&)> make_folder_;
  std::unique_ptr<Appender> file_;
  std::unique_ptr<ReportSoFar> so_far_;
  Bytes checkpoint_bytes_ = 0;  // the size of the last checkpoint
  Bytes written_bytes_ = 0;     // since the file last started over
  std::string activity_;
};

std::string journal_line(std::string_view kind, std::string_view content);

// Whether the activity is a cell, and not a step such as "preparing memory".
bool names_a_cell(const Progress& progress);

// The judged report of a run that never finished, which names the last cell started. Damaged lines are
// passed over. Throws InputError if no checkpoint is left.
Report report_from_journal(std::string_view bytes);

// Turns the folder's journal into report files, and gives a sentence that says what came of it.
std::string recover_journal(const fs::path& folder);

}  // namespace lanecheck
