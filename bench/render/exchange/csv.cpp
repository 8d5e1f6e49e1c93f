// One row for each cell. New columns go at the end.
#include <fmt/core.h>

#include "core/text.hpp"
#include "render/escape.hpp"
#include "render/exchange/outcome.hpp"
#include "render/render.hpp"
#include "render/view/words.hpp"

namespace lanecheck {
namespace {

std::string pairs_text(const std::map<std::string, double>& values) {
  std::vector<std::string> pairs;
  pairs.reserve(values.size());
  for (const auto& [name, value] : values) pairs.push_back(fmt::format("{}:{}", name, exact_text(value)));
  return join(pairs, " ");
}

std::vector<std::pair<std::string, std::string>> columns(const Report& report, const Result& result) {
  const Cell& cell = result.cell;
  const auto& expected = result.expected;
  std::vector<std::string> gpus;
  gpus.reserve(cell.gpus.size());
  for (const int gpu : cell.gpus) gpus.push_back(std::to_string(gpu));
  return {
      {"id", cell.id},
      {"test", cell.test},
      {"gpus", join(gpus, " ")},
      {"cpu_node", number_text(cell.cpu_node)},
      {"targets", join(cell.targets, " ")},
      {"point", cell.point},
      {"phase", result.phase},
      {"status", std::string(name_of(result.status))},
      {"reason", result.reason},
      {"unit", result.unit},
      {"median", exact_text(result.median)},
      {"mean", exact_text(result.mean)},
      {"stddev", exact_text(result.stddev)},
      {"min", exact_text(result.min)},
      {"max", exact_text(result.max)},
      {"samples", std::to_string(result.samples)},
      {"attempts", std::to_string(result.attempts.size())},
      {"judgement", std::string(name_of(result.judgement))},
      {"expected", expected ? exact_text(expected->value) : ""},
      {"warn_at", expected ? exact_text(expected->warn_at) : ""},
      {"fail_at", expected ? exact_text(expected->fail_at) : ""},
      {"expected_source", expected ? std::string(name_of(expected->source)) : ""},
      {"expected_basis", expected ? expected->basis : ""},
      {"metrics", pairs_text(result.metrics)},
      {"details", details_text(result)},
      {"serial", report.inventory.system.serial},
      {"run_id", report.run.id},
      {"verdict", std::string(name_of(report.verdict))},
      {"marks",
       join_known({report.run.modelled ? "modelled" : "", report.run.partial ? "partial" : ""}, " ")},
  };
}

}  // namespace

std::string render_csv(const Report& report) {
  std::vector<std::string> fields;
  for (auto& [name, value] : columns(report, {})) fields.push_back(std::move(name));
  std::string text = csv_row(fields);
  for (const auto& result : report.results) {
    fields.clear();
    for (auto& [name, value] : columns(report, result)) fields.push_back(std::move(value));
    text += csv_row(fields);
  }
  return text;
}

}  // namespace lanecheck
