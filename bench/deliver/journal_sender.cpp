#include "deliver/journal_sender.hpp"

#include <sched.h>

#include <algorithm>

#include "deliver/journal.hpp"
#include "deliver/journal_pieces.hpp"

namespace lanecheck {
namespace {

constexpr double seconds_for_a_piece = 5;
constexpr double seconds_to_wait_in_any_run = 10;
constexpr double share_of_the_run_to_wait = 0.05;
constexpr double first_pause_seconds = 30;
constexpr double last_pause_seconds = 600;

// A standard run has over a thousand cells, most of a fraction of a second, so not each can have a piece.
constexpr int pieces_for_any_cell = 64;
constexpr int pieces_for_lasting_cells = 300;
constexpr double lasting_seconds = 1;
// The gap between pieces grows with the run, which keeps a soak of days to a few hundred.
constexpr double least_gap_seconds = 5;
constexpr double gap_share = 0.04;
constexpr double growth_between_rounds = 1.25;
constexpr double overdue_seconds = 3;
constexpr double overdue_factor = 3;
constexpr std::string_view short_cells = "short cells, from ";

bool fills_or_heats(const Cell& cell) {
  const TestInfo* test = find_test(cell.test);
  return test == nullptr || !test->is_a_figure() || test->draws_full_power();
}

}  // namespace

JournalSender::JournalSender(Store store, std::function<double()> clock)
    : store_(std::move(store)), clock_(std::move(clock)) {}

void JournalSender::checkpoint(const Report& report) {
  if (given_up_) return;
  unsent_.add_checkpoint(report);
  if (!activity_) send_and_wait(activity_.emplace("starting"));
}

// A piece that names a cell or a step is always followed by another once that has ended, or the server would
// blame it for a later death.
void JournalSender::cell_started(const Cell& cell) {
  unsent_.add_start(cell);
  cell_is_told_ = false;
  const double gap = std::max(least_gap_seconds, gap_share * clock_());
  const double expected = expected_seconds(cell);
  if (fills_or_heats(cell) ||
      expected >= (pieces_stored_ < pieces_for_lasting_cells ? lasting_seconds : gap) ||
      (pieces_stored_ < pieces_for_any_cell && waited_ < allowed_wait() / 2)) {
    send_and_wait("");
  } else if (!in_short_cells_ || clock_() - sent_at_ >= gap) {
    send_and_wait(std::string(short_cells) + cell.id + " on");
  }
  cell_began_ = clock_();
  overdue_at_ = cell_began_ + std::max(overdue_seconds, fills_or_heats(cell) ? 0 : overdue_factor * expected);
}

void JournalSender::cell_finished(const Result& result) {
  if (has_figure(result) && !fills_or_heats(result.cell))
    seconds_of_cell_[result.cell.id] = seconds_of_pace_[test_of(result).pace] = clock_() - cell_began_;
  finish_sending();
  unsent_.add_result(result);
}

void JournalSender::health_read(const Health& health) { unsent_.add_health(health); }

void JournalSender::progress(const Progress& progress) {
  const bool is_new = std::exchange(activity_, progress.activity) != progress.activity;
  if (!names_a_cell(progress)) {
    if (is_new) send_and_wait(progress.activity);
  } else if (!sending_.valid() && !cell_is_told_ && clock_() >= overdue_at_ && may_try()) {
    send_beside_the_cell();
  }
}

void JournalSender::pause() {
  pause_ = std::clamp(2 * pause_, first_pause_seconds, last_pause_seconds);
  paused_until_ = clock_() + pause_;
}

// As long as it took last time, or else as the last cell that samples like it.
double JournalSender::expected_seconds(const Cell& cell) const {
  if (seconds_of_cell_.contains(cell.id)) return seconds_of_cell_.at(cell.id);
  const TestInfo* test = find_test(cell.test);
  const bool is_known = test != nullptr && seconds_of_pace_.contains(test->pace);
  return is_known ? seconds_of_pace_.at(test->pace) : lasting_seconds;
}

double JournalSender::allowed_wait() const {
  return seconds_to_wait_in_any_run + share_of_the_run_to_wait * (clock_() - waited_);
}

bool JournalSender::may_try() const {
  return !given_up_ && clock_() >= paused_until_ && waited_ < allowed_wait();
}

void JournalSender::send_and_wait(const std::string& step) {
  if (!may_try()) return;
  const double began = clock_();
  send(step);
  waited_ += clock_() - began;
}

// For a cell that should long have ended, as one that hangs before the machine resets. curl inherits the
// policy, and so gets only CPU time that nothing else wants.
void JournalSender::send_beside_the_cell() {
  sending_ = std::async(std::launch::async, [this] {
    const sched_param no_priority{};
    if (::sched_setscheduler(0, SCHED_IDLE, &no_priority) == 0) send("");
  });
}

void JournalSender::finish_sending() {
  if (!sending_.valid()) return;
  const double began = clock_();
  sending_.get();
  waited_ += clock_() - began;
}

void JournalSender::send(const std::string& step) {
  const double deadline = clock_() + seconds_for_a_piece;
  if (!piece_.empty() && !store_piece(deadline)) return;
  sent_at_ = clock_();
  const bool with_later_rounds = sent_at_ >= growth_between_rounds * rounds_sent_at_;
  if (with_later_rounds) rounds_sent_at_ = sent_at_;
  piece_ = unsent_.take(step, with_later_rounds);
  cell_is_told_ = step.empty();
  in_short_cells_ = step.starts_with(short_cells);
  was_tried_ = false;
  store_piece(deadline);
}

bool JournalSender::store_piece(double deadline) {
  const Failure failure = store_({journal_piece_name(pieces_stored_ + 1), piece_}, deadline - clock_());
  // A server that replaces no file refuses the second try where only the answer to the first was lost.
  const bool is_repeat = std::exchange(was_tried_, true);
  if (failure && !(failure.hopeless && is_repeat)) {
    given_up_ = failure.hopeless;
    pause();
    return false;
  }
  ++pieces_stored_;
  piece_.clear();
  pause_ = 0;
  return true;
}

}  // namespace lanecheck
