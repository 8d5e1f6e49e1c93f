#include <algorithm>
#include <vector>

#include "core/text.hpp"
#include "settings/keys.hpp"
#include "settings/settings.hpp"
#include "settings/values.hpp"

namespace lanecheck {
namespace {

// As the kernel splits them: at blanks outside double quotes, which cannot be escaped.
std::vector<std::string> split_parameters(std::string_view cmdline) {
  std::vector<std::string> parameters(1);
  bool quoted = false;
  for (const char c : cmdline) {
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted || !trim({&c, 1}).empty()) {
      parameters.back() += c;
    } else {
      parameters.emplace_back();
    }
  }
  return parameters;
}

Entry to_entry(std::string_view parameter) {
  const auto equals = parameter.find('=');
  Entry entry{.key = std::string(parameter.substr(0, equals))};
  // The kernel takes - and _ in a name alike. A cell pattern stays as it is.
  if (std::ranges::count(entry.key, '.') == 1) std::ranges::replace(entry.key, '-', '_');
  if (entry.key.starts_with(waivers_key)) throw BadValue("waivers can be given only in a settings file");
  if (equals != std::string_view::npos) entry.items.emplace_back(parameter.substr(equals + 1));
  return entry;
}

}  // namespace

void apply_kernel_command_line(Settings& settings, std::string_view cmdline) {
  constexpr std::string_view prefix = "lanecheck.";
  std::vector<std::string> mistakes;
  for (const auto& parameter : split_parameters(cmdline)) {
    if (!lower_case(parameter).starts_with(prefix)) continue;
    try {
      const Entry entry = to_entry(std::string_view(parameter).substr(prefix.size()));
      if (entry.key != "config" && entry.key != "shell") apply_entry(settings, entry);
    } catch (const BadValue& bad) {
      mistakes.push_back(std::string("kernel command line: ") + bad.what());
    }
  }
  throw_mistakes(mistakes);
}

}  // namespace lanecheck
