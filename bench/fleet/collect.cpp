#include "fleet/collect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <set>
#include <thread>
#include <variant>

#include "core/error.hpp"
#include "core/report_json.hpp"
#include "fleet/unfinished.hpp"
#include "judge/judge.hpp"

namespace lanecheck::fleet {
namespace {

// Each thread holds a whole report in memory, hence the limit.
constexpr unsigned most_threads = 8;

bool may_be_a_report(const fs::path& file) { return unpacked_name(file).ends_with(".json"); }

class Finder {
 public:
  std::vector<fs::path> files;
  std::vector<std::string> unreadable;

  void add(const fs::path& input) {
    const std::size_t found_before = found_;
    visit(input, true);
    if (found_ == found_before) note(input, "there is no .json file in this folder");
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the folders, each of which is visited once
  void visit(const fs::path& path, bool was_named) {
    std::error_code error;
    const auto status = fs::status(path, error);
    if (fs::is_directory(status)) {
      if (is_new(path)) {
        const auto entries = entries_of(path);
        for (const auto& entry : entries) visit(entry, false);
        if (const auto trace = trace_of_a_run(entries); trace && fs::is_regular_file(*trace, error))
          take(*trace);
      } else {
        ++found_;
      }
    } else if (was_named || (may_be_a_report(path) && !fs::is_other(status))) {
      take(path);
    }
  }

  void take(const fs::path& file) {
    ++found_;
    if (is_new(file)) files.push_back(file);
  }

  // Leaves out hidden entries, which macOS and Windows put on a stick.
  std::set<fs::path> entries_of(const fs::path& folder) {
    std::set<fs::path> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
         entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (!name.starts_with('.') && !name.starts_with('$')) entries.insert(entry->path());
    }
    if (error) note(folder, error.message());
    return entries;
  }

  bool is_new(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    return seen_.insert(error ? path : real).second;
  }

  void note(const fs::path& path, const std::string& reason) {
    ++found_;
    unreadable.push_back(fmt::format("{}: {}", path.string(), reason));
  }

  std::set<fs::path> seen_;
  std::size_t found_ = 0;
};

using Reading = std::variant<std::string, Digest>;  // the string says why there is no digest

Report load_run(const fs::path& file) { return is_journal(file) ? load_journal(file) : load_report(file); }

Digest digest_in(const fs::path& file, CellNames& names, const ExpectSettings* table) {
  std::optional<Report> report;
  try {
    report = load_run(file);
  } catch (const InputError&) {
    if (!is_upload(file)) throw;
    return digest_of_start(file, names);
  }
  if (table != nullptr) judge_again(*report, laid_over(report->settings.expect, *table));
  Digest digest = digest_of(*report, names);
  if (is_journal(file)) digest.source = Source::journal;
  digest.adds_to_table = table != nullptr && report->settings.expect != *table;
  return digest;
}

// Empty for a pipe.
fs::path page_of(const Digest& digest) {
  std::error_code ignored;
  const fs::path file = fs::canonical(digest.file, ignored);
  if (digest.source != Source::report) return file.parent_path();
  const fs::path page = file.parent_path() / fs::path(unpacked_name(file)).replace_extension("html");
  return fs::exists(page, ignored) ? page : file;
}

Reading read_one(const fs::path& file, CellNames& names, const ExpectSettings* table) {
  try {
    Digest digest = digest_in(file, names, table);
    std::error_code ignored;
    digest.file = file;
    digest.page = page_of(digest);
    digest.saved = fs::last_write_time(file, ignored);
    return digest;
  } catch (const InputError& error) {
    return error.what();
  } catch (const std::exception& error) {
    return fmt::format("{}: {}", file.string(), error.what());
  }
}

}  // namespace

Collection collect(const std::vector<fs::path>& inputs, CellNames& names, const ExpectSettings* table) {
  Finder finder;
  for (const auto& input : inputs) finder.add(input);

  std::vector<Reading> readings(finder.files.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < readings.size(); i = next++)
      readings[i] = read_one(finder.files[i], names, table);
  };
  std::vector<std::jthread> threads(std::clamp(std::thread::hardware_concurrency(), 1U, most_threads));
  for (auto& thread : threads) thread = std::jthread(work);
  threads.clear();

  Collection collection{.unreadable = std::move(finder.unreadable)};
  for (auto& reading : readings) {
    if (auto* digest = std::get_if<Digest>(&reading)) collection.digests.push_back(std::move(*digest));
    if (auto* failure = std::get_if<std::string>(&reading)) collection.unreadable.push_back(*failure);
  }
  reconcile(collection.digests);
  return collection;
}

Retrial retrial_from_files(CellNames& names) {
  return [&names](const Digest& run, const ExpectSettings& expect) {
    std::error_code ignored;
    if (!fs::is_regular_file(run.file, ignored)) throw InputError("a pipe cannot be read twice");
    Report report = load_run(run.file);
    report.settings.expect = expect;
    judge(report);
    return troubles_of(report, names);
  };
}

}  // namespace lanecheck::fleet
