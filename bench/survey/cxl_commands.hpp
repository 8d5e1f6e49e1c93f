// The allow-list: every `cxl` and `daxctl` command that the program can run.
#pragma once

#include <string>
#include <vector>

namespace lanecheck {

enum class CxlCommand {
  list,
  list_health,
  create_region,   // decoder, granularity, size, memdevs
  free_capacity,   // memdev: undoes a reservation that no region uses
  disable_region,  // region
  destroy_region,  // region
  use_as_devdax,   // dax device
  take_back,       // dax device: offlines its memory first
  use_as_ram,      // dax device
};

// The command's words. Throws std::invalid_argument unless each operand names one object of the right sort,
// so that an option or "all" cannot pass for one.
std::vector<std::string> command_line(CxlCommand command, const std::vector<std::string>& operands = {});

}  // namespace lanecheck
