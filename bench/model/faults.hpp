#pragma once

#include <cstdint>
#include <string>

#include "core/fields.hpp"
#include "model/server.hpp"

namespace lanecheck::model {

LANECHECK_ENUM(Fault, gpu_narrow_link, gpu_old_link, gpu_slow, gpu_memory_slow, gpu_throttled, gpu_lost,
               gpu_ecc, nvlink_down, nvlink_slow, uplink_narrow, uplink_slow, uplink_congested, link_errors,
               socket_link_slow, dimms_missing, dram_slow, expander_slow, expander_narrow_link,
               expander_poison, peer_corrupt, gpu_hot, gpu_arithmetic_slow, gpu_miscalculates, hbm_bad_word,
               supply_sagging, dimm_bad, nic_slow, port_flapping, nic_uplink_narrow, cable_slow)

// Small things that are worth a finding or a note, and cost little speed or none.
LANECHECK_ENUM(Blemish, few_replays, warm_cpu, warm_gpu, power_capped, low_power_limit, one_nvlink_down,
               smaller_dimms, slower_dimms, corrected_dram_error)

// The seed picks the part and how bad it is; one seed always picks the same GPU, socket and expander. Gives
// the part's id, as a finding's part_ids should hold it, or nothing if the server has no such part.
std::string plant(Server& server, Fault fault, std::uint64_t seed);
std::string plant(Server& server, Blemish blemish, std::uint64_t seed);

}  // namespace lanecheck::model
