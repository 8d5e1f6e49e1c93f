// The sets of parts that a test can run on.
#pragma once

#include <set>
#include <tuple>
#include <vector>

#include "plan/battery.hpp"

namespace lanecheck {

std::vector<Placement> every_gpu(const Scope& scope);
std::vector<Placement> every_gpu_and_target(const Scope& scope);
std::vector<Placement> gpu_groups(const Scope& scope);
std::vector<Placement> gpu_pairs(const Scope& scope);
std::vector<Placement> ordered_gpu_pairs(const Scope& scope);
std::vector<Placement> every_cpu_node_and_target(const Scope& scope);
std::vector<Placement> read_write_mixes(const Scope& scope);
std::vector<Placement> gpu_mesh(const Scope& scope);
std::vector<Placement> every_port_and_memory(const Scope& scope);
std::vector<Placement> every_partners_memory(const Scope& scope);

// Those that fill or heat a part.
std::vector<Placement> unchecked_memory(const Scope& scope);
std::vector<Placement> every_gpus_memory(const Scope& scope);
std::vector<Placement> every_gpus_cores(const Scope& scope);
std::vector<Placement> steady_machine(const Scope& scope);
std::vector<Placement> pulsed_machine(const Scope& scope);

std::vector<const Gpu*> ready_gpus(const Scope& scope);
bool is_local(const Scope& scope, const Gpu& gpu, const Target& target);
// Those that CUDA can use.
std::vector<const Gpu*> usable_gpus(const Scope& scope);

// Sweeps, which run on the representative targets from the nearest GPU, CPUs or NIC, unless the scope is
// wide.
std::vector<Placement> copy_sizes(const Scope& scope);
std::vector<Placement> stream_counts(const Scope& scope);
std::vector<Placement> allocation_styles(const Scope& scope);
std::vector<Placement> ladder_rungs(const Scope& scope);
std::vector<Placement> neighbours(const Scope& scope);
std::vector<Placement> load_levels(const Scope& scope);
std::vector<Placement> thread_counts(const Scope& scope);
std::vector<Placement> pinned_and_unpinned(const Scope& scope);
std::vector<Placement> block_grid(const Scope& scope);
std::vector<Placement> rdma_grid(const Scope& scope);
std::vector<Placement> gpu_subsets(const Scope& scope);
std::vector<Placement> all_sockets(const Scope& scope);

// Chooses among the pairs of a GPU or a node's CPUs with a target. With many nodes, the DRAM nodes that lie
// alike from one side stand for each other.
class PairSieve {
 public:
  explicit PairSieve(const Scope& scope);
  // `side` tells apart what must be measured for itself: each GPU or port, or each socket's CPUs.
  bool keeps(int side, std::optional<int> from_node, const Target& target);

 private:
  static constexpr int most_nodes_in_full = 8;

  const Inventory& inventory_;
  bool keeps_all_;
  std::set<std::tuple<int, std::string, int>>
      seen_;  // the side, the DRAM's socket or other target, the distance
};

// One target of each kind: DRAM, CXL as a node, CXL as devdax, and so on. A kind that an earlier phase had
// is not represented again.
std::vector<const Target*> representative_targets(const Scope& scope);

// The cores that this process may use near a node: its own, or else any.
const std::vector<int>& cores_near(const Inventory& inventory, std::optional<int> node);

// Some of these cores, far apart, since neighbours may share one narrow path to memory (a CCD).
std::vector<int> spread_over(const std::vector<int>& cores, std::size_t count);

// A copy of `parts` at one point of a sweep.
Placement at_point(Placement parts, std::string point, std::map<std::string, double> parameters = {});

// What each end of an RDMA cell walks.
Bytes rdma_span_of(const Placement& parts);

// 4KiB: a size as it stands in an id.
std::string size_label(Bytes bytes);

}  // namespace lanecheck
