// The tests as plan and measure need them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/tests.hpp"
#include "core/topology.hpp"
#include "measure/cells/cells.hpp"
#include "plan/plan.hpp"

namespace lanecheck {

// What there is to plan for.
struct Scope {
  const Inventory& inventory;
  const std::vector<Target>& targets;
  const Profile& profile;
  const std::vector<Phase>& earlier;
  const Brief& brief;
  bool is_wide = false;                 // every part that a test could run on, and not only the usual ones
  const Rendezvous* partner = nullptr;  // then only the cells that reach it
  const Offer* offer = nullptr;
};

// The parts of one cell, as a layout names them.
struct Placement {
  std::vector<const Gpu*> gpus;
  const Node* cpu_node = nullptr;
  std::vector<const Target*> targets;
  std::string point;
  std::map<std::string, double> parameters;
  std::vector<int> load_cpus;
  std::vector<std::vector<int>> crews;  // as in a Job
  std::vector<int> gpu_hosts;
  std::optional<RdmaPort> port;
  const Target* home = nullptr;  // beside the port
  const OfferedPort* far_port = nullptr;
  const OfferedMemory* far_memory = nullptr;
  bool is_group = false;  // named by its point alone
};

// A test, with the functions that its row names.
struct Test : TestInfo {
  std::vector<Placement> (*layout)(const Scope&);
  CellFunction* measure;
};

std::span<const Test> battery();

}  // namespace lanecheck
