#include "survey/kernel_command_line.hpp"

#include <algorithm>
#include <array>

#include "core/kernel_parameters.hpp"
#include "core/secrets.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

// The parameters that bear on the test, whose values may be shown. Globs, in lower case and with _ for -.
constexpr std::array parameters_that_bear{
    // CPUs and their scheduling
    "nosmt, maxcpus, nr_cpus, possible_cpus, isolcpus, nohz, nohz_full, rcu_nocbs, rcu_nocb_poll, "
    "irqaffinity, preempt, skew_tick, nmi_watchdog, nowatchdog, nosoftlockup, clearcpuid, split_lock_detect, "
    "clocksource, tsc, nox2apic, noapic, acpi, cgroup_disable, cgroup_enable",
    // Power
    "idle, intel_pstate, amd_pstate, intel_idle.max_cstate, processor.max_cstate, cpuidle.off, "
    "cpuidle.governor, cpufreq.off, cpufreq.default_governor",
    // Mitigations
    "mitigations, pti, nopti, nospectre_v[12], spectre_v2, spectre_v2_user, spectre_bhi, "
    "spec_store_bypass_disable, spec_rstack_overflow, retbleed, l1tf, mds, tsx, tsx_async_abort, "
    "mmio_stale_data, gather_data_sampling, init_on_alloc, init_on_free, nokaslr",
    // Memory and CXL
    "mem, memmap, ras, mce, numa, numa_balancing, transparent_hugepage, hugepages, hugepagesz, "
    "default_hugepagesz, hugetlb_cma, cma, crashkernel, kernelcore, movablecore, movable_node, "
    "memhp_default_state, memory_hotplug.memmap_on_memory, memory_hotplug.online_policy, page_alloc.shuffle, "
    "efi, efi_fake_mem, mem_encrypt, nopat, mce, ghes.disable, hest_disable, dax_hmem.region_idle",
    // The bus
    "iommu, iommu.passthrough, iommu.strict, intel_iommu, amd_iommu, intremap, swiotlb, pci, pcie_aspm, "
    "pcie_aspm.policy, pcie_ports, pcie_port_pm, pcie_acs_override, vfio_pci.ids, pci_stub.ids",
    // Drivers
    "nvidia.nvreg_*, nvidia_drm.modeset, nouveau.modeset, nomodeset, modprobe.blacklist, module_blacklist, "
    "rd.driver.blacklist, module.sig_enforce, lockdown",
    // The console, and words that every command line has
    "console, earlycon, keep_bootcon, earlyprintk, loglevel, quiet, debug, splash, rhgb, ro, rw",
    // Ours, besides the keys of the settings
    "lanecheck.shell, lanecheck.expect.floors.*, lanecheck.expect.ceilings.*",
};

// Only whole names count, so that a misspelt key does not give its value away.
bool is_public_setting(const std::string& name) {
  bool found = false;
  const Settings settings;
  for_each_field(settings, [&](std::string_view table_name, const auto& table) {
    for_each_field(table, [&](std::string_view key, const auto&) {
      const std::string setting = std::string(table_name) + "." + std::string(key);
      found |= name == "lanecheck." + setting && !is_secret_setting(setting);
    });
  });
  return found;
}

bool bears_on_test(const std::string& name) {
  const auto matches = [&](std::string_view glob) { return glob_matches(std::string(glob), name); };
  return is_public_setting(name) || std::ranges::any_of(parameters_that_bear, [&](const char* globs) {
           return std::ranges::any_of(split_names(globs), matches);
         });
}

std::string public_form(const KernelParameter& parameter) {
  std::string name = lower_case(parameter.name);
  std::ranges::replace(name, '-', '_');
  const std::string value = parameter.value.value_or("");
  if (!parameter.quote_left_open && bears_on_test(name)) return redact_urls(parameter.typed);

  // A word that is not plainly NAME=VALUE may be a secret itself, or the rest of one that holds a space.
  const bool is_named =
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string::npos &&
      value.find_first_not_of('=') != std::string::npos;
  if (!is_named) return "...";
  const bool is_our_url = (name == "lanecheck.report.url" || name == "lanecheck.config") &&
                          (value.starts_with("http://") || value.starts_with("https://")) &&
                          value.find_first_of(" \t\r\n") == std::string::npos;
  return parameter.name + "=" + (is_our_url ? redact_urls(value) : "...");
}

}  // namespace

std::string public_command_line(std::string_view command_line) {
  std::vector<std::string> words;
  for (const auto& parameter : kernel_parameters(command_line)) words.push_back(public_form(parameter));
  return join(words, " ");
}

}  // namespace lanecheck
