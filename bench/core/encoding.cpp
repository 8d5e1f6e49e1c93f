#include "core/encoding.hpp"

#include <filesystem>

#include "core/error.hpp"

namespace lanecheck {
namespace {

std::string from_utf16(const std::string& bytes, bool big_endian) {
  constexpr const char* broken = "not valid UTF-16 text; save it as UTF-8";
  if (bytes.size() % 2 != 0) throw InputError(broken);
  std::u16string units(bytes.size() / 2, u'\0');
  for (std::size_t i = 0; i < units.size(); ++i) {
    const auto first = static_cast<unsigned char>(bytes[2 * i]);
    const auto second = static_cast<unsigned char>(bytes[2 * i + 1]);
    units[i] = static_cast<char16_t>(big_endian ? first << 8 | second : second << 8 | first);
  }
  try {
    // A path is the standard library's one converter that needs no locale; iconv needs modules that the
    // image lacks.
    return std::filesystem::path(units).string();
  } catch (const std::filesystem::filesystem_error&) {
    throw InputError(broken);
  }
}

}  // namespace

std::string to_utf8(std::string bytes) {
  // Our files start with an ASCII character, so UTF-16 without a mark shows by its zero byte.
  if (bytes.size() >= 2) {
    const bool big_endian = bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0);
    const bool little_endian = bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0);
    if (big_endian || little_endian) bytes = from_utf16(bytes, big_endian);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace lanecheck
