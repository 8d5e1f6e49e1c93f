// What the [rdma] settings mean for this machine. Pure, but for local_addresses.
#pragma once

#include "plan/plan.hpp"

namespace lanecheck {

struct LocalAddress {
  std::string interface;
  std::string address;  // a MAC or an IP address, spelt as in a PairEnd
};

std::vector<LocalAddress> local_addresses();

// Its parts in the pairs, in their order. Every machine of a rack keeps to that order, so none waits for one
// that is waiting for it.
std::vector<Meeting> find_meetings(const Inventory& inventory, const RdmaSettings& settings,
                                   const std::vector<LocalAddress>& here);

// What keeps RDMA from being tested as the settings ask is added to `incidents`. On an installed system a run
// is only ever the near end.
Brief make_brief(const Inventory& inventory, const Profile& profile, const Settings& settings,
                 const RunInfo& run, const std::vector<LocalAddress>& here, std::vector<Incident>& incidents);

// For a meeting that leaves no cell to tell of it, as at the far end.
Incident account_of_meeting(const Meeting& meeting, const Measurement& outcome);

}  // namespace lanecheck
