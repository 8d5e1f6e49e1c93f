// What went wrong with the run itself, and what it left changed.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/cross_check.hpp"
#include "core/tests.hpp"
#include "core/text.hpp"
#include "judge/coverage.hpp"
#include "judge/rules.hpp"

namespace lanecheck::judging::incidents_rule {
namespace {

using enum Effect;

struct Reading {
  const Code& code;
  std::string_view lead;
};

Reading reading_of(IncidentKind kind) {
  switch (kind) {
    case IncidentKind::bad_settings:
      return {codes::bad_settings, "The settings could not be used as written"};
    case IncidentKind::governor_failed:
      return {codes::governor_failed, "The performance governor could not be set"};
    case IncidentKind::region_failed:
      return {codes::cxl_region_failed, "No CXL region could be made"};
    case IncidentKind::interleave_refused:
      return {codes::cxl_interleave_refused, "The devices could not be interleaved"};
    case IncidentKind::devdax_failed:
      return {codes::cxl_devdax_failed, "The memory could not be opened as devdax"};
    case IncidentKind::online_failed:
      return {codes::cxl_online_failed, "The memory could not be brought online"};
    case IncidentKind::cxl_tool_failed:
      return {codes::cxl_tool_failed, "A CXL tool failed"};
    case IncidentKind::restore_failed:
      return {codes::not_restored, "A change could not be undone"};
    case IncidentKind::deadline:
      return {codes::run_deadline, "The run reached its deadline"};
    case IncidentKind::cut_short:
      return {codes::run_cut_short, "The run never finished"};
    case IncidentKind::stick_problem:
      return {codes::stick_problem, "A problem with the stick"};
    case IncidentKind::network_problem:
      return {codes::network_problem, "A problem with the network"};
    case IncidentKind::clock_set:
      return {codes::clock_set, "The machine's clock was wrong"};
    case IncidentKind::rdma_failed:
      return {codes::rdma_failed, "RDMA could not be tested"};
    case IncidentKind::not_paired:
      return {codes::not_paired, "No pair names this machine"};
    case IncidentKind::partner_absent:
      return {codes::partner_absent, "The partner never came"};
    case IncidentKind::partner_lost:
      return {codes::partner_lost, "The partner was lost"};
    case IncidentKind::wrong_key:
      return {codes::wrong_key, "The partner was refused"};
    case IncidentKind::partner_served:
      return {codes::partner_served, "This machine served"};
    case IncidentKind::interrupted:
      break;
  }
  return {codes::run_interrupted, "The run was stopped"};
}

void report_incidents(Inquiry& inquiry) {
  const auto& incidents = inquiry.report.incidents;
  for (auto incident = incidents.begin(); incident != incidents.end(); ++incident) {
    const auto same = [&](const Incident& other) { return other.fields() == incident->fields(); };
    if (!is_familiar(incident->kind) || std::any_of(incidents.begin(), incident, same)) continue;
    const auto [code, lead] = reading_of(incident->kind);
    inquiry.add(code, inquiry.parts.named(incident->part),
                fmt::format("{}{}{}", lead, incident->message.empty() ? "." : ": ", incident->message));
  }
  const std::string& listing_error = inquiry.inventory.cxl.error;
  if (!listing_error.empty() && !inquiry.has(codes::cxl_tool_failed)) {
    inquiry.add(codes::cxl_tool_failed, {"cxl", {"cxl"}},
                "The CXL devices could not be listed: " + listing_error);
  }
}

void report_changes(Inquiry& inquiry) {
  const Report& report = inquiry.report;
  if (report.run.booted_image) return;  // nothing outlives the boot
  for (const auto& change : report.changes) {
    if (change.restored) continue;
    const std::string text = fmt::format("{} of {} is still {} (it was {})", change.what, change.part,
                                         change.after, change.before.empty() ? "absent" : change.before);
    if (Defect* known = inquiry.find(codes::not_restored, change.part)) {
      known->evidence.push_back(text);
    } else {
      inquiry.add(codes::not_restored, inquiry.parts.named(change.part), "The " + text + ".");
    }
  }
}

void report_unknown_tests(Inquiry& inquiry) {
  std::set<std::string> names;
  for (const auto& result : inquiry.report.results) {
    if (find_test(result.cell.test) == nullptr) names.insert(result.cell.test);
  }
  if (names.empty()) return;
  inquiry.add(codes::report_not_understood, {"The report", {"report"}},
              fmt::format("This lanecheck does not know, and cannot judge, the test {}.",
                          list_some({names.begin(), names.end()})));
}

void report_limits(Inquiry& inquiry) {
  static const std::map<LimitKind, std::string> leads{
      {LimitKind::cpuset, "A cpuset"},
      {LimitKind::memory_limit, "A memory limit"},
      {LimitKind::visible_devices, "A choice of GPUs, as by CUDA_VISIBLE_DEVICES,"},
      {LimitKind::not_root, "Not being root"}};
  for (const auto& limit : inquiry.inventory.limits) {
    if (!leads.contains(limit.kind)) continue;
    inquiry.add(codes::view_limited, {"The run", {"run", std::string(name_of(limit.kind))}},
                fmt::format("{} hides: {}", leads.at(limit.kind), limit.hides));
  }
}

void report_partial(Inquiry& inquiry) {
  const Report& report = inquiry.report;
  const Subject left_out = joined(inquiry.coverage.unplanned, "; ");
  std::string message =
      cells_were_chosen(report)
          ? fmt::format("Only the cells matching {} were run; the verdict says nothing of the others.",
                        list_some(report.settings.run.only))
          : fmt::format("The {} profile does not reach every part.", report.run.profile);
  if (!left_out.label.empty()) message += fmt::format(" Not tested: {}.", left_out.label);
  Defect& finding = inquiry.add(codes::run_partial, the_run(), std::move(message));
  finding.part_ids.insert(finding.part_ids.end(), left_out.ids.begin(), left_out.ids.end());
}

}  // namespace

void examine(Inquiry& inquiry) {
  const Report& report = inquiry.report;
  report_incidents(inquiry);
  report_changes(inquiry);

  const auto stopped =
      static_cast<std::size_t>(std::ranges::count(report.results, Cause::interrupted, &Result::cause));
  if (stopped > 0 && !inquiry.has(codes::run_interrupted) && !inquiry.has(codes::run_deadline) &&
      !inquiry.has(codes::run_cut_short)) {
    inquiry.add(codes::run_interrupted, the_run(),
                fmt::format("The run was stopped with {} to go.", count_of(stopped, "cell")));
  }
  if (std::ranges::none_of(report.results, has_figure))
    inquiry.add(codes::nothing_measured, the_run(), "No cell gave a figure.");
  if (report.run.partial) report_partial(inquiry);
  if (auto unfamiliar = find_unfamiliar_values(report)) inquiry.defects.emplace_back(std::move(*unfamiliar));
  report_unknown_tests(inquiry);
  report_limits(inquiry);
}

}  // namespace lanecheck::judging::incidents_rule
