#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "judge/known_good/known_good.hpp"
#include "judge/known_good/limits.hpp"

namespace lanecheck {
namespace {

using namespace judging;

std::string quoted_as_it_is(std::string_view text) {
  std::string toml = "\"";
  for (const char c : text) {
    const bool is_special = c == '"' || c == '\\';
    const bool is_control = static_cast<unsigned char>(c) < ' ' || c == '\x7f';
    toml += is_control ? fmt::format("\\u{:04x}", int{c}) : std::string(is_special ? "\\" : "") + c;
  }
  return toml + "\"";
}

std::string toml_string(std::string_view text) { return quoted_as_it_is(printable(text)); }

std::string as_glob(const std::string& text) { return toml_string(glob_for(text)); }
std::string as_name(const std::string& name) { return toml_string(name); }
std::string as_switch(const bool& on) { return on ? "true" : "false"; }
std::string as_watts(const int& watts) { return toml_string(fmt::format("{} W", watts)); }
std::string as_count(const int& count) { return std::to_string(count); }
std::string as_speed(const double& gts) { return toml_string(format_link(gts, 0)); }
std::string as_width(const int& lanes) { return toml_string(format_link(0, lanes)); }
std::string as_transfers(const int& mts) { return toml_string(fmt::format("{} MT/s", mts)); }

std::string as_size(const Bytes& bytes) {
  return toml_string(bytes % GiB == 0 || bytes > 100 * GiB ? fmt::format("{} GiB", bytes / GiB)
                                                           : fmt::format("{} MiB", bytes / MiB));
}

// To three significant digits, away from the figure, so that rounding never fails the unit it came from.
std::string as_limit(double value, bool upward) {
  const double step = std::pow(10, std::floor(std::log10(value)) - 2);
  return fmt::format("{:g}", (upward ? std::ceil(value / step) : std::floor(value / step)) * step);
}

// What to do about a key on which the units disagree.
enum class IfDiffer { refuse, leave_out, take_least };

class Writer {
 public:
  Writer(const std::vector<GoodUnit>& units, double tolerance_percent, const OwnWaivers& own)
      : units_(units), own_(own), tolerance_(tolerance_percent / 100) {}

  // Every comment lies between two of the table's own lines, so that the next --into replaces it.
  ExpectTable write() {
    line("[expect]");
    heading();
    inventory();
    const auto waivers = waivers_to_write();
    suggest_waivers();
    const auto spreads = spreads_of(units_);
    limits(spreads, false,
           "\n# The least GB/s, or for gpu.compute TFLOP/s. Of several patterns that match a cell, the most "
           "exact counts.\n[expect.floors]");
    limits(spreads, true, "\n# The most nanoseconds.\n[expect.ceilings]");
    for (const auto& each : waivers) waiver(each, "");
    return std::move(table_);
  }

 private:
  void line(const std::string& text) { table_.toml += text + "\n"; }
  void comment(const std::string& text) { line("# " + printable(text)); }
  void caution(const std::string& text) { table_.cautions.push_back(printable(text)); }

  void heading() {
    comment(fmt::format("Written by `lanecheck expect` from {}, with a tolerance of {:g}%.",
                        count_of(units_.size(), "known-good report"), tolerance_ * 100));
    comment(
        "Edit it freely. A key that is left out is not checked; in models and versions, * matches anything.");
    for (const auto& unit : units_) {
      const RunInfo& run = unit.run;
      comment(fmt::format("  {} ({}, {} profile{})", unit.name, run.started, run.profile,
                          run.modelled ? ", MODELLED" : ""));
      if (run.modelled) caution(unit.name + " comes from the test model: none of its figures was measured");
      if (run.partial) caution(unit.name + " is partial, so it gives floors for some cells only");
      if (!run.speed_floors)
        caution(fmt::format("{} gives no floors: its {} profile judges no speed", unit.name, run.profile));
      if (run.profile != units_[0].run.profile || run.profile_version != units_[0].run.profile_version) {
        caution(fmt::format("{} and {} were run with different profiles", units_[0].name, unit.name));
      }
      if (!unit.left_out.empty()) {
        caution(fmt::format("{} gives no limit for {}: they or their parts fell short, or were disturbed",
                            unit.name, list_some(unit.left_out, 2)));
      }
      for (const auto& finding : unit.warnings) {
        caution(fmt::format("{} has a warning, so nothing is taken from that part: {} ({})", unit.name,
                            finding.code, finding.part));
      }
    }
  }

