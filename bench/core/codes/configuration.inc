LANECHECK_SECTION("Configuration")
LANECHECK_CODE(node_interleaving, WARN, "Several sockets show as one NUMA node.",
    "Turn off node interleaving in the firmware, and do not boot with numa=off.", .shown_by_inventory = true)
LANECHECK_CODE(power_saving, note, "The governor, energy preference, turbo or ASPM is set to save power.",
    "Choose the performance profile in the firmware and the performance governor in the OS.")
LANECHECK_CODE(iommu_translated, note, "The IOMMU translates the addresses of every transfer.",
    "Boot with iommu=pt, unless devices have to be isolated.")
LANECHECK_CODE(acs_redirect, note, "Switch ports above GPUs send peer traffic through the root complex.",
    "Turn off ACS on these switches, unless devices are passed to virtual machines.")
LANECHECK_CODE(acs_turned_off, note, "The kernel was told to turn ACS redirect off, as the image's is, and "
    "GPUs sit behind switches.",
    "For the same peer figures on the installed system, turn ACS or the IOMMU off there too.")
LANECHECK_CODE(numa_balancing, note, "Automatic NUMA balancing is on.",
    "Set kernel.numa_balancing to 0 where programs place their own memory.")
LANECHECK_CODE(huge_pages_off, note, "Transparent huge pages are turned off.",
    "Set transparent huge pages to madvise or always.")
LANECHECK_CODE(model_unknown, note, "A CPU or GPU is not in lanecheck's tables, so what it is built with "
    "cannot be checked, and its floors are loose.",
    "State its counts in [expect], and take floors from known-good machines.")
LANECHECK_CODE(virtual_machine, note, "The run was made in a virtual machine.",
    "To accept hardware, boot lanecheck on the bare machine.")
