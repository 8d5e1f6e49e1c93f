// Signs of trouble other than speed, read before, during and after the battery.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/bmc.hpp"
#include "core/fields.hpp"
#include "core/units.hpp"

namespace lanecheck {

LANECHECK_ENUM(CounterKind, aer_correctable, aer_nonfatal, aer_fatal, pcie_replay, ecc_corrected,
               ecc_uncorrected, rows_remapped, row_remap_pending, row_remap_failed, edac_corrected,
               edac_uncorrected, cpu_throttle, nvlink_replay, nvlink_recovery, nvlink_crc, nvlink_recovered,
               nvlink_not_recovered, sram_threshold_exceeded, pages_retired, pages_retired_double_bit,
               page_retirement_pending, port_downs, port_integrity_errors, port_symbol_errors,
               port_recoveries, port_receive_errors)

// A counter that cannot be observed is left out, never given as zero.
struct Counter {
  CounterKind kind = CounterKind::aer_correctable;
  std::string part;  // a PCI address (GPUs too), a DIMM label, socket0, or nic0
  std::uint64_t count = 0;
  LANECHECK_FIELDS(kind, part, count)
};

// An error that the NVIDIA driver logged for a GPU, or as an SXid for an NVSwitch.
struct Xid {
  std::string pci;
  int code = 0;
  std::string message;
  LANECHECK_FIELDS(pci, code, message)

  bool of_switch() const { return code >= 10000; }
  const char* title() const { return of_switch() ? "SXid" : "Xid"; }
};

// A record that firmware handed to the kernel, or a machine check.
struct HardwareError {
  std::string severity;  // info, corrected, recoverable or fatal
  std::string section;   // memory error, PCIe error, machine check, ...
  std::string part;      // a PCI address or a DIMM's label, where the record names one
  std::string message;
  bool earlier_boot = false;
  LANECHECK_FIELDS(severity, section, part, message, earlier_boot)
};

struct CxlEvent {
  std::string type;  // dram, general_media, memory_module, aer_correctable, aer_uncorrectable, overflow, ...
  std::string log;   // informational, warning, failure or fatal
  std::optional<Bytes> device_address;
  std::string text;
  LANECHECK_FIELDS(type, log, device_address, text)
};

struct CxlPoison {
  Bytes device_address = 0;
  Bytes bytes = 0;
  std::string source;
  LANECHECK_FIELDS(device_address, bytes, source)
};

struct CxlHealth {
  std::string pci;
  std::optional<int> temperature_c;
  std::optional<int> life_used_percent;
  std::optional<std::uint64_t> volatile_errors;
  std::optional<std::uint64_t> persistent_errors;
  std::vector<std::string> alarms;               // what the device itself flags, such as maintenance_needed
  std::optional<std::vector<CxlPoison>> poison;  // absent where the list could not be read
  std::optional<std::vector<CxlEvent>> events;   // since boot; absent where they are not traced
  LANECHECK_FIELDS(pci, temperature_c, life_used_percent, volatile_errors, persistent_errors, alarms, poison,
                   events)
};

struct Health {
  std::vector<Counter> counters;
  std::optional<std::vector<Xid>> xids;  // since boot; absent where the kernel log is closed to us
  std::vector<CxlHealth> cxl;
  std::optional<std::vector<HardwareError>> hardware_errors;  // as `xids`
  std::optional<BmcHealth> bmc;
  LANECHECK_FIELDS(counters, xids, cxl, hardware_errors, bmc)
};

// How a link ran for most of a cell.
struct LinkSample {
  std::string address;  // the lower end of the hop
  double speed_gts = 0;
  int width = 0;
  LANECHECK_FIELDS(address, speed_gts, width)
};

struct GpuSample {
  int gpu = 0;
  std::optional<int> sm_clock_mhz;  // lowest seen
  std::optional<int> memory_clock_mhz;
  std::optional<int> power_watts;  // highest seen
  std::optional<int> temperature_c;
  std::vector<std::string> throttle;  // power_cap, thermal, hardware_slowdown, power_brake
  std::optional<int> memory_temperature_c;
  LANECHECK_FIELDS(gpu, sm_clock_mhz, memory_clock_mhz, power_watts, temperature_c, throttle,
                   memory_temperature_c)

  bool slowed_for(std::string_view reason) const { return std::ranges::count(throttle, reason) > 0; }
};

// A stretch of a burn: its mean rate, power and clocks, its highest temperatures, and each reason to
// throttle.
struct TracePoint : GpuSample {
  using Base = GpuSample;
  double seconds = 0;  // at its end
  double tflop_s = 0;  // while under load
  LANECHECK_FIELDS(seconds, tflop_s)
};

struct Trace {
  int gpu = 0;
  std::vector<TracePoint> points;  // no more than 64
  LANECHECK_FIELDS(gpu, points)
};

// By then the GPU has warmed up.
inline std::span<const TracePoint> later_half(const Trace& trace) {
  return std::span(trace.points).subspan(trace.points.size() / 2);
}

// What was seen while one cell had the machine under load, in all its attempts or rounds.
struct Telemetry {
  std::vector<LinkSample> links;
  std::vector<GpuSample> gpus;
  std::vector<Counter> risen;     // counters that went up, and by how much
  std::optional<double> seconds;  // over which they did, where that is longer than the result's own
  std::vector<Trace> traces;      // in a burn
  LANECHECK_FIELDS(links, gpus, risen, seconds, traces)
};

}  // namespace lanecheck
