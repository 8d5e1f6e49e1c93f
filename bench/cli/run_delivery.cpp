#include "cli/run_delivery.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "cli/output.hpp"
#include "core/background.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "deliver/dump.hpp"
#include "evidence/evidence.hpp"

namespace lanecheck {
namespace {

constexpr double writing_seconds = 120;
constexpr double seconds_to_tidy = 1;
constexpr double seconds_after_a_stop = 3;

struct Written {
  bool has_report = false;
  std::vector<std::string> failures;
};

// A network folder that hangs must not keep the report from going elsewhere.
Written write_out(const std::vector<ReportFile>& files, const fs::path& out) {
  const auto write = [=] {
    auto failures = write_files(files, out, remark);
    return Written{holds(out, files.front()), std::move(failures)};
  };
  return within(writing_seconds, write).value_or(Written{false, {out.string() + " does not answer"}});
}

// For a report that reached none of the places where it was meant to go. Gives the folder that took it.
fs::path rescue(const std::vector<ReportFile>& files, const std::string& name) {
  std::error_code ignored;
  for (const fs::path& parent :
       {fs::current_path(ignored), fs::path("/var/tmp"), fs::temp_directory_path(ignored)}) {
    if (parent.empty()) continue;
    fs::path folder = parent / ("lanecheck-" + name);
    if (write_out({files.front()}, folder).has_report) {
      write_out(files, folder);
      remark(fmt::format("The report is saved in {} instead.", folder.string()));
      return folder;
    }
    within(seconds_to_tidy, [folder] { return ::rmdir(folder.c_str()); });
  }
  remark("No folder takes the report, so it follows here. `lanecheck recover LOG` reads it.");
  tell(join(dump_lines(files.front().bytes), "\n") + "\n");
  return {};
}

// The signal that ended the battery leaves a moment to send the partial report.
ReportSettings with_time_left(ReportSettings server, bool was_stopped) {
  if (was_stopped) server.upload_time = std::min(server.upload_time, seconds_after_a_stop);
  return server;
}

}  // namespace

bool RunDelivery::deliver(const Conclusion& conclusion, Journal* journal) {
  was_stopped_ = stop_requested();
  set_stop_requested(false);
  bool delivered = true;
  if (!out_.empty()) delivered = save_in_folder(conclusion, *journal);
  if (to_stick_) delivered = save_on_stick(conclusion, journal);
  if (!ready_.server.url.empty()) delivered = upload(conclusion) && delivered;
  const bool rescued = !is_kept() && !delivered;
  if (rescued) folder_ = rescue(conclusion.files, conclusion.name);

  bool printed = false;
  try {
    printed = print_output(conclusion.text.bytes);
  } catch (const std::system_error& error) {
    remark(error.what());
    delivered = false;
  }
  if (!is_kept() && !rescued && !printed) folder_ = rescue(conclusion.files, conclusion.name);
  return delivered;
}

bool RunDelivery::save_in_folder(const Conclusion& conclusion, Journal& journal) {
  journal.close();
  const auto [has_report, failures] = write_out(conclusion.files, out_);
  for (const auto& failure : failures) remark(failure);
  if (failures.empty()) journal.finish();
  if (has_report) folder_ = out_;
  return failures.empty();
}

bool RunDelivery::save_on_stick(const Conclusion& conclusion, Journal* journal) {
  auto coming = start_saving(ready_.stick, journal != nullptr ? journal->close() : fs::path(),
                             conclusion.name, conclusion.files);
  Saving saving = await(coming, writing_seconds).value_or(Saving{.messages = {"The stick does not answer."}});
  if (saving.saved) std::erase(saving.messages, safe_to_pull);  // the evidence follows
  for (const auto& message : saving.messages) remark(message);
  folder_on_stick_ = saving.folder;
  return saving.saved || !saving.found_stick;
}

bool RunDelivery::upload(const Conclusion& conclusion) {
  const auto retrying = [](const std::string& failure) {
    remark("Not uploaded yet, still trying: " + failure);
  };
  const Upload sending =
      upload_files(conclusion.files, conclusion.name, with_time_left(ready_.server, was_stopped_),
                   {ready_.connect, retrying});
  remark(sending.message);
  uploaded_ = sending.sent;
  return uploaded_;
}

void RunDelivery::add_evidence(const Report& report) {
  const bool to_server = uploaded_ && takes_any_file(ready_.server);
  if (stop_requested() || (folder_.empty() && folder_on_stick_.empty() && !to_server)) return;
  try {
    const ReportFile evidence{evidence_name,
                              gather_evidence(report, ready_.request.settings,
                                              was_stopped_ ? seconds_after_a_stop : evidence_seconds)};
    std::vector<std::string> messages;
    if (!folder_.empty()) messages = write_out({evidence}, folder_).failures;
    if (!folder_on_stick_.empty()) messages = add_to_stick(folder_on_stick_, evidence);
    for (const auto& message : messages) remark(message);
    if (!to_server) return;
    const Upload sending =
        upload_evidence(evidence, report_name(report), with_time_left(ready_.server, was_stopped_));
    if (!sending.sent) remark(sending.message);
  } catch (const std::exception& error) {
    remark(std::string("There is no evidence: ") + error.what());
  }
}

}  // namespace lanecheck
