// Figures that cannot be true, that changed with time, or that nothing could be expected of.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "judge/attribution/attribution.hpp"
#include "judge/expectations/groups.hpp"

namespace lanecheck::judging {
namespace {

void report_impossible(Inquiry& inquiry, const Figures& figures) {
  Defect* finding = nullptr;
  for (const auto& figure : figures) {
    if (figure.possible()) continue;
    if (finding == nullptr) {
      finding = &inquiry.add(
          codes::figure_impossible, inquiry.parts.cell(figure.result->cell),
          fmt::format("Physics does not allow this, so the measurement is wrong: {}.", describe(figure)));
    } else if (finding->evidence.size() < 3) {
      finding->evidence.push_back(describe(figure));
    }
    finding->cells.push_back(figure.cell().id);
  }
}

std::optional<std::string> unsteadiness(const Figure& figure) {
  const std::size_t stalled = figure.stalled_attempts();
  if (stalled > 0 && 2 * stalled > figure.result->attempts.size()) {
    const Result& result = *figure.result;
    return fmt::format("{} stalled again and again: its median is {} {}, its mean {} and its worst sample {}",
                       result.cell.id, format_figure(figure.value), result.unit,
                       format_figure(result.mean.value_or(0)),
                       format_figure((figure.is_latency() ? result.max : result.min).value_or(0)));
  }
  if (const auto rounds = metric_of(*figure.result, metric::stalled_rounds);
      rounds > 1 && figure.test.is_plain()) {
    return fmt::format("{} stalled again and again in {:g} rounds of the soak", figure.cell().id, *rounds);
  }
  // Other figures vary by their nature, and count only where [expect] has a limit for them.
  const bool should_be_steady =
      figure.test.is_plain() || (figure.expected && figure.expected->source == ExpectationSource::settings);
  if (figure.judgement != Judgement::pass || !should_be_steady || !figure.result->disturbances.empty())
    return std::nullopt;
  const auto drift = metric_of(*figure.result, metric::drift_percent);
  const auto worst = metric_of(*figure.result, metric::worst);
  if (drift && (figure.is_latency() ? *drift : -*drift) > thresholds::soak_drift_percent) {
    return fmt::format("{} drifted by {:+.0f}% during the soak", figure.cell().id, *drift);
  }
  if (!worst) return std::nullopt;
  const double share = figure.is_latency() ? figure.value / *worst : *worst / figure.value;
  if (share >= thresholds::soak_worst_round) return std::nullopt;
  return fmt::format("{} gave {} {} in the worst round of the soak, against {}", figure.cell().id,
                     format_figure(*worst), figure.result->unit, format_figure(figure.value));
}

// One finding for each GPU or NIC, or for each memory under CPU tests.
void report_unsteady(Inquiry& inquiry, const Figures& figures) {
  std::map<std::string, Defect*> by_part;
  for (const auto& figure : figures) {
    const auto text = figure.judgement <= Judgement::pass && !runs_in_software(figure) ? unsteadiness(figure)
                                                                                       : std::nullopt;
    if (!text) continue;
    const Route memory = named_in(inquiry.parts, figure.cell(), PartKind::memory);
    Subject part =
        figure.cell().gpus.empty() ? subject_of(memory, " and ") : inquiry.parts.gpus(figure.cell().gpus);
    if (const Part* nic = inquiry.parts.find(PartKind::nic, figure.cell().nic)) part = *nic;
    Defect*& finding = by_part[part.label];
    if (finding == nullptr) {
      finding = &inquiry.add(codes::figure_unsteady, std::move(part), *text + ".");
    } else if (finding->evidence.size() < 3) {
      finding->evidence.push_back(*text);
    }
    finding->cells.push_back(figure.cell().id);
  }
}

void report_shared_uplinks(Inquiry& inquiry, Capacities& capacities, const Figures& figures) {
  for (const auto& figure : figures) {
    if (figure.test.shape != Shape::gpu_group || figure.cell().point != point::local ||
        figure.judgement != Judgement::pass)
      continue;
    Subject uplinks{"The uplinks of the PCIe switches"};
    std::vector<std::string> evidence;
    for (const Part* part : forecast_group(capacities, figures, figure).full) {
      if (part->kind != PartKind::uplink) continue;
      uplinks.ids.push_back(part->address);
      evidence.push_back(fmt::format("GPUs {} share {}, {}", format_ranges(part->link->gpus), part->address,
                                     part->link->should.text()));
    }
    if (evidence.empty()) continue;
    inquiry
        .add(codes::shared_uplink, std::move(uplinks),
             fmt::format("GPUs share uplinks, which are the limit when all copy at once: {} GB/s in {}.",
                         format_figure(figure.value), figure.cell().id))
        .evidence = std::move(evidence);
    return;
  }
}

template <class Chosen>
std::vector<std::string> ids_of(const Figures& figures, const Chosen& chosen) {
  std::vector<std::string> ids;
  for (const auto& figure : figures) {
    if (chosen(figure)) ids.push_back(figure.cell().id);
  }
  return ids;
}

}  // namespace

void report_on_measuring(Inquiry& inquiry, Capacities& capacities, const Figures& figures) {
  report_impossible(inquiry, figures);
  if (!inquiry.report.run.speed_floors) {
    inquiry.add(codes::speed_unjudged, the_run(),
                fmt::format("The {} profile expects nothing of speed, beyond any floors in [expect].",
                            inquiry.report.run.profile));
    return;
  }
  report_unsteady(inquiry, figures);
  report_shared_uplinks(inquiry, capacities, figures);

  const auto again = ids_of(figures, [](const Figure& figure) {
    return figure.judgement == Judgement::pass && figure.result->attempts.size() > 1;
  });
  if (!again.empty()) {
    inquiry.add(codes::passed_on_retry, the_run(),
                fmt::format("{} fell short at first and passed when measured again: {}.",
                            count_of(again.size(), "cell"), list_some(again, 2)));
  }
  const auto open = ids_of(figures, [](const Figure& figure) {
    return figure.judgement == Judgement::unjudged && !figure.excused && figure.test.is_plain();
  });
  if (!open.empty()) {
    inquiry.add(codes::speed_unjudged, the_run(),
                fmt::format("The machine shows too little of itself to expect anything of {}: {}.",
                            count_of(open.size(), "core figure"), list_some(open, 2)));
  }
}

}  // namespace lanecheck::judging
