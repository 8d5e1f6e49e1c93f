#include "prepare/tuning.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck {
namespace {

constexpr const char* cpufreq_folder = "/sys/devices/system/cpu/cpufreq";
constexpr const char* weights_folder = "/sys/kernel/mm/mempolicy/weighted_interleave";
constexpr int heaviest_weight = 255;

std::string distinct_values(const Knobs& knobs, const std::vector<std::string>& policies, const char* name) {
  std::set<std::string> values;
  for (const auto& policy : policies) values.insert(knobs.get(policy + name));
  values.erase("");
  return join({values.begin(), values.end()}, ",");
}

}  // namespace

std::map<int, int> choose_weights(const Inventory& inventory) {
  std::map<int, double> bandwidths;
  for (const auto& node : inventory.nodes) {
    const Node* dram = find_node(inventory, nearest_cpu_node(inventory, node.id).value_or(node.id));
    if (node.kind != MemoryKind::cxl || node.bytes == 0 || dram == &node) continue;
    if (!node.interleave_weight || !node.advertised.read_gb_s || !dram->advertised.read_gb_s) continue;
    bandwidths[node.id] = *node.advertised.read_gb_s;
    bandwidths[dram->id] = *dram->advertised.read_gb_s;
  }
  double slowest = INFINITY;
  for (const auto& [node, gb_s] : bandwidths) slowest = std::min(slowest, gb_s);
  std::map<int, int> weights;
  for (const auto& [node, gb_s] : bandwidths) {
    weights[node] = static_cast<int>(std::min<double>(std::round(gb_s / slowest), heaviest_weight));
  }
  return weights;
}

void Tuning::set_performance_governor(Configuration& configuration) {
  std::vector<std::string> policies;
  for (const int number : root_.numbered(cpufreq_folder, "policy")) {
    const auto policy = fmt::format("{}/policy{}/", cpufreq_folder, number);
    // That of an offline CPU cannot be read.
    if (!governors_.get(policy + "scaling_governor").empty()) policies.push_back(policy);
  }
  if (policies.empty()) return;

  const auto before = distinct_values(governors_, policies, "scaling_governor");
  for (const auto& policy : policies) {
    governors_.remember(policy + "energy_performance_preference");
    const auto failure = governors_.set(policy + "scaling_governor", "performance");
    if (!failure.empty()) log_.add_incident(IncidentKind::governor_failed, "cpufreq", failure);
  }
  configuration.governor = distinct_values(governors_, policies, "scaling_governor");
  configuration.energy_preference = distinct_values(governors_, policies, "energy_performance_preference");
  log_.add_change({.what = "governor", .part = "cpufreq", .before = before, .after = configuration.governor});
}

void Tuning::set_weights(Inventory& inventory) {
  // Weights that an administrator or the kernel has chosen are the deployed ones.
  if (weights_.get(fmt::format("{}/auto", weights_folder)) == "true") return;
  for (const auto& node : inventory.nodes) {
    if (node.interleave_weight > 1 && !weight_changes_.contains(node.id)) return;
  }
  const auto chosen = choose_weights(inventory);
  for (auto& node : inventory.nodes) {
    if (!chosen.contains(node.id) || node.interleave_weight == chosen.at(node.id)) continue;
    const auto weight = std::to_string(chosen.at(node.id));
    // On failure the test runs with the weight that there is, which its target records.
    if (!weights_.set(fmt::format("{}/node{}", weights_folder, node.id), weight).empty()) continue;
    if (!weight_changes_.contains(node.id)) {
      weight_changes_[node.id] =
          log_.add_change({.what = "interleave_weight",
                           .part = node_name(node.id),
                           .before = std::to_string(node.interleave_weight.value_or(1))});
    }
    log_.changes[weight_changes_[node.id]].after = weight;
    node.interleave_weight = chosen.at(node.id);
  }
}

void Tuning::restore() {
  restore(weights_, "interleave_weight", "interleave weights");
  restore(governors_, "governor", "cpufreq");
}

void Tuning::restore(Knobs& knobs, const std::string& what, const std::string& part) {
  const auto failure = knobs.restore();
  if (!failure.empty()) log_.add_incident(IncidentKind::restore_failed, part, failure);
  for (auto& change : log_.changes) {
    if (change.what == what) change.restored = failure.empty();
  }
}

}  // namespace lanecheck
