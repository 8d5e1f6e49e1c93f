#include "boot/boot.hpp"
#include "cli/commands.hpp"

namespace lanecheck {

int boot_command(const Arguments& /*arguments*/) { run_booted_image(); }

}  // namespace lanecheck
