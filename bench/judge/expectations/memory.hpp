// What a target's channels, links and advertised figures allow.
#pragma once

#include "judge/expectations/expectations.hpp"

namespace lanecheck::judging {

// The limit leaves no room for caches. Nothing is expected of memory whose make-up is unknown.
Physics memory_bandwidth(const Report& report, const Links& links, const Target& target, Traffic traffic);

// What is expected of traffic that has to pass both.
Expectation narrower(Expectation a, Expectation b);

}  // namespace lanecheck::judging
