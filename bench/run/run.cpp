#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/process.hpp"
#include "core/text.hpp"
#include "judge/judge.hpp"
#include "plan/curves.hpp"
#include "plan/offer.hpp"
#include "run/health_log.hpp"
#include "run/ledger.hpp"
#include "run/machine.hpp"
#include "settings/settings.hpp"

namespace lanecheck {
namespace {

constexpr int most_attempts = 3;
// A soak reads the machine's health this often, unless that would take more than this share of its time.
constexpr double health_interval_seconds = 10;
constexpr double health_share = 0.03;

// Room for every cell to be measured three times on a slow machine, and for a few to hang.
double default_deadline(const Forecast& forecast, const Profile& profile) {
  return profile.soak_seconds + 6 * (forecast.seconds - profile.soak_seconds) +
         15 * profile.cell_deadline_seconds;
}

class Run {
 public:
  Run(Machine& machine, const Profile& profile, const RunRequest& request,
      const std::vector<RunObserver*>& observers)
      : machine_(machine), profile_(profile), request_(request), observers_(observers) {}

  Report go() && {
    const auto phases = machine_.survey(report_);
    const auto here =
        request_.settings.rdma.pairs.empty() ? std::vector<LocalAddress>() : machine_.addresses();
    brief_ = make_brief(report_.inventory, profile_, request_.settings, report_.run, here, incidents_);
    begin(forecast_run(phases, profile_, brief_));

    announce("preparing the machine");
    machine_.prepare(report_.inventory);
    report_.health_before = health_so_far();
    report_.health_before.bmc = machine_.bmc_before();
    measure_every_phase();
    machine_.stop_measuring();

    announce("reading error counters");
    update_health();
    report_.health_after.bmc = machine_.bmc_after();
    machine_.restore();
    bring_up_to_date();
    report_.curves = find_curves(report_.results);
    judge(report_);
    return std::move(report_);
  }

 private:
  void begin(const Forecast& forecast) {
    report_.run.profile = profile_.name;
    report_.run.profile_version = profile_.version;
    report_.run.profile_contents = profile_as_toml(profile_);
    report_.run.speed_floors = profile_.speed_floors;
    report_.run.prepared = request_.prepare;
    report_.run.partial = !request_.settings.run.only.empty();
    report_.run.estimated_seconds = forecast.seconds;
    report_.settings = without_secrets(request_.settings);
    const double waiting_seconds =
        request_.settings.rdma.wait_time * static_cast<double>(brief_.meetings.size());
    deadline_ =
        request_.settings.run.deadline.value_or(default_deadline(forecast, profile_) + waiting_seconds);
    round_seconds_ = forecast.round_seconds;
    for (const auto& plan : forecast.phases) ledger_.forecast(plan.phase.name, plan.cells);
    ledger_.forecast(forecast.visiting_phase, forecast.visits);
    checkpoint();
  }

  void measure_every_phase() {
    std::vector<PlannedCell> closing;  // as the latest phase has them
    while (!should_stop()) {
      auto arrangement = machine_.next_phase();
      if (!arrangement) {
        meet_partners();
        if (should_stop()) return;
        ledger_.plan(report_.phases.back().name, closing);
        ledger_.drop_forecasts();
        measure_turn_by_turn(closing);
        return;
      }
      auto [phase, cells] = plan_phase(*arrangement, profile_, brief_, report_.phases);
      closing = take_closing_cells(cells);
      report_.inventory = std::move(arrangement->inventory);
      ledger_.plan(report_.phases.emplace_back(std::move(phase)).name, cells);
      measure_stage(cells);
      if (has_devdax_to_offer(report_.phases.back())) meet_partners();
      announce("arranging memory");
    }
  }

  void meet_partners() {
    if (std::exchange(has_met_partners_, true)) return;
    for (const Rendezvous& rendezvous : brief_.meetings) {
      if (!should_stop()) rendezvous.meeting.is_near ? visit(rendezvous) : serve(rendezvous);
    }
  }

