// The PCIe links above each card: what they can do, should do, and did under load.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/report.hpp"

namespace lanecheck {

struct Rate {
  double speed_gts = 0;
  int width = 0;

  bool known() const { return speed_gts > 0 && width > 0; }
  bool below(const Rate& other) const { return speed_gts < other.speed_gts || width < other.width; }
  double gb_s() const;  // each way, after encoding
  std::string text() const;
};

struct LinkState {
  const PciDevice* device = nullptr;  // the lower end, whose address names the link
  const PciDevice* port = nullptr;    // null where the upper end cannot be seen
  Rate device_best;
  Rate capable;                 // the lesser of the two ends
  Rate wanted;                  // by [expect]; zero where it does not say
  Rate should;                  // what it is judged against
  std::optional<Rate> running;  // absent where it was only seen idle
  int slot_width = 0;           // by SMBIOS
  int payload = 0;              // bytes
  std::vector<int> gpus;        // below it
  std::vector<std::string> expanders;
  std::vector<std::string> nics;  // only those that the run tests in hardware
  double port_gb_s = 0;           // the rate of their fastest port

  bool is_loaded() const { return !gpus.empty() || !expanders.empty() || !nics.empty(); }  // by any test
  // What the cards below could send through it, each by itself. A NIC needs no more than its port's rate.
  double useful_gb_s(const Rate& rate) const;
  const std::string& address() const { return device->address; }
  bool is_uplink() const { return device->role == PciRole::switch_upstream; }
  // Each way, at the rate it should have, less the packets' headers.
  double payload_gb_s(bool toward_host) const;
};

// The links with known figures from a device to the root complex, its own first.
struct Path {
  std::vector<const LinkState*> links;
  bool hidden = true;  // it goes on where we cannot see, as in a virtual machine

  const LinkState* narrowest() const;  // null where none is known
  double capable_gb_s() const;         // infinite where none is known
  double payload_gb_s() const;         // of the narrowest; zero where none is known
};

class Links {
 public:
  explicit Links(const Report& report);
  Links(const Links&) = delete;
  Links& operator=(const Links&) = delete;

  const Path& path(const std::string& address) const;
  const LinkState* find(const std::string& address) const;  // by its lower end
  const std::map<std::string, LinkState>& all() const { return links_; }
  bool share_a_switch(const std::string& address, const std::string& other) const;
  // "link runs at Gen5 x16, its uplink runs at Gen5 x8"
  std::string describe(const std::string& address) const;

 private:
  void add_path(const Report& report, const std::string& address, const Gpu* gpu, bool is_expander);
  void note_tested_nics(const Report& report);

  std::map<std::string, LinkState> links_;
  std::map<std::string, Path> paths_;
};

}  // namespace lanecheck
