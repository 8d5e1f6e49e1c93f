// Figures held to other figures of the same run.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/expectations/expectations.hpp"

namespace lanecheck::judging {
namespace {

// Memory is alike when its descriptions are equal. The number of DIMMs is left out on purpose: a socket with
// fewer is a fault, not another kind of socket.
std::string description(const Parts& parts, const Target& target) {
  const Inventory& inventory = parts.report.inventory;
  std::string text =
      fmt::format("{} {} {}", name_of(target.kind), target.dax.has_value(), target.nodes.size());
  for (const auto& address : target.devices) {
    const auto found = std::ranges::find(inventory.cxl.devices, address, &CxlDevice::pci);
    const PciDevice* pci = find_pci(inventory, address);
    text += fmt::format(" {} {} {} {}", pci != nullptr ? pci->vendor_id + pci->device_id : "",
                        parts.links.path(address).links.size(), parts.links.path(address).payload_gb_s(),
                        found != inventory.cxl.devices.end() ? found->volatile_bytes : 0);
  }
  // Of memory with no device to name, only the size says what it is.
  if (target.devices.empty() && target.kind != MemoryKind::dram)
    text += format_bytes(round_up(target.bytes, GiB));
  return text;
}

// How far its data goes: the NUMA distance, and how many parts lie on the way.
std::pair<int, std::size_t> way_of(const Inventory& inventory, const Flow& flow) {
  const Node* from = find_node(inventory, flow.from_node.value_or(-1));
  const Node* to = flow.target != nullptr ? find_node(inventory, flow.to_node.value_or(-1)) : nullptr;
  const auto position = to != nullptr ? static_cast<std::size_t>(to - inventory.nodes.data()) : 0;
  const bool is_listed = from != nullptr && to != nullptr && position < from->distances.size();
  return {is_listed ? from->distances[position] : 0, flow.route.size()};
}

// What the links of its GPUs or its NIC should carry. A GPU's own memory has none.
double breadth_of(const Parts& parts, const Figure& figure) {
  const Flow& flow = figure.flow();
  if (flow.over_nvlink || flow.nic != nullptr)
    return figure.is_latency() ? 1 : std::max(figure.capacity, 1.0);
  if (flow.gpu == nullptr || figure.test.shape == Shape::one_gpu) return 1;
  const auto rate = [&](const Gpu* gpu) { return std::max(parts.links.path(gpu->pci).payload_gb_s(), 1.0); };
  return std::min(rate(flow.gpu), rate(flow.peer != nullptr ? flow.peer : flow.gpu));
}

// Healthy machines differ more across sockets, in duplex and between PCIe peers than on a straight path.
const Shares& sibling_shares(const Figure& figure) {
  if (figure.is_latency()) return thresholds::sibling_latency;
  if (figure.test.quantity == Quantity::arithmetic) return thresholds::sibling_arithmetic;
  if (figure.flow().over_nvlink) return thresholds::sibling;
  if (figure.flow().nic != nullptr && figure.flow().target == nullptr) return thresholds::loose_sibling;
  const bool is_duplex = figure.test.shape == Shape::gpu_and_memory && figure.test.traffic == Traffic::both;
  const bool is_straight =
      figure.flow().locality == Locality::local && figure.flow().peer == nullptr && !is_duplex;
  return is_straight ? thresholds::sibling : thresholds::loose_sibling;
}

bool has_single_target(const Figure& figure) {
  return figure.possible() && figure.test.is_plain() && figure.test.shape != Shape::gpu_group &&
         !runs_in_software(figure) && figure.flow().target != nullptr &&
         figure.flow().target->nodes.size() <= 1;
}

bool better(const Figure& a, const Figure& b) {
  return a.is_latency() ? a.value < b.value : a.value > b.value;
}

// The socket link allows what it carries, however fast the local memory is.
Expectation against_local(Capacities& capacities, const Figure& figure, double local) {
  const Flow& flow = figure.flow();
  const auto share_of_it = [&](const Shares& shares) {
    return expectation_from(ExpectationSource::siblings,
                            fmt::format("remote, against {} on local memory", format_figure(local)), local,
                            shares);
  };
  if (figure.is_latency())
    return far_latency(capacities, figure).value_or(share_of_it(remote_shares(figure)));
  const auto link = std::ranges::find(flow.route, PartKind::socket_link, &Part::kind);
  const auto carried = link != flow.route.end() ? capacities.of(**link, figure, flow).expected : std::nullopt;
  if (!carried) return share_of_it(remote_shares(figure));
  return narrower(share_of_it(flow.by_cpus() ? thresholds::cpu_over_link : thresholds::gpu_remote), *carried);
}

// The median of the others, leaning to the better: so half of them can be slow and still be found.
const Figure& median_without(const std::vector<Figure*>& best_first, std::size_t left_out) {
  const std::size_t middle = (best_first.size() - 2) / 2;
  return *best_first[left_out <= middle ? middle + 1 : middle];
}

// Figures that are alike but for the breadth of their links.
void hold_family(std::map<double, std::vector<Figure*>>& by_breadth) {
  for (auto& [breadth, alike] : by_breadth)
    std::ranges::stable_sort(alike, [](auto* a, auto* b) { return better(*a, *b); });
  const auto& [widest, wide] = *by_breadth.rbegin();
  for (const auto& [breadth, alike] : by_breadth) {
    for (std::size_t i = 0; i < alike.size(); ++i) {
      Figure& figure = *alike[i];
      const auto hold = [&](std::string basis, double reference) {
        figure.hold_to(expectation_from(ExpectationSource::siblings, std::move(basis), reference,
                                        sibling_shares(figure)));
      };
      if (alike.size() > 1) {
        const Figure& other = median_without(alike, i);
        hold(alike.size() == 2 ? "its twin, " + other.cell().id
                               : fmt::format("the median of {} alike paths", alike.size() - 1),
             other.value);
      }
      // A narrower link is at least as easy to fill.
      if (breadth < widest && !figure.is_latency())
        hold("its share of what alike paths with wider links give",
             wide[(wide.size() - 1) / 2]->value * breadth / widest);
    }
  }
}

}  // namespace

const Shares& remote_shares(const Figure& figure) {
  if (figure.is_latency()) return thresholds::remote_latency;
  if (!figure.flow().by_cpus()) return thresholds::gpu_remote;
  return figure.flow().locality == Locality::nearby ? thresholds::cpu_nearby : thresholds::cpu_remote;
}

std::vector<std::optional<Expectation>> expected_from_local(Capacities& capacities,
                                                            const std::vector<Figure>& figures) {
  // The best local figure of each test on each target, and of each GPU, NIC or node's threads on DRAM.
  std::map<std::pair<std::string_view, std::string>, double> best;
  const auto actor = [](const Figure& figure) {
    if (figure.flow().nic != nullptr) return figure.cell().nic;
    return figure.flow().gpu != nullptr ? gpu_name(figure.flow().gpu->index)
                                        : fmt::format("cpus{}", figure.flow().from_node.value_or(-1));
  };
  const auto offer = [&](std::string part, const Figure& figure) {
    // One that fell short stands for what it should have been, or it would excuse the remote figures too.
    const double value = figure.falls_short() && figure.expected ? figure.expected->value : figure.value;
    double& held = best.try_emplace({figure.test.name, std::move(part)}, value).first->second;
    held = figure.is_latency() ? std::min(held, value) : std::max(held, value);
  };
  for (const auto& figure : figures) {
    if (!has_single_target(figure) || figure.flow().locality != Locality::local) continue;
    offer(figure.flow().target->name, figure);
    if (figure.flow().target->kind == MemoryKind::dram) offer(actor(figure), figure);
  }

  std::vector<std::optional<Expectation>> expected(figures.size());
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const Figure& figure = figures[i];
    if (!has_single_target(figure) || figure.flow().locality == Locality::local) continue;
    const auto on_target = best.find({figure.test.name, figure.flow().target->name});
    const auto by_actor = best.find({figure.test.name, actor(figure)});
    // The GPU's own figure alone says nothing of how fast other kinds of memory are.
    if (on_target == best.end() && (by_actor == best.end() || figure.flow().target->kind != MemoryKind::dram))
      continue;
    const auto [low, high] = std::minmax((on_target != best.end() ? on_target : by_actor)->second,
                                         (by_actor != best.end() ? by_actor : on_target)->second);
    const double local = figure.is_latency() ? high : low;
    expected[i] = against_local(capacities, figure, local);
  }
  return expected;
}

