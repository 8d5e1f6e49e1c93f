// Untrusted strings, made harmless. For a terminal, use text/layout.hpp.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanecheck {

// One line of valid UTF-8. Tabs and line ends become spaces; invalid bytes, other control codes and
// the marks that reorder text become U+FFFD.
std::string clean_text(std::string_view text);

// Clean text for HTML, SVG or XML: as content, or inside either kind of quotes.
std::string escape_markup(std::string_view text);

// One RFC 4180 record with its CRLF. A field that a spreadsheet would run as a formula gets a leading
// apostrophe; a plain number, negative or not, stays as it is.
std::string csv_row(const std::vector<std::string>& fields);

}  // namespace lanecheck
