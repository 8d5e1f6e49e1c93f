#pragma once

#include <vector>

#include "core/health.hpp"
#include "core/statistics.hpp"

namespace lanecheck {

// Makes one GPU's trace in a space that does not grow: when it is full, each two points become one.
class TraceRecorder {
 public:
  void add(const GpuSample& sample);
  // Of the samples since the last step, and the rate over that time.
  void end_step(double seconds, double tflop_s);
  Trace trace(int gpu) const;

 private:
  struct Stretch {
    GpuSample worst;
    Mean power, sm_clock, memory_clock, rate;
    double seconds = 0;

    void join(const Stretch& next);
  };

  std::vector<Stretch> stretches_;
  Stretch open_;
  double steps_each_ = 1;
};

}  // namespace lanecheck
