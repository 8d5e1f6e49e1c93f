#include "render/view/words.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace lanecheck {

std::optional<double> figure_of(const Result& result) {
  return result.status == Status::ok ? result.median : std::nullopt;
}

std::optional<double> metric_of(const Result& result, const std::string& name) {
  const auto found = result.metrics.find(name);
  if (found == result.metrics.end()) return std::nullopt;
  return found->second;
}

bool fell_short(const Result& result) {
  return figure_of(result) && result.judgement != Judgement::pass && result.judgement != Judgement::unjudged;
}

bool went_wrong(const Result& result) {
  return fell_short(result) || result.status == Status::error || result.status == Status::timeout;
}

std::string figure_text(std::optional<double> value, std::string_view unit) {
  return value ? join_known({format_figure(*value), std::string(unit)}, " ") : "";
}

std::string_view outcome_text(const Result& result) {
  return result.status == Status::ok ? name_of(result.judgement) : name_of(result.status);
}

std::string expectation_text(const Result& result) {
  if (!result.expected) return "";
  const Expectation& expected = *result.expected;
  std::string text = fmt::format("{} by {}", format_figure(expected.value), name_of(expected.source));
  if (!expected.basis.empty()) text += fmt::format(" ({})", expected.basis);
  const std::string_view side = lower_is_better(result) ? "above" : "below";
  if (expected.warn_at) text += fmt::format("; warn {} {}", side, format_figure(*expected.warn_at));
  if (expected.fail_at) text += fmt::format("; fail {} {}", side, format_figure(*expected.fail_at));
  return text;
}

std::string attempts_text(const Result& result) {
  if (result.attempts.size() < 2) return "";
  std::vector<std::string> tries;
  tries.reserve(result.attempts.size());
  for (const auto& attempt : result.attempts) {
    tries.emplace_back(attempt.status == Status::ok ? figure_text(attempt.median) : name_of(attempt.status));
  }
  return join(tries, ", ");
}

std::string metrics_text(const Result& result) {
  std::vector<std::string> items;
  for (const auto& [name, value] : result.metrics) {
    const bool whole = name == "threads" || name.ends_with("_bytes");
    items.push_back(name + " " + (whole ? fmt::format("{:.0f}", value) : format_figure(value)));
  }
  return join(items, ", ");
}

std::string details_text(const Result& result) {
  std::vector<std::string> items;
  items.reserve(result.details.size());
  for (const auto& [name, value] : result.details) items.push_back(fmt::format("{} {}", name, value));
  return join(items, ", ");
}

std::string bytes_text(double bytes) {
  return bytes >= 0 && bytes < 1e19 ? format_bytes(static_cast<Bytes>(bytes)) : format_figure(bytes);
}

std::string count_text(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string on_off(std::optional<bool> value) {
  if (!value) return "";
  return *value ? "on" : "off";
}

std::string number_text(std::optional<long long> value, std::string_view suffix) {
  return value ? fmt::format("{}{}", *value, suffix) : "";
}

std::string node_text(std::optional<int> node) { return node ? fmt::format("node{}", *node) : ""; }

std::string spaced(std::string_view name) {
  std::string words(name);
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string join_known(std::vector<std::string> pieces, std::string_view separator) {
  std::erase(pieces, "");
  return join(pieces, separator);
}

std::string join_some(const std::vector<std::string>& pieces, std::size_t most) {
  if (pieces.size() <= most) return join(pieces, ", ");
  const std::vector first(pieces.begin(), pieces.begin() + static_cast<std::ptrdiff_t>(most));
  return fmt::format("{} and {} more", join(first, ", "), pieces.size() - most);
}

std::string machine_name(const System& system) {
  const std::string name = join_known({system.vendor, system.product}, " ");
  return name.empty() ? "Unnamed machine" : name;
}

std::string_view parts_of(const Result& result) {
  const std::string_view id = result.cell.id;
  const std::size_t slash = id.find('/');
  return slash == std::string_view::npos ? id : id.substr(slash + 1);
}

ShortNames::ShortNames(const Report& report) {
  std::map<std::string_view, int> used;
  for (const auto& phase : report.phases) {
    for (const auto& target : phase.targets) {
      if (target.name.find('@') == std::string::npos || names_.contains(target.name)) continue;
      const std::string_view kind = target.name.starts_with("weighted@") ? "wgt" : "dax";
      // Letters, because dax0 would be taken for the kernel's name of a device.
      std::string letters;
      for (int n = used[kind]++; n >= 0; n = n / 26 - 1)
        letters.insert(0, 1, static_cast<char>('A' + n % 26));
      names_[target.name] = fmt::format("{}-{}", kind, letters);
    }
  }
}

std::string ShortNames::operator()(std::string_view parts) const {
  std::vector<std::string> shortened;
  for (const auto part : split(parts, '/')) {
    const auto found = names_.find(part);
    shortened.emplace_back(found == names_.end() ? part : found->second);
  }
  return join(shortened, "/");
}

}  // namespace lanecheck
