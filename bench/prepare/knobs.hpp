#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/files.hpp"

namespace lanecheck {

// Kernel settings in sysfs, each put back as it was found. Failures are given as messages: empty is success.
class Knobs {
 public:
  explicit Knobs(fs::path root) : root_(std::move(root)) {}

  // Empty if it cannot be read.
  std::string get(const std::string& file) const;
  std::string set(const std::string& file, const std::string& value);
  // For one that the kernel changes along with another.
  void remember(const std::string& file);
  // The last first. Gives the first failure.
  std::string restore();

 private:
  std::string write(const std::string& file, const std::string& value) const;

  fs::path root_;
  std::vector<std::pair<std::string, std::string>> found_;
};

}  // namespace lanecheck
