#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "run/forecast.hpp"
#include "run/meetings.hpp"
#include "run/run_info.hpp"

namespace lanecheck {
namespace {

struct ListedCell {
  std::string id;
  std::string phase;
  double estimated_seconds = 0;
  std::optional<std::string> skipped;
  LANECHECK_FIELDS(id, phase, estimated_seconds, skipped)
};

struct Listing {
  std::string profile;
  int profile_version = 0;
  double estimated_seconds = 0;
  std::vector<ListedCell> cells;
  LANECHECK_FIELDS(profile, profile_version, estimated_seconds, cells)
};

std::string listing_text(const Listing& listing) {
  std::string text;
  std::string phase;
  int skipped = 0;
  for (const auto& cell : listing.cells) {
    if (std::exchange(phase, cell.phase) != cell.phase) text += fmt::format("Phase {}\n", phase);
    text += fmt::format("  {}{}\n", printable(cell.id),
                        cell.skipped ? "  skipped: " + printable(*cell.skipped) : "");
    skipped += cell.skipped ? 1 : 0;
  }
  return text + fmt::format("{}{} in about {}, with profile {} version {}\n",
                            count_of(listing.cells.size(), "cell"),
                            skipped > 0 ? fmt::format(" ({} skipped)", skipped) : "",
                            format_duration(listing.estimated_seconds), printable(listing.profile),
                            listing.profile_version);
}

}  // namespace

int plan_command(const Arguments& arguments) {
  const Settings settings = chosen_settings(arguments);
  Inventory inventory = survey(arguments.source);
  // Another machine is planned for as the image would find it: with a driver, and nothing else running.
  const bool replayed = !arguments.source.root.empty() || !arguments.source.topology.empty();
  for (auto& gpu : inventory.gpus) {
    if (replayed && gpu.state == GpuState::no_driver) gpu.state = GpuState::ready;
  }
  const Permission permission{.may_change = arguments.prepare,
                              .booted_image = replayed ? arguments.prepare : is_booted_image()};
  const Profile profile = load_profile(settings.run, permission.booted_image);
  const auto here = replayed || settings.rdma.pairs.empty() ? std::vector<LocalAddress>() : local_addresses();
  const Forecast forecast = forecast_run(inventory, profile, settings, permission, here);

  Listing listing{profile.name, profile.version, forecast.seconds, {}};
  const auto list = [&](const std::string& phase, const std::vector<PlannedCell>& cells) {
    for (const auto& planned : cells) {
      listing.cells.push_back({planned.cell.id, phase, planned.estimated_seconds,
                               planned.skip ? std::optional(planned.skip->reason) : std::nullopt});
    }
  };
  for (const auto& [phase, cells] : forecast.phases) {
    list(phase.name, cells);
    if (phase.name == forecast.visiting_phase) list(phase.name, forecast.visits);
  }
  print_output(arguments.json ? pretty_json(encode(listing)) : listing_text(listing));
  return 0;
}

}  // namespace lanecheck
