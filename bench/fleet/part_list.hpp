// The parts that can be taken out of a machine, as parts.csv lists them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/report.hpp"

namespace lanecheck::fleet {

struct ListedPart {
  std::string_view kind;  // system, board, gpu, cxl, nvswitch, dimm, nic, drive or card
  std::string id;         // as in a finding's part_ids
  std::string label;
  std::string slot;
  std::string address;
  std::string model;
  std::string serial;  // as the part gives it
  std::string key;     // the same only for one and the same part; empty where the serial is a placeholder
};

std::vector<ListedPart> list_parts(const Report& report);

}  // namespace lanecheck::fleet
