#include "fleet/part_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/parts.hpp"
#include "core/placeholder.hpp"
#include "core/topology.hpp"
#include "fleet/identity.hpp"
#include "render/view/words.hpp"

namespace lanecheck::fleet {
namespace {

constexpr std::array<std::pair<PartKind, std::string_view>, 7> listed_kinds{{{PartKind::gpu, "gpu"},
                                                                             {PartKind::expander, "cxl"},
                                                                             {PartKind::nvswitch, "nvswitch"},
                                                                             {PartKind::dimm, "dimm"},
                                                                             {PartKind::nic, "nic"},
                                                                             {PartKind::drive, "drive"},
                                                                             {PartKind::card, "card"}}};

ListedPart listing_of(const Inventory& inventory, const Part& part, std::string_view kind) {
  ListedPart listed{kind, part.ids[0], part.label, "", part.address, "", part.serial};
  if (const PciDevice* device = find_pci(inventory, part.address)) {
    listed.slot = device->slot;
    listed.model = device->vendor_id + ":" + device->device_id;
  }
  if (part.gpu != nullptr && !part.gpu->model.empty()) listed.model = part.gpu->model;
  for (const auto& nic : inventory.nics) {
    if (part.kind == PartKind::nic && nic.pci == part.address && !nic.model.empty()) listed.model = nic.model;
  }
  for (const auto& dimm : inventory.dimms) {
    if (part.kind != PartKind::dimm || dimm.serial != part.serial || dimm_name(inventory, dimm) != listed.id)
      continue;
    listed.slot = listed.id;
    listed.model = join_known({dimm.manufacturer, dimm.part_number}, " ");
  }
  return listed;
}

std::string key_of(const ListedPart& part) {
  // Hypervisors and some DIMMs number their parts from 1 on every machine.
  constexpr std::size_t longest_counter = 2;
  const std::string serial = serial_key(part.serial);
  const auto first = std::min(serial.find_first_not_of("0x"), serial.size());
  if (is_placeholder(part.serial) || serial.size() - first <= longest_counter) return "";
  // A DIMM's serial has 32 bits, and each maker counts for itself.
  return fmt::format("{} {} {}", part.kind, part.kind == "dimm" ? part.model : "", serial);
}

}  // namespace

std::vector<ListedPart> list_parts(const Report& report) {
  const System& system = report.inventory.system;
  std::vector<ListedPart> list{{.kind = "system",
                                .id = "machine",
                                .label = "The machine",
                                .model = system.product,
                                .serial = system.serial},
                               {.kind = "board",
                                .id = "board",
                                .label = "The board",
                                .model = system.board,
                                .serial = system.board_serial}};
  const Parts parts(report);
  for (const auto& [kind, name] : listed_kinds) {
    for (const Part& part : parts.of_kind(kind)) list.push_back(listing_of(report.inventory, part, name));
  }
  std::map<std::string, int> bearers;
  for (auto& part : list) ++bearers[part.key = key_of(part)];
  for (auto& part : list) {
    if (part.kind == "dimm" && bearers[part.key] > 1) part.key.clear();  // its maker wrote one number on all
  }
  list.shrink_to_fit();
  return list;
}

}  // namespace lanecheck::fleet
