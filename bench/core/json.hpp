// JSON for every struct with LANECHECK_FIELDS. This header is slow to compile: for reports and inventories,
// report_json.hpp has the same without it.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "core/cell.hpp"
#include "core/error.hpp"
#include "core/fields.hpp"

namespace lanecheck {

using Json = nlohmann::ordered_json;

// Throws InputError for text that is not JSON or is absurdly nested.
Json parse_json(std::string_view text);
// On one line. Invalid UTF-8 is replaced.
std::string dump_json(const Json& json);
// Indented, with each element of the longer lists on a line of its own.
std::string pretty_json(const Json& json);

// Six significant digits are more than any measurement has; whole numbers stay exact.
Json encode_number(double value);

// A value of the wrong type, and the way to it.
struct JsonMismatch {
  std::string path;
  std::string expected;
};

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;
template <class T>
concept Map = std::same_as<T, std::map<std::string, typename T::mapped_type>>;

// As for_each_field, but a cell's fields stand beside those of the record that holds it, and first.
template <class T, class Visitor>
void for_each_json_field(T& record, const Visitor& visit) {
  if constexpr (requires { record.cell; }) for_each_field(record.cell, visit);
  for_each_field(record, [&]<class Member>(std::string_view name, Member& member) {
    if constexpr (!std::same_as<std::remove_const_t<Member>, Cell>) visit(name, member);
  });
}

template <class T>
Json encode(const T& value) {
  if constexpr (Record<T>) {
    Json object = Json::object();
    for_each_json_field(value, [&](std::string_view name, const auto& member) { object[name] = encode(member); });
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
    for (const auto& [key, item] : value) object[key] = encode(item);
    return object;
  } else if constexpr (std::floating_point<T>) {
    return encode_number(value);
  } else {
    return value;
  }
}

template <class T>
void decode_into(const Json& json, T& value);

template <class T>
void decode_member(const Json& json, T& value, std::string_view name) {
  try {
    decode_into(json, value);
  } catch (JsonMismatch& mismatch) {
    mismatch.path.insert(0, "/" + std::string(name));
    throw;
  }
}

inline void require_json(bool holds, const char* expected) {
  if (!holds) throw JsonMismatch{.path = "", .expected = expected};
}

// A field that is missing keeps its default, and an unknown one is passed over: so versions read each other.
template <class T>
void decode_into(const Json& json, T& value) {
  if constexpr (Record<T>) {
    require_json(json.is_object(), "an object");
    for_each_json_field(value, [&](std::string_view name, auto& member) {
      if (const auto found = json.find(name); found != json.end()) decode_member(*found, member, name);
    });
  } else if constexpr (NamedEnum<T>) {
    const auto known = json.is_string() ? from_name<T>(json.get_ref<const std::string&>()) : std::nullopt;
    if (!known) throw JsonMismatch{.path = "", .expected = "one of " + std::string(enumerator_list(T{}))};
    value = *known;
  } else if constexpr (Optional<T>) {
    value.reset();
    if (!json.is_null()) decode_into(json, value.emplace());
  } else if constexpr (List<T>) {
    require_json(json.is_array(), "a list");
    value.resize(json.size());
    for (std::size_t i = 0; i < value.size(); ++i) decode_member(json[i], value[i], std::to_string(i));
  } else if constexpr (Map<T>) {
    require_json(json.is_object(), "an object");
    for (auto item = json.begin(); item != json.end(); ++item) decode_member(*item, value[item.key()], item.key());
  } else {
    if constexpr (std::same_as<T, bool>) {
      require_json(json.is_boolean(), "true or false");
    } else if constexpr (std::integral<T>) {
      require_json(json.is_number_unsigned() ? std::in_range<T>(json.get<std::uint64_t>())
                                             : json.is_number_integer() && std::in_range<T>(json.get<std::int64_t>()),
                   "a whole number in range");
    } else if constexpr (std::floating_point<T>) {
      require_json(json.is_number(), "a number");
    } else {
      require_json(json.is_string(), "a string");
    }
    json.get_to(value);
  }
}

// Throws InputError, naming the field.
template <class T>
T decode(const Json& json) {
  try {
    T value{};
    decode_into(json, value);
    return value;
  } catch (const JsonMismatch& mismatch) {
    throw InputError((mismatch.path.empty() ? "the content" : mismatch.path) + " should be " + mismatch.expected);
  }
}

}  // namespace lanecheck
