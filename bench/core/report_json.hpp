// Reports and their parts to and from JSON text. Whatever reads throws InputError.
#pragma once

#include <string>
#include <string_view>

#include "core/files.hpp"
#include "core/report.hpp"

namespace lanecheck {

inline constexpr Bytes largest_report = 256 * MiB;

// The bytes of report.json.
std::string report_to_json(const Report& report);
Report report_from_json(std::string_view text);
// A report.json, or a folder that holds one. Errors name the file.
Report load_report(const fs::path& path);

std::string inventory_to_json(const Inventory& inventory);

// One line, without its newline, for the journal and the workers.
// T is Report, Phase, Result, Cell, Measurement, Inventory or Incident.
template <class T>
std::string to_json_line(const T& value);
template <class T>
T from_json_line(std::string_view line);

}  // namespace lanecheck
