#pragma once

#include "cli/commands.hpp"
#include "settings/settings.hpp"

namespace lanecheck {

// The --config file, overridden by the other flags.
inline Settings chosen_settings(const Arguments& arguments) {
  Settings settings = arguments.config.empty() ? Settings{} : load_settings(arguments.config);
  if (!arguments.profile.empty()) settings.run.profile = arguments.profile;
  if (!arguments.only.empty()) settings.run.only = arguments.only;
  settings.run.strict = settings.run.strict || arguments.strict;
  return settings;
}

}  // namespace lanecheck
