#include "judge/test_traits.hpp"

#include <array>

namespace lanecheck::judging {
namespace {

using enum Family;
using enum Traffic;

constexpr auto tests = std::to_array<TestTraits>({
    {"gpu.h2d.ce", host_copy, reads, thresholds::copy_engine},
    {"gpu.d2h.ce", host_copy, writes, thresholds::copy_engine},
    {"gpu.h2d.sm", host_copy, reads, thresholds::kernel_h2d},
    {"gpu.d2h.sm", host_copy, writes, thresholds::kernel_d2h},
    {"gpu.duplex.ce", host_copy, both, thresholds::duplex_copy_engine},
    {"gpu.duplex.sm", host_copy, both, thresholds::duplex_kernel},
    {"gpu.latency", gpu_latency, reads, thresholds::gpu_latency},
    {"gpu.roundtrip", gpu_latency, reads, thresholds::gpu_roundtrip},
    {"gpu.local", gpu_local, both},
    {"gpu.all.h2d", group, reads, thresholds::copy_engine},
    {"gpu.all.d2h", group, writes, thresholds::copy_engine},
    {"gpu.p2p.read", peer, reads},
    {"gpu.p2p.write", peer, writes},
    {"gpu.p2p.duplex", peer, both},
    {"gpu.p2p.latency", peer_latency},
    {"cpu.copy", cpu_stream, both},
    {"cpu.scale", cpu_stream, both},
    {"cpu.add", cpu_stream, both},
    {"cpu.triad", cpu_stream, both},
    {"cpu.read", cpu_stream, reads},
    {"cpu.write", cpu_stream, writes},
    {"cpu.latency", cpu_latency},
    {"gpu.sweep.", other_host_copy},
    {"gpu.streams.", other_host_copy},
    {"gpu.alloc.", other_host_copy},
    {"gpu.noisy.", other_host_copy},
    {"gpu.ladder", other_host_copy, both},
    {"cpu.mix", other_cpu_stream, both},
    {"cpu.pinning", other_cpu_stream, both},
    {"cpu.scaling", other_cpu_stream, reads},
    {"memory.check", not_a_speed},
});

}  // namespace

const TestTraits& traits_of(std::string_view test) {
  static constexpr TestTraits unknown;
  for (const auto& traits : tests) {
    if (traits.name.ends_with('.') ? test.starts_with(traits.name) : test == traits.name) return traits;
  }
  return unknown;
}

}  // namespace lanecheck::judging
