// Each line is CRC KIND CONTENT. The last `report` line and the lines after it tell the whole run.
#include "deliver/journal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/input.hpp"
#include "core/json.hpp"
#include "core/report_json.hpp"
#include "core/text.hpp"
#include "deliver/appender.hpp"
#include "deliver/encoding.hpp"
#include "deliver/report_files.hpp"
#include "judge/judge.hpp"

namespace lanecheck {

// A checkpoint, and what has been recorded since.
class ReportSoFar {
 public:
  explicit ReportSoFar(Report checkpoint) : report_(std::move(checkpoint)) {
    for (std::size_t i = 0; i < report_.results.size(); ++i) positions_[report_.results[i].cell.id] = i;
  }

  void put(Result result) {
    const auto [position, is_new] = positions_.try_emplace(result.cell.id, report_.results.size());
    if (is_new) report_.results.emplace_back();
    report_.results[position->second] = std::move(result);
  }

  void put(Health health) { report_.health_after = std::move(health); }
  const Report& report() const { return report_; }

 private:
  Report report_;
  std::map<std::string, std::size_t> positions_;
};

namespace {

constexpr double flush_seconds = 3;
constexpr double close_seconds = 20;
// The file starts over when it holds this many checkpoints' worth, and this much more.
constexpr Bytes most_checkpoints = 3;
constexpr Bytes spare_bytes = 2 * MiB;

std::string record_prefix(std::string_view record) { return fmt::format("{:08x} ", crc32_of(record)); }

// A run, as far as its journal has been read.
class Replay {
 public:
  void read(std::string_view kind, std::string_view content) {
    if (kind == "report") {
      so_far_.emplace(report_from_json(content));
      starting_ = false;
    } else if (kind == "start") {
      // Cells that run side by side all start before any ends.
      if (!std::exchange(starting_, true)) running_.clear();
      running_.push_back(cell_ = content);
      step_.clear();
    } else if (kind == "step") {
      step_ = content;
    } else if (kind == "result" && so_far_) {
      auto result = from_json_line<Result>(content);
      if (result.status == Status::ok && !result.median) throw InputError("a result has no median");
      starting_ = false;
      std::erase(running_, result.cell.id);
      so_far_->put(std::move(result));
    } else if (kind == "health" && so_far_) {
      so_far_->put(read_json<Health>(content));
    }
  }

  Report conclude() {
    if (!so_far_) throw InputError("the journal ends before its first checkpoint");
    Report report = so_far_->report();
    double seconds = 0;
    for (auto& result : report.results) {
      for (const auto& attempt : result.attempts) seconds += attempt.seconds;
      if (std::ranges::count(running_, result.cell.id) > 0 && result.cause == Cause::interrupted) {
        result.reason = "it was running when the machine stopped";
      }
    }
    report.run.seconds = std::max(report.run.seconds, seconds);
    report.incidents.push_back({.kind = IncidentKind::cut_short, .part = cell_, .message = ending()});
    judge(report);
    return report;
  }

 private:
  std::string ending() const {
    if (!running_.empty()) {
      return fmt::format("the run was cut short while {} {} running", list_some(running_, 8),
                         running_.size() == 1 ? "was" : "were");
    }
    return fmt::format("the run was cut short {}{}",
                       cell_.empty() ? "before its first cell" : "after " + cell_,
                       step_.empty() ? "" : ", at the step: " + step_);
  }

