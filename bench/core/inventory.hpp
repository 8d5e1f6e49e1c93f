// Everything that `survey` knows of a machine.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/bmc.hpp"
#include "core/fields.hpp"
#include "core/memory.hpp"
#include "core/nic.hpp"
#include "core/pci.hpp"

namespace lanecheck {

// Strings come from firmware, and are untrusted.
struct System {
  std::string vendor;
  std::string product;
  std::string serial;
  std::string uuid;
  std::string board;
  std::string board_serial;
  std::string bios_vendor;
  std::string bios_version;
  std::string bios_date;
  std::string hostname;
  std::string mac;  // the lowest permanent address
  bool virtual_machine = false;
  LANECHECK_FIELDS(vendor, product, serial, uuid, board, board_serial, bios_vendor, bios_version, bios_date,
                   hostname, mac, virtual_machine)
};

struct Cpu {
  std::string model;
  std::string microcode;
  int sockets = 0;
  int cores = 0;
  int threads = 0;
  Bytes l2_bytes = 0;  // of one cache
  Bytes l3_bytes = 0;  // of one socket
  bool caches_assumed = false;
  LANECHECK_FIELDS(model, microcode, sockets, cores, threads, l2_bytes, l3_bytes, caches_assumed)
};

// The settings of firmware and kernel that bear on bandwidth. Empty or absent means not known.
struct Configuration {
  std::string kernel;
  std::string command_line;  // secrets removed
  std::optional<bool> smt;
  std::optional<bool> turbo;
  std::string cpufreq_driver;  // empty where there is no cpufreq
  std::string governor;        // several are joined by commas
  std::string energy_preference;
  std::vector<std::string> idle_states;
  std::optional<bool> numa_balancing;
  std::string iommu;  // off, passthrough or translated
  std::string transparent_huge_pages;
  std::string aspm_policy;
  std::optional<bool> secure_boot;
  std::optional<bool> error_collector;  // the kernel keeps a page's first corrected errors from EDAC
  std::map<std::string, std::string> mitigations;
  LANECHECK_FIELDS(kernel, command_line, smt, turbo, cpufreq_driver, governor, energy_preference, idle_states,
                   numa_balancing, iommu, transparent_huge_pages, aspm_policy, secure_boot, error_collector,
                   mitigations)
};

// An expansion slot, as SMBIOS lists it.
struct Slot {
  std::string label;
  std::string address;  // of the device in it or the port above it
  int width = 0;        // lanes wired
  std::optional<bool> in_use;
  LANECHECK_FIELDS(label, address, width, in_use)
};

LANECHECK_ENUM(LimitKind, cpuset, memory_limit, visible_devices, not_root)

// Something about how the program was started that hid part of the machine from it.
struct Limit {
  LimitKind kind = LimitKind::cpuset;
  std::string hides;
  LANECHECK_FIELDS(kind, hides)
};

struct Inventory {
  System system;
  Cpu cpu;
  Configuration configuration;
  std::vector<Node> nodes;
  std::vector<Dimm> dimms;
  std::vector<Slot> slots;
  std::vector<PciDevice> pci;
  std::vector<Gpu> gpus;
  NvidiaDriver driver;
  std::vector<Nic> nics;
  Cxl cxl;
  std::vector<DaxDevice> dax;
  std::optional<Bmc> bmc;
  std::vector<Limit> limits;
  LANECHECK_FIELDS(system, cpu, configuration, nodes, dimms, slots, pci, gpus, driver, nics, cxl, dax, bmc,
                   limits)
};

}  // namespace lanecheck
