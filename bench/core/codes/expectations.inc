LANECHECK_SECTION("Expectations")
LANECHECK_CODE(inventory_mismatch, FAIL, "A count, model, capacity, DIMM speed or GPU setting is not as "
    "`[expect]` says. Its `part_ids` hold the key, as `expect.dimms`.",
    "Compare the machine with the order. If the machine is right, correct [expect].",
    .shown_by_inventory = true)
LANECHECK_CODE(version_mismatch, FAIL, "The BIOS, a VBIOS, the driver or a CXL device's firmware is not as "
    "`[expect]` says.", "Install the expected version, or correct [expect].", .shown_by_inventory = true)
LANECHECK_CODE(profile_mismatch, INCOMPLETE, "The run was not of the profile that `[expect]` demands, or "
    "`--only` chose among its cells.",
    "Run that profile without --only, or correct [expect].", .waivable = false, .shown_by_inventory = true)
LANECHECK_CODE(serial_duplicate, WARN, "Two machines show the same serial number, and their runs do not show "
    "that the part was moved. Only `fleet` gives it.",
    "Compare the labels on the parts. If the part was moved, run again on the machine that it left.",
    .waivable = false)
LANECHECK_CODE(expectation_unchecked, INCOMPLETE, "`[expect]` has a key that the machine gave no way to "
    "check.", "Run as root on the bare machine, or take the key out of [expect].", .shown_by_inventory = true)
LANECHECK_CODE(expectation_unused, WARN, "A floor or ceiling matches no cell of the run. INCOMPLETE where "
    "its test ran, so that the part it names is absent. A note under `--only`, or where the profile does "
    "not run that test.", "Compare the pattern with the ids that `lanecheck plan` prints for this profile.")
LANECHECK_CODE(expectation_unmet, INCOMPLETE, "Cells with a floor or ceiling have no figure. FAIL where "
    "their GPUs cannot reach each other.",
    "Remove the cause that the message names and run again, or correct [expect].")
LANECHECK_CODE(waiver_invalid, WARN, "A waiver names a code that does not exist or cannot be waived.",
    "Correct the waiver's code, or remove the waiver.")
LANECHECK_CODE(waiver_unused, note, "A waiver matched no finding of this report.",
    "Remove the waiver if no machine needs it any more.")
