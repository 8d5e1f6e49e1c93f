#pragma once

#include <cstdint>

namespace lanecheck {

using Bytes = std::uint64_t;

inline constexpr Bytes KiB = 1024;
inline constexpr Bytes MiB = 1024 * KiB;
inline constexpr Bytes GiB = 1024 * MiB;
inline constexpr Bytes TiB = 1024 * GiB;

constexpr Bytes round_down(Bytes value, Bytes step) { return value / step * step; }
constexpr Bytes round_up(Bytes value, Bytes step) { return round_down(value + step - 1, step); }

// GB/s means 10^9 bytes a second, everywhere.
constexpr double gigabytes_per_second(Bytes bytes, double seconds) {
  return static_cast<double>(bytes) / seconds / 1e9;
}

}  // namespace lanecheck
