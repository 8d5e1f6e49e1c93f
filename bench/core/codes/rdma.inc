LANECHECK_SECTION("RDMA")
LANECHECK_CODE(port_lost, FAIL, "A port's link went down during a test.",
    "Reseat the cable at both ends, and read the switch's log. With a direct cable, check that the partner "
    "stayed on.")
LANECHECK_CODE(port_flapping, FAIL, "A port's link went down during the run. A note where its partner's start "
    "or end can explain that.", "Reseat, then replace, the cable and its transceivers; then try another switch port.")
LANECHECK_CODE(port_errors, WARN, "A port counts more errors than a sound link has. FAIL for symbol and "
    "integrity errors.", "Clean and reseat the cable's ends; then replace the cable or its transceivers.")
LANECHECK_CODE(port_rate_low, WARN, "A port's link runs slower than that of alike NICs.",
    "Check the cable's rating and the switch port's speed, and reseat the cable.")
LANECHECK_CODE(port_inactive, note, "A port has no link, and was not tested. WARN for a whole card beside "
    "alike ones that have; INCOMPLETE where `rdma.pairs` names it.",
    "Cable it, if it is meant to be used. InfiniBand needs a subnet manager too.")
LANECHECK_CODE(rdma_failed, INCOMPLETE, "RDMA was asked for and could not be set up, or a transfer failed on "
    "a link that stayed up.", "Remove the cause that the message names. Read the kernel log for the NIC's driver.")
LANECHECK_CODE(rdma_unavailable, note, "libibverbs, the NIC's provider or its device file is missing. INCOMPLETE "
    "where `[rdma]` asks for the tests.",
    "Install libibverbs and its providers. A container needs /dev/infiniband.")
LANECHECK_CODE(no_gpu_direct, note, "The GPU or the NIC cannot share memory by dma-buf.",
    "None, if GPUDirect is not wanted. It needs NVIDIA's open modules, a data-centre GPU and libibverbs 34.")
LANECHECK_CODE(memlock_low, INCOMPLETE, "The limit on locked memory is too low for an RDMA buffer.",
    "Run as root, or raise the limit on both ends: ulimit -l unlimited, or LimitMEMLOCK=infinity.")
LANECHECK_CODE(partner_absent, INCOMPLETE, "The partner did not come within `rdma.wait_time`.",
    "Check that it is on, has the same rdma.pairs, and is on the same network. Then run both again.")
LANECHECK_CODE(partner_lost, INCOMPLETE, "The partner stopped answering, while this machine's link stayed up.",
    "Read the partner's report or console. If it is sound, suspect its cable or the switch.")
LANECHECK_CODE(wrong_key, INCOMPLETE, "The two ends have different keys.", "Give both the same rdma.key.")
LANECHECK_CODE(not_paired, WARN, "`rdma.pairs` names no port of this machine.",
    "Add one of the addresses in the message to a pair, or waive this for a machine that has no partner.")
LANECHECK_CODE(partner_served, note, "This machine was the far end of a pair.",
    "None. The figures are in the partner's report.")
