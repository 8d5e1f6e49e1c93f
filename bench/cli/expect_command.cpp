#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/edited_file.hpp"
#include "cli/output.hpp"
#include "core/report_json.hpp"
#include "core/text.hpp"
#include "judge/known_good/known_good.hpp"
#include "settings/expect_lines.hpp"
#include "settings/settings.hpp"

namespace lanecheck {
namespace {

std::string table_with_warnings(const std::vector<GoodUnit>& units, const Arguments& arguments,
                                const OwnWaivers& waivers = {}) {
  const ExpectTable table = expect_table(units, arguments.tolerance_percent, waivers);
  for (const auto& caution : table.cautions) remark("warning: " + caution);
  return table.toml;
}

std::vector<std::string> keys_given(const ExpectSettings& expect) {
  std::vector<std::string> keys;
  for_each_field(expect, [&]<class Value>(std::string_view key, const Value& value) {
    if (value != Value()) keys.emplace_back(key);
  });
  for (const auto* limits : {&expect.floors, &expect.ceilings}) {
    for (const auto& [pattern, limit] : *limits) keys.push_back(pattern);
  }
  return keys;
}

void warn_of_consequences(const Settings& old, const Settings& now) {
  const auto kept = keys_given(now.expect);
  auto lost = keys_given(old.expect);
  std::erase_if(lost, [&](const std::string& key) { return std::ranges::count(kept, key) > 0; });
  if (!lost.empty()) remark("warning: the new table does not have the old one's " + list_some(lost));
  const auto& demanded = now.expect.profile;
  if (demanded && old.expect.profile && demanded != old.expect.profile)
    remark(fmt::format("warning: expect.profile was {}, and is now {}", *old.expect.profile, *demanded));
  if (demanded && !is_profile_file(now.run.profile) && demanded != now.run.profile) {
    remark(fmt::format("warning: expect.profile is {}, so a run of this file's profile, {}, is INCOMPLETE",
                       *demanded, now.run.profile));
  }
}

void write_into(const std::vector<GoodUnit>& units, const Arguments& arguments) {
  const std::string name = arguments.into.string();
  const EditedFile file(arguments.into, largest_settings);
  const Settings old = parse_settings(file.text(), name);
  const auto [before, after] = without_expect_table(file.text());
  const OwnWaivers waivers{.all = old.expect.waivers,
                           .in_place = parse_settings(before + after, name).expect.waivers};
  const char* line_end = before.empty() || before.ends_with('\n') ? "" : "\n";
  const std::string text = before + line_end + table_with_warnings(units, arguments, waivers) + after;
  warn_of_consequences(old, parse_settings(text, name));
  if (text == file.text()) {
    remark(name + " has this table already");
    return;
  }
  const fs::path copy = file.replace(text);
  remark("Wrote the [expect] table of " + name);
  if (!waivers.all.empty()) remark("Kept its " + count_of(waivers.all.size(), "waiver"));
  if (!copy.empty()) remark("The file as it was is " + copy.string());
}

}  // namespace

int expect_command(const Arguments& arguments) {
  std::vector<GoodUnit> units;
  units.reserve(arguments.inputs.size());
  for (const auto& input : arguments.inputs) units.push_back(good_unit(load_report(input), input.string()));

  if (arguments.into.empty()) {
    print_output(table_with_warnings(units, arguments));
  } else {
    write_into(units, arguments);
  }
  return 0;
}

}  // namespace lanecheck
