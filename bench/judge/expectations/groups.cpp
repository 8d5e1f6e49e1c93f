#include "judge/expectations/groups.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/topology.hpp"
#include "judge/expectations/memory.hpp"

namespace lanecheck::judging {
namespace {

// Scales down the chosen seats until they fit. Gives whether they had to be.
template <class Chosen>
bool share(std::vector<Seat>& seats, double capacity, const Chosen& chosen) {
  double demand = 0;
  int members = 0;
  for (const auto& seat : seats) {
    if (!chosen(seat)) continue;
    demand += seat.predicted;
    ++members;
  }
  if (members < 2 || demand <= capacity) return false;
  for (auto& seat : seats) seat.predicted *= chosen(seat) ? capacity / demand : 1;
  return true;
}

const Figure* alone(const std::vector<Figure>& figures, const Seat& seat, Traffic traffic) {
  const TestTraits* test = &traits_of(traffic == Traffic::reads ? "gpu.h2d.ce" : "gpu.d2h.ce");
  const auto found = std::ranges::find_if(figures, [&](const Figure& figure) {
    return figure.test == test && figure.gpu == seat.gpu && figure.target != nullptr &&
           figure.target->name == seat.target->name && figure.possible();
  });
  return found == figures.end() ? nullptr : &*found;
}

// The most that anything was seen to get from this memory. CPUs read and write an expander at once, which a
// one-way copy cannot, so there only one-way figures count.
double proven_capacity(const std::vector<Figure>& figures, const Target& target, Traffic traffic) {
  double most = 0;
  for (const auto& figure : figures) {
    if (figure.target == nullptr || figure.target->name != target.name || !figure.possible()) continue;
    const bool streams =
        figure.test->family == Family::cpu_stream || figure.test->family == Family::host_copy;
    const bool comparable =
        figure.test->traffic == traffic ||
        (target.kind == MemoryKind::dram && figure.gpu == nullptr && figure.test->traffic == Traffic::both);
    if (streams && comparable) most = std::max(most, figure.value);
  }
  return most;
}

// The total if every GPU did as well, for its place, as the better half do. Only seats that are alike count.
std::optional<double> even_total(const GroupForecast& forecast) {
  std::vector<double> ratios;
  for (const auto& seat : forecast.seats) {
    const Seat& first = forecast.seats[0];
    if (!seat.measured || seat.locality != first.locality || seat.target->kind != MemoryKind::dram)
      return std::nullopt;
    ratios.push_back(*seat.measured / seat.predicted);
  }
  if (ratios.size() < 2 || !std::ranges::all_of(ratios, [](double ratio) { return ratio >= 0; }))
    return std::nullopt;
  std::ranges::sort(ratios);
  return forecast.total() * ratios[ratios.size() / 2];
}

}  // namespace

double GroupForecast::total() const {
  double sum = 0;
  for (const auto& seat : seats) sum += seat.predicted;
  return sum;
}

bool GroupForecast::crosses_sockets() const {
  return std::ranges::any_of(seats, [](const Seat& seat) { return seat.locality != Locality::local; });
}

GroupForecast forecast_group(const Report& report, const Links& links, const std::vector<Figure>& figures,
                             const Figure& group) {
  const Cell& cell = group.cell();
  const Traffic traffic = group.test->traffic;
  if (cell.targets.size() != cell.gpus.size()) return {};

  GroupForecast forecast;
  std::map<std::string, const Target*> targets;
  for (std::size_t i = 0; i < cell.gpus.size(); ++i) {
    Seat seat{find_gpu(report.inventory, cell.gpus[i]), find_target(report, *group.result, cell.targets[i])};
    const Figure* by_itself =
        seat.gpu != nullptr && seat.target != nullptr ? alone(figures, seat, traffic) : nullptr;
    if (by_itself == nullptr) return {};
    seat.locality = by_itself->locality;
    seat.predicted = by_itself->value;
    const auto metric = group.result->metrics.find(gpu_name(cell.gpus[i]));
    const bool has_one_seat = std::ranges::count(cell.gpus, cell.gpus[i]) == 1;
    if (metric != group.result->metrics.end() && has_one_seat) seat.measured = as_saved(metric->second);
    forecast.seats.push_back(seat);
    targets[seat.target->name] = seat.target;
  }

  for (const auto& entry : links.all()) {
    const LinkState& link = entry.second;
    const double capacity = link.payload_gb_s(traffic == Traffic::writes) * group.test->shares.typical;
    const auto is_below = [&](const Seat& seat) {
      return std::ranges::count(link.gpus, seat.gpu->index) > 0;
    };
    if (share(forecast.seats, capacity, is_below) && link.is_uplink()) forecast.full_uplinks.push_back(&link);
  }
  for (const auto& entry : targets) {
    const Target* target = entry.second;
    double capacity = proven_capacity(figures, *target, traffic);
    const auto physics = memory_bandwidth(report, links, *target, traffic).expected;
    if (physics && physics->warn_at) capacity = std::max(capacity, *physics->warn_at);
    if (share(forecast.seats, capacity, [&](const Seat& seat) { return seat.target == target; })) {
      forecast.memory_is_full = true;
    }
  }
  return forecast;
}

void hold_group(const Report& report, const Links& links, const std::vector<Figure>& figures, Figure& group) {
  const GroupForecast forecast = forecast_group(report, links, figures, group);
  if (forecast.seats.empty()) return;

  Shares shares = forecast.crosses_sockets() ? thresholds::together_remote : thresholds::together;
  const bool hidden =
      std::ranges::any_of(forecast.seats, [&](auto& seat) { return links.path(seat.gpu->pci).hidden; });
  if (hidden) shares.fail = 0;
  std::string basis = "each GPU's figure alone";
  if (!forecast.full_uplinks.empty()) basis += ", limited by shared uplinks";
  if (forecast.memory_is_full)
    basis += forecast.full_uplinks.empty() ? ", limited by the memory" : " and the memory";
  group.hold_to(expectation_from(ExpectationSource::physics, basis, forecast.total(), shares));

  if (const auto even = even_total(forecast)) {
    group.hold_to(expectation_from(ExpectationSource::siblings, "every GPU as fast as the better half", *even,
                                   thresholds::together_even));
  }
}

}  // namespace lanecheck::judging
