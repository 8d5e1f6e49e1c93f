#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "core/error.hpp"
#include "core/input.hpp"
#include "core/report_json.hpp"
#include "core/text.hpp"
#include "deliver/capture.hpp"
#include "deliver/journal.hpp"
#include "deliver/journal_pieces.hpp"
#include "deliver/report_files.hpp"

namespace lanecheck {
namespace {

constexpr Bytes largest_log = 1 * GiB;
constexpr std::size_t longest_list = 400;  // of missing lines

// A lone report goes straight into --out. Others get a folder each.
void save(const std::string& json, const fs::path& input, const fs::path& out, bool alone) {
  std::vector<ReportFile> files(1);
  std::string name = "report";
  std::string outcome;
  try {
    const Report report = report_from_json(json);
    files = render_report_files(report);
    name = report_name(report);
    outcome = name_of(report.verdict);
  } catch (const InputError& error) {
    outcome = "saved as sent, but this lanecheck cannot read it: " + printable(error.what());
  }
  files.front() = {report_json_name, json};

  const fs::path folder = alone && !out.empty() ? out : (out.empty() ? "." : out) / name;
  auto outdated = names_of_a_run();
  std::erase_if(outdated, [&](const std::string& other) {
    std::error_code ignored;
    return std::ranges::count(files, other, &ReportFile::name) > 0 ||
           fs::equivalent(folder / other, input, ignored);
  });
  save_files(files, folder, outdated);
  print_output(fmt::format("{}: {}\n", (folder / report_json_name).string(), outcome));
}

// A journal's checkpoint is a checksum, the word "report", and JSON.
bool holds_a_checkpoint(std::string_view text) {
  constexpr std::size_t checksum = 8;
  for (auto at = text.find(" report {", checksum); at != std::string_view::npos;
       at = text.find(" report {", at + 1)) {
    if (text.find_first_not_of("0123456789abcdef", at - checksum) == at) return true;
  }
  return false;
}

std::string describe_loss(const CapturedDump& dump) {
  if (dump.missing.empty()) return fmt::format("report {} cannot be read: {}", dump.id, dump.damage);
  const bool too_long = dump.missing.size() > longest_list;
  const std::string list =
      too_long ? dump.missing.substr(0, dump.missing.rfind(',', longest_list)) + ",..." : dump.missing;
  return fmt::format(
      "report {} is missing {} of its {} lines: {}\n"
      "  Add a repeat to the log. While the machine waits, type this on its console: resend{}",
      dump.id, dump.lines - dump.lines_found, dump.lines, list, too_long ? "" : " " + list);
}

int recover_log(const Capture& capture, const fs::path& path, const fs::path& out) {
  const std::string unfinished =
      capture.unfinished_cell.empty()
          ? ""
          : "the log ends in a run that did not finish; the last cell started was " + capture.unfinished_cell;
  if (capture.dumps.empty()) {
    throw InputError(fmt::format("{}: no lanecheck report is in it{}{}", path.string(),
                                 unfinished.empty() ? "" : ": ", unfinished));
  }
  int status = 0;
  for (const auto& dump : capture.dumps) {
    if (dump.missing.empty() && dump.damage.empty()) {
      save(dump.report_json, path, out, capture.dumps.size() == 1);
    } else {
      tell(fmt::format("lanecheck: {}\n", describe_loss(dump)));
      status = exit_bad_input;
    }
  }
  if (!unfinished.empty()) remark(unfinished);
  return status;
}

// A machine's folder on the server.
void recover_pieces(const fs::path& folder, const std::vector<fs::path>& pieces, const fs::path& out) {
  if (is_taken(folder / report_json_name))
    throw InputError(fmt::format("{}: that run ended, and its report.json is there", folder.string()));
  if (!pieces.back().filename().string().starts_with(journal_piece_name(static_cast<int>(pieces.size()))))
    remark("Some pieces of the journal are missing, so their cells count as not reached.");
  save(report_to_json(report_from_journal(join_journal_pieces(pieces, largest_log))), folder, out, true);
}

}  // namespace

int recover_command(const Arguments& arguments) {
  fs::path input = arguments.inputs.at(0);
  std::error_code ignored;
  if (fs::is_directory(input, ignored)) {
    if (const auto pieces = find_journal_pieces(input); !pieces.empty() && !is_taken(input / journal_name)) {
      recover_pieces(input, pieces, arguments.out);
      return 0;
    }
    input /= journal_name;
    if (const fs::path packed = input.string() + ".gz"; !is_taken(input) && is_taken(packed)) input = packed;
  }
  const std::string text = read_input(input, largest_log);
  const Capture capture = read_capture(text);
  if (!capture.dumps.empty() || !holds_a_checkpoint(text)) return recover_log(capture, input, arguments.out);
  save(report_to_json(report_from_journal(text)), input, arguments.out, true);
  return 0;
}

}  // namespace lanecheck
