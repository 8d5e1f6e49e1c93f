// The far end on an installed system.
#include <fmt/core.h>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"
#include "plan/offer.hpp"
#include "run/machine.hpp"

namespace lanecheck {
namespace {

// Far more than the whole grid takes.
constexpr double longest_serving_seconds = 4 * 3600;

std::vector<Meeting> meetings_to_serve(const Inventory& inventory, const RdmaSettings& settings) {
  if (settings.pairs.empty()) return {{.ports = transformed(rdma_ports(inventory), &RdmaPort::name)}};
  auto meetings = find_meetings(inventory, settings, local_addresses());
  std::erase_if(meetings, [](const Meeting& meeting) { return meeting.is_near; });
  if (meetings.empty())
    throw InputError("no pair in rdma.pairs has an address of this machine as its far end");
  return meetings;
}

}  // namespace

bool serve_partners(const Settings& settings, const std::function<void(const std::string&)>& say) {
  const RdmaSettings& rdma = settings.rdma;
  if (rdma.key.empty()) throw InputError("serve needs rdma.key, in the file that --config names");
  catch_stop_signals();
  const Profile profile = load_profile(settings.run);
  const RunRequest request{.settings = settings};
  const auto machine = live_machine(request, profile);
  Report found;
  machine->survey(found);
  machine->prepare(found.inventory);
  const Inventory inventory = machine->next_phase().value().inventory;

  bool served_all = true;
  for (const Meeting& meeting : meetings_to_serve(inventory, rdma)) {
    say(fmt::format("Waiting up to {} on {}, with {}.", format_duration(rdma.wait_time),
                    meeting.pair ? meeting.pair->far.name() : fmt::format("port {}", default_rdma_port),
                    meeting.ports.empty() ? "no RDMA port to offer" : list_some(meeting.ports)));
    const double deadline = settings.run.deadline.value_or(rdma.wait_time + longest_serving_seconds);
    const Measurement outcome = machine->serve(
        plan_serving(inventory, find_targets(inventory, profile), {meeting, rdma.key, "", rdma.wait_time}),
        [&, clock = Stopwatch()] { return stop_requested() || clock.seconds() > deadline; });
    const bool served = outcome.status == Status::ok;
    say(outcome.cause == Cause::interrupted
            ? "Stopped."
            : fmt::format("{}: {}.", served ? "Served" : "Not served", outcome.reason));
    served_all = served_all && served;
    if (stop_requested()) return false;
  }
  return served_all;
}

}  // namespace lanecheck
