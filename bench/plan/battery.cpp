#include "plan/battery.hpp"

#include "plan/layouts.hpp"

namespace lanecheck {

// On each target the tests run in this order: those that only read come first and share one filling.
std::span<const Test> battery() {
  using enum Traffic;
  constexpr std::string_view gb_s = unit_bandwidth;
  constexpr std::string_view ns = unit_latency;
  static constexpr Test tests[] = {
      {"gpu.h2d.ce", gb_s, reads, Pace::gpu, every_gpu_and_target},
      {"gpu.h2d.sm", gb_s, reads, Pace::gpu, every_gpu_and_target},
      {"gpu.latency", ns, writes, Pace::gpu, every_gpu_and_target},
      {"gpu.roundtrip", ns, writes, Pace::gpu, every_gpu_and_target},
      {"gpu.sweep.h2d", gb_s, reads, Pace::point, copy_sizes},
      {"gpu.streams.h2d", gb_s, reads, Pace::point, stream_counts},
      {"gpu.alloc.h2d", gb_s, reads, Pace::point, allocation_styles},
      {"gpu.ladder", gb_s, reads, Pace::fixed, ladder_rungs},
      {"gpu.noisy.h2d", gb_s, writes, Pace::cpu, neighbours},
      {"gpu.d2h.ce", gb_s, writes, Pace::gpu, every_gpu_and_target},
      {"gpu.d2h.sm", gb_s, writes, Pace::gpu, every_gpu_and_target},
      {"gpu.duplex.ce", gb_s, writes, Pace::gpu, every_gpu_and_target},
      {"gpu.duplex.sm", gb_s, writes, Pace::gpu, every_gpu_and_target},
      {"gpu.sweep.d2h", gb_s, writes, Pace::point, copy_sizes},
      {"gpu.all.h2d", gb_s, reads, Pace::cpu, gpu_groups},
      {"gpu.all.d2h", gb_s, writes, Pace::cpu, gpu_groups},
      {"gpu.local", gb_s, writes, Pace::point, every_gpu},
      {"cpu.latency", ns, writes, Pace::cpu, every_cpu_node_and_target},
      {"cpu.loaded", ns, writes, Pace::cpu, load_levels},
      {"cpu.read", gb_s, reads, Pace::cpu, every_cpu_node_and_target},
      {"cpu.scaling", gb_s, reads, Pace::cpu, thread_counts},
      {"cpu.block.seq.read", gb_s, reads, Pace::point, block_grid},
      {"cpu.block.rand.read", gb_s, reads, Pace::point, block_grid},
      {"cpu.block.seq.write", gb_s, writes, Pace::point, block_grid},
      {"cpu.block.rand.write", gb_s, writes, Pace::point, block_grid},
      {"cpu.block.seq.flush", gb_s, writes, Pace::point, block_grid},
      {"cpu.block.rand.flush", gb_s, writes, Pace::point, block_grid},
      {"cpu.block.seq.mix", gb_s, writes, Pace::point, block_grid},
      {"cpu.block.rand.mix", gb_s, writes, Pace::point, block_grid},
      {"cpu.write", gb_s, writes, Pace::cpu, every_cpu_node_and_target},
      {"cpu.copy", gb_s, writes, Pace::cpu, every_cpu_node_and_target},
      {"cpu.scale", gb_s, writes, Pace::cpu, every_cpu_node_and_target},
      {"cpu.add", gb_s, writes, Pace::cpu, every_cpu_node_and_target},
      {"cpu.triad", gb_s, writes, Pace::cpu, every_cpu_node_and_target},
      {"cpu.mix", gb_s, writes, Pace::cpu, read_write_mixes},
      {"cpu.pinning", gb_s, writes, Pace::cpu, pinned_and_unpinned},
      {"memory.check", gb_s, writes, Pace::fixed, unchecked_memory},
      {"gpu.p2p.read", gb_s, writes, Pace::point, ordered_gpu_pairs},
      {"gpu.p2p.write", gb_s, writes, Pace::point, ordered_gpu_pairs},
      {"gpu.p2p.duplex", gb_s, writes, Pace::point, gpu_pairs},
      {"gpu.p2p.latency", ns, writes, Pace::point, gpu_pairs},
  };
  return tests;
}

}  // namespace lanecheck
