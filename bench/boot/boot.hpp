// The life of the booted image, from the first message to the end action.
#pragma once

namespace lanecheck {

// Throws InputError anywhere but in the booted image, since it mounts a disk, changes the machine and
// powers it off.
[[noreturn]] void run_booted_image();

}  // namespace lanecheck
