// The routes that the GPU tests' names stand for.
#pragma once

#include "measure/cells/cells.hpp"
#include "measure/gpu/transfer.hpp"

namespace lanecheck {

inline Mover named_mover(const Job& job) {
  return is_variant(job, "sm") ? Mover::kernel : Mover::copy_engine;
}

inline Route named_route(Workbench& bench, const Job& job, std::size_t seat = 0) {
  return host_route(bench, job, is_variant(job, "d2h") ? Direction::to_host : Direction::to_gpu,
                    named_mover(job), seat);
}

// Without peer access the driver would copy through host memory, which is not the path in the cell's name.
inline void connect_peers(Workbench& bench, const Job& job) {
  const auto& pair = job.gpu_addresses;
  if (!bench.gpus().connect(pair.at(0), pair.at(1)) || !bench.gpus().connect(pair[1], pair[0])) {
    throw CellFailure(Cause::no_peer_access,
                      "the driver offers no peer access between " + pair[0] + " and " + pair[1]);
  }
}

}  // namespace lanecheck
