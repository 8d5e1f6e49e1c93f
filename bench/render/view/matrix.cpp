#include "render/view/matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"

namespace lanecheck {
namespace {

// Names in the order in which they are first seen.
class Axis {
 public:
  std::size_t index(const std::string& name) {
    const auto [entry, is_new] = indexes_.try_emplace(name, names_.size());
    if (is_new) names_.push_back(name);
    return entry->second;
  }
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::map<std::string, std::size_t> indexes_;
  std::vector<std::string> names_;
};

// For results that share too few rows and columns to make a grid.
Matrix single_column(const TestResults& test, const ShortNames& names) {
  Matrix matrix{.columns = {test.results.front()->unit}};
  for (const Result* result : test.results) matrix.rows.push_back({names(parts_of(*result)), {result}});
  return matrix;
}

}  // namespace

Matrix make_matrix(const TestResults& test, const ShortNames& names) {
  Axis rows;
  Axis columns;
  if (test.info.chapter == Chapter::peer) {
    // So that the diagonal is where a reader looks for it.
    std::set<int> gpus;
    for (const Result* result : test.results) gpus.insert(result->cell.gpus.begin(), result->cell.gpus.end());
    for (const int gpu : gpus) columns.index(fmt::format("gpu{}", gpu));
  }

  std::map<std::pair<std::size_t, std::size_t>, const Result*> places;
  for (const Result* result : test.results) {
    const std::string parts = names(parts_of(*result));
    const std::size_t slash = parts.rfind('/');
    const std::size_t row = rows.index(slash == std::string::npos ? "" : parts.substr(0, slash));
    places[{row, columns.index(parts.substr(slash + 1))}] = result;
  }
  const bool sparse = rows.names().size() * columns.names().size() > 16 * places.size();
  if (sparse || places.size() != test.results.size()) return single_column(test, names);

  Matrix matrix{.columns = columns.names()};
  for (const auto& name : rows.names()) {
    matrix.rows.push_back({name, std::vector<const Result*>(matrix.columns.size())});
  }
  for (const auto& [place, result] : places) matrix.rows[place.first].cells[place.second] = result;
  return matrix;
}

std::string aside_text(const Result& result) {
  if (!figure_of(result)) return "";
  if (const auto path = result.details.find("path"); path != result.details.end()) return path->second;
  if (const auto h2d = metric_of(result, "h2d"), d2h = metric_of(result, "d2h"); h2d && d2h) {
    return fmt::format("{}+{}", format_figure(*h2d), format_figure(*d2h));
  }
  if (const auto loss = metric_of(result, "loss_percent")) return fmt::format("{:+.1f}% on quiet", -*loss);
  if (const auto tail = metric_of(result, "p99")) return "p99 " + format_figure(*tail);
  if (const auto tail = metric_of(result, "p99_ns")) return fmt::format("p99 {} ns", format_figure(*tail));
  if (result.cell.test == "cpu.pinning" && result.stddev) return "sd " + format_figure(*result.stddev);
  return "";
}

std::string common_path(const TestResults& test) {
  std::set<std::string> asides;
  for (const Result* result : test.results) {
    if (figure_of(*result)) asides.insert(result->details.contains("path") ? aside_text(*result) : "");
  }
  return asides.size() == 1 ? *asides.begin() : "";
}

}  // namespace lanecheck
