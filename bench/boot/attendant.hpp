// Stays with the machine once there is nothing left to test: gets the report out, and answers the consoles.
#pragma once

#include <future>
#include <map>
#include <string>
#include <vector>

#include "boot/boot_run.hpp"
#include "boot/consoles.hpp"
#include "boot/evidence_errand.hpp"
#include "core/clock.hpp"
#include "deliver/upload.hpp"

namespace lanecheck {

class Attendant {
 public:
  explicit Attendant(Consoles& consoles) : consoles_(consoles) {}

  // Sends the report to the stick, the server and the serial ports at once, and then gathers the evidence.
  // Returns when the verdict shows.
  void deliver(const BootRun& run);
  void open_shells();
  // Gives poweroff, reboot or retest: on request, or as run.after says once the uploads are over.
  // run.after is ignored while a report that was meant for a stick or a server is only in memory.
  Action attend();
  // After a re-test that could not be made.
  void resume(const std::string& note);

 private:
  void start_upload();
  void start_evidence();
  // These are true if there is news.
  bool follow_saving(double seconds);
  bool follow_upload(double seconds);
  bool follow_evidence(double seconds);
  bool is_delivering() const { return upload_.valid() || evidence_.is_busy(); }
  bool has_only_copy() const { return meant_to_be_kept_ && !kept_somewhere_; }
  std::vector<std::string> notes() const;
  void show_on_screen();
  void show_outcome();
  void answer(const Call& call);
  void open_shell(Terminal& terminal);
  void resend(Terminal& port, std::string_view list);
  std::string closing_text() const;

  Consoles& consoles_;
  std::optional<BootRun> run_;
  std::vector<std::string> dump_;
  std::vector<std::string> stick_notes_;
  EndAction after_ = EndAction::wait;
  bool meant_to_be_kept_ = false;
  bool kept_somewhere_ = false;
  std::future<Saving> saving_;
  std::future<Upload> upload_;
  std::future<std::string> first_failure_;
  std::string upload_note_;
  fs::path folder_on_stick_;
  EvidenceErrand evidence_;
  std::string last_note_;
  std::map<const Terminal*, Stopwatch> since_summary_;
};

}  // namespace lanecheck
