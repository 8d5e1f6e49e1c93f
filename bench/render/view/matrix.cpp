#include "render/view/matrix.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck {
namespace {

// Names in the order in which they are first seen.
struct Axis {
  std::vector<std::string> names;
  std::map<std::string, std::size_t> indexes;

  std::size_t index(const std::string& name) {
    const auto [entry, is_new] = indexes.try_emplace(name, names.size());
    if (is_new) names.push_back(name);
    return entry->second;
  }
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
    // Every GPU gets its column first, in order, so that the empty cells form the diagonal.
    std::set<int> gpus;
    for (const Result* result : test.results) gpus.insert(result->cell.gpus.begin(), result->cell.gpus.end());
    for (const int gpu : gpus) columns.index(gpu_name(gpu));
  }

  std::map<std::pair<std::size_t, std::size_t>, const Result*> places;
  for (const Result* result : test.results) {
    const std::string parts = names(parts_of(*result));
    const std::size_t slash = parts.rfind('/');
    const std::size_t row = rows.index(slash == std::string::npos ? "" : parts.substr(0, slash));
    places[{row, columns.index(parts.substr(slash + 1))}] = result;
  }
  const bool sparse = rows.names.size() * columns.names.size() > 16 * places.size();
  if (sparse || places.size() != test.results.size()) return single_column(test, names);

  Matrix matrix{.columns = columns.names};
  for (const auto& name : rows.names)
    matrix.rows.push_back({name, std::vector<const Result*>(matrix.columns.size())});
  for (const auto& [place, result] : places) matrix.rows[place.first].cells[place.second] = result;
  return matrix;
}

std::string aside_text(const Result& result) {
  if (!figure_of(result)) return "";
  if (result.details.contains(detail::path)) return detail_of(result, detail::path);
  if (const auto h2d = metric_of(result, "h2d"), d2h = metric_of(result, "d2h"); h2d && d2h) {
    return fmt::format("{}+{}", format_figure(*h2d), format_figure(*d2h));
  }
  if (const auto loss = metric_of(result, "loss_percent")) return fmt::format("{:+.1f}% on quiet", -*loss);
  if (const auto tail = metric_of(result, "p99")) return "p99 " + format_figure(*tail);
  if (const auto tail = metric_of(result, "p99_ns")) return fmt::format("p99 {} ns", format_figure(*tail));
  if (has_kept_samples(result) && result.stddev) return "sd " + format_figure(*result.stddev);
  return "";
}

std::string common_path(const TestResults& test) {
  std::set<std::string> paths;
  for (const Result* result : test.results) {
    if (figure_of(*result)) paths.insert(detail_of(*result, detail::path));
  }
  return paths.size() == 1 ? *paths.begin() : "";
}

}  // namespace lanecheck
