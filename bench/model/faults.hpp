#pragma once

#include <cstdint>
#include <string>

#include "core/fields.hpp"
#include "model/server.hpp"

namespace lanecheck::model {

LANECHECK_ENUM(Fault, gpu_narrow_link, gpu_old_link, gpu_slow, gpu_memory_slow, gpu_throttled, gpu_lost,
               gpu_ecc, nvlink_down, nvlink_slow, uplink_narrow, uplink_slow, uplink_congested, link_errors,
               socket_link_slow, dimms_missing, dram_slow, expander_slow, expander_narrow_link,
               expander_poison, peer_corrupt)

// Plants a fault in a server with switches, NVLinks, two sockets and expanders. The seed picks the part and
// how bad it is. Gives the part's id, as a finding's part_ids should hold it.
std::string plant(Server& server, Fault fault, std::uint64_t seed);

}  // namespace lanecheck::model
