#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace lanecheck {

// Counts of durations in any whole unit, exact to within half a per cent, and cheap enough for a timed loop.
class Histogram {
 public:
  void add(std::uint64_t value) {
    const int shift = static_cast<int>(std::bit_width(value >> exact_bits));
    ++counts_[(static_cast<std::size_t>(shift) << (exact_bits - 1)) + (value >> shift)];
  }
  void merge(const Histogram& other);
  // The least value that this share of all values does not exceed.
  double quantile(double fraction) const;

 private:
  static constexpr int exact_bits = 8;
  std::array<std::uint32_t, (66 - exact_bits) << (exact_bits - 1)> counts_{};
};

}  // namespace lanecheck
