// What links, channels and clocks allow of one figure.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/expectations/expectations.hpp"
#include "judge/expectations/memory.hpp"

namespace lanecheck::judging {
namespace {

constexpr auto by_physics = ExpectationSource::physics;
constexpr double usual_nvlink_gb_s = 25;

// Grace Hopper and its like reach host memory over NVLink-C2C, whatever their PCIe link says.
bool copies_over_pcie(const Gpu& gpu) { return !glob_matches("*G[HB][23]00*", gpu.model); }

// Used only where no local figure was measured to compare with.
void loosen_for_distance(Expectation& expected, const Figure& figure, const Shares& shares) {
  if (figure.locality == Locality::local) return;
  expected.basis += ", not known to be local";
  expected.value *= shares.typical;
  if (expected.warn_at) *expected.warn_at *= shares.warn;
  expected.fail_at.reset();
}

Physics link_limit(const Links& links, const Gpu& gpu, const TestTraits& test) {
  const Path& path = links.path(gpu.pci);
  if (path.links.empty() || !copies_over_pcie(gpu)) return {};
  return {.limit = path.capable_gb_s() * test.directions() * thresholds::timing_slack,
          .limit_basis = "the line rate of the GPU's link"};
}

Expectation link_expectation(const LinkState& link, const TestTraits& test, const Shares& shares) {
  const double rate = test.traffic == Traffic::both ? link.payload_gb_s(true) + link.payload_gb_s(false)
                                                    : link.payload_gb_s(test.traffic == Traffic::writes);
  return expectation_from(by_physics,
                          fmt::format("{}{}, {}-byte payloads", link.is_uplink() ? "uplink " : "",
                                      link.should.text(), link.payload),
                          rate, shares);
}

Physics host_copy(const Report& report, const Links& links, const Figure& figure) {
  Physics physics = link_limit(links, *figure.gpu, *figure.test);
  if (physics.limit == unbounded || figure.target == nullptr) return physics;

  Physics memory = memory_bandwidth(report, links, *figure.target, figure.test->traffic);
  if (memory.limit * thresholds::cache_slack < physics.limit) {
    physics.limit = memory.limit * thresholds::cache_slack;
    physics.limit_basis = memory.limit_basis;
  }
  const bool is_fast = figure.target->kind == MemoryKind::dram || figure.target->kind == MemoryKind::hbm;
  if (!memory.expected && (!is_fast || figure.target->nodes.size() > 1)) return physics;

  const Path& path = links.path(figure.gpu->pci);
  Expectation expected = link_expectation(*path.narrowest(), *figure.test, figure.test->shares);
  if (path.hidden && expected.fail_at) *expected.fail_at *= thresholds::hidden_path_fail;
  if (memory.expected) expected = narrower(std::move(expected), std::move(*memory.expected));
  loosen_for_distance(expected, figure, thresholds::gpu_remote);
  physics.expected = std::move(expected);
  return physics;
}

Physics gpu_local(const Gpu& gpu) {
  const double peak = as_saved(gpu.memory_peak_gb_s.value_or(0));
  if (peak <= 0) return {};
  const std::string basis = fmt::format("half its memory's peak of {} GB/s", format_figure(peak));
  return {expectation_from(by_physics, basis, peak / 2, thresholds::gpu_memory),
          peak / 2 * thresholds::cache_slack, basis};
}

struct NvLinks {
  int count = 0;
  double gb_s = 0;
};

// Those that lead to this peer, or to a switch.
NvLinks nvlinks_toward(const Inventory& inventory, const Gpu& from, const Gpu& to) {
  NvLinks found;
  for (const auto& link : from.nvlinks) {
    const bool to_a_gpu = std::ranges::count(inventory.gpus, link.peer, &Gpu::pci) > 0;
    if (!link.up || (to_a_gpu && link.peer != to.pci)) continue;
    ++found.count;
    found.gb_s += as_saved(link.gb_s.value_or(usual_nvlink_gb_s));
  }
  return found;
}

Physics peer_copy(const Report& report, const Links& links, const Figure& figure) {
  if (figure.over_nvlink()) {
    const NvLinks usable = std::min(nvlinks_toward(report.inventory, *figure.gpu, *figure.peer),
                                    nvlinks_toward(report.inventory, *figure.peer, *figure.gpu),
                                    [](auto& a, auto& b) { return a.gb_s < b.gb_s; });
    if (usable.gb_s <= 0) return {};
    const double rate = usable.gb_s * figure.test->directions();
    const std::string basis = fmt::format("{} NVLinks", usable.count);
    // Where the driver does not give a link's speed, it may be a newer and faster one.
    const bool rated =
        std::ranges::any_of(figure.gpu->nvlinks, [](auto& link) { return link.gb_s.has_value(); });
    return {expectation_from(by_physics, basis, rate, thresholds::nvlink),
            rated ? rate * thresholds::cache_slack : unbounded, basis};
  }
  const LinkState* near = links.path(figure.gpu->pci).narrowest();
  const LinkState* far = links.path(figure.peer->pci).narrowest();
  if (near == nullptr || far == nullptr) return {};
  Physics physics{.expected = narrower(link_expectation(*near, *figure.test, thresholds::pcie_peer),
                                       link_expectation(*far, *figure.test, thresholds::pcie_peer))};
  // Peers under one switch do not use its uplink. Where NVLinks are up, the label "pcie" may be the mistake.
  if (std::ranges::none_of(figure.gpu->nvlinks, &NvLink::up) && !figure.gpu->nvlinks.empty()) {
    physics.limit = links.path(figure.gpu->pci).links[0]->capable.gb_s() * figure.test->directions() *
                    thresholds::cache_slack;
    physics.limit_basis = "the line rate of the GPU's link";
  }
  return physics;
}

Physics cpu_stream(const Report& report, const Links& links, const Figure& figure) {
  Physics physics = memory_bandwidth(report, links, *figure.target, figure.test->traffic);
  physics.limit *= thresholds::cache_slack;
  if (!figure.test->has_defaults()) physics.expected.reset();
  if (!physics.expected) return physics;

  const auto threads = figure.result->metrics.find("threads");
  if (threads != figure.result->metrics.end() && threads->second >= 1) {
    const Shares& each =
        figure.target->kind == MemoryKind::dram ? thresholds::thread_on_dram : thresholds::thread_on_cxl;
    physics.expected = narrower(
        std::move(*physics.expected),
        expectation_from(by_physics, fmt::format("{:g} threads", threads->second), threads->second, each));
  }
  loosen_for_distance(*physics.expected, figure, thresholds::cpu_remote);
  return physics;
}

Physics latency(const Inventory& inventory, const Figure& figure) {
  const Target& target = *figure.target;
  if (target.nodes.size() > 1) return {};
  const double advertised = as_saved(target.advertised.read_latency_ns.value_or(0));
  std::optional<Expectation> expected;
  if (figure.test->family == Family::gpu_latency) {
    expected = expectation_from(by_physics, "usual over PCIe", 1, figure.test->shares);
  } else if (target.kind == MemoryKind::dram) {
    if (inventory.system.virtual_machine) return {};  // the host's page tables add an unknown amount
    expected = expectation_from(by_physics, "usual for DRAM", 1, thresholds::dram_latency);
  } else if (advertised >= thresholds::dram_latency.typical) {  // less leaves out the way through the host
    expected = expectation_from(by_physics, fmt::format("advertised as {} ns", format_figure(advertised)),
                                advertised, thresholds::advertised_latency);
  } else if (target.kind == MemoryKind::cxl) {
    expected = expectation_from(by_physics, "usual for CXL", 1, thresholds::cxl_latency);
  }
  if (expected) loosen_for_distance(*expected, figure, thresholds::remote_latency);
  return {.expected = expected};
}

}  // namespace

Physics physics_of(const Report& report, const Links& links, const Figure& figure) {
  const bool has_gpu = figure.gpu != nullptr;
  const bool has_target = figure.target != nullptr;
  switch (figure.test->family) {
    case Family::host_copy:
      return has_gpu ? host_copy(report, links, figure) : Physics{};
    case Family::other_host_copy:
      return has_gpu ? link_limit(links, *figure.gpu, *figure.test) : Physics{};
    case Family::gpu_local:
      return has_gpu ? gpu_local(*figure.gpu) : Physics{};
    case Family::peer:
      return has_gpu && figure.peer != nullptr ? peer_copy(report, links, figure) : Physics{};
    case Family::cpu_stream:
    case Family::other_cpu_stream:
      return has_target ? cpu_stream(report, links, figure) : Physics{};
    case Family::gpu_latency:
    case Family::cpu_latency:
      return has_target ? latency(report.inventory, figure) : Physics{};
    case Family::group: {
      Physics physics{.limit = 0, .limit_basis = "the line rates of the GPUs' links"};
      for (const int index : figure.cell().gpus) {
        const Gpu* gpu = find_gpu(report.inventory, index);
        physics.limit += gpu != nullptr ? link_limit(links, *gpu, *figure.test).limit : unbounded;
      }
      return has_gpu ? physics : Physics{};
    }
    default:
      return {};
  }
}

}  // namespace lanecheck::judging
