// The table of tests.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "measure/cells/cells.hpp"
#include "plan/plan.hpp"

namespace lanecheck {

// What there is to plan for.
struct Scope {
  const Inventory& inventory;
  const std::vector<Target>& targets;
  const Profile& profile;
  const std::vector<Phase>& earlier;
};

// The parts of one cell, as a layout names them.
struct Parts {
  std::vector<const Gpu*> gpus;
  const Node* cpu_node = nullptr;
  std::vector<const Target*> targets;
  std::string point;
  std::map<std::string, double> parameters;
  std::vector<int> load_cpus;
  bool is_group = false;  // named by its point alone
};

enum class Traffic { reads, writes };

// How long a cell samples: one of the profile's time ranges, or as long as a fixed amount of work takes.
enum class Pace { gpu, cpu, point, fixed };

struct Test {
  std::string_view name;
  std::string_view unit;
  Traffic traffic;  // a test that has to lay its own pattern counts as writing
  Pace pace;
  std::vector<Parts> (*layout)(const Scope&);
  CellFunction* measure;
};

std::span<const Test> battery();

}  // namespace lanecheck
