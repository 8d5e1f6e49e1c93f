// Jobs on this machine's own memory and CPUs, small enough for unit tests.
#pragma once

#include <sched.h>

#include "core/topology.hpp"
#include "plan/plan.hpp"

namespace lanecheck::testing {

// One node with up to two of our CPUs, and GPUs of these names (see host_gpus.hpp).
inline Inventory small_machine(const std::vector<std::string>& gpus = {}) {
  cpu_set_t allowed;
  static const auto at_start = (::sched_getaffinity(0, sizeof allowed, &allowed), allowed);
  Node node{.bytes = GiB, .available_bytes = GiB, .kind = MemoryKind::dram};
  for (int cpu = 0; cpu < CPU_SETSIZE && node.cpus.size() < 2; ++cpu) {
    if (CPU_ISSET(cpu, &at_start)) node.cpus.push_back(cpu);
  }
  node.cores = node.cpus;
  Inventory inventory{.nodes = {node}};
  for (const auto& name : gpus) {
    inventory.gpus.push_back({.index = static_cast<int>(inventory.gpus.size()),
                              .pci = name,
                              .state = GpuState::ready,
                              .uuid = "GPU-" + name,
                              .memory_bytes = 256 * KiB});
  }
  return inventory;
}

// With one active port of this name (see host_nics.hpp), beside the first GPU.
inline Inventory with_nic(Inventory inventory, const std::string& device = "sound") {
  inventory.nics = {
      {.gpu = 0, .rdma = RdmaKind::hardware, .rdma_device = device, .ports = {{.state = PortState::active}}}};
  return inventory;
}

inline Profile small_profile() {
  Profile profile = load_profile({});
  profile.buffer_limit_kib = 2048;
  profile.method = {.min_samples = 2, .min_kept_samples = 20, .gpu_window_mib = 1, .gpu_buffer_mib = 4};
  profile.grid = {.sweep_kib = {4, 2048},
                  .streams = {1, 3},
                  .load_percent = {0, 50},
                  .block_bytes = {256, 65536},
                  .block_threads = {2},
                  .gpu_subsets = {"all"},
                  .subset_kib = {64},
                  .rdma_block_bytes = {256, 65536},
                  .rdma_queues = {3}};
  profile.ladder = {.copies = 45, .bytes = 25600, .streams = 4, .warmup = 3};
  profile.dram_check_share = 0.005;
  profile.load = {.compute_seconds = 0.02, .steady_seconds = 0.02, .pulse_seconds = 0.02};
  return profile;
}

inline std::vector<PlannedCell> small_cells(const Inventory& inventory,
                                            const std::vector<std::string>& only) {
  auto cells = plan_cells(inventory, find_targets(inventory, small_profile()), small_profile());
  keep_matching(cells, only);
  return cells;
}

}  // namespace lanecheck::testing
