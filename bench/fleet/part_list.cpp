#include "fleet/part_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/parts.hpp"
#include "core/placeholder.hpp"
#include "fleet/names.hpp"
#include "render/view/nameplate.hpp"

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
  auto [slot, model, firmware] = nameplate_of(inventory, part);
  return {kind, part.ids[0], part.label, std::move(slot), part.address, std::move(model), part.serial};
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
