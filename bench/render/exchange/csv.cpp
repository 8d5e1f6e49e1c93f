// One row for each cell. New columns go at the end.
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "render/escape.hpp"
#include "render/exchange/outcome.hpp"
#include "render/render.hpp"
#include "render/view/words.hpp"

namespace lanecheck {
namespace {

std::string pairs_text(const std::map<std::string, double>& values) {
  const auto pair = [](const auto& entry) { return entry.first + ":" + exact_text(entry.second); };
  return join(transformed(values, pair), " ");
}

using CsvColumn = std::pair<std::string, std::string>;  // its name, and its value in one row

std::vector<CsvColumn> columns(const Report& report, const Result& result) {
  const Cell& cell = result.cell;
  const auto& expected = result.expected;
  return {
      {"id", cell.id},
      {"test", cell.test},
      {"gpus", fmt::to_string(fmt::join(cell.gpus, " "))},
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
      {"nic", cell.nic},
      {"far_memory", cell.far_memory},
  };
}

}  // namespace

std::string render_csv(const Report& report) {
  std::string text = csv_row(transformed(columns(report, {}), &CsvColumn::first));
  for (const auto& result : report.results)
    text += csv_row(transformed(columns(report, result), &CsvColumn::second));
  return text;
}

}  // namespace lanecheck
