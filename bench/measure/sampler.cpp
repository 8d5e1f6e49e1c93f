#include "measure/sampler.hpp"

#include <cmath>
#include <utility>

#include "core/statistics.hpp"

namespace lanecheck {

bool has_sampled_enough(const Sampling& rule, const std::vector<double>& samples, double seconds) {
  if (std::cmp_less(samples.size(), rule.min_samples) || seconds < rule.least_seconds) return false;
  if (seconds >= rule.most_seconds) return true;
  const Measurement so_far = summarise(samples);
  const double standard_error = so_far.stddev.value_or(0) / std::sqrt(so_far.samples);
  return standard_error <= rule.stable_within * so_far.mean.value_or(0);
}

Measurement Sampler::summary() const {
  Measurement measurement = summarise(samples_);
  measurement.values = samples_;
  return measurement;
}

}  // namespace lanecheck
