// The near end's side of the conversation. Errors are CellFailure.
#pragma once

#include "measure/rdma/responder.hpp"
#include "measure/rdma/sockets.hpp"

namespace lanecheck {

// Tries until the far end is ready, or the time is up. From then on it serves nobody else.
Offer greet_partner(const Rendezvous& rendezvous, const Tick& tick);
// Lets it go on with its own work. One that does not hear this gives up by itself.
void leave_partner(const Rendezvous& rendezvous);

std::unique_ptr<Responder> respond_from_partner(const RdmaJob& job, const std::string& memory,
                                                const Exposure& exposure, Tick tick);

}  // namespace lanecheck
