// Figures held to other figures of the same run.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/expectations/expectations.hpp"

namespace lanecheck::judging {
namespace {

// Parts are alike when their descriptions are equal.
class Likeness {
 public:
  Likeness(const Report& report, const Links& links) : inventory_(report.inventory), links_(links) {}

  std::string of(const Figure& figure) {
    const auto threads = figure.result->metrics.find("threads");
    return fmt::format("{}|{}|{}|{}|{}|{}|{}", figure.cell().test, static_cast<int>(figure.locality),
                       cached(figure.gpu), cached(figure.peer), cached(figure.target), way(figure),
                       threads != figure.result->metrics.end() ? threads->second : 0);
  }

 private:
  template <class Part>
  const std::string& cached(const Part* part) {
    const auto [entry, is_new] = known_.try_emplace(part);
    if (is_new && part != nullptr) entry->second = description(*part);
    return entry->second;
  }

  std::string device(const std::string& address) const {
    const PciDevice* pci = find_pci(inventory_, address);
    const Path& path = links_.path(address);
    const LinkState* link = path.narrowest();
    return fmt::format("{} {} {}", pci != nullptr ? pci->vendor_id + pci->device_id : "", path.links.size(),
                       link != nullptr ? link->payload_gb_s(true) : 0);
  }

  std::string description(const Gpu& gpu) const { return gpu.model + device(gpu.pci); }

  // The number of DIMMs is left out on purpose: a socket with fewer is a fault, not another kind of socket.
  std::string description(const Target& target) const {
    std::string text =
        fmt::format("{} {} {}", name_of(target.kind), target.dax.has_value(), target.nodes.size());
    for (const auto& address : target.devices) {
      const auto found = std::ranges::find(inventory_.cxl.devices, address, &CxlDevice::pci);
      text += fmt::format(" {} {}", device(address),
                          found != inventory_.cxl.devices.end() ? found->volatile_bytes : 0);
    }
    // Of memory with no device to name, only the size says what it is.
    if (target.devices.empty() && target.kind != MemoryKind::dram)
      text += format_bytes(round_up(target.bytes, GiB));
    return text;
  }

  // NUMA distance to memory; between peers, their NVLinks or the switch that they share.
  long way(const Figure& figure) const {
    if (figure.gpu != nullptr && figure.peer != nullptr) {
      if (figure.over_nvlink()) {
        const auto up = [](const Gpu* gpu) { return std::ranges::count_if(gpu->nvlinks, &NvLink::up); };
        const auto direct = std::ranges::count(figure.gpu->nvlinks, figure.peer->pci, &NvLink::peer);
        return -1 - (direct > 0 ? direct : std::min(up(figure.gpu), up(figure.peer)));
      }
      return std::ranges::count_if(links_.path(figure.gpu->pci).links, [&](const LinkState* link) {
        return std::ranges::count(link->gpus, figure.peer->index) > 0;
      });
    }
    const Node* from = find_node(inventory_, figure.from_node.value_or(-1));
    const Node* to =
        figure.target != nullptr ? find_node(inventory_, figure.target->near_node.value_or(-1)) : nullptr;
    if (from == nullptr || to == nullptr) return 0;
    const auto position = static_cast<std::size_t>(to - inventory_.nodes.data());
    return position < from->distances.size() ? from->distances[position] : 0;
  }

  const Inventory& inventory_;
  const Links& links_;
  std::map<const void*, std::string> known_;
};

// Healthy machines differ more across sockets, in duplex and between PCIe peers than on a straight path.
const Shares& sibling_shares(const Figure& figure) {
  if (figure.is_latency()) return thresholds::sibling_latency;
  if (figure.over_nvlink()) return thresholds::sibling;
  const bool is_duplex = figure.test->family == Family::host_copy && figure.test->traffic == Traffic::both;
  const bool is_straight = figure.locality == Locality::local && figure.peer == nullptr && !is_duplex;
  return is_straight ? thresholds::sibling : thresholds::loose_sibling;
}

bool has_single_target(const Figure& figure) {
  return figure.possible() && figure.test->has_defaults() && figure.target != nullptr &&
         figure.target->nodes.size() <= 1;
}

bool better(const Figure& a, const Figure& b) {
  return a.is_latency() ? a.value < b.value : a.value > b.value;
}

}  // namespace

std::vector<std::optional<Expectation>> expected_from_local(const std::vector<Figure>& figures) {
  // The best local figure of each test on each target, and of each GPU or node's threads on DRAM.
  std::map<std::pair<const TestTraits*, std::string>, const Figure*> best;
  const auto actor = [](const Figure& figure) {
    return figure.gpu != nullptr ? gpu_name(figure.gpu->index)
                                 : fmt::format("cpus{}", figure.from_node.value_or(-1));
  };
  const auto offer = [&](std::string part, const Figure& figure) {
    const Figure*& held = best[{figure.test, std::move(part)}];
    if (held == nullptr || better(figure, *held)) held = &figure;
  };
  for (const auto& figure : figures) {
    if (!has_single_target(figure) || figure.locality != Locality::local) continue;
    offer(figure.target->name, figure);
    if (figure.target->kind == MemoryKind::dram) offer(actor(figure), figure);
  }

  std::vector<std::optional<Expectation>> expected(figures.size());
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const Figure& figure = figures[i];
    if (!has_single_target(figure) || figure.locality == Locality::local) continue;
    const auto on_target = best.find({figure.test, figure.target->name});
    const auto by_actor = best.find({figure.test, actor(figure)});
    // The GPU's own figure alone says nothing of how fast other kinds of memory are.
    const Figure* local = on_target != best.end() ? on_target->second : nullptr;
    if (by_actor != best.end() &&
        (local != nullptr ? better(*local, *by_actor->second) : figure.target->kind == MemoryKind::dram)) {
      local = by_actor->second;
    }
    if (local == nullptr) continue;
    const Shares& bandwidth = figure.gpu != nullptr ? thresholds::gpu_remote : thresholds::cpu_remote;
    expected[i] =
        expectation_from(ExpectationSource::siblings,
                         fmt::format("remote, against {} on local memory", format_figure(local->value)),
                         local->value, figure.is_latency() ? thresholds::remote_latency : bandwidth);
  }
  return expected;
}

void hold_to_siblings(const Report& report, const Links& links, std::vector<Figure>& figures) {
  Likeness likeness(report, links);
  std::map<std::string, std::vector<Figure*>> families;
  for (auto& figure : figures) {
    const bool comparable = figure.cell().targets.empty() ? figure.gpu != nullptr : has_single_target(figure);
    if (comparable && figure.possible() && figure.test->has_defaults() &&
        figure.test->family != Family::group) {
      families[likeness.of(figure)].push_back(&figure);
    }
  }
  for (auto& [description, alike] : families) {
    if (alike.size() < 2) continue;
    std::ranges::stable_sort(alike, [](auto* a, auto* b) { return better(*a, *b); });
    // The median of the others, leaning to the better: so half of them can be slow and still be found.
    const std::size_t middle = (alike.size() - 2) / 2;
    for (std::size_t i = 0; i < alike.size(); ++i) {
      const Figure& reference = *alike[i <= middle ? middle + 1 : middle];
      std::string basis = alike.size() == 2 ? "its twin, " + reference.cell().id
                                            : fmt::format("the median of {} alike paths", alike.size() - 1);
      alike[i]->hold_to(expectation_from(ExpectationSource::siblings, std::move(basis), reference.value,
                                         sibling_shares(*alike[i])));
    }
  }
}

}  // namespace lanecheck::judging
