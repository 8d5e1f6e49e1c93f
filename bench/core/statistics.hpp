#pragma once

#include <vector>

#include "core/result.hpp"

namespace lanecheck {

// Interpolated between neighbours; `fraction` is 0 to 1. The values are sorted, and there is at least one.
double quantile_of_sorted(const std::vector<double>& sorted, double fraction);
double median_of(std::vector<double> values);

// Of the values that are known.
struct Mean {
  double sum = 0;
  double count = 0;

  void add(std::optional<double> value) { join({value.value_or(0), value ? 1.0 : 0}); }
  void join(const Mean& other) { sum += other.sum, count += other.count; }
  std::optional<double> value() const { return count > 0 ? std::optional(sum / count) : std::nullopt; }
};

// A measurement with status ok and the statistics of these samples.
Measurement summarise(std::vector<double> samples);

// Whether so many samples were far worse than the median that it hides how the part behaves.
// One bad sample is never enough.
bool stalled_repeatedly(const Attempt& attempt, bool lower_is_better);

}  // namespace lanecheck
