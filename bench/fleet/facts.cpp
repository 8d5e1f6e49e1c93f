#include "fleet/facts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "render/view/words.hpp"

namespace lanecheck::fleet {
namespace {

// The value that all the parts have; otherwise each value, with the parts that have it if they are few.
template <class Item, class Name, class Value>
std::string across(const std::vector<Item>& parts, Name name_of_part, Value value_of_part) {
  std::map<std::string, std::vector<std::string>> holders;
  for (const auto& part : parts) {
    const std::string value = std::invoke(value_of_part, part);
    if (!value.empty()) holders[value].push_back(std::invoke(name_of_part, part));
  }
  if (holders.size() == 1) return holders.begin()->first;
  std::vector<std::string> pieces;
  for (const auto& [value, names] : holders) {
    const std::string who = names.size() <= 2 ? join(names, ", ") : fmt::format("{} of them", names.size());
    pieces.push_back(fmt::format("{} ({})", value, who));
  }
  return join(pieces, "; ");
}

// The link's speed is left out, since it drops while a device is idle.
std::string width_text(const Inventory& inventory, const std::string& address) {
  const PciDevice* device = find_pci(inventory, address);
  return device != nullptr && device->link && device->link->width > 0
             ? fmt::format("x{}", device->link->width)
             : "";
}

void add_system(std::vector<Fact>& facts, const Inventory& inventory) {
  const Configuration& configuration = inventory.configuration;
  facts.insert(facts.end(),
               {{"CPU", inventory.cpu.model, FactKind::build},
                {"sockets", std::to_string(inventory.cpu.sockets), FactKind::build},
                {"NUMA nodes with CPUs", std::to_string(count_cpu_nodes(inventory)), FactKind::build},
                {"cores", std::to_string(inventory.cpu.cores)},
                {"board", inventory.system.board},
                {"board serial", inventory.system.board_serial, FactKind::unique},
                {"BIOS", inventory.system.bios_version},
                {"BMC firmware", inventory.bmc ? inventory.bmc->firmware : ""},
                {"microcode", inventory.cpu.microcode},
                {"SMT", on_off(configuration.smt)},
                {"turbo", on_off(configuration.turbo)},
                {"governor", configuration.governor},
                {"idle states", join(configuration.idle_states, ", ")},
                {"IOMMU", configuration.iommu},
                {"Secure Boot", on_off(configuration.secure_boot)},
                {"kernel", configuration.kernel}});
}

void add_dimms(std::vector<Fact>& facts, const Inventory& inventory) {
  std::vector<Dimm> dimms = inventory.dimms;
  std::erase_if(dimms, [](const Dimm& dimm) { return !dimm.holds_dram(); });
  const auto each = [&](auto value) { return across(dimms, &Dimm::locator, value); };
  const auto speed = [](const Dimm& dimm) {
    return dimm.speed_mts > 0 ? fmt::format("{} MT/s", dimm.speed_mts) : "";
  };
  facts.insert(facts.end(), {{"DIMMs", inventory.dimms.empty() ? "" : std::to_string(dimms.size())},
                             {"DIMM size", each([](const Dimm& dimm) { return size_text(dimm.bytes); })},
                             {"DIMM speed", each(speed)},
                             {"DIMM part", each(&Dimm::part_number)}});
  for (const auto& dimm : dimms)
    facts.push_back({"serial of " + std::string(trim(full_locator(dimm))), dimm.serial, FactKind::unique});
}

void add_gpus(std::vector<Fact>& facts, const Inventory& inventory) {
  const auto each = [&](auto value) {
    return across(inventory.gpus, [](const Gpu& gpu) { return gpu_name(gpu.index); }, value);
  };
  // The bus tells models apart even where no driver gives their names.
  const auto pci_id = [&](const Gpu& gpu) {
    const PciDevice* device = find_pci(inventory, gpu.pci);
    return device != nullptr ? device->vendor_id + ":" + device->device_id : "";
  };
  const auto power = [](const Gpu& gpu) {
    return gpu.power_limit_watts ? fmt::format("{:g} W", *gpu.power_limit_watts) : "";
  };
  const auto nvlinks = [](const Gpu& gpu) {
    return gpu.nvlinks.empty() ? "" : std::to_string(nvlinks_up(gpu));
  };
  facts.insert(facts.end(),
               {{"GPUs", std::to_string(inventory.gpus.size()), FactKind::build},
                {"GPU PCI id", each(pci_id), FactKind::build},
                {"GPU model", each(&Gpu::model), FactKind::build},
                {"GPU VBIOS", each(&Gpu::vbios)},
                {"GPU memory", each([](const Gpu& gpu) { return size_text(gpu.memory_bytes); })},
                {"GPU link width", each([&](const Gpu& gpu) { return width_text(inventory, gpu.pci); })},
                {"GPU ECC", each([](const Gpu& gpu) { return on_off(gpu.ecc_enabled); })},
                {"GPU power limit", each(power)},
                {"NVLinks up", each(nvlinks)},
                {"NVIDIA driver", inventory.driver.version}});
  for (const auto& gpu : inventory.gpus)
    facts.push_back({"serial of GPU " + gpu.pci, gpu.serial, FactKind::unique});
}

void add_cxl(std::vector<Fact>& facts, const Inventory& inventory) {
  const auto& cards = inventory.cxl.devices;
  const auto each = [&](auto value) { return across(cards, &CxlDevice::pci, value); };
  facts.insert(facts.end(),
               {{"CXL devices", std::to_string(cards.size()), FactKind::build},
                {"CXL device size", each([](auto& card) { return size_text(card.volatile_bytes); })},
                {"CXL firmware", each(&CxlDevice::firmware)},
                {"CXL link width", each([&](auto& card) { return width_text(inventory, card.pci); })}});
  for (const auto& card : cards)
    facts.push_back({"serial of CXL " + card.pci, card.serial, FactKind::unique});
}

void add_nics(std::vector<Fact>& facts, const Inventory& inventory) {
  const auto each = [&](auto value) {
    return across(inventory.nics, [](const Nic& nic) { return nic_name(nic.index); }, value);
  };
  facts.insert(facts.end(),
               {{"NIC model", each(&Nic::model)},
                {"NIC firmware", each(&Nic::firmware)},
                {"NIC link width", each([&](const Nic& nic) { return width_text(inventory, nic.pci); })}});
  for (const auto& nic : inventory.nics) {
    if (!nic.serial.empty()) facts.push_back({"serial of NIC " + nic.pci, nic.serial, FactKind::unique});
  }
}

}  // namespace

std::vector<Fact> facts_of(const Report& report, const std::vector<ListedPart>& parts) {
  std::vector<Fact> facts;
  for (const auto add : {add_system, add_dimms, add_gpus, add_cxl, add_nics}) add(facts, report.inventory);
  const auto count = [&](std::string_view kind) {
    return report.inventory.pci.empty() ? ""
                                        : std::to_string(std::ranges::count(parts, kind, &ListedPart::kind));
  };
  facts.insert(facts.end(), {{"NICs", count("nic")}, {"drives", count("drive")}});
  facts.push_back({"lanecheck", report.run.version});
  facts.shrink_to_fit();
  return facts;
}

const Fact* find_fact(const std::vector<Fact>& facts, const std::string& name) {
  const auto found = std::ranges::find(facts, name, &Fact::name);
  return found != facts.end() ? &*found : nullptr;
}

}  // namespace lanecheck::fleet
