#include "retest/conclusion.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "render/text/layout.hpp"
#include "retest/compare.hpp"

namespace lanecheck {
namespace {

constexpr std::size_t summary_lines = 20;
constexpr std::string_view label_lead = "Re-test of ";

std::string words_for(RetestOutcome outcome) {
  switch (outcome) {
    case RetestOutcome::not_fixed:
      return "NOT FIXED";
    case RetestOutcome::stayed_with_slot:
      return "NOT FIXED, stayed with the slot";
    case RetestOutcome::moved_with_part:
      return "NOT FIXED, moved with the part";
    case RetestOutcome::part_gone:
      return "NOT FIXED, the part is gone";
    case RetestOutcome::untested:
      return "NOT TESTED";
    case RetestOutcome::not_seen_again:
      return "NOT SEEN AGAIN";
    case RetestOutcome::fixed:
      break;
  }
  return "FIXED";
}

std::string account_of(const Retest& retest, const Report& earlier, const Report& later) {
  std::string text;
  for (const auto& fault : retest.faults) {
    text += console::paragraph("", fmt::format("{}: {}", words_for(fault.outcome), fault.part));
    text += console::paragraph("  Before  ", fmt::format("{} ({})", fault.before, fault.code));
    text += console::paragraph("  Now     ", fault.now) + "\n";
  }
  for (const auto& trouble : retest.other_troubles) text += console::paragraph("Also: ", trouble);
  const auto measured = static_cast<std::size_t>(std::ranges::count_if(later.results, has_figure));
  return text +
         console::paragraph("", fmt::format("This re-test of {} measured {}, and says nothing of others.",
                                            report_name(earlier), count_of(measured, "cell")));
}

std::string first_lines(const std::string& text) {
  const auto lines = transformed(split(text, '\n'), [](std::string_view line) { return std::string(line); });
  if (lines.size() <= summary_lines + 1) return text;
  return fmt::format("{}\n{} has the rest.\n", join({lines.begin(), lines.begin() + summary_lines}, "\n"),
                     retest_text_name);
}

}  // namespace

Conclusion conclude_retest(const Report& earlier, Report later) {
  const Retest retest = compare_retest(earlier, later);
  std::string& label = later.settings.report.label;
  const std::string own(trim(std::string_view(label).substr(0, label.find(label_lead))));
  label = fmt::format("{}{}{}{}: {}", own, own.empty() ? "" : " ", label_lead, report_name(earlier),
                      words_for(retest.outcome));

  const std::string account = account_of(retest, earlier, later);
  const std::string ending = fmt::format("LANECHECK RETEST: {}\n{}", words_for(retest.outcome),
                                         console::verdict_line(retest.verdict));
  Conclusion conclusion{report_name(later),
                        retest.verdict,
                        render_report_files(later),
                        {retest_text_name, account + ending},
                        first_lines(account) + ending};
  conclusion.files.insert(conclusion.files.begin() + 1,
                          {{retest_json_name, pretty_json(encode(retest))}, conclusion.text});
  return conclusion;
}

}  // namespace lanecheck
