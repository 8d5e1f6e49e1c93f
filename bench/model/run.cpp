#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "model/bench.hpp"
#include "model/model.hpp"
#include "plan/offer.hpp"
#include "run/machine.hpp"

namespace lanecheck::model {
namespace {

DaxDevice as_devdax(DaxDevice dax, std::vector<std::string> devices) {
  dax.bytes = dax.bytes / dax.devices.size() * devices.size();
  dax.devices = std::move(devices);
  dax.mode = DaxMode::devdax;
  dax.online_bytes = 0;
  dax.access = Access::read_write;
  return dax;
}

// The phases that lead to the inventory, as the image goes through them.
std::vector<Arrangement> phases_of(const Inventory& last) {
  Inventory found = last;
  std::erase_if(found.dax, [](const DaxDevice& dax) { return dax.mode == DaxMode::system_ram; });
  if (found.dax.size() == last.dax.size()) return {{"as-found", last}};
  found.cxl.regions.clear();
  for (auto& node : found.nodes) node.bytes = node.devices.empty() ? node.bytes : 0;

  Inventory alone = found;
  Inventory interleaved = found;
  for (const auto& dax : last.dax) {
    if (dax.mode != DaxMode::system_ram) continue;
    for (const auto& device : dax.devices) alone.dax.push_back(as_devdax(dax, {device}));
    if (dax.devices.size() > 1) interleaved.dax.push_back(as_devdax(dax, dax.devices));
  }
  std::vector<Arrangement> phases{{"as-found", found}, {"alone", std::move(alone)}};
  if (interleaved.dax.size() > found.dax.size()) phases.push_back({"interleaved", std::move(interleaved)});
  phases.push_back({"system-ram", last});
  return phases;
}

class ModelledMachine : public Machine {
 public:
  ModelledMachine(const Server& server, const Profile& profile, std::uint64_t seed)
      : server_(server), profile_(profile), flows_(server), random_(seed) {}

  double seconds() const override { return seconds_; }

  std::vector<Arrangement> survey(Report& report) override {
    report.run = {.id = fmt::format("{:016x}", random_.next()),
                  .started = "2026-03-02T09:00:00Z",
                  .version = "model",
                  .booted_image = true,
                  .modelled = true};
    report.inventory = phases_.front().inventory;
    return phases_;
  }

  void prepare(const Inventory& /*found*/) override {
    changes_.push_back({"governor", "cpufreq", "powersave", "performance"});
  }

  std::optional<BmcHealth> bmc_before() override { return server_.health_before.bmc; }
  std::optional<BmcHealth> bmc_after() override { return server_.health_after.bmc; }

  std::optional<Arrangement> next_phase() override {
    if (phases_begun_ == phases_.size()) return std::nullopt;
    Arrangement& phase = phases_[phases_begun_++];
    for (const auto& dax : phase.inventory.dax) {
      if (dax.mode == DaxMode::system_ram)
        changes_.push_back({"dax_mode", dax_name(dax), "devdax", "system_ram"});
    }
    if (!server_.nics.empty()) current_ = phase.inventory;
    return std::move(phase);
  }

  Measurement measure(const PlannedCell& planned, const std::function<bool()>& /*should_stop*/) override {
    Measurement measurement = model::measure(server_, flows_, planned, random_);
    if (server_.tamper) server_.tamper(planned.cell, attempts_[planned.cell.id]++, measurement);
    // Whatever was tampered with, time passes, or a soak would never end.
    seconds_ += std::max(measurement.seconds, planned.estimated_seconds);
    for (const auto& risen : measurement.telemetry.risen) {
      for (auto& counter : later_health_.counters) {
        if (counter.kind == risen.kind && counter.part == risen.part) counter.count += risen.count;
      }
    }
    return measurement;
  }

  std::vector<Measurement> stress(const std::vector<PlannedCell>& cells,
                                  const std::function<bool()>& should_stop) override {
    return transformed(cells, [&](const PlannedCell& planned) { return measure(planned, should_stop); });
  }

  std::vector<LocalAddress> addresses() const override {
    return transformed(rdma_ports(server_.inventory),
                       [](const RdmaPort& it) { return LocalAddress{it.port->interface, it.port->mac}; });
  }

  Greeting greet(const Rendezvous& rendezvous, const std::function<bool()>& /*should_stop*/) override {
    Offer offer = offer_of(current_, find_targets(current_, profile_), rendezvous.meeting);
    for (OfferedPort& port : offer) port.gb_s = partner_gb_s;
    return {offer};
  }

  Measurement serve(const Job& /*job*/, const std::function<bool()>& /*should_stop*/) override {
    return no_figure(Status::error, Cause::partner_absent, "the model has no near end");
  }

  Health read_health(const Inventory& /*inventory*/) override {
    return phases_begun_ == 0 ? server_.health_before : later_health_;
  }

  void account(Report& report) const override { report.changes = changes_; }

 private:
  static constexpr double partner_gb_s = 50;

  const Server& server_;
  const Profile& profile_;
  Inventory current_;
  Flows flows_;
  Random random_;
  std::vector<Arrangement> phases_ = phases_of(server_.inventory);
  std::size_t phases_begun_ = 0;
  Health later_health_ = server_.health_after;
  std::vector<Change> changes_;
  std::map<std::string, int> attempts_;  // or rounds, by cell
  double seconds_ = 0;
};

}  // namespace

Report run(const Server& server, const Settings& settings, std::uint64_t seed,
           const std::vector<RunObserver*>& observers) {
  const Profile profile = load_profile(settings.run, true);
  ModelledMachine machine(server, profile, seed);
  RunRequest request{.settings = settings, .prepare = true, .incidents = server.incidents};
  if (!settings.rdma.is_asked_for()) request.settings.rdma = server.rdma;
  return run_machine(machine, profile, request, observers);
}

}  // namespace lanecheck::model
