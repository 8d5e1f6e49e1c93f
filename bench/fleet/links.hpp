// From fleet.html to each machine's report.
#pragma once

#include <map>
#include <string>

#include "fleet/fleet.hpp"

namespace lanecheck::fleet {

// The links are relative, so they hold when the page and the reports are moved or served together.
class ReportLinks {
 public:
  ReportLinks(const Fleet& fleet, const fs::path& page_folder);

  // The markup as a link to the report of the machine of that name, if it has one.
  std::string to_machine(const std::string& name, const std::string& markup) const;

 private:
  std::map<std::string, std::string> urls_;
};

}  // namespace lanecheck::fleet
