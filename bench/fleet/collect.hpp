#pragma once

#include <string>
#include <vector>

#include "fleet/digest.hpp"

namespace lanecheck::fleet {

struct Collection {
  std::vector<Digest> digests;          // in the order given; within a folder, by path
  std::vector<std::string> unreadable;  // each names its file and the reason
};

// Reads each file given, and every .json file at any depth under each folder, on several threads.
Collection collect(const std::vector<fs::path>& inputs, CellNames& names);

}  // namespace lanecheck::fleet
