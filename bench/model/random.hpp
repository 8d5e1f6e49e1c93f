#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace lanecheck::model {

// SplitMix64. The standard library's distributions differ between versions, and a seed must not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111eb;
    return z ^ (z >> 31U);
  }

  int below(std::size_t count) { return static_cast<int>(next() % count); }
  double between(double low, double high) {
    return std::lerp(low, high, static_cast<double>(next() >> 11U) * 0x1p-53);
  }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - between(0, 1)));
    return radius * std::cos(between(0, 2 * std::numbers::pi));
  }

 private:
  std::uint64_t state_;
};

}  // namespace lanecheck::model
