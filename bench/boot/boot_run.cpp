#include "boot/boot_run.hpp"

#include <fmt/core.h>

#include "boot/boot_settings.hpp"
#include "boot/network.hpp"
#include "boot/progress_display.hpp"
#include "core/error.hpp"
#include "core/process.hpp"
#include "deliver/journal.hpp"
#include "deliver/machine_lock.hpp"
#include "deliver/server_watch.hpp"
#include "retest/compare.hpp"
#include "retest/conclusion.hpp"
#include "retest/request.hpp"

namespace lanecheck {
namespace {

constexpr double server_trial_seconds = 60;
constexpr double offer_seconds = 20;

// Warns that the report may be lost, while there is still time to put the stick back.
class StickWatch : public RunObserver {
 public:
  StickWatch(const Journal& journal, Say say) : journal_(journal), say_(std::move(say)) {}

  void cell_started(const Cell& /*cell*/) override {
    const std::string failure = journal_.failure();
    if (failure.empty() || std::exchange(warned_, true)) return;
    say_(fmt::format("The stick takes no more results ({}). The run goes on.",
                     failure.substr(failure.rfind(": ") + 2)));
  }

 private:
  const Journal& journal_;
  Say say_;
  bool warned_ = false;
};

class RunOnConsoles {
 public:
  RunOnConsoles(Consoles& consoles, StickWait wait) : consoles_(consoles), display_(consoles) {
    consoles.ignore_calls();
    consoles.change_screen([](ScreenContent& content) {
      content = {.notes = content.verdict ? std::vector<std::string>() : content.notes,
                 .keys = " Ctrl-C stops the run, with a partial report "};
    });
    consoles.print_on_serial("lanecheck: starting. To end the run early, type stop and Enter.\n");
    display_.progress({.activity = "looking for the stick"});
    const Stick stick = open_stick(say_, wait);
    display_.progress({.activity = "reading the settings"});
    ready = get_ready(stick, say_);
  }

  Readiness ready;

  std::optional<Report> fail_on_stick() const {
    return ready.stick.partition.empty() ? std::nullopt : open_fail_on_stick();
  }

  // Nobody may be there, so it is not waited for long.
  bool is_retest_chosen(const Report& failed) {
    consoles_.take_calls();
    say_(fmt::format(
        "The stick holds a FAIL of this machine, {}. To re-test only that, press T or type retest "
        "and Enter within {:g} s.",
        report_name(failed), offer_seconds));
    bool chosen = false;
    for (const Stopwatch clock; !chosen && clock.seconds() < offer_seconds && !stop_requested();) {
      const auto call = consoles_.next_call(0.2);
      chosen = call && call->request.action == Action::retest;
    }
    consoles_.ignore_calls();
    return chosen;
  }

  BootRun battery() {
    Report report =
        run_despite_mistakes(ready.request, [&](const RunRequest& attempt) { return run(attempt); });
    Conclusion conclusion = conclude_run(report);
    return {ready, std::nullopt, std::move(report), std::move(conclusion)};
  }

  BootRun retest(const Report& earlier) {
    say_("Re-testing " + report_name(earlier));
    Report report = as_retest_of(earlier, run(retest_request(earlier, ready.request)));
    Conclusion conclusion = conclude_retest(report);
    return {ready, earlier, std::move(report), std::move(conclusion)};
  }

 private:
  Report run(const RunRequest& request) {
    const auto connect = [&](double seconds) {
      display_.progress({.activity = "trying the server"});
      return ready.connect(seconds);
    };
    Journal journal(make_report_folder);
    StickWatch stick(journal, say_);
    ServerWatch server(ready.server, server_trial_seconds, {connect}, say_);
    // The console names a cell only once the stick and the server have.
    std::vector<RunObserver*> observers{&stick, &server, &display_};
    if (ready.stick.writable) observers.insert(observers.begin(), &journal);
    Report report = run_battery(request, observers);
    ready.journal_folder = journal.close();
    forget_old_leases(report.run.seconds);
    return report;
  }

  Consoles& consoles_;
  Say say_ = [&consoles = consoles_](const std::string& message) { consoles.say(message); };
  ProgressDisplay display_;
};

}  // namespace

std::optional<Report> BootRun::to_retest() const {
  if (earlier && exit_code(conclusion.verdict, false) != 0) return earlier;
  return report.verdict == Verdict::FAIL ? std::optional(report) : std::nullopt;
}

BootRun run_at_boot(Consoles& consoles) {
  RunOnConsoles run(consoles, StickWait::for_slow_devices);
  if (const auto failed = run.fail_on_stick(); failed && run.is_retest_chosen(*failed)) {
    try {
      return run.retest(*failed);
    } catch (const InputError& error) {
      consoles.say(fmt::format("The whole battery runs, since no re-test can be made: {}", error.what()));
    }
  }
  return run.battery();
}

BootRun retest_on_request(Consoles& consoles, std::optional<Report> failed) {
  const Descriptor machine = claim_the_machine();
  set_stop_requested(false);
  RunOnConsoles run(consoles, StickWait::briefly);
  run.ready.request.settings.run.after = EndAction::wait;  // someone is there
  try {
    if (!failed) failed = run.fail_on_stick();
    if (!failed) throw InputError("neither this boot nor the stick has an open FAIL of this machine");
    return run.retest(*failed);
  } catch (const InputError&) {
    release_stick(run.ready.stick);
    throw;
  }
}

}  // namespace lanecheck
