#include "render/text/figures.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "render/text/layout.hpp"
#include "render/view/matrix.hpp"
#include "render/view/tables.hpp"

namespace lanecheck::console {
namespace {

constexpr std::string_view legend =
    "55.3/57.0p is measured/expected, by physics (p), siblings (s) or the [expect] table (e). A figure alone "
    "is unjudged. ! warn, !! fail, ?? impossible, * measured again. GB/s is 10^9 bytes a second.";

std::string_view mark(Judgement judgement) {
  if (judgement == Judgement::warn) return "!";
  if (judgement == Judgement::fail) return "!!";
  return judgement == Judgement::impossible ? "??" : "";
}

char source_letter(ExpectationSource source) {
  if (source == ExpectationSource::physics) return 'p';
  return source == ExpectationSource::siblings ? 's' : 'e';
}

std::string cell_text(const Result* result) {
  if (result == nullptr) return ".";
  if (!figure_of(*result)) return std::string(name_of(result->status));
  std::string text = figure_text(result->median);
  if (const auto& expected = result->expected) {
    text += fmt::format("/{}{}", format_figure(expected->value), source_letter(expected->source));
  }
  return fmt::format("{}{}{}", text, mark(result->judgement), result->attempts.size() > 1 ? "*" : "");
}

std::string matrix_text(const TestResults& test, const ShortNames& names) {
  const Matrix matrix = make_matrix(test, names);
  const std::string path = common_path(test);
  Table content{.title = join_known({full_title(test), path}, ", all over "), .header = {""}};
  content.header.insert(content.header.end(), matrix.columns.begin(), matrix.columns.end());
  // A latency's tail is left to the other formats: it would double the length of the matrix.
  const bool with_asides = path.empty() && !lower_is_better(*test.results.front());
  for (const auto& row : matrix.rows) {
    std::vector<std::string> cells{row.name};
    std::vector<std::string> asides{""};
    for (const Result* result : row.cells) {
      cells.push_back(cell_text(result));
      asides.push_back(result != nullptr && with_asides ? aside_text(*result) : "");
    }
    content.rows.push_back(cells);
    if (!join(asides, "").empty()) content.rows.push_back(asides);
  }
  return table(content);
}

}  // namespace

std::string figures(const Report& report, const ShortNames& names) {
  const auto tests = group_by_test(report);
  if (tests.empty()) return "";
  const auto matrices = [&](Chapter chapter) {
    std::string text;
    for (const auto& test : tests) {
      // A curve that levels off gets a row in the saturation table instead.
      if (test.info.chapter == chapter && (!test.info.saturates() || has_one_point(test)) && any_ran(test))
        text += matrix_text(test, names);
    }
    return text;
  };
  return section("Figures", paragraph("", legend) + table(targets_table(report, names))) +
         section("GPU x memory", matrices(Chapter::gpu) + table(together_table(report, names))) +
         section("GPU x GPU", matrices(Chapter::peer)) +
         section("CPU x memory", matrices(Chapter::cpu) + table(percentile_table(report, names)) +
                                     table(advertised_table(report, names))) +
         section("RDMA", matrices(Chapter::nic) + table(rdma_block_table(tests, names))) +
         section("Patterns", table(memory_check_table(report, names))) +
         section("Full load",
                 matrices(Chapter::arithmetic) +
                     join(transformed(burn_tables(report), [](const Table& it) { return table(it); }), "")) +
         section("Tuning and load", matrices(Chapter::habits) + matrices(Chapter::curve) +
                                        table(saturation_table(report, names)) +
                                        table(block_table(tests, names))) +
         section("Soak", table(drift_table(report, names)));
}

}  // namespace lanecheck::console
