#include "render/view/nameplate.hpp"

#include "core/topology.hpp"
#include "render/view/words.hpp"

namespace lanecheck {

Nameplate nameplate_of(const Inventory& inventory, const Part& part) {
  for (const Dimm& dimm : inventory.dimms) {
    if (part.kind == PartKind::dimm && dimm.serial == part.serial &&
        dimm_name(inventory, dimm) == part.ids[0])
      return {part.ids[0], join_known({dimm.manufacturer, dimm.part_number}, " ")};
  }
  Nameplate plate;
  if (const PciDevice* device = find_pci(inventory, part.address))
    plate = {device->slot, device->vendor_id + ":" + device->device_id};
  const auto take = [&](const std::string& model, const std::string& firmware) {
    if (!model.empty()) plate.model = model;
    plate.firmware = firmware;
  };
  if (part.gpu != nullptr) take(part.gpu->model, part.gpu->vbios);
  if (part.nic != nullptr) take(part.nic->model, part.nic->firmware);
  for (const CxlDevice& expander : inventory.cxl.devices) {
    if (expander.pci == part.address) plate = {expander.slot, plate.model, expander.firmware};
  }
  return plate;
}

}  // namespace lanecheck
