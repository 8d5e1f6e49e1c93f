#include "core/links.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/tests.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck {
namespace {

constexpr int usual_payload = 256;
constexpr double disproves_a_sample = 1.03;  // a figure this many times its rate
constexpr double write_overhead = 24;
constexpr double completion_overhead = 20;

template <class Number>
Number least_known(Number a, Number b) {
  return a > 0 && b > 0 ? std::min(a, b) : std::max(a, b);
}

Rate lesser(const Rate& a, const Rate& b) {
  return {least_known(a.speed_gts, b.speed_gts), least_known(a.width, b.width)};
}

Rate best_of(const PciDevice* device) {
  return device != nullptr && device->link ? Rate{device->link->max_speed_gts, device->link->max_width}
                                           : Rate{};
}

Rate current_of(const PciDevice* device) {
  return device != nullptr && device->link ? Rate{device->link->speed_gts, device->link->width} : Rate{};
}

int slot_width(const Inventory& inventory, const LinkState& link) {
  for (const auto& slot : inventory.slots) {
    if (slot.address == link.address() || (link.port != nullptr && slot.address == link.port->address)) {
      return slot.width;
    }
  }
  return 0;
}

// Only a cell that fills the link keeps it awake, and a sample that its own figure disproves was taken idle.
std::map<std::string, std::vector<Rate>> samples_under_load(const Report& report) {
  std::map<std::string, std::vector<Rate>> samples;
  std::map<std::string, std::size_t> false_samples;
  for (const auto& result : report.results) {
    if (result.telemetry.links.empty() || result.status != Status::ok) continue;
    const TestInfo test = test_of(result);
    if (!test.fills_its_route()) continue;
    const double each_way = result.median.value_or(0) / test.directions();
    const Gpu* gpu = result.cell.gpus.empty() ? nullptr : find_gpu(report.inventory, result.cell.gpus[0]);
    for (const auto& sample : result.telemetry.links) {
      const Rate rate{sample.speed_gts, sample.width};
      const bool disproved =
          gpu != nullptr && gpu->pci == sample.address && each_way > rate.gb_s() * disproves_a_sample;
      if (rate.known() && disproved) ++false_samples[sample.address];
      if (rate.known() && !disproved) samples[sample.address].push_back(rate);
    }
  }
  // A reading that is mostly false, as a hypervisor's may be, is no truer in the slower cells.
  std::erase_if(samples,
                [&](const auto& entry) { return false_samples[entry.first] >= entry.second.size(); });
  return samples;
}

// A link that was down-trained in a quarter of the cells counts as down-trained.
Rate lower_quartile(std::vector<Rate>& samples) {
  std::ranges::sort(samples, {}, [](const Rate& rate) { return std::pair(rate.gb_s(), rate.width); });
  return samples[samples.size() / 4];
}

// [expect] raises what a link should do, or accepts that it does less than its ends could.
template <class Number>
Number with_wanted(Number could, Number running, Number wanted) {
  return wanted > 0 ? std::max(wanted, least_known(could, running)) : could;
}

void decide_should(LinkState& link) {
  const Rate running = link.running.value_or(Rate{});
  Rate could = link.capable;
  // SMBIOS is often wrong, so it counts only where the link bears it out.
  if (link.slot_width > 0 && link.slot_width == running.width)
    could.width = std::min(could.width, running.width);
  if (link.port == nullptr) could = lesser(could, running);
  // An uplink of another shape is as good, if it carries as much: Gen5 x8 for Gen4 x16.
  if (link.is_uplink() && link.wanted.known() && could.gb_s() >= link.wanted.gb_s()) {
    link.wanted = lesser(link.wanted, could);
  }
  link.should = {with_wanted(could.speed_gts, running.speed_gts, link.wanted.speed_gts),
                 with_wanted(could.width, running.width, link.wanted.width)};
}

}  // namespace

double Rate::gb_s() const {
  const double flits = 242.0 / 256;
  const double encoding = speed_gts <= 5 ? 0.8 : (speed_gts <= 32 ? 128.0 / 130 : flits);
  return speed_gts * width * encoding / 8;
}

std::string Rate::text() const { return format_link(speed_gts, width); }

double LinkState::payload_gb_s(bool toward_host) const {
  return should.gb_s() * payload / (payload + (toward_host ? write_overhead : completion_overhead));
}

double LinkState::useful_gb_s(const Rate& rate) const {
  const bool only_nics = gpus.empty() && expanders.empty() && port_gb_s > 0;
  return only_nics ? std::min(rate.gb_s(), port_gb_s) : rate.gb_s();
}

const LinkState* Path::narrowest() const {
  const auto found = std::ranges::min_element(links, {}, [](auto* link) { return link->payload_gb_s(true); });
  return found == links.end() ? nullptr : *found;
}

double Path::payload_gb_s() const { return links.empty() ? 0 : narrowest()->payload_gb_s(true); }

