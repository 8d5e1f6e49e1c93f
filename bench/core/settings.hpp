// The tables of lanecheck.toml. docs/settings.md describes each key.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/fields.hpp"
#include "core/units.hpp"

namespace lanecheck {

LANECHECK_ENUM(EndAction, wait, poweroff, reboot)

struct RunSettings {
  std::string profile = "standard";
  std::vector<std::string> only;
  EndAction after = EndAction::wait;
  bool strict = false;
  std::optional<double> deadline;  // seconds for the whole run; by default it follows the plan's estimate
  std::optional<double> soak_time;
  std::optional<int> ladder_copies;
  std::optional<int> ladder_streams;
  std::optional<int> ladder_warmup;
  std::optional<Bytes> ladder_size;
  LANECHECK_FIELDS(profile, only, after, strict, deadline, soak_time, ladder_copies, ladder_streams,
                   ladder_warmup, ladder_size)
};

LANECHECK_ENUM(CxlMode, alone, interleaved, system_ram, weighted)

struct CxlSettings {
  bool hands_off = false;
  // By default all of them in the image; on an installed system, those that stop at devdax.
  std::optional<std::vector<CxlMode>> modes;
  std::optional<int> interleave_ways;
  std::optional<Bytes> interleave_granularity;
  bool read_existing = false;          // read-only tests on devdax that may hold someone's data
  std::vector<std::string> overwrite;  // the devices among those that may be written
  LANECHECK_FIELDS(hands_off, modes, interleave_ways, interleave_granularity, read_existing, overwrite)
};

struct RdmaSettings {
  bool enable = false;             // in the image, bring up the RDMA ports
  bool software = false;           // and Soft-RoCE on an ordinary port
  std::vector<std::string> pairs;  // as read_pairs takes them
  std::string key;
  double wait_time = 600;  // seconds, for each partner
  LANECHECK_FIELDS(enable, software, pairs, key, wait_time)

  bool is_asked_for() const { return enable || software || !pairs.empty(); }
};

struct ReportSettings {
  std::string url;           // may hold a token
  std::string token;         // sent as a bearer token
  std::string ca_file;       // in the image, relative to the stick
  double upload_time = 600;  // seconds to keep trying
  std::string label;         // free text for the report's heading: an order or ticket number
  LANECHECK_FIELDS(url, token, ca_file, upload_time, label)
};

struct Waiver {
  std::string code;        // a finding code
  std::string part = "*";  // a glob over the finding's part and its part ids
  std::string reason;
  LANECHECK_FIELDS(code, part, reason)
  bool operator==(const Waiver&) const = default;
};

// Models and versions are globs.
struct ExpectSettings {
  std::optional<std::string> product;
  std::optional<std::string> profile;  // that the run must have used
  std::optional<int> sockets;
  std::optional<int> cores;
  std::optional<std::string> cpu_model;
  std::optional<std::string> bios_version;
  std::optional<Bytes> dram_size;
  std::optional<int> dimms;
  std::optional<int> dimm_speed;        // MT/s
  std::vector<std::string> dimm_parts;  // each DIMM has one of these part numbers
  std::optional<int> nics;
  std::optional<int> drives;
  std::optional<int> gpus;
  std::vector<std::string> gpu_slots;  // PCI addresses or slot labels that must hold a GPU
  std::optional<std::string> gpu_model;
  std::optional<Bytes> gpu_memory;
  std::optional<std::string> gpu_vbios;
  std::optional<bool> gpu_ecc;
  std::optional<int> gpu_power_limit;    // watts
  std::optional<double> gpu_link_speed;  // GT/s
  std::optional<int> gpu_link_width;
  std::optional<int> nvlinks;  // up, on each GPU
  std::optional<std::string> driver_version;
  std::optional<int> cxl_devices;
  std::optional<Bytes> cxl_size;  // volatile, all devices together
  std::optional<std::string> cxl_firmware;
  std::optional<double> cxl_link_speed;
  std::optional<int> cxl_link_width;
  std::map<std::string, double> floors;    // cell pattern to GB/s
  std::map<std::string, double> ceilings;  // cell pattern to ns
  std::vector<Waiver> waivers;
  LANECHECK_FIELDS(product, profile, sockets, cores, cpu_model, bios_version, dram_size, dimms, dimm_speed,
                   dimm_parts, nics, drives, gpus, gpu_slots, gpu_model, gpu_memory, gpu_vbios, gpu_ecc,
                   gpu_power_limit, gpu_link_speed, gpu_link_width, nvlinks, driver_version, cxl_devices,
                   cxl_size, cxl_firmware, cxl_link_speed, cxl_link_width, floors, ceilings, waivers)
  bool operator==(const ExpectSettings&) const = default;
};

struct Settings {
  RunSettings run;
  CxlSettings cxl;
  RdmaSettings rdma;
  ReportSettings report;
  ExpectSettings expect;
  LANECHECK_FIELDS(run, cxl, rdma, report, expect)
};

}  // namespace lanecheck
