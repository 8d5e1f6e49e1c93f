#include "plan/battery.hpp"

#include "plan/layouts.hpp"

namespace lanecheck {

// On each target the tests run in this order: those that only read come first and share one filling.
std::span<const Test> battery() {
  using enum Traffic;
  constexpr std::string_view gb_s = unit_bandwidth;
  constexpr std::string_view ns = unit_latency;
  static constexpr Test tests[] = {
      {"gpu.h2d.ce", gb_s, reads, Pace::gpu, every_gpu_and_target, gpu_one_way},
      {"gpu.h2d.sm", gb_s, reads, Pace::gpu, every_gpu_and_target, gpu_one_way},
      {"gpu.latency", ns, writes, Pace::gpu, every_gpu_and_target, gpu_latency},
      {"gpu.roundtrip", ns, writes, Pace::gpu, every_gpu_and_target, gpu_roundtrip},
      {"gpu.sweep.h2d", gb_s, reads, Pace::point, copy_sizes, gpu_sweep},
      {"gpu.streams.h2d", gb_s, reads, Pace::point, stream_counts, gpu_streams},
      {"gpu.alloc.h2d", gb_s, reads, Pace::point, allocation_styles, gpu_allocation},
      {"gpu.ladder", gb_s, reads, Pace::fixed, ladder_rungs, gpu_ladder},
      {"gpu.noisy.h2d", gb_s, writes, Pace::cpu, neighbours, gpu_noisy},
      {"gpu.d2h.ce", gb_s, writes, Pace::gpu, every_gpu_and_target, gpu_one_way},
      {"gpu.d2h.sm", gb_s, writes, Pace::gpu, every_gpu_and_target, gpu_one_way},
      {"gpu.duplex.ce", gb_s, writes, Pace::gpu, every_gpu_and_target, gpu_duplex},
      {"gpu.duplex.sm", gb_s, writes, Pace::gpu, every_gpu_and_target, gpu_duplex},
      {"gpu.sweep.d2h", gb_s, writes, Pace::point, copy_sizes, gpu_sweep},
      {"gpu.all.h2d", gb_s, reads, Pace::cpu, gpu_groups, gpu_all_at_once},
      {"gpu.all.d2h", gb_s, writes, Pace::cpu, gpu_groups, gpu_all_at_once},
      {"gpu.local", gb_s, writes, Pace::point, every_gpu, gpu_local},
      {"cpu.latency", ns, writes, Pace::cpu, every_cpu_node_and_target, cpu_latency},
      {"cpu.loaded", ns, writes, Pace::cpu, load_levels, cpu_loaded_latency},
      {"cpu.read", gb_s, reads, Pace::cpu, every_cpu_node_and_target, cpu_read},
      {"cpu.scaling", gb_s, reads, Pace::cpu, thread_counts, cpu_read},
      {"cpu.block.seq.read", gb_s, reads, Pace::point, block_grid, cpu_blocks},
      {"cpu.block.rand.read", gb_s, reads, Pace::point, block_grid, cpu_blocks},
      {"cpu.block.seq.write", gb_s, writes, Pace::point, block_grid, cpu_blocks},
      {"cpu.block.rand.write", gb_s, writes, Pace::point, block_grid, cpu_blocks},
      {"cpu.block.seq.flush", gb_s, writes, Pace::point, block_grid, cpu_blocks},
      {"cpu.block.rand.flush", gb_s, writes, Pace::point, block_grid, cpu_blocks},
      {"cpu.block.seq.mix", gb_s, writes, Pace::point, block_grid, cpu_blocks},
      {"cpu.block.rand.mix", gb_s, writes, Pace::point, block_grid, cpu_blocks},
      {"cpu.write", gb_s, writes, Pace::cpu, every_cpu_node_and_target, cpu_stream},
      {"cpu.copy", gb_s, writes, Pace::cpu, every_cpu_node_and_target, cpu_stream},
      {"cpu.scale", gb_s, writes, Pace::cpu, every_cpu_node_and_target, cpu_stream},
      {"cpu.add", gb_s, writes, Pace::cpu, every_cpu_node_and_target, cpu_stream},
      {"cpu.triad", gb_s, writes, Pace::cpu, every_cpu_node_and_target, cpu_stream},
      {"cpu.mix", gb_s, writes, Pace::cpu, read_write_mixes, cpu_stream},
      {"cpu.pinning", gb_s, writes, Pace::cpu, pinned_and_unpinned, cpu_pinning},
      {"memory.check", gb_s, writes, Pace::fixed, unchecked_memory, memory_check},
      {"gpu.p2p.read", gb_s, writes, Pace::point, ordered_gpu_pairs, gpu_peer},
      {"gpu.p2p.write", gb_s, writes, Pace::point, ordered_gpu_pairs, gpu_peer},
      {"gpu.p2p.duplex", gb_s, writes, Pace::point, gpu_pairs, gpu_peer},
      {"gpu.p2p.latency", ns, writes, Pace::point, gpu_pairs, gpu_peer_latency},
  };
  return tests;
}

}  // namespace lanecheck