double Path::capable_gb_s() const {
  double least = std::numeric_limits<double>::infinity();
  for (const auto* link : links) least = std::min(least, link->capable.gb_s());
  return least;
}

Links::Links(const Report& report) {
  for (const auto& gpu : report.inventory.gpus) add_path(report, gpu.pci, &gpu, false);
  for (const auto& device : report.inventory.cxl.devices) {
    if (!device.restricted) add_path(report, device.pci, nullptr, true);
  }
  for (const auto& device : report.inventory.pci) {
    const bool is_cxl = std::ranges::count(report.inventory.cxl.devices, device.address, &CxlDevice::pci) > 0;
    if (!is_cxl && first_function(report.inventory, device) == &device)
      add_path(report, device.address, nullptr, false);
  }
  note_tested_nics(report);

  auto samples = samples_under_load(report);
  for (auto& [address, link] : links_) {
    const auto found = samples.find(address);
    const Rate sampled = found != samples.end() ? lower_quartile(found->second) : Rate{};
    // Only a GPU slows its link when idle, so for the others the survey's reading of both ends counts too.
    const bool sleeps = !link.is_uplink() && !link.gpus.empty();
    const Rate seen =
        sleeps ? sampled : lesser(sampled, lesser(current_of(link.device), current_of(link.port)));
    if (seen.known()) link.running = seen;
    decide_should(link);
  }
}

void Links::add_path(const Report& report, const std::string& address, const Gpu* gpu, bool is_expander) {
  const Inventory& inventory = report.inventory;
  const ExpectSettings& expect = report.settings.expect;
  const auto [entry, is_new] = paths_.try_emplace(address);
  if (!is_new) return;
  Path& path = entry->second;

  for (const Hop& hop : path_to_root(inventory, address)) {
    // Whatever a hypervisor shows above a card that it passes through, it made up.
    path.hidden =
        hop.port == nullptr || hop.port->is_virtual || (!is_expander && inventory.system.virtual_machine);
    const PciDevice* port = path.hidden ? nullptr : hop.port;
    if (hop.device->is_virtual || !best_of(hop.device).known()) {
      path.hidden = true;
      break;
    }
    LinkState& link = links_[hop.device->address];
    if (std::ranges::count(path.links, &link) > 0) break;
    link.device = hop.device;
    link.port = port;
    link.device_best = best_of(hop.device);
    link.capable = lesser(link.device_best, best_of(port));
    link.slot_width = slot_width(inventory, link);
    const int payload = inventory.system.virtual_machine ? 0 : hop.device->max_payload.value_or(0);
    link.payload = payload > 0 ? payload : usual_payload;
    if (gpu != nullptr) {
      link.gpus.push_back(gpu->index);
      link.wanted = {expect.gpu_link_speed.value_or(0), expect.gpu_link_width.value_or(0)};
    } else if (is_expander) {
      link.expanders.push_back(address);
      if (link.gpus.empty())
        link.wanted = {expect.cxl_link_speed.value_or(0), expect.cxl_link_width.value_or(0)};
    }
    path.links.push_back(&link);
    if (path.hidden) break;
  }
}

void Links::note_tested_nics(const Report& report) {
  for (const RdmaPort& port : rdma_ports(report.inventory)) {
    const auto is_on_it = [&](const Result& result) {
      return result.cell.nic == port.name && has_figure(result);
    };
    if (port.is_software() || std::ranges::none_of(report.results, is_on_it)) continue;
    const std::string card = card_of(report.inventory, *port.nic);
    for (const LinkState* above : path(card).links) {
      LinkState& link = links_.at(above->address());
      if (std::ranges::count(link.nics, card) == 0) link.nics.push_back(card);
      link.port_gb_s = std::max(link.port_gb_s, port.port->rate_gbit_s.value_or(0) / 8);
    }
  }
}

const Path& Links::path(const std::string& address) const {
  static const Path unknown;
  const auto found = paths_.find(address);
  return found == paths_.end() ? unknown : found->second;
}

const LinkState* Links::find(const std::string& address) const {
  const auto found = links_.find(address);
  return found == links_.end() ? nullptr : &found->second;
}

bool Links::share_a_switch(const std::string& address, const std::string& other) const {
  const auto& above = path(address).links;
  return std::ranges::find_first_of(above, path(other).links) != above.end();
}

std::string Links::describe(const std::string& address) const {
  const Path& found = path(address);
  if (found.links.empty()) return "link is unknown";
  std::vector<std::string> hops;
  hops.reserve(found.links.size());
  for (const auto* link : found.links) {
    hops.push_back(
        fmt::format("{} {}", link->is_uplink() ? "its uplink" : "link",
                    link->running ? "runs at " + link->running->text() : "was not seen under load"));
  }
  if (found.hidden) hops.emplace_back("and the path above it cannot be seen");
  return join(hops, ", ");
}

}  // namespace lanecheck