  template <class Value>
  void key(std::string_view name, std::optional<Value> ExpectSettings::* member,
           std::string (*text)(const Value&), IfDiffer rule) {
    std::map<Value, std::string> found;
    std::string silent;
    for (const auto& unit : units_) {
      const auto& value = unit.inventory.*member;
      if (value) found.try_emplace(*value, unit.name);
      if (!value) silent = unit.name;
    }
    if (found.empty()) return;
    const auto& [least, first] = *found.begin();
    const auto& [most, last] = *found.rbegin();
    const std::string entry = fmt::format("{} = {}", name, text(least));
    const std::string difference =
        printable(fmt::format("{} is {} in {} and {} in {}", name, text(least), first, text(most), last));
    bool differs = least != most;
    // Firmware keeps a little more memory in one boot than in another.
    if constexpr (std::is_same_v<Value, Bytes>) differs = most - least > most / 50;
    if (differs && rule == IfDiffer::refuse)
      throw InputError("the reports are not of alike machines: " + difference);

    const bool leave_out = !silent.empty() || (differs && rule == IfDiffer::leave_out);
    if (differs || leave_out) {
      const std::string why = differs ? difference : fmt::format("{} does not show one {}", silent, name);
      caution(why + (leave_out ? "; the key is left out" : "; the lesser is taken"));
      comment(why);
    }
    line((leave_out ? "#" : "") + entry);
  }

  void slots() {
    const auto& places = units_[0].inventory.gpu_slots;
    if (places.empty()) return;
    std::vector<std::string> quoted;
    std::ranges::transform(places, std::back_inserter(quoted), toml_string);
    const bool same =
        std::ranges::all_of(units_, [&](const GoodUnit& unit) { return unit.inventory.gpu_slots == places; });
    if (!same) caution("the GPUs are not in the same slots in all reports; gpu_slots is left out");
    line(fmt::format("{}gpu_slots = [{}]", same ? "" : "#", join(quoted, ", ")));
  }

  // Makers fit DIMMs from several sources, so those of any unit will do.
  void dimm_parts() {
    std::set<std::string> numbers;
    std::string silent;
    for (const auto& unit : units_) {
      numbers.insert(unit.inventory.dimm_parts.begin(), unit.inventory.dimm_parts.end());
      if (unit.inventory.dimm_parts.empty()) silent = unit.name;
    }
    if (numbers.empty()) return;
    if (!silent.empty()) caution(silent + " does not show each DIMM's part number; dimm_parts is left out");
    line(fmt::format("{}dimm_parts = [{}]", silent.empty() ? "" : "#",
                     join(transformed(numbers, as_glob), ", ")));
  }

