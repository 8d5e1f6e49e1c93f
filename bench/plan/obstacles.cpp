#include "plan/obstacles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck {
namespace {

using Obstacle = std::optional<Measurement>;

Obstacle skipped(Cause cause, std::string reason) {
  return no_figure(Status::skipped, cause, std::move(reason));
}

Obstacle unusable_gpu(const Inventory& inventory, const Placement& parts) {
  for (const Gpu* gpu : parts.gpus) {
    if (gpu->state == GpuState::ready && is_off_the_fabric(inventory, *gpu))
      return skipped(Cause::gpu_unavailable, gpu_name(gpu->index) + " has not joined the NVSwitches' fabric");
    if (gpu->state == GpuState::ready) continue;
    const std::string why = gpu->state_reason.empty() ? std::string(name_of(gpu->state)) : gpu->state_reason;
    return skipped(gpu->state == GpuState::hidden ? Cause::hidden : Cause::gpu_unavailable,
                   fmt::format("{} cannot be used: {}", gpu_name(gpu->index), why));
  }
  return std::nullopt;
}

Obstacle outside_cpuset(const Inventory& inventory, const Placement& parts) {
  if (parts.cpu_node != nullptr && parts.cpu_node->cores.empty()) {
    return skipped(Cause::hidden,
                   fmt::format("the CPUs of node{} are outside this process's cpuset", parts.cpu_node->id));
  }
  for (const Target* target : parts.targets) {
    for (const int id : target->nodes) {
      if (const Node* node = find_node(inventory, id); node != nullptr && node->hidden) {
        return skipped(Cause::hidden,
                       fmt::format("the memory of node{} is outside this process's cpuset", id));
      }
    }
  }
  return std::nullopt;
}

Obstacle unpinnable(const Placement& parts) {
  if (!parts.crews.empty()) return std::nullopt;  // a burn pins only memory that allows it
  for (const Target* target : parts.targets) {
    if ((parts.gpus.empty() && !parts.port) || !target->movable_only || parts.point == point::pageable)
      continue;
    return skipped(
        Cause::movable_only,
        fmt::format("{} is online as movable only, and pinning would move its pages to another node; "
                    "online it with 'daxctl online-memory --no-movable', or boot the lanecheck image",
                    target->name));
  }
  return std::nullopt;
}

Obstacle too_small(const Inventory& inventory, const Placement& parts) {
  // A memory limit is one pool for all nodes, so a cell's buffers must fit it together.
  const bool shared_limit = std::ranges::count(inventory.limits, LimitKind::memory_limit, &Limit::kind) > 0;
  const Bytes buffers_each = parts.load_cpus.empty() ? 1 : 2;
  const std::set<const Target*> distinct(parts.targets.begin(), parts.targets.end());
  for (const Target* target : parts.targets) {
    const Bytes needed =
        target->buffer_bytes * buffers_each * (shared_limit && !target->dax ? distinct.size() : 1);
    if (needed <= target->usable_bytes) continue;
    return skipped(
        Cause::too_small,
        fmt::format("{} has {} to spare{}, and getting past the caches takes {}", target->name,
                    format_bytes(target->usable_bytes),
                    shared_limit && !target->dax ? " within the memory limit" : "", format_bytes(needed)));
  }
  return std::nullopt;
}

}  // namespace

Obstacle find_obstacle(const Inventory& inventory, const Placement& parts) {
  if (parts.far_memory != nullptr && parts.far_memory->bytes == 0)
    return skipped(Cause::rdma, "the partner offers no RDMA port, or no memory, to match this port");
  if (parts.home != nullptr) {
    const Placement beside{.targets = {parts.home}};
    if (auto obstacle = outside_cpuset(inventory, beside)) return obstacle;
    if (auto obstacle = too_small(inventory, beside)) return obstacle;
  }
  if (auto obstacle = unusable_gpu(inventory, parts)) return obstacle;
  if (auto obstacle = outside_cpuset(inventory, parts)) return obstacle;
  if (auto obstacle = unpinnable(parts)) return obstacle;
  return too_small(inventory, parts);
}

}  // namespace lanecheck
