// The order of the HTML report, and its first screen.
#include <fmt/core.h>

#include "core/text.hpp"
#include "render/html/figures.hpp"
#include "render/html/page.hpp"
#include "render/render.hpp"
#include "render/view/overview.hpp"
#include "render/view/tables.hpp"

namespace lanecheck {
namespace {

using namespace html;

constexpr std::size_t most_trouble_rows = 12;

struct Section {
  std::string_view id;
  std::string_view heading;
  std::string markup;
};

std::string tables(const std::vector<Table>& contents) { return join(transformed(contents, table), ""); }

std::string list(const std::vector<std::string>& items) {
  std::string markup;
  for (const auto& item : items) markup += text("li", item);
  return markup.empty() ? "" : element("ul", markup);
}

std::string folded(std::string_view summary, const std::string& markup) {
  return markup.empty() ? "" : element("details", text("summary", summary) + markup);
}

std::string head(const Report& report) {
  const std::string_view verdict = name_of(report.verdict);
  std::string markup;
  for (const auto& notice : notices(report)) {
    markup += element("p", text("b", notice.label) + " " + escape_markup(notice.text), "notice");
  }
  const std::string stamp = text("p", "lanecheck report", "kicker") + text("h1", verdict) +
                            text("p", verdict_meaning(report)) + text("p", coverage_text(report), "note");
  return markup +
         element("header",
                 element("div", stamp, "verdict " + lower_case(verdict)) + table(identity_table(report))) +
         "\n";
}

std::string finding_markup(const Finding& finding) {
  const std::string_view label = finding_label(finding);
  std::string markup =
      element("h3", badge(label) + " " + escape_markup(finding.part) + " " + text("code", finding.code)) +
      text("p", finding.message) + list(finding.evidence);
  if (!finding.action.empty()) markup += element("p", "<b>Next step:</b> " + escape_markup(finding.action));
  if (!finding.waiver.empty()) markup += element("p", "<b>Waived:</b> " + escape_markup(finding.waiver));
  return element("article", markup, "finding " + lower_case(label)) + "\n";
}

std::string coverage(const Report& report, const ShortNames& names) {
  const auto titled = [](std::string_view title, const std::vector<std::string>& items) {
    return items.empty() ? "" : element("div", text("h3", title) + list(items));
  };
  const std::string lists =
      titled("Tested", report.summary.tested) + titled("Not tested", report.summary.not_tested);
  return element("div", lists, "gallery") + tables(trouble_tables(report, names, most_trouble_rows)) +
         table(targets_table(report, names));
}

// Folded away, and left out of print: the CSV is the better way to hand over this much.
std::string every_result(const std::vector<TestResults>& tests) {
  std::string markup;
  for (const auto& test : tests) {
    Table content{.header = {"Parts", "Outcome", "Median", "Mean", "Deviation", "Min", "Max", "Samples",
                             "Expected", "Attempts", "Notes"}};
    for (const Result* result : test.results) {
      content.rows.push_back({std::string(parts_of(*result)), std::string(outcome_text(*result)),
                              figure_text(result->median), figure_text(result->mean),
                              figure_text(result->stddev), figure_text(result->min), figure_text(result->max),
                              std::to_string(result->samples), expectation_text(*result),
                              attempts_text(*result),
                              join_known({result->reason, metrics_text(*result), details_text(*result)})});
    }
    markup += folded(fmt::format("{}: {}", full_title(test), count_of(test.results.size(), "cell")),
                     table(without_empty_columns(content)));
  }
  return markup;
}

std::vector<Section> sections_of(const Report& report) {
  const ShortNames names(report);
  const auto tests = group_by_test(report);
  const auto pictures = [&](auto draw, auto is_wanted) {
    std::string markup;
    for (const auto& test : tests) markup += is_wanted(test.info) && any_ran(test) ? draw(test, names) : "";
    return markup;
  };
  const auto in = [](Chapter chapter) {
    return [=](const TestInfo& test) { return test.chapter == chapter; };
  };
  const auto is_idle_latency = [](const TestInfo& test) {
    return test.chapter == Chapter::cpu && test.is_latency();
  };
  const auto is_ladder = [](const TestInfo& test) { return test.name == test_named("gpu.ladder").name; };
  const auto gallery = [](const std::string& figures) {
    return figures.empty() ? "" : element("div", figures, "gallery");
  };
  const auto maps = [&](Chapter chapter) {
    const std::string figures = gallery(pictures(heat_map, in(chapter)));
    return figures.empty() ? "" : std::string(asset("heat-legend.html")) + figures;
  };
  // The grid's plots are the point of a study, and a detail of a whole battery.
  const std::string grid = gallery(pictures(rdma_grid_charts, in(Chapter::nic_block)));
  return {
      {"machine", "The machine", machine_drawing(report, names)},
      {"coverage", "What was tested", coverage(report, names)},
      {"gpu", "GPU × memory", maps(Chapter::gpu) + table(together_table(report, names))},
      {"peer", "GPU × GPU", maps(Chapter::peer)},
      {"cpu", "CPU × memory", maps(Chapter::cpu) + table(advertised_table(report, names))},
      {"rdma", "RDMA",
       maps(Chapter::nic) + table(rdma_block_table(tests, names)) +
           (report.run.partial ? grid : folded("Plots of the blocks", grid)) +
           folded("Every block size and queue count", maps(Chapter::nic_block))},
      {"patterns", "Patterns", table(memory_check_table(report, names))},
      {"load", "Full load",
       maps(Chapter::arithmetic) + tables(burn_tables(report)) + gallery(trace_charts(report))},
      {"curves", "Curves",
       gallery(pictures(curve_charts, in(Chapter::curve))) + table(saturation_table(report, names))},
      {"distributions", "Distributions",
       gallery(pictures(percentile_charts, is_idle_latency) +
               pictures(sample_strips, [](const TestInfo&) { return true; }))},
      {"tuning", "Tuning and load", gallery(pictures(ladder_chart, is_ladder)) + maps(Chapter::habits)},
      {"blocks", "Blocks",
       table(block_table(tests, names)) + folded("Every block size and thread count", maps(Chapter::block))},
      {"soak", "Soak", gallery(drift_charts(report, names)) + table(drift_table(report, names))},
      {"health", "Health", tables(health_tables(report))},
      {"configuration", "Configuration", tables(inventory_tables(report))},
      {"run", "The run", tables(run_tables(report))},
      {"method", "Method", std::string(asset("method.html"))},
      {"results", "Every result", every_result(tests)},
  };
}

}  // namespace

std::string render_html(const Report& report) {
  std::string links;
  std::string sections;
  for (const auto& [id, heading, markup] : sections_of(report)) {
    if (!markup.empty()) links += fmt::format(R"(<a href="#{}">{}</a>)", id, heading);
    sections += section(id, heading, markup);
  }
  std::string findings;
  for (const Finding* finding : ranked_findings(report)) findings += finding_markup(*finding);
  const System& system = report.inventory.system;
  const std::string title = fmt::format("{}: {} - lanecheck", name_of(report.verdict),
                                        join_known({machine_name(system), system.serial}));
  const std::string closing = fmt::format("{}. Run {}.", title, report.run.id);
  return page(
      title, head(report) +
                 section("findings", "Findings: " + findings_text(report), findings + element("nav", links)) +
                 sections +
                 element("footer", text("p", closing, "note") + std::string(asset("sign-off.html"))));
}

}  // namespace lanecheck
