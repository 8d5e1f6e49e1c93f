#include "settings/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "core/input.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

bool is_settings_name(const fs::path& file) {
  const auto names = {"lanecheck.toml", "lanecheck.toml.txt", "lanecheck.toml.toml", "lanecheck.txt"};
  return std::ranges::count(names, lower_case(file.filename().string())) > 0;
}

// The file's text without its comments.
std::string statements_in(const fs::path& file) {
  const std::string text = read_input(file, largest_settings);
  std::string statements;
  for (const auto line : split(text, '\n')) statements += line.substr(0, line.find('#'));
  return statements;
}

// A file that cannot be read counts too, so that the reason gets reported.
bool sets_something(const fs::path& file) {
  try {
    return statements_in(file).find('=') != std::string::npos;
  } catch (const InputError&) {
    return true;
  }
}

bool limits_cxl(const fs::path& file) {
  try {
    const std::string statements = lower_case(statements_in(file));
    return glob_matches("*hands?off*=*", statements) || glob_matches("*cxl*modes*=*", statements);
  } catch (const InputError&) {
    return false;  // a folder, or an image
  }
}

}  // namespace

Settings parse_settings(std::string_view bytes, const std::string& source_name) {
  Settings settings;
  apply_settings_file(settings, bytes, source_name);
  return settings;
}

bool is_profile_file(const std::string& profile) {
  return profile.find('/') != std::string::npos || profile.ends_with(".toml");
}

Settings load_settings(const fs::path& path) {
  Settings settings = parse_settings(read_input(path, largest_settings), path.string());
  // Standard input and pipes have no folder.
  const fs::path folder = path.parent_path();
  if (folder == "/dev" || folder == "/dev/fd" || folder == "/proc/self/fd") return settings;
  if (is_profile_file(settings.run.profile)) settings.run.profile = folder / settings.run.profile;
  if (!settings.report.ca_file.empty()) settings.report.ca_file = folder / settings.report.ca_file;
  return settings;
}

std::optional<fs::path> find_settings_file(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
       entry.increment(error)) {
    if (is_settings_name(entry->path())) files.push_back(entry->path());
  }
  if (error && error != std::errc::no_such_file_or_directory)
    throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  std::ranges::sort(files);
  // Notepad's Save As leaves the shipped file beside the edited one.
  const auto unedited = std::ranges::stable_partition(files, sets_something);
  if (files.size() - unedited.size() > 1) {
    throw InputError(fmt::format("both {} and {} hold settings; delete one", files[0].filename().string(),
                                 files[1].filename().string()));
  }
  return files.empty() ? std::nullopt : std::optional(files.front());
}

void refuse_stray_cxl_limits(const fs::path& folder) {
  if (const auto file = find_settings_file(folder); file && limits_cxl(*file)) return;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (entry.depth() == 1) entry.disable_recursion_pending();
    const std::string name = lower_case(entry->path().filename().string());
    if ((name.starts_with("lanecheck") || glob_matches("*.toml*", name)) && limits_cxl(entry->path())) {
      throw InputError(
          fmt::format("{} holds CXL settings, and is not read; move them to lanecheck.toml, or remove it",
                      printable(entry->path().lexically_relative(folder).string())));
    }
  }
}

Settings without_secrets(Settings settings) {
  settings.report.url = redact_urls(settings.report.url);
  if (!settings.report.token.empty()) settings.report.token = "...";
  if (!settings.rdma.key.empty()) settings.rdma.key = "...";
  return settings;
}

}  // namespace lanecheck
