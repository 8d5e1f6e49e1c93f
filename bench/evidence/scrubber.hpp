// Takes secrets out of what other programs have logged.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/settings.hpp"

namespace lanecheck {

class Scrubber {
 public:
  // Both with their secrets.
  Scrubber(const Settings& settings, std::string_view kernel_command_line);

  std::string scrub(std::string_view text) const;

 private:
  struct Secret {
    std::string text;
    std::string shown;
  };
  void add(std::string_view text, std::string shown = "...");
  void add_if_distinctive(std::string_view text);
  void add_parts_of_url(std::string_view url);
  std::string scrub_line(std::string_view line) const;

  std::string public_command_line_;
  std::vector<Secret> secrets_;  // the longest first
};

}  // namespace lanecheck
