#include "boot/evidence_errand.hpp"

#include <thread>

#include "core/background.hpp"
#include "evidence/evidence.hpp"

namespace lanecheck {
namespace {

fs::path sign_of_gathering() { return fs::path(run_folder) / "gathering-evidence"; }

}  // namespace

void EvidenceErrand::start(const Report& report, const Readiness& ready, const fs::path& in_memory,
                           const fs::path& on_stick) {
  name_ = report_name(report);
  server_ = ready.server;
  std::error_code error;
  fs::create_directory(sign_of_gathering(), error);
  gathering_ = in_background([=, settings = ready.request.settings] {
    Gathered gathered;
    try {
      const ReportFile file{evidence_name, gather_evidence(report, settings)};
      gathered.bytes = file.bytes;
      write_files({file}, in_memory);
      if (!on_stick.empty()) gathered.notes = add_to_stick(on_stick, file);
    } catch (const std::exception& failure) {
      gathered.notes = {std::string("There is no evidence: ") + failure.what()};
    }
    std::error_code ignored;
    fs::remove(sign_of_gathering(), ignored);
    return gathered;
  });
}

bool EvidenceErrand::follow(double seconds) {
  const auto earlier_notes = notes_;
  if (auto gathered = await(gathering_, seconds)) {
    unsent_ = std::move(gathered->bytes);
    notes_ = std::move(gathered->notes);
  }
  if (is_wanted_ && !unsent_.empty() && takes_any_file(server_)) {
    uploading_ = in_background([file = ReportFile{evidence_name, std::exchange(unsent_, {})}, name = name_,
                                server = server_] { return upload_evidence(file, name, server); });
  }
  if (const auto upload = await(uploading_, 0)) notes_.push_back(upload->message);
  return notes_ != earlier_notes;
}

void wait_for_evidence(const Say& say) {
  if (is_taken(sign_of_gathering())) say("Waiting for the last run's evidence.");
  while (is_taken(sign_of_gathering())) std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

}  // namespace lanecheck
