#include "core/trace.hpp"

#include <cmath>
#include <utility>

#include "core/telemetry.hpp"

namespace lanecheck {
namespace {

std::optional<int> rounded(const Mean& mean) {
  const auto value = mean.value();
  return value ? std::optional(static_cast<int>(std::lround(*value))) : std::nullopt;
}

}  // namespace

void TraceRecorder::Stretch::join(const Stretch& next) {
  keep_worst(worst, next.worst);
  for (const auto mean : {&Stretch::power, &Stretch::sm_clock, &Stretch::memory_clock, &Stretch::rate})
    (this->*mean).join(next.*mean);
  seconds = next.seconds;
}

void TraceRecorder::add(const GpuSample& sample) {
  keep_worst(open_.worst, sample);
  open_.power.add(sample.power_watts);
  open_.sm_clock.add(sample.sm_clock_mhz);
  open_.memory_clock.add(sample.memory_clock_mhz);
}

void TraceRecorder::end_step(double seconds, double tflop_s) {
  constexpr std::size_t most_points = 64;
  open_.rate.add(tflop_s);
  open_.seconds = seconds;
  const Stretch step = std::exchange(open_, {});
  if (!stretches_.empty() && stretches_.back().rate.count < steps_each_) {
    stretches_.back().join(step);
    return;
  }
  if (stretches_.size() == most_points) {
    for (std::size_t i = 0; i < most_points / 2; ++i) {
      stretches_[2 * i].join(stretches_[2 * i + 1]);
      stretches_[i] = Stretch(stretches_[2 * i]);
    }
    stretches_.resize(most_points / 2);
    steps_each_ *= 2;
  }
  stretches_.push_back(step);
}

Trace TraceRecorder::trace(int gpu) const {
  Trace trace{.gpu = gpu};
  for (const Stretch& stretch : stretches_) {
    TracePoint& point =
        trace.points.emplace_back(stretch.worst, stretch.seconds, stretch.rate.value().value_or(0));
    point.gpu = gpu;
    point.power_watts = rounded(stretch.power);
    point.sm_clock_mhz = rounded(stretch.sm_clock);
    point.memory_clock_mhz = rounded(stretch.memory_clock);
  }
  return trace;
}

}  // namespace lanecheck
