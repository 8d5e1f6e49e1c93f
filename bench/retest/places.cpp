#include "retest/places.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/identity.hpp"
#include "core/placeholder.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck::retesting {
namespace {

std::string uuid_of(const Part& part) { return part.gpu != nullptr ? part.gpu->uuid : ""; }

// The cell's id with PCI addresses for its GPUs, NICs and CXL memory, whose numbers change as parts come and
// go.
std::string key_of(const Report& report, const Result& result,
                   const std::map<std::string, std::string>& renamed) {
  const auto address = [&](const std::string& old) { return renamed.contains(old) ? renamed.at(old) : old; };
  std::string key;
  for (const auto word : split(result.cell.id, '/')) {
    const auto gpu =
        std::ranges::find(report.inventory.gpus, word, [](const Gpu& it) { return gpu_name(it.index); });
    const Target* target = find_target(report, result, word);
    if (gpu != report.inventory.gpus.end()) {
      key += address(gpu->pci);
    } else if (const auto port = find_rdma_port(report.inventory, word); port && !port->nic->pci.empty()) {
      key += fmt::format("{}:{}", address(port->nic->pci), port->port->number);
    } else if (target != nullptr && !target->devices.empty()) {
      auto devices = transformed(target->devices, address);
      std::ranges::sort(devices);
      key += std::to_string(target->nodes.size()) + "@" + join(devices, "+");
    } else {
      key += word;
    }
    key += '/';
  }
  return key;
}

// A card's last alias is its slot, where it has one. A slot above a switch holds several.
const Part* alone_in_slot(const Parts& parts, PartKind kind, const std::string& slot) {
  const auto is_in_it = [&](const Part& part) { return part.ids.back() == slot; };
  const auto alike = parts.of_kind(kind);
  return std::ranges::count_if(alike, is_in_it) == 1 ? &*std::ranges::find_if(alike, is_in_it) : nullptr;
}

const Result* cell_at(const std::map<std::string, const Result*>& cells, const std::string& key) {
  return cells.contains(key) ? cells.at(key) : nullptr;
}

}  // namespace

std::string serial_of(const Part& part) { return is_placeholder(part.serial) ? uuid_of(part) : part.serial; }

std::optional<bool> is_same_part(const Part& earlier, const Part& later) {
  return same_part(part_identity(earlier.serial, uuid_of(earlier)),
                   part_identity(later.serial, uuid_of(later)));
}

Places::Places(const Parts& its_earlier, const Parts& its_later) : earlier(its_earlier), later(its_later) {
  for (const PartKind kind : {PartKind::gpu, PartKind::expander, PartKind::nic}) {
    for (const Part& part : earlier.of_kind(kind)) {
      if (const Part* there = in_place_of(part))
        by_serial_[part.address] = by_place_[part.address] = there->address;
      if (const Part* itself = moved(part)) by_serial_[part.address] = itself->address;
    }
  }
  for (const auto& result : earlier.report.results)
    earlier_cells_[key_of(earlier.report, result, by_place_)] = &result;
  for (const auto& result : later.report.results) later_cells_[key_of(later.report, result, {})] = &result;
}

// A new card can change the addresses of the others, and not their slots.
const Part* Places::in_place_of(const Part& part) const {
  if (part.kind == PartKind::dimm) return later.find(part.kind, part.ids[0]);
  if (alone_in_slot(earlier, part.kind, part.ids.back()) != nullptr) {
    if (const Part* there = alone_in_slot(later, part.kind, part.ids.back())) return there;
  }
  return later.find(part.kind, part.address);
}

const Part* Places::moved(const Part& part) const {
  const auto is_it = [&](const Part& other) { return is_same_part(part, other) == true; };
  if (const Part* there = in_place_of(part); there != nullptr && is_it(*there)) return nullptr;
  const auto alike = later.of_kind(part.kind);
  const auto found = std::ranges::find_if(alike, is_it);
  return found == alike.end() ? nullptr : &*found;
}

const Result* Places::in_place_of(const Result& result) const {
  return cell_at(later_cells_, key_of(earlier.report, result, by_place_));
}

std::pair<const Result*, const Result*> Places::moved(const Result& result) const {
  const std::string key = key_of(earlier.report, result, by_serial_);
  if (key == key_of(earlier.report, result, by_place_)) return {};
  return {cell_at(later_cells_, key), cell_at(earlier_cells_, key)};
}

}  // namespace lanecheck::retesting
