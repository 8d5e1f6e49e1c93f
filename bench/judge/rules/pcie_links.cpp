// Links that run below what they should, at any hop above a GPU or a CXL device.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/inquiry.hpp"

namespace lanecheck::judging::pcie_links_rule {
namespace {

using enum Effect;

constexpr Code link_degraded{
    "link_degraded", FAIL,
    "Reseat the card, its riser and its cables. Check the slot's speed and bifurcation in the "
    "firmware. If it stays, try the card in another slot."};
constexpr Code below_expected{
    "link_below_expected", FAIL,
    "Move the card to a slot that can do it, change the slot's speed or bifurcation in the "
    "firmware, or correct [expect]."};
constexpr Code slot_narrow{
    "slot_narrow", WARN,
    "Check the slot's bifurcation in the firmware. If it is wired so, state the link's width in [expect]."};
constexpr Code slot_slow{"slot_slow", WARN,
                         "Check the slot's speed in the firmware. If the platform has no more, state the "
                         "link's speed in [expect]."};
constexpr Code payload_small{
    "payload_small", WARN,
    "Set the maximum payload size to Auto in the firmware, or boot with pci=pcie_bus_perf."};
constexpr Code link_unseen{"link_unseen", note,
                           "None. To have the link judged, run on the bare machine, as root."};

struct Complaint {
  const Code* code = nullptr;
  Effect effect = note;
  std::string message;

