#include "core/report_json.hpp"

#include <fmt/core.h>

#include "core/json.hpp"

namespace lanecheck {

template <class T>
std::string to_json_line(const T& value) {
  return dump_json(encode(value));
}

template <class T>
T from_json_line(std::string_view line) {
  return decode<T>(parse_json(line));
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LANECHECK_JSON_LINES(T)                \
  template std::string to_json_line(const T&); \
  template T from_json_line<T>(std::string_view);
// NOLINTEND(bugprone-macro-parentheses)

LANECHECK_JSON_LINES(Report)
LANECHECK_JSON_LINES(Phase)
LANECHECK_JSON_LINES(Result)
LANECHECK_JSON_LINES(Cell)
LANECHECK_JSON_LINES(Measurement)
LANECHECK_JSON_LINES(Inventory)
LANECHECK_JSON_LINES(Incident)

std::string report_to_json(const Report& report) { return pretty_json(encode(report)); }

std::string inventory_to_json(const Inventory& inventory) { return pretty_json(encode(inventory)); }

Report report_from_json(std::string_view text) {
  const Json json = parse_json(text);
  for (const char* field : {"schema_version", "verdict", "inventory", "results"}) {
    if (!json.contains(field)) throw InputError(fmt::format("not a lanecheck report: it has no \"{}\"", field));
  }
  const Json& version = json["schema_version"];
  if (!version.is_number_integer() || version < 1 || version > current_schema_version) {
    throw InputError(fmt::format("its schema_version is {:.40}, and this lanecheck reads up to {}",
                                 dump_json(version), current_schema_version));
  }
  auto report = decode<Report>(json);
  for (const auto& result : report.results) {
    if (result.status == Status::ok && !result.median) {
      throw InputError(fmt::format("result {} has status ok but no median", result.cell.id));
    }
  }
  return report;
}

Report load_report(const fs::path& path) {
  std::error_code ignored;
  const fs::path file = fs::is_directory(path, ignored) ? path / "report.json" : path;
  const std::string text = read_input(file, largest_report);
  try {
    return report_from_json(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace lanecheck
