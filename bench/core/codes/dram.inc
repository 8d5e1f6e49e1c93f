LANECHECK_SECTION("DRAM")
LANECHECK_CODE(dimms_uneven, WARN, "One socket has fewer DIMMs, channels or bytes than another, or an odd "
    "number that its CPU cannot interleave, or sizes are mixed. The part names the empty slots.",
    "Fill the same slots on every socket with alike DIMMs. If a slot named empty holds one, reseat or "
    "replace it.", .shown_by_inventory = true)
LANECHECK_CODE(dimms_slow, WARN, "Some DIMMs run slower than others. A note where all run alike, below "
    "their rating.", "Check the memory speed in the firmware, and that all DIMMs are of one type.",
    .shown_by_inventory = true)
LANECHECK_CODE(channels_empty, note, "Some memory channels hold no DIMM, alike on every socket. WARN where "
    "under a third do, unless `[expect]` gives `dimms`.",
    "Fill every channel for the full bandwidth.", .shown_by_inventory = true)
LANECHECK_CODE(node_without_memory, WARN, "A NUMA node has CPUs and no memory.",
    "Fill this node's channels, or choose fewer NUMA nodes for each socket in the firmware.",
    .shown_by_inventory = true)
LANECHECK_CODE(dram_hidden, WARN, "The system sees less DRAM than a socket's DIMMs hold, by about a DIMM "
    "or more.",
    "Look in the BMC's event log for a DIMM that was mapped out, and in the firmware for mirroring or "
    "sparing.", .shown_by_inventory = true)
