#include "measure/host/placement.hpp"

#include <fmt/core.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/files.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

constexpr double weight_tolerance = 0.05;

// Where there is one node, a page has nowhere else to be.
bool is_the_only_node(const Target& target) {
  const auto with_memory = try_read("/sys/devices/system/node/has_memory");
  if (!with_memory) return !fs::exists("/sys/devices/system/node") && fs::exists("/sys/devices/system/cpu");
  return target.nodes.size() == 1 && trim(*with_memory) == std::to_string(target.nodes[0]);
}

// On one thread: several only contend for the address space's lock.
void prove_on_nodes(const Target& target, Span range, Bytes step) {
  std::vector<void*> pages;
  for (Bytes offset = 0; offset < range.size(); offset += step) pages.push_back(&range[offset]);
  std::vector<int> nodes(pages.size());
  if (::syscall(SYS_move_pages, 0, pages.size(), pages.data(), nullptr, nodes.data(), 0) != 0) {
    const std::string error = std::generic_category().message(errno);
    if (is_the_only_node(target)) return;
    throw CellFailure(Cause::misplaced,
                      fmt::format("the kernel will not say where the pages are (move_pages: {}); a container "
                                  "needs a seccomp profile that allows move_pages and mbind",
                                  error));
  }
  std::map<int, Bytes> pages_by_node;
  for (const int node : nodes) ++pages_by_node[std::max(node, -1)];
  if (const auto wrong = misplacement(target, pages_by_node)) throw CellFailure(Cause::misplaced, *wrong);
}

// move_pages knows nothing of devdax, and get_mempolicy can name the wrong node.
void prove_on_dax(const Mapping& mapping, Span range, Bytes step) {
  for (Bytes offset = 0; offset < range.size(); offset += step) {
    const auto found = physical_address(&range[offset]);
    const auto wanted = mapping.dax_address(&range[offset]);
    if (!found || !wanted) {
      throw CellFailure(Cause::misplaced,
                        fmt::format("only root may see where the pages of {} are", mapping.target().name));
    }
    if (found != wanted) {
      throw CellFailure(Cause::misplaced, fmt::format("a page of {} is at {:#x}, and should be at {:#x}",
                                                      mapping.target().name, *found, *wanted));
    }
  }
}

}  // namespace

std::optional<std::string> misplacement(const Target& target, const std::map<int, Bytes>& pages_by_node) {
  double total = 0;
  for (const auto& entry : pages_by_node) total += static_cast<double>(entry.second);
  for (const auto& [node, pages] : pages_by_node) {
    if (std::ranges::count(target.nodes, node) > 0) continue;
    return fmt::format(
        "{} of {} pages bound to {} are {}{}", pages, total, target.name,
        node < 0 ? "not in memory" : fmt::format("on node{}", node),
        target.movable_only ? "; the node is movable only, and pinning moves pages off it" : "");
  }
  const double weights = std::accumulate(target.weights.begin(), target.weights.end(), 0.0);
  for (std::size_t i = 0; i < target.weights.size(); ++i) {
    const auto found = pages_by_node.find(target.nodes.at(i));
    const double share = found == pages_by_node.end() ? 0 : static_cast<double>(found->second) / total;
    const double wanted = target.weights[i] / weights;
    if (share == 0 || std::abs(share - wanted) > weight_tolerance) {
      return fmt::format("{:.0f}% of the pages of {} are on node{}, and its weight asks for {:.0f}%",
                         100 * share, target.name, target.nodes[i], 100 * wanted);
    }
  }
  return std::nullopt;
}

void prove_placement(const Mapping& mapping, Span range, Thoroughness thoroughness) {
  const Target& target = mapping.target();
  // A sample could fall in step with an interleave.
  const bool every_page = thoroughness == Thoroughness::every_page || target.nodes.size() > 1;
  const Bytes step = every_page ? page_bytes : 512 * page_bytes;
  if (target.dax) {
    prove_on_dax(mapping, range, std::max(step, target.dax->alignment));
  } else {
    prove_on_nodes(target, range, step);
  }
}

}  // namespace lanecheck
