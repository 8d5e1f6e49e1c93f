// Every cell without a figure that no defect accounts for.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/topology.hpp"
#include "judge/attribution/attribution.hpp"
#include "judge/attribution/cuda_advice.hpp"
#include "judge/fabric.hpp"
#include "judge/facts/cuda_errors.hpp"

namespace lanecheck::judging {
namespace {

// Whose fault a missing figure is taken to be, which decides how cells are gathered into findings.
enum class Blame { gpu, memory, cell };

struct Reading {
  const Code* code = nullptr;
  Blame blame = Blame::cell;
};

// Whether a cell on one of these GPUs went wrong beside another process, which the probe then met too.
bool shared_its_gpu(const Report& report, const Result& result) {
  return std::ranges::any_of(report.results, [&](const Result& other) {
    return !other.disturbances.empty() && !has_figure(other) &&
           std::ranges::find_first_of(other.cell.gpus, result.cell.gpus) != other.cell.gpus.end();
  });
}

const Code* code_for_not_ready(const Inventory& inventory) {
  return may_have_nvswitches(inventory) ? &fabric_code(inventory) : &codes::cuda_error;
}

Reading reading_of(const Report& report, const Result& result, bool cuda_works) {
  using facts::CudaFault;
  const CudaFault fault = facts::cuda_fault_of(result);
  if (fault == CudaFault::fabric) return {code_for_not_ready(report.inventory), Blame::gpu};
  if (fault == CudaFault::gpu_memory) return {&codes::gpu_ecc_errors, Blame::gpu};
  if (fault == CudaFault::nvlink) return {&codes::nvlink_errors, Blame::gpu};
  switch (result.cause) {
    case Cause::interrupted:
      return {};
    case Cause::cuda:
      return {&codes::cuda_error, Blame::gpu};
    case Cause::gpu_set_aside: {
      // A GPU that is busy, out of memory or too new for the runtime fails its probe too, and is not broken.
      const bool broken = result.details.contains(detail::cuda_error)
                              ? fault == CudaFault::gpu_or_driver && cuda_works
                              : !shared_its_gpu(report, result);
      return {broken ? &codes::gpu_unresponsive : &codes::cuda_error, Blame::gpu};
    }
    case Cause::hang:
      return {&codes::cell_timeout};
    case Cause::misplaced:
      return {&codes::pages_misplaced, Blame::memory};
    case Cause::movable_only:
      return {&codes::memory_movable_only, Blame::memory};
    case Cause::too_small:
      return {&codes::memory_too_small, Blame::memory};
    case Cause::read_only:
      return {&codes::memory_read_only, Blame::memory};
    case Cause::hidden:
      return {&codes::cells_hidden};
    case Cause::no_peer_access:
      return {&codes::no_peer_access, Blame::gpu};
    default:
      return {result.status == Status::timeout ? &codes::cell_timeout : &codes::cell_failed};
  }
}

Route suspects_of(const Parts& parts, const Result& result, Blame blame) {
  if (const Part* probed = parts.find(PartKind::gpu, detail_of(result, detail::gpu))) return {probed};
  Route suspects = blame == Blame::memory ? Route{} : named_in(parts, result.cell, PartKind::gpu);
  if (const Part* nic = parts.find(PartKind::nic, result.cell.nic); nic != nullptr && blame == Blame::cell)
    suspects.push_back(nic);
  if (blame != Blame::gpu)
    std::ranges::copy(named_in(parts, result.cell, PartKind::memory), std::back_inserter(suspects));
  return suspects;
}

void report_missing(Inquiry& inquiry, const Code& code, Subject subject,
                    const std::vector<const Result*>& results) {
  const Result& first = *results[0];
  const std::string cells = count_of(results.size(), "cell");
  Defect& defect = inquiry.add(code, std::move(subject),
                               fmt::format("No figure for {}. {}: {}", cells, first.cell.id, first.reason));
  advise_on_cuda_error(inquiry.report, first, defect);
  std::set<std::string> reasons{first.reason};
  for (const Result* result : results) {
    defect.cells.push_back(result->cell.id);
    if (defect.evidence.size() < 3 && reasons.insert(result->reason).second)
      defect.evidence.push_back(result->cell.id + ": " + result->reason);
  }
}

// One finding for each memory. Otherwise one for all, which names the GPUs, or the cells' parts if they are
// the same.
void blame_alike(Inquiry& inquiry, const Reading& reading, std::vector<const Result*> results) {
  std::vector<Route> suspects;
  suspects.reserve(results.size());
  for (const Result* result : results) suspects.push_back(suspects_of(inquiry.parts, *result, reading.blame));
  const auto charges = cover(suspects);
  std::set<int> gpus;
  for (const Charge& charge : charges) {
    for (const Part* part : charge.parts) {
      if (reading.blame == Blame::gpu) gpus.insert(part->gpu->index);
    }
    if (reading.blame == Blame::gpu || (reading.blame == Blame::cell && charges.size() > 1)) continue;
    std::vector<const Result*> taken;
    taken.reserve(charge.symptoms.size());
    for (const auto i : charge.symptoms) taken.push_back(std::exchange(results[i], nullptr));
    report_missing(inquiry, *reading.code, subject_of(charge.parts, " and "), taken);
  }
  std::erase(results, nullptr);
  if (!results.empty())
    report_missing(inquiry, *reading.code,
                   gpus.empty() ? the_run() : inquiry.parts.gpus({gpus.begin(), gpus.end()}), results);
}

}  // namespace

void blame_missing_figures(Inquiry& inquiry, const Figures& figures) {
  const auto& results = inquiry.report.results;
  const bool cuda_works =
      std::ranges::any_of(figures, [](const Figure& figure) { return figure.flow().gpu != nullptr; });
  const bool lacks_fabric = std::ranges::count(results, facts::CudaFault::fabric, facts::cuda_fault_of) > 0;
  std::set<std::string> accounted;
  for (const auto& defect : inquiry.defects) accounted.insert(defect.cells.begin(), defect.cells.end());

  std::map<std::string_view, std::pair<Reading, std::vector<const Result*>>> by_code;
  for (const auto& result : results) {
    if (has_figure(result) || accounted.contains(result.cell.id)) continue;
    Reading reading = reading_of(inquiry.report, result, cuda_works);
    // Without Fabric Manager every GPU fails its probe too, and none of them is broken.
    if (lacks_fabric && reading.code == &codes::gpu_unresponsive)
      reading.code = code_for_not_ready(inquiry.inventory);
    if (reading.code == nullptr) continue;
    by_code[reading.code->name].first = reading;
    by_code[reading.code->name].second.push_back(&result);
  }
  for (const auto& [code, alike] : by_code) blame_alike(inquiry, alike.first, alike.second);
}

}  // namespace lanecheck::judging
