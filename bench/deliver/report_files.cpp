#include "deliver/report_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/placeholder.hpp"
#include "core/report_json.hpp"
#include "core/text.hpp"
#include "deliver/journal.hpp"
#include "render/render.hpp"

namespace lanecheck {
namespace {

constexpr const char* nameless_machine = "machine";

// Letters and digits, with one dash for each run of anything else.
std::string slug(std::string_view text, std::size_t longest) {
  std::string safe;
  for (const char c : text) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      safe += c;
    } else if (!safe.empty() && safe.back() != '-') {
      safe += '-';
    }
  }
  safe.resize(std::min(safe.size(), longest));
  if (safe.ends_with('-')) safe.pop_back();
  return safe;
}

std::string without(std::string text, std::string_view unwanted) {
  std::erase_if(text, [&](char c) { return unwanted.find(c) != std::string_view::npos; });
  return text;
}

}  // namespace

std::string machine_slug(const System& system) {
  for (const auto& candidate : {system.serial, system.board_serial, without(system.mac, ":")}) {
    if (auto name = slug(candidate, 32); !is_placeholder(name)) return name;
  }
  return nameless_machine;
}

std::vector<ReportFile> render_report_files(const Report& report) {
  std::vector<ReportFile> files{{report_json_name, report_to_json(report)}};
  for (const auto& format : formats())
    files.push_back({std::string(format.file_name), format.render(report)});
  return files;
}

Conclusion conclude_run(const Report& report) {
  Conclusion conclusion{report_name(report), report.verdict, render_report_files(report)};
  conclusion.text = *std::ranges::find(conclusion.files, "report.txt", &ReportFile::name);
  conclusion.summary = render_summary(report);
  return conclusion;
}

std::vector<std::string> names_of_a_run() {
  std::vector<std::string> names{report_json_name, journal_name, evidence_name, retest_text_name};
  for (const auto& format : formats()) names.emplace_back(format.file_name);
  return names;
}

std::string report_name(const Report& report) {
  const std::string time = without(report.run.started, "-:Z");  // 20260131T120000
  const auto divide = std::min(time.find('T'), time.size());
  return slug(
      fmt::format("{} {} {} {}", machine_slug(report.inventory.system), slug(time.substr(0, divide), 8),
                  slug(time.substr(divide), 7).erase(0, 1), slug(without(report.run.id, "-"), id_in_a_name)),
      std::string::npos);
}

NamedRun read_report_name(const std::string& name) {
  const auto words = split(name, '-');
  if (words.size() < 4) return {name};
  const auto [date, time, id] = std::tie(words.end()[-3], words.end()[-2], words.back());
  if (date.size() != 8 || time.size() != 6) return {name};
  const std::string machine(name.data(), date.data() - 1);
  return {machine == nameless_machine ? "" : machine,
          fmt::format("{}-{}-{}T{}:{}:{}Z", date.substr(0, 4), date.substr(4, 2), date.substr(6),
                      time.substr(0, 2), time.substr(2, 2), time.substr(4)),
          std::string(id)};
}

}  // namespace lanecheck
