#include "plan/plan.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "plan/battery.hpp"
#include "plan/choice.hpp"
#include "plan/estimate.hpp"
#include "plan/layouts.hpp"
#include "plan/obstacles.hpp"

namespace lanecheck {
namespace {

constexpr double heartbeat_seconds = 25;

Turn turn_of(const Test& test, const Placement& parts) {
  if (test.between_peers()) return Turn::peers;
  if (test.quantity == Quantity::arithmetic) return Turn::arithmetic;
  if (test.quantity == Quantity::endurance) return Turn::burn;
  return parts.parameters.contains(parameter::most_bytes) ? Turn::memory : Turn::in_its_phase;
}

Cell name_cell(const Test& test, const Placement& parts) {
  Cell cell{.test = std::string(test.name), .point = parts.point, .parameters = parts.parameters};
  std::vector<std::string> path;
  if (parts.port) path.push_back(cell.nic = parts.port->name);
  if (parts.far_memory != nullptr) path.push_back(cell.far_memory = parts.far_memory->name);
  for (const Gpu* gpu : parts.gpus) {
    cell.gpus.push_back(gpu->index);
    path.push_back(gpu_name(gpu->index));
  }
  if (parts.cpu_node != nullptr) {
    cell.cpu_node = parts.cpu_node->id;
    path.push_back(node_name(parts.cpu_node->id));
  }
  for (const Target* target : parts.targets) {
    cell.targets.push_back(target->name);
    path.push_back(target->name);
  }
  if (parts.is_group) path.clear();
  if (!parts.point.empty()) path.push_back(parts.point);
  cell.id = cell.test + "/" + join(path, "/");
  return cell;
}

std::vector<int> choose_cpus(const Inventory& inventory, const Placement& parts, Turn turn) {
  if (turn == Turn::burn) {
    std::set<int> all;
    for (const auto& crew : parts.crews) all.insert(crew.begin(), crew.end());
    return {all.begin(), all.end()};
  }
  if (!parts.crews.empty()) {
    std::vector<int> in_order;
    for (const auto& crew : parts.crews) in_order.insert(in_order.end(), crew.begin(), crew.end());
    return in_order;
  }
  if (parts.home != nullptr) return cores_near(inventory, parts.home->near_node);
  if (turn >= Turn::memory && !parts.gpus.empty()) {
    // A core each, since the other GPUs are being driven too.
    const auto& cores = cores_near(inventory, home_node(inventory, *parts.gpus[0]));
    return cores.empty() ? cores : std::vector{cores[parts.gpus[0]->index % cores.size()]};
  }
  if (parts.cpu_node == nullptr) {
    return cores_near(
        inventory, parts.gpus.empty() ? parts.targets[0]->near_node : home_node(inventory, *parts.gpus[0]));
  }
  const auto& cores = parts.cpu_node->cores;
  const auto wanted = parts.parameters.find("threads");
  return wanted == parts.parameters.end() ? cores
                                          : spread_over(cores, static_cast<std::size_t>(wanted->second));
}

Sampling choose_sampling(const Test& test, const Profile::Method& method, bool keeps_samples) {
  const TimeRange& range = test.pace == Pace::gpu   ? method.gpu_seconds
                           : test.pace == Pace::cpu ? method.cpu_seconds
                                                    : method.point_seconds;
  return {.least_seconds = range[0],
          .most_seconds = range[1],
          .min_samples = std::max(keeps_samples ? method.min_kept_samples : 0, method.min_samples),
          .stable_within = method.stable_within};
}

bool matches_any(const Cell& cell, const std::vector<std::string>& patterns) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return cell_matches(cell, pattern); });
}

RdmaJob rdma_job(const Scope& scope, const Placement& parts, const RdmaPort& port) {
  RdmaJob job{{port.nic->rdma_device, port.port->number}, *parts.home, rdma_span_of(parts)};
  if (scope.partner != nullptr)
    std::tie(job.rendezvous, job.far_port) = std::tie(*scope.partner, parts.far_port->name);
  return job;
}

