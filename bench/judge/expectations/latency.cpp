// The latencies that are usual for each kind of memory and path.
#include <fmt/core.h>

#include "core/text.hpp"
#include "judge/expectations/expectations.hpp"

namespace lanecheck::judging {
namespace {

Expectation usual(std::string basis, const Shares& shares, double reference = 1) {
  return expectation_from(ExpectationSource::physics, std::move(basis), reference, shares);
}

}  // namespace

std::optional<Expectation> usual_latency(const Capacities& capacities, const Figure& figure) {
  const Flow& flow = figure.flow();
  if (flow.nic != nullptr) {
    return figure.cell().far_memory.empty()
               ? usual("usual for RDMA", thresholds::rdma_latency)
               : usual("usual for RDMA to a partner", thresholds::rdma_far_latency);
  }
  if (flow.peer != nullptr) {
    return flow.over_nvlink ? usual("usual over NVLink", thresholds::nvlink_latency)
                            : usual("usual between peers on PCIe", thresholds::pcie_peer_latency);
  }
  if (flow.target == nullptr) return std::nullopt;
  if (flow.gpu != nullptr)
    return usual("usual over PCIe",
                 figure.test.cacheable ? thresholds::gpu_roundtrip : thresholds::gpu_latency);

  const Target& target = *flow.target;
  if (target.nodes.size() > 1) return usual("at most as usual for CXL", thresholds::cxl_latency);
  if (target.kind == MemoryKind::dram || target.kind == MemoryKind::hbm) {
    // The host's page tables add to a guest's.
    return capacities.parts.report.inventory.system.virtual_machine
               ? usual("usual in a guest", thresholds::guest_latency)
               : usual("usual for DRAM", thresholds::dram_latency);
  }
  // Less than DRAM's leaves out the way through the host.
  if (const double advertised = as_saved(target.advertised.read_latency_ns.value_or(0));
      advertised >= thresholds::dram_latency.typical)
    return usual(fmt::format("advertised as {} ns", format_figure(advertised)),
                 thresholds::advertised_latency, advertised);
  return target.kind == MemoryKind::cxl ? usual("usual for CXL", thresholds::cxl_latency)
                                        : usual("the most of any memory", thresholds::any_latency);
}

std::optional<Expectation> far_latency(const Capacities& capacities, const Figure& figure) {
  const Inventory& inventory = capacities.parts.report.inventory;
  const CpuModel* cpu = capacities.dram.cpu;
  const Flow& flow = figure.flow();
  if (cpu == nullptr || cpu->far_ns == 0 || inventory.system.virtual_machine || !flow.by_cpus() ||
      flow.locality != Locality::remote || flow.target->kind != MemoryKind::dram)
    return std::nullopt;
  const double hops = inventory.cpu.sockets > 2 ? 1.5 : 1;
  return usual(fmt::format("usual between sockets of {}", cpu->family), thresholds::far_latency,
               cpu->far_ns * hops);
}

}  // namespace lanecheck::judging
