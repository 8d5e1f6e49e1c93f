// What judge needs to know of each test.
#pragma once

#include <string_view>

#include "judge/thresholds.hpp"

namespace lanecheck::judging {

enum class Family {
  host_copy,
  gpu_latency,
  gpu_local,
  group,
  peer,
  peer_latency,
  cpu_stream,
  cpu_latency,
  // Nothing is expected of these by default.
  other_host_copy,   // bounded by the GPU's link
  other_cpu_stream,  // bounded by the memory
  other,             // may be served by a cache, so not bounded at all
  not_a_speed
};

// As the memory sees it: a copy from host to device reads.
enum class Traffic { reads, writes, both };

struct TestTraits {
  std::string_view name;  // or the start of it, where this ends in a dot
  Family family = Family::other;
  Traffic traffic = Traffic::reads;
  Shares shares;

  int directions() const { return traffic == Traffic::both ? 2 : 1; }
  bool has_defaults() const { return family < Family::other_host_copy; }
};

const TestTraits& traits_of(std::string_view test);

}  // namespace lanecheck::judging
