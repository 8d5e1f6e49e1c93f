// From reports to machines.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/codes.hpp"
#include "fleet/fleet.hpp"
#include "fleet/order.hpp"

namespace lanecheck::fleet {
namespace {

// An identifier that more machines share than this tells none apart. The limit keeps the search linear.
constexpr std::size_t most_sharing = 16;

bool same_origin(const Digest& a, const Digest& b) {
  if (a.run.modelled != b.run.modelled) return false;
  const bool nameless = known_names(a.identity).empty() && known_names(b.identity).empty();
  return nameless ? !a.run.id.empty() && a.run.id == b.run.id : same_machine(a.identity, b.identity);
}

// For each of the lookup_keys, the indices of the machines that have it.
using Holders = std::unordered_map<std::size_t, std::vector<std::size_t>>;

// Adds the machine if it is new.
Machine& machine_of(const Digest& digest, std::vector<Machine>& machines, Holders& holders) {
  auto keys = lookup_keys(digest.identity);
  keys.push_back(std::hash<std::string>()(digest.run.id));
  std::size_t index = machines.size();
  for (const auto key : keys) {
    for (const auto holder : holders[key]) {
      if (index == machines.size() && same_origin(digest, *machines[holder].runs.back())) index = holder;
    }
  }
  if (index == machines.size()) machines.emplace_back();
  for (const auto key : keys) {
    auto& sharing = holders[key];
    if (sharing.size() < most_sharing && std::ranges::count(sharing, index) == 0) sharing.push_back(index);
  }
  return machines[index];
}

bool is_copy(const Digest& a, const Digest& b) {
  const auto gist = [](const Trouble& trouble) {
    return std::tie(trouble.code, trouble.part, trouble.effect, trouble.waived);
  };
  return same_run(a, b) && a.earlier_verdicts == b.earlier_verdicts && a.rigour.table == b.rigour.table &&
         std::ranges::equal(a.troubles, b.troubles, {}, gist, gist);
}

template <class Merit>
const Digest* last_of_the_best(const std::vector<const Digest*>& runs, const Merit& merit) {
  return *std::ranges::max_element(runs.rbegin(), runs.rend(), {}, merit);
}

void sum_up(Machine& machine, const Retrial& retrial) {
  machine.order_assumed = !sort_by_age(machine.runs) && machine.runs.size() > 1;
  const auto has_inventory = [](const Digest* run) { return run->source != Source::start; };
  machine.newest = last_of_the_best(machine.runs, has_inventory);
  machine.latest = last_of_the_best(machine.runs, [&](const Digest* run) {
    return std::tuple(has_inventory(run), !run->run.partial, run->source == Source::report);
  });
  machine.findings = standing_troubles(machine.runs, retrial);
  if (!machine.findings.empty()) machine.verdict = machine.findings.front().trouble->effect;
  for (const auto& trouble : machine.latest->troubles) {
    if (trouble.is_note()) machine.findings.push_back({&trouble, machine.latest});
  }
}

// Each gets the best name that no other has; failing that, its run's id or its file.
void name_machines(std::vector<Machine>& machines) {
  const auto candidates = [](const Machine& machine) {
    const Digest& run = *machine.latest;
    auto names = known_names(run.identity);
    std::erase_if(names,
                  [&](const std::string& name) { return &name != names.data() && name == names.front(); });
    if (!run.run.id.empty())
      names.push_back(fmt::format("{} {:.8}", names.empty() ? "run" : names.front(), run.run.id));
    names.push_back(run.file);
    return names;
  };
  std::map<std::string, int> bearers;
  for (const auto& machine : machines) {
    for (const auto& name : candidates(machine)) ++bearers[name];
  }
  for (auto& machine : machines) {
    const auto names = candidates(machine);
    machine.name =
        *std::find_if(names.begin(), names.end() - 1, [&](const auto& name) { return bearers[name] == 1; });
  }
}

}  // namespace

void find_machines(Fleet& fleet, const std::vector<Digest>& digests, const Retrial& retrial) {
  Holders holders;
  for (const auto& digest : digests) {
    auto& runs = machine_of(digest, fleet.machines, holders).runs;
    const auto twin = std::ranges::find_if(runs, [&](const Digest* run) { return is_copy(*run, digest); });
    if (twin == runs.end()) {
      runs.push_back(&digest);
      continue;
    }
    ++fleet.copies;
    if (digest.saved < (*twin)->saved) *twin = &digest;  // the original tells when the run was
  }
  for (auto& machine : fleet.machines) sum_up(machine, retrial);
  name_machines(fleet.machines);
}

const Incident* Machine::last_stop() const {
  const auto stands = [](const Standing& one) {
    return one.trouble->code == codes::run_cut_short.name && one.run->stop;
  };
  if (std::ranges::none_of(findings, stands)) return nullptr;
  // A machine that loops may just have started again, so the run that names a cell says more.
  return &*last_of_the_best(runs, [](const Digest* run) {
             return std::pair(run->stop.has_value(), run->stop && !run->stop->part.empty());
           })->stop;
}

}  // namespace lanecheck::fleet
