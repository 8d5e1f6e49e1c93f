// The inventory and the profile against [expect]. GPUs that are missing, links and NVLinks have rules of
// their own.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/as_built.hpp"
#include "judge/dimms.hpp"
#include "judge/expect_comparison.hpp"
#include "judge/rules.hpp"
#include "judge/thresholds.hpp"

namespace lanecheck::judging::expected_inventory_rule {
namespace {

void compare_dram(const Inquiry& inquiry, ExpectComparison& compare) {
  const ExpectSettings& expect = inquiry.expect;
  const Population& dimms = inquiry.dram.all;
  const bool listed = dimms.filled > 0;
  compare.size(the_machine(), "dram_size", expect.dram_size,
               listed ? dimms.bytes : visible_dram(inquiry.inventory),
               listed ? 1 : thresholds::visible_capacity);

  Defect* miscounted = compare.count(the_machine(), "dimms", expect.dimms,
                                     listed ? std::optional(dimms.filled) : std::nullopt);
  std::vector<std::string> empty;
  std::vector<std::string> slow;
  for (const Dimm* dimm : dimms.slots) {
    if (dimm->bytes == 0) empty.push_back(dimm_name(inquiry.inventory, *dimm));
    if (dimm->bytes > 0 && dimm->speed_mts < expect.dimm_speed.value_or(0))
      slow.push_back(dimm_name(inquiry.inventory, *dimm));
  }
  if (miscounted != nullptr && !empty.empty())
    miscounted->evidence.push_back("empty: " + list_some(empty, 24));
  if (expect.dimm_speed && !listed) compare.unknown("dimm_speed");
  if (expect.dimm_speed && !slow.empty()) {
    compare.differs(codes::inventory_mismatch, {list_some(slow), slow}, "dimm_speed",
                    fmt::format("{} MT/s", *expect.dimm_speed), fmt::format("{} MT/s", dimms.slowest_mts));
  }
}

void compare_dimm_parts(const Inquiry& inquiry, ExpectComparison& compare) {
  const auto& wanted = inquiry.expect.dimm_parts;
  if (wanted.empty()) return;
  if (inquiry.dram.all.filled == 0) compare.unknown("dimm_parts");
  std::map<std::string, std::vector<std::string>> others;  // their slots, by part number
  for (const Dimm* dimm : inquiry.dram.all.slots) {
    if (dimm->bytes == 0) continue;
    const std::string number = part_number_of(*dimm);
    if (number.empty()) {
      compare.unknown("dimm_parts");
    } else if (std::ranges::none_of(wanted, [&](auto& pattern) { return meets_pattern(pattern, number); })) {
      others[number].push_back(dimm_name(inquiry.inventory, *dimm));
    }
  }
  for (const auto& [number, slots] : others)
    compare.differs(codes::inventory_mismatch, {list_some(slots), slots}, "dimm_parts", join(wanted, " or "),
                    number);
}

void compare_cards(const Inquiry& inquiry, ExpectComparison& compare, PartKind kind, std::string_view key,
                   std::optional<int> wanted) {
  Defect* miscounted = compare.count(the_machine(), key, wanted, count_cards(inquiry.parts, kind));
  if (miscounted == nullptr) return;
  const auto found = transformed(inquiry.parts.of_kind(kind), [](const Part& card) { return card.label; });
  if (!found.empty()) miscounted->evidence.push_back("found: " + list_some(found, 24));
}

void compare_gpu_settings(const Inquiry& inquiry, ExpectComparison& compare) {
  const auto each = [&](std::string_view key, const auto& wanted, auto value_of, auto text_of) {
    if (!wanted) return;
    std::map<std::string, std::vector<int>> others;
    for (const auto& gpu : inquiry.inventory.gpus) {
      if (gpu.state != GpuState::ready) continue;
      const auto found = value_of(gpu);
      if (!found) compare.unknown(key);
      if (found && found != wanted) others[text_of(*found)].push_back(gpu.index);
    }
    for (const auto& [found, gpus] : others)
      compare.differs(codes::inventory_mismatch, inquiry.parts.gpus(gpus), key, text_of(*wanted), found);
  };
  each(
      "gpu_ecc", inquiry.expect.gpu_ecc, [](const Gpu& gpu) { return gpu.ecc_enabled; },
      [](bool on) { return on ? "on" : "off"; });
  each("gpu_power_limit", inquiry.expect.gpu_power_limit, power_limit_of,
       [](int watts) { return fmt::format("{} W", watts); });
}

void compare_gpus(const Inquiry& inquiry, ExpectComparison& compare) {
  const Inventory& inventory = inquiry.inventory;
  const ExpectSettings& expect = inquiry.expect;
  const auto found = static_cast<int>(inventory.gpus.size());
  if (expect.gpus < found) compare.count(the_machine(), "gpus", expect.gpus, found);

  // GPUs that are alike differ from [expect] alike, and get one finding.
  std::map<std::tuple<std::string, std::string, Bytes>, std::vector<int>> kinds;
  for (const auto& gpu : inventory.gpus) {
    if (gpu.state == GpuState::ready) kinds[{gpu.model, gpu.vbios, gpu.memory_bytes}].push_back(gpu.index);
  }
  for (const auto& [kind, gpus] : kinds) {
    const auto& [model, vbios, bytes] = kind;
    const Subject part = inquiry.parts.gpus(gpus);
    compare.text(codes::inventory_mismatch, part, "gpu_model", expect.gpu_model, model);
    compare.text(codes::version_mismatch, part, "gpu_vbios", expect.gpu_vbios, vbios);
    if (bytes > 0) compare.size(part, "gpu_memory", expect.gpu_memory, bytes, thresholds::visible_capacity);
    if (bytes == 0 && expect.gpu_memory) compare.unknown("gpu_memory");
  }
  if (!kinds.empty()) {
    compare.text(codes::version_mismatch, {"The NVIDIA driver", {"driver"}}, "driver_version",
                 expect.driver_version, inventory.driver.version);
  }
  for (const auto& gpu : inventory.gpus) {
    if (!inquiry.links.path(gpu.pci).links.empty()) continue;
    if (expect.gpu_link_speed) compare.unknown("gpu_link_speed");
    if (expect.gpu_link_width) compare.unknown("gpu_link_width");
  }
}

void compare_cxl(const Inquiry& inquiry, ExpectComparison& compare) {
  const Cxl& cxl = inquiry.inventory.cxl;
  const ExpectSettings& expect = inquiry.expect;
  compare.count(the_machine(), "cxl_devices", expect.cxl_devices, static_cast<int>(cxl.devices.size()));
  compare.size(the_machine(), "cxl_size", expect.cxl_size, cxl.capacity.advertised_bytes,
               thresholds::visible_capacity);
  for (const auto& device : cxl.devices) {
    compare.text(codes::version_mismatch, inquiry.parts.device(device.pci), "cxl_firmware",
                 expect.cxl_firmware, device.firmware);
    if (!inquiry.links.path(device.pci).links.empty()) continue;
    if (expect.cxl_link_speed) compare.unknown("cxl_link_speed");
    if (expect.cxl_link_width) compare.unknown("cxl_link_width");
  }
}

void compare_profile(Inquiry& inquiry) {
  const auto& wanted = inquiry.expect.profile;
  if (!wanted || is_profile(whole_profile(inquiry.report), *wanted)) return;
  inquiry.add(
      codes::profile_mismatch, {the_run().label, {"run", "expect.profile"}},
      fmt::format("The whole {} profile is expected, and this run was {} {} profile.", *wanted,
                  cells_were_chosen(inquiry.report) ? "part of the" : "of the", inquiry.report.run.profile));
}

}  // namespace

void examine(Inquiry& inquiry) {
  const Inventory& inventory = inquiry.inventory;
  const ExpectSettings& expect = inquiry.expect;
  ExpectComparison compare(inquiry);
  compare.text(codes::inventory_mismatch, the_machine(), "product", expect.product, inventory.system.product);
  compare.count(the_machine(), "sockets", expect.sockets, if_positive(inventory.cpu.sockets));
  compare.count({"The CPUs", {"cpu"}}, "cores", expect.cores, if_positive(inventory.cpu.cores));
  compare.text(codes::inventory_mismatch, {"The CPUs", {"cpu"}}, "cpu_model", expect.cpu_model,
               inventory.cpu.model);
  compare.text(codes::version_mismatch, {"The BIOS", {"bios"}}, "bios_version", expect.bios_version,
               inventory.system.bios_version);
  compare_dram(inquiry, compare);
  compare_dimm_parts(inquiry, compare);
  compare_cards(inquiry, compare, PartKind::nic, "nics", expect.nics);
  compare_cards(inquiry, compare, PartKind::drive, "drives", expect.drives);
  compare_gpus(inquiry, compare);
  compare_gpu_settings(inquiry, compare);
  compare_cxl(inquiry, compare);
  compare_profile(inquiry);
}

}  // namespace lanecheck::judging::expected_inventory_rule
