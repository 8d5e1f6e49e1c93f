LANECHECK_SECTION("The run")
LANECHECK_CODE(bad_settings, INCOMPLETE, "A settings file or the kernel command line has a mistake. The "
    "image goes on with its defaults, and leaves CXL memory alone.",
    "Correct the settings and run again.", .waivable = false)
LANECHECK_CODE(run_interrupted, INCOMPLETE, "A signal stopped the run before its last cell.",
    "Run again, and let it finish.", .waivable = false)
LANECHECK_CODE(run_deadline, INCOMPLETE, "The whole run reached its deadline.",
    "Look for cells that timed out. If there are none, raise run.deadline.", .waivable = false)
LANECHECK_CODE(run_cut_short, INCOMPLETE, "The machine reset or lost power, and this report was rebuilt "
    "from the journal. The part is the cell that was running.",
    "Read the BMC's event log for a machine check or a power fault, and run again. If it stops at the same "
    "cell, suspect that cell's parts.", .waivable = false)
LANECHECK_CODE(nothing_measured, INCOMPLETE, "No cell gave a figure.",
    "Remove the cause that the other findings name, and run again.", .waivable = false)
LANECHECK_CODE(run_partial, note, "`--only` chose among the cells, or the profile reaches only some of the "
    "usable parts. It names those left out.",
    "Before accepting the machine, run a profile that reaches every part, without --only.", .waivable = false)
LANECHECK_CODE(run_disturbed, INCOMPLETE, "Cells fell short or hung while another process, a cpuset or a "
    "CPU quota had part of the machine. So too where another process worked on a GPU. Otherwise a note.",
    "Stop the other load, or lift the cpuset or the CPU quota, and run again.", .waivable = false)
LANECHECK_CODE(retest_failed, FAIL, "A re-test did not find the fault fixed, and no other finding is a FAIL: a "
    "figure is short of its earlier limit, a warning stands, or the part is gone.",
    "Do what the earlier report says, and re-test that report again.", .waivable = false)
LANECHECK_CODE(retest_inconclusive, INCOMPLETE, "A re-test could not test the fault, found no sign of a repair, "
    "or found fewer parts than before.",
    "Do what the message says, and re-test the earlier report again.", .waivable = false)
LANECHECK_CODE(verdict_mismatch, WARN, "The verdict in a saved report is not what its findings and cells "
    "give. The worse one stands.",
    "Get the original report, or run `lanecheck judge` on this one.", .waivable = false)
LANECHECK_CODE(report_not_understood, INCOMPLETE, "A saved report holds a value that this version does not "
    "know.", "Read it with the version of lanecheck that wrote it, or a later one.", .waivable = false)
LANECHECK_CODE(governor_failed, WARN, "The performance governor could not be set, so figures may be low.",
    "Choose the performance profile in the firmware, or give the OS control of frequency.")
LANECHECK_CODE(cxl_region_failed, INCOMPLETE, "No region could be made on these CXL devices. The message "
    "has the tool's own words.",
    "Check that the firmware enables CXL and gives these devices a memory window.")
LANECHECK_CODE(cxl_interleave_refused, WARN, "The kernel refused an interleave, and the devices were used "
    "one by one.", "Check the firmware's CXL interleave options, or change the [cxl] settings.")
LANECHECK_CODE(cxl_devdax_failed, INCOMPLETE, "A region or an hmem range could not be opened as devdax.",
    "Check that the dax_cxl and device_dax modules load, and that the memory is not online.")
LANECHECK_CODE(cxl_online_failed, INCOMPLETE, "CXL memory could not be brought online as a node.",
    "Check that the kmem module loads, and boot with memhp_default_state=offline.")
LANECHECK_CODE(cxl_tool_failed, INCOMPLETE, "`cxl` or `daxctl` is missing, failed or hung.",
    "Check that cxl and daxctl are installed and work, and read the kernel log.")
LANECHECK_CODE(not_restored, WARN, "`--prepare` changed something on an installed system that it could not "
    "undo.", "Undo it by hand, or reboot.")
LANECHECK_CODE(stick_problem, note, "The USB stick is absent, full or read-only, or there are two. This "
    "says nothing of the server.", "Take the report from the console or the server; check the stick.")
LANECHECK_CODE(network_problem, note, "The network did not come up, or the server did not answer.",
    "Check the cable, DHCP and the server's address.")
LANECHECK_CODE(clock_set, note, "The clock was earlier than the image, so the image took the time from the "
    "site's servers, for this boot only.", "Set the clock in the firmware, and check the board's battery.")
