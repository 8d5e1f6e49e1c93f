#include "render/escape.hpp"

#include <bit>

#include "core/text.hpp"

namespace lanecheck {
namespace {

constexpr std::string_view replacement = "\xEF\xBF\xBD";

struct Character {
  char32_t code = 0;  // zero for a byte that starts no valid sequence
  std::size_t length = 1;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {.code = lead};
  if (length == 1 || length > 4 || length > text.size()) return {};
  char32_t code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::countl_one(byte) != 1) return {};
    code = code << 6U | (byte & 0x3FU);
  }
  const bool overlong = code < (length == 2 ? 0x80U : length == 3 ? 0x800U : 0x10000U);
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (overlong || surrogate || code > 0x10FFFF) return {};
  return {.code = code, .length = length};
}

bool is_harmless(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
  const bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  const bool noncharacter = (code & 0xFFFEU) == 0xFFFE;
  return !control && !breaks_or_reorders && !noncharacter;
}

bool looks_like_formula(std::string_view field) {
  const std::string_view start = trim(field);
  if (!start.starts_with('-')) return start.find_first_of("=+@") == 0;
  return start.find_first_not_of("0123456789.", 1) != std::string_view::npos;
}

std::string csv_field(std::string_view text) {
  std::string field = clean_text(text);
  if (looks_like_formula(field)) field.insert(0, "'");
  if (field.find_first_of(",;\"") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::string clean_text(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (code == '\t' || code == '\n' || code == '\r') {
      clean += ' ';
    } else {
      clean += is_harmless(code) ? text.substr(0, length) : replacement;
    }
    text.remove_prefix(length);
  }
  return clean;
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : clean_text(text)) {
    switch (c) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '"':
        escaped += "&quot;";
        break;
      case '\'':
        escaped += "&#39;";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

std::string csv_row(const std::vector<std::string>& fields) {
  std::vector<std::string> written;
  written.reserve(fields.size());
  for (const auto& field : fields) written.push_back(csv_field(field));
  return join(written, ",") + "\r\n";
}

}  // namespace lanecheck
