// One page for each FAIL, to send with a return.
#include <fmt/core.h>

#include "render/html/page.hpp"
#include "render/html/svg.hpp"
#include "render/render.hpp"
#include "render/view/claim.hpp"
#include "render/view/overview.hpp"
#include "render/view/words.hpp"

namespace lanecheck {
namespace {

constexpr std::size_t most_claim_evidence = 4;
constexpr std::size_t longest_claim_text = 500;

std::string machine_markup(const Report& report) {
  const System& system = report.inventory.system;
  Table machine = identity_table(report);
  add_fact(machine, "Firmware",
           join_known({"BIOS " + system.bios_version, report.inventory.driver.version.empty()
                                                          ? ""
                                                          : "NVIDIA " + report.inventory.driver.version}));
  add_fact(machine, "Run id", report.run.id);
  std::string markup;
  for (const Notice& notice : notices(report))
    markup += html::element(
        "p",
        html::text("b", notice.label) + " " + escape_markup(svg::cut(notice.text, longest_claim_text / 2)),
        "note");
  return markup + html::table(machine);
}

std::string claim_markup(const Parts& parts, const Finding& finding, const std::string& place) {
  using namespace html;
  std::string markup =
      text("p", "lanecheck: " + place, "kicker") +
      element("h2", badge("FAIL") + " " + escape_markup(svg::cut(finding.part, longest_claim_text)) + " " +
                        text("code", finding.code)) +
      text("p", svg::cut(finding.message, longest_claim_text));
  std::string evidence;
  for (std::size_t i = 0; i < std::min(finding.evidence.size(), most_claim_evidence); ++i)
    evidence += text("li", svg::cut(finding.evidence[i], longest_claim_text / 2));
  if (!evidence.empty()) markup += element("ul", evidence, "note");
  for (const Table& content : claim_tables(parts, finding)) markup += table(content);
  return element("article",
                 markup + text("h3", "The machine") + machine_markup(parts.report) +
                     text("p", "Send report.json and evidence.tar.gz with this page.", "note"),
                 "claim");
}

}  // namespace

std::string render_vendor_pages(const Report& report) {
  auto failures = ranked_findings(report);
  std::erase_if(failures, [](const Finding* finding) { return finding_label(*finding) != "FAIL"; });
  const Parts parts(report);
  std::string markup;
  for (std::size_t i = 0; i < failures.size(); ++i)
    markup += claim_markup(parts, *failures[i], fmt::format("failure {} of {}", i + 1, failures.size()));
  if (failures.empty())
    markup =
        html::text("h2", fmt::format("No finding is a FAIL. The verdict is {}.", name_of(report.verdict))) +
        machine_markup(report);
  return html::page(
      join_known({"For the vendor", machine_name(report.inventory.system), report.inventory.system.serial}),
      markup);
}

}  // namespace lanecheck
