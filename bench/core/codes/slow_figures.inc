LANECHECK_SECTION("Slow figures")
LANECHECK_CODE(gpu_slow, WARN, "A slow row: this GPU is slow against memory that is fast for others, and "
    "its link shows no cause.",
    "Swap it with a good GPU: if the slowness follows it, replace it; if not, suspect the slot or the "
    "riser. In a virtual machine, ask about the host.")
LANECHECK_CODE(gpu_memory_slow, WARN, "Copies within the GPU's own memory are slow.",
    "Check that nothing else uses the GPU and that its clocks are not locked; then replace it.")
LANECHECK_CODE(gpu_arithmetic_slow, WARN, "The GPU's matrix arithmetic is slow for the clock that it held, or "
    "beside its siblings.",
    "Check its power limit and temperature, and that its clocks are not locked; then replace it.")
LANECHECK_CODE(nvlink_slow, WARN, "Peer copies over this GPU's NVLinks are slow, though the links are up.",
    "Read the counters with nvidia-smi nvlink -e, and reseat the GPU or its bridges.")
LANECHECK_CODE(nic_slow, WARN, "The NIC moves less than its port's rate and its PCIe route allow, or than "
    "alike NICs do.", "Compare its firmware and settings with a good one's, then swap the two.")
LANECHECK_CODE(cable_slow, WARN, "RDMA to the partner is slow, and no figure puts that down to this machine.",
    "Read the partner's own loopback figures. If they are good, swap the cable, then the switch port; check "
    "the MTU and flow control.")
LANECHECK_CODE(memory_slow, WARN, "A slow column: this memory is slow for GPUs or CPUs that are fast "
    "elsewhere.",
    "Check this memory's DIMMs, and the firmware's memory speed, interleaving and power settings.")
LANECHECK_CODE(cxl_slow, WARN, "A slow column on a CXL device, or on an interleave whose members are fast "
    "alone.", "Check the device's DIMMs, firmware and temperature; swap it with a good one.")
LANECHECK_CODE(uplink_slow, WARN, "Every device below this switch is slow, even alone, and its uplink shows "
    "no cause.", "Reseat the switch board and its cables, and look for other busy devices below it.")
LANECHECK_CODE(cpus_slow, WARN, "This node's CPUs are slow against memory that is fast for others.",
    "Check that nothing else runs on these CPUs, and their cooling and power settings.")
LANECHECK_CODE(socket_link_slow, WARN, "A slow block: paths between these sockets are slow, and local ones "
    "are not.",
    "Check the number, speed and power saving of the UPI or xGMI links in the firmware; then reseat the "
    "CPUs.")
LANECHECK_CODE(all_gpus_slow, WARN, "GPUs that share no switch are all slow, and the memory is not.",
    "Check what they have in common: the IOMMU mode, ASPM, relaxed ordering and the firmware's power "
    "profile.")
LANECHECK_CODE(peers_slow, WARN, "Peer copies over PCIe are slow, and no one GPU is at fault.",
    "Check the IOMMU mode, ACS and relaxed ordering on the ports between the peers.")
LANECHECK_CODE(path_slow, WARN, "These cells are slow, though each of their parts is fast in another cell.",
    "Run these cells again with --only on a quiet machine. If it stays, swap the parts one at a time.")
LANECHECK_CODE(slow_together, WARN, "GPUs that are fast alone are slower together than their shared links "
    "and memory explain.",
    "Check the shared part that is named: a switch's firmware and cables, the socket link's settings, or "
    "the memory's channels.")
LANECHECK_CODE(shared_uplink, note, "GPUs share a switch's uplink, which limits them when all copy at once.",
    "None: the machine is built so.")