  std::optional<ReportSoFar> so_far_;
  std::string cell_;  // the last one started
  std::string step_;
  std::vector<std::string> running_;
  bool starting_ = false;
};

}  // namespace

Journal::Journal(const fs::path& folder)
    : Journal([folder](const Report&) {
        fs::create_directories(folder);
        return folder;
      }) {}

Journal::Journal(std::function<fs::path(const Report&)> make_folder) : make_folder_(std::move(make_folder)) {}

Journal::~Journal() { close(); }

void Journal::checkpoint(const Report& report) {
  if (!file_) {
    file_ = std::make_unique<Appender>([make = make_folder_, report] { return make(report) / journal_name; });
  }
  so_far_ = std::make_unique<ReportSoFar>(report);
  const std::string json = to_json_line(report);
  checkpoint_bytes_ = json.size();
  record("report", json);
  file_->flush(flush_seconds);
}

// The cell may be what resets the machine, so its name is on the medium before it starts.
void Journal::cell_started(const Cell& cell) {
  if (!file_) return;
  if (written_bytes_ > most_checkpoints * checkpoint_bytes_ + spare_bytes) {
    const std::string lines =
        journal_line("report", to_json_line(so_far_->report())) + journal_line("start", printable(cell.id));
    written_bytes_ = checkpoint_bytes_ = lines.size();
    file_->start_over(lines);
  } else {
    record("start", printable(cell.id));
  }
  file_->flush(flush_seconds);
}

void Journal::cell_finished(const Result& result) {
  if (so_far_) so_far_->put(result);
  record("result", to_json_line(result));
}

void Journal::health_read(const Health& health) {
  if (so_far_) so_far_->put(health);
  record("health", dump_json(encode(health)));
}

void Journal::progress(const Progress& progress) {
  if (std::exchange(activity_, progress.activity) == progress.activity || names_a_cell(progress)) return;
  record("step", printable(progress.activity));
  if (file_) file_->flush(flush_seconds);
}

std::string Journal::failure() const { return file_ ? file_->failure() : ""; }

fs::path Journal::close() { return file_ ? file_->close(close_seconds).parent_path() : fs::path(); }

void Journal::finish() {
  const fs::path folder = close();
  std::error_code ignored;
  if (!folder.empty() && fs::exists(folder / report_json_name, ignored))
    fs::remove(folder / journal_name, ignored);
}

void Journal::record(std::string_view kind, std::string_view content) {
  const std::string line = journal_line(kind, content);
  written_bytes_ += line.size();
  if (file_) file_->append(line);
}

std::string journal_line(std::string_view kind, std::string_view content) {
  const std::string record = fmt::format("{} {}", kind, content);
  return record_prefix(record) + record + "\n";
}

bool names_a_cell(const Progress& progress) {
  return progress.activity.find(' ') == std::string::npos && progress.activity.find('/') != std::string::npos;
}

Report report_from_journal(std::string_view bytes) {
  constexpr std::size_t prefix = 9;
  const auto is_intact = [](std::string_view line) {
    return line.size() > prefix && line.starts_with(record_prefix(line.substr(prefix)));
  };
  Replay replay;
  while (!bytes.empty()) {
    auto line = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
    if (!is_intact(line)) line = trim(line);  // of blanks that came with copying it
    if (!is_intact(line)) continue;
    const auto record = line.substr(prefix);
    const auto space = record.find(' ');
    if (space != std::string_view::npos) replay.read(record.substr(0, space), record.substr(space + 1));
  }
  return replay.conclude();
}

std::string recover_journal(const fs::path& folder) {
  const std::string name = printable(folder.filename().string());
  try {
    // With report.json there, the run had ended, and only the other formats may be missing.
    const bool ended = fs::exists(folder / report_json_name);
    const Report report =
        ended ? load_report(folder) : report_from_journal(read_input(folder / journal_name, largest_report));
    auto files = render_report_files(report);
    std::erase_if(files, [&](const ReportFile& file) { return fs::exists(folder / file.name); });
    const auto failures = write_files(files, folder);
    if (!failures.empty()) throw InputError(failures.front());
    fs::remove(folder / journal_name);
    if (ended) return fmt::format("The files of the earlier report {} are now complete.", name);
    return fmt::format("An earlier run left no report: {}. Its results are now in {}, as {}.",
                       printable(report.incidents.back().message), name, name_of(report.verdict));
  } catch (const std::runtime_error& error) {
    return fmt::format("The journal in {} is kept, but gave no report: {}.", name, printable(error.what()));
  }
}

}  // namespace lanecheck
