#include "boot/readiness.hpp"

#include "boot/boot_settings.hpp"
#include "boot/network.hpp"
#include "core/background.hpp"
#include "retest/open_fail.hpp"
#include "settings/settings.hpp"
#include "survey/survey.hpp"

namespace lanecheck {
namespace {

constexpr double clock_seconds = 60;
constexpr double search_seconds = 30;

}  // namespace

Stick open_stick(const Say& say, StickWait wait) {
  Stick stick = mount_stick(wait);
  if (stick.partition.empty() && stick.problems.empty()) say("There is no USB stick labelled LANECHECK.");
  if (stick.writable) {
    for (const auto& message : recover_earlier_runs()) say(message);
  }
  return stick;
}

Readiness get_ready(const Stick& stick, const Say& say) {
  const auto retrying = [&](const std::string& failure) { say("No settings yet, trying again: " + failure); };
  const std::string command_line = try_read("/proc/cmdline").value_or("");
  const auto urls = parameter_values(command_line, "lanecheck.config");
  BootSettings settings =
      gather_settings({.command_line = command_line,
                       .stick = stick.partition.empty() ? "" : stick_folder,
                       .scratch = run_folder,
                       .network = {connection_to(urls.empty() ? "" : urls.back(), say), retrying}});
  Readiness ready{.request = std::move(settings.request),
                  .stick = stick,
                  .server = settings.destination,
                  .connect = connection_to(settings.destination.url, say)};
  // Now, since the report takes its date and its name from the clock.
  if (!ready.server.url.empty() && clock_is_before_the_image()) ready.connect(clock_seconds);
  if (!settings.source.empty()) say("The settings are from " + settings.source);
  auto& incidents = ready.request.incidents;
  for (const auto& problem : stick.problems)
    incidents.push_back({IncidentKind::stick_problem, "the stick", problem});
  if (stick.unreadable) {
    incidents.push_back({IncidentKind::bad_settings, "the stick",
                         stick.partition.empty()
                             ? "any settings on the stick could not be read"
                             : "any settings on the other stick were not read; pull one out"});
  }
  for (const auto& incident : incidents) say(incident.message);
  if (!clock_setting().empty()) incidents.push_back({IncidentKind::clock_set, "the clock", clock_setting()});
  return ready;
}

std::optional<Report> open_fail_on_stick() {
  const auto search = []() -> std::optional<Report> {
    std::error_code error;
    if (fs::is_empty(reports_folder(), error) || error) return std::nullopt;
    return find_open_fail(reports_folder(), survey());
  };
  return within(search_seconds, search).value_or(std::nullopt);
}

}  // namespace lanecheck