void hold_to_siblings(const Parts& parts, std::vector<Figure>& figures) {
  std::map<const Target*, std::string> memories{{nullptr, ""}};
  const auto model = [](const auto* card) { return card != nullptr ? std::string_view(card->model) : ""; };
  const auto likeness = [&](const Figure& figure) {
    const Flow& flow = figure.flow();
    const auto [memory, is_new] = memories.try_emplace(flow.target);
    if (is_new) memory->second = description(parts, *flow.target);
    return std::tuple(figure.test.name, flow.locality, flow.over_nvlink, model(flow.gpu), model(flow.peer),
                      model(flow.nic), std::string_view(memory->second), way_of(parts.report.inventory, flow),
                      metric_of(*figure.result, metric::threads));
  };
  std::map<decltype(likeness(figures[0])), std::map<double, std::vector<Figure*>>> families;
  for (auto& figure : figures) {
    const bool to_a_partners_dram =
        figure.cell().parameters.contains(parameter::beside_partners_nic) && !runs_in_software(figure);
    const bool comparable = figure.cell().targets.empty() ? figure.flow().gpu != nullptr || to_a_partners_dram
                                                          : has_single_target(figure);
    const bool has_known_path = detail_of(*figure.result, detail::path) != detail::path_unknown;
    if (comparable && has_known_path && figure.possible() && figure.test.is_plain())
      families[likeness(figure)][breadth_of(parts, figure)].push_back(&figure);
  }
  for (auto& [alike, by_breadth] : families) hold_family(by_breadth);
}

}  // namespace lanecheck::judging
