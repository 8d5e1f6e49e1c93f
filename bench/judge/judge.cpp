#include "judge/judge.hpp"

#include <algorithm>

#include "judge/expectations/expectations.hpp"
#include "judge/inquiry.hpp"
#include "judge/summary.hpp"

namespace lanecheck {
namespace {

using namespace judging;

std::vector<Finding> diagnose(const Report& report, const Links& links, const std::vector<Figure>& figures) {
  Inquiry inquiry(report, links, figures);
  for (const auto& rule : rules()) rule.examine(inquiry);

  std::vector<Finding> findings;
  std::ranges::move(inquiry.findings(), std::back_inserter(findings));
  // A mistake in the settings heads the report, since it puts all the rest in doubt.
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tuple(finding.code != "bad_settings", finding.severity, !finding.untested,
                      finding.waiver.empty());
  });
  return findings;
}

Verdict verdict_of(const std::vector<Finding>& findings) {
  const auto any = [&](Severity severity) {
    return std::ranges::count(findings, severity, &Finding::severity) > 0;
  };
  if (any(Severity::fail)) return Verdict::FAIL;
  if (std::ranges::any_of(findings, &Finding::untested)) return Verdict::INCOMPLETE;
  return any(Severity::warn) ? Verdict::WARN : Verdict::PASS;
}

}  // namespace

void judge(Report& report) {
  const Links links(report);
  auto figures = judge_figures(report, links);
  report.findings = diagnose(report, links, figures);

  for (auto& result : report.results) {
    result.judgement = Judgement::unjudged;
    result.expected.reset();
  }
  for (auto& figure : figures) {
    Result& result = report.results[static_cast<std::size_t>(figure.result - report.results.data())];
    result.judgement = figure.judgement;
    result.expected = std::move(figure.expected);
  }
  report.summary = summarise_run(report);
  report.verdict = verdict_of(report.findings);
}

std::vector<std::string> cells_to_retry(const Report& report) {
  const Links links(report);
  std::vector<std::string> ids;
  for (const auto& figure : judge_figures(report, links)) {
    if (figure.falls_short() || !figure.possible()) ids.push_back(figure.cell().id);
  }
  return ids;
}

}  // namespace lanecheck
