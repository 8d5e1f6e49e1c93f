// The image's network, which stays down until a transfer needs it.
#pragma once

#include <string>

#include "deliver/upload.hpp"

namespace lanecheck {

// Brings the network up for this server. If the clock is earlier than the image, it is then set from the
// site's time servers or from that server, since no certificate could be checked otherwise.
decltype(TransferHooks::connect) connection_to(const std::string& url, const Say& say);

bool clock_is_before_the_image();

// How the clock was set. Empty if it was not.
std::string clock_setting();

// Nothing renews a lease, so after a long run the next connection has to ask for a new one.
void forget_old_leases(double seconds_held);

}  // namespace lanecheck
