// What every stage knows of a test. The rows are in tests.inc.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "core/result.hpp"

namespace lanecheck {

// Where its figures are shown.
enum class Chapter {
  gpu,
  peer,
  cpu,
  habits,
  curve,
  block,
  together,
  nic,
  nic_block,
  check,
  arithmetic,
  burn
};

// Between which parts its data moves. A group's GPUs copy to host memory, and a mesh's to each other.
// A NIC reaches host or GPU memory by loopback, or a partner's through its cable.
enum class Shape {
  cpus_and_memory,
  cpu_group,
  gpu_and_memory,
  gpu_group,
  gpu_pair,
  gpu_mesh,
  one_gpu,
  nic,
  machine
};

// The figure of a check or a burn is only the speed at which it checked memory. The point of a check is how
// much it covered, and that of a burn is what went wrong meanwhile.
enum class Quantity { bandwidth, latency, arithmetic, check, endurance };

// As the memory sees it: a copy from host to device reads. Of two GPUs, the second is the memory.
enum class Traffic { reads, writes, both };

// How long a cell samples: one of the profile's time ranges, or as long as a fixed amount of work takes.
enum class Pace { gpu, cpu, point, fixed };

// What its figures are expected from. All but the first give only a loose limit.
enum class Basis {
  route,       // the least capacity on it, and alike routes
  part_route,  // the same capacity, of which it may use less
  contended,   // a small share of it
  copies,      // it, and a cost for each copy
  blocks,      // it, and a wait for each block
  queue,       // the idle latency, and a wait behind the load
};

struct TestInfo {
  std::string_view name;
  std::string_view title;
  Chapter chapter;
  Shape shape;
  Quantity quantity;
  Traffic traffic;
  Pace pace;
  Basis basis = Basis::route;
  std::string_view unjudged_because;  // where nothing is expected of it
  bool by_kernel = false;             // the GPU's cores move the data, and not its copy engines
  bool cacheable = false;             // a cache may serve it, so the memory's speed is no bound
  bool lays_pattern = false;          // it reads, but first writes what it will read
  bool random = false;                // its blocks come in no order
  bool flushed = false;               // each write waits until it has left the caches
  int passes = 0;                     // over the whole buffer, besides the samples

  bool is_judged() const { return unjudged_because.empty(); }
  // Its figure is steady, and the same on alike routes.
  bool is_plain() const { return is_judged() && basis == Basis::route; }
  bool is_latency() const { return quantity == Quantity::latency; }
  bool is_a_figure() const { return quantity != Quantity::check && quantity != Quantity::endurance; }
  bool draws_full_power() const {
    return quantity == Quantity::arithmetic || quantity == Quantity::endurance;
  }
  bool between_peers() const { return shape == Shape::gpu_pair || shape == Shape::gpu_mesh; }
  // Its figure is the sum of what several GPUs move.
  bool is_a_total() const { return shape == Shape::gpu_group || shape == Shape::gpu_mesh; }
  bool writes() const { return traffic != Traffic::reads || lays_pattern || shape == Shape::nic; }
  int directions() const { return traffic == Traffic::both ? 2 : 1; }
  std::string_view unit() const {
    if (quantity == Quantity::arithmetic) return unit_arithmetic;
    return is_latency() ? unit_latency : unit_bandwidth;
  }
  // It asks all that it can of one route to host memory.
  bool fills_its_route() const {
    return is_plain() && quantity == Quantity::bandwidth &&
           (shape == Shape::cpus_and_memory || shape == Shape::gpu_and_memory);
  }
  // Its cells are points on a curve of bandwidth that levels off.
  bool saturates() const { return chapter == Chapter::curve && !is_latency(); }
};

inline constexpr std::array all_tests{
#define LANECHECK_TEST(its_name, its_title, measure, layout, in, of, gives, does, paced, ...) \
  TestInfo{.name = its_name,                                                                  \
           .title = its_title,                                                                \
           .chapter = Chapter::in,                                                            \
           .shape = Shape::of,                                                                \
           .quantity = Quantity::gives,                                                       \
           .traffic = Traffic::does,                                                          \
           .pace = Pace::paced,                                                               \
           __VA_ARGS__},
#include "core/tests.inc"
#undef LANECHECK_TEST
};

// Null for a test of a later version.
constexpr const TestInfo* find_test(std::string_view name) {
  const auto* found = std::ranges::find(all_tests, name, &TestInfo::name);
  return found == all_tests.end() ? nullptr : found;
}

// For code that needs one test in particular. A name that is not in the table does not compile.
consteval const TestInfo& test_named(std::string_view name) { return *find_test(name); }

// A test of a later version is shown under its own name, and nothing is expected of it.
TestInfo test_of(const Result& result);

}  // namespace lanecheck
