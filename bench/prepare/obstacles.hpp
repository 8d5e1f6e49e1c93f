#pragma once

#include "prepare/layout.hpp"

namespace lanecheck {

// What keeps the settings from being carried out, as far as it shows before anything is tried. Pure.
std::vector<Incident> find_obstacles(const Inventory& found, const Policy& policy, const Layouts& layouts);

}  // namespace lanecheck
