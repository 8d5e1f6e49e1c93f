// Prints the JSON Schema of report.json, from the structs that the program itself writes.
// To renew the committed copy: report_schema > docs/report.schema.json
#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>
#include <typeinfo>

#include "core/json.hpp"
#include "core/report.hpp"

namespace lanecheck {
namespace {

template <class T>
std::string type_name() {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(typeid(T).name(), nullptr, nullptr, nullptr), &std::free);
  const std::string name = demangled.get();
  return name.substr(name.rfind(':') + 1);
}

// Later versions add fields, and a report saved today must stay valid then. So only these are required.
const Json& required_fields() {
  static const Json fields = parse_json(R"({
    "Report": ["schema_version", "verdict", "run", "summary", "findings", "inventory", "results"],
    "Inventory": ["nodes", "gpus", "pci"],
    "Node": ["id", "cpus", "bytes", "movable_only", "kind"],
    "Gpu": ["pci", "node"],
    "PciDevice": ["address", "link"],
    "Link": ["speed_gts", "width", "max_speed_gts", "max_width"],
    "Result": ["id", "status", "reason", "unit", "samples", "median", "mean", "stddev", "min", "max"],
    "Finding": ["code", "severity", "part", "message", "action"]
  })");
  return fields;
}

Json of_type(const char* type) { return Json::object({{"type", type}}); }

template <class T>
Json describe(Json& definitions);

template <Record T>
Json describe_record(Json& definitions) {
  Json schema = of_type("object");
  if (required_fields().contains(type_name<T>())) schema["required"] = required_fields()[type_name<T>()];
  const T example{};
  for_each_json_field(example, [&]<class Member>(std::string_view name, const Member&) {
    schema["properties"][name] = describe<Member>(definitions);
  });
  return schema;
}

template <class T>
Json describe(Json& definitions) {
  Json schema;
  if constexpr (Record<T>) {
    const Json record = describe_record<T>(definitions);
    definitions[type_name<T>()] = record;
    schema["$ref"] = "#/$defs/" + type_name<T>();
  } else if constexpr (NamedEnum<T>) {
    schema["enum"] = names_of<T>();
  } else if constexpr (Optional<T>) {
    schema = describe<typename T::value_type>(definitions);
    if (!schema.contains("type")) return Json::object({{"anyOf", Json::array({schema, of_type("null")})}});
    schema["type"] = Json::array({schema["type"], "null"});
  } else if constexpr (List<T>) {
    schema = of_type("array");
    schema["items"] = describe<typename T::value_type>(definitions);
  } else if constexpr (Map<T>) {
    schema = of_type("object");
    schema["additionalProperties"] = describe<typename T::mapped_type>(definitions);
  } else if constexpr (std::same_as<T, bool>) {
    schema = of_type("boolean");
  } else if constexpr (std::integral<T>) {
    schema = of_type("integer");
    if (std::unsigned_integral<T>) schema["minimum"] = 0;
  } else {
    schema = of_type(std::floating_point<T> ? "number" : "string");
  }
  return schema;
}

Json report_schema() {
  Json definitions;
  Json schema;
  schema["$schema"] = "https://json-schema.org/draft/2020-12/schema";
  schema["title"] = "lanecheck report.json";
  schema["description"] = "docs/report-format.md gives the meaning of each field.";
  schema.update(describe_record<Report>(definitions));
  schema["properties"]["schema_version"]["const"] = current_schema_version;
  schema["$defs"] = definitions;

  // A figure is there when, and only when, the cell has both its proofs.
  schema["$defs"]["Result"].update(parse_json(R"({
    "if": {"properties": {"status": {"const": "ok"}}},
    "then": {"properties": {"median": {"type": "number"}}},
    "else": {"properties": {"median": {"type": "null"}}}
  })"));
  return schema;
}

// Whatever is short stays on one line.
std::string layout(const Json& json, const std::string& indent) {
  if (!json.is_object() || dump_json(json).size() < 80) return dump_json(json);
  std::string text = "{";
  for (auto item = json.begin(); item != json.end(); ++item) {
    text += fmt::format("{}\n{}  \"{}\": {}", item == json.begin() ? "" : ",", indent, item.key(),
                        layout(*item, indent + "  "));
  }
  return text + "\n" + indent + "}";
}

}  // namespace
}  // namespace lanecheck

int main() try {
  fmt::print("{}\n", lanecheck::layout(lanecheck::report_schema(), ""));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