  auto key() const { return std::tuple(code->name, effect, message); }
};

// A switch whose port is less than it could use costs nothing if the devices below are no faster.
bool is_bottleneck(const Inquiry& inquiry, const LinkState& uplink) {
  return std::ranges::any_of(inquiry.links.all(), [&](const auto& entry) {
    const Path& path = inquiry.links.path(entry.first);
    return std::ranges::count(path.links, &uplink) > 0 && path.links[0]->should.gb_s() > uplink.should.gb_s();
  });
}

std::optional<Complaint> complaint_about(const Inquiry& inquiry, const LinkState& link) {
  const Rate rate = link.running.value_or(link.capable);
  if (link.capable.below(link.should)) {
    return Complaint{&below_expected, FAIL,
                     fmt::format("The link can do no more than {}, and {} is expected.", link.capable.text(),
                                 link.should.text())};
  }
  if (rate.below(link.should)) {
    return Complaint{
        &link_degraded, FAIL,
        fmt::format("The link runs at {} and should run at {}.", rate.text(), link.should.text())};
  }
  if (!link.should.below(link.device_best) || (link.is_uplink() && !is_bottleneck(inquiry, link)))
    return std::nullopt;

  const bool narrow = link.should.width < link.device_best.width;
  const bool narrow_in_doubt = narrow && link.wanted.width == 0 && link.slot_width != link.should.width;
  const bool slow_in_doubt = link.should.speed_gts < link.device_best.speed_gts && link.wanted.speed_gts == 0;
  const std::string facts = fmt::format(
      "The device can do {}, and {} {}", link.device_best.text(),
      link.port != nullptr ? "its slot gives it" : "its unseen port gives it", link.should.text());
  if (narrow_in_doubt || slow_in_doubt) {
    return Complaint{narrow_in_doubt ? &slot_narrow : &slot_slow, WARN,
                     facts + ". That may be by design, or a firmware setting."};
  }
  const bool by_smbios = narrow && link.wanted.width == 0;
  return Complaint{narrow ? &slot_narrow : &slot_slow, note,
                   fmt::format("{}, as {} confirms.", facts, by_smbios ? "SMBIOS" : "[expect]")};
}

void report_links(Inquiry& inquiry, const Complaint& complaint, const std::vector<const LinkState*>& links,
                  Part part) {
  Finding& finding = inquiry.add(*complaint.code, std::move(part), complaint.message);
  set_effect(finding, complaint.effect);
  const LinkState& first = *links[0];
  if (first.port != nullptr && links.size() == 1) {
    finding.evidence.push_back(fmt::format("the device can do {}; with port {} the link can do {}",
                                           first.device_best.text(), first.port->address,
                                           first.capable.text()));
  }
  if (complaint.effect != FAIL) return;  // figures are already judged by what the slot gives
  inquiry.explain(finding, [&](const Shortfall& shortfall) {
    return std::ranges::any_of(links, [&](auto* link) { return shortfall.crosses_link(link->address()); });
  });
}

void examine_rates(Inquiry& inquiry) {
  std::map<std::tuple<std::string_view, Effect, std::string>,
           std::pair<Complaint, std::vector<const LinkState*>>>
      of_gpus;
  for (const auto& [address, link] : inquiry.links.all()) {
    const auto complaint = complaint_about(inquiry, link);
    if (!complaint) continue;
    if (link.is_uplink() || link.gpus.empty()) {
      report_links(inquiry, *complaint, {&link}, inquiry.device(address));
    } else {
      auto& [same, links] = of_gpus[complaint->key()];
      same = *complaint;
      links.push_back(&link);
    }
  }
  // The same on every GPU is one cause, most likely a firmware setting.
  for (const auto& [key, entry] : of_gpus) {
    const auto& [complaint, links] = entry;
    std::vector<int> gpus;
    for (const auto* link : links) gpus.push_back(link->gpus[0]);
    if (gpus.size() == inquiry.inventory.gpus.size()) {
      report_links(inquiry, complaint, links, gpus_part(inquiry.inventory, gpus));
      continue;
    }
    for (const auto* link : links) report_links(inquiry, complaint, {link}, inquiry.device(link->address()));
  }
}

void examine_payloads(Inquiry& inquiry) {
  std::vector<int> gpus;
  int payload = 0;
  for (const auto& gpu : inquiry.inventory.gpus) {
    const auto& links = inquiry.links.path(gpu.pci).links;
    const auto could_do_more = [&](const PciDevice* end) {
      return end != nullptr && end->max_payload_supported.value_or(0) > links[0]->payload;
    };
    if (links.empty() || links[0]->payload >= 256 || !std::ranges::all_of(links, [&](auto* link) {
          return could_do_more(link->device) && could_do_more(link->port);
        })) {
      continue;
    }
    gpus.push_back(gpu.index);
    payload = links[0]->payload;
  }
  if (gpus.empty()) return;
  inquiry.add(payload_small, gpus_part(inquiry.inventory, gpus),
              fmt::format("Packets carry {} bytes, though the whole path supports more. That costs about 8% "
                          "of the bandwidth.",
                          payload));
}

void examine_unseen(Inquiry& inquiry) {
  std::vector<int> hidden;
  std::vector<int> idle;
  for (const auto& gpu : inquiry.inventory.gpus) {
    const Path& path = inquiry.links.path(gpu.pci);
    const bool measured = std::ranges::any_of(inquiry.figures, [&](const Figure& figure) {
      return figure.gpu == &gpu && figure.test->family == Family::host_copy;
    });
    if (measured && path.hidden) hidden.push_back(gpu.index);
    if (measured && !path.links.empty() && !path.links[0]->running) idle.push_back(gpu.index);
  }
  if (!hidden.empty()) {
    inquiry.add(link_unseen, gpus_part(inquiry.inventory, hidden),
                "The path up to the root complex cannot be seen, so a narrower hop on it would not show.");
  }
  if (!idle.empty()) {
    inquiry.add(link_unseen, gpus_part(inquiry.inventory, idle),
                "The link's speed and width could not be read under load.");
  }
  for (const auto& device : inquiry.inventory.cxl.devices) {
    if (!inquiry.links.path(device.pci).links.empty()) continue;
    inquiry.add(
        link_unseen, inquiry.device(device.pci),
        device.restricted ? "The link is unknown: a CXL 1.1 device shows none." : "The link is unknown.");
  }
}

void examine(Inquiry& inquiry) {
  examine_rates(inquiry);
  examine_payloads(inquiry);
  examine_unseen(inquiry);
}

}  // namespace

Rule rule() {
  return {examine, {&link_degraded, &below_expected, &slot_narrow, &slot_slow, &payload_small, &link_unseen}};
}

}  // namespace lanecheck::judging::pcie_links_rule
