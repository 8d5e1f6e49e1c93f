// How an editor saved a text file, so that it can be written back the same way.
#pragma once

#include <string>
#include <string_view>

namespace lanecheck {

// The text in the encoding and with the line ends of `original`. It undoes decode_text.
std::string encoded_like(std::string_view original, std::string_view text);

}  // namespace lanecheck
