#include "fleet/unfinished.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/input.hpp"
#include "core/parts.hpp"
#include "core/report_json.hpp"
#include "core/text.hpp"
#include "core/verdict.hpp"
#include "deliver/journal.hpp"
#include "deliver/journal_pieces.hpp"
#include "deliver/report_files.hpp"

namespace lanecheck::fleet {

std::optional<fs::path> trace_of_a_run(const std::set<fs::path>& files) {
  const auto named = [&](std::string_view name) { return std::ranges::find(files, name, unpacked_name); };
  if (files.empty() || named(report_json_name) != files.end()) return std::nullopt;
  if (const auto journal = named(journal_name); journal != files.end()) return *journal;
  if (const auto last = std::find_if(files.rbegin(), files.rend(), is_journal_piece); last != files.rend())
    return *last;
  if (const auto start = named(started_name); start != files.end()) return *start;
  return std::nullopt;
}

bool is_journal(const fs::path& file) {
  return unpacked_name(file) == journal_name || is_journal_piece(file);
}

bool is_upload(const fs::path& file) { return unpacked_name(file) == started_name || is_journal_piece(file); }

Report load_journal(const fs::path& file) {
  const std::string journal =
      is_journal_piece(file)
          ? join_journal_pieces(find_journal_pieces(fs::absolute(file).parent_path()), largest_report)
          : read_input(file, largest_report);
  try {
    return report_from_journal(journal);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: this run never finished, and {}", file.string(), error.what()));
  }
}

Digest digest_of_start(const fs::path& file, CellNames& names) {
  const auto [machine, started, id] =
      read_report_name(fs::absolute(file).lexically_normal().parent_path().filename());
  Report report{.run = {.id = id, .started = started}, .inventory = {.system = {.serial = machine}}};
  const Subject run = the_run();
  report.incidents = {{.kind = IncidentKind::cut_short, .message = "it sent no inventory and no cell"}};
  report.findings = {make_finding(codes::run_cut_short, run.label, run.ids,
                                  "The run never finished: " + report.incidents[0].message + ".")};
  Digest digest = digest_of(report, names);
  digest.source = Source::start;
  digest.product = "Not known";
  digest.hardware = "no inventory was sent";
  digest.conditions = "unfinished";
  digest.parts.clear();
  return digest;
}

void reconcile(std::vector<Digest>& digests) {
  const auto run_of = [](const Digest& digest) {
    return std::pair(digest.run.id.substr(0, id_in_a_name), digest.run.started);
  };
  std::map<std::pair<std::string, std::string>, Source> fullest;
  for (const auto& digest : digests) {
    Source& source = fullest.try_emplace(run_of(digest), digest.source).first->second;
    source = std::min(source, digest.source);
  }
  std::erase_if(digests, [&](const Digest& digest) {
    return !digest.run.id.empty() && fullest.at(run_of(digest)) < digest.source;
  });

  std::map<std::string, const Digest*> by_name;
  for (const auto& digest : digests) {
    if (digest.source == Source::start) continue;
    for (const auto& name : known_names(digest.identity)) by_name.try_emplace(serial_key(name), &digest);
  }
  for (auto& digest : digests) {
    if (digest.source != Source::start || digest.identity.serial.empty()) continue;
    const auto known = by_name.find(serial_key(digest.identity.serial));
    if (known == by_name.end()) continue;
    digest.identity = known->second->identity;
    digest.run.modelled = known->second->run.modelled;
  }
}

}  // namespace lanecheck::fleet
