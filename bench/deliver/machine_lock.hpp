#pragma once

#include <cstdlib>

#include "core/lock.hpp"
#include "deliver/output_folder.hpp"

namespace lanecheck {

// Two runs would spoil each other's figures, and undo each other's changes. Every user can open this folder,
// so the lock needs no file of its own. Throws InputError.
inline Descriptor claim_the_machine() {
  const char* chosen = std::getenv("LANECHECK_LOCK");
  return lock_or_refuse(chosen != nullptr && is_taken(chosen) ? chosen : "/sys/devices/system/cpu",
                        "another lanecheck is testing this machine");
}

}  // namespace lanecheck
