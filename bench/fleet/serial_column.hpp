// Where the serial numbers are in a roster: by those that machines reported, or else by a heading.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "fleet/sheet.hpp"

namespace lanecheck::fleet {

// Each as serial_key gives it.
struct Reported {
  std::set<std::string> first_names;  // what each machine goes by: mostly its serial number
  std::set<std::string> all_names;
};

struct SerialColumn {
  Sheet sheet;
  std::size_t index = 0;
  std::optional<std::size_t> header;  // its row
  std::size_t first_row = 0;          // below any title and header
  std::set<std::size_t> lengths;      // of the keys in it that were reported

  // Such as a title, a total or a signature. In doubt it is a serial number, whose absence gets noticed.
  bool holds_words(std::size_t row) const;
};

// Throws InputError, which does not name the file.
SerialColumn find_serial_column(std::string_view text, const Reported& reported);

bool is_serial_heading(std::string_view cell);
std::size_t count_filled(const std::vector<std::string>& row);

}  // namespace lanecheck::fleet
