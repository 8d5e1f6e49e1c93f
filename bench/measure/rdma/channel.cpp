#include "measure/rdma/channel.hpp"

#include <fmt/core.h>
#include <sodium.h>

#include <charconv>

#include "measure/failure.hpp"

namespace lanecheck {
namespace {

constexpr std::string_view protocol = "lanecheck rdma 1";
constexpr std::size_t random_bytes = 32;
constexpr std::size_t size_digits = 8;
constexpr std::string_view refusal = "refused.";  // in place of a size
constexpr double wary_seconds = 10;
constexpr std::size_t longest_first_message = 8 * KiB;

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

}  // namespace

Channel::Channel(Socket socket, std::string key, End end)
    : socket_(std::move(socket)), key_(std::move(key)), end_(end) {
  if (::sodium_init() < 0) throw CellFailure(Cause::system, "there is no source of random numbers");
  std::string own = std::string(protocol) + std::string(random_bytes, '\0');
  ::randombytes_buf(&own[protocol.size()], random_bytes);
  socket_.send(own, patience());
  const std::string other = socket_.receive(own.size(), patience()).value_or("");
  if (!other.starts_with(protocol))
    throw CellFailure(Cause::partner_lost, "what answered is not this version of lanecheck");
  greetings_ = end_ == End::near ? own + other : other + own;
}

double Channel::patience() const { return is_wary() ? wary_seconds : patience_seconds; }

std::string Channel::seal_of(End sender, std::uint64_t place, std::string_view text) const {
  const std::string sealed = fmt::format("{}{}{:016x}{}", greetings_, static_cast<char>(sender), place, text);
  std::string seal(crypto_auth_hmacsha256_BYTES, '\0');
  crypto_auth_hmacsha256_state state;
  ::crypto_auth_hmacsha256_init(&state, bytes_of(key_), key_.size());
  ::crypto_auth_hmacsha256_update(&state, bytes_of(sealed), sealed.size());
  ::crypto_auth_hmacsha256_final(&state, reinterpret_cast<unsigned char*>(seal.data()));
  return seal;
}

void Channel::send(std::string_view text) {
  socket_.send(fmt::format("{:0{}}{}{}", text.size(), size_digits, seal_of(end_, sent_++, text), text),
               patience());
}

std::optional<std::string> Channel::receive() {
  const auto head = socket_.receive(size_digits, patience());
  if (!head) return std::nullopt;
  if (end_ == End::near && *head == refusal)
    throw CellFailure(Cause::wrong_key, "the partner has another rdma.key");
  std::size_t size = 0;
  const char* end = head->data() + head->size();
  if (std::from_chars(head->data(), end, size).ptr != end ||
      size > (is_wary() ? longest_first_message : longest_message))
    throw CellFailure(Cause::partner_lost, "a message has no size, or is too long");

  constexpr std::size_t seal_bytes = crypto_auth_hmacsha256_BYTES;
  const auto body = socket_.receive(seal_bytes + size, patience());
  if (!body) throw CellFailure(Cause::partner_lost, "the connection was closed in the middle of a message");
  std::string text = body->substr(seal_bytes);
  const std::string due = seal_of(end_ == End::near ? End::far : End::near, received_, text);
  if (::crypto_verify_32(bytes_of(due), bytes_of(*body)) != 0) {
    // With no seal, which would let a stranger try keys at leisure.
    if (end_ == End::far) socket_.send(refusal, patience());
    throw CellFailure(Cause::wrong_key, "a message was not sealed with this rdma.key");
  }
  ++received_;
  return text;
}

}  // namespace lanecheck
