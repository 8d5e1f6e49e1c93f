#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/statistics.hpp"
#include "core/topology.hpp"
#include "judge/judge.hpp"
#include "model/bench.hpp"
#include "model/model.hpp"
#include "plan/curves.hpp"
#include "plan/plan.hpp"

namespace lanecheck::model {
namespace {

constexpr int most_retries = 2;
constexpr int soak_rounds = 24;

DaxDevice as_devdax(DaxDevice dax, std::vector<std::string> devices) {
  dax.bytes = dax.bytes / dax.devices.size() * devices.size();
  dax.devices = std::move(devices);
  dax.mode = DaxMode::devdax;
  dax.online_bytes = 0;
  dax.access = Access::read_write;
  return dax;
}

// The phases that lead to the inventory, as the image goes through them.
std::vector<std::pair<std::string, Inventory>> phases_of(const Inventory& last) {
  Inventory found = last;
  std::erase_if(found.dax, [](const DaxDevice& dax) { return dax.mode == DaxMode::system_ram; });
  if (found.dax.size() == last.dax.size()) return {{"as-found", last}};
  found.cxl.regions.clear();
  for (auto& node : found.nodes) node.bytes = node.devices.empty() ? node.bytes : 0;

  Inventory alone = found;
  Inventory interleaved = found;
  for (const auto& dax : last.dax) {
    if (dax.mode != DaxMode::system_ram) continue;
    for (const auto& device : dax.devices) alone.dax.push_back(as_devdax(dax, {device}));
    if (dax.devices.size() > 1) interleaved.dax.push_back(as_devdax(dax, dax.devices));
  }
  std::vector<std::pair<std::string, Inventory>> phases{{"as-found", found}, {"alone", std::move(alone)}};
  if (interleaved.dax.size() > found.dax.size()) phases.emplace_back("interleaved", std::move(interleaved));
  phases.emplace_back("system-ram", last);
  return phases;
}

class Run {
 public:
  Run(const Server& server, const Settings& settings, std::uint64_t seed)
      : server_(server), flows_(server), profile_(load_profile(settings.run)), random_(seed) {
    report_.run = {.id = fmt::format("{:016x}", random_.next()),
                   .started = "2026-03-02T09:00:00Z",
                   .version = "model",
                   .booted_image = true,
                   .prepared = true,
                   .partial = !settings.run.only.empty(),
                   .modelled = true,
                   .profile = profile_.name,
                   .profile_version = profile_.version,
                   .speed_floors = profile_.speed_floors};
    report_.settings = settings;
    report_.inventory = server.inventory;
    report_.incidents = server.incidents;
    report_.health_before = server.health_before;
    report_.health_after = server.health_after;
    report_.changes.push_back({"governor", "cpufreq", "powersave", "performance"});
  }

  Report go() {
    const auto phases = phases_of(server_.inventory);
    std::vector<PlannedCell> peers;
    for (const auto& [name, inventory] : phases) {
      auto targets = find_targets(inventory, profile_);
      auto cells = plan_cells(inventory, targets, profile_, report_.phases);
      keep_matching(cells, report_.settings.run.only);
      report_.run.estimated_seconds += estimate_seconds(cells);
      const auto later = std::ranges::stable_partition(cells, [](auto& cell) { return !cell.between_peers; });
      std::ranges::move(later, std::back_inserter(peers));
      cells.erase(later.begin(), later.end());
      if (name == phases.back().first) std::ranges::move(peers, std::back_inserter(cells));
      report_.phases.push_back({name, std::move(targets), inventory.cxl.regions});
      run_phase(name, cells);
    }
    for (const auto& dax : server_.inventory.dax) {
      if (dax.mode == DaxMode::system_ram)
        report_.changes.push_back({"dax_mode", dax_name(dax), "devdax", "system_ram"});
    }
    report_.curves = find_curves(report_.results);
    judge(report_);
    return std::move(report_);
  }

 private:
  void run_phase(const std::string& phase, const std::vector<PlannedCell>& cells) {
    const std::size_t first = report_.results.size();
    std::vector<std::vector<Measurement>> attempts(cells.size());
    const auto attempt = [&](std::size_t i) {
      attempts[i].push_back(try_cell(cells[i], static_cast<int>(attempts[i].size())));
      settle(report_.results[first + i], attempts[i]);
    };
    for (std::size_t i = 0; i < cells.size(); ++i) {
      report_.results.push_back({.cell = cells[i].cell, .phase = phase, .unit = cells[i].unit});
      attempt(i);
    }
    bool retried = true;
    for (int retry = 0; retry < most_retries && retried; ++retry) {
      const auto ids = cells_to_retry(report_);
      const std::set<std::string> wanted(ids.begin(), ids.end());
      retried = false;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        if (!wanted.contains(cells[i].cell.id)) continue;
        attempt(i);
        retried = true;
      }
    }
  }

  Measurement try_cell(const PlannedCell& planned, int attempt) {
    if (planned.skip) return *planned.skip;
    Measurement measurement = measure(server_, flows_, planned, random_);
    if (profile_.soak_seconds > 0 && planned.cell.test != "memory.check") soak(planned, measurement);
    if (server_.tamper) server_.tamper(planned.cell, attempt, measurement);
    report_.run.seconds += measurement.seconds;
    for (const auto& risen : measurement.telemetry.risen) {
      for (auto& counter : report_.health_after.counters) {
        if (counter.kind == risen.kind && counter.part == risen.part) counter.count += risen.count;
      }
    }
    return measurement;
  }

  void soak(const PlannedCell& planned, Measurement& measurement) {
    std::vector<double> rounds(soak_rounds);
    for (auto& round : rounds) round = measure(server_, flows_, planned, random_).median.value_or(0);
    const double seconds = measurement.seconds * soak_rounds;
    static_cast<Attempt&>(measurement) = summarise(rounds);
    measurement.seconds = seconds;
    const double early = median_of({rounds.begin(), rounds.begin() + soak_rounds / 3});
    const double late = median_of({rounds.end() - soak_rounds / 3, rounds.end()});
    measurement.metrics["drift_percent"] = 100 * (late - early) / early;
    measurement.metrics["worst"] =
        planned.unit == unit_latency ? std::ranges::max(rounds) : std::ranges::min(rounds);
    measurement.values = std::move(rounds);
  }

  const Server& server_;
  Flows flows_;
  Profile profile_;
  Random random_;
  Report report_;
};

}  // namespace

Report run(const Server& server, const Settings& settings, std::uint64_t seed) {
  return Run(server, settings, seed).go();
}

}  // namespace lanecheck::model
