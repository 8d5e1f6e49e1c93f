// JSON for every struct with LANECHECK_FIELDS. This header is slow to compile: for reports and inventories,
// report_json.hpp has the same without it.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "core/json_reader.hpp"

namespace lanecheck {

using Json = nlohmann::ordered_json;

// Throws InputError for text that is not JSON or is absurdly nested.
Json parse_json(std::string_view text);
[[noreturn]] void throw_not_json(const Json::exception& error);
[[noreturn]] void throw_too_deep();

// On one line. Invalid UTF-8 is replaced.
std::string dump_json(const Json& json);
// Indented, with each element of the longer lists on a line of its own.
std::string pretty_json(const Json& json);

// Six significant digits are more than any measurement has; whole numbers stay exact.
Json encode_number(double value);

template <class T>
Json encode(const T& value) {
  if constexpr (Record<T>) {
    Json object = Json::object();
    for_each_json_field(value,
                        [&](std::string_view name, const auto& member) { object[name] = encode(member); });
    return object;
  } else if constexpr (NamedEnum<T>) {
    return name_of(value);
  } else if constexpr (Optional<T>) {
    return value ? encode(*value) : Json();
  } else if constexpr (List<T>) {
    Json array = Json::array();
    for (const auto& item : value) array.push_back(encode(item));
    return array;
  } else if constexpr (Map<T>) {
    Json object = Json::object();
    for (const auto& [key, item] : value) {
      // JSON has no NaN or infinity: such a metric is left out, rather than spoil the report.
      if (Json encoded = encode(item); !encoded.is_null()) object[key] = std::move(encoded);
    }
    return object;
  } else if constexpr (std::floating_point<T>) {
    return encode_number(value);
  } else {
    return value;
  }
}

// Throws InputError, naming the field.
template <class T>
T decode(const Json& json) {
  return read_json<T>(dump_json(json));
}

}  // namespace lanecheck
