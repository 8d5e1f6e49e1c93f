#include <fmt/core.h>

#include "cli/commands.hpp"
#include "core/report_json.hpp"
#include "render/render.hpp"

namespace lanecheck {

int survey_command(const Arguments& arguments) {
  const bool saving = !arguments.save.empty();
  const Inventory inventory =
      saving ? survey_and_save(arguments.source, arguments.save) : survey(arguments.source);
  fmt::print("{}", arguments.json ? inventory_to_json(inventory) : render_inventory(inventory));
  if (saving) fmt::print(stderr, "Saved {}; replay it with survey --root.\n", arguments.save.string());
  return 0;
}

}  // namespace lanecheck
