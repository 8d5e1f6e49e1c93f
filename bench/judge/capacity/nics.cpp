// What an RDMA port, the links above it and the cable beyond it carry.
#include <fmt/core.h>

#include "core/topology.hpp"
#include "judge/capacity/by_kind.hpp"

namespace lanecheck::judging {
namespace {

// Some memory holds a NIC back by more than the report can tell.
Shares for_its_memory(Shares shares, const Parts& parts, const Figure& figure) {
  const Flow& flow = figure.flow();
  Shares scale{1, 1, 1};
  if (flow.gpu != nullptr)
    scale = parts.links.share_a_switch(flow.gpu->pci, card_of(parts.report.inventory, *flow.nic))
                ? thresholds::rdma_near_gpu
                : thresholds::rdma_elsewhere;
  if (!figure.cell().far_memory.empty() && !figure.cell().parameters.contains(parameter::beside_partners_nic))
    scale = thresholds::rdma_elsewhere;
  return {shares.typical * scale.typical, shares.warn * scale.warn, shares.fail * scale.fail};
}

const Shares& port_shares(const TestInfo& test) {
  return test.traffic == Traffic::writes ? thresholds::rdma_write : thresholds::rdma_read;
}

std::optional<double> port_gb_s(const Figure& figure) {
  const auto gigabits = metric_of(*figure.result, metric::port_gbit_s);
  return gigabits > 0 ? std::optional(as_saved(*gigabits) / 8) : std::nullopt;
}

}  // namespace

bool runs_in_software(const Figure& figure) {
  if (figure.test.shape != Shape::nic) return false;
  const Nic* nic = figure.flow().nic;
  const bool partner_does =
      !figure.cell().far_memory.empty() && !figure.cell().parameters.contains(parameter::partner_gb_s);
  return nic == nullptr || nic->rdma != RdmaKind::hardware || partner_does;
}

Capacity nic_link(const Parts& parts, const LinkState* link, const Figure& figure) {
  if (runs_in_software(figure)) return {.unknown = true};
  if (link == nullptr) return {};
  return {expectation_from(ExpectationSource::physics,
                           fmt::format("{}{}", link->is_uplink() ? "uplink " : "", link->should.text()),
                           link->payload_gb_s(true), for_its_memory(thresholds::rdma_on_pcie, parts, figure)),
          link->capable.gb_s() * figure.test.directions() * thresholds::timing_slack,
          "the line rate of a PCIe link on its way"};
}

// Loopback never leaves the card, and so may outrun the port.
Capacity nic(const Parts& parts, const LinkState* link, const Figure& figure) {
  Capacity capacity = nic_link(parts, link, figure);
  const auto rate = port_gb_s(figure);
  if (!rate) capacity.unknown = true;
  if (capacity.unknown) return capacity;
  Expectation of_port =
      expectation_from(ExpectationSource::physics, fmt::format("a port of {:g} Gb/s", *rate * 8), *rate,
                       for_its_memory(port_shares(figure.test), parts, figure));
  capacity.expected =
      capacity.expected ? narrower(std::move(*capacity.expected), std::move(of_port)) : of_port;
  return capacity;
}

Capacity cable(const Parts& parts, const Figure& figure) {
  if (runs_in_software(figure)) return {.unknown = true};
  const double partners = as_saved(figure.cell().parameters.at(parameter::partner_gb_s));
  Capacity capacity{expectation_from(ExpectationSource::physics, "what the partner's NIC can carry", partners,
                                     for_its_memory(port_shares(figure.test), parts, figure))};
  // A bond may give the rate of only one of its ports.
  if (const auto rate = port_gb_s(figure);
      rate && figure.flow().nic->rdma_device.find("bond") == std::string::npos) {
    capacity.limit = *rate * figure.test.directions() * thresholds::timing_slack;
    capacity.limit_basis = "the port's rate";
  }
  return capacity;
}

}  // namespace lanecheck::judging
