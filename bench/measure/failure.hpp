#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/result.hpp"

namespace lanecheck {

// Ends a cell without a figure.
struct CellFailure : std::runtime_error {
  CellFailure(Cause why, const std::string& reason, std::map<std::string, std::string> facts = {})
      : std::runtime_error(reason), cause(why), details(std::move(facts)) {}

  Cause cause;
  std::map<std::string, std::string> details;
  std::map<std::string, double> metrics;
};

}  // namespace lanecheck