// On its usual parts, and then on those that a pattern adds.
std::vector<Placement> placements_of(const Test& test, const Scope& scope, const Choice& choice) {
  if (!choice.includes(test)) return {};
  auto placements = test.layout(scope);
  const auto patterns = choice.widening(test);
  if (patterns.empty()) return placements;
  std::set<std::string> ids;
  for (const Placement& parts : placements) ids.insert(name_cell(test, parts).id);
  const Scope wide{scope.inventory, scope.targets, choice.wide_profile(), scope.earlier,
                   scope.brief,     true,          scope.partner,         scope.offer};
  for (Placement& parts : test.layout(wide)) {
    const Cell cell = name_cell(test, parts);
    if (matches_any(cell, patterns) && ids.insert(cell.id).second) placements.push_back(std::move(parts));
  }
  return placements;
}

PlannedCell plan_cell(const Scope& scope, const Test& test, const Placement& parts) {
  PlannedCell planned;
  planned.cell = name_cell(test, parts);
  planned.test = find_test(test.name);
  planned.turn = turn_of(test, parts);
  planned.skip = find_obstacle(scope.inventory, parts);
  if (planned.skip) return planned;

  for (const Target* target : parts.targets) planned.memories.push_back(*target);
  for (const Gpu* gpu : parts.gpus) planned.gpu_addresses.push_back(gpu->pci);
  planned.cpus = choose_cpus(scope.inventory, parts, planned.turn);
  planned.load_cpus = parts.load_cpus;
  planned.crews = parts.crews;
  planned.gpu_hosts = parts.gpu_hosts;
  if (test.shape == Shape::gpu_mesh) planned.pairs = mesh_of(scope.inventory, parts.gpus);
  if (planned.is_stress()) planned.heartbeat_seconds = heartbeat_seconds;
  if (parts.port) planned.rdma = rdma_job(scope, parts, *parts.port);
  if (scope.partner != nullptr)
    planned.details[detail::partner] = scope.partner->meeting.pair.value().far.name();
  planned.keeps_samples = test.is_a_figure() && matches_any(planned.cell, scope.profile.keep_samples);
  planned.sampling = choose_sampling(test, scope.profile.method, planned.keeps_samples);
  planned.gpu_window_bytes = scope.profile.method.gpu_window_mib * MiB;
  planned.gpu_buffer_bytes = scope.profile.method.gpu_buffer_mib * MiB;
  planned.estimated_seconds = estimate_cell(test, planned);
  if (planned.between_peers()) {
    const auto [from, to] = planned.pairs.empty() ? GpuPair{0, 1} : planned.pairs[0];
    planned.details[detail::path] =
        joined_by_nvlink(scope.inventory, *parts.gpus[from], *parts.gpus[to]) ? detail::path_nvlink : "pcie";
    if (std::ranges::any_of(parts.gpus, &Gpu::nvlinks_unknown))
      planned.details[detail::path] = detail::path_unknown;
  }
  return planned;
}

bool would_write_read_only_memory(const Test& test, const Placement& parts) {
  return test.writes() && std::ranges::any_of(parts.targets, [](const Target* target) {
           return target->dax && target->dax->access != Access::read_write;
         });
}

bool have_a_part_in_common(const PlannedCell& a, const PlannedCell& b) {
  const auto parts =
      a.cell.gpus.empty() ? std::pair(&a.cpus, &b.cpus) : std::pair(&a.cell.gpus, &b.cell.gpus);
  return std::ranges::find_first_of(*parts.first, *parts.second) != parts.first->end();
}

void share_out_time(std::vector<PlannedCell>& cells) {
  for (const auto& set : side_by_side(cells)) {
    double longest = 0;
    for (const auto i : set)
      longest = std::max(longest, cells[i].skip ? 0 : estimate_cell(*cells[i].test, cells[i]));
    for (const auto i : set) cells[i].estimated_seconds = longest / static_cast<double>(set.size());
  }
}

}  // namespace

