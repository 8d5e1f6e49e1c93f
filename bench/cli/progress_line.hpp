#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include "cli/output.hpp"
#include "core/clock.hpp"
#include "core/text.hpp"
#include "run/run.hpp"

namespace lanecheck {

// One line that rewrites itself on a terminal; in a log, a new one now and then.
class ProgressLine : public RunObserver {
 public:
  ~ProgressLine() override {
    if (on_terminal_ && shown_) tell("\r\033[K");
  }

  void progress(const Progress& progress) override {
    if (!on_terminal_ && shown_ && since_shown_.seconds() < 10) return;
    const std::string line =
        fmt::format("[{}/{}] {} left: {}", progress.cells_done, progress.cells_planned,
                    format_duration(progress.seconds_left), printable(progress.activity));
    tell(on_terminal_ ? fmt::format("\r\033[K{:.79}", line) : line + "\n");
    shown_ = true;
    since_shown_ = {};
  }

 private:
  bool on_terminal_ = ::isatty(STDERR_FILENO) != 0;
  bool shown_ = false;
  Stopwatch since_shown_;
};

}  // namespace lanecheck
