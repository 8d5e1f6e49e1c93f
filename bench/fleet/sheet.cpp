#include "fleet/sheet.hpp"

#include <csv.h>

#include <algorithm>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/typed_text.hpp"

namespace lanecheck::fleet {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t most_cells = 4'000'000;

// Nothing if the options forbid the text.
std::optional<Rows> parse_rows(std::string_view text, char separator, int options) {
  const auto add_cell = [](void* bytes, std::size_t size, void* rows) {
    static_cast<Rows*>(rows)->back().emplace_back(trim({static_cast<const char*>(bytes), size}));
  };
  const auto end_row = [](int, void* rows) {
    auto& row = static_cast<Rows*>(rows)->back();
    while (!row.empty() && row.back().empty()) row.pop_back();
    static_cast<Rows*>(rows)->emplace_back();
  };
  Rows rows(1);
  csv_parser parser{};
  csv_init(&parser, static_cast<unsigned char>(options | CSV_REPALL_NL));
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_space_func(&parser,
                     [](unsigned char c) { return c == ' ' ? 1 : 0; });  // a tab may be the separator
  const bool is_whole =
      csv_parse(&parser, text.data(), text.size(), add_cell, end_row, &rows) == text.size() &&
      csv_fini(&parser, add_cell, end_row, &rows) == 0;
  csv_free(&parser);
  return is_whole ? std::optional(std::move(rows)) : std::nullopt;
}

}  // namespace

Sheet read_sheet(std::string_view text, char separator) {
  const std::string plain = with_plain_blanks(text);
  auto rows = parse_rows(plain, separator, CSV_STRICT | CSV_STRICT_FINI);
  const bool has_stray_quote = !rows;  // as in 19" rack, typed by hand
  if (has_stray_quote) rows = parse_rows(plain, separator, 0);
  Sheet sheet{rows ? std::move(*rows) : Rows(1)};
  while (!sheet.rows.empty() && sheet.rows.back().empty()) sheet.rows.pop_back();

  std::size_t width = 0;
  for (const auto& row : sheet.rows) width = std::max(width, row.size());
  if (width * sheet.rows.size() > most_cells) throw InputError("it has too many rows and columns");
  for (auto& row : sheet.rows) {
    const auto spans_lines = [](const std::string& cell) { return cell.find('\n') != std::string::npos; };
    sheet.open_quote = sheet.open_quote || (has_stray_quote && std::ranges::any_of(row, spans_lines));
    row.resize(width);
  }
  return sheet;
}

}  // namespace lanecheck::fleet
