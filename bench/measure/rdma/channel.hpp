// Messages that only somebody who knows the key can have sent. Each end opens with a random number. Each
// message then carries an HMAC-SHA256, under the key, of both numbers, its direction, its place in the
// conversation and its text. So the key never travels, and no message can be changed or played again.
#pragma once

#include <cstdint>

#include "measure/rdma/sockets.hpp"

namespace lanecheck {

class Channel {
 public:
  enum class End : char { near = 'N', far = 'F' };

  static constexpr double patience_seconds = 30;  // for each message
  static constexpr std::size_t longest_message = 512 * KiB;

  // Everything here throws CellFailure: `wrong_key`, or else `partner_lost`.
  Channel(Socket socket, std::string key, End end);

  void send(std::string_view text);
  // Nothing, if the other end has closed. Text is given only once it is known to be the other end's.
  std::optional<std::string> receive();

 private:
  // Until the near end has shown that it knows the key, the far end waits less for it, and takes less.
  bool is_wary() const { return end_ == End::far && received_ == 0; }
  double patience() const;
  std::string seal_of(End sender, std::uint64_t place, std::string_view text) const;

  Socket socket_;
  std::string key_;
  End end_;
  std::string greetings_;  // the near end's, then the far end's
  std::uint64_t sent_ = 0;
  std::uint64_t received_ = 0;
};

}  // namespace lanecheck
