// A report in the forms that people and other systems read. All are pure functions, which take any
// well-formed report and treat each string in it as untrusted.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/report.hpp"

namespace lanecheck {

struct Format {
  std::string_view name;       // for --format
  std::string_view file_name;  // beside report.json
  std::string (*render)(const Report&);
};

const std::vector<Format>& formats();
std::string format_names();  // "text, html, ..."

// Plain ASCII within 80 columns. The last line, and no other, holds "LANECHECK VERDICT:".
std::string render_text(const Report& report);
// The same rules, within 23 lines: with the cursor's line, one 80x24 screen. The gravest finding is first.
std::string render_summary(const Report& report);
// The text of `lanecheck survey`.
std::string render_inventory(const Inventory& inventory);

std::string render_html(const Report& report);
// A printed page for each FAIL.
std::string render_vendor_pages(const Report& report);
std::string render_csv(const Report& report);
std::string render_junit(const Report& report);
std::string render_ocp(const Report& report);
std::string render_prometheus(const Report& report);

}  // namespace lanecheck
