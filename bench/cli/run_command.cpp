// `run` and `retest`.
#include <fmt/core.h>

#include <map>
#include <optional>

#include "boot/evidence_errand.hpp"
#include "boot/network.hpp"
#include "cli/commands.hpp"
#include "cli/progress_line.hpp"
#include "cli/run_delivery.hpp"
#include "core/report_json.hpp"
#include "core/tests.hpp"
#include "deliver/machine_lock.hpp"
#include "deliver/server_watch.hpp"
#include "retest/compare.hpp"
#include "retest/conclusion.hpp"
#include "retest/request.hpp"
#include "run/run_info.hpp"

namespace lanecheck {
namespace {

constexpr double trial_seconds = 5;
constexpr double trial_seconds_with_dhcp = 60;

void warn_of_full_power(const Report& report) {
  std::map<std::string, double> seconds;  // by test, whose cells run at the same time
  for (const Result& result : report.results) {
    if (test_of(result).draws_full_power())
      seconds[result.cell.test] = result.cell.parameters.at(parameter::seconds);
  }
  if (seconds.empty()) return;
  const auto length = [](const auto& entry) { return entry.first + " for " + format_duration(entry.second); };
  remark(fmt::format("This run ends by drawing full power: {}. Ctrl-C stops it.",
                     join(transformed(seconds, length), ", ")));
}

// At the run's first checkpoint, claims --out. By then the profile and --only have been accepted, and nothing
// has been changed or measured, so an InputError from here refuses the run.
class Opening : public RunObserver {
 public:
  explicit Opening(fs::path out) : out_(std::move(out)) {}

  void checkpoint(const Report& report) override {
    if (std::exchange(done_, true)) return;
    if (!out_.empty()) {
      claim_ = claim_folder(out_);
      // Left in place, an earlier report would be taken for that of a run that was killed.
      set_aside(out_, names_of_a_run(), remark);
    }
    warn_of_full_power(report);
  }

 private:
  fs::path out_;
  Descriptor claim_;
  bool done_ = false;
};

// In the image, the stick gives the settings unless --config does, and takes the report unless --out does.
class CommandRun {
 public:
  explicit CommandRun(const Arguments& arguments)
      : out_(arguments.out), to_stick_(is_booted_image() && out_.empty()), opening_(out_) {
    ready_.request.settings = chosen_settings(arguments);
    ready_.server = ready_.request.settings.report;
    machine_ = claim_the_machine();
    if (is_booted_image()) wait_for_evidence(remark);
    if (is_booted_image() && (to_stick_ || arguments.config.empty()))
      ready_.stick = open_stick(remark, StickWait::briefly);
    if (is_booted_image() && arguments.config.empty()) {
      ready_ = get_ready(ready_.stick, remark);
      ready_.request.settings = chosen_settings(arguments, ready_.request.settings);
    }
    ready_.request.prepare = arguments.prepare;
  }
  CommandRun(const CommandRun&) = delete;
  CommandRun& operator=(const CommandRun&) = delete;
  ~CommandRun() { release_stick(ready_.stick); }

  int battery() { return run(ready_.request, conclude_run); }

  int retest(const fs::path& path) {
    const bool is_on_stick =
        !ready_.stick.partition.empty() && !is_taken(path) && is_taken(reports_folder() / path);
    const Report earlier = load_report(is_on_stick ? reports_folder() / path : path);
    return run(retest_request(earlier, ready_.request),
               [&](const Report& later) { return conclude_retest(as_retest_of(earlier, later)); });
  }

 private:
  int run(const RunRequest& request, const std::function<Conclusion(const Report&)>& conclude) {
    std::optional<Journal> journal;
    if (!out_.empty()) journal.emplace(out_);
    if (to_stick_ && ready_.stick.writable) journal.emplace(make_report_folder);
    const Report report = [&] {
      ServerWatch server(ready_.server, ready_.connect ? trial_seconds_with_dhcp : trial_seconds,
                         {ready_.connect}, remark);
      ProgressLine line;
      std::vector<RunObserver*> observers{&opening_, &server, &line};
      if (journal) observers.push_back(&*journal);
      return run_battery(request, observers);
    }();
    if (ready_.connect) forget_old_leases(report.run.seconds);
    if (!to_stick_) machine_ = Descriptor();  // an upload disturbs no other run

    const Conclusion conclusion = conclude(report);
    RunDelivery delivery(ready_, out_, to_stick_);
    const bool delivered = delivery.deliver(conclusion, journal ? &*journal : nullptr);
    delivery.add_evidence(report);
    // A pass whose report was not delivered exits as INCOMPLETE, so that a script does not rely on it.
    const int code = exit_code(conclusion.verdict, request.settings.run.strict);
    return code == 0 && !delivered ? exit_code(Verdict::INCOMPLETE, false) : code;
  }

  fs::path out_;
  bool to_stick_;
  Descriptor machine_;
  Opening opening_;
  Readiness ready_;
};

}  // namespace

int run_battery_command(const Arguments& arguments) { return CommandRun(arguments).battery(); }

int retest_command(const Arguments& arguments) {
  return CommandRun(arguments).retest(arguments.inputs.at(0));
}

}  // namespace lanecheck
