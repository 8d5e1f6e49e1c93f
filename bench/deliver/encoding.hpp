// Checksums, compression and base64, for the journal and the serial dump.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/units.hpp"

namespace lanecheck {

std::uint32_t crc32_of(std::string_view bytes);

std::string gzip(std::string_view bytes);
// Ignores what follows the stream. Throws InputError if it is damaged, or unpacks to more than the limit.
std::string gunzip(std::string_view packed, Bytes limit);

// Without padding.
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

}  // namespace lanecheck
