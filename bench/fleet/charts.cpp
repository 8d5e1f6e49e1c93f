// A test has many cells, of unlike speeds. So a machine is drawn by its worst, as a share of that cell's
// median in the group: one slow GPU then shows, and a slow CXL node hides nothing.
#include "fleet/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/tests.hpp"
#include "core/text.hpp"
#include "render/html/chart.hpp"
#include "render/html/page.hpp"

namespace lanecheck::fleet {
namespace {

constexpr svg::Point picture_size{460, 150};
constexpr double left_edge = 44;
constexpr double right_edge = picture_size.x - 10;
constexpr double top_edge = 10;
constexpr double bottom_edge = picture_size.y - 22;
constexpr double highest_percent = 400;  // a figure beyond it is drawn there
constexpr std::size_t most_named = 3;

struct Mark {
  const Machine* machine = nullptr;
  std::size_t position = 0;  // in the order of the names
  Deviation worst;

  double percent() const { return 100 + worst.percent(); }
  double badness() const { return worst.cell->lower_is_better ? percent() : -percent(); }
  bool stands_out() const { return std::ranges::count(machine->outliers, worst.cell, &Deviation::cell) > 0; }
};

// By test.
std::map<std::string_view, std::vector<Mark>> marks_of(const Group& group,
                                                       const std::vector<const Machine*>& machines) {
  std::map<std::string_view, std::vector<Mark>> tests;
  for (std::size_t position = 0; position < machines.size(); ++position) {
    for (const auto& figure : machines[position]->latest->cells.figures) {
      const auto median = group.medians.find(figure.cell);
      if (median == group.medians.end()) continue;
      const Mark mark{machines[position], position, {figure.cell, figure.median, median->second}};
      auto& marks = tests[figure.cell->test];
      if (marks.empty() || marks.back().position != position) marks.push_back(mark);
      // The id settles a tie, since the order of the figures is that of addresses.
      if (std::pair(mark.badness(), std::string_view(figure.cell->id)) >
          std::pair(marks.back().badness(), std::string_view(marks.back().worst.cell->id)))
        marks.back() = mark;
    }
  }
  return tests;
}

std::string mark_text(const Mark& mark) {
  return fmt::format("{}, {}: {} {} {} against {}", mark.machine->name, name_of(mark.machine->verdict),
                     mark.worst.cell->id, format_figure(mark.worst.value), mark.worst.cell->unit,
                     format_figure(mark.worst.reference));
}

std::string plot(const std::vector<Mark>& marks, const std::vector<const Machine*>& machines,
                 const ReportLinks& links) {
  const html::Scale up(
      std::clamp(std::ranges::max(marks, {}, &Mark::percent).percent(), 101.0, highest_percent));
  const auto height = [&](double percent) {
    return bottom_edge - (bottom_edge - top_edge) * std::min(percent / up.end(), 1.0);
  };
  std::string axes = svg::label({left_edge, picture_size.y - 6}, svg::cut(machines.front()->name, 28), "") +
                     svg::label({right_edge, picture_size.y - 6}, svg::cut(machines.back()->name, 28), "end");
  for (int i = 0; i <= up.steps; ++i) {
    const double y = height(i * up.step);
    axes += svg::line({left_edge, y}, {right_edge, y}, "rule") +
            svg::label({left_edge - 6, y + 4}, fmt::format("{:g}%", i * up.step), "end");
  }
  // Most machines are plain dots in one path, which keeps a page of thousands small.
  std::string dots;
  std::string linked;
  for (const Mark& mark : marks) {
    const double x = left_edge + (right_edge - left_edge) * (static_cast<double>(mark.position) + 0.5) /
                                     static_cast<double>(machines.size());
    const double y = height(mark.percent());
    if (!mark.stands_out()) {
      dots += fmt::format("M{:.1f} {:.1f}h0", x, y);
      continue;
    }
    linked += links.to_machine(
        mark.machine->name,
        fmt::format(
            R"svg(<circle cx="{:.1f}" cy="{:.1f}" r="4" class="{}" style="fill:var(--tone)">{}</circle>)svg",
            x, y, lower_case(name_of(mark.machine->verdict)), html::text("title", mark_text(mark))));
  }
  return axes +
         fmt::format(R"(<path d="{}" class="samples" stroke-width="4" stroke-linecap="round"/>)", dots) +
         linked;
}

std::string furthest_out(std::vector<Mark> marks, const ReportLinks& links) {
  std::erase_if(marks, [](const Mark& mark) { return !mark.stands_out(); });
  std::ranges::stable_sort(marks, std::greater(), &Mark::badness);
  const auto named = [&](const Mark& mark) {
    return fmt::format("{} {:.0f}%", links.to_machine(mark.machine->name, escape_markup(mark.machine->name)),
                       mark.percent());
  };
  return marks.empty() ? "" : html::element("p", list_some(transformed(marks, named), most_named), "note");
}

std::string medians_text(const Group& group, const TestInfo& test) {
  std::vector<double> medians;
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): only the extremes are used
  for (const auto& [cell, median] : group.medians) {
    if (cell->test == test.name) medians.push_back(median);
  }
  const std::string least = format_figure(std::ranges::min(medians));
  const std::string most = format_figure(std::ranges::max(medians));
  return fmt::format("{}; 100% is {} {}; {} is better", test.name,
                     least == most ? least : least + " to " + most, test.unit(),
                     test.is_latency() ? "lower" : "higher");
}

std::string group_charts(const Fleet& fleet, const Group& group, const ReportLinks& links) {
  std::vector<const Machine*> machines;
  for (const auto index : group.machines) {
    if (fleet.machines[index].has_group_build) machines.push_back(&fleet.machines[index]);
  }
  std::ranges::sort(machines, {}, &Machine::name);
  const auto tests = marks_of(group, machines);
  std::string charts;
  for (const TestInfo& test : all_tests) {
    const auto marks = tests.find(test.name);
    if (!test.is_plain() || marks == tests.end()) continue;
    charts += html::figure(test.title, medians_text(group, test),
                           svg::picture(picture_size, test.title, plot(marks->second, machines, links)) +
                               furthest_out(marks->second, links));
  }
  return charts;
}

}  // namespace

std::string fleet_charts(const Fleet& fleet, const ReportLinks& links) {
  std::string markup;
  for (std::size_t number = 0; number < fleet.groups.size(); ++number) {
    const std::string charts = group_charts(fleet, fleet.groups[number], links);
    if (charts.empty()) continue;
    if (fleet.groups.size() > 1)
      markup +=
          html::text("h3", fmt::format("Group {}: {}", number + 1, fleet.groups[number].example->product));
    markup += html::element("div", charts, "gallery");
  }
  if (markup.empty()) return "";
  return html::text(
             "p",
             "A dot for each machine, in the order of their names: its worst cell of the test, against the "
             "group's median for that cell. An outlier is larger, and has the colour of its verdict.",
             "note") +
         markup;
}

}  // namespace lanecheck::fleet
