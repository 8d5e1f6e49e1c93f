#include "measure/rdma/sockets.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <memory>

#include "core/clock.hpp"
#include "measure/failure.hpp"

namespace lanecheck {
namespace {

using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

[[noreturn]] void fail_on_socket(Cause cause, const std::string& doing, int error = errno) {
  throw CellFailure(cause, fmt::format("{}: {}", doing, std::generic_category().message(error)));
}

// The modified EUI-64 of RFC 4291.
std::string link_local_of(const std::string& mac) {
  const auto pair = [&](std::size_t byte) { return mac.substr(3 * byte, 2); };
  return fmt::format("fe80::{:02x}{}:{}ff:fe{}:{}{}", std::stoi(pair(0), nullptr, 16) ^ 2, pair(1), pair(2),
                     pair(3), pair(4), pair(5));
}

Addresses far_address(const Meeting& meeting) {
  const PairEnd far = meeting.pair ? meeting.pair->far : PairEnd{"0.0.0.0"};
  std::string host = far.is_mac ? link_local_of(far.address) : far.address;
  if (host.starts_with("fe80:")) host += "%" + meeting.interface;
  const addrinfo numeric{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), std::to_string(far.port).c_str(), &numeric, &found))
    throw CellFailure(Cause::rdma, fmt::format("cannot use the address {}: {}", host, ::gai_strerror(error)));
  return {found, ::freeaddrinfo};
}

// What a listening socket accepts inherits these options.
Descriptor new_socket(const addrinfo& address) {
  Descriptor socket(::socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) fail_on_socket(Cause::rdma, "cannot make a socket");
  const int on = 1;
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  return socket;
}

[[noreturn]] void fail_for_silence(double seconds) {
  throw CellFailure(Cause::partner_lost, fmt::format("no answer within {:.0f} s", seconds));
}

}  // namespace

Socket Socket::connect(const Meeting& meeting, double seconds, Tick tick) {
  const Addresses address = far_address(meeting);
  Socket socket(new_socket(*address), std::move(tick));
  int error = ::connect(socket.descriptor_.get(), address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
  if (error == EINPROGRESS) {
    if (!socket.becomes_ready(POLLOUT, seconds)) fail_for_silence(seconds);
    socklen_t size = sizeof error;
    ::getsockopt(socket.descriptor_.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  }
  if (error != 0) fail_on_socket(Cause::partner_lost, "cannot connect", error);
  return socket;
}

Socket Socket::listen(const Meeting& meeting, Tick tick) {
  const Addresses address = far_address(meeting);
  Socket socket(new_socket(*address), std::move(tick));
  const int descriptor = socket.descriptor_.get();
  if (::bind(descriptor, address->ai_addr, address->ai_addrlen) != 0 || ::listen(descriptor, 8) != 0)
    fail_on_socket(Cause::rdma, "cannot listen on " + (meeting.pair ? meeting.pair->far.name() : "its port"));
  return socket;
}

bool Socket::becomes_ready(short events, double seconds) const {
  for (const Stopwatch clock; clock.seconds() < seconds; tick_()) {
    pollfd waiting{descriptor_.get(), events, 0};
    if (::poll(&waiting, 1, 200) > 0) return true;
  }
  return false;
}

std::optional<Socket> Socket::accept(double seconds) const {
  if (!becomes_ready(POLLIN, seconds)) return std::nullopt;
  Descriptor accepted(::accept4(descriptor_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  return accepted ? std::optional(Socket(std::move(accepted), tick_)) : std::nullopt;
}

void Socket::send(std::string_view bytes, double seconds) const {
  for (const Stopwatch clock; !bytes.empty();) {
    if (!becomes_ready(POLLOUT, seconds - clock.seconds())) fail_for_silence(seconds);
    const auto count = ::send(descriptor_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN && errno != EINTR)
      fail_on_socket(Cause::partner_lost, "the connection broke");
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

std::optional<std::string> Socket::receive(std::size_t size, double seconds) const {
  std::string bytes(size, '\0');
  const Stopwatch clock;
  for (std::size_t held = 0; held < size;) {
    if (!becomes_ready(POLLIN, seconds - clock.seconds())) fail_for_silence(seconds);
    const auto count = ::recv(descriptor_.get(), &bytes[held], size - held, 0);
    if (count == 0 && held == 0) return std::nullopt;
    if (count == 0)
      throw CellFailure(Cause::partner_lost, "the connection was closed in the middle of a message");
    if (count < 0 && errno != EAGAIN && errno != EINTR)
      fail_on_socket(Cause::partner_lost, "the connection broke");
    if (count > 0) held += static_cast<std::size_t>(count);
  }
  return bytes;
}

}  // namespace lanecheck
