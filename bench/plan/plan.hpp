// Pure: from an inventory and a profile to the cells that will run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/job.hpp"
#include "core/report.hpp"
#include "core/tests.hpp"
#include "plan/profile.hpp"

namespace lanecheck {

// When a cell runs. Peer copies follow every phase, since they are what hangs. Whatever heats the machine
// comes last, since bandwidth is lower straight after it.
enum class Turn { in_its_phase, peers, memory, arithmetic, burn };

struct PlannedCell : Job {
  const TestInfo* test = nullptr;
  Turn turn = Turn::in_its_phase;
  double estimated_seconds = 0;                // where cells run side by side, its share of their time
  std::optional<Measurement> skip;             // why it cannot run
  std::map<std::string, std::string> details;  // what the inventory says of its path

  bool between_peers() const { return test->between_peers(); }
  // It fills or heats its parts.
  bool is_stress() const { return turn >= Turn::memory; }
};

// What the settings ask of a run, beyond its profile.
struct Brief {
  std::vector<std::string> only;
  bool may_use_nics = true;
  std::vector<Rendezvous> meetings;  // in the order of rdma.pairs
};

// Every node with memory, every devdax device that the run may use, and each weighted interleave.
std::vector<Target> find_targets(const Inventory& inventory, const Profile& profile);

// In running order, which keeps each target's cells together so that its buffer is made once.
// What the earlier phases could already measure is left out, unless its turn follows them all.
std::vector<PlannedCell> plan_cells(const Inventory& inventory, const std::vector<Target>& targets,
                                    const Profile& profile, const std::vector<Phase>& earlier = {},
                                    const Brief& brief = {});

// The cells that reach one partner, which has made this offer.
std::vector<PlannedCell> plan_visit(const Inventory& inventory, const std::vector<Target>& targets,
                                    const Profile& profile, const Brief& brief, const Rendezvous& rendezvous,
                                    const Offer& offer);

// What memory.check may take of a node that the system uses too: this share of what it can spare.
Bytes bytes_to_check(const Inventory& inventory, int node, double share);

// The stress cells among these, in order, as sets that have no part in common and so run at the same time.
std::vector<std::vector<std::size_t>> side_by_side(const std::vector<PlannedCell>& cells);

// Keeps the cells whose id or test matches a pattern; all of them if there is no pattern.
void keep_matching(std::vector<PlannedCell>& cells, const std::vector<std::string>& patterns);
bool cell_matches(const Cell& cell, const std::string& pattern);

// With the time to make buffers and CUDA contexts, which the cells' own estimates leave out.
double estimate_seconds(const std::vector<PlannedCell>& cells, bool makes_contexts = true);

}  // namespace lanecheck
