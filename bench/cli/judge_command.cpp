#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "core/error.hpp"
#include "core/report_json.hpp"
#include "core/text.hpp"
#include "deliver/journal.hpp"
#include "deliver/report_files.hpp"
#include "fleet/trouble.hpp"
#include "judge/judge.hpp"
#include "render/render.hpp"
#include "render/text/layout.hpp"
#include "render/view/overview.hpp"
#include "settings/settings.hpp"

namespace lanecheck {
namespace {

// Only the expectations change: the other settings are the record of how the run was made.
Report judged_again(const fs::path& input, const Settings& given, bool fresh) {
  Report report = load_report(input);
  report.settings.run.strict = report.settings.run.strict || given.run.strict;
  judge_again(report, fresh ? given.expect : laid_over(report.settings.expect, given.expect));
  return report;
}

// A folder under --out for each report. None is given twice, or is one that another report is read from.
class JudgedFolders {
 public:
  explicit JudgedFolders(const Arguments& arguments) : out_(arguments.out) {
    for (const auto& input : arguments.inputs) read_from_.insert(folder_of(input));
  }

  fs::path take(const Report& report, const fs::path& input) {
    const std::string name = report_name(report);
    for (int number = 1;; ++number) {
      fs::path folder = out_ / (number == 1 ? name : fmt::format("{}-{}", name, number));
      const fs::path real = resolved(folder);
      if ((real == folder_of(input) || !read_from_.contains(real)) && given_.insert(real).second)
        return folder;
    }
  }

 private:
  static fs::path resolved(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  }

  static fs::path folder_of(const fs::path& input) {
    std::error_code ignored;
    return fs::is_directory(input, ignored) ? resolved(input) : resolved(input).parent_path();
  }

  fs::path out_;
  std::set<fs::path> read_from_;
  std::set<fs::path> given_;
};

// The path is not wrapped, so that it can be copied.
std::string in_brief(const Report& report, const fs::path& input) {
  std::string text = fmt::format("{:<11}{}\n", name_of(report.verdict), printable(input.string()));
  if (report.verdict == Verdict::PASS) return text;
  const Finding& gravest = *ranked_findings(report).at(0);
  return text + console::paragraph(fmt::format("{:11}", ""),
                                   fmt::format("{}: {}. {}", gravest.code, gravest.part, gravest.message));
}

// One that cannot be read or saved is named, and the rest are judged.
int judge_many(const Arguments& arguments, const Settings& given) {
  JudgedFolders folders(arguments);
  Verdict worst = Verdict::PASS;
  const auto count = [&](Verdict verdict) { worst = std::ranges::min(worst, verdict, {}, fleet::rank_of); };
  bool strict_warning = false;
  bool bad_input = false;
  for (const auto& input : arguments.inputs) {
    try {
      const Report report = judged_again(input, given, arguments.fresh);
      count(report.verdict);
      strict_warning = strict_warning || (report.verdict == Verdict::WARN && report.settings.run.strict);
      print_output(in_brief(report, input));
      if (!arguments.out.empty())
        save_files(render_report_files(report), folders.take(report, input), {journal_name});
    } catch (const InputError& error) {
      remark(error.what());
      count(Verdict::INCOMPLETE);
      bad_input = true;
    }
  }
  print_output(console::verdict_line(worst));
  return bad_input ? exit_bad_input : exit_code(worst, strict_warning);
}

}  // namespace

int judge_command(const Arguments& arguments) {
  const Settings given = chosen_settings(arguments);
  if (arguments.inputs.size() > 1) return judge_many(arguments, given);

  const Report report = judged_again(arguments.inputs.at(0), given, arguments.fresh);
  if (!arguments.out.empty()) save_files(render_report_files(report), arguments.out, {journal_name});
  print_output(render_text(report));
  return exit_code(report.verdict, report.settings.run.strict);
}

}  // namespace lanecheck
