// Sends a run's journal in pieces, so that a machine that dies leaves its last cell on the server.
#pragma once

#include <functional>
#include <future>
#include <map>
#include <optional>
#include <string>

#include "core/tests.hpp"
#include "deliver/http.hpp"
#include "deliver/output_folder.hpp"
#include "deliver/unsent_journal.hpp"
#include "run/run.hpp"

namespace lanecheck {

// It sends between cells, while the run waits. Whatever the server does, the waits add up to no more than
// 15 s and a twentieth of the run.
class JournalSender : public RunObserver {
 public:
  using Store = std::function<Failure(const ReportFile& piece, double seconds)>;
  // `clock` gives the seconds since the run began.
  JournalSender(Store store, std::function<double()> clock);

  void checkpoint(const Report& report) override;
  void cell_started(const Cell& cell) override;
  void cell_finished(const Result& result) override;
  void health_read(const Health& health) override;
  void progress(const Progress& progress) override;

 protected:
  // Leaves the server alone for a while, and each time for longer.
  void pause();
  void give_up() { given_up_ = true; }

 private:
  double expected_seconds(const Cell& cell) const;
  double allowed_wait() const;
  bool may_try() const;
  void send_and_wait(const std::string& step);
  void send_beside_the_cell();
  void finish_sending();
  void send(const std::string& step);
  bool store_piece(double deadline);

  Store store_;
  std::function<double()> clock_;
  UnsentJournal unsent_;
  std::string piece_;       // cut, and not known to be stored
  bool was_tried_ = false;  // that piece
  int pieces_stored_ = 0;
  bool in_short_cells_ = false;  // by the last piece
  bool cell_is_told_ = false;    // the one that is running
  bool given_up_ = false;
  double sent_at_ = 0;
  double rounds_sent_at_ = 0;
  double waited_ = 0;
  double pause_ = 0;
  double paused_until_ = 0;
  double cell_began_ = 0;
  double overdue_at_ = 0;
  std::map<std::string, double> seconds_of_cell_;
  std::map<Pace, double> seconds_of_pace_;
  std::optional<std::string> activity_;
  std::future<void> sending_;  // last, so that it ends before what it uses
};

}  // namespace lanecheck
