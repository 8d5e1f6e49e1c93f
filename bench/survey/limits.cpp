#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <limits>

#include "core/text.hpp"
#include "survey/processors.hpp"
#include "survey/readers.hpp"

namespace lanecheck {
namespace {

void apply_cpuset(const Root& root, std::string_view status, Inventory& inventory) {
  const auto allowed_cpus = parse_ranges(value_of(status, "Cpus_allowed_list"));
  const auto allowed_nodes = parse_ranges(value_of(status, "Mems_allowed_list"));
  std::vector<int> cpus;
  std::vector<int> nodes;
  for (Node& node : inventory.nodes) {
    if (!allowed_cpus.empty()) std::ranges::set_difference(node.cpus, allowed_cpus, std::back_inserter(cpus));
    node.hidden =
        node.bytes > 0 && !allowed_nodes.empty() && !std::ranges::binary_search(allowed_nodes, node.id);
    if (node.hidden) nodes.push_back(node.id);
  }
  std::vector<std::string> hidden;
  if (!cpus.empty()) {
    const Processors processors = read_processors(root);
    for (Node& node : inventory.nodes) {
      std::vector<int> usable;
      std::ranges::set_intersection(node.cpus, allowed_cpus, std::back_inserter(usable));
      node.cores = processors.first_threads(usable);
    }
    std::ranges::sort(cpus);
    hidden.push_back((cpus.size() == 1 ? "CPU " : "CPUs ") + format_ranges(cpus));
  }
  if (!nodes.empty()) {
    hidden.push_back(
        fmt::format("the memory of node{} {}", nodes.size() == 1 ? "" : "s", format_ranges(nodes)));
  }
  if (!hidden.empty()) inventory.limits.push_back({LimitKind::cpuset, join(hidden, " and ")});
}

struct Controller {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* statistics_prefix;  // of the figures that take in the groups below
};
constexpr Controller version_1{"/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                               "total_"};
constexpr Controller version_2{"/sys/fs/cgroup", "memory.max", "memory.current", ""};

struct Allowance {
  Bytes limit = std::numeric_limits<Bytes>::max();
  Bytes left = std::numeric_limits<Bytes>::max();
};

// Every group above ours limits it too. In a container the mount starts at our own group, which the walk
// reaches last.
void tighten(const Root& root, const Controller& controller, fs::path group, Allowance& allowance) {
  for (;; group = group.parent_path()) {
    const fs::path folder = controller.mount / group.relative_path();
    if (const auto limit = root.number(folder / controller.limit)) {
      const std::string statistics = root.text(folder / "memory.stat");
      Bytes used = root.number(folder / controller.usage).value_or(0);
      for (const std::string cache : {"active_file", "inactive_file"}) {
        used -= std::min(
            used, parse_number(value_of(statistics, controller.statistics_prefix + cache)).value_or(0));
      }
      allowance.limit = std::min(allowance.limit, *limit);
      allowance.left = std::min(allowance.left, *limit - std::min(*limit, used));
    }
    if (!group.has_relative_path()) return;
  }
}

void apply_memory_limit(const Root& root, Inventory& inventory) {
  Allowance allowance;
  const std::string groups = root.text("/proc/self/cgroup");
  for (const auto line : split(groups, '\n')) {  // ID:CONTROLLERS:GROUP
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    const fs::path group = line.substr(fields[0].size() + fields[1].size() + 2);
    if (fields[1].empty()) tighten(root, version_2, group, allowance);
    if (std::ranges::count(split(fields[1], ','), "memory") > 0) tighten(root, version_1, group, allowance);
  }
  Bytes total = 0;
  for (Node& node : inventory.nodes) {
    total += node.bytes;
    node.available_bytes = std::min(node.available_bytes, allowance.left);
  }
  if (allowance.limit >= total) return;
  inventory.limits.push_back(
      {LimitKind::memory_limit,
       fmt::format("all but {} of the {} of memory", format_bytes(allowance.limit), format_bytes(total))});
}

}  // namespace

void survey_limits(const Root& root, Inventory& inventory) {
  const std::string status = root.text("/proc/self/status");
  apply_cpuset(root, status, inventory);
  apply_memory_limit(root, inventory);
  const auto user_ids = split(value_of(status, "Uid"), '\t');  // real, effective, ...
  if (user_ids.size() > 1 && user_ids[1] != "0") {
    inventory.limits.push_back(
        {LimitKind::not_root,
         "DIMMs, slots, serial numbers, PCIe payload sizes and ACS, CXL health and devdax, "
         "and on most systems the kernel log"});
  }
}

}  // namespace lanecheck
