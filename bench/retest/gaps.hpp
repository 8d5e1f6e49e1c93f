// Reasons why a fault that did not recur may be there all the same. Each gives a sentence, or nothing.
#pragma once

#include <string>

#include "retest/faults.hpp"
#include "retest/places.hpp"

namespace lanecheck::retesting {

// Of any kind, in the whole machine.
std::string parts_lost(const Places& places);
std::string suspect_gone(const Places& places, const Fault& fault);
std::string left_untested(const Places& places, const Fault& fault);

}  // namespace lanecheck::retesting
