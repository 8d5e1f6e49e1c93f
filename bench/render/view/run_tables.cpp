#include <fmt/ranges.h>

#include <set>

#include "core/text.hpp"
#include "render/view/tables.hpp"

namespace lanecheck {
namespace {

// A setting's value; empty where it is not set.
template <class T>
std::string setting_text(const T& value) {
  if constexpr (std::same_as<T, Waiver>) {
    return fmt::format("{} on {} ({})", value.code, value.part, value.reason);
  } else if constexpr (NamedEnum<T>) {
    return std::string(name_of(value));
  } else if constexpr (requires { value.has_value(); }) {
    return value ? setting_text(*value) : "";
  } else if constexpr (requires { value.second; }) {
    return fmt::format("{} = {}", value.first, value.second);
  } else if constexpr (std::same_as<T, std::string> || std::is_arithmetic_v<T>) {
    return fmt::format("{}", value);
  } else {
    return join(transformed(value, [](const auto& item) { return setting_text(item); }), ", ");
  }
}

Table settings_table(const Settings& settings) {
  Table table{.title = "Settings of the run"};
  for_each_field(settings, [&](std::string_view group, const auto& values) {
    for_each_field(values, [&](std::string_view key, const auto& value) {
      if (key != "token" && key != "key")
        add_fact(table, fmt::format("{}.{}", group, key), setting_text(value));
    });
  });
  return table;
}

Table change_table(const Report& report) {
  Table table{.title = "What the run changed", .header = {"What", "Part", "Before", "After", "Put back"}};
  for (const auto& change : report.changes) {
    table.rows.push_back(
        {spaced(change.what), change.part, change.before, change.after, change.restored ? "yes" : "no"});
  }
  return without_empty_columns(table);
}

Table incident_table(const Report& report) {
  Table table{.title = "What went wrong outside the cells"};
  for (const auto& [kind, part, message] : report.incidents)
    table.rows.push_back({spaced(name_of(kind)), join_known({part, message}, ": ")});
  return table;
}

Table build_table(const RunInfo& run) {
  Table table{.title = "Run and build"};
  add_fact(table, "Run id", run.id);
  add_fact(table, "Ran",
           fmt::format("{}, {}", run.booted_image ? "in the booted image" : "on an installed system",
                       run.prepared ? "with --prepare" : "changing nothing"));
  add_fact(
      table, "Took",
      fmt::format("{} (estimate {})", format_duration(run.seconds), format_duration(run.estimated_seconds)));
  if (run.booted_image && run.first_test_uptime) {
    add_fact(table, "First test", figure_text(run.first_test_uptime, "s after kernel start"));
  }
  add_fact(table, "lanecheck", run.version);
  for (const auto& [name, value] : run.build) add_fact(table, "Image " + name, value);
  return table;
}

}  // namespace

Table targets_table(const Report& report, const ShortNames& names) {
  Table table{.title = "Memory under test",
              .header = {"Name", "Kind", "Size", "Near", "Phase", "What it is"}};
  std::set<std::string> listed;
  for (const auto& phase : report.phases) {
    for (const auto& target : phase.targets) {
      if (!listed.insert(target.name).second) continue;
      const std::string name = names(target.name);
      const std::string identity = join_known({
          name != target.name ? target.name : join(target.devices, "+"),
          target.weights.empty() ? "" : fmt::format("weights {}", fmt::join(target.weights, ":")),
          target.dax ? target.dax->name : "",
          target.dax ? target.dax->region : "",
          target.movable_only ? "movable only" : "",
      });
      table.rows.push_back({name, std::string(name_of(target.kind)), format_bytes(target.bytes),
                            node_text(target.near_node), phase.name, identity});
    }
  }
  return without_empty_columns(table);
}

std::vector<Table> run_tables(const Report& report) {
  return {change_table(report), incident_table(report), settings_table(report.settings),
          build_table(report.run)};
}

}  // namespace lanecheck
