#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "deliver/machine_lock.hpp"
#include "run/run.hpp"

namespace lanecheck {

int serve_command(const Arguments& arguments) {
  const Settings settings = chosen_settings(arguments);
  const Descriptor machine = claim_the_machine();
  return serve_partners(settings, remark) ? 0 : exit_code(Verdict::INCOMPLETE, false);
}

}  // namespace lanecheck
