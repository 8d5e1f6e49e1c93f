#include "retest/open_fail.hpp"

#include <set>

#include "core/error.hpp"
#include "core/identity.hpp"
#include "core/report_json.hpp"
#include "deliver/report_files.hpp"

namespace lanecheck {

std::optional<Report> find_open_fail(const fs::path& reports, const Inventory& machine) {
  // After the machine's name comes the time.
  std::set<fs::path, std::greater<>> latest_first;
  std::error_code error;
  for (fs::directory_iterator entry(reports, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().filename().string().starts_with(machine_slug(machine.system) + "-"))
      latest_first.insert(entry->path());
  }
  std::set<std::string> fixed_runs;
  for (const auto& folder : latest_first) {
    try {
      Report report = load_report(folder);
      if (!may_be_same_machine(report.inventory, machine) || fixed_runs.contains(report.run.id)) continue;
      if (const auto& retest = report.retest) {
        // The first FAIL stays the one to compare with.
        if (retest->outcome != RetestOutcome::fixed) continue;
        fixed_runs.insert(retest->earlier_run);
      }
      if (report.verdict == Verdict::FAIL) return report;
      if (report.verdict != Verdict::INCOMPLETE && report.settings.run.only.empty()) break;
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace lanecheck
