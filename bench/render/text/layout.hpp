// Text for a terminal or a serial console. Whatever goes in, each line that comes out is printable ASCII
// within 80 columns, and none can be taken for the verdict line.
#pragma once

#include <string>
#include <string_view>

#include "core/report.hpp"
#include "render/view/table.hpp"

namespace lanecheck::console {

inline constexpr std::size_t columns = 80;

// One line, cut with "..." if it is too long.
std::string line(std::string_view text);
// Wrapped at spaces. `label` starts the first line, and the others are indented as far.
std::string paragraph(std::string_view label, std::string_view text);
// A blank line, then the title in a rule.
std::string heading(std::string_view title);
// Laid-out text under a heading; nothing where there is no text.
std::string section(std::string_view title, const std::string& body);
// With its title and note; nothing where there are no rows. A long last column wraps; columns that do not
// fit go on in a further block, beside the first column again.
std::string table(const Table& content);

std::string verdict_line(Verdict verdict);

}  // namespace lanecheck::console
