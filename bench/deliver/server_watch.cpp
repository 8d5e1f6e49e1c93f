#include "deliver/server_watch.hpp"

#include "core/clock.hpp"

namespace lanecheck {

ServerWatch::ServerWatch(ReportSettings server, double trial_seconds, TransferHooks hooks, Say warn)
    : JournalSender([this](const ReportFile& piece,
                           double seconds) { return store_once(piece, name_, server_, seconds); },
                    [clock = Stopwatch()] { return clock.seconds(); }),
      server_(std::move(server)),
      trial_seconds_(trial_seconds),
      hooks_(std::move(hooks)),
      warn_(std::move(warn)) {
  if (!takes_any_file(server_)) give_up();
}

// The first checkpoint comes before any cell, and gives the run's name.
void ServerWatch::checkpoint(const Report& report) {
  if (name_.empty() && !server_.url.empty()) {
    name_ = report_name(report);
    if (const auto warning = try_server(name_, server_, trial_seconds_, hooks_)) {
      warn_(*warning);
      pause();
    }
  }
  JournalSender::checkpoint(report);
}

}  // namespace lanecheck