  void visit(const Rendezvous& rendezvous) {
    const auto& [phase, targets, regions] = report_.phases.back();
    auto [offer, failure] =
        machine_.greet(rendezvous, announcing("waiting for " + rendezvous.meeting.pair.value().far.name()));
    if (failure) offer = offer_of(report_.inventory, targets, rendezvous.meeting);
    auto cells = plan_visit(report_.inventory, targets, profile_, brief_, rendezvous, offer);
    if (failure) {
      for (PlannedCell& planned : cells) planned.skip = failure;
    }
    // Otherwise nothing would say that the pair went untested.
    const auto is_active = [&](const std::string& name) {
      const auto port = find_rdma_port(report_.inventory, name);
      return port && port->is_active();
    };
    const auto& ports = rendezvous.meeting.ports;
    if (cells.empty() && !should_stop() &&
        (failure || (!ports.empty() && std::ranges::none_of(ports, is_active)))) {
      incidents_.push_back(account_of_meeting(
          rendezvous.meeting,
          failure.value_or(no_figure(Status::skipped, Cause::rdma, "none of its ports is active"))));
    }
    ledger_.plan(phase, cells);
    measure_stage(cells);
    if (!failure) machine_.leave(rendezvous);
  }

  void serve(const Rendezvous& rendezvous) {
    const Measurement outcome =
        machine_.serve(plan_serving(report_.inventory, report_.phases.back().targets, rendezvous),
                       announcing("serving " + rendezvous.meeting.pair.value().near.name()));
    if (outcome.cause != Cause::interrupted)
      incidents_.push_back(account_of_meeting(rendezvous.meeting, outcome));
  }

  void measure_turn_by_turn(const std::vector<PlannedCell>& cells) {
    for (auto first = cells.begin(); first != cells.end() && !should_stop();) {
      const auto end = std::ranges::upper_bound(cells, first->turn, {}, &PlannedCell::turn);
      measure_stage({std::exchange(first, end), end});
    }
  }

  // The next phase cannot be undone, so whatever needs measuring again is measured now.
  void measure_stage(const std::vector<PlannedCell>& cells) {
    checkpoint();
    if (cells.empty()) return;
    if (ledger_.cells_done() > 0) update_health();
    if (profile_.soak_seconds > 0 && !cells[0].is_stress()) {
      soak(cells);
      return;
    }
    attempt(cells);
    for (int attempts = 1; attempts < most_attempts && cells[0].turn != Turn::burn; ++attempts) {
      const auto ids = cells_to_retry(report_);
      const std::set<std::string> short_ids(ids.begin(), ids.end());
      std::vector<PlannedCell> again;
      std::ranges::copy_if(cells, std::back_inserter(again),
                           [&](const PlannedCell& planned) { return short_ids.contains(planned.cell.id); });
      if (again.empty()) break;
      attempt(again);
    }
  }

  void attempt(const std::vector<PlannedCell>& cells) {
    for (const auto& planned : cells) {
      if (planned.skip || !planned.is_stress()) measure(planned, &Ledger::add_attempt);
    }
    for (const auto& set : side_by_side(cells)) {
      std::vector<PlannedCell> together;
      for (const auto i : set) {
        if (!cells[i].skip) together.push_back(cells[i]);
      }
      if (!together.empty() && !should_stop()) stress(together);
    }
  }

  void stress(const std::vector<PlannedCell>& cells) {
    for (const auto& planned : cells) {
      tell(&RunObserver::cell_started, planned.cell);
      stress_seconds_ += planned.estimated_seconds;
    }
    const auto measurements =
        machine_.stress(cells, announcing(cells.size() == 1 ? cells[0].cell.id : cells[0].cell.test + "/*"));
    stress_seconds_ = 0;
    for (std::size_t i = 0; i < cells.size(); ++i)
      tell(&RunObserver::cell_finished, ledger_.add_attempt(cells[i].cell.id, measurements.at(i)));
  }

  // Each stage has the share of the time that its cells have of a round.
  void soak(const std::vector<PlannedCell>& cells) {
    std::vector<const PlannedCell*> going;
    double share = 0;
    for (const auto& planned : cells) {
      if (repeats_in_a_soak(planned)) {
        going.push_back(&planned);
        share += planned.estimated_seconds / round_seconds_;
      } else {
        measure(planned, &Ledger::add_attempt);
      }
    }
    const double end = machine_.seconds() + std::min(share, 1.0) * profile_.soak_seconds;
    do {
      std::erase_if(going,
                    [&](const PlannedCell* planned) { return !measure(*planned, &Ledger::add_round); });
    } while (!going.empty() && machine_.seconds() < end);
  }

