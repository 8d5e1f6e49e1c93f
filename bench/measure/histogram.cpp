#include "measure/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lanecheck {

void Histogram::merge(const Histogram& other) {
  for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += other.counts_[i];
}

double Histogram::quantile(double fraction) const {
  const double rank =
      std::max(1.0, std::ceil(fraction * std::accumulate(counts_.begin(), counts_.end(), 0.0)));
  std::size_t bucket = 0;
  for (double below = counts_[0]; below < rank && bucket + 1 < counts_.size();) below += counts_[++bucket];

  const auto shift = std::max<std::size_t>(bucket >> (exact_bits - 1), 1) - 1;
  const double width = std::ldexp(1.0, static_cast<int>(shift));
  return static_cast<double>(bucket - (shift << (exact_bits - 1))) * width + (width - 1) / 2;
}

}  // namespace lanecheck
