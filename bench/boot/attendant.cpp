#include "boot/attendant.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "boot/help.hpp"
#include "core/background.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "deliver/dump.hpp"
#include "render/text/layout.hpp"

namespace lanecheck {
namespace {

constexpr double saving_seconds = 90;
constexpr double quick_upload_seconds = 5;
constexpr double quick_evidence_seconds = 45;
constexpr double first_repeat_seconds = 60;
constexpr double repeat_seconds = 300;
constexpr double summary_gap_seconds = 2;  // or a port that echoes would ask for summaries for ever

fs::path copy_in_memory() { return fs::path(run_folder) / "report"; }

std::string framed(const std::vector<std::string>& lines) {
  return fmt::format(
      "\nlanecheck: report.json follows in {} lines; `lanecheck recover LOG` reads it.\n{}\n\n", lines.size(),
      join(lines, "\n"));
}

}  // namespace

void Attendant::deliver(const BootRun& run) {
  run_ = run;
  const Readiness& ready = run.ready;
  const Report& report = run.report;
  const Conclusion& conclusion = run.conclusion;
  saving_ = start_saving(ready.stick, ready.journal_folder, conclusion.name, conclusion.files);
  write_files(conclusion.files, copy_in_memory(), {}, names_of_a_run());

  after_ = report.settings.run.after;
  // Settings that could not be read may have named a server.
  meant_to_be_kept_ = ready.stick.is_there() || !ready.server.url.empty() ||
                      std::ranges::count(report.incidents, IncidentKind::bad_settings, &Incident::kind) > 0;
  dump_ = dump_lines(conclusion.files.front().bytes);
  // The verdict line is kept for last, since a script may take it as leave to cut the power.
  const std::string& details = conclusion.text.bytes;
  consoles_.print_on_serial("\n" + details.substr(0, details.rfind('\n', details.size() - 2) + 1) +
                            framed(dump_));
  if (!ready.server.url.empty()) start_upload();

  consoles_.change_screen([](ScreenContent& content) { content.progress.activity = "saving the report"; });
  if (!follow_saving(saving_seconds)) {
    stick_notes_ = {"The stick does not answer, so the report may NOT be on it."};
    meant_to_be_kept_ = true;
  }
  follow_upload(quick_upload_seconds);
  show_on_screen();
  follow_evidence(folder_on_stick_.empty() ? 0 : quick_evidence_seconds);
  consoles_.take_calls();
  show_outcome();
}

void Attendant::open_shells() {
  show_on_screen();
  consoles_.take_calls();
  open_shell(consoles_.screen());
  for (const auto& port : consoles_.serial_ports()) open_shell(*port);
}

Action Attendant::attend() {
  const Stopwatch clock;
  for (double repeat_at = first_repeat_seconds;
       after_ == EndAction::wait || is_delivering() || has_only_copy();) {
    if (const auto call = consoles_.next_call(is_delivering() ? 0.1 : 1)) {
      const Action action = call->request.action;
      if (action == Action::poweroff || action == Action::reboot) return action;
      if (action == Action::retest && !is_delivering() && !saving_.valid()) return action;
      answer(*call);
    }
    if (follow_saving(0)) show_outcome();
    if (follow_upload(0)) show_outcome();
    if (follow_evidence(0)) show_outcome();
    if (run_ && clock.seconds() >= repeat_at) {
      repeat_at = clock.seconds() + repeat_seconds;
      for (const auto& port : consoles_.serial_ports()) {
        if (port->drain(0)) resend(*port, "");
      }
    }
  }
  consoles_.drain();
  if (!kept_somewhere_) {  // the serial log is the only copy, and it may have lost lines
    for (const auto& port : consoles_.serial_ports()) resend(*port, "");
    consoles_.drain();
  }
  return after_ == EndAction::reboot ? Action::reboot : Action::poweroff;
}

void Attendant::resume(const std::string& note) {
  last_note_ = note;
  after_ = EndAction::wait;
  consoles_.take_calls();
  show_outcome();
}

void Attendant::start_upload() {
  auto failure = std::make_shared<std::promise<std::string>>();
  first_failure_ = failure->get_future();
  const auto retrying = [failure, told = false](const std::string& message) mutable {
    if (!std::exchange(told, true)) failure->set_value(message);
  };
  upload_note_ = "Uploading the report.";
  upload_ = in_background(
      [files = run_->conclusion.files, name = run_->conclusion.name, ready = run_->ready, retrying] {
        return upload_files(files, name, ready.server, {ready.connect, retrying});
      });
}

bool Attendant::follow_saving(double seconds) {
  const auto saving = await(saving_, seconds);
  if (!saving) return false;
  stick_notes_ = saving->messages;
  if (saving->saved && !evidence_.was_started()) {
    folder_on_stick_ = saving->folder;
    std::erase(stick_notes_, safe_to_pull);
    evidence_.announce();
  }
  meant_to_be_kept_ = meant_to_be_kept_ || saving->found_stick;
  kept_somewhere_ = kept_somewhere_ || saving->saved;
  return true;
}

bool Attendant::follow_upload(double seconds) {
  if (const auto upload = await(upload_, seconds)) {
    upload_note_ = upload->message;
    kept_somewhere_ = kept_somewhere_ || upload->sent;
    if (upload->sent) evidence_.upload_when_gathered();
    return true;
  }
  const auto failure = upload_.valid() ? await(first_failure_, 0) : std::nullopt;
  if (failure) upload_note_ = "Not uploaded yet, still trying: " + *failure;
  return failure.has_value();
}

void Attendant::start_evidence() {
  if (!run_ || evidence_.was_started()) return;
  if (!upload_.valid()) set_stop_requested(false);  // that was for the upload
  evidence_.start(run_->report, run_->ready, copy_in_memory(), folder_on_stick_);
}

// Reading a sick device can reset the machine. So this waits until the upload has had a try and, where no
// stick or server has the report, until it has left by the serial ports.
bool Attendant::follow_evidence(double seconds) {
  const bool is_in_first_try = upload_.valid() && first_failure_.valid();
  const auto is_drained = [](const auto& port) { return port->drain(0); };
  if (!is_in_first_try && (kept_somewhere_ || std::ranges::all_of(consoles_.serial_ports(), is_drained)))
    start_evidence();
  return evidence_.follow(seconds);
}

std::vector<std::string> Attendant::notes() const {
  auto all = stick_notes_;
  if (!upload_note_.empty()) all.push_back(upload_note_);
  all.insert(all.end(), evidence_.notes().begin(), evidence_.notes().end());
  if (!last_note_.empty()) all.push_back(last_note_);
  if (after_ != EndAction::wait && has_only_copy() && !upload_.valid()) {
    all.push_back(
        fmt::format("The machine stays on, and does not {}: no stick or server has the report. It is in {}.",
                    after_ == EndAction::reboot ? "reboot" : "power off", copy_in_memory().string()));
  }
  return all;
}

void Attendant::show_on_screen() {
  consoles_.change_screen([&](ScreenContent& content) {
    if (!run_) {
      content = {.notes = notes(),
                 .summary = "No test was run.",
                 .keys = " S shell   T re-test   R reboot   P power off ",
                 .idle = true};
      return;
    }
    content = {.notes = notes(),
               .verdict = run_->conclusion.verdict,
               .summary = run_->conclusion.summary,
               .keys = " D details   S shell   T re-test   R reboot and run again   P power off "};
  });
}

void Attendant::show_outcome() {
  consoles_.print_on_serial(closing_text());
  show_on_screen();
}

void Attendant::answer(const Call& call) {
  Terminal& terminal = *call.from;
  const Action action = call.request.action;
  if (action == Action::shell) {
    start_evidence();  // now, and not in the middle of a run that is started there
    open_shell(terminal);
  } else if (action == Action::retest) {
    consoles_.say("A re-test has to wait for the report and its evidence to be delivered; ask again then.");
  } else if (&terminal == &consoles_.screen()) {
    if (action != Action::details || !run_) return;
    terminal.write(screen_reset);
    terminal.lend_to({"less", "-M", copy_in_memory() / run_->conclusion.text.name});
  } else if (action == Action::help) {
    terminal.write(serial_help);
  } else if (action == Action::details && run_) {
    terminal.write(run_->conclusion.text.bytes);
  } else if (action == Action::resend && run_) {
    resend(terminal, call.request.lines);
  } else if (const auto last = since_summary_.find(&terminal);
             terminal.drain(0.1) &&
             (last == since_summary_.end() || last->second.seconds() > summary_gap_seconds)) {
    terminal.write(closing_text());
    since_summary_[&terminal] = {};
  }
}

void Attendant::open_shell(Terminal& terminal) {
  terminal.discard_backlog();
  since_summary_.erase(&terminal);
  if (&terminal == &consoles_.screen()) terminal.write(screen_reset);
  const std::string where = run_ ? fmt::format(" The report is in {}.", copy_in_memory().string()) : "";
  terminal.write(console::paragraph("lanecheck: ", std::string(shell_help) + where));
  terminal.lend_to({"sh", "-i"});
}

// A repeat comes in another order, since a BMC tends to lose the same stretch of every burst.
void Attendant::resend(Terminal& port, std::string_view list) {
  std::vector<std::string> lines;
  for (const int number : parse_line_numbers(list, static_cast<int>(dump_.size()))) {
    lines.push_back(dump_[static_cast<std::size_t>(number - 1)]);
  }
  if (lines.empty()) {
    lines = dump_;
    std::shuffle(lines.begin(), lines.end(), std::minstd_rand(std::random_device()()));
  }
  port.write(framed(lines) + closing_text());
}

std::string Attendant::closing_text() const {
  std::string text;
  for (const auto& note : notes()) text += console::paragraph("lanecheck: ", note);
  if (!run_) return text + "lanecheck: type a word and Enter: shell, reboot, poweroff, retest, help\n";
  if (run_->conclusion.verdict == Verdict::FAIL)
    text += "lanecheck: type retest to measure what failed again\n";
  return text + "lanecheck: type a word and Enter: details, resend, shell, reboot, poweroff, help\n\n" +
         run_->conclusion.summary;
}

}  // namespace lanecheck
