// Settings of firmware and kernel that are known to cost bandwidth. lanecheck advises, and changes none.
#include <fmt/core.h>

#include <algorithm>

#include "judge/inquiry.hpp"

namespace lanecheck::judging::configuration_rule {
namespace {

using enum Effect;

constexpr Code node_interleaving{
    "node_interleaving", WARN, "Turn off node interleaving in the firmware, and do not boot with numa=off."};
constexpr Code power_saving{
    "power_saving", note,
    "Choose the performance profile in the firmware and the performance governor in the OS."};
constexpr Code iommu_translated{"iommu_translated", note,
                                "Boot with iommu=pt, unless devices have to be isolated."};
constexpr Code acs_redirect{"acs_redirect", note,
                            "Turn off ACS on these switches, unless devices are passed to virtual machines."};
constexpr Code numa_balancing{"numa_balancing", note,
                              "Set kernel.numa_balancing to 0 where programs place their own memory."};
constexpr Code huge_pages_off{"huge_pages_off", note, "Set transparent huge pages to madvise or always."};
constexpr Code virtual_machine{"virtual_machine", note,
                               "To accept hardware, boot lanecheck on the bare machine."};

void advise_on_power(Inquiry& inquiry) {
  const Configuration& configuration = inquiry.inventory.configuration;
  const bool set_by_run = std::ranges::count(inquiry.report.changes, "governor", &Change::what) > 0;
  std::vector<std::string> savings;
  if (!set_by_run && !configuration.governor.empty() && configuration.governor != "performance") {
    savings.push_back("the governor is " + configuration.governor);
  }
  if (configuration.energy_preference.ends_with("power"))
    savings.push_back("the energy preference is " + configuration.energy_preference);
  if (!configuration.turbo.value_or(true)) savings.emplace_back("turbo is off");
  if (configuration.aspm_policy.starts_with("power"))
    savings.push_back("the ASPM policy is " + configuration.aspm_policy);
  if (!savings.empty())
    inquiry.add(power_saving, machine_part(),
                fmt::format("Power saving may cost speed: {}.", list_some(savings)));
}

void advise_on_acs(Inquiry& inquiry) {
  std::vector<std::string> ports;
  for (const auto& [address, link] : inquiry.links.all()) {
    const bool redirects = link.port != nullptr && link.port->role == PciRole::switch_downstream &&
                           link.port->acs_redirect.value_or(false);
    if (redirects && !link.gpus.empty()) ports.push_back(link.port->address);
  }
  if (ports.empty()) return;
  inquiry.add(acs_redirect, {"Switch ports " + list_some(ports, 4), ports},
              "ACS redirect sends traffic between peers up through the root complex, which slows it.");
}

void examine(Inquiry& inquiry) {
  const Inventory& inventory = inquiry.inventory;
  const Configuration& configuration = inventory.configuration;
  const auto advise = [&](const Code& code, std::string message) {
    inquiry.add(code, machine_part(), std::move(message));
  };

  const auto cpu_nodes =
      std::ranges::count_if(inventory.nodes, [](const Node& node) { return !node.cpus.empty(); });
  if (inventory.system.virtual_machine) {
    advise(virtual_machine,
           "This is a virtual machine: its DIMMs, bridges and error counters are not the host's, and other "
           "guests may take bandwidth.");
  } else if (cpu_nodes == 1 && inventory.cpu.sockets > 1) {
    advise(node_interleaving,
           fmt::format("{} sockets show as one node, so much of all traffic crosses between them.",
                       inventory.cpu.sockets));
  }
  advise_on_power(inquiry);
  advise_on_acs(inquiry);
  if (configuration.iommu == "translated" && !inventory.gpus.empty()) {
    advise(iommu_translated,
           "The IOMMU translates every transfer, which can slow copies and break those between peers.");
  }
  if (configuration.numa_balancing.value_or(false) && inventory.nodes.size() > 1) {
    advise(numa_balancing, "Automatic NUMA balancing is on, and moves pages while programs use them.");
  }
  if (configuration.transparent_huge_pages == "never") {
    advise(huge_pages_off, "Transparent huge pages are off, so TLB misses add to every latency.");
  }
}

}  // namespace

Rule rule() {
  return {examine,
          {&node_interleaving, &power_saving, &iommu_translated, &acs_redirect, &numa_balancing,
           &huge_pages_off, &virtual_machine}};
}

}  // namespace lanecheck::judging::configuration_rule
