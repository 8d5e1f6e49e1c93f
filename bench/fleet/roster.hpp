// The delivery note: the machines that should have reported.
#pragma once

#include <string>
#include <vector>

#include "core/files.hpp"
#include "fleet/serial_column.hpp"

namespace lanecheck::fleet {

struct RosterEntry {
  std::size_t row = 0;              // from 1, as a spreadsheet shows it
  std::string serial;               // as typed
  std::vector<std::string> values;  // of the further columns
};

struct Roster {
  std::vector<std::string> columns;  // the headings of the further ones
  std::vector<RosterEntry> entries;
  std::vector<std::size_t> rows_without_serial;
  std::vector<std::size_t> repeated_rows;  // the same as an earlier one in every cell
};

// Both throw InputError, which names the file.
std::string read_roster_text(const fs::path& file);
Roster parse_roster(std::string_view text, const std::string& file_name, const Reported& reported);

}  // namespace lanecheck::fleet
