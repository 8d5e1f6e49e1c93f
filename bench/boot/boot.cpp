#include "boot/boot.hpp"

#include <sys/reboot.h>

#include "boot/attendant.hpp"
#include "boot/boot_run.hpp"
#include "core/background.hpp"
#include "core/error.hpp"
#include "core/lock.hpp"
#include "core/process.hpp"
#include "settings/settings.hpp"

namespace lanecheck {
namespace {

constexpr double sync_seconds = 10;

// The lock lasts as long as the descriptor.
Descriptor claim_the_image() {
  const fs::path sign = fs::path(run_folder) / "booted-image";
  if (!fs::exists(sign)) {
    throw InputError(
        "`lanecheck boot` runs only in the booted image; on an installed system use `lanecheck run`");
  }
  return lock_or_refuse(sign, "`lanecheck boot` is running already; use `lanecheck run`");
}

// Gives poweroff or reboot.
Action serve_until_the_end(Consoles& consoles, bool with_shells_only) {
  std::optional<Attendant> attendant(std::in_place, consoles);
  std::optional<Report> failed;
  const auto deliver = [&](const BootRun& run) {
    set_stop_requested(false);  // a partial report is uploaded like any other
    failed = run.to_retest();
    attendant.emplace(consoles).deliver(run);
  };
  if (with_shells_only) {
    attendant->open_shells();
  } else {
    deliver(run_at_boot(consoles));
  }
  while (true) {
    if (const Action action = attendant->attend(); action != Action::retest) return action;
    try {
      deliver(retest_on_request(consoles, failed));
    } catch (const InputError& error) {
      attendant->resume(std::string("No re-test was made: ") + error.what());
    }
  }
}

}  // namespace

void run_booted_image() {
  const Descriptor claim = claim_the_image();
  catch_stop_signals();
  const std::string command_line = try_read("/proc/cmdline").value_or("");
  Consoles consoles(command_line);
  const Action last =
      serve_until_the_end(consoles, !parameter_values(command_line, "lanecheck.shell").empty());
  // Someone may have mounted and written a disk from a shell.
  within(sync_seconds, [] {
    ::sync();
    return true;
  });
  ::reboot(last == Action::reboot ? RB_AUTOBOOT : RB_POWER_OFF);
  throw_errno("cannot power off or reboot");
}

}  // namespace lanecheck
