#pragma once

namespace lanecheck {

// Gives the exit code.
int run_command_line(int argc, char** argv);

}  // namespace lanecheck
