// A spreadsheet, saved as text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanecheck::fleet {

struct Sheet {
  // Numbered as the spreadsheet does, so with the empty ones. All are equally wide, and no cell has blanks
  // round it.
  std::vector<std::vector<std::string>> rows;
  bool open_quote = false;  // a stray one may have swallowed rows

  std::size_t width() const { return rows.empty() ? 0 : rows[0].size(); }
};

// Throws InputError if it is too large to be a list of machines.
Sheet read_sheet(std::string_view text, char separator);

}  // namespace lanecheck::fleet
