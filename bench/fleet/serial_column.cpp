#include "fleet/serial_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/error.hpp"
#include "core/text.hpp"
#include "fleet/names.hpp"

namespace lanecheck::fleet {
namespace {

auto count_digits(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return std::isdigit(c) != 0; });
}

// What speaks for one column.
struct Candidate {
  std::size_t index = 0;
  std::set<std::string> matches;
  std::size_t first_name_matches = 0;
  std::optional<std::size_t> first_match;  // its row
  std::optional<std::size_t> heading;      // the row that calls it a serial number

  auto merit() const { return std::tuple(first_name_matches, matches.size(), heading.has_value()); }
};

Candidate examine_column(const Sheet& sheet, std::size_t index, const Reported& reported) {
  Candidate column{index};
  for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
    const std::string& cell = sheet.rows[row][index];
    if (const std::string key = serial_key(cell); reported.all_names.contains(key)) {
      if (!column.first_match) column.first_match = row;
      if (column.matches.insert(key).second && reported.first_names.contains(key))
        ++column.first_name_matches;
    } else if (!column.first_match && is_serial_heading(cell) &&
               (!column.heading ||
                count_filled(sheet.rows[row]) > count_filled(sheet.rows[*column.heading]))) {
      column.heading = row;
    }
  }
  return column;
}

// The text as one separator divides it.
struct Division {
  Sheet sheet;
  std::vector<Candidate> columns;  // the best first
  std::size_t cells = 0;

  auto merit() const { return std::pair(columns.empty() ? Candidate().merit() : columns[0].merit(), cells); }
};

Division divide(std::string_view text, char separator, const Reported& reported) {
  Division division{read_sheet(text, separator)};
  const auto& rows = division.sheet.rows;
  for (const auto& row : rows) division.cells += count_filled(row);
  std::size_t widest_header = 0;
  for (std::size_t index = 0; index < division.sheet.width(); ++index) {
    const Candidate& column = division.columns.emplace_back(examine_column(division.sheet, index, reported));
    if (column.heading) widest_header = std::max(widest_header, count_filled(rows[*column.heading]));
  }
  // A title may speak of serial numbers too, and is narrower than the rows below it.
  for (auto& column : division.columns) {
    if (!column.heading) continue;
    const std::size_t width = count_filled(rows[*column.heading]);
    if (width < widest_header ||
        (width == 1 && column.first_match && count_filled(rows[*column.first_match]) > 1))
      column.heading.reset();
  }
  std::ranges::stable_sort(division.columns, std::greater(), &Candidate::merit);
  return division;
}

[[noreturn]] void cannot_tell(const std::string& why) {
  throw InputError(fmt::format(
      "cannot tell which column holds the serial numbers: {}. Head that column, and no other, \"Serial\"",
      why));
}

const Candidate& choose_column(const Division& division, const Reported& reported) {
  const Candidate& best = division.columns[0];
  if (best.matches.empty() && !best.heading)
    cannot_tell("no heading says so, and none holds that of a machine that reported");
  for (const Candidate& other : division.columns | std::views::drop(1)) {
    const auto both = [&] {
      return fmt::format("it could be column {} or {}", std::min(best.index, other.index) + 1,
                         std::max(best.index, other.index) + 1);
    };
    const bool has_other_machines = std::ranges::any_of(other.matches, [&](const std::string& key) {
      return reported.first_names.contains(key) && !best.matches.contains(key);
    });
    const bool is_slight = 2 * best.matches.size() < reported.first_names.size() || best.matches.empty();
    if (has_other_machines && (other.heading || !best.heading)) cannot_tell(both());
    if (other.heading && (best.matches.empty() || (!best.heading && is_slight))) cannot_tell(both());
  }
  return best;
}

// Where no heading names the column, the title ends at the first row that is as wide as a machine's.
void find_unnamed_start(SerialColumn& column, std::size_t first_match) {
  const auto& rows = column.sheet.rows;
  std::size_t row = 0;
  const auto is_title = [&] {
    return column.holds_words(row) &&
           (count_filled(rows[row]) < count_filled(rows[first_match]) ||
            count_digits(rows[row][column.index]) > 0 || rows[row][column.index].empty());
  };
  while (row < first_match && is_title()) ++row;
  if (row < first_match && column.holds_words(row)) column.header = row++;
  column.first_row = row;
}

}  // namespace

bool is_serial_heading(std::string_view cell) {
  const std::string key = serial_key(cell);
  const auto mentions = [&](const char* word) { return key.find(word) != std::string::npos; };
  // The key has no accented letters, so "srie" is the French and Portuguese word.
  constexpr std::array words{"serial", "serie", "srie", "servicetag"};
  const bool is_short_form = key == "sn" || key == "snr" ||
                             lower_case(cell).find("s/n") != std::string::npos ||
                             glob_matches("*[ _]sn", lower_case(cell));
  return count_digits(key) <= 1 && !mentions("series") &&
         (is_short_form || std::ranges::any_of(words, mentions));
}

std::size_t count_filled(const std::vector<std::string>& row) {
  return row.size() - static_cast<std::size_t>(std::ranges::count(row, ""));
}

bool SerialColumn::holds_words(std::size_t row) const {
  const std::string& cell = sheet.rows[row][index];
  const std::string key = serial_key(cell);
  const bool has_digit = count_digits(cell) > 0;
  if (key.empty() || key.starts_with("total") || cell.find(": ") != std::string::npos) return true;
  const bool has_small_letter =
      std::ranges::any_of(cell, [](unsigned char c) { return std::islower(c) != 0; });
  if (lengths.contains(key.size()) && (has_digit || !has_small_letter)) return false;
  return !has_digit || (has_small_letter && std::ranges::count(cell, ' ') >= 2);
}

SerialColumn find_serial_column(std::string_view text, const Reported& reported) {
  Division best = divide(text, ',', reported);
  for (const char separator : {';', '\t', '|'}) {
    if (text.find(separator) == std::string_view::npos) continue;
    if (Division other = divide(text, separator, reported); other.merit() > best.merit())
      best = std::move(other);
  }
  if (best.columns.empty()) throw InputError("it is empty");
  if (best.sheet.open_quote)
    throw InputError("a cell that begins with a quotation mark lacks the closing one");
  const Candidate& chosen = choose_column(best, reported);
  SerialColumn column{std::move(best.sheet), chosen.index, chosen.heading};
  for (const auto& key : chosen.matches) column.lengths.insert(key.size());
  if (chosen.heading) {
    column.first_row = *chosen.heading + 1;
  } else {
    find_unnamed_start(column, *chosen.first_match);
  }
  return column;
}

}  // namespace lanecheck::fleet
