// A defect explains a slow figure as far as its size goes. For the rest, each part on the route is a suspect
// until a good figure through it clears it: a slow row is the GPU, a slow column the memory, a slow block the
// socket link.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "core/text.hpp"
#include "judge/attribution/attribution.hpp"
#include "judge/attribution/witnesses.hpp"
#include "judge/expectations/groups.hpp"

namespace lanecheck::judging {
namespace {

constexpr std::size_t figures_shown = 3;

// A figure, or one GPU's part of a group's, that is slower than any defect explains.
struct Symptom {
  const Figure* figure = nullptr;
  const Flow* flow = nullptr;  // null for a group in which no GPU stands out
  double value = 0;
  Judgement judgement = Judgement::warn;
};

bool is_group(const Figure& figure) { return figure.test.is_a_total(); }

bool is_of_gpu_memory(const Charge& charge) {
  return !charge.parts.empty() && charge.parts[0]->kind == PartKind::gpu_memory;
}

// Failures first, then by how far each is from what was expected.
std::pair<bool, double> standing(const Figure* figure) {
  const double ratio = figure->expected ? figure->value / figure->expected->value : 1;
  return {figure->judgement != Judgement::fail, figure->is_latency() ? 1 / ratio : ratio};
}

void put_down_to(Defect& defect, const Figure& figure, Judgement judgement) {
  defect.severity = std::min(defect.severity, judgement == Judgement::fail ? Severity::fail : Severity::warn);
  if (!defect.cells.empty() && defect.cells.back() == figure.cell().id) return;
  if (defect.cells.size() < figures_shown) defect.evidence.push_back(describe(figure));
  defect.cells.push_back(figure.cell().id);
}

class SlowFigures {
 public:
  SlowFigures(Inquiry& inquiry, Capacities& capacities, const Figures& figures)
      : inquiry_(inquiry), capacities_(capacities), figures_(figures) {}

  void blame(const std::vector<const Figure*>& slow) {
    for (const auto& figure : figures_) {
      if (figure.judgement > Judgement::pass || figure.excused || !figure.test.is_plain()) continue;
      if (!is_group(figure)) witnesses_.hear(figure, figure.flow(), figure.value);
      if (is_group(figure)) sift_seats(figure);
    }
    for (const Figure* figure : slow) witnesses_.hear_slow(*figure);
    // All are weighed against the same witnesses. Only then do those that defects explain bear witness too.
    std::vector<Judgement> unexplained(slow.size());
    std::ranges::transform(slow, unexplained.begin(),
                           [&](auto* figure) { return put_down_to_defects(*figure); });
    for (std::size_t i = 0; i < slow.size(); ++i) add_symptoms(*slow[i], unexplained[i]);
    blame_symptoms();
  }

 private:
  // The share of a figure that a defect leaves. A part with capacity to spare loses that first.
  double share_left(const Defect& defect, const Figure& figure) {
    // A group is expected to do as its GPUs did alone, which already allows for their defects.
    if (is_group(figure) && figure.expected.value_or(Expectation{}).source != ExpectationSource::settings)
      return 1;
    double sum = 0;
    for (const Flow& flow : figure.flows) {
      double share = 1;
      for (const Loss& loss : defect.losses) {
        if (!flow.passes(loss.part) || !(loss.leaves > 0)) continue;
        if (loss.during != nullptr ? loss.during != figure.result
                                   : witnesses_.clear(loss.part, figure, flow, figure.value))
          continue;
        const auto own = capacities_.of(*loss.part, figure, flow).expected;
        const double if_sound = std::max(figure.capacity, figure.strictest.value);
        const double to_spare = own && !figure.is_latency() ? std::max(1.0, own->value / if_sound) : 1;
        share = std::min(share, loss.leaves * to_spare);
      }
      sum += share;
    }
    return sum / static_cast<double>(figure.flows.size());
  }

  // Gives how the figure would be judged without the defects.
  Judgement put_down_to_defects(const Figure& figure) {
    std::vector<std::pair<Defect*, double>> shares;
    double least = 1;
    for (auto& defect : inquiry_.defects) {
      const double share = defect.losses.empty() ? 1 : share_left(defect, figure);
      if (share < 1) shares.emplace_back(&defect, share);
      least = std::min(least, share);
    }
    const Judgement without = figure.judged_with(1 / least);
    // Each defect is as grave as the figure would be with it alone.
    const double if_sound = without > Judgement::pass ? 1 / standing(&figure).second : 1 / least;
    for (const auto& [defect, share] : shares) {
      const Judgement alone = std::min(figure.judgement, figure.judged_with(if_sound * share));
      if (alone > Judgement::pass) put_down_to(*defect, figure, alone);
    }
    return without;
  }

