// Gathers the evidence in the background once the report is safe, and takes it where the report went.
#pragma once

#include <future>
#include <string>
#include <vector>

#include "boot/readiness.hpp"

namespace lanecheck {

class EvidenceErrand {
 public:
  void announce() { notes_ = {"The report is safe. Leave the stick in for the evidence."}; }
  // `on_stick` is the report's folder there, or empty.
  void start(const Report& report, const Readiness& ready, const fs::path& in_memory,
             const fs::path& on_stick);
  // For when the server has the report.
  void upload_when_gathered() { is_wanted_ = true; }
  // True if there is news.
  bool follow(double seconds);

  bool was_started() const { return !name_.empty(); }
  bool is_busy() const { return gathering_.valid() || uploading_.valid(); }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Gathered {
    std::string bytes;
    std::vector<std::string> notes;
  };

  std::string name_;
  ReportSettings server_;
  bool is_wanted_ = false;
  std::future<Gathered> gathering_;
  std::string unsent_;
  std::future<Upload> uploading_;
  std::vector<std::string> notes_;
};

// For a run in the shell: the gathering would disturb it, and needs the stick.
void wait_for_evidence(const Say& say);

}  // namespace lanecheck
