#include "survey/cxl_trace.hpp"

#include "core/text.hpp"
#include "survey/root.hpp"

namespace lanecheck {
namespace {

// " irq/28-0000:0d:-90  [000] .....  12.5: cxl_dram: memdev=mem0 host=0000:0d:00.0 serial=1 log=Warning :
// ..."
struct TraceLine {
  std::string_view type;
  std::string_view fields;

  std::string_view operator[](std::string_view key) const {
    const auto label = " " + std::string(key) + "=";
    const auto at = fields.find(label);
    if (at == std::string_view::npos) return {};
    const auto rest = fields.substr(at + label.size());
    if (rest.starts_with('\'')) return rest.substr(1, rest.find('\'', 1) - 1);
    return rest.substr(0, rest.find(' '));
  }
};

std::vector<TraceLine> lines_about(std::string_view trace, std::string_view pci) {
  constexpr std::string_view marker = ": cxl_";
  std::vector<TraceLine> lines;
  for (const auto text : split(trace, '\n')) {
    const auto at = text.find(marker);
    if (at == std::string_view::npos) continue;
    const auto rest = text.substr(at + marker.size());
    const TraceLine line{.type = rest.substr(0, rest.find(':')), .fields = rest};
    if (line["host"] == pci) lines.push_back(line);
  }
  return lines;
}

// The fields that tell a technician what happened and where.
std::string describe(const TraceLine& line) {
  std::vector<std::string> parts;
  for (const std::string_view key : {"status", "event_type", "type", "descriptor", "flags", "health_status",
                                     "media_status", "transaction_type"}) {
    if (!line[key].empty()) parts.push_back(std::string(key) + " " + printable(line[key]));
  }
  // The device says which parts of the location it knows.
  const auto valid = lower_case(line["validity_flags"]);
  for (const std::string_view key : {"channel", "rank", "bank", "row", "column"}) {
    if (valid.find(key) != std::string::npos) parts.push_back(std::string(key) + " " + printable(line[key]));
  }
  return parts.empty() ? printable(trim(line.fields.substr(line.fields.rfind(':') + 1))) : join(parts, ", ");
}

}  // namespace

std::vector<CxlEvent> parse_cxl_events(std::string_view trace, std::string_view pci) {
  std::vector<CxlEvent> events;
  for (const auto& line : lines_about(trace, pci)) {
    if (line.type == "poison") continue;
    const auto type =
        line.type.starts_with("aer_") ? line.type.substr(0, line.type.rfind("_error")) : line.type;
    events.push_back({.type = printable(type),
                      .log = lower_case(printable(line["log"])),
                      .device_address = parse_hex(line["dpa"]),
                      .text = describe(line)});
  }
  return events;
}

std::vector<CxlPoison> parse_cxl_poison(std::string_view trace, std::string_view pci) {
  std::vector<CxlPoison> poison;
  for (const auto& line : lines_about(trace, pci)) {
    if (line.type != "poison" || line["trace_type"] != "List") continue;
    poison.push_back({.device_address = parse_hex(line["dpa"]).value_or(0),
                      .bytes = parse_hex(line["dpa_length"]).value_or(0),
                      .source = lower_case(printable(line["source"]))});
  }
  return poison;
}

}  // namespace lanecheck
