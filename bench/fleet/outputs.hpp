#pragma once

#include <map>
#include <string>

#include "fleet/fleet.hpp"

namespace lanecheck::fleet {

// Long tables are cut short, and say so.
std::string render_text(const Fleet& fleet);
// `folder` is the full path of where the page will lie, for its links.
std::string render_html(const Fleet& fleet, const fs::path& folder = "/");
// By file name. Nothing is cut.
std::map<std::string, std::string> render_csv_files(const Fleet& fleet);

}  // namespace lanecheck::fleet
