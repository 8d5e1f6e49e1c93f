#include "run/ledger.hpp"

#include "run/soak.hpp"

namespace lanecheck {

void Ledger::enter(const std::string& phase, const std::vector<PlannedCell>& cells, bool is_forecast) {
  for (const auto& planned : cells) {
    const auto [entry, is_new] = entries_.try_emplace(planned.cell.id, Entry{.index = results_.size()});
    if (is_new) results_.emplace_back();
    if (!entry->second.measurements.empty()) continue;
    entry->second.is_forecast = is_forecast;
    seconds_left_ += planned.estimated_seconds - entry->second.estimated_seconds;
    entry->second.estimated_seconds = planned.estimated_seconds;

    Result& result = results_[entry->second.index];
    static_cast<Measurement&>(result) =
        no_figure(Status::skipped, Cause::interrupted, "the run ended before this cell");
    result.cell = planned.cell;
    result.phase = phase;
    result.unit = planned.unit;
  }
}

void Ledger::forecast(const std::string& phase, const std::vector<PlannedCell>& cells) {
  enter(phase, cells, true);
}

void Ledger::plan(const std::string& phase, const std::vector<PlannedCell>& cells) {
  enter(phase, cells, false);
}

void Ledger::drop_forecasts() {
  for (const auto& [id, entry] : entries_) seconds_left_ -= entry.is_forecast ? entry.estimated_seconds : 0;
  std::erase_if(entries_, [](const auto& entry) { return entry.second.is_forecast; });
  std::erase_if(results_, [&](const Result& result) { return !entries_.contains(result.cell.id); });
  for (std::size_t index = 0; index < results_.size(); ++index)
    entries_.at(results_[index].cell.id).index = index;
}

const Result& Ledger::add_attempt(const std::string& id, const Measurement& measurement) {
  Entry& entry = entries_.at(id);
  keep(entry, measurement);
  settle(results_[entry.index], entry.measurements);
  return results_[entry.index];
}

const Result& Ledger::add_round(const std::string& id, const Measurement& measurement) {
  Entry& entry = entries_.at(id);
  Result& result = results_[entry.index];
  // A round that never ran takes nothing away from those that did.
  if (measurement.status == Status::skipped && !entry.measurements.empty()) return result;
  keep(entry, measurement);
  settle(result, {fold_rounds(entry.measurements, lower_is_better(result))});
  return result;
}

void Ledger::keep(Entry& entry, const Measurement& measurement) {
  if (entry.measurements.empty()) {
    ++cells_done_;
    seconds_left_ -= entry.estimated_seconds;
  }
  entry.measurements.push_back(measurement);
}

}  // namespace lanecheck
