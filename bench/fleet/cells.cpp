#include "fleet/cells.hpp"

#include <algorithm>

#include "core/topology.hpp"

namespace lanecheck::fleet {
namespace {

// A figure outside these bounds would not survive being kept as a float and divided by another.
constexpr double least_figure = 1e-9;
constexpr double greatest_figure = 1e15;
constexpr double all_that_can_be_had_percent = 90;  // of memory that the kernel or the driver uses too

template <class Entry>
void sort_by_cell(std::vector<Entry>& entries) {
  std::ranges::stable_sort(entries, {}, &Entry::cell);
  entries.erase(std::ranges::unique(entries, {}, &Entry::cell).begin(), entries.end());
}

template <class Entry>
const Entry* find_cell(const std::vector<Entry>& entries, const CellName* cell) {
  const auto found = std::ranges::lower_bound(entries, cell, {}, &Entry::cell);
  return found != entries.end() && found->cell == cell ? &*found : nullptr;
}

Outcome outcome_of(const Result& result) {
  if (result.cause == Cause::interrupted) return Outcome::not_run;
  if (result.cause == Cause::no_peer_access) return Outcome::not_offered;
  if (result.status != Status::ok || result.judgement == Judgement::impossible) return Outcome::failed;
  if (const auto covered = metric_of(result, metric::covered_percent)) {
    if (!result.cell.parameters.contains(parameter::most_bytes))
      return *covered >= 100 ? Outcome::checked_whole : Outcome::checked_partly;
    return *covered >= all_that_can_be_had_percent ? Outcome::checked_whole : Outcome::checked_by_chance;
  }
  if (!result.disturbances.empty()) return Outcome::disturbed;
  return result.median > least_figure && result.median < greatest_figure ? Outcome::measured
                                                                         : Outcome::failed;
}

}  // namespace

const CellName* CellNames::intern(const Result& result) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = names_.try_emplace(result.cell.id + " " + result.unit);
  if (is_new) {
    const Cell& cell = result.cell;
    entry->second = {
        cell.id, cell.test, result.unit, lower_is_better(result), {cell.targets.begin(), cell.targets.end()}};
    for (const int gpu : cell.gpus) entry->second.parts.insert(gpu_name(gpu));
    if (!cell.nic.empty()) entry->second.parts.insert(cell.nic);
    if (cell.cpu_node) entry->second.parts.insert(node_name(*cell.cpu_node));
  }
  return &entry->second;
}

const CellFigure* Cells::figure(const CellName* cell) const { return find_cell(figures, cell); }

Outcome Cells::outcome(const CellName* cell) const {
  if (const CellOutcome* other = find_cell(others, cell)) return other->outcome;
  return figure(cell) != nullptr ? Outcome::measured : Outcome::not_run;
}

Cells cells_of(const std::vector<Result>& results, CellNames& names) {
  Cells cells;
  cells.figures.reserve(results.size());
  for (const auto& result : results) {
    if (const Outcome outcome = outcome_of(result); outcome != Outcome::measured) {
      cells.others.push_back({names.intern(result), outcome});
      continue;
    }
    cells.figures.push_back(
        {names.intern(result), static_cast<float>(result.median.value_or(0)),
         static_cast<float>(std::clamp(result.stddev.value_or(0), 0.0, greatest_figure))});
  }
  sort_by_cell(cells.figures);
  sort_by_cell(cells.others);
  return cells;
}

}  // namespace lanecheck::fleet
