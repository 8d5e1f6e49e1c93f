LANECHECK_SECTION("GPUs")
LANECHECK_CODE(no_gpu, WARN, "There is no NVIDIA GPU on the bus, and `[expect]` does not say how many there "
    "should be.",
    "If the machine should have none, set gpus = 0 in [expect]. Otherwise check power cables and risers.")
LANECHECK_CODE(gpu_missing, FAIL, "Fewer GPUs than `gpus` or than their board is built with, or none in one "
    "of `gpu_slots`. The part is the empty slot, where it can be told.",
    "Reseat the GPU, its riser and its power cables, and check that the firmware enables the slot.",
    .shown_by_inventory = true)
LANECHECK_CODE(nvswitch_missing, FAIL, "Fewer NVSwitches are on the bus than their board is built with.",
    "Power-cycle the machine, and read the BMC's event log. If the switch stays away, replace the GPU board.",
    .shown_by_inventory = true)
LANECHECK_CODE(gpu_not_in_driver, FAIL, "The GPU is on the bus and the driver is loaded, but the driver "
    "does not have it. A lost GPU and an unassigned BAR each get their own next step; in a guest the latter "
    "is INCOMPLETE.",
    "Read the kernel log's NVRM lines. Check the GPU's power cables and the firmware's Above 4G Decoding; "
    "if it stays away after a power cycle, replace it.")
LANECHECK_CODE(gpu_unsupported, INCOMPLETE, "The driver is too old or too new for this GPU, or the GPU is "
    "in a mode that cannot be tested. MIG and confidential computing each get their own next step.",
    "For Blackwell, build the image with: make image NVIDIA=580. For another GPU, name a driver that "
    "supports it in NVIDIA_RUN, or run lanecheck on a system that has one.")
LANECHECK_CODE(gpu_no_driver, INCOMPLETE, "There are GPUs and no working driver. A note where `--only` "
    "chose no GPU cell.",
    "Load NVIDIA's driver with its libraries, or boot the lanecheck image. If it fails to load, read the "
    "kernel log's NVRM lines.")
LANECHECK_CODE(driver_signature_rejected, INCOMPLETE, "Under Secure Boot the kernel refused NVIDIA's "
    "module. A note where no GPU cell was planned.",
    "Turn Secure Boot off for this boot, or build the image with MODULE_SIGNING_KEY and MODULE_SIGNING_CERT "
    "and enrol that certificate with mokutil.")
LANECHECK_CODE(gpu_hidden, INCOMPLETE, "`CUDA_VISIBLE_DEVICES` or a container hides a GPU that is on the "
    "bus, or another driver such as vfio-pci has it.",
    "Unset CUDA_VISIBLE_DEVICES, give the container every GPU, or bind the GPU to NVIDIA's driver.")
LANECHECK_CODE(fabric_manager_missing, INCOMPLETE, "The GPUs hang on NVSwitches, and Fabric Manager or "
    "nvlsm is absent. The image then tests them over PCIe alone. Also where CUDA answers error 802 and the "
    "cause is unknown.",
    "Build the image with them: the finding gives the command.")
LANECHECK_CODE(fabric_manager_failed, INCOMPLETE, "Fabric Manager is installed and has not brought the "
    "NVSwitches up. The finding quotes its logs.",
    "Read /var/log/fabricmanager.log for the cause. Fabric Manager must be of exactly the driver's version, "
    "and on Blackwell needs nvlsm first. If it names a GPU or a switch, power-cycle the machine and run "
    "again.")
LANECHECK_CODE(gpu_off_fabric, FAIL, "The GPU did not join the NVSwitches' fabric, and others did.",
    "Power-cycle the machine and run again. If it recurs, read Fabric Manager's log, and reseat the GPU; "
    "then replace it.")
LANECHECK_CODE(nvlinks_unknown, INCOMPLETE, "The driver took too long to list the GPU's NVLinks, so they "
    "were not checked. The GPU was tested.",
    "Reseat the GPU's NVLink bridges: a badly seated one stalls the driver. Then run again.")
LANECHECK_CODE(nvlink_down, FAIL, "Fewer NVLinks are up than `nvlinks`, than the model has, or than on alike "
    "GPUs. WARN for cards that are bridged in part, or one that is left unbridged; a note where no card is.",
    "Reseat the GPU or its NVLink bridges, and read Fabric Manager's log. If it is so by design, set "
    "nvlinks in [expect].")
LANECHECK_CODE(nvlink_unused, INCOMPLETE, "The driver allows no peer access over the NVLinks, or was loaded "
    "with them off.",
    "Read Fabric Manager's log, and the fabric's state in nvidia-smi -q. Restart it after resetting the "
    "GPUs, and check that no driver option turns peer access off.")
LANECHECK_CODE(gpu_throttled, WARN, "The GPU slowed its clocks for heat or for a power brake. A note if it "
    "only reached its power cap.",
    "Check the fans, the air flow, the GPU's power cables and the power supplies. The BMC or a supply sets a "
    "power brake: read the BMC's log.")
LANECHECK_CODE(gpu_memory_unchecked, INCOMPLETE, "Much of the GPU's memory could not be had for the pattern "
    "check.", "Stop whatever holds it (nvidia-smi shows how much is used), and run again.")
LANECHECK_CODE(gpu_power_limit, WARN, "The GPU's power limit is below its default.",
    "Restore the default with nvidia-smi -pl, or lift the BMC's power cap.", .shown_by_inventory = true)
LANECHECK_CODE(gpu_ecc_off, note, "ECC is turned off on a GPU that has it.",
    "Turn it on with nvidia-smi -e 1, unless it is off on purpose.")
