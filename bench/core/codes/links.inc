LANECHECK_SECTION("Links")
LANECHECK_CODE(link_degraded, FAIL, "A link runs below what both its ends can do. WARN where no test loads "
    "it, as for a NIC or a drive; a note where that costs little or may be power saving.",
    "Reseat the card, its riser and its cables. Check the slot's speed and bifurcation in the firmware. If "
    "it stays, try the card in another slot.")
LANECHECK_CODE(link_below_expected, FAIL, "The two ends of a link cannot do the speed or width that "
    "`[expect]` states.",
    "Move the card to a slot that can do it, change the slot's speed or bifurcation in the firmware, or "
    "correct [expect].", .shown_by_inventory = true)
LANECHECK_CODE(slot_narrow, WARN, "The slot has fewer lanes than the device. A note where SMBIOS or "
    "`[expect]` confirms the width, and for a NIC, a drive or a low-power GPU.",
    "Check the slot's bifurcation in the firmware. If it is wired so, state the link's width in [expect].")
LANECHECK_CODE(slot_slow, WARN, "The slot is of an older PCIe generation than the device. A note where "
    "`[expect]` confirms the speed.",
    "Check the slot's speed in the firmware. If the platform has no more, state the link's speed in "
    "[expect].")
LANECHECK_CODE(uplink_narrow, WARN, "A switch's or a chipset's uplink carries less than one device below it.",
    "Move the card to a slot with a way of its own to the CPU. If the machine is meant so, waive this.",
    .shown_by_inventory = true)
LANECHECK_CODE(payload_small, WARN, "The maximum payload size is under 256 bytes, though the whole path "
    "supports more.", "Set the maximum payload size to Auto in the firmware, or boot with pci=pcie_bus_perf.",
    .shown_by_inventory = true)
LANECHECK_CODE(link_unseen, note, "A link, or the path above it, cannot be seen: a virtual machine, or a "
    "CXL 1.1 device. Unknown is not degraded.",
    "None. To have the link judged, run on the bare machine, as root.")