  // Gives the seats that were slow. The others bear witness.
  std::vector<Seat> sift_seats(const Figure& group) {
    const bool is_mesh = group.test.shape == Shape::gpu_mesh;
    auto seats = (is_mesh ? forecast_mesh : forecast_group)(capacities_, figures_, group).seats;
    const double least_share = (is_mesh ? thresholds::nvlink_mesh : thresholds::sibling).warn;
    std::erase_if(seats, [&](const Seat& seat) {
      const bool is_good = seat.measured >= seat.predicted * least_share;
      if (is_good) witnesses_.hear(group, *seat.flow, seat.measured.value_or(0));
      return is_good;
    });
    return seats;
  }

  void add_symptoms(const Figure& figure, Judgement judgement) {
    if (judgement == Judgement::pass) {
      if (!is_group(figure)) witnesses_.hear(figure, figure.flow(), figure.value);
      return;
    }
    const auto seats = is_group(figure) ? sift_seats(figure) : std::vector<Seat>{};
    for (const Seat& seat : seats)
      symptoms_.push_back({&figure, seat.flow, seat.measured.value_or(0), judgement});
    if (seats.empty())
      symptoms_.push_back({&figure, is_group(figure) ? nullptr : &figure.flow(), figure.value, judgement});
  }

  void blame_symptoms() {
    std::vector<Route> suspects;
    for (const auto& symptom : symptoms_) {
      // A loose test runs on few routes, and so cannot tell their parts apart.
      const bool tells = symptom.flow != nullptr && symptom.figure->test.is_plain();
      std::erase_if(suspects.emplace_back(tells ? symptom.flow->route : Route{}), [&](const Part* part) {
        return witnesses_.clear(part, *symptom.figure, *symptom.flow, symptom.value);
      });
    }
    auto charges = cover(suspects);
    const bool every_gpu_memory = join_gpu_memories(charges);
    // These have no suspect left. They go with a part that is already blamed, or else path by path.
    for (std::size_t i = 0; i < symptoms_.size(); ++i) {
      if (!suspects[i].empty()) continue;
      const Figure& figure = *symptoms_[i].figure;
      const auto found = std::ranges::find_if(charges, [&](const Charge& charge) {
        if (charge.parts.empty())
          return symptoms_[charge.symptoms[0]].figure->flow().route == figure.flow().route &&
                 is_group(*symptoms_[charge.symptoms[0]].figure) == is_group(figure);
        return std::ranges::any_of(figure.flows,
                                   [&](const Flow& flow) { return flow.passes(charge.parts[0]); });
      });
      (found != charges.end() ? *found : charges.emplace_back()).symptoms.push_back(i);
    }
    const std::deque<Defect> stated = inquiry_.defects;
    for (Charge& charge : charges) {
      Defect& defect = report(charge);
      if (!charge.parts.empty()) add_context(defect, charge, suspects, stated);
      if (every_gpu_memory && is_of_gpu_memory(charge)) name_every_gpu(defect);
    }
  }

  // All of several GPUs do not wear out together. Says whether their charges became one.
  bool join_gpu_memories(std::vector<Charge>& charges) const {
    const auto count = std::ranges::count_if(charges, is_of_gpu_memory);
    if (count < 2 || count < std::ssize(inquiry_.inventory.gpus)) return false;
    Charge all{std::ranges::find_if(charges, is_of_gpu_memory)->parts};
    for (const Charge& charge : charges | std::views::filter(is_of_gpu_memory))
      all.symptoms.insert(all.symptoms.end(), charge.symptoms.begin(), charge.symptoms.end());
    std::erase_if(charges, is_of_gpu_memory);
    charges.push_back(std::move(all));
    return true;
  }

  void name_every_gpu(Defect& defect) const {
    const auto indices = inquiry_.inventory.gpus | std::views::transform(&Gpu::index);
    Subject all = inquiry_.parts.gpus({indices.begin(), indices.end()});
    defect.part = std::move(all.label);
    defect.part_ids = std::move(all.ids);
    defect.action =
        "Every GPU is slow, so look for what they share: locked clocks, the driver, their firmware, or other "
        "users.";
  }

