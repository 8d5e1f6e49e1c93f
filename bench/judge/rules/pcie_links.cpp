// Links that run below what they should, at any hop above a GPU, a CXL device or a NIC that was tested.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/tests.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/facts/gpu_models.hpp"
#include "judge/rules.hpp"

namespace lanecheck::judging::pcie_links_rule {
namespace {

using enum Effect;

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
    return entry.second.is_loaded() && std::ranges::count(path.links, &uplink) > 0 &&
           path.links[0]->useful_gb_s(path.links[0]->should) > uplink.should.gb_s();
  });
}

const char* who_confirms_width(const Inquiry& inquiry, const LinkState& link) {
  if (link.wanted.width > 0) return "[expect]";
  if (link.slot_width == link.should.width) return "SMBIOS";
  // GPUs that need no power cable are sold for slots of eight lanes too.
  const Part* part = inquiry.parts.at(link.address());
  const auto* model = part != nullptr && part->gpu != nullptr ? facts::find_gpu_model(*part->gpu) : nullptr;
  return model != nullptr && model->watts <= 75 && link.should.width >= 8 ? "its data sheet" : nullptr;
}

std::vector<Complaint> complaints_about(const Inquiry& inquiry, const LinkState& link) {
  const Rate rate = link.running.value_or(link.capable);
  if (link.capable.below(link.should)) {
    return {{&codes::link_below_expected, FAIL,
             fmt::format("The link can do no more than {}, and {} is expected.", link.capable.text(),
                         link.should.text())}};
  }
  if (rate.below(link.should)) {
    return {{&codes::link_degraded, FAIL,
             fmt::format("The link runs at {} and should run at {}.", rate.text(), link.should.text())}};
  }
  if (link.is_uplink() ? !is_bottleneck(inquiry, link)
                       : link.useful_gb_s(link.device_best) <= link.should.gb_s())
    return {};

  std::vector<Complaint> complaints;
  const auto add = [&](const Code& code, const char* confirmed_by) {
    const std::string facts =
        fmt::format("The device can do {}, and its {} gives it {}", link.device_best.text(),
                    link.port != nullptr ? "slot" : "unseen port", link.should.text());
    complaints.push_back(
        confirmed_by != nullptr
            ? Complaint{&code, note, fmt::format("{}, as {} confirms.", facts, confirmed_by)}
            : Complaint{&code, WARN, facts + ". That may be by design, or a firmware setting."});
  };
  if (link.should.width < link.device_best.width) add(codes::slot_narrow, who_confirms_width(inquiry, link));
  if (link.should.speed_gts < link.device_best.speed_gts)
    add(codes::slot_slow, link.wanted.speed_gts > 0 ? "[expect]" : nullptr);
  if (link.is_uplink() && std::ranges::all_of(complaints, [](auto& it) { return it.effect == note; }) &&
      !link.wanted.known()) {
    complaints.push_back(
        {&codes::uplink_narrow, WARN,
         fmt::format("It is {}, which carries less than one device below it can.", link.should.text())});
  }
  return complaints;
}

void report_links(Inquiry& inquiry, const Complaint& complaint, const std::vector<const LinkState*>& links,
                  Subject part) {
  Defect& finding = inquiry.add(*complaint.code, std::move(part), complaint.message);
  set_effect(finding, complaint.effect);
  const LinkState& first = *links[0];
  if (first.port == nullptr && inquiry.inventory.system.virtual_machine && complaint.effect != FAIL) {
    finding.action =
        "The host decides what a guest's card gets. Compare this with what was sold, and ask the host's "
        "operator. If it is right, state the link in [expect].";
  }
  if (first.port != nullptr && links.size() == 1) {
    finding.evidence.push_back(fmt::format("the device can do {}; with port {} the link can do {}",
                                           first.device_best.text(), first.port->address,
                                           first.capable.text()));
  }
  for (const auto* link : links)
    finding.losses.push_back(
        {inquiry.parts.at(link->address()),
         std::min(1.0, link->running.value_or(link->capable).gb_s() / link->should.gb_s())});
}

void examine_rates(Inquiry& inquiry) {
  std::map<std::tuple<std::string_view, Effect, std::string>,
           std::pair<Complaint, std::vector<const LinkState*>>>
      of_gpus;
  for (const auto& [address, link] : inquiry.links.all()) {
    if (!link.is_loaded()) continue;
    for (const Complaint& complaint : complaints_about(inquiry, link)) {
      if (link.is_uplink() || link.gpus.empty()) {
        report_links(inquiry, complaint, {&link}, inquiry.parts.device(address));
      } else {
        of_gpus.try_emplace(complaint.key(), complaint, std::vector<const LinkState*>{})
            .first->second.second.push_back(&link);
      }
    }
  }
  // The same on every GPU is one cause, most likely a firmware setting.
  for (const auto& [key, entry] : of_gpus) {
    const auto& [complaint, links] = entry;
    std::vector<int> gpus;
    for (const auto* link : links) gpus.push_back(link->gpus[0]);
    if (gpus.size() == inquiry.inventory.gpus.size()) {
      report_links(inquiry, complaint, links, inquiry.parts.gpus(gpus));
      continue;
    }
    for (const auto* link : links)
      report_links(inquiry, complaint, {link}, inquiry.parts.device(link->address()));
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
  inquiry.add(codes::payload_small, inquiry.parts.gpus(gpus),
              fmt::format("Packets carry {} bytes, though the whole path supports more. That costs about 8% "
                          "of the bandwidth.",
                          payload));
}

void examine_unseen(Inquiry& inquiry) {
  std::vector<int> hidden;
  std::vector<int> idle;
  for (const auto& gpu : inquiry.inventory.gpus) {
    const Path& path = inquiry.links.path(gpu.pci);
    const bool measured = std::ranges::any_of(inquiry.report.results, [&](const Result& result) {
      return has_figure(result) && result.cell.gpus == std::vector{gpu.index} &&
             test_of(result).fills_its_route();
    });
    if (measured && path.hidden) hidden.push_back(gpu.index);
    if (measured && !path.links.empty() && !path.links[0]->running) idle.push_back(gpu.index);
  }
  if (!hidden.empty()) {
    inquiry.add(codes::link_unseen, inquiry.parts.gpus(hidden),
                "The path up to the root complex cannot be seen, so a narrower hop on it would not show.");
  }
  if (!idle.empty()) {
    inquiry.add(codes::link_unseen, inquiry.parts.gpus(idle),
                "The link's speed and width could not be read under load.");
  }
  for (const auto& device : inquiry.inventory.cxl.devices) {
    if (!inquiry.links.path(device.pci).links.empty()) continue;
    inquiry.add(
        codes::link_unseen, inquiry.parts.device(device.pci),
        device.restricted ? "The link is unknown: a CXL 1.1 device shows none." : "The link is unknown.");
  }
}

}  // namespace

void examine(Inquiry& inquiry) {
  examine_rates(inquiry);
  examine_payloads(inquiry);
  examine_unseen(inquiry);
}

}  // namespace lanecheck::judging::pcie_links_rule