  // True if it gave a figure.
  bool measure(const PlannedCell& planned, decltype(&Ledger::add_attempt) record) {
    if (should_stop()) return false;
    if (profile_.soak_seconds > 0 && machine_.seconds() >= health_due_) update_health();
    Measurement measurement = planned.skip ? *planned.skip : announce_and_measure(planned);
    tell(&RunObserver::cell_finished, (ledger_.*record)(planned.cell.id, measurement));
    return measurement.status == Status::ok;
  }

  Measurement announce_and_measure(const PlannedCell& planned) {
    tell(&RunObserver::cell_started, planned.cell);
    return machine_.measure(planned, announcing(planned.cell.id));
  }

  // Gives what to ask while it lasts: whether to stop.
  std::function<bool()> announcing(const std::string& activity) {
    announce(activity);
    return [this, activity] {
      if (machine_.seconds() >= announced_at_ + 1) announce(activity);
      return should_stop();
    };
  }

  template <class News>
  void tell(void (RunObserver::*hear)(const News&), const News& news) {
    for (auto* observer : observers_) (observer->*hear)(news);
  }

  Health health_so_far() {
    const double start = machine_.seconds();
    Health health = health_log_.add(machine_.read_health(report_.inventory));
    health_due_ = start + std::max(health_interval_seconds, (machine_.seconds() - start) / health_share);
    return health;
  }

  void update_health() {
    report_.health_after = health_so_far();
    tell(&RunObserver::health_read, report_.health_after);
  }

  bool should_stop() {
    if (!stopped_ && stop_requested()) {
      stopped_ = Incident{IncidentKind::interrupted, activity_, "the run was stopped by a signal"};
    } else if (!stopped_ && machine_.seconds() > deadline_) {
      stopped_ = Incident{IncidentKind::deadline, activity_,
                          fmt::format("the run reached its deadline of {}", format_duration(deadline_))};
    }
    return stopped_.has_value();
  }

  void announce(const std::string& activity) {
    announced_at_ = machine_.seconds();
    if (std::exchange(activity_, activity) != activity) activity_began_ = announced_at_;
    const double soak_left = profile_.soak_seconds > 0 ? report_.run.estimated_seconds - announced_at_ : 0;
    const double cells_left =
        ledger_.seconds_left() - std::min(announced_at_ - activity_began_, stress_seconds_);
    const Progress progress{.activity = activity,
                            .cells_done = ledger_.cells_done(),
                            .cells_planned = static_cast<int>(report_.results.size()),
                            .seconds_left = std::max(cells_left, soak_left)};
    tell(&RunObserver::progress, progress);
  }

  void bring_up_to_date() {
    report_.run.seconds = machine_.seconds();
    report_.incidents = incidents_;
    machine_.account(report_);
    if (stopped_) report_.incidents.push_back(*stopped_);
  }

  void checkpoint() {
    bring_up_to_date();
    tell(&RunObserver::checkpoint, report_);
  }

  Machine& machine_;
  const Profile& profile_;
  const RunRequest& request_;
  const std::vector<RunObserver*>& observers_;
  std::vector<Incident> incidents_ = request_.incidents;
  Brief brief_;
  bool has_met_partners_ = false;
  Report report_;
  Ledger ledger_{report_.results};
  HealthLog health_log_;
  double health_due_ = 0;
  double deadline_ = 0;
  double round_seconds_ = 0;
  std::optional<Incident> stopped_;
  std::string activity_;
  double announced_at_ = 0;
  double activity_began_ = 0;
  double stress_seconds_ = 0;  // the estimate of those that are running, which are long enough to count down
};

}  // namespace

Report run_machine(Machine& machine, const Profile& profile, const RunRequest& request,
                   const std::vector<RunObserver*>& observers) {
  return Run(machine, profile, request, observers).go();
}

}  // namespace lanecheck
