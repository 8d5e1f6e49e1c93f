#include "deliver/encoding.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <memory>
#include <new>

#include "core/error.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

constexpr int gzip_window = MAX_WBITS + 16;
constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const Bytef* as_bytes(std::string_view text) { return reinterpret_cast<const Bytef*>(text.data()); }

// Runs deflate or inflate over all the input. Gives nothing unless the stream ends properly.
std::optional<std::string> pump(z_stream& stream, int (*step)(z_streamp, int), int flush,
                                std::string_view input, Bytes limit) {
  stream.next_in = as_bytes(input);
  stream.avail_in = static_cast<uInt>(input.size());
  std::string output;
  std::array<char, 64 * KiB> chunk{};
  int status = Z_OK;
  while (status == Z_OK) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    status = step(&stream, flush);
    output.append(chunk.data(), chunk.size() - stream.avail_out);
    if (output.size() > limit)
      throw InputError("it unpacks to more than the limit of " + format_bytes(limit));
  }
  if (status != Z_STREAM_END) return std::nullopt;
  return output;
}

}  // namespace

std::uint32_t crc32_of(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, as_bytes(bytes), bytes.size()));
}

std::string gzip(std::string_view bytes) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, gzip_window, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> cleanup(&stream, deflateEnd);
  auto packed = pump(stream, deflate, Z_FINISH, bytes, TiB);
  if (!packed) throw std::runtime_error("zlib could not compress the report");
  return std::move(*packed);
}

std::string gunzip(std::string_view packed, Bytes limit) {
  z_stream stream{};
  if (inflateInit2(&stream, gzip_window) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
  auto bytes = pump(stream, inflate, Z_NO_FLUSH, packed, limit);
  if (!bytes) throw InputError("its compressed data is damaged");
  return std::move(*bytes);
}

std::string to_base64(std::string_view bytes) {
  std::string text;
  unsigned held = 0;
  int bits = 0;
  for (const char byte : bytes) {
    held = held << 8 | static_cast<unsigned char>(byte);
    for (bits += 8; bits >= 6; bits -= 6) text += alphabet[held >> (bits - 6) & 63];
  }
  if (bits > 0) text += alphabet[held << (6 - bits) & 63];
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes;
  unsigned held = 0;
  int bits = 0;
  for (const char letter : text) {
    const auto value = alphabet.find(letter);
    if (value == std::string_view::npos) return std::nullopt;
    held = held << 6 | static_cast<unsigned>(value);
    bits += 6;
    if (bits < 8) continue;
    bits -= 8;
    bytes += static_cast<char>(held >> bits);
  }
  return bytes;
}

}  // namespace lanecheck