  void inventory() {
    using enum IfDiffer;
    using E = ExpectSettings;
    line("\n# A run of another profile, or with --only, is INCOMPLETE.");
    key("profile", &E::profile, as_name, leave_out);
    line("\n# nics and drives count cards on the PCI bus.");
    key("product", &E::product, as_glob, leave_out);
    key("sockets", &E::sockets, as_count, refuse);
    key("cores", &E::cores, as_count, leave_out);
    key("cpu_model", &E::cpu_model, as_glob, refuse);
    key("dram_size", &E::dram_size, as_size, refuse);
    key("dimms", &E::dimms, as_count, refuse);
    key("dimm_speed", &E::dimm_speed, as_transfers, take_least);
    dimm_parts();
    key("nics", &E::nics, as_count, leave_out);
    key("drives", &E::drives, as_count, leave_out);
    line(
        "\n# A link's speed and width are the least at any hop, under load. nvlinks counts those up on each "
        "GPU.");
    key("gpus", &E::gpus, as_count, refuse);
    slots();
    key("gpu_model", &E::gpu_model, as_glob, refuse);
    key("gpu_memory", &E::gpu_memory, as_size, take_least);
    key("gpu_ecc", &E::gpu_ecc, as_switch, leave_out);
    key("gpu_power_limit", &E::gpu_power_limit, as_watts, leave_out);
    key("gpu_link_speed", &E::gpu_link_speed, as_speed, leave_out);
    key("gpu_link_width", &E::gpu_link_width, as_width, leave_out);
    key("nvlinks", &E::nvlinks, as_count, leave_out);
    key("cxl_devices", &E::cxl_devices, as_count, refuse);
    key("cxl_size", &E::cxl_size, as_size, refuse);
    key("cxl_link_speed", &E::cxl_link_speed, as_speed, leave_out);
    key("cxl_link_width", &E::cxl_link_width, as_width, leave_out);
    line("\n# Another version is a FAIL. Remove those that may differ.");
    key("bios_version", &E::bios_version, as_glob, leave_out);
    key("gpu_vbios", &E::gpu_vbios, as_glob, leave_out);
    key("driver_version", &E::driver_version, as_glob, leave_out);
    key("cxl_firmware", &E::cxl_firmware, as_glob, leave_out);
  }

  void limits(const std::vector<Spread>& spreads, bool of_latency, const std::string& head) {
    line(head);
    std::vector<std::string> wide;
    for (const auto& spread : spreads) {
      if (spread.is_latency != of_latency) continue;
      const double limit = of_latency ? spread.most * (1 + tolerance_) : spread.least * (1 - tolerance_);
      const std::string least = format_figure(spread.least);
      const std::string most = format_figure(spread.most);
      line(fmt::format("{:<58} # seen {}", toml_string(spread.pattern) + " = " + as_limit(limit, of_latency),
                       least == most ? least : least + " to " + most));
      if (spread.most > spread.least * 1.25) wide.push_back(spread.pattern);
    }
    if (!wide.empty()) caution("the units differ by more than 25% in " + list_some(wide, 3));
  }

  void waiver(const Waiver& waiver, std::string_view prefix) {
    line(fmt::format("\n{0}[[expect.waivers]]\n{0}code = {1}\n{0}part = {2}\n{0}reason = {3}", prefix,
                     quoted_as_it_is(waiver.code), quoted_as_it_is(waiver.part),
                     quoted_as_it_is(waiver.reason)));
  }

  bool is_new(const Waiver& waiver) { return waived_.emplace(waiver.code, waiver.part).second; }

  std::vector<Waiver> waivers_to_write() {
    std::vector<Waiver> waivers;
    for (const auto& own : own_.all) {
      if (is_new(own) && std::ranges::count(own_.in_place, own) == 0) waivers.push_back(own);
    }
    for (const auto& unit : units_) {
      for (const auto& needed : unit.inventory.waivers) {
        if (is_new(needed)) waivers.push_back(needed);
      }
    }
    return waivers;
  }

  void suggest_waivers() {
    for (const auto& unit : units_) {
      for (const auto& finding : unit.warnings) {
        const Waiver suggested{
            finding.code, glob_for(finding.part_ids.empty() ? finding.part : finding.part_ids[0]),
            "If this warning is by design, say why here and remove the # from these lines"};
        if (is_new(suggested)) waiver(suggested, "#");
      }
    }
  }

  const std::vector<GoodUnit>& units_;
  const OwnWaivers& own_;
  std::set<std::pair<std::string, std::string>> waived_;  // codes and parts
  double tolerance_;
  ExpectTable table_;
};

}  // namespace

ExpectTable expect_table(const std::vector<GoodUnit>& units, double tolerance_percent,
                         const OwnWaivers& own) {
  if (!std::isfinite(tolerance_percent) || tolerance_percent < 0 || tolerance_percent >= 100) {
    throw InputError(
        fmt::format("the tolerance is {:g}%, and should be from 0 to below 100", tolerance_percent));
  }
  return Writer(units, tolerance_percent, own).write();
}

}  // namespace lanecheck
