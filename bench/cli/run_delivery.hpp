// Takes the report of a run from the command line to its folder, stick, server and standard output.
#pragma once

#include "boot/readiness.hpp"
#include "deliver/journal.hpp"

namespace lanecheck {

class RunDelivery {
 public:
  // With `to_stick`, the image's stick takes the place of `out`.
  RunDelivery(const Readiness& ready, fs::path out, bool to_stick)
      : ready_(ready), out_(std::move(out)), to_stick_(to_stick) {}

  // False if the report missed a place that it was meant to reach.
  bool deliver(const Conclusion& conclusion, Journal* journal);
  // To where the report went. It changes no exit code, and is silent unless it fails.
  void add_evidence(const Report& report);

 private:
  bool save_in_folder(const Conclusion& conclusion, Journal& journal);
  bool save_on_stick(const Conclusion& conclusion, Journal* journal);
  bool upload(const Conclusion& conclusion);
  bool is_kept() const { return !folder_.empty() || !folder_on_stick_.empty() || uploaded_; }

  const Readiness& ready_;
  fs::path out_;
  bool to_stick_;
  bool was_stopped_ = false;
  fs::path folder_;  // these three are what has the report
  fs::path folder_on_stick_;
  bool uploaded_ = false;
};

}  // namespace lanecheck
