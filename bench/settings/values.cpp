#include "settings/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>

#include "core/fields.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

struct Unit {
  std::string_view spellings;  // separated by commas; an empty one allows a bare number
  double factor = 1;
};
using Units = std::initializer_list<Unit>;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// In lower case, without blanks or the _ of 1_000. A blank between digits stays, so that "1 0" is refused.
std::string squeezed(std::string_view text) {
  std::string result;
  bool after_blank = false;
  for (const char c : lower_case(text)) {
    const bool blank = c == ' ' || c == '\t';
    if (after_blank && is_digit(c) && !result.empty() && is_digit(result.back())) result += ' ';
    if (!blank && c != '_') result += c;
    after_blank = blank;
  }
  return result;
}

bool is_among(std::string_view word, std::string_view spellings) {
  const auto names = split_names(spellings);
  return std::ranges::find(names, word) != names.end();
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Takes a number and its unit from the front of a squeezed text.
std::optional<double> take_quantity(std::string_view& text, Units units) {
  take(text, "+");
  const auto format = take(text, "0x") ? std::chars_format::hex : std::chars_format::general;
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, format);
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  const std::string_view spelling(end, std::find_if(end, text.end(), is_digit));
  text = {spelling.end(), text.end()};
  for (const auto& unit : units) {
    if (is_among(spelling, unit.spellings)) return number * unit.factor;
  }
  return std::nullopt;
}

std::optional<double> quantity(std::string_view text, Units units) {
  const std::string plain = squeezed(text);
  std::string_view rest = plain;
  const auto value = take_quantity(rest, units);
  return rest.empty() ? value : std::nullopt;
}

std::optional<int> whole_between(std::optional<double> value, int least, int most) {
  if (!value || *value < least || *value > most || *value != std::trunc(*value)) return std::nullopt;
  return static_cast<int>(*value);
}

constexpr Unit no_unit{","};

}  // namespace

bool read_switch(std::string_view text) {
  if (is_among(squeezed(text), "true, yes, y, on, 1")) return true;
  if (is_among(squeezed(text), "false, no, n, off, 0")) return false;
  throw BadValue("should be true or false");
}

int read_count(std::string_view text, int least, int most) {
  if (const auto count = whole_between(quantity(text, {no_unit}), least, most)) return *count;
  throw BadValue(fmt::format("should be a whole number from {} to {}", least, most));
}

// Memory is sold in powers of two and labelled GB, so GB means GiB here.
Bytes read_size(std::string_view text, Bytes least, Bytes most) {
  const auto size = quantity(text, {{", b, byte, bytes"},
                                    {"k, kb, ki, kib", KiB},
                                    {"m, mb, mi, mib", MiB},
                                    {"g, gb, gi, gib", GiB},
                                    {"t, tb, ti, tib", TiB}});
  if (size && *size >= static_cast<double>(least) && *size <= static_cast<double>(most)) {
    return static_cast<Bytes>(std::round(*size));
  }
  throw BadValue(
      fmt::format("should be a size with its unit, from {} to {}", format_bytes(least), format_bytes(most)));
}

double read_seconds(std::string_view text) {
  constexpr double day = 86400;
  const Units units{{"s, sec, secs, second, seconds"},
                    {"m, min, mins, minute, minutes", 60},
                    {"h, hr, hrs, hour, hours", 3600},
                    {"d, day, days", day}};
  auto total = quantity(text, {no_unit});
  if (!total) {
    const std::string plain = squeezed(text);
    total = 0;
    for (std::string_view rest = plain; total && !rest.empty();) {
      const auto part = take_quantity(rest, units);
      total = part ? std::optional(*total + *part) : std::nullopt;
    }
  }
  if (total && *total >= 1 && *total <= 30 * day) return *total;
  throw BadValue("should be a time from 1 s to 30 days, such as 90 s, 45 min or 1 h 30 min");
}

double read_link_speed(std::string_view text) {
  constexpr std::array speeds{2.5, 5.0, 8.0, 16.0, 32.0, 64.0, 128.0};
  const std::string plain = squeezed(text);
  std::string_view rest = plain;
  const bool after_pcie = take(rest, "pcie");
  const bool after_gen = take(rest, "gen");
  if (const auto generation = whole_between(quantity(rest, {no_unit}), 1, speeds.size())) {
    if (after_pcie || after_gen) return speeds.at(static_cast<std::size_t>(*generation) - 1);
    throw BadValue(fmt::format("could be a generation or GT/s; write Gen{}, or add GT/s", *generation));
  }
  const auto speed = quantity(rest, {{", gt, gts, gt/s, gt/spcie"}});
  if (!after_gen && speed && std::ranges::find(speeds, *speed) != speeds.end()) return *speed;
  throw BadValue("should be a PCIe speed, such as Gen5 or 32 GT/s");
}

int read_link_width(std::string_view text) {
  constexpr std::array widths{1, 2, 4, 8, 12, 16, 32};
  const std::string plain = squeezed(text);
  std::string_view rest = plain;
  if (!take(rest, "x")) take(rest, "\u00d7");
  const auto width = whole_between(quantity(rest, {{", x, lane, lanes"}}), 1, widths.back());
  if (width && std::ranges::find(widths, *width) != widths.end()) return *width;
  throw BadValue("should be a PCIe width: x1, x2, x4, x8, x12, x16 or x32");
}

int read_dimm_speed(std::string_view text) {
  const std::string plain = squeezed(text);
  std::string_view rest = plain;
  if (!take(rest, "ddr5-")) take(rest, "ddr4-");
  // Data sheets and firmware menus say MHz where they mean MT/s.
  if (const auto speed = whole_between(quantity(rest, {{", mt, mts, mt/s, mhz"}}), 400, 50000)) return *speed;
  throw BadValue("should be a memory speed, such as 4800 MT/s or DDR5-4800");
}

int read_watts(std::string_view text) {
  if (const auto watts = whole_between(quantity(text, {{", w, watt, watts"}}), 1, 1000000)) return *watts;
  throw BadValue("should be a whole number of watts, such as 700 W");
}

double read_bandwidth(std::string_view text) {
  if (text.find("Gb") != std::string_view::npos || text.find("Mb") != std::string_view::npos) {
    throw BadValue("looks like bits a second; write bytes a second, such as 50 GB/s");
  }
  const auto speed = quantity(text, {{", gb/s, gbps, gb/sec"},
                                     {"mb/s, mbps, mb/sec", 1e-3},
                                     {"tb/s, tbps, tb/sec", 1e3},
                                     {"mib/s", MiB / 1e9},
                                     {"gib/s", GiB / 1e9}});
  if (speed && *speed <= 1e6) return *speed;
  throw BadValue("should be a bandwidth, such as 50 or 52.5 GB/s");
}

double read_latency(std::string_view text) {
  const auto time = quantity(text, {{", ns, nsec"}, {"us, usec, \u00b5s, \u03bcs", 1e3}, {"ms, msec", 1e6}});
  if (time && *time > 0 && *time <= 1e10) return *time;
  throw BadValue("should be a latency, such as 150 ns or 1.2 us");
}

}  // namespace lanecheck
