// The stick that holds the settings and takes the reports. Whatever it does, no call here blocks for ever.
#pragma once

#include <future>
#include <string>
#include <vector>

#include "deliver/report_files.hpp"

namespace lanecheck {

inline constexpr const char* stick_folder = "/run/lanecheck/stick";
inline constexpr const char* safe_to_pull = "The stick is safe to pull.";

struct Stick {
  std::string partition;  // sda3; empty unless it is mounted
  bool writable = false;
  bool unreadable = false;  // some stick's settings could not be read: it failed, or it is a second one
  std::vector<std::string> problems;

  bool is_there() const { return !partition.empty() || unreadable; }
};

enum class StickWait { for_slow_devices, briefly };
Stick mount_stick(StickWait wait);
// For a stick that is not saved to after all.
void release_stick(const Stick& stick);

inline fs::path reports_folder() { return fs::path(stick_folder) / "reports"; }

// Turns what earlier runs left unfinished into reports, and gives a sentence for each.
std::vector<std::string> recover_earlier_runs();

fs::path make_report_folder(const Report& report);

struct Saving {
  bool saved = false;  // report.json, at least
  std::vector<std::string> messages;
  bool found_stick = true;
  fs::path folder;  // where it was saved
};

// Writes the files beside the journal, or in a new folder of this name, and unmounts the stick.
// A stick that came late, or was pulled and put back, is found now.
std::future<Saving> start_saving(const Stick& stick, const fs::path& journal_folder, const std::string& name,
                                 const std::vector<ReportFile>& files);

// Mounts the stick again for one more file beside a saved report. Gives sentences for the user.
std::vector<std::string> add_to_stick(const fs::path& folder, const ReportFile& file);

}  // namespace lanecheck
