// A report as a folder of files.
#pragma once

#include <string>
#include <vector>

#include "core/report.hpp"
#include "deliver/output_folder.hpp"

namespace lanecheck {

inline constexpr const char* report_json_name = "report.json";
inline constexpr const char* evidence_name = "evidence.tar.gz";
inline constexpr const char* retest_text_name = "retest.txt";
inline constexpr const char* started_name = "started.txt";  // on the server, from the start of a run

// report.json, then every other format.
std::vector<ReportFile> render_report_files(const Report& report);

// What a run or a re-test has to save and to show.
struct Conclusion {
  std::string name;  // the report's
  Verdict verdict = Verdict::INCOMPLETE;
  std::vector<ReportFile> files;  // report.json is first
  ReportFile text;                // the one of them that is printed
  std::string summary;
};

Conclusion conclude_run(const Report& report);

// The names of all that a run may leave in its folder.
std::vector<std::string> names_of_a_run();

// MACHINE-DATE-TIME-RUN, in letters, digits and dashes. The run's id keeps it unique where serial numbers and
// clocks are not.
std::string report_name(const Report& report);
// Its MACHINE.
std::string machine_slug(const System& system);
// So much of its RUN.
inline constexpr std::size_t id_in_a_name = 12;

// What such a name tells of its run. Any other name is taken for the machine's.
struct NamedRun {
  std::string machine;  // empty for one that had no name
  std::string started;
  std::string id;
};
NamedRun read_report_name(const std::string& name);

}  // namespace lanecheck
