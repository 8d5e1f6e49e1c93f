#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "core/codes.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/as_built.hpp"
#include "judge/capacity/capacity.hpp"
#include "judge/dimms.hpp"
#include "judge/figure.hpp"
#include "judge/judge.hpp"
#include "judge/known_good/known_good.hpp"

namespace lanecheck {
namespace {

using namespace judging;

std::optional<std::string> if_given(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// What every one of the parts says, if they agree.
template <class Item, class Read, class Value = std::decay_t<std::invoke_result_t<Read, const Item&>>>
Value shared_by(const std::vector<Item>& items, Read read) {
  const auto differs = std::ranges::adjacent_find(items, std::not_equal_to{}, read);
  return items.empty() || differs != items.end() ? Value() : std::invoke(read, items[0]);
}

// None if a DIMM does not give its own.
std::vector<std::string> part_numbers_of(const Population& dimms) {
  std::set<std::string> numbers;
  for (const Dimm* dimm : dimms.slots) {
    if (dimm->bytes > 0) numbers.insert(part_number_of(*dimm));
  }
  if (numbers.contains("")) return {};
  return {numbers.begin(), numbers.end()};
}

// What fell short in a unit, waived or not. Nothing is taken from it.
class Shortcomings {
 public:
  explicit Shortcomings(const Report& report) {
    for (const auto& finding : report.findings) {
      if (finding.severity == Severity::info && finding.waiver.empty()) continue;
      names_.insert(finding.code);
      names_.insert(finding.part_ids.begin(), finding.part_ids.end());
    }
  }

  // A finding's code, or the id of a part.
  bool has(std::string_view name) const { return names_.contains(name); }

  bool taint(const Inventory& inventory, const Figure& figure) const {
    const auto fell_short = [&](const Part* part) {
      const bool is_dram = part->target != nullptr && part->target->kind == MemoryKind::dram;
      return has(part->ids[0]) ||
             (is_dram && (has("dimms") || has(codes::node_interleaving.name) || has(part->ids.back())));
    };
    return figure.result->judgement > Judgement::pass ||
           !disturbances_of(inventory, *figure.result).empty() ||
           std::ranges::any_of(figure.flows,
                               [&](const Flow& flow) { return std::ranges::any_of(flow.route, fell_short); });
  }

 private:
  std::set<std::string, std::less<>> names_;
};

template <class Number>
Number if_same(Number a, Number b) {
  return a == b ? a : 0;
}

// A link key accepts that much at every hop, so it is given only where all have it. Zero otherwise.
template <class Device>
Rate common_rate(const Links& links, const Shortcomings& shortcomings, const std::vector<Device>& devices) {
  std::optional<Rate> common;
  for (const auto& device : devices) {
    const Path& path = links.path(device.pci);
    if (path.links.empty()) return {};
    for (const LinkState* link : path.links) {
      const Rate rate = link->running.value_or(link->should);
      if (shortcomings.has(link->address()) && rate.below(link->device_best)) return {};
      if (link != path.links[0] && link != path.narrowest()) continue;
      common = Rate{if_same(common.value_or(rate).speed_gts, rate.speed_gts),
                    if_same(common.value_or(rate).width, rate.width)};
    }
  }
  if (common && !format_link(common->speed_gts, 0).starts_with("Gen")) common->speed_gts = 0;
  return common.value_or(Rate{});
}

void describe_gpus(const Inventory& inventory, const Links& links, const Shortcomings& shortcomings,
                   ExpectSettings& expect) {
  const bool all_there = !shortcomings.has(codes::gpu_missing.name);
  if (all_there) expect.gpus = static_cast<int>(inventory.gpus.size());
  if (inventory.gpus.empty()) return;
  std::vector<std::string> labels;
  std::vector<int> nvlinks;
  for (const auto& gpu : inventory.gpus) {
    const PciDevice* device = find_pci(inventory, gpu.pci);
    labels.push_back(device != nullptr && device->slot == printable(device->slot) ? device->slot : "");
    nvlinks.push_back(nvlinks_up(gpu));
  }
  // A label is the same in every chassis; an address moves when other cards do.
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const bool is_distinct = !labels[i].empty() && std::ranges::count(labels, labels[i]) == 1;
    if (all_there && !inventory.system.virtual_machine)
      expect.gpu_slots.push_back(is_distinct ? labels[i] : inventory.gpus[i].pci);
  }
  expect.gpu_model = if_given(shared_by(inventory.gpus, &Gpu::model));
  expect.gpu_vbios = if_given(shared_by(inventory.gpus, &Gpu::vbios));
  expect.gpu_ecc = shared_by(inventory.gpus, &Gpu::ecc_enabled);
  if (!shortcomings.has(codes::gpu_power_limit.name))
    expect.gpu_power_limit = shared_by(inventory.gpus, power_limit_of);
  expect.gpu_memory =
      if_positive(std::ranges::min_element(inventory.gpus, {}, &Gpu::memory_bytes)->memory_bytes);
  const Rate rate = common_rate(links, shortcomings, inventory.gpus);
  expect.gpu_link_speed = if_positive(rate.speed_gts);
  expect.gpu_link_width = if_positive(rate.width);
  const bool links_were_seen =
      !inventory.driver.fabric.nvlink_off && std::ranges::none_of(inventory.gpus, &Gpu::nvlinks_unknown);
  if (links_were_seen && !shortcomings.has(codes::nvlink_down.name) &&
      std::ranges::min(nvlinks) == std::ranges::max(nvlinks))
    expect.nvlinks = nvlinks[0];
  expect.driver_version = if_given(inventory.driver.version);
}

ExpectSettings describe_inventory(const Parts& parts, const Shortcomings& shortcomings) {
  const Report& report = parts.report;
  const Links& links = parts.links;
  const Inventory& inventory = report.inventory;
  const Dram dram(inventory);
  const Population& dimms = dram.all;
  const Rate cxl_rate = common_rate(links, shortcomings, inventory.cxl.devices);
  ExpectSettings expect{.product = if_given(inventory.system.product),
                        .profile = whole_profile(report),
                        .sockets = if_positive(inventory.cpu.sockets),
                        .cores = if_positive(inventory.cpu.cores),
                        .cpu_model = if_given(inventory.cpu.model),
                        .bios_version = if_given(inventory.system.bios_version),
                        .dram_size = if_positive(dimms.filled > 0 ? dimms.bytes : visible_dram(inventory)),
                        .dimms = if_positive(dimms.filled),
                        .dimm_speed = if_positive(dimms.slowest_mts),
                        .dimm_parts = part_numbers_of(dimms),
                        .nics = count_cards(parts, PartKind::nic),
                        .drives = count_cards(parts, PartKind::drive),
                        .cxl_devices = static_cast<int>(inventory.cxl.devices.size()),
                        .cxl_size = if_positive(inventory.cxl.capacity.advertised_bytes),
                        .cxl_firmware = if_given(shared_by(inventory.cxl.devices, &CxlDevice::firmware)),
                        .cxl_link_speed = if_positive(cxl_rate.speed_gts),
                        .cxl_link_width = if_positive(cxl_rate.width)};
  describe_gpus(inventory, links, shortcomings, expect);
  if (shortcomings.has(codes::dimms_slow.name)) expect.dimm_speed.reset();
  if (shortcomings.has(codes::dimms_uneven.name) || shortcomings.has(codes::node_without_memory.name)) {
    expect.dimms.reset();
    expect.dram_size.reset();
  }
  for_each_field(expect, [&](std::string_view key, auto& value) {
    if (shortcomings.has("expect." + std::string(key))) value = {};
  });
  for (const auto& waiver : report.settings.expect.waivers) {
    const auto used = [&](const Finding& finding) {
      return finding.code == waiver.code && !finding.waiver.empty();
    };
    if (std::ranges::any_of(report.findings, used)) expect.waivers.push_back(waiver);
  }
  return expect;
}

}  // namespace

GoodUnit good_unit(Report report, std::string name) {
  judge(report);
  const auto grave = std::ranges::find_if(report.findings, [](const Finding& finding) {
    return finding.severity == Severity::fail || finding.untested;
  });
  if (grave != report.findings.end()) {
    throw InputError(
        printable(fmt::format("{} is not a known-good unit: its verdict is {} ({}: {}). If you accept that, "
                              "waive it with `lanecheck judge --config FILE --out DIR` first",
                              name, name_of(report.verdict), grave->code, grave->part)));
  }

  const Parts parts(report);
  const Shortcomings shortcomings(report);
  GoodUnit unit{
      .name = std::move(name), .run = report.run, .inventory = describe_inventory(parts, shortcomings)};
  for (const auto& finding : report.findings) {
    if (finding.severity == Severity::warn) unit.warnings.push_back(finding);
  }
  for (const auto& result : report.results) {
    if (!has_figure(result)) unit.lacks_figures = true;
  }
  if (!report.run.speed_floors) return unit;
  for (const auto& figure : collect_figures(parts)) {
    if (!figure.test.is_plain() || !figure.possible() || runs_in_software(figure)) continue;
    if (shortcomings.taint(report.inventory, figure)) {
      unit.left_out.push_back(figure.cell().id);
    } else {
      unit.figures.push_back({figure.cell(), figure.value, figure.is_latency(), figure.flow().from_node});
    }
  }
  return unit;
}

}  // namespace lanecheck
