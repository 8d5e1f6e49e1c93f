#include "render/view/claim.hpp"

#include <algorithm>

#include "core/flows.hpp"
#include "core/tests.hpp"
#include "render/view/nameplate.hpp"
#include "render/view/words.hpp"

namespace lanecheck {
namespace {

constexpr std::size_t most_claim_rows = 8;
constexpr std::size_t most_claim_figures = 4;

bool is_named(const Part& part, const Finding& finding) {
  return std::ranges::find_first_of(part.ids, finding.part_ids) != part.ids.end();
}

// What can be taken out and sent back. A GPU's memory, cores and NVLinks are the GPU.
std::vector<const Part*> returnable(const Parts& parts) {
  std::vector<const Part*> found;
  for (const Part& part : parts.all()) {
    if ((part.gpu == nullptr || part.kind == PartKind::gpu) &&
        (!part.address.empty() || part.kind == PartKind::dimm))
      found.push_back(&part);
  }
  return found;
}

std::vector<std::string> part_row(const Parts& parts, const Part& part) {
  const Inventory& inventory = parts.report.inventory;
  const auto [slot, model, firmware] = nameplate_of(inventory, part);
  return {part.label.substr(0, std::min(part.label.find(" in "), part.label.find(" ("))),
          slot,
          part.address,
          part.serial,
          model,
          firmware,
          part.link != nullptr ? rate_text(parts.links, find_pci(inventory, part.address)) : ""};
}

Table parts_table(const Parts& parts, std::string title, const std::vector<const Part*>& chosen) {
  Table table{.title = std::move(title),
              .header = {"Part", "Slot", "Address", "Serial", "Model", "Firmware", "Link"}};
  table.rows = transformed(chosen, [&](const Part* part) { return part_row(parts, *part); });
  return without_empty_columns(shortened(table, most_claim_rows));
}

// The same test over the same distance, through other parts.
std::string siblings_text(const Parts& parts, const Finding& finding, const Result& result) {
  const auto way_of = [&](const Result& it) {
    const Flow flow = flows_of(parts, it).front();
    return std::tuple(flow.locality, flow.gpu != nullptr,
                      flow.target != nullptr ? flow.target->kind : MemoryKind::unknown,
                      flow.target != nullptr && flow.target->dax, flow.route.size());
  };
  const auto way = way_of(result);
  std::vector<double> figures;
  for (const Result& other : parts.report.results) {
    if (other.cell.test == result.cell.test && other.cell.point == result.cell.point && figure_of(other) &&
        !fell_short(other) && std::ranges::count(finding.cells, other.cell.id) == 0 && way_of(other) == way)
      figures.push_back(figure_of(other).value_or(0));
  }
  if (figures.empty()) return "none";
  const auto [least, most] = std::ranges::minmax(figures);
  return std::to_string(figures.size()) + ": " + figure_text(least) +
         (least < most ? " to " + figure_text(most) : "");
}

Table figures_table(const Parts& parts, const Finding& finding) {
  Table table{.title = "Figures", .header = {"Cell", "Measured", "Attempts", "Expected", "Siblings"}};
  const auto& results = parts.report.results;
  for (const std::string& id : finding.cells) {
    const auto result =
        std::ranges::find(results, id, [](const Result& it) -> const std::string& { return it.cell.id; });
    if (result == results.end() || table.rows.size() == most_claim_figures) continue;
    if (has_figure(*result) && !test_of(*result).is_a_figure()) continue;
    table.rows.push_back({id,
                          figure_of(*result) ? figure_text(result->median, result->unit)
                                             : std::string(name_of(result->status)),
                          attempts_text(*result), expectation_text(*result),
                          siblings_text(parts, finding, *result)});
  }
  if (finding.cells.size() > most_claim_figures)
    table.note = "The worst of " + count_of(finding.cells.size(), "cell") + "; report.json has them all.";
  return without_empty_columns(table);
}

}  // namespace

std::vector<Table> claim_tables(const Parts& parts, const Finding& finding) {
  auto named = returnable(parts);
  auto alike = named;
  std::erase_if(named, [&](const Part* part) { return !is_named(*part, finding); });
  std::erase_if(alike, [&](const Part* part) {
    return named.empty() || part->kind != named[0]->kind || is_named(*part, finding);
  });
  return {parts_table(parts, "The part", named), figures_table(parts, finding),
          parts_table(parts, "Its siblings in this machine", alike)};
}

}  // namespace lanecheck
