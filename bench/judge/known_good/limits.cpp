#include "judge/known_good/limits.hpp"

#include <algorithm>
#include <map>

namespace lanecheck::judging {
namespace {

constexpr double alike_within = 1.08;

struct Range {
  const GoodFigure* figure = nullptr;
  double least = 0;
  double most = 0;

  double worst() const { return figure->is_latency ? most : least; }
};
using Ranges = std::vector<Range>;

bool are_alike(const Ranges& ranges) {
  const auto [low, high] = std::ranges::minmax(ranges, {}, &Range::worst);
  return ranges.size() > 1 && high.worst() <= low.worst() * alike_within;
}

Spread spread_over(std::string pattern, const Ranges& ranges) {
  return {std::move(pattern), ranges[0].figure->is_latency, std::ranges::min(ranges, {}, &Range::least).least,
          std::ranges::max(ranges, {}, &Range::most).most};
}

// The cell's id with `gpus` in place of its GPU's number.
std::string pattern_with(const Cell& cell, const std::string& gpus) {
  return glob_for(cell.test) + "/gpu" + gpus + (cell.targets.empty() ? "" : "/" + glob_for(cell.targets[0]));
}

// One test on one target, or between peers. `whole` says that no cell of the machine is missing from it.
void add_row(const Ranges& row, bool whole, std::vector<Spread>& spreads) {
  const Cell& cell = row[0].figure->cell;
  if (whole && are_alike(row)) {
    spreads.push_back(spread_over(pattern_with(cell, "*"), row));
    return;
  }
  std::map<std::optional<int>, Ranges> by_node;
  for (const auto& range : row) by_node[range.figure->gpu_node].push_back(range);
  for (const auto& [node, ranges] : by_node) {
    std::string digits;
    for (const auto& range : ranges) {
      for (const int gpu : range.figure->cell.gpus) digits += std::to_string(gpu);
    }
    if (digits.size() == ranges.size() && are_alike(ranges)) {
      spreads.push_back(spread_over(pattern_with(cell, "[" + digits + "]"), ranges));
      continue;
    }
    for (const auto& range : ranges) spreads.push_back(spread_over(glob_for(range.figure->cell.id), {range}));
  }
}

}  // namespace

std::vector<Spread> spreads_of(const std::vector<GoodUnit>& units) {
  std::map<std::string, Range> cells;
  for (const auto& unit : units) {
    for (const auto& figure : unit.figures) {
      Range& range =
          cells.try_emplace(figure.cell.id, Range{&figure, figure.value, figure.value}).first->second;
      range.least = std::min(range.least, figure.value);
      range.most = std::max(range.most, figure.value);
    }
  }
  std::map<std::pair<std::string, std::string>, Ranges> rows;
  for (const auto& [id, range] : cells) {
    const Cell& cell = range.figure->cell;
    const bool varies_by_gpu = !cell.gpus.empty() && cell.nic.empty() && cell.point.empty();
    rows[{cell.test, varies_by_gpu ? (cell.targets.empty() ? "" : cell.targets[0]) : id}].push_back(range);
  }
  const bool whole = std::ranges::any_of(units, [](const GoodUnit& unit) {
    return !unit.run.partial && unit.left_out.empty() && !unit.lacks_figures;
  });
  std::vector<Spread> spreads;
  for (const auto& [key, row] : rows) add_row(row, whole, spreads);
  return spreads;
}

std::string glob_for(std::string_view text) {
  std::string glob;
  for (const char c : text) {
    if (std::string_view("*?[\\").find(c) != std::string_view::npos) glob += '\\';
    glob += c < ' ' || c > '~' ? '?' : c;
  }
  return glob;
}

}  // namespace lanecheck::judging
