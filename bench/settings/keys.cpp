#include "settings/keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/error.hpp"
#include "core/rdma_pairs.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "settings/settings.hpp"
#include "settings/values.hpp"

namespace lanecheck {
namespace {

// The entry's value, in the form that a key wants.
class Value {
 public:
  Value(const Entry& entry, std::string_view pattern) : entry_(&entry), pattern_(pattern) {}

  std::string text() const {
    if (entry_->is_list) throw BadValue("should be one value, not a list");
    if (entry_->items.empty()) throw BadValue("needs = and a value");
    return checked(entry_->items.at(0));
  }

  std::vector<std::string> list() const {
    std::vector<std::string_view> items(entry_->items.begin(), entry_->items.end());
    const std::string whole = entry_->is_list ? "" : text();
    if (!entry_->is_list) items = split(whole, ',');
    std::vector<std::string> list;
    for (const auto item : items) {
      if (!trim(item).empty()) list.push_back(checked(item));
    }
    return list;
  }

  // On the kernel command line, a switch's name alone turns it on.
  bool is_on() const { return (entry_->items.empty() && !entry_->is_list) || read_switch(text()); }

  // The cell pattern of a floor or a ceiling.
  std::string pattern() const {
    if (pattern_.empty()) throw BadValue("should be a table of cell patterns, each with its figure");
    return checked(pattern_);
  }

 private:
  static std::string checked(std::string_view text) {
    constexpr std::size_t longest = 8192;
    text = trim(text);
    if (text.size() > longest) throw BadValue(fmt::format("should be at most {} characters long", longest));
    if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n'; })) {
      throw BadValue("should hold no control codes; a backslash between double quotes makes one");
    }
    return std::string(text);
  }

