#include "render/render.hpp"

namespace lanecheck {

const std::vector<Format>& formats() {
  static const std::vector<Format> all{
      {.name = "text", .file_name = "report.txt", .render = render_text},
  };
  return all;
}

}  // namespace lanecheck
