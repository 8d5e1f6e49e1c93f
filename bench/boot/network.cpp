#include "boot/network.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

#include "core/clock.hpp"
#include "core/process.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "survey/root.hpp"

namespace lanecheck {
namespace {

constexpr double network_seconds = 150;
constexpr double trusted_lease_seconds = 600;

void set_clock(const std::string& url, double seconds, const Say& say) {
  // Only the server's name goes on a command line, and to a server whose certificate is not checked.
  std::string server = redact_urls(url);
  if (server.ends_with("/...")) server.resize(server.size() - 3);
  run_command({"/usr/libexec/lanecheck/set-clock", server}, seconds, {}, OnStop::end);
  if (!clock_setting().empty()) say("This machine's clock was wrong: " + clock_setting());
}

}  // namespace

decltype(TransferHooks::connect) connection_to(const std::string& url, const Say& say) {
  return [url, say](double seconds) -> std::string {
    const Stopwatch clock;
    const auto result = run_command({"/usr/libexec/lanecheck/network-up"}, std::min(seconds, network_seconds),
                                    {}, OnStop::end);
    if (result.timed_out) return "the network did not come up in time";
    if (!result.failure.empty())
      return result.errors.empty() ? result.failure : printable(trim(result.errors));
    if (clock_is_before_the_image()) set_clock(url, seconds - clock.seconds(), say);
    return "";
  };
}

bool clock_is_before_the_image() {
  return std::cmp_less(std::time(nullptr), Root().number("/etc/lanecheck/earliest-time").value_or(0));
}

std::string clock_setting() { return printable(Root().text("/run/lanecheck/clock")); }

void forget_old_leases(double seconds_held) {
  if (seconds_held > trusted_lease_seconds)
    run_command({"/usr/libexec/lanecheck/network-forget"}, network_seconds);
}

}  // namespace lanecheck