std::vector<std::vector<std::size_t>> side_by_side(const std::vector<PlannedCell>& cells) {
  std::vector<std::vector<std::size_t>> sets;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (!cells[i].is_stress()) continue;
    const auto is_in_its_way = [&](std::size_t other) {
      return cells[other].test != cells[i].test || have_a_part_in_common(cells[other], cells[i]);
    };
    const auto set =
        std::ranges::find_if(sets, [&](const auto& it) { return std::ranges::none_of(it, is_in_its_way); });
    (set != sets.end() ? *set : sets.emplace_back()).push_back(i);
  }
  return sets;
}

std::vector<PlannedCell> plan_cells(const Inventory& inventory, const std::vector<Target>& targets,
                                    const Profile& profile, const std::vector<Phase>& earlier,
                                    const Brief& brief) {
  const Choice choice(profile, brief.only);
  const Scope scope{inventory, targets, choice.usual_profile(), earlier, brief};
  std::set<std::string> seen;
  for (const auto& phase : earlier) {
    for (const auto& target : phase.targets) seen.insert(target.name);
  }
  const auto is_new = [&](const Placement& parts) {
    return earlier.empty() || std::ranges::any_of(parts.targets, [&](const Target* target) {
             return !seen.contains(target->name);
           });
  };

  // A queue for each target, and a last one for the cells on several or none.
  std::vector<std::vector<PlannedCell>> queues(targets.size() + 1);
  for (const Test& test : battery()) {
    for (const Placement& parts : placements_of(test, scope, choice)) {
      const bool is_due = turn_of(test, parts) != Turn::in_its_phase || is_new(parts);
      if (!is_due || would_write_read_only_memory(test, parts)) continue;
      const bool on_one = std::set(parts.targets.begin(), parts.targets.end()).size() == 1;
      const auto queue =
          on_one ? static_cast<std::size_t>(parts.targets[0] - targets.data()) : targets.size();
      queues[queue].push_back(plan_cell(scope, test, parts));
    }
  }
  std::vector<PlannedCell> cells;
  for (auto& queue : queues) std::ranges::move(queue, std::back_inserter(cells));
  std::ranges::stable_sort(cells, {}, &PlannedCell::turn);
  share_out_time(cells);
  keep_matching(cells, brief.only);
  return cells;
}

std::vector<PlannedCell> plan_visit(const Inventory& inventory, const std::vector<Target>& targets,
                                    const Profile& profile, const Brief& brief, const Rendezvous& rendezvous,
                                    const Offer& offer) {
  const Choice choice(profile, brief.only);
  const std::vector<Phase> no_phases;
  const Scope scope{inventory, targets, choice.usual_profile(), no_phases, brief, false, &rendezvous, &offer};
  std::vector<PlannedCell> cells;
  for (const Test& test : battery()) {
    if (test.shape != Shape::nic) continue;
    for (const Placement& parts : placements_of(test, scope, choice))
      cells.push_back(plan_cell(scope, test, parts));
  }
  // So that the partner makes each buffer once.
  std::ranges::stable_sort(cells, {},
                           [](const PlannedCell& it) { return std::tie(it.cell.nic, it.cell.far_memory); });
  keep_matching(cells, brief.only);
  return cells;
}

bool cell_matches(const Cell& cell, const std::string& pattern) {
  return glob_matches(pattern, cell.id) || glob_matches(pattern, cell.test);
}

void keep_matching(std::vector<PlannedCell>& cells, const std::vector<std::string>& patterns) {
  if (patterns.empty()) return;
  std::erase_if(cells, [&](const PlannedCell& planned) { return !matches_any(planned.cell, patterns); });
  share_out_time(cells);
}

}  // namespace lanecheck
