// A small two-socket server, written out as Linux would show it.
#pragma once

#include <fmt/core.h>

#include <map>

#include "core/topology.hpp"
#include "survey/survey.hpp"
#include "testing/files.hpp"

namespace lanecheck::testing {

inline const std::string root_port = "0000:10:01.0";
inline const std::string uplink = "0000:11:00.0";
inline const std::string port_0 = "0000:12:00.0";
inline const std::string port_1 = "0000:12:01.0";
inline const std::string gpu_0 = "0000:13:00.0";
inline const std::string gpu_1 = "0000:14:00.0";

// Nodes 0 and 1 have two cores of two threads each, and node 4 has only memory. Two GPUs share a switch.
class FakeSysfs : public TemporaryFolder {
 public:
  FakeSysfs() {
    write("sys/devices/system/cpu/online", "0-7\n");
    for (int cpu = 0; cpu < 8; ++cpu) add_cpu(cpu);
    add_node(0, "0-1,4-5", "10 21 14");
    add_node(1, "2-3,6-7", "21 10 24");
    add_node(4, "", "14 24 10");
    add_pci(root_port, "", "0x8086", "0x060400");
    add_pci(uplink, root_port, "0x1000", "0x060400");
    add_pci(port_0, uplink, "0x1000", "0x060400");
    add_pci(port_1, uplink, "0x1000", "0x060400");
    add_pci(gpu_0, port_0, "0x10de", "0x030200");
    add_pci(gpu_1, port_1, "0x10de", "0x030200");
  }

  Inventory survey() const { return lanecheck::survey({.root = path()}); }

  void link(const fs::path& relative, const fs::path& target) const {
    fs::create_directories((path() / relative).parent_path());
    fs::create_symlink(target, path() / relative);
  }

  // By renaming, since the monitor may be reading it.
  void write_pci(const std::string& address, const std::string& name, std::string_view content) const {
    fs::rename(write("next", content), path() / pci_folders_.at(address) / name);
  }

  void set_link(const std::string& address, const char* speed, const char* width) const {
    write_pci(address, "current_link_speed", speed);
    write_pci(address, "current_link_width", width);
  }

  void bind(const std::string& address, const std::string& driver, const fs::path& child = "") const {
    link(pci_folders_.at(address) / child / "driver", "../../bus/pci/drivers/" + driver);
  }

  void set_correctable_errors(const std::string& address, int count) const {
    write_pci(address, "aer_dev_correctable", fmt::format("RxErr {0}\nBadTLP 0\nTOTAL_ERR_COR {0}\n", count));
  }

  fs::path add_card(const std::string& address, const std::string& parent, const char* vendor,
                    const char* code) {
    add_pci(address, parent, vendor, code);
    return pci_folders_.at(address);
  }

 private:
  void add_cpu(int cpu) const {
    const fs::path folder = fmt::format("sys/devices/system/cpu/cpu{}", cpu);
    const std::string siblings = fmt::format("{},{}\n", cpu % 4, cpu % 4 + 4);
    const int socket = cpu % 4 / 2;
    write(folder / "topology/thread_siblings_list", siblings);
    write(folder / "topology/physical_package_id", std::to_string(socket));
    for (const int level : {1, 2, 3}) {
      const fs::path cache = folder / fmt::format("cache/index{}", level);
      write(cache / "level", std::to_string(level));
      write(cache / "size", level == 3 ? "30720K\n" : "2048K\n");
      write(cache / "shared_cpu_list", level < 3 ? siblings : socket == 0 ? "0-1,4-5\n" : "2-3,6-7\n");
    }
  }

  void add_node(int id, const char* cpus, const char* distances) const {
    const fs::path folder = "sys/devices/system/node/" + node_name(id);
    write(folder / "cpulist", cpus);
    write(folder / "distance", distances);
    write(folder / "meminfo", fmt::format("Node {0} MemTotal:  16777216 kB\nNode {0} MemFree:   8388608 kB\n"
                                          "Node {0} Inactive(file): 1048576 kB\n",
                                          id));
  }

  void add_pci(const std::string& address, const std::string& parent, const char* vendor, const char* code) {
    const fs::path folder = (parent.empty() ? "sys/devices/pci0000:10" : pci_folders_.at(parent)) / address;
    pci_folders_[address] = folder;
    link("sys/bus/pci/devices/" + address, "../../../.." / folder);
    write(folder / "vendor", vendor);
    write(folder / "device", "0x2330");
    write(folder / "class", code);
    write(folder / "numa_node", "1");
    write(folder / "max_link_speed", "32.0 GT/s PCIe");
    write(folder / "max_link_width", "16");
    set_link(address, "32.0 GT/s PCIe", "16");
    set_correctable_errors(address, 0);
  }

  std::map<std::string, fs::path> pci_folders_;
};

}  // namespace lanecheck::testing
