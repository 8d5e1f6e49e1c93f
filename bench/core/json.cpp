#include "core/json.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "core/text.hpp"

namespace lanecheck {
namespace {

// The parser copes with any depth, but copying or printing what it built would overflow the stack.
void refuse_deep_nesting(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      if (c == '\\') ++i;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && std::cmp_greater(++depth, deepest_json)) {
      throw_too_deep();
    }
  }
}

void print(const Json& json, std::size_t depth, std::string& text) {
  const bool holds_records = json.is_array() && !json.empty() && json.front().is_object();
  if (!holds_records && (!json.is_object() || json.empty())) {
    text += dump_json(json);
    return;
  }
  const std::string indent(2 * depth, ' ');
  text += json.is_array() ? "[" : "{";
  for (auto item = json.begin(); item != json.end(); ++item) {
    text += (item == json.begin() ? "\n  " : ",\n  ") + indent;
    if (json.is_array()) {
      text += dump_json(*item);
    } else {
      text += dump_json(item.key()) + ": ";
      print(*item, depth + 1, text);
    }
  }
  text += "\n" + indent + (json.is_array() ? "]" : "}");
}

}  // namespace

Json parse_json(std::string_view text) {
  refuse_deep_nesting(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    throw_not_json(error);
  }
}

void throw_not_json(const Json::exception& error) {
  const std::string_view message = error.what();
  throw InputError("not valid JSON:" + printable(message.substr(message.find(']') + 1, 200)));
}

void throw_too_deep() { throw InputError(fmt::format("nested more than {} levels deep", deepest_json)); }

std::string dump_json(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string pretty_json(const Json& json) {
  std::string text;
  print(json, 0, text);
  return text + "\n";
}

Json encode_number(double value) {
  if (!std::isfinite(value)) return {};
  if (value != std::trunc(value)) value = std::strtod(fmt::format("{:.6g}", value).c_str(), nullptr);
  if (value == std::trunc(value) && std::abs(value) < 1e15) return static_cast<std::int64_t>(value);
  return value;
}

}  // namespace lanecheck
