#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "run/run.hpp"

namespace lanecheck {

int serve_command(const Arguments& arguments) {
  return serve_partners(chosen_settings(arguments), remark) ? 0 : exit_code(Verdict::INCOMPLETE, false);
}

}  // namespace lanecheck
