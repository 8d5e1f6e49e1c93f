#include "settings/saved_form.hpp"

#include "core/files.hpp"
#include "core/typed_text.hpp"

namespace lanecheck {

std::string encoded_like(std::string_view original, std::string_view text) {
  const bool big_endian = original.starts_with("\xfe\xff");
  const bool is_utf16 = big_endian || original.starts_with("\xff\xfe");
  const auto encoded = [&](std::string_view utf8) {
    if (!is_utf16) return std::string(utf8);
    std::string bytes;
    // The standard library converts between the two only for paths.
    for (const char16_t unit : fs::path(std::u8string(utf8.begin(), utf8.end())).u16string()) {
      const auto low = static_cast<char>(unit & 0xffU);
      const auto high = static_cast<char>(unit >> 8U);
      bytes += {big_endian ? high : low, big_endian ? low : high};
    }
    return bytes;
  };
  const auto has = [&](std::string_view piece) {
    return original.find(encoded(piece)) != std::string_view::npos;
  };
  const std::string mark = encoded("\ufeff");
  std::string_view line_end = has("\r") && !has("\n") ? "\r" : "\n";
  if (has("\r\n")) line_end = "\r\n";
  return (original.starts_with(mark) ? mark : "") + encoded(replace_all(text, "\n", line_end));
}

}  // namespace lanecheck
