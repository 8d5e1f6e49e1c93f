#include <fmt/ranges.h>

#include "render/render.hpp"
#include "render/view/words.hpp"

namespace lanecheck {

const std::vector<Format>& formats() {
  static const std::vector<Format> all{
      {.name = "text", .file_name = "report.txt", .render = render_text},
      {.name = "html", .file_name = "report.html", .render = render_html},
      {.name = "csv", .file_name = "report.csv", .render = render_csv},
      {.name = "junit", .file_name = "report.junit.xml", .render = render_junit},
      {.name = "ocp", .file_name = "report.ocp.jsonl", .render = render_ocp},
      {.name = "prometheus", .file_name = "report.prom", .render = render_prometheus},
      {.name = "vendor", .file_name = "report.vendor.html", .render = render_vendor_pages},
  };
  return all;
}

std::string format_names() { return fmt::to_string(fmt::join(transformed(formats(), &Format::name), ", ")); }

}  // namespace lanecheck