  const Entry* entry_;
  std::string_view pattern_;
};

// Letter case and the marks between words do not matter: Power-Off is poweroff.
std::size_t choose(std::string_view text, std::string_view choices) {
  const auto letters_of = [](std::string_view word) {
    std::string letters = lower_case(word);
    std::erase_if(letters, [](char c) { return c == '-' || c == '_' || c == ' '; });
    return letters;
  };
  const auto names = split_names(choices);
  const auto found = std::ranges::find(names, letters_of(text), letters_of);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  std::string shown(choices);
  std::ranges::replace(shown, '_', '-');
  throw BadValue("should be one of " + shown);
}

template <NamedEnum E>
E read_name(std::string_view text) {
  return static_cast<E>(choose(text, enumerator_list(E{})));
}

// A URL is refused because it may hold a secret, and paths are shown whole in reports and messages.
std::string read_path(const std::string& text) {
  if (text.find("://") != std::string::npos) throw BadValue("should be a file's path, not a URL");
  return text;
}

std::string read_profile(const std::string& text) {
  constexpr std::string_view built_in =
      "quick, standard, soak, burn, emulator, ladder, matrix, stream, placement, rdma";
  if (is_profile_file(text)) return read_path(text);
  return std::string(split_names(built_in).at(choose(text, built_in)));
}

// A report gives the name in a profile's file, and not the file's path.
std::string read_profile_name(const std::string& text) {
  if (text.empty() || text.ends_with(".toml")) throw BadValue("should be a profile's name, such as standard");
  return text;
}

std::vector<CxlMode> read_modes(const std::vector<std::string>& names) {
  std::vector<CxlMode> modes(names.size());
  std::ranges::transform(names, modes.begin(), read_name<CxlMode>);
  return modes;
}

int read_ways(std::string_view text) {
  constexpr std::string_view ways = "1, 2, 3, 4, 6, 8, 12, 16";
  return std::stoi(std::string(split_names(ways).at(choose(text.starts_with('-') ? "" : text, ways))));
}

Bytes read_granularity(std::string_view text) {
  const Bytes size = read_size(text, 256, 16 * KiB);
  if (!std::has_single_bit(size)) throw BadValue("should be a power of two, from 256 B to 16 KiB");
  return size;
}

std::string read_word(const std::string& text) {
  if (text.find_first_of(" \t\n") != std::string::npos) throw BadValue("should hold no space or line break");
  return text;
}

std::string read_url(const std::string& text) {
  const std::string lower = lower_case(text);
  if (!text.empty() && !lower.starts_with("http://") && !lower.starts_with("https://")) {
    throw BadValue("should start with http:// or https://");
  }
  return read_word(text);
}

std::vector<std::string> checked_pairs(std::vector<std::string> pairs) {
  try {
    read_pairs(pairs);
  } catch (const InputError& error) {
    throw BadValue(error.what());
  }
  return pairs;
}

Bytes read_capacity(std::string_view text) { return read_size(text, MiB, 1024 * TiB); }

Waiver& last_waiver(Settings& settings) {
  if (settings.expect.waivers.empty()) throw BadValue("belongs under [[expect.waivers]]");
  return settings.expect.waivers.back();
}

struct Key {
  std::string_view name;
  void (*set)(Settings& s, const Value& v);
  bool takes_pattern = false;
};

// A key is named as its member is, so the two cannot drift apart.
#define KEY(member, value) {#member, [](Settings& s, const Value& v) { s.member = (value); }}

constexpr Key keys[] = {
    // NOLINT(*-avoid-c-arrays)
    KEY(run.profile, read_profile(v.text())),
    KEY(run.only, v.list()),
    KEY(run.after, read_name<EndAction>(v.text())),
    KEY(run.strict, v.is_on()),
    KEY(run.deadline, read_seconds(v.text())),
    KEY(run.soak_time, read_seconds(v.text())),
    KEY(run.ladder_copies, read_count(v.text(), 1, 100000)),
    KEY(run.ladder_streams, read_count(v.text(), 1, 64)),
    KEY(run.ladder_warmup, read_count(v.text(), 0, 100000)),
    KEY(run.ladder_size, read_size(v.text(), 4 * KiB, 64 * GiB)),
    KEY(cxl.hands_off, v.is_on()),
    KEY(cxl.modes, read_modes(v.list())),
    KEY(cxl.interleave_ways, read_ways(v.text())),
    KEY(cxl.interleave_granularity, read_granularity(v.text())),
    KEY(cxl.read_existing, v.is_on()),
    KEY(cxl.overwrite, v.list()),
    KEY(rdma.enable, v.is_on()),
    KEY(rdma.software, v.is_on()),
    KEY(rdma.pairs, checked_pairs(v.list())),
    KEY(rdma.key, read_word(v.text())),
    KEY(rdma.wait_time, read_seconds(v.text())),
    KEY(report.url, read_url(v.text())),
    KEY(report.token, read_word(v.text())),
    KEY(report.ca_file, read_path(v.text())),
    KEY(report.upload_time, read_seconds(v.text())),
    KEY(report.label, v.text()),
    KEY(expect.product, v.text()),
    KEY(expect.profile, read_profile_name(v.text())),
    KEY(expect.sockets, read_count(v.text(), 1, 64)),
    KEY(expect.cores, read_count(v.text(), 1, 65536)),
    KEY(expect.cpu_model, v.text()),
    KEY(expect.bios_version, v.text()),
    KEY(expect.dram_size, read_capacity(v.text())),
    KEY(expect.dimms, read_count(v.text(), 0, 1024)),
    KEY(expect.dimm_speed, read_dimm_speed(v.text())),
    KEY(expect.dimm_parts, v.list()),
    KEY(expect.nics, read_count(v.text(), 0, 1024)),
    KEY(expect.drives, read_count(v.text(), 0, 1024)),
    KEY(expect.gpus, read_count(v.text(), 0, 256)),
    KEY(expect.gpu_slots, v.list()),
    KEY(expect.gpu_model, v.text()),
    KEY(expect.gpu_memory, read_capacity(v.text())),
    KEY(expect.gpu_vbios, v.text()),
    KEY(expect.gpu_ecc, v.is_on()),
    KEY(expect.gpu_power_limit, read_watts(v.text())),
    KEY(expect.gpu_link_speed, read_link_speed(v.text())),
    KEY(expect.gpu_link_width, read_link_width(v.text())),
    KEY(expect.nvlinks, read_count(v.text(), 0, 256)),
    KEY(expect.driver_version, v.text()),
    KEY(expect.cxl_devices, read_count(v.text(), 0, 1024)),
    KEY(expect.cxl_size, read_capacity(v.text())),
    KEY(expect.cxl_firmware, v.text()),
    KEY(expect.cxl_link_speed, read_link_speed(v.text())),
    KEY(expect.cxl_link_width, read_link_width(v.text())),
    {"expect.floors",
     [](Settings& s, const Value& v) { s.expect.floors[v.pattern()] = read_bandwidth(v.text()); }, true},
    {"expect.ceilings",
     [](Settings& s, const Value& v) { s.expect.ceilings[v.pattern()] = read_latency(v.text()); }, true},
    {"expect.waivers.code", [](Settings& s, const Value& v) { last_waiver(s).code = v.text(); }},
    {"expect.waivers.part", [](Settings& s, const Value& v) { last_waiver(s).part = v.text(); }},
    {"expect.waivers.reason", [](Settings& s, const Value& v) { last_waiver(s).reason = v.text(); }},
};

#undef KEY

constexpr std::array table_names{"run",    "cxl",           "rdma",           "report",
                                 "expect", "expect.floors", "expect.ceilings"};

// A mistyped = can leave a secret value in the key, so only the part that looks like a key is shown.
std::string shown_key(std::string_view key) {
  const std::string lower = lower_case(key);
  const auto end = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.");
  return fmt::format("{:.60}{}", key.substr(0, end), end == std::string::npos ? "" : "...");
}

std::string shown_value(const Entry& entry) {
  if (entry.items.empty() || is_secret_setting(entry.key)) return "";
  return fmt::format(" = \"{:.60}\"", printable(redact_urls(join(entry.items, ", "))));
}

}  // namespace

