#pragma once

#include <functional>
#include <memory>

#include "run/forecast.hpp"
#include "run/meetings.hpp"
#include "run/run.hpp"

namespace lanecheck {

// A partner's answer.
struct Greeting {
  Offer offer;
  std::optional<Measurement> failure;
};

// All that the run loop knows of a machine: the one that this program runs on, or a model.
class Machine {
 public:
  virtual ~Machine() = default;
  virtual double seconds() const = 0;  // since the run began
  // Begins the report with the run's identity and the inventory, and gives the phases to expect.
  virtual std::vector<Arrangement> survey(Report& report) = 0;
  virtual void prepare(const Inventory& found) = 0;
  virtual std::optional<Arrangement> next_phase() = 0;
  virtual Measurement measure(const PlannedCell& planned, const std::function<bool()>& should_stop) = 0;
  // Stress cells, at the same time. They have no part in common.
  virtual std::vector<Measurement> stress(const std::vector<PlannedCell>& cells,
                                          const std::function<bool()>& should_stop) = 0;
  virtual std::vector<LocalAddress> addresses() const = 0;
  // From a greeting without a failure until this machine leaves, the partner serves it alone.
  virtual Greeting greet(const Rendezvous& rendezvous, const std::function<bool()>& should_stop) = 0;
  virtual void leave(const Rendezvous& /*rendezvous*/) {}
  virtual Measurement serve(const Job& job, const std::function<bool()>& should_stop) = 0;
  virtual Health read_health(const Inventory& inventory) = 0;
  virtual std::optional<BmcHealth> bmc_before() { return std::nullopt; }
  virtual std::optional<BmcHealth> bmc_after() { return std::nullopt; }
  virtual void stop_measuring() {}
  virtual void restore() {}
  // Gives the report the changes made so far, and adds the incidents.
  virtual void account(Report& report) const = 0;
};

// The one that this program runs on. The request must outlive it.
std::unique_ptr<Machine> live_machine(const RunRequest& request, const Profile& profile);

// As run_battery.
Report run_machine(Machine& machine, const Profile& profile, const RunRequest& request,
                   const std::vector<RunObserver*>& observers);

}  // namespace lanecheck
