LANECHECK_SECTION("CXL")
LANECHECK_CODE(cxl_poison, FAIL, "The device's poison list is not empty.",
    "Replace the device, or the DIMM behind it that holds this address.")
LANECHECK_CODE(cxl_event, WARN, "The device logged events. FAIL for the failure and fatal logs and "
    "uncorrectable errors; a note for informational ones not about its media.",
    "Give the event records to the device's vendor. Replace a device that logs failures.")
LANECHECK_CODE(cxl_alarm, WARN, "The device raises an alarm, is hot or worn, or corrected errors during the "
    "run. FAIL where it asks for replacement or reports a critical state or lost data.",
    "Check the device's cooling, and read its state with cxl list --health.")
LANECHECK_CODE(cxl_untested, INCOMPLETE, "No cell reached this device's volatile memory. WARN under "
    "`cxl.hands_off`; a note with `--only`.", "Run as root with --prepare, or boot the lanecheck image.")
LANECHECK_CODE(memory_left_alone, WARN, "A dax device that may hold someone's data was listed and not "
    "tested. A note for persistent memory, and with `--only`. INCOMPLETE where something suggests that "
    "[another host uses it](cxl.md#memory-that-may-be-another-hosts).",
    "To test it, set cxl.read_existing (reads only), or name it in cxl.overwrite (destroys its data).")
LANECHECK_CODE(cxl_unclaimed, INCOMPLETE, "Firmware set memory aside as Soft Reserved, and no driver took "
    "it.", "Boot with efi=nosoftreserve (the menu's fallback entry), and update the firmware.")
LANECHECK_CODE(cxl_unmapped, WARN, "Part of a device's volatile capacity is in no region.",
    "Check that the firmware's CXL windows are as large as the devices.")
LANECHECK_CODE(cxl_offline, WARN, "Part of the memory that is mapped as system RAM is offline.",
    "Online it with daxctl online-memory --no-movable, and read the kernel log for why it was left.",
    .shown_by_inventory = true)
LANECHECK_CODE(cxl_stranded, note, "Part of the mapped memory cannot be onlined, since it does not fill an "
    "aligned memory block.", "None. Firmware that aligns its CXL windows to the memory block size avoids it.")
LANECHECK_CODE(cxl_non_movable, note, "The run onlined CXL memory as non-movable, which most installed "
    "systems do not.",
    "If production onlines this memory as movable, do not expect GPUs to pin buffers on it.")
