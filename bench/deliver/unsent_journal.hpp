// What a server has yet to hear of a run. Lines that later ones make needless are never sent.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/report.hpp"

namespace lanecheck {

class UnsentJournal {
 public:
  void add_checkpoint(const Report& report);
  void add_start(const Cell& cell) { running_.push_back(cell.id); }
  void add_result(const Result& result);
  void add_health(const Health& health);

  // Journal lines that end in this step or, without one, in the cells that are running. A soak's later rounds
  // would be most of the bytes, so they wait unless asked for.
  std::string take(const std::string& step, bool with_later_rounds);

 private:
  std::string checkpoint_;
  std::optional<std::pair<std::size_t, std::size_t>> phases_and_incidents_;  // at the last checkpoint
  std::map<std::string, Result> results_;
  std::optional<Result> latest_;  // not among `results_`
  std::string health_;
  std::string health_sent_;
  std::vector<std::string> running_;
  std::set<std::string> named_;  // the cells that the server takes to be running
};

}  // namespace lanecheck
