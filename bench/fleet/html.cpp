// The fleet in a browser.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "fleet/charts.hpp"
#include "fleet/outputs.hpp"
#include "fleet/tables.hpp"
#include "render/html/page.hpp"

namespace lanecheck::fleet {
namespace {

constexpr std::size_t most_page_rows = 2000;
constexpr std::size_t longest_unbroken = 28;

// As html::table, with links on the machines and colours on the verdicts.
std::string linked_table(const Table& table, const ReportLinks& links) {
  if (table.header.empty()) return html::table(table);
  std::string head;
  for (const auto& name : table.header) head += html::text("th", name);
  std::string body;
  for (const auto& row : table.rows) {
    body += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string& heading = table.header.at(i);
      const bool is_verdict = (heading == "Verdict" || heading == "Effect") && from_name<Verdict>(row[i]);
      std::string markup = is_verdict ? html::badge(row[i]) : escape_markup(row[i]);
      if (table.header[0] == "Machine" && (i == 0 || heading == "Report"))
        markup = links.to_machine(row[0], markup);
      body += (row[i].size() > longest_unbroken ? "<td class=long>" : "<td>") + markup;
    }
    body += "\n";
  }
  const std::string grid = html::element("thead", html::element("tr", head)) + html::element("tbody", body);
  return html::element("div",
                       (table.note.empty() ? "" : html::text("p", table.note, "note")) +
                           html::element("div", html::element("table", grid), "scroll"),
                       "block");
}

std::string section_of(Table table, const ReportLinks& links) {
  if (table.rows.empty()) return "";
  const std::string heading = std::exchange(table.title, "");
  std::string id = lower_case(heading);
  std::ranges::replace(id, ' ', '-');
  return html::section(id, heading, linked_table(shortened(table, most_page_rows, where_the_rest_is), links));
}

std::string counts_markup(const Fleet& fleet) {
  std::string counts;
  const auto add = [&](auto count, std::string_view word) {
    if (count > 0) counts += fmt::format("<strong>{}</strong>&nbsp;{} &emsp;", count, html::badge(word));
  };
  for (const auto verdict : worst_first)
    add(std::ranges::count(fleet.machines, verdict, &Machine::verdict), name_of(verdict));
  if (fleet.roll_call) add(fleet.roll_call->missing.size(), missing_word);
  return html::element("p", counts) + (fleet.roll_call ? html::text("p", roll_call_text(fleet)) : "");
}

}  // namespace

std::string render_html(const Fleet& fleet, const fs::path& folder) {
  const ReportLinks links(fleet, folder);
  std::string body = html::text("h1", headline(fleet)) + counts_markup(fleet);
  for (const auto& remark : remarks(fleet)) body += html::text("p", remark, "note");

  Table unreadable{.title = "Not read", .header = {"File and reason"}};
  for (const auto& message : fleet.unreadable) unreadable.rows.push_back({message});
  body += section_of(unreadable, links);
  for (auto& table : fleet_tables(fleet)) body += section_of(std::move(table), links);
  body += html::section("figures", "Figures across the fleet", fleet_charts(fleet, links));
  body += section_of(machines_table(fleet), links);
  return html::page(headline(fleet), body);
}

}  // namespace lanecheck::fleet
