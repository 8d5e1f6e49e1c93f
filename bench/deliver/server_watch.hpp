#pragma once

#include <string>

#include "deliver/journal_sender.hpp"
#include "deliver/upload.hpp"

namespace lanecheck {

// Tries report.url before the first cell, while there is time to put things right, and then sends it the
// journal. Without a URL it does nothing.
class ServerWatch : public JournalSender {
 public:
  ServerWatch(ReportSettings server, double trial_seconds, TransferHooks hooks, Say warn);

  void checkpoint(const Report& report) override;

 private:
  ReportSettings server_;
  double trial_seconds_;
  TransferHooks hooks_;
  Say warn_;
  std::string name_;
};

}  // namespace lanecheck
