// One file of the evidence, and the two ways to get one. Neither throws, nor exceeds its limits.
#pragma once

#include <string>
#include <vector>

#include "core/files.hpp"

namespace lanecheck {

struct Exhibit {
  std::string name;
  std::string source;  // a command or a path
  std::string bytes;
  std::string trouble;  // why it is missing or not whole
};

// What the command prints, also where it fails, or has to be ended for its time, its size or a stop signal.
Exhibit output_of(std::string name, const std::vector<std::string>& command, double seconds, Bytes limit);

// The last lines of a log.
Exhibit end_of_log(std::string name, const fs::path& log, Bytes limit);

}  // namespace lanecheck
