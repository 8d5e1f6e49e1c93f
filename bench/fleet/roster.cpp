#include "fleet/roster.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/input.hpp"
#include "core/text.hpp"
#include "fleet/names.hpp"

namespace lanecheck::fleet {
namespace {

constexpr Bytes largest_roster = 16 * MiB;

// Those that hold a value for some machine.
std::vector<std::size_t> further_columns(const SerialColumn& serials,
                                         const std::vector<RosterEntry>& entries) {
  std::vector<std::size_t> columns;
  for (std::size_t index = 0; index < serials.sheet.width(); ++index) {
    const auto is_filled = [&](const RosterEntry& entry) {
      return !serials.sheet.rows[entry.row - 1][index].empty();
    };
    if (index != serials.index && std::ranges::any_of(entries, is_filled)) columns.push_back(index);
  }
  return columns;
}

// A machine whose serial number is still "TBD" is on the order all the same.
bool lists_a_machine(const SerialColumn& serials, std::size_t row, const Reported& reported) {
  const auto& cells = serials.sheet.rows[row];
  const std::string key = serial_key(cells[serials.index]);
  if (reported.all_names.contains(key) || !serials.holds_words(row)) return true;
  const bool is_in_another_script =
      std::ranges::any_of(cells[serials.index], [](unsigned char c) { return c > '\x7f'; });
  return (!key.empty() || is_in_another_script) && !key.starts_with("total") && count_filled(cells) > 1;
}

Roster roster_in(const SerialColumn& serials, const Reported& reported) {
  const auto& rows = serials.sheet.rows;
  Roster roster;
  std::set<std::vector<std::string>> seen;
  for (std::size_t row = serials.first_row; row < rows.size(); ++row) {
    const std::string& serial = rows[row][serials.index];
    const bool is_header_again = (serials.header && rows[row] == rows[*serials.header]) ||
                                 (is_serial_heading(serial) && serials.holds_words(row));
    if (count_filled(rows[row]) == 0 || is_header_again) continue;
    if (glob_matches("[0-9][.,]*E+[0-9]*", serial)) {
      throw InputError(
          fmt::format("row {}: the spreadsheet has rounded a serial number to {}. Format the column as "
                      "text, and enter the numbers again",
                      row + 1, printable(serial)));
    }
    auto gist = rows[row];
    gist[serials.index] = serial_key(serial);
    if (!lists_a_machine(serials, row, reported)) {
      roster.rows_without_serial.push_back(row + 1);
    } else if (!seen.insert(std::move(gist)).second && !serials.holds_words(row)) {
      roster.repeated_rows.push_back(row + 1);
    } else {
      roster.entries.push_back({row + 1, serial});
    }
  }
  if (roster.entries.empty()) throw InputError("it lists no serial number");
  for (const std::size_t index : further_columns(serials, roster.entries)) {
    const std::string heading = serials.header ? rows[*serials.header][index] : "";
    roster.columns.push_back(heading.empty() ? fmt::format("Column {}", index + 1) : heading);
    for (auto& entry : roster.entries) entry.values.push_back(rows[entry.row - 1][index]);
  }
  return roster;
}

}  // namespace

std::string read_roster_text(const fs::path& file) {
  std::string text = read_input(file, largest_roster);
  if (text.find('\0') != std::string::npos)
    throw InputError(file.string() + ": it is not text. Save the sheet as CSV UTF-8");
  return text;
}

Roster parse_roster(std::string_view text, const std::string& file_name, const Reported& reported) {
  try {
    return roster_in(find_serial_column(text, reported), reported);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file_name, error.what()));
  }
}

}  // namespace lanecheck::fleet
