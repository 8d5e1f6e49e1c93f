#include "deliver/journal_sender.hpp"

#include <sched.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "deliver/journal.hpp"
#include "deliver/journal_pieces.hpp"
#include "model/model.hpp"

namespace lanecheck {
namespace {

// A server that replaces no file, and a clock that moves with the cells and the server. It follows the
// sender.
class Listener : public RunObserver {
 public:
  void cell_started(const Cell& cell) override {
    if (at_start) at_start(cell);
  }
  void progress(const Progress& progress) override {
    if (names_a_cell(progress)) now += cell_seconds;
  }

  Report run(const model::Design& design, const RunSettings& settings) {
    return model::run(model::build_server(design), {.run = settings}, 1, {&sender, this});
  }
  std::string last_line() const { return journal.substr(journal.rfind('\n', journal.size() - 2) + 10); }

  double cell_seconds = 0.1;
  double now = 0;
  double waited = 0;
  int pieces = 0;
  std::string journal;
  std::function<void(const Cell&)> at_start;
  std::function<Failure(double seconds)> answer = [](double) { return Failure{}; };
  JournalSender sender{[this](const ReportFile& piece, double seconds) {
                         if (piece.name != journal_piece_name(pieces + 1)) return Failure{"403", true};
                         ++pieces;
                         journal += piece.bytes;
                         return answer(seconds);
                       },
                       [this] { return now; }};
};

constexpr model::Design small_server{.sockets = 1, .gpus = 2, .gpus_per_switch = 0, .expanders = 0};

std::vector<std::string> figures_of(const Report& report) {
  std::vector<std::string> figures;
  for (const auto& result : report.results) {
    if (has_figure(result)) figures.push_back(result.cell.id + std::to_string(result.attempts.size()));
  }
  std::ranges::sort(figures);
  return figures;
}

TEST_CASE("the server never takes an ended cell to be running, and hears of each that fills or heats") {
  Listener server;
  server.at_start = [&](const Cell& cell) {
    const bool is_named = server.last_line() == "start " + cell.id + "\n";
    if (!find_test(cell.test)->is_a_figure()) REQUIRE(is_named);
    REQUIRE((is_named || server.last_line().starts_with("step short cells")));
    if (cell.id != "gpu.memory/gpu1") return;
    CHECK(report_from_journal(server.journal).incidents.back().message ==
          "the run was cut short while gpu.memory/gpu0, gpu.memory/gpu1 were running");
  };
  const Report report = server.run({}, {});
  CHECK(figures_of(report_from_journal(server.journal)) == figures_of(report));
  INFO(report.results.size() << " cells, " << server.pieces << " pieces, " << server.journal.size()
                             << " bytes");
  CHECK(server.pieces < 200);
}

TEST_CASE("each cell that lasts is named") {
  Listener server;
  server.cell_seconds = 2;
  server.at_start = [&](const Cell& cell) { REQUIRE(server.last_line() == "start " + cell.id + "\n"); };
  server.run(small_server, {});
  CHECK(server.pieces > 100);
}

TEST_CASE("a soak of a day leaves a few hundred pieces") {
  Listener server;
  const Report report = model::run(model::build_server(small_server), {.run = {.profile = "quick"}});
  server.sender.checkpoint(report);
  for (std::size_t round = 0; server.now < 24 * 3600; ++round) {
    Result result = report.results.at(round % 8);
    result.metrics["rounds"] = static_cast<double>(round + 8) / 8;
    server.sender.cell_started(result.cell);
    server.now += 2;
    server.sender.cell_finished(result);
  }
  INFO(server.pieces << " pieces, " << server.journal.size() << " bytes");
  CHECK(server.pieces < 500);
  CHECK(metric_of(report_from_journal(server.journal).results.at(0), "rounds") > 4000);
}

TEST_CASE("a slow or silent server costs at most 15 s and a twentieth of the run") {
  const bool answers = GENERATE(true, false);
  Listener server;
  server.cell_seconds = 2;
  server.answer = [&](double seconds) {
    server.now += seconds;
    server.waited += seconds;
    return Failure{answers ? "" : "the server did not answer in time"};
  };
  server.run(small_server, {});
  CHECK(server.waited <= 15 + (server.now - server.waited) / 20);
  CHECK(server.pieces > 2);
}

TEST_CASE("a piece whose answer was lost is not stored twice, and leaves no gap") {
  Listener server;
  server.cell_seconds = 2;
  server.answer = [&](double) { return Failure{server.pieces == 5 ? "connection reset" : ""}; };
  const Report report = server.run(small_server, {});
  CHECK(figures_of(report_from_journal(server.journal)) == figures_of(report));
}

TEST_CASE("a short cell that hangs is named after all, at idle priority") {
  Listener server;
  const Report report = model::run(model::build_server(small_server), {.run = {.profile = "quick"}});
  const Result& result = report.results.front();
  server.sender.checkpoint(report);
  for (int round = 0; round < 100; ++round) {
    server.sender.cell_started(result.cell);
    server.sender.cell_finished(result);
  }
  int policy = SCHED_OTHER;
  server.answer = [&](double) {
    policy = ::sched_getscheduler(0);
    return Failure{};
  };
  server.sender.cell_started(result.cell);
  REQUIRE(server.last_line().starts_with("step"));
  server.now += 4;
  server.sender.progress({.activity = result.cell.id});
  server.sender.cell_finished(result);
  CHECK(server.last_line() == "start " + result.cell.id + "\n");
  CHECK(policy == SCHED_IDLE);
  CHECK(::sched_getscheduler(0) != SCHED_IDLE);
}

}  // namespace
}  // namespace lanecheck
