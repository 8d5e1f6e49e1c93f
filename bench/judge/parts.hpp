// Parts of the machine, named as a technician finds them.
#pragma once

#include <string>
#include <vector>

#include "core/report.hpp"
#include "judge/links.hpp"

namespace lanecheck::judging {

struct Part {
  std::string label;
  std::vector<std::string> ids;
};

Part joined(const std::vector<Part>& parts, std::string_view separator);

Part machine_part();
Part run_part();
Part gpu_part(const Inventory& inventory, int index);
Part gpus_part(const Inventory& inventory, const std::vector<int>& indices);
// A GPU, a CXL device, a switch's uplink or anything else on the bus.
Part device_part(const Inventory& inventory, const Links& links, const std::string& address);
Part node_part(const Inventory& inventory, int id);
Part target_part(const Inventory& inventory, const Links& links, const Target& target);
Part socket_part(int socket);
// Between the sockets of these nodes.
Part socket_link_part(const Inventory& inventory, int node_a, int node_b);
// The GPUs, threads and memory of a cell.
Part cell_part(const Report& report, const Links& links, const Result& result);

int socket_of(const Inventory& inventory, int node);

// "a, b, c and 5 more"
std::string list_some(const std::vector<std::string>& items, std::size_t most = 8);
// "1 cell", "2 cells"
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace lanecheck::judging
