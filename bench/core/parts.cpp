#include "core/parts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck {

Subject joined(const std::vector<Subject>& subjects, std::string_view separator) {
  Subject whole;
  for (const auto& subject : subjects) {
    whole.label += (whole.label.empty() ? "" : std::string(separator)) + subject.label;
    for (const auto& id : subject.ids) {
      if (std::ranges::count(whole.ids, id) == 0) whole.ids.push_back(id);
    }
  }
  return whole;
}

Subject socket_subject(int socket) { return {fmt::format("Socket {}", socket), {socket_name(socket)}}; }

Subject node_subject(const Inventory& inventory, int id) {
  const Node* node = find_node(inventory, id);
  if (node == nullptr || !node->socket) return {fmt::format("Node {}", id), {node_name(id)}};
  return {fmt::format("Node {} on socket {}", id, *node->socket),
          {node_name(id), socket_name(*node->socket)}};
}

std::string socket_link_name(int socket_a, int socket_b) {
  return socket_name(std::min(socket_a, socket_b)) + "-" + socket_name(std::max(socket_a, socket_b));
}

Parts::Parts(const Report& its_report) : report(its_report), links(its_report) {
  for (std::size_t kind = 0; kind < part_headings.size(); ++kind)
    std::ranges::move(read_parts(static_cast<PartKind>(kind), report, links, parts_),
                      std::back_inserter(parts_));
  for (const auto& part : parts_) by_name_.try_emplace({part.kind, part.ids[0]}, &part);
  for (auto& part : parts_) {
    for (const auto& id : part.ids) by_name_.try_emplace({part.kind, id}, &part);
    part.link = links.find(part.address);
    const auto path =
        part.link != nullptr ? path_to_root(report.inventory, part.address) : std::vector<Hop>{};
    if (path.size() > 1) part.above = find(PartKind::uplink, path[1].device->address);
  }
}

std::span<const Part> Parts::of_kind(PartKind kind) const {
  return std::ranges::equal_range(parts_, kind, {}, &Part::kind);
}

const Part* Parts::find(PartKind kind, std::string_view id_or_alias) const {
  const auto found = by_name_.find({kind, id_or_alias});
  return found == by_name_.end() ? nullptr : found->second;
}

const Part* Parts::at(std::string_view address) const {
  // Any function of a card names the card.
  const PciDevice* device = find_pci(report.inventory, address);
  const PciDevice* first = device != nullptr ? first_function(report.inventory, *device) : nullptr;
  auto found = std::ranges::find(parts_, address, &Part::address);
  if (found == parts_.end() && first != nullptr)
    found = std::ranges::find(parts_, first->address, &Part::address);
  return found == parts_.end() || address.empty() ? nullptr : &*found;
}

const Part* Parts::socket_link(int node_a, int node_b) const {
  return find(PartKind::socket_link,
              socket_link_name(socket_of(report.inventory, node_a), socket_of(report.inventory, node_b)));
}

Subject Parts::device(const std::string& address) const {
  const Part* part = at(address);
  return part != nullptr ? *part : Subject{fmt::format("PCI device ({})", address), {address}};
}

Subject Parts::gpus(const std::vector<int>& indices) const {
  std::vector<Subject> each;
  for (const int index : indices) {
    const Part* part = find(PartKind::gpu, gpu_name(index));
    each.push_back(part != nullptr ? *part : Subject{fmt::format("GPU {}", index), {gpu_name(index)}});
  }
  Subject all = joined(each, " and ");
  if (indices.size() > 2) all.label = "GPUs " + format_ranges(indices);
  return all;
}

Subject Parts::port(const std::string& name) const {
  Subject port{"Port " + name, {name}};
  if (const Part* card = find(PartKind::nic, name)) {
    port.label += " of " + card->label;
    if (!card->address.empty()) port.ids.push_back(card->address);
  }
  return port;
}

Subject Parts::named(const std::string& name) const {
  if (name.empty()) return the_run();
  std::vector<Subject> devices{{"", {name}}};
  for (const auto address : split(std::string_view(name).substr(name.starts_with("dax@") ? 4 : 0), '+')) {
    const Part* device = find(PartKind::expander, address);
    if (device == nullptr) return {name, {name}};
    devices.push_back(*device);
  }
  return devices.size() > 1 ? joined(devices, ", ") : Subject{name, {name}};
}

Subject Parts::cell(const Cell& cell) const {
  std::vector<Subject> ends;
  if (const Part* nic = find(PartKind::nic, cell.nic)) ends.push_back(*nic);
  if (!cell.gpus.empty()) ends.push_back(gpus(cell.gpus));
  if (const Part* cpus = find(PartKind::cpus, node_name(cell.cpu_node.value_or(-1)))) ends.push_back(*cpus);
  if (const Part* memory = cell.targets.size() == 1 ? find(PartKind::memory, cell.targets[0]) : nullptr)
    ends.push_back(*memory);
  return ends.empty() ? the_machine() : joined(ends, " to ");
}

}  // namespace lanecheck
