#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "render/view/tables.hpp"

namespace lanecheck {
namespace {

constexpr const char* not_observable = "not observable";
constexpr std::size_t most_listed = 6;

struct CounterInfo {
  CounterKind kind;
  const char* title;
  bool of_gpus;
  bool of_some_models = false;  // shown only where a part has it
};

constexpr auto counter_infos = std::to_array<CounterInfo>({
    {CounterKind::aer_correctable, "AER correctable", false},
    {CounterKind::aer_nonfatal, "AER non-fatal", false},
    {CounterKind::aer_fatal, "AER fatal", false},
    {CounterKind::edac_corrected, "DRAM corrected", false},
    {CounterKind::edac_uncorrected, "DRAM uncorrected", false},
    {CounterKind::cpu_throttle, "CPU throttling", false},
    {CounterKind::port_downs, "RDMA links down", false, true},
    {CounterKind::port_integrity_errors, "RDMA integrity errors", false, true},
    {CounterKind::port_symbol_errors, "RDMA symbol errors", false, true},
    {CounterKind::port_recoveries, "RDMA link recoveries", false, true},
    {CounterKind::port_receive_errors, "RDMA damaged packets", false, true},
    {CounterKind::pcie_replay, "GPU PCIe replays", true},
    {CounterKind::ecc_corrected, "GPU ECC corrected", true},
    {CounterKind::ecc_uncorrected, "GPU ECC uncorrected", true},
    {CounterKind::rows_remapped, "GPU rows remapped", true},
    {CounterKind::row_remap_pending, "GPU remap pending", true},
    {CounterKind::row_remap_failed, "GPU remap failed", true},
    {CounterKind::sram_threshold_exceeded, "GPU SRAM alarms", true, true},
    {CounterKind::pages_retired, "GPU pages retired", true, true},
    {CounterKind::pages_retired_double_bit, "GPU pages uncorrected", true, true},
    {CounterKind::page_retirement_pending, "GPU retirement pending", true, true},
    {CounterKind::nvlink_replay, "NVLink replays", true, true},
    {CounterKind::nvlink_crc, "NVLink CRC errors", true, true},
    {CounterKind::nvlink_recovery, "NVLink recoveries", true, true},
    {CounterKind::nvlink_recovered, "NVLink recovered", true, true},
    {CounterKind::nvlink_not_recovered, "NVLink not recovered", true, true},
});

std::string counter_text(const Report& report, CounterKind kind) {
  struct Readings {
    std::string before = "?";
    std::string after = "?";
    bool any = false;
  };
  std::map<std::string, Readings> parts;
  const auto read = [&](const Health& health, std::string Readings::* when) {
    for (const auto& counter : health.counters) {
      if (counter.kind != kind) continue;
      parts[counter.part].*when = std::to_string(counter.count);
      parts[counter.part].any |= counter.count > 0;
    }
  };
  read(report.health_before, &Readings::before);
  read(report.health_after, &Readings::after);
  if (parts.empty()) return not_observable;

  std::vector<std::string> counted;
  std::size_t unread = 0;
  for (const auto& [part, readings] : parts) {
    if (readings.any) counted.push_back(fmt::format("{}: {} -> {}", part, readings.before, readings.after));
    if (readings.after == "?") ++unread;
  }
  const std::string text =
      counted.empty() ? "none on " + count_of(parts.size(), "part") : list_some(counted, most_listed);
  return unread > 0 ? fmt::format("{} ({} not read after the tests)", text, unread) : text;
}

// Firmware may own the errors of some links and leave others to the kernel.
std::string unobserved_links(const Inventory& inventory) {
  std::vector<std::string> addresses;
  const auto check = [&](const std::string& address) {
    const PciDevice* device = find_pci(inventory, address);
    if (device != nullptr && !device->aer_observable) addresses.push_back(address);
  };
  for (const auto& gpu : inventory.gpus) check(gpu.pci);
  for (const auto& device : inventory.cxl.devices) check(device.pci);
  return list_some(addresses, most_listed);
}

std::string xid_text(const Health& health) {
  if (!health.xids) return not_observable;
  const auto xids = transformed(*health.xids, [](const Xid& xid) {
    return fmt::format("{} {} on {}", xid.title(), xid.code, xid.pci);
  });
  return xids.empty() ? "none since boot" : list_some(xids, most_listed);
}

Table counter_table(const Report& report) {
  const bool has_gpus = !report.inventory.gpus.empty();
  Table table{.title = "Error counters, before -> after"};
  add_fact(table, "AER not observable on", unobserved_links(report.inventory));
  for (const auto& [kind, title, of_gpus, of_some_models] : counter_infos) {
    const std::string text = counter_text(report, kind);
    if ((has_gpus || !of_gpus) && !(of_some_models && text == not_observable)) add_fact(table, title, text);
  }
  if (has_gpus) add_fact(table, "GPU Xid messages", xid_text(report.health_after));
  if (const auto& errors = report.health_after.hardware_errors)
    add_fact(table, "Hardware errors logged",
             errors->empty() ? "none since boot" : std::to_string(errors->size()));
  if (report.inventory.bmc) {
    const auto events = report.health_after.bmc.value_or(BmcHealth{}).events;
    add_fact(table, "New in the BMC's log", events ? count_of(events->size(), "event") : not_observable);
  }
  return table;
}

void keep(std::optional<int>& kept, std::optional<int> seen, bool lowest) {
  if (seen && (!kept || (*seen < *kept) == lowest)) kept = seen;
}

Table load_table(const Report& report) {
  std::map<int, GpuSample> extremes;
  for (const auto& result : report.results) {
    for (const auto& sample : result.telemetry.gpus) {
      GpuSample& kept = extremes[sample.gpu];
      keep(kept.sm_clock_mhz, sample.sm_clock_mhz, true);
      keep(kept.memory_clock_mhz, sample.memory_clock_mhz, true);
      keep(kept.power_watts, sample.power_watts, false);
      keep(kept.temperature_c, sample.temperature_c, false);
      for (const auto& reason : sample.throttle) {
        if (std::ranges::count(kept.throttle, reason) == 0) kept.throttle.push_back(reason);
      }
    }
  }
  Table table{.title = "GPUs under load",
              .note = "The lowest clocks and the highest power and temperature seen in any cell.",
              .header = {"GPU", "SM clock", "Memory clock", "Power", "Temperature", "Throttled by"}};
  for (const auto& [gpu, kept] : extremes) {
    table.rows.push_back({gpu_name(gpu), number_text(kept.sm_clock_mhz, " MHz"),
                          number_text(kept.memory_clock_mhz, " MHz"), number_text(kept.power_watts, " W"),
                          number_text(kept.temperature_c, " C"), spaced(join(kept.throttle, ", "))});
  }
  return without_empty_columns(table);
}

std::string cxl_health_text(const CxlHealth& health) {
  const std::string readings = join_known({
      number_text(health.temperature_c, " C"),
      number_text(health.life_used_percent, "% of life used"),
      number_text(health.volatile_errors, " volatile errors"),
      number_text(health.persistent_errors, " persistent errors"),
      spaced(join(health.alarms, ", ")),
  });
  return join({readings.empty() ? "health not observable" : readings,
               health.poison ? count_of(health.poison->size(), "poisoned range") : "poison not observable",
               health.events ? count_of(health.events->size(), "event") : "events not observable"},
              ", ");
}

Table cxl_health_table(const Report& report) {
  Table table{.title = "CXL health", .header = {"Device", "When", "State"}};
  for (const auto& health : report.health_before.cxl)
    table.rows.push_back({health.pci, "before", cxl_health_text(health)});
  for (const auto& health : report.health_after.cxl)
    table.rows.push_back({health.pci, "after", cxl_health_text(health)});
  std::ranges::stable_sort(table.rows, {}, [](const auto& row) -> const std::string& { return row[0]; });
  return table;
}

Table cxl_event_table(const Health& after) {
  Table table{.title = "CXL poison and events", .header = {"Device", "What", "Device address", "Detail"}};
  for (const auto& health : after.cxl) {
    for (const auto& poison : health.poison.value_or(std::vector<CxlPoison>{})) {
      table.rows.push_back({health.pci, "poison", fmt::format("{:#x}", poison.device_address),
                            join_known({format_bytes(poison.bytes), poison.source})});
    }
    for (const auto& event : health.events.value_or(std::vector<CxlEvent>{})) {
      table.rows.push_back({health.pci, event.type,
                            event.device_address ? fmt::format("{:#x}", *event.device_address) : "",
                            join_known({event.log, event.text}, ": ")});
    }
  }
  return shortened(table, 16);
}

}  // namespace

std::vector<Table> health_tables(const Report& report) {
  return {counter_table(report), load_table(report), cxl_health_table(report),
          cxl_event_table(report.health_after), bmc_event_table(report)};
}

}  // namespace lanecheck
