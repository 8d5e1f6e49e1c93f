#include "plan/choice.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "core/partner.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

bool is_in_profile(const Profile& profile, const TestInfo& test) {
  if (test.name == test_named("burn.pulse").name && profile.load.pulse_seconds == 0) return false;
  return std::ranges::any_of(profile.tests,
                             [&](const auto& glob) { return glob_matches(glob, std::string(test.name)); });
}

bool spells_out_a_part(const std::string& pattern) {
  const auto slash = pattern.find('/');
  return slash != std::string::npos && pattern.find_first_not_of("/*", slash) != std::string::npos;
}

// The number that it starts with, if all that follows is this unit.
std::optional<int> count_before(std::string_view text, std::string_view unit) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const bool is_whole =
      error == std::errc() && count >= 0 && text.substr(static_cast<std::size_t>(end - text.data())) == unit;
  return is_whole ? std::optional(count) : std::nullopt;
}

// To every axis that allows it. The pattern then picks the one that was meant.
void add_point(Profile& profile, std::string_view point) {
  Profile::Grid& grid = profile.grid;
  if (!gpus_named_in(point).empty()) grid.gpu_subsets.emplace_back(point);
  if (const auto count = count_before(point, "")) {
    if (*count <= 100) grid.load_percent.push_back(*count);
    if (*count >= 1 && *count <= most_streams) grid.streams.push_back(*count);
    if (*count >= 1 && *count <= most_rdma_queues) grid.rdma_queues.push_back(*count);
    if (*count >= 1) grid.block_threads.push_back(*count), grid.more_threads.push_back(*count);
  }
  for (const auto& [unit, size] :
       {std::pair<const char*, Bytes>{"B", 1}, {"KiB", KiB}, {"MiB", MiB}, {"GiB", GiB}}) {
    const Bytes bytes = static_cast<Bytes>(count_before(point, unit).value_or(0)) * size;
    if (bytes == 0 || bytes % 256 != 0 || bytes > GiB) continue;
    grid.block_bytes.push_back(bytes);
    grid.rdma_block_bytes.push_back(bytes);
    if (bytes % KiB == 0 && bytes <= profile.method.gpu_buffer_mib * MiB)
      grid.sweep_kib.push_back(bytes / KiB);
    if (bytes % KiB == 0 && bytes <= largest_subset_copy) grid.subset_kib.push_back(bytes / KiB);
  }
}

}  // namespace

bool names_test(const std::string& pattern, const TestInfo& test) {
  return glob_matches(pattern.substr(0, pattern.find('/')), std::string(test.name));
}

std::vector<int> gpus_named_in(std::string_view text) {
  std::set<int> gpus;
  for (const auto name : split(text, '+')) {
    const auto index = name.starts_with("gpu") ? count_before(name.substr(3), "") : std::nullopt;
    if (!index) return {};
    gpus.insert(*index);
  }
  return {gpus.begin(), gpus.end()};
}

Choice::Choice(const Profile& profile, const std::vector<std::string>& only) : usual_(profile) {
  for (const auto& pattern : only) {
    const auto is_ours = [&](const TestInfo& test) {
      return names_test(pattern, test) && is_in_profile(profile, test);
    };
    if (std::ranges::none_of(all_tests, is_ours)) added_.push_back(pattern);
  }
  if (profile.load.pulse_seconds == 0 && includes(test_named("burn.pulse")))
    usual_.load.pulse_seconds = profile.load.steady_seconds;
  wide_ = usual_;
  std::ranges::copy_if(only, std::back_inserter(wide_.widen), spells_out_a_part);
  std::set<std::string_view> points;
  for (const auto& pattern : wide_.widen) {
    for (const auto point : split(pattern, '/')) points.insert(point);
  }
  for (const auto point : points) add_point(wide_, point);
}

bool Choice::includes(const TestInfo& test) const {
  return is_in_profile(usual_, test) ||
         std::ranges::any_of(added_, [&](const auto& pattern) { return names_test(pattern, test); });
}

std::vector<std::string> Choice::widening(const TestInfo& test) const {
  auto patterns = wide_.widen;
  std::erase_if(patterns, [&](const auto& pattern) { return !names_test(pattern, test); });
  return patterns;
}

}  // namespace lanecheck
