#pragma once

#include <map>
#include <string>

#include "fleet/fleet.hpp"

namespace lanecheck::fleet {

// Long tables are cut short, and say so.
std::string render_text(const Fleet& fleet);
std::string render_html(const Fleet& fleet);
// By file name. Nothing is cut.
std::map<std::string, std::string> render_csv_files(const Fleet& fleet);

}  // namespace lanecheck::fleet
