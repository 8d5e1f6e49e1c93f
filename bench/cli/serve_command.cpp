#include "cli/commands.hpp"
#include "core/error.hpp"

namespace lanecheck {

int serve_command(const Arguments& arguments) {
  if (chosen_settings(arguments).rdma.key.empty()) throw InputError("set rdma.key in the file of --config");
  throw InputError("no RDMA port is active");
}

}  // namespace lanecheck
