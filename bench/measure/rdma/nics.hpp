// What the tests need of the machine's RDMA ports. Errors are CellFailure.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/job.hpp"
#include "measure/host/mapping.hpp"

namespace lanecheck {

// All that one end tells the other, so that it can reach its queues and its buffer.
struct Grant {
  std::vector<std::string> gids;  // as IPv6 addresses
  std::uint16_t lid = 0;
  int mtu = 0;  // bytes
  std::uint8_t reads_in_flight = 0;
  std::vector<std::uint32_t> queues;
  std::uint32_t first_packet = 0;
  std::uint64_t address = 0;
  std::uint32_t key = 0;
  LANECHECK_FIELDS(gids, lid, mtu, reads_in_flight, queues, first_packet, address, key)
};

// What the other end may do with the buffer.
enum class Rights { none, read, read_and_write };

struct EndpointPlan {
  VerbsPort port;
  std::size_t queues = 1;
  std::size_t depth = 1;    // transfers in flight on each
  bool link_local = false;  // no address that would need a route
  Span memory;
  int dma_buf = -1;  // where the memory is a GPU's
  Rights rights = Rights::none;
};

// Between offsets in the two buffers. A flushed write has reached the other's memory when it completes.
struct Transfer {
  enum class Kind { read, write, flushed_write };
  Kind kind = Kind::read;
  Bytes own = 0;
  Bytes other = 0;
  Bytes bytes = 0;
};

inline constexpr Bytes flush_bytes = 8;  // read back from the end of a write

// Queues on one port, and one registered buffer. They share a protection domain with nothing else, and
// nothing of them is left when it is gone. Different queues may be used from different threads.
class Endpoint {
 public:
  virtual ~Endpoint() = default;
  virtual Grant grant() const = 0;
  virtual void connect(const Grant& other) = 0;
  virtual void post(std::size_t queue, const Transfer& transfer) = 0;
  // How many have completed since the last time.
  virtual std::size_t poll(std::size_t queue) = 0;
  virtual bool is_active() const = 0;
  virtual std::optional<double> rate_gbit_s() const = 0;
};

class Nics {
 public:
  virtual ~Nics() = default;
  virtual std::unique_ptr<Endpoint> open(const EndpointPlan& plan) = 0;
};

// Loads libibverbs when it is first used.
std::unique_ptr<Nics> verbs_nics();

}  // namespace lanecheck
