#include "judge/judge.hpp"

#include <algorithm>
#include <tuple>

#include "judge/attribution/attribution.hpp"
#include "judge/expectations/expectations.hpp"
#include "judge/retest_outcome.hpp"
#include "judge/rules.hpp"
#include "judge/summary.hpp"

namespace lanecheck {
namespace judging {
namespace {

void sort_by_code(std::deque<Defect>& defects) {
  std::ranges::stable_sort(defects, {}, [](const Defect& defect) {
    return std::ranges::find(all_codes, defect.code, &Code::name);
  });
}

void record_judgements(Report& report, const std::vector<Figure>& figures) {
  for (auto& result : report.results) {
    result.judgement = Judgement::unjudged;
    result.expected.reset();
  }
  for (const auto& figure : figures) {
    Result& result = report.results[static_cast<std::size_t>(figure.result - report.results.data())];
    result.judgement = figure.judgement;
    result.expected = figure.expected;
  }
}

}  // namespace

void judge_by(std::span<const Rule> rules, Report& report) {
  const Parts parts(report);
  const Coverage coverage(parts);
  Capacities capacities(parts);
  const auto figures = judge_figures(capacities);
  record_judgements(report, figures);
  report.run.partial = report.run.partial || !coverage.unplanned.empty();
  report.findings.clear();
  report.verdict = Verdict::INCOMPLETE;

  Inquiry whole{parts, coverage, capacities.dram};
  for (const Rule rule : rules) {
    Inquiry own{parts, coverage, capacities.dram};
    rule(own);
    std::ranges::move(own.defects, std::back_inserter(whole.defects));
  }
  sort_by_code(whole.defects);
  attribute(whole, capacities, figures);
  apply_waivers(whole);
  sort_by_code(whole.defects);

  report.findings.assign(whole.defects.begin(), whole.defects.end());
  if (auto outcome =
          report.retest ? finding_of_retest(*report.retest, verdict_of(report.findings)) : std::nullopt)
    report.findings.insert(report.findings.begin(), std::move(*outcome));
  // A mistake in the settings heads the report, since it puts all the rest in doubt.
  std::ranges::stable_sort(report.findings, {}, [](const Finding& finding) {
    return std::tuple(finding.code != codes::bad_settings.name, finding.severity, !finding.untested,
                      finding.waiver.empty());
  });
  report.summary = summarise_run(report, coverage);
  report.verdict = verdict_of(report.findings);
}

}  // namespace judging

void judge(Report& report) { judging::judge_by(judging::all_rules, report); }

std::vector<std::string> cells_to_retry(const Report& report) {
  const Parts parts(report);
  judging::Capacities capacities(parts);
  std::vector<std::string> ids;
  for (const auto& figure : judge_figures(capacities)) {
    if (figure.falls_short() || figure.excused || !figure.possible() || figure.stalled_attempts() > 0)
      ids.push_back(figure.cell().id);
  }
  for (const auto& result : report.results) {
    if (result.details.contains(detail::shared_gpu) && test_of(result).quantity == Quantity::check)
      ids.push_back(result.cell.id);
  }
  return ids;
}

}  // namespace lanecheck
