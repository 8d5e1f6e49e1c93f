#include "deliver/unsent_journal.hpp"

#include "core/json.hpp"
#include "core/report_json.hpp"
#include "core/text.hpp"
#include "deliver/journal.hpp"

namespace lanecheck {

// A checkpoint is as large as the report, and without a new phase or incident the other lines say as much.
void UnsentJournal::add_checkpoint(const Report& report) {
  const std::pair counts(report.phases.size(), report.incidents.size());
  if (std::exchange(phases_and_incidents_, counts) == counts) return;
  checkpoint_ = journal_line("report", to_json_line(report));
  results_.clear();
}

void UnsentJournal::add_result(const Result& result) {
  std::erase(running_, result.cell.id);
  if (latest_) results_[latest_->cell.id] = *latest_;
  results_.erase(result.cell.id);
  latest_ = result;
}

void UnsentJournal::add_health(const Health& health) {
  health_ = journal_line("health", dump_json(encode(health)));
}

std::string UnsentJournal::take(const std::string& step, bool with_later_rounds) {
  std::string lines = std::exchange(checkpoint_, {});
  std::erase_if(results_, [&](const auto& entry) {
    const auto& [id, result] = entry;
    const bool is_later_round = has_figure(result) && metric_of(result, "rounds") > 1;
    const bool goes = named_.erase(id) > 0 || with_later_rounds || !is_later_round;
    if (goes) lines += journal_line("result", to_json_line(result));
    return goes;
  });
  if (const auto latest = std::exchange(latest_, std::nullopt)) {
    lines +=
        journal_line("start", printable(latest->cell.id)) + journal_line("result", to_json_line(*latest));
    named_.clear();
  }
  if (std::exchange(health_sent_, health_) != health_) lines += health_;
  if (!step.empty()) return lines + journal_line("step", printable(step));
  for (const auto& id : running_) {
    if (named_.insert(id).second) lines += journal_line("start", printable(id));
  }
  return lines;
}

}  // namespace lanecheck
