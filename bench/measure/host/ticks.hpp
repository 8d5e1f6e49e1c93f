// The time stamp counter, for things too short for any other clock.
#pragma once

#include <cstdint>

namespace lanecheck {

// Read once every earlier instruction has finished, and before any later one starts.
inline std::uint64_t ticks_now() {
  __builtin_ia32_lfence();
  const std::uint64_t ticks = __builtin_ia32_rdtsc();
  __builtin_ia32_lfence();
  return ticks;
}

// An interval between two readings, less the cost of reading.
double ticks_to_nanoseconds(double ticks);

}  // namespace lanecheck
