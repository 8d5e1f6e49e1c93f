// What a modelled server is made of. Tests change these values to make any machine that they need.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/report.hpp"

namespace lanecheck::model {

struct Design {
  int sockets = 2;
  int channels = 8;  // on each socket, with one DIMM each
  int gpus = 8;
  int gpus_per_switch = 2;  // behind one x16 uplink; with 0 each has a root port of its own
  double gpu_speed_gts = 32;
  int nvlinks = 18;      // up, of each GPU's 18
  bool nvswitch = true;  // without one, NVLinks join gpu0 to gpu1, gpu2 to gpu3, ...
  int expanders = 2;     // Gen5 x8
  int nics = 0;  // 400 Gb/s on Gen5: one below each switch of GPUs, and the rest on switches of their own
  bool has_partner = false;      // a sound machine like itself, on every NIC
  bool virtual_machine = false;  // GPUs on the root bus and of no node, and no DIMM data
  std::uint64_t unit = 1;        // gives the serial numbers
};

struct GpuPhysics {
  // The share of the link's payload rate that each method reaches.
  double ce_h2d = 0.947;
  double ce_d2h = 0.96;
  double sm_h2d = 0.877;
  double sm_d2h = 0.913;
  // The share of its one-way rate that each direction keeps in duplex.
  double duplex_h2d = 0.81;
  double duplex_d2h = 0.92;
  double local = 0.88;  // of the peak of its own memory
  double nvlink = 0.857;
  double tensor = 0.9;  // of what mma.sync can do at its clock
  int sm_clock_mhz = 1980;
  int hotter_by_c = 0;  // at full power
  bool has_bad_word = false;
  bool miscalculates = false;
  std::vector<std::string> throttle;
};

// What the controller and the DIMMs behind it can do.
struct ExpanderPhysics {
  double read_gb_s = 18;
  double write_gb_s = 15;
  double latency_ns = 250;
};

// Each is below 1 where it loses speed without showing why.
struct NicPhysics {
  double efficiency = 1;
  double cable = 1;
};

// A link, by the address of its lower end.
struct LinkPhysics {
  double speed_gts = 0;  // under load; an idle GPU shows Gen1 in the inventory
  int width = 0;
  double efficiency = 1;         // below 1 for a link that loses time without showing why
  double efficiency_shared = 1;  // the same, only while several devices below it are busy
  double errors_per_second = 0;  // correctable, under load
};

struct Server {
  Inventory inventory;  // as the last phase leaves it
  std::map<std::string, LinkPhysics> links;
  std::vector<GpuPhysics> gpus;
  std::vector<NicPhysics> nics;
  RdmaSettings rdma;                                 // for a run whose settings ask for none
  std::map<std::string, ExpanderPhysics> expanders;  // by PCI address
  std::map<int, double> dram_efficiency;             // by node: the share of its channels' peak
  double socket_link_gb_s = 130;                     // each way
  double noise = 0.02;                               // standard deviation of an attempt's figure
  bool supply_sags = false;                          // when everything draws full power
  std::set<int> nodes_with_bad_words;
  Health health_before;
  Health health_after;
  std::vector<Incident> incidents;
  // Has the last word on each attempt, counted from 0.
  std::function<void(const Cell&, int attempt, Measurement&)> tamper;
};

Server build_server(const Design& design = {});

// The device of this address. It must exist.
PciDevice& pci_device(Server& server, const std::string& address);
// The address of the switch above a GPU, which names its uplink.
std::string uplink_of(const Server& server, int gpu);

}  // namespace lanecheck::model
