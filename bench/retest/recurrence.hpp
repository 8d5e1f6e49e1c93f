// Signs that a fault is still there. Each gives a sentence, or nothing.
#pragma once

#include <string>

#include "retest/faults.hpp"
#include "retest/places.hpp"

namespace lanecheck::retesting {

// Where it was, whatever part is there now.
std::string recurs_in_place(const Places& places, const Fault& fault);

// On a suspect that is somewhere else now.
std::string recurs_elsewhere(const Places& places, const Fault& fault);

}  // namespace lanecheck::retesting
