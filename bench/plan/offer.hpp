// The far end of a pair: what it offers, and the job that serves it.
#pragma once

#include "core/job.hpp"
#include "core/topology.hpp"

namespace lanecheck {

inline constexpr const char* serving_test = "rdma.serve";

// What an RDMA test may walk of this target's buffer.
Bytes rdma_span_of(const Target& target);
// The nearest GPU, if this port could reach its memory.
const Gpu* gpu_beside(const Inventory& inventory, const RdmaPort& port);
// The memory that holds the near end's buffer. Null only where there is no node.
const Target* memory_beside(const Inventory& inventory, const std::vector<Target>& targets,
                            const RdmaPort& port);

// Only memory that the run may write, so that nobody's data can be read from the network.
Offer offer_of(const Inventory& inventory, const std::vector<Target>& targets, const Meeting& meeting);
Job plan_serving(const Inventory& inventory, const std::vector<Target>& targets,
                 const Rendezvous& rendezvous);

}  // namespace lanecheck
