// TCP between the two ends of a pair, with a limit on every wait. Errors are CellFailure.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/files.hpp"
#include "core/partner.hpp"

namespace lanecheck {

// Called several times a second during a wait. It may throw, to end the wait.
using Tick = std::function<void()>;

class Socket {
 public:
  Socket(Descriptor descriptor, Tick tick) : descriptor_(std::move(descriptor)), tick_(std::move(tick)) {}

  // To the meeting's far end. A MAC stands for the link-local IPv6 address that is derived from it.
  static Socket connect(const Meeting& meeting, double seconds, Tick tick);
  // On the far end's own address, or on every IPv4 address where no pair is named.
  static Socket listen(const Meeting& meeting, Tick tick);

  // Nothing, if nobody comes in this time.
  std::optional<Socket> accept(double seconds) const;
  void send(std::string_view bytes, double seconds) const;
  // Nothing, if the other end closes before the first byte.
  std::optional<std::string> receive(std::size_t size, double seconds) const;

 private:
  bool becomes_ready(short events, double seconds) const;

  Descriptor descriptor_;
  Tick tick_;
};

}  // namespace lanecheck