std::vector<std::string> key_names() {
  std::vector<std::string> names;
  for (const auto& key : keys) names.emplace_back(key.name);
  return names;
}

bool is_table_name(std::string_view name) { return std::ranges::count(table_names, name) > 0; }

void apply_entry(Settings& settings, const Entry& entry) {
  for (const auto& key : keys) {
    const bool has_pattern = key.takes_pattern && entry.key.starts_with(std::string(key.name) + ".");
    if (!has_pattern && entry.key != key.name) continue;
    try {
      const std::string pattern = has_pattern ? entry.key.substr(key.name.size() + 1) : "";
      key.set(settings, Value(entry, pattern));
      return;
    } catch (const BadValue& bad) {
      throw BadValue(fmt::format("{:.120}{} {}", printable(entry.key), shown_value(entry), bad.what()));
    }
  }
  const std::string shown = shown_key(entry.key);
  throw BadValue(
      fmt::format("unknown key {}; the nearest valid key is {}", shown, nearest_name(shown, key_names())));
}

std::string describe_unknown_table(std::string_view name) {
  std::vector<std::string> names(table_names.begin(), table_names.end());
  names.emplace_back(waivers_key);
  const std::string shown = shown_key(name);
  return fmt::format("unknown table [{}]; the nearest valid table is [{}]", shown,
                     nearest_name(shown, names));
}

void throw_mistakes(std::vector<std::string> mistakes) {
  constexpr std::size_t most = 10;
  if (mistakes.size() > most + 1) {
    mistakes[most] = fmt::format("and {} more mistakes", mistakes.size() - most);
    mistakes.resize(most + 1);
  }
  if (!mistakes.empty()) throw InputError(join(mistakes, "\n"));
}

}  // namespace lanecheck
