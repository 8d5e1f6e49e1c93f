// The sets of parts that a test can run on.
#pragma once

#include <vector>

#include "plan/battery.hpp"

namespace lanecheck {

std::vector<Parts> every_gpu(const Scope& scope);
std::vector<Parts> every_gpu_and_target(const Scope& scope);
std::vector<Parts> gpu_groups(const Scope& scope);
std::vector<Parts> gpu_pairs(const Scope& scope);
std::vector<Parts> ordered_gpu_pairs(const Scope& scope);
std::vector<Parts> every_cpu_node_and_target(const Scope& scope);
std::vector<Parts> read_write_mixes(const Scope& scope);
std::vector<Parts> unchecked_memory(const Scope& scope);

// Sweeps, which run on the representative targets from the nearest GPU or CPUs.
std::vector<Parts> copy_sizes(const Scope& scope);
std::vector<Parts> stream_counts(const Scope& scope);
std::vector<Parts> allocation_styles(const Scope& scope);
std::vector<Parts> ladder_rungs(const Scope& scope);
std::vector<Parts> neighbours(const Scope& scope);
std::vector<Parts> load_levels(const Scope& scope);
std::vector<Parts> thread_counts(const Scope& scope);
std::vector<Parts> pinned_and_unpinned(const Scope& scope);
std::vector<Parts> block_grid(const Scope& scope);

// One target of each kind: DRAM, CXL as a node, CXL as devdax, and so on. A kind that an earlier phase had
// is not represented again.
std::vector<const Target*> representative_targets(const Scope& scope);

// The cores that this process may use near a node: its own, or else any.
const std::vector<int>& cores_near(const Inventory& inventory, std::optional<int> node);

// A copy of `parts` at one point of a sweep.
Parts at_point(Parts parts, std::string point, std::map<std::string, double> parameters = {});

// 4KiB: a size as it stands in an id.
std::string size_label(Bytes bytes);

}  // namespace lanecheck