  // The GPUs that were at an end of the most slow flows of a group, or else the parts of the worst cell.
  Subject ends_of(const Charge& charge) const {
    std::map<int, int> flows;
    for (const auto i : charge.symptoms) {
      const Flow* flow = symptoms_[i].flow;
      if (!is_group(*symptoms_[i].figure) || flow == nullptr) continue;
      if (flow->peer == nullptr) {
        flows[flow->gpu->index] = 1;
      } else {
        for (const Gpu* end : {flow->gpu, flow->peer}) ++flows[end->index];
      }
    }
    if (flows.empty()) return inquiry_.parts.cell(symptoms_[charge.symptoms[0]].figure->cell());
    const int most = std::ranges::max(flows | std::views::values);
    std::erase_if(flows, [&](const auto& entry) { return 2 * entry.second < most; });
    return inquiry_.parts.gpus(transformed(flows, [](const auto& entry) { return entry.first; }));
  }

  Defect& report(Charge& charge) {
    std::ranges::sort(charge.symptoms);
    const Figure& worst = *symptoms_[charge.symptoms[0]].figure;
    const bool only_together =
        std::ranges::all_of(charge.symptoms, [&](auto i) { return is_group(*symptoms_[i].figure); });
    const bool only_pcie_peers = std::ranges::all_of(charge.symptoms, [&](auto i) {
      return symptoms_[i].figure->flow().peer != nullptr && !symptoms_[i].figure->flow().over_nvlink;
    });
    const Code* chosen = charge.parts.empty() ? &codes::path_slow : &code_if_slow(*charge.parts[0]);
    if (only_pcie_peers && (charge.parts.empty() || charge.parts[0]->kind == PartKind::root_complex))
      chosen = &codes::peers_slow;
    const Code& code = only_together ? codes::slow_together : *chosen;
    Defect& defect = inquiry_.add(
        code, charge.parts.empty() ? ends_of(charge) : subject_of(charge.parts, ", or "),
        (only_together ? "The GPUs give less together than they should: " : "") + describe(worst) + ".");
    for (const auto i : charge.symptoms) put_down_to(defect, *symptoms_[i].figure, symptoms_[i].judgement);
    defect.evidence.erase(defect.evidence.begin());
    if (defect.cells.size() > 1)
      defect.message += fmt::format(" It is the worst of {} figures that fall short.", defect.cells.size());
    return defect;
  }

  void add_context(Defect& defect, const Charge& charge, const std::vector<Route>& suspects,
                   const std::deque<Defect>& stated) const {
    const Part& part = *charge.parts[0];
    if (charge.parts.size() > 1) defect.message += " No figure tells these parts apart.";
    if (part.kind == PartKind::gpu || part.kind == PartKind::expander || part.kind == PartKind::nic)
      defect.message += fmt::format(" Its {}.", inquiry_.links.describe(part.address));
    for (const auto& other : stated) {
      if (other.severity != Severity::info && std::ranges::count(other.part_ids, part.ids[0]) > 0)
        defect.evidence.push_back(fmt::format("{}: {}", other.code, other.message));
    }
    // The cards below a shared part could each be slow instead, so they stay named.
    if (part.kind != PartKind::uplink && part.kind != PartKind::root_complex &&
        part.kind != PartKind::nvswitch)
      return;
    for (const auto i : charge.symptoms) {
      for (const Part* below : suspects[i]) {
        if ((below->gpu != nullptr || below->nic != nullptr) &&
            std::ranges::count(defect.part_ids, below->ids[0]) == 0)
          defect.part_ids.push_back(below->ids[0]);
      }
    }
  }

  Inquiry& inquiry_;
  Capacities& capacities_;
  const Figures& figures_;
  Witnesses witnesses_;
  std::vector<Symptom> symptoms_;  // the worst first
};

}  // namespace

void blame_slow_figures(Inquiry& inquiry, Capacities& capacities, const Figures& figures) {
  std::vector<const Figure*> slow;
  for (const auto& figure : figures) {
    if (figure.falls_short()) slow.push_back(&figure);
  }
  std::ranges::stable_sort(slow, {}, standing);
  if (!slow.empty()) SlowFigures(inquiry, capacities, figures).blame(slow);
}

}  // namespace lanecheck::judging
