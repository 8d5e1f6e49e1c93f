#include "plan/profile.hpp"

#include <fmt/core.h>

#include <map>
#include <sstream>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/input.hpp"
#include "core/text.hpp"
#include "core/toml.hpp"
#include "core/typed_text.hpp"
#include "plan/battery.hpp"
#include "plan/choice.hpp"

namespace lanecheck {

const std::map<std::string, std::string_view>& embedded_profiles();

namespace {

constexpr Bytes largest_profile = 8 * KiB;
constexpr double longest_seconds = 366 * 24 * 3600;

[[noreturn]] void refuse(const toml::node& node, std::string_view problem) {
  throw InputError(fmt::format("line {}: {}", node.source().begin.line, problem));
}

template <class T>
void read(const toml::node& node, T& value) {
  if constexpr (Record<T>) {
    if (!node.is_table()) refuse(node, "expected a table");
    for (const auto& entry : *node.as_table()) {
      bool known = false;
      for_each_field(value, [&](std::string_view name, auto& member) {
        if (name != entry.first.str()) return;
        known = true;
        read(entry.second, member);
      });
      if (!known) refuse(entry.second, fmt::format("unknown key '{}'", entry.first.str()));
    }
  } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
    const auto found = node.value<T>();
    if (!found || *found < T{}) refuse(node, "the value is negative or of the wrong type");
    if constexpr (std::floating_point<T>) {
      if (!(*found <= longest_seconds)) refuse(node, "the value is not a number, or is too large");
    }
    value = *found;
  } else {
    const toml::array* items = node.as_array();
    if (items == nullptr) refuse(node, "expected a list");
    if constexpr (!std::same_as<T, TimeRange>) value.resize(items->size());
    if (items->size() != value.size()) refuse(node, "expected two values, the least and the most");
    for (std::size_t i = 0; i < value.size(); ++i) read((*items)[i], value[i]);
  }
}

template <class T>
auto as_toml(const T& value) {
  if constexpr (Record<T>) {
    toml::table table;
    for_each_field(value,
                   [&](std::string_view name, const auto& member) { table.insert(name, as_toml(member)); });
    return table;
  } else if constexpr (std::same_as<T, Bytes>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
    return value;
  } else {
    toml::array items;
    for (const auto& item : value) items.push_back(as_toml(item));
    return items;
  }
}

void apply_text(std::string_view text, Profile& profile) {
  try {
    read(toml::parse(text), profile);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("line {}: {}", error.source().begin.line, error.description()));
  }
}

void require(bool holds, std::string_view rule) {
  if (!holds) throw InputError(std::string(rule));
}

