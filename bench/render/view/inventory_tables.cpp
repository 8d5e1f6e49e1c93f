#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/placeholder.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"
#include "render/view/tables.hpp"

namespace lanecheck {
namespace {

Table system_table(const Inventory& inventory) {
  const System& system = inventory.system;
  const Cpu& cpu = inventory.cpu;
  Table table{.title = "System"};
  add_fact(table, "Machine", machine_name(system));
  add_fact(table, "Serial", system.serial);
  add_fact(table, "UUID", system.uuid);
  add_fact(table, "Board", join_known({system.board, system.board_serial}));
  add_fact(table, "BIOS", join_known({system.bios_vendor, system.bios_version, system.bios_date}));
  add_fact(table, "Virtual machine", system.virtual_machine ? "yes" : "no");
  add_fact(table, "CPU", cpu.model);
  add_fact(table, "CPU counts",
           fmt::format("sockets {}, cores {}, threads {}", cpu.sockets, cpu.cores, cpu.threads));
  add_fact(table, "Microcode", cpu.microcode);
  add_fact(table, "Caches",
           fmt::format("L2 {} each, L3 {} a socket{}", format_bytes(cpu.l2_bytes), format_bytes(cpu.l3_bytes),
                       cpu.caches_assumed ? " (assumed)" : ""));
  add_fact(table, "NVIDIA driver",
           join_known({spaced(name_of(inventory.driver.state)), inventory.driver.version,
                       inventory.driver.message}));
  if (const Fabric& fabric = inventory.driver.fabric; fabric.manager != ManagerState::unknown)
    add_fact(table, "Fabric Manager",
             join_known({std::string(name_of(fabric.manager)), fabric.nvlink_off ? "NVLink off" : ""}));
  for (const auto& limit : inventory.limits) {
    add_fact(table, "Hidden", fmt::format("{} ({})", limit.hides, spaced(name_of(limit.kind))));
  }
  return table;
}

std::string mitigations_text(const Configuration& configuration) {
  std::vector<std::string> active;
  for (const auto& [name, state] : configuration.mitigations) {
    if (state != "Not affected") active.push_back(fmt::format("{}: {}", name, state));
  }
  return active.empty() && !configuration.mitigations.empty() ? "none needed" : join(active, " | ");
}

Table configuration_table(const Inventory& inventory) {
  const Configuration& configuration = inventory.configuration;
  Table table{.title = "Firmware and kernel"};
  add_fact(table, "Kernel", configuration.kernel);
  add_fact(table, "Command line", configuration.command_line);
  add_fact(table, "SMT", on_off(configuration.smt));
  add_fact(table, "Turbo", on_off(configuration.turbo));
  add_fact(table, "Governor",
           configuration.cpufreq_driver.empty() && configuration.governor.empty()
               ? "no cpufreq"
               : join_known({configuration.governor, configuration.cpufreq_driver}));
  add_fact(table, "Energy preference", configuration.energy_preference);
  add_fact(table, "Idle states", join(configuration.idle_states, ", "));
  add_fact(table, "NUMA mode",
           fmt::format("nodes with CPUs {}, sockets {}", count_cpu_nodes(inventory), inventory.cpu.sockets));
  add_fact(table, "NUMA balancing", on_off(configuration.numa_balancing));
  add_fact(table, "IOMMU", configuration.iommu);
  add_fact(table, "Huge pages", configuration.transparent_huge_pages);
  add_fact(table, "ASPM", configuration.aspm_policy);
  add_fact(table, "Secure Boot", on_off(configuration.secure_boot));
  add_fact(table, "Mitigations", mitigations_text(configuration));
  return table;
}

Table node_table(const Inventory& inventory) {
  Table table{.title = "Nodes", .header = {"Node", "Kind", "Socket", "CPUs", "Memory", "Notes"}};
  for (const auto& node : inventory.nodes) {
    const std::string notes = join_known(
        {
            node.kind == MemoryKind::dram ? "" : node.kind_evidence,
            join(node.devices, ", "),
            node.movable_only ? "movable only" : "",
            node.hidden ? "outside the cpuset" : "",
            node.side_cache_bytes > 0 ? format_bytes(node.side_cache_bytes) + " memory-side cache" : "",
        },
        "; ");
    table.rows.push_back({node_name(node.id), std::string(name_of(node.kind)), number_text(node.socket),
                          format_ranges(node.cpus), node.bytes > 0 ? format_bytes(node.bytes) : "none",
                          notes});
  }
  return without_empty_columns(table);
}

Table distance_table(const Inventory& inventory) {
  Table table{.title = "Distances from the nodes with CPUs", .header = {"Node"}};
  if (inventory.nodes.size() < 2) return table;
  for (const auto& node : inventory.nodes) table.header.push_back(std::to_string(node.id));
  for (const auto& node : inventory.nodes) {
    if (node.cpus.empty() || node.distances.size() != inventory.nodes.size()) continue;
    auto& row = table.rows.emplace_back(1, std::to_string(node.id));
    for (const int distance : node.distances) row.push_back(std::to_string(distance));
  }
  return table;
}

std::string module_text(const Dimm& dimm) {
  if (dimm.bytes == 0) return "empty";
  const bool held_back = dimm.rated_speed_mts > dimm.speed_mts;
  return join_known(
      {format_bytes(dimm.bytes), dimm.type, dimm.speed_mts > 0 ? fmt::format("{} MT/s", dimm.speed_mts) : "",
       held_back ? fmt::format("(rated {})", dimm.rated_speed_mts) : "", dimm.manufacturer, dimm.part_number},
      " ");
}

// Alike modules share a row, so that the odd one stands out.
Table dimm_table(const Inventory& inventory) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> alike;
  for (const auto& dimm : inventory.dimms) {
    alike[{number_text(dimm.socket), module_text(dimm)}].push_back(
        dimm.locator + (dimm.bytes == 0 || is_placeholder(dimm.serial) ? "" : " (" + dimm.serial + ")"));
  }
  Table table{.title = "DIMMs, with their serial numbers"};
  for (const auto& [kind, locators] : alike) {
    add_fact(table, kind.first.empty() ? "Slots" : "Socket " + kind.first,
             fmt::format("{} x {}: {}", locators.size(), kind.second, join(locators, ", ")));
  }
  return table;
}

std::string power_text(const Gpu& gpu) {
  if (!gpu.power_limit_watts) return "";
  const double usual = gpu.default_power_limit_watts.value_or(*gpu.power_limit_watts);
  if (usual == *gpu.power_limit_watts) return fmt::format("{:.0f} W", usual);
  return fmt::format("{:.0f} of {:.0f} W", *gpu.power_limit_watts, usual);
}

std::string nvlinks_text(const Gpu& gpu) {
  if (gpu.nvlinks_unknown) return "links unknown";
  return gpu.nvlinks.empty() ? "" : fmt::format("{} of {}", nvlinks_up(gpu), gpu.nvlinks.size());
}

std::string fabric_text(const Gpu& gpu) {
  const FabricState state = gpu.fabric_state.value_or(FabricState::unsupported);
  return state == FabricState::unsupported ? ""
                                           : join_known({spaced(name_of(state)), gpu.fabric_error}, ": ");
}

Table gpu_table(const Inventory& inventory) {
  Table table{.title = "GPUs",
              .header = {"GPU", "Address", "Slot", "Node", "Model", "Serial", "Memory", "VBIOS", "Power",
                         "ECC", "NVLinks up", "Fabric", "State"}};
  for (const auto& gpu : inventory.gpus) {
    const PciDevice* device = find_pci(inventory, gpu.pci);
    table.rows.push_back({gpu_name(gpu.index), gpu.pci, device != nullptr ? device->slot : "",
                          node_text(gpu.node), gpu.model, gpu.serial, size_text(gpu.memory_bytes), gpu.vbios,
                          power_text(gpu), on_off(gpu.ecc_enabled), nvlinks_text(gpu), fabric_text(gpu),
                          join_known({spaced(name_of(gpu.state)), gpu.state_reason}, ": ")});
  }
  return without_empty_columns(table);
}

std::string most_of(const PciDevice* end) {
  if (end != nullptr && end->is_virtual) return "virtual";
  return end != nullptr && end->link ? format_link(end->link->max_speed_gts, end->link->max_width)
                                     : "unknown";
}

Table link_table(const Inventory& inventory, const Links& links) {
  Table table{
      .title = "PCIe links",
      .note = "Under load where that was seen, otherwise at rest. An idle GPU lowers its link's speed.",
      .header = {"Lower end", "Part", "Link", "Can do", "Port can", "Payload", "ACS redirect"}};
  std::set<std::string> listed;
  const auto add_path = [&](const std::string& address, std::string part) {
    for (const auto& [device, port] : path_to_root(inventory, address)) {
      if (!listed.insert(device->address).second) break;
      table.rows.push_back({device->address, std::exchange(part, "uplink"), rate_text(links, device),
                            most_of(device), most_of(port), number_text(device->max_payload),
                            port != nullptr ? on_off(port->acs_redirect) : ""});
    }
  };
  for (const auto& gpu : inventory.gpus) add_path(gpu.pci, gpu_name(gpu.index));
  for (const auto& device : inventory.cxl.devices) add_path(device.pci, "CXL");
  for (const RdmaPort& port : rdma_ports(inventory)) add_path(card_of(inventory, *port.nic), port.name);
  return without_empty_columns(table);
}

}  // namespace

std::vector<Table> inventory_tables(const Report& report) {
  const Inventory& inventory = report.inventory;
  const Links links(report);
  std::vector tables{system_table(inventory),   configuration_table(inventory), node_table(inventory),
                     distance_table(inventory), dimm_table(inventory),          gpu_table(inventory),
                     nic_table(inventory),      link_table(inventory, links),   bmc_table(inventory)};
  std::ranges::move(cxl_tables(inventory, links), std::back_inserter(tables));
  return tables;
}

}  // namespace lanecheck
