// What two machines of a pair know of each other.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/memory.hpp"
#include "core/rdma_pairs.hpp"

namespace lanecheck {

// This machine's part in one pair.
struct Meeting {
  std::optional<RdmaPair> pair;  // absent for a far end that serves whoever knows the key
  bool is_near = false;
  std::string interface;           // through which the two talk
  std::vector<std::string> ports;  // that are tested, each against the partner's in the same place
  LANECHECK_FIELDS(pair, is_near, interface, ports)
};

struct OfferedMemory {
  std::string name;  // node0, dax@0000:0d:00.0 or gpu3
  MemoryKind kind = MemoryKind::unknown;
  bool is_dax = false;
  bool beside_nic = false;  // DRAM on the NIC's own node
  Bytes bytes = 0;          // that a test may walk
  LANECHECK_FIELDS(name, kind, is_dax, beside_nic, bytes)
};

struct OfferedPort {
  std::string name;
  std::optional<double> gb_s;  // what it and its PCIe route carry; absent for Soft-RoCE
  std::vector<OfferedMemory> memories;
  LANECHECK_FIELDS(name, gb_s, memories)
};

using Offer = std::vector<OfferedPort>;

// An RDMA test takes half of a buffer for each end, and no more than this, which fits any GPU's BAR.
inline constexpr Bytes largest_rdma_span = 128 * MiB;
inline constexpr int most_rdma_queues = 64;
inline constexpr std::size_t most_offered = 64;  // ports, and memories for each

}  // namespace lanecheck
