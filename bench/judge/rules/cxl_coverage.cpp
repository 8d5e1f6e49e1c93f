// CXL and dax memory that the battery did not reach.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <array>
#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/coverage.hpp"
#include "judge/rules.hpp"
#include "judge/thresholds.hpp"

namespace lanecheck::judging::cxl_coverage_rule {
namespace {

using enum Effect;

constexpr Bytes decoder_step = 256 * MiB;

// Whether an incident, or a finding of this rule, already says why this memory was not tested.
bool is_accounted_for(const Inquiry& inquiry, const std::string& name) {
  const auto names_it = [&](const std::vector<std::string>& ids) {
    return std::ranges::count(ids, name) > 0;
  };
  return std::ranges::any_of(
             inquiry.defects,
             [&](const Defect& defect) { return defect.untested && names_it(defect.part_ids); }) ||
         std::ranges::any_of(inquiry.report.incidents, [&](const Incident& incident) {
           return incident.kind != IncidentKind::interleave_refused &&
                  incident.kind != IncidentKind::restore_failed &&
                  names_it(inquiry.parts.named(incident.part).ids);
         });
}

// Memory that may be another host's. Gives the devices behind it.
std::set<std::string> report_shared(Inquiry& inquiry) {
  std::set<std::string> names;
  std::set<std::string> devices;
  const auto report = [&](const Sharing& sharing, const std::vector<std::string>& behind,
                          const std::string& what) {
    if (sharing.lifted_by.empty()) return;
    devices.insert(behind.begin(), behind.end());
    if (!names.insert(sharing.lifted_by).second) return;
    auto overwrite = inquiry.report.settings.cxl.overwrite;
    if (std::ranges::count(overwrite, sharing.lifted_by) == 0) overwrite.push_back(sharing.lifted_by);
    Subject part{what, behind};
    part.ids.insert(part.ids.begin(), sharing.lifted_by);
    Defect& finding = inquiry.add(
        codes::memory_left_alone, std::move(part),
        fmt::format(
            "It may be another host's, and was not written: {}. cxl.overwrite = [\"{}\"] lifts this{}.",
            sharing.sign, join(overwrite, "\", \""), inquiry.report.run.prepared ? "" : ", with --prepare"));
    finding.action = "Make sure that no other host uses it. Then add that line, which destroys its data.";
    set_effect(finding, INCOMPLETE);
  };
  for (const auto& dax : inquiry.inventory.dax) report(dax.sharing, dax.devices, dax_name(dax));
  for (const auto& node : inquiry.inventory.nodes) report(node.sharing, node.devices, node_name(node.id));
  for (const auto& device : inquiry.inventory.cxl.devices)
    report(device.sharing, {device.pci}, device.sharing.lifted_by);
  return devices;
}

// Gives the devices behind the volatile memory that it reports.
std::set<std::string> report_left_alone(Inquiry& inquiry, const std::set<std::string>& tested) {
  std::set<std::string> devices = report_shared(inquiry);
  for (const auto& dax : inquiry.inventory.dax) {
    const std::string name = dax_name(dax);
    // System RAM is reported as a node, or by its devices.
    const bool is_ram = dax.mode == DaxMode::system_ram && (dax.online_bytes > 0 || !dax.devices.empty());
    if (is_ram || dax.access != Access::none || dax.bytes == 0 || tested.contains(name) ||
        is_accounted_for(inquiry, name)) {
      continue;
    }
    Subject part{fmt::format("{} ({})", name, dax.name), dax.devices};
    part.ids.insert(part.ids.begin(), name);
    Defect& finding = inquiry.add(
        codes::memory_left_alone, std::move(part),
        fmt::format("{} of {} memory was listed and not tested: {}", format_bytes(dax.bytes),
                    dax.persistent ? "persistent" : "volatile",
                    dax.access_reason.empty() ? "it may hold someone's data" : dax.access_reason));
    if (dax.persistent || cells_were_chosen(inquiry.report)) set_effect(finding, note);
    if (!dax.persistent) devices.insert(dax.devices.begin(), dax.devices.end());
  }
  return devices;
}

// Tested memory that no device is known to back (hmem, CXL 1.1), and so may be some device's. One piece may
// be tested as devdax and then as a node.
double ownerless_bytes(const Parts& parts, const std::set<std::string>& tested) {
  std::array<double, 2> as_node_and_dax{};
  for (const Part& memory : parts.of_kind(PartKind::memory)) {
    const Target& target = *memory.target;
    const bool may_be_cxl = target.kind == MemoryKind::cxl || target.kind == MemoryKind::unknown;
    if (may_be_cxl && target.devices.empty() && target.nodes.size() <= 1 && tested.contains(target.name))
      as_node_and_dax.at(target.dax ? 1 : 0) += static_cast<double>(target.bytes);
  }
  return std::ranges::max(as_node_and_dax);
}

// Takes the device's size from the ownerless memory, if it can be among that.
bool may_be_among(double& ownerless, const CxlDevice& device) {
  const double least = static_cast<double>(device.volatile_bytes) * thresholds::visible_capacity;
  if (device.unconfigured || device.memory_enabled == false || ownerless <= 0 || ownerless < least)
    return false;
  ownerless -= least;
  return true;
}

void examine_offline(Inquiry& inquiry) {
  for (const auto& dax : inquiry.inventory.dax) {
    const auto usable =
        static_cast<double>(dax.bytes - std::min(dax.bytes, inquiry.inventory.cxl.capacity.stranded_bytes));
    if (dax.mode != DaxMode::system_ram || dax.online_bytes == 0 ||
        static_cast<double>(dax.online_bytes) >= usable * thresholds::visible_capacity)
      continue;
    inquiry.add(
        codes::cxl_offline, inquiry.parts.named(dax_name(dax)),
        fmt::format("Only {} of its {} is online.", format_bytes(dax.online_bytes), format_bytes(dax.bytes)));
  }
}

void examine_devices(Inquiry& inquiry) {
  const Report& report = inquiry.report;
  const auto tested = memory_reached(report);
  const auto set_aside = report_left_alone(inquiry, tested);
  double ownerless = ownerless_bytes(inquiry.parts, tested);
  for (const auto& device : inquiry.inventory.cxl.devices) {
    const bool listed = std::ranges::any_of(inquiry.inventory.dax, [&](const DaxDevice& dax) {
      return dax.persistent && std::ranges::count(dax.devices, device.pci) > 0;
    });
    if (device.persistent_bytes > 0 && !listed) {
      set_effect(inquiry.add(codes::memory_left_alone, inquiry.parts.device(device.pci),
                             fmt::format("{} of persistent capacity was listed and not tested.",
                                         format_bytes(device.persistent_bytes))),
                 note);
    }
    const bool persistent_only = device.volatile_bytes == 0 && device.persistent_bytes > 0;
    if (persistent_only || set_aside.contains(device.pci) || is_accounted_for(inquiry, device.pci)) continue;
    if (tested.contains(device.pci)) {
      if (device.mapped_bytes > 0 &&
          device.volatile_bytes - std::min(device.volatile_bytes, device.mapped_bytes) >= decoder_step) {
        inquiry.add(codes::cxl_unmapped, inquiry.parts.device(device.pci),
                    fmt::format("Only {} of its {} is mapped.", format_bytes(device.mapped_bytes),
                                format_bytes(device.volatile_bytes)));
      }
    } else if (std::ranges::count(report.incidents, IncidentKind::bad_settings, &Incident::kind) > 0) {
      inquiry
          .add(codes::cxl_untested, inquiry.parts.device(device.pci),
               "It was left alone, since the settings have a mistake.")
          .action = "Correct the settings and run again.";
    } else if (!may_be_among(ownerless, device)) {
      const bool hands_off = report.settings.cxl.hands_off;
      Defect& finding = inquiry.add(
          codes::cxl_untested, inquiry.parts.device(device.pci),
          fmt::format("None of its memory was tested{}.",
                      hands_off
                          ? ", since cxl.hands_off is set"
                          : (report.run.prepared ? "" : ", since the run was not allowed to configure it")));
      if (device.memory_enabled == false && device.restricted) {
        finding.message = "None of its memory was tested, since firmware did not enable it.";
        finding.action =
            "Turn on CXL memory for its slot in the firmware, and check that the firmware supports the "
            "device.";
      }
      if (hands_off) set_effect(finding, WARN);
      if (cells_were_chosen(report)) set_effect(finding, note);
    }
  }
}

}  // namespace

void examine(Inquiry& inquiry) {
  examine_devices(inquiry);
  examine_offline(inquiry);
  const Subject cxl{"CXL memory", {"cxl"}};
  const CapacityAccount& account = inquiry.inventory.cxl.capacity;
  if (account.unclaimed_bytes >= decoder_step) {
    Defect& finding =
        inquiry.add(codes::cxl_unclaimed, cxl,
                    fmt::format("No driver claimed {} of Soft Reserved memory, so it was not tested.",
                                format_bytes(account.unclaimed_bytes)));
    if (std::ranges::any_of(inquiry.inventory.cxl.devices, [](auto& it) { return !it.sharing.sign.empty(); }))
      finding.action =
          "Update the firmware. Do not boot the fallback entry: it may be another host's memory.";
  }
  if (account.stranded_bytes > 0) {
    inquiry.add(codes::cxl_stranded, cxl,
                fmt::format("{} of {} cannot be onlined, for want of alignment to memory blocks.",
                            format_bytes(account.stranded_bytes), format_bytes(account.mapped_bytes)));
  }
  const auto onlined = [](const Change& change) {
    return change.what == "dax_mode" && change.after.starts_with("system");
  };
  if (std::ranges::any_of(inquiry.report.changes, onlined)) {
    inquiry.add(codes::cxl_non_movable, cxl,
                "It was onlined as non-movable, so that GPUs can pin it. Production may differ: most systems "
                "online it as movable, and there pinning moves the pages to DRAM.");
  }
}

}  // namespace lanecheck::judging::cxl_coverage_rule
