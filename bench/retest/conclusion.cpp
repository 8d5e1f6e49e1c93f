#include "retest/conclusion.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/verdict.hpp"
#include "render/text/layout.hpp"

namespace lanecheck {
namespace {

constexpr std::size_t summary_lines = 20;

std::string account_of(const Retest& retest, const Report& report) {
  std::string text;
  for (const auto& fault : retest.faults) {
    text += console::paragraph("", fmt::format("{}: {}", words_for(fault.outcome), fault.part));
    text += console::paragraph("  Before  ", fmt::format("{} ({})", fault.before, fault.code));
    text += console::paragraph("  Now     ", fault.now) + "\n";
  }
  const auto add_unless_told = [&](const std::string& trouble) {
    if (!trouble.empty() && std::ranges::count(retest.faults, trouble, &RetestedFault::now) == 0)
      text += console::paragraph("Also: ", trouble);
  };
  add_unless_told(retest.parts_lost);
  for (const Finding& finding : report.findings) {
    if (finding.severity != Severity::info && !is_retest_code(finding.code))
      add_unless_told(finding.part + ": " + finding.message);
  }
  const auto measured = static_cast<std::size_t>(std::ranges::count_if(report.results, has_figure));
  return text +
         console::paragraph("", fmt::format("This re-test of {} measured {}, and says nothing of others.",
                                            retest.earlier_report, count_of(measured, "cell")));
}

std::string first_lines(const std::string& text) {
  const auto lines = transformed(split(text, '\n'), [](std::string_view line) { return std::string(line); });
  if (lines.size() <= summary_lines + 1) return text;
  return fmt::format("{}\n{} has the rest.\n", join({lines.begin(), lines.begin() + summary_lines}, "\n"),
                     retest_text_name);
}

}  // namespace

Conclusion conclude_retest(const Report& report) {
  const Retest& retest = report.retest.value();
  const std::string account = account_of(retest, report);
  const std::string ending = fmt::format("LANECHECK RETEST: {}\n{}", words_for(retest.outcome),
                                         console::verdict_line(report.verdict));
  Conclusion conclusion{report_name(report),
                        report.verdict,
                        render_report_files(report),
                        {retest_text_name, account + ending},
                        first_lines(account) + ending};
  conclusion.files.insert(conclusion.files.begin() + 1, conclusion.text);
  return conclusion;
}

}  // namespace lanecheck
