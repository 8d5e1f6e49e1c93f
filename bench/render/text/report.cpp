#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "render/render.hpp"
#include "render/text/figures.hpp"
#include "render/text/layout.hpp"
#include "render/view/overview.hpp"
#include "render/view/tables.hpp"

namespace lanecheck {
namespace {

using namespace console;

constexpr std::size_t screen_lines = 23;
constexpr std::size_t most_trouble_rows = 8;

std::string tables(const std::vector<Table>& contents) { return join(transformed(contents, table), ""); }

std::string notice_text(const Notice& notice) { return paragraph(notice.label + ": ", notice.text); }

bool is_note(const Finding* finding) { return finding->severity == Severity::info && !finding->untested; }

std::string finding_head(const Finding& finding) {
  return paragraph(fmt::format("{} ", finding_label(finding)),
                   join_known({finding.part, fmt::format("[{}]", finding.code)}, " "));
}

std::string finding_text(const Finding& finding) {
  std::string text = "\n" + finding_head(finding) + paragraph("  ", finding.message);
  for (const auto& evidence : finding.evidence) text += paragraph("  - ", evidence);
  if (!finding.action.empty()) text += paragraph("  Next: ", finding.action);
  if (!finding.waiver.empty()) text += paragraph("  Waived: ", finding.waiver);
  return text;
}

std::string coverage(const Report& report, const ShortNames& names) {
  std::string text = paragraph("", coverage_text(report));
  for (const auto& item : report.summary.tested) text += paragraph("  Tested:     ", item);
  for (const auto& item : report.summary.not_tested) text += paragraph("  Not tested: ", item);
  return text + tables(trouble_tables(report, names, most_trouble_rows));
}

std::size_t count_lines(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

std::string first_lines(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  for (; count > 0 && end < text.size(); --count) end = text.find('\n', end) + 1;
  return std::string(text.substr(0, end));
}

// Fits the findings into so many lines, the gravest first. Each gets its message and next step if there is
// room, otherwise its message alone, otherwise one line.
std::string findings_within(const Report& report, std::size_t room) {
  const auto findings = ranked_findings(report);
  std::string text;
  for (std::size_t shown = 0; shown < findings.size() && room > 0; ++shown) {
    const std::size_t others = findings.size() - shown - 1;
    if (room == 1 && others > 0) return text + line(fmt::format("... and {} more in report.txt", others + 1));
    const Finding& finding = *findings[shown];
    const std::string message = finding_head(finding) + paragraph("  ", finding.message);
    const std::string action = finding.action.empty() ? "" : paragraph("  Next: ", finding.action);
    // The first finding leaves three lines for the rest. A later one leaves a line for each that is not a
    // note, and one to count the notes.
    const auto notes = static_cast<std::size_t>(std::ranges::count_if(findings, is_note));
    const std::size_t reserved = std::min(others, shown == 0 ? 3 : others - std::min(others, notes) + 1);
    std::string entry = is_note(&finding) ? "" : message + action;
    if (count_lines(entry) + reserved > room) entry = message;
    if (entry.empty() || count_lines(entry) + reserved > room) {
      entry = line(
          fmt::format("{} {}", finding_label(finding), join_known({finding.part, finding.message}, ": ")));
    }
    text += entry;
    room -= count_lines(entry);
  }
  return text;
}

}  // namespace

std::string render_text(const Report& report) {
  const ShortNames names(report);
  std::string text = line(fmt::format("lanecheck report: {}", name_of(report.verdict)));
  for (const auto& notice : notices(report)) text += notice_text(notice);
  text += paragraph("", verdict_meaning(report)) + "\n" + table(identity_table(report));

  text += heading("Findings: " + findings_text(report));
  for (const Finding* finding : ranked_findings(report)) text += finding_text(*finding);

  return text + section("What was tested", coverage(report, names)) + figures(report, names) +
         section("Health", tables(health_tables(report))) +
         section("Configuration", tables(inventory_tables(report))) +
         section("The run", tables(run_tables(report))) + "\n" + line("Findings: " + findings_text(report)) +
         verdict_line(report.verdict);
}

std::string render_summary(const Report& report) {
  const std::string rule = line(std::string(columns - 1, '-'));
  std::string head;
  for (const auto& notice : notices(report)) head += first_lines(notice_text(notice), 2);
  head = first_lines(head, 6);
  for (const auto& fact : identity_table(report).rows) {
    if (fact[0] != "Program" && fact[0] != "Host") head += line(fmt::format("{:<9}{}", fact[0], fact[1]));
  }
  head += first_lines(paragraph("Cells    ", coverage_text(report)), 2);
  if (const auto& gaps = report.summary.not_tested; !gaps.empty())
    head += line("Untested " + join(gaps, "; "));
  head += line("Findings " + findings_text(report));

  const std::string foot = rule + verdict_line(report.verdict);
  const std::string findings = findings_within(report, screen_lines - count_lines(rule + head + foot));
  // A small screen has room for only a few lines under its verdict.
  const bool has_trouble = !std::ranges::all_of(ranked_findings(report), is_note);
  return rule + (has_trouble ? findings + head : head + findings) + foot;
}

std::string render_inventory(const Inventory& inventory) {
  return paragraph("", hardware_text(inventory)) + tables(inventory_tables({.inventory = inventory}));
}

}  // namespace lanecheck
