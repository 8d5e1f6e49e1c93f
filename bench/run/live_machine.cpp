// The machine that this program runs on.
#include <algorithm>

#include "core/clock.hpp"
#include "measure/rdma/near_end.hpp"
#include "prepare/ports.hpp"
#include "run/machine.hpp"
#include "run/run_info.hpp"
#include "run/stress_runner.hpp"
#include "survey/bmc/reader.hpp"
#include "survey/monitor.hpp"
#include "survey/survey.hpp"

namespace lanecheck {
namespace {

class LiveMachine : public Machine {
 public:
  LiveMachine(const RunRequest& request, const Profile& profile)
      : settings_(request.settings.cxl),
        rdma_(request.settings.rdma),
        permission_{.may_change = request.prepare,
                    .booted_image = is_booted_image(),
                    .settings_in_doubt = std::ranges::count(request.incidents, IncidentKind::bad_settings,
                                                            &Incident::kind) > 0},
        dram_check_share_(profile.dram_check_share),
        runner_(worker_, profile.cell_deadline_seconds) {}

  double seconds() const override { return clock_.seconds(); }

  std::vector<Arrangement> survey(Report& report) override {
    report.run = describe_new_run();
    if (permission_.booted_image && rdma_.is_asked_for()) port_incidents_ = bring_up_ports(rdma_);
    report.inventory = lanecheck::survey();
    bmc_found_ = bmc_.read_before();
    if (bmc_found_) report.inventory.bmc = bmc_found_->bmc;
    return predict_phases(report.inventory, settings_, permission_);
  }

  void prepare(const Inventory& found) override { preparation_.emplace(found, settings_, permission_); }

  std::optional<Arrangement> next_phase() override {
    if (may_rearrange_) worker_.release_memory();
    auto arrangement = preparation_.value().next_phase();
    if (arrangement) {
      if (bmc_found_) arrangement->inventory.bmc = bmc_found_->bmc;
      runner_.use_gpus_of(arrangement->inventory);
      inventory_ = arrangement->inventory;
      monitor_.emplace(inventory_);
      may_rearrange_ = !arrangement->inventory.dax.empty() || !arrangement->inventory.cxl.devices.empty();
    }
    return arrangement;
  }

  Measurement measure(const PlannedCell& planned, const std::function<bool()>& should_stop) override {
    note_first_test();
    Monitor& monitor = monitor_.value();
    monitor.begin_cell(planned.cell.gpus, devices_of(planned), Monitor::Counting::links, planned.cell.nic);
    Measurement measurement =
        runner_.measure(planned, {[&](bool under_load) { monitor.set_under_load(under_load); }, should_stop});
    monitor.set_under_load(false);
    monitor.end_cell(measurement);
    return measurement;
  }

  std::vector<Measurement> stress(const std::vector<PlannedCell>& cells,
                                  const std::function<bool()>& should_stop) override {
    note_first_test();
    worker_.stop();
    // Others may have taken memory since the plan was made.
    const Inventory now = survey_memory();
    auto fitted = cells;
    for (PlannedCell& planned : fitted) {
      if (planned.turn != Turn::memory || planned.memories.empty()) continue;
      double& bytes = planned.cell.parameters.at(parameter::most_bytes);
      bytes = std::min(bytes, static_cast<double>(
                                  bytes_to_check(now, planned.memories[0].nodes.at(0), dram_check_share_)));
    }
    return stress_runner_.measure(fitted, should_stop);
  }

  std::vector<LocalAddress> addresses() const override { return local_addresses(); }

  Greeting greet(const Rendezvous& rendezvous, const std::function<bool()>& should_stop) override {
    const auto tick = [&] {
      if (should_stop())
        throw CellFailure(Cause::interrupted, "the run was stopped while it waited for the partner");
    };
    try {
      return {greet_partner(rendezvous, tick)};
    } catch (const CellFailure& failure) {
      return {.failure = no_figure(Status::skipped, failure.cause, failure.what())};
    }
  }

  void leave(const Rendezvous& rendezvous) override { leave_partner(rendezvous); }

  // In a worker of its own, so that nothing that was exposed outlives it.
  Measurement serve(const Job& job, const std::function<bool()>& should_stop) override {
    worker_.stop();
    return Worker(worker_command_).measure(job, 0, {.should_stop = should_stop});
  }

  Health read_health(const Inventory& inventory) override { return lanecheck::read_health(inventory); }
  std::optional<BmcHealth> bmc_before() override {
    return bmc_found_ ? std::optional(bmc_found_->health) : std::nullopt;
  }
  std::optional<BmcHealth> bmc_after() override { return bmc_.read_after(); }
  void stop_measuring() override { worker_.stop(); }
  void restore() override { preparation_.value().restore(); }

  void account(Report& report) const override {
    report.run.first_test_uptime = first_test_uptime_;
    std::ranges::copy(port_incidents_, std::back_inserter(report.incidents));
    if (!preparation_) return;
    report.changes = preparation_->changes();
    std::ranges::copy(preparation_->incidents(), std::back_inserter(report.incidents));
  }

 private:
  void note_first_test() {
    if (!first_test_uptime_ && permission_.booted_image) first_test_uptime_ = seconds_since_boot();
  }

  Stopwatch clock_;
  const CxlSettings& settings_;
  const RdmaSettings& rdma_;
  std::vector<Incident> port_incidents_;
  Permission permission_;
  double dram_check_share_;
  Inventory inventory_;                     // of the current phase
  std::optional<Preparation> preparation_;  // before the worker, whose mappings must be gone when it restores
  std::optional<Monitor> monitor_;
  BmcReader bmc_{Root()};
  std::optional<BmcReader::Found> bmc_found_;
  std::vector<std::string> worker_command_{"/proc/self/exe", "worker"};
  Worker worker_{worker_command_};
  CellRunner runner_;
  StressRunner stress_runner_{worker_command_, runner_,
                              [this] { return std::make_unique<Monitor>(inventory_); }};
  bool may_rearrange_ = false;
  std::optional<double> first_test_uptime_;
};

}  // namespace

std::unique_ptr<Machine> live_machine(const RunRequest& request, const Profile& profile) {
  return std::make_unique<LiveMachine>(request, profile);
}

Report run_battery(const RunRequest& request, const std::vector<RunObserver*>& observers) {
  catch_stop_signals();
  const Profile profile = load_profile(request.settings.run, is_booted_image());
  LiveMachine machine(request, profile);
  return run_machine(machine, profile, request, observers);
}

}  // namespace lanecheck