void check(const Profile& profile) {
  const auto& [method, grid, ladder] = std::tie(profile.method, profile.grid, profile.ladder);
  const auto all_within = [](const auto& values, auto least, auto most) {
    return std::ranges::all_of(values, [&](auto value) { return value >= least && value <= most; });
  };
  require(!profile.speed_floors || (profile.buffer_limit_kib == 0 && profile.cxl_buffer_limit_kib == 0),
          "a limit on buffers lets them fit in the caches, and so needs speed_floors = false");
  require(profile.buffer_limit_kib % 256 == 0 && profile.cxl_buffer_limit_kib % 256 == 0,
          "limits on buffers must be multiples of 256 KiB");
  require(method.min_samples >= 1 && profile.seats_per_gpu >= 1 && profile.seats_per_gpu <= 8,
          "min_samples must be at least 1, and seats_per_gpu 1 to 8");
  require(method.gpu_window_mib >= 1 && method.gpu_buffer_mib >= std::max<Bytes>(method.gpu_window_mib, 512),
          "gpu_buffer_mib must be at least 512 and at least gpu_window_mib");
  require(all_within(grid.sweep_kib, Bytes{1}, method.gpu_buffer_mib * KiB),
          "sweep_kib must fit gpu_buffer_mib");
  require(all_within(grid.streams, 1, most_streams) && all_within(grid.block_threads, 1, 4096) &&
              all_within(grid.more_threads, 1, 4096) && all_within(grid.load_percent, 0, 100),
          "streams must be 1 to 32, counts of threads 1 to 4096 and load_percent 0 to 100");
  const auto is_a_block = [](Bytes size) { return size > 0 && size % 256 == 0 && size <= GiB; };
  require(std::ranges::all_of(grid.block_bytes, is_a_block) &&
              std::ranges::all_of(grid.rdma_block_bytes, is_a_block),
          "block_bytes and rdma_block_bytes must be multiples of 256, up to 1 GiB");
  require(all_within(grid.rdma_queues, 1, most_rdma_queues), "rdma_queues must be 1 to 64");
  require(all_within(grid.subset_kib, Bytes{1}, largest_subset_copy / KiB), "subset_kib must be 1 to 16384");
  for (const std::string& subset : grid.gpu_subsets) {
    require(std::ranges::count(kinds_of_subset, subset) > 0 || !gpus_named_in(subset).empty(),
            fmt::format("'{}' in gpu_subsets is none of {}, nor a list such as gpu0+gpu2", printable(subset),
                        join({kinds_of_subset.begin(), kinds_of_subset.end()}, ", ")));
  }
  require(ladder.copies >= 1 && ladder.streams >= 1 && ladder.streams <= 64 && ladder.bytes >= 8 &&
              ladder.bytes <= 64 * GiB,
          "the ladder needs a copy or more, 1 to 64 streams, and a size of 8 bytes to 64 GiB");
  require(profile.dram_check_share > 0 && profile.dram_check_share <= 1,
          "dram_check_share must be above 0 and at most 1");
  require(profile.load.compute_seconds > 0 && profile.load.compute_seconds <= 60,
          "compute_seconds must be above 0 and at most 60");
  require(!profile.tests.empty(), "the list of tests is empty");
  for (const std::string& glob : profile.tests) {
    const auto matches = [&](const Test& test) { return glob_matches(glob, std::string(test.name)); };
    require(std::ranges::any_of(battery(), matches),
            fmt::format("'{}' in tests matches no test's name", printable(glob)));
  }
  for (const auto& [key, globs] :
       {std::pair("widen", &profile.widen), {"keep_samples", &profile.keep_samples}}) {
    for (const std::string& glob : *globs) {
      require(std::ranges::any_of(battery(), [&](const Test& test) { return names_test(glob, test); }),
              fmt::format("'{}' in {} starts with no test's name", printable(glob), key));
    }
  }
}

void stretch(Profile::Load& load, double seconds) {
  const double both = load.steady_seconds + load.pulse_seconds;
  for (double* each : {&load.steady_seconds, &load.pulse_seconds})
    *each = both > 0 ? *each * seconds / both : 0;
}

bool is_built_in(const std::string& name) { return embedded_profiles().contains(name + ".toml"); }

void apply_named(const std::string& name, Profile& profile) {
  if (is_built_in(lower_case(name))) {
    apply_text(embedded_profiles().at(lower_case(name) + ".toml"), profile);
    return;
  }
  if (name.find_first_of("/.") == std::string::npos) {
    std::vector<std::string> names;
    for (const auto& entry : embedded_profiles()) names.push_back(fs::path(entry.first).stem());
    throw InputError(fmt::format("there is none of that name; choose {}, or name a file", join(names, ", ")));
  }
  apply_text(with_plain_blanks(read_input(name, largest_profile)), profile);
  require(!profile.name.empty() && !is_built_in(profile.name),
          "it needs a name of its own, so that its reports are not taken for another's");
}

}  // namespace

Profile load_profile(const RunSettings& settings, bool booted_image) {
  try {
    Profile profile;
    apply_named("standard", profile);
    apply_named(settings.profile, profile);
    if (profile.soak_seconds > 0) profile.soak_seconds = settings.soak_time.value_or(profile.soak_seconds);
    if (profile.load.fills_soak_time && settings.soak_time) stretch(profile.load, *settings.soak_time);
    profile.ladder = {.copies = settings.ladder_copies.value_or(profile.ladder.copies),
                      .bytes = round_up(settings.ladder_size.value_or(profile.ladder.bytes), 8),
                      .streams = settings.ladder_streams.value_or(profile.ladder.streams),
                      .warmup = settings.ladder_warmup.value_or(profile.ladder.warmup)};
    check(profile);
    if (booted_image) profile.dram_check_share = 1;
    return profile;
  } catch (const InputError& error) {
    throw InputError(fmt::format("profile '{}': {}", settings.profile, error.what()));
  }
}

std::string profile_as_toml(const Profile& profile) {
  std::ostringstream text;
  text << toml::toml_formatter(as_toml(profile), toml::format_flags::relaxed_float_precision) << '\n';
  return text.str();
}

}  // namespace lanecheck
