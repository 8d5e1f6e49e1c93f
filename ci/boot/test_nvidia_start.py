"""What the image does once NVIDIA's driver has loaded.

QEMU has no GPU, so files stand in for what the driver shows, and scripts for modprobe and Fabric Manager.
"""

from harness import Direct

STAND_INS = {
    "test/bin/modprobe": b"#!/bin/sh\n",
    "test/bin/nv-fabricmanager": b'#!/bin/sh\necho "started with $*"\n',
}
TWO_GPUS_THEN_TWO_SWITCHES = r"""
printf '%s\n' '195 nvidia' '508 nvidia-uvm' '509 nvidia-nvswitch' '510 nvidia-nvlink' >/tmp/devices
mount -o bind /tmp/devices /proc/devices
mount -t tmpfs tmpfs /proc/driver
mount -t tmpfs tmpfs /sys/bus/pci/devices
on_bus() {
  mkdir "/sys/bus/pci/devices/$1"
  printf 'PCI_CLASS=%s\nPCI_ID=%s\n' "$2" "$3" >"/sys/bus/pci/devices/$1/uevent"
}
start() {
  rm -f /dev/nvidia*
  PATH=/test/bin:$PATH /usr/libexec/lanecheck/start-nvidia
  for node in /dev/nvidia*; do printf '%s=%d:%d ' "${node##*/}" $(stat -c '0x%t 0x%T' "$node"); done
  echo
  cat /run/lanecheck/fabricmanager.log 2>/dev/null || echo 'not started'
}

for minor in 0 1; do
  on_bus "0000:1$minor:00.0" 30200 10DE:2330
  mkdir -p "/proc/driver/nvidia/gpus/0000:1$minor:00.0"
  printf 'Device Minor: \t %s\n' "$minor" >"/proc/driver/nvidia/gpus/0000:1$minor:00.0/information"
done
on_bus 0000:03:00.0 68000 1000:00B2
start
on_bus 0000:05:00.0 68000 10DE:22A3
on_bus 0000:06:00.0 68000 10DE:22A3
start
"""


def test_gpus_get_their_nodes_and_only_nvswitches_start_fabric_manager(boot):
    guest = boot(path=Direct(files=STAND_INS, script=TWO_GPUS_THEN_TWO_SWITCHES, run_program=False))
    nodes, manager, nodes_with_switches, manager_with_switches = guest.script_output().splitlines()

    for_gpus = {
        "nvidiactl=195:255",
        "nvidia0=195:0",
        "nvidia1=195:1",
        "nvidia-uvm=508:0",
        "nvidia-uvm-tools=508:1",
    }
    assert (set(nodes.split()), manager) == (for_gpus, "not started")
    assert set(nodes_with_switches.split()) == for_gpus | {
        "nvidia-nvlink=510:0",
        "nvidia-nvswitchctl=509:255",
        "nvidia-nvswitch0=509:0",
        "nvidia-nvswitch1=509:1",
    }
    assert manager_with_switches == "started with -c /usr/share/nvidia/nvswitch/fabricmanager.cfg"
