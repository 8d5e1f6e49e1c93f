// The capacity of each kind of part. Capacities::of chooses among them.
#pragma once

#include "judge/capacity/capacity.hpp"

namespace lanecheck::judging {

// A link between a GPU and the root complex.
Capacity gpu_link(const Links& links, const LinkState* link, const TestInfo& test, const Flow& flow);
Capacity gpu_memory(const Inventory& inventory, const Gpu& gpu);
Capacity gpu_cores(const Gpu& gpu, const Result& result);
Capacity nvlinks(const Report& report, const Gpu& gpu, const Gpu& peer, const TestInfo& test);
// Any PCIe link that a NIC's traffic passes.
Capacity nic_link(const Parts& parts, const LinkState* link, const Figure& figure);
Capacity nic(const Parts& parts, const LinkState* link, const Figure& figure);
Capacity cable(const Parts& parts, const Figure& figure);
// `model` is null for an unknown CPU.
Capacity cpus(const Inventory& inventory, const CpuModel* model, const Figure& figure, const Flow& flow);
Capacity socket_link(const Inventory& inventory, const CpuModel* model, Traffic traffic, const Flow& flow);
Capacity dram_bandwidth(const Inventory& inventory, const Dram& dram, const Node& node, Traffic traffic);
// Memory that is not DRAM: CXL, HBM, or of no known kind.
Capacity far_memory(const Report& report, const Links& links, const Target& target, Traffic traffic);

}  // namespace lanecheck::judging
