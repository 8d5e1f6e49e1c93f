#include <algorithm>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "fleet/collect.hpp"
#include "fleet/outputs.hpp"

namespace lanecheck {
namespace {

void save_view(const fleet::Fleet& fleet, const std::string& text, const fs::path& out) {
  std::error_code ignored;
  const fs::path folder = fs::weakly_canonical(fs::absolute(out), ignored);
  std::vector<ReportFile> files{{"fleet.html", fleet::render_html(fleet, folder)}, {"fleet.txt", text}};
  for (auto& [name, bytes] : fleet::render_csv_files(fleet)) files.push_back({name, std::move(bytes)});
  save_files(files, out);
}

// A roll call of empty folders is no mistake: nobody has reported yet.
bool may_be_empty(const Arguments& arguments) {
  std::error_code ignored;
  return !arguments.roster.empty() && std::ranges::all_of(arguments.inputs, [&](const fs::path& input) {
    return fs::is_directory(input, ignored);
  });
}

}  // namespace

// Without an order to hold the machines to, the exit code says only that the view was made.
int fleet_command(const Arguments& arguments) {
  const bool has_table = !arguments.config.empty();
  const bool has_roster = !arguments.roster.empty();
  if (arguments.strict && !has_table && !has_roster) throw InputError("--strict needs --config or --roster");
  const Settings given = chosen_settings(arguments);
  const std::string roster = has_roster ? fleet::read_roster_text(arguments.roster) : "";

  fleet::CellNames names;
  auto [digests, unreadable] = fleet::collect(arguments.inputs, names, has_table ? &given.expect : nullptr);
  if (digests.empty() && !may_be_empty(arguments)) {
    for (auto& message : unreadable) message = printable(message);
    throw InputError("no report could be read:\n" + join(unreadable, "\n"));
  }
  const fleet::Retrial retrial = fleet::retrial_from_files(names);
  fleet::Fleet fleet = has_roster ? fleet::analyse_machines(digests, retrial)
                                  : fleet::analyse(digests, retrial, arguments.inputs.size() == 2);
  fleet.unreadable = std::move(unreadable);
  fleet.table_file = arguments.config;
  if (has_roster) fleet::call_the_roll(fleet, roster, arguments.roster);

  const std::string text = fleet::render_text(fleet);
  if (!arguments.out.empty()) save_view(fleet, text, arguments.out);
  print_output(text);
  return has_table || has_roster ? exit_code(fleet::verdict_on(fleet), given.run.strict) : 0;
}

}  // namespace lanecheck
