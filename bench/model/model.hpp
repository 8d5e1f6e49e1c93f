// A modelled server, for tests and samples. Its figures follow from the limits of its links, channels and
// expanders, with seeded noise; it knows none of judge's thresholds. No figure from here was measured.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/report.hpp"
#include "model/faults.hpp"
#include "model/server.hpp"
#include "run/run.hpp"

namespace lanecheck::model {

// Takes the server through the real run loop, in modelled time. The seed also gives the run's id.
Report run(const Server& server, const Settings& settings = {}, std::uint64_t seed = 1,
           const std::vector<RunObserver*>& observers = {});

// `healthy`, `vm`, `no_gpu`, `cluster` (with NICs and a partner), `interrupted`, `troubled` (several faults),
// and the name of each Fault.
std::vector<std::string> scenario_names();

// The default design in a scenario. The seed gives the serial numbers and the noise, and picks the faulty
// part. Throws InputError for an unknown scenario.
Report modelled_report(std::string_view scenario = "healthy", std::uint64_t seed = 1,
                       const Settings& settings = {});

}  // namespace lanecheck::model
