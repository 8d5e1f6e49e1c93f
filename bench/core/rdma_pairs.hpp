// Who tests whom over RDMA, as rdma.pairs says it.
#pragma once

#include <string>
#include <vector>

#include "core/fields.hpp"

namespace lanecheck {

inline constexpr int default_rdma_port = 18620;

// The network port through which a machine talks to its partner.
struct PairEnd {
  std::string address;  // a MAC in lower case with colons, or an IP address
  int port = default_rdma_port;
  bool is_mac = false;
  LANECHECK_FIELDS(address, port, is_mac)
  bool operator==(const PairEnd&) const = default;

  std::string name() const;
};

struct RdmaPair {
  PairEnd near;  // it plans and judges
  PairEnd far;   // it offers its memory
  LANECHECK_FIELDS(near, far)

  std::string name() const { return near.name() + " -> " + far.name(); }
};

// "A -> B" is one pair, and "A <-> B" is two. Throws InputError, which says what the list should be.
std::vector<RdmaPair> read_pairs(const std::vector<std::string>& typed);

}  // namespace lanecheck
