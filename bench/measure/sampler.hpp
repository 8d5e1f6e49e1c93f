#pragma once

#include <vector>

#include "core/clock.hpp"
#include "core/job.hpp"
#include "core/result.hpp"

namespace lanecheck {

// The stopping rule, apart from any clock.
bool has_sampled_enough(const Sampling& rule, const std::vector<double>& samples, double seconds);

// Collects a cell's samples. Every one counts: none is dropped as an outlier.
class Sampler {
 public:
  explicit Sampler(const Sampling& rule) : rule_(rule) {}

  void add(double sample) { samples_.push_back(sample); }
  bool wants_more() const { return !has_sampled_enough(rule_, samples_, clock_.seconds()); }
  const std::vector<double>& samples() const { return samples_; }
  Measurement summary() const;

 private:
  Sampling rule_;
  Stopwatch clock_;
  std::vector<double> samples_;
};

}  // namespace lanecheck
