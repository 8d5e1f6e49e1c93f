// RDMA cells without a figure: one finding for each cause.
#include <fmt/core.h>

#include <map>

#include "core/text.hpp"
#include "judge/rules.hpp"

namespace lanecheck::judging::rdma_cells_rule {
namespace {

const Code* code_for(Cause cause) {
  static const std::map<Cause, const Code*> codes_by_cause{{Cause::no_verbs, &codes::rdma_unavailable},
                                                           {Cause::no_dma_buf, &codes::no_gpu_direct},
                                                           {Cause::memlock, &codes::memlock_low},
                                                           {Cause::port_inactive, &codes::port_inactive},
                                                           {Cause::port_lost, &codes::port_lost},
                                                           {Cause::rdma, &codes::rdma_failed},
                                                           {Cause::partner_absent, &codes::partner_absent},
                                                           {Cause::partner_lost, &codes::partner_lost},
                                                           {Cause::wrong_key, &codes::wrong_key}};
  const auto found = codes_by_cause.find(cause);
  return found == codes_by_cause.end() ? nullptr : found->second;
}

void report_cause(Inquiry& inquiry, const Code& code, const std::vector<const Result*>& results) {
  std::map<std::string, Subject> ports;
  for (const Result* result : results)
    ports.try_emplace(result->cell.nic, inquiry.parts.port(result->cell.nic));
  Subject subject = joined(transformed(ports, [](const auto& entry) { return entry.second; }), " and ");
  if (ports.size() > 2)
    subject.label =
        "Ports " + list_some(transformed(ports, [](const auto& entry) { return entry.first; }), 16);

  const Result& first = *results[0];
  Defect& finding = inquiry.add(
      code, std::move(subject),
      fmt::format("No figure for {}. {}: {}", count_of(results.size(), "cell"), first.cell.id, first.reason));
  finding.cells = transformed(results, [](const Result* result) { return result->cell.id; });
  const bool was_wanted = &code == &codes::port_inactive ||
                          (&code == &codes::rdma_unavailable && inquiry.report.settings.rdma.is_asked_for());
  if (was_wanted) set_effect(finding, Effect::INCOMPLETE);
}

}  // namespace

void examine(Inquiry& inquiry) {
  // A link that is lost is its own port's fault. The other causes are shared.
  std::map<std::pair<std::string_view, std::string>, std::vector<const Result*>> by_code;
  for (const Result& result : inquiry.report.results) {
    const Code* code = result.cell.nic.empty() ? nullptr : code_for(result.cause);
    if (code != nullptr)
      by_code[{code->name, code == &codes::port_lost ? result.cell.nic : ""}].push_back(&result);
  }
  for (const auto& [key, results] : by_code) report_cause(inquiry, *code_for(results[0]->cause), results);
}

}  // namespace lanecheck::judging::rdma_cells_rule
