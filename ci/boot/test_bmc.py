"""The real drivers and ipmitool, on QEMU's BMC."""

import json
import socket
import struct

from harness import Direct, Machine

DELL = 674  # its enterprise number, by which ipmitool decodes the events
KCS = ["-device", "isa-ipmi-kcs,bmc=bmc"]

# Records are given from their generator on. The BMC fills in the id and the time.
OLD_ECC_ERROR = "0xb1 0 4 0x0c 0x02 0x6f 0xa0 0x90 0x02"
ECC_ERROR_ON_A1 = "0xb1 0 4 0x0c 0x02 0x6f 0xa1 0x90 0x01"
SUPPLY_2_FAILED = "0x20 0 4 0x08 0x06 0x6f 0x01 0xff 0xff"

RUNS = f"""
while [ -e /run/lanecheck/bmc-loading ]; do sleep 1; done
# ipmitool parses these 5 MB of makers' names at each start, which an emulated CPU cannot do in time.
rm -f /usr/share/misc/enterprise-numbers.txt
add='raw 0x0a 0x44 0 0 2 0 0 0 0'
run() {{
  PATH=/test/bin:$PATH exec lanecheck run --profile emulator --only 'cpu.*' --out "/tmp/$1" >/dev/null
}}
report() {{ tr -d '\\n' <"/tmp/$1/report.json"; echo; }}
state() {{ ipmitool sel info && ipmitool sel list; }}
{{
  ipmitool $add {OLD_ECC_ERROR}
  mkfifo /tmp/progress
  (run eventful) 2>/tmp/progress &
  exec 3</tmp/progress
  grep -m 1 'preparing the machine' <&3
  # The run stands still meanwhile, so that it cannot end first.
  kill -STOP $!
  ipmitool $add {ECC_ERROR_ON_A1}
  ipmitool $add {SUPPLY_2_FAILED}
  state >/tmp/left
  kill -CONT $!
  wait $! || true
  state | cmp - /tmp/left

  yes "$add {OLD_ECC_ERROR}" | head -n 125 >/tmp/fill
  ipmitool exec /tmp/fill
  (run full) || true
}} >/tmp/log 2>&1
report eventful
report full
sort -u /tmp/commands
"""
RECORDING_IPMITOOL = b"""#!/bin/sh
echo "$*" | sed 's/-I open //; s/-S [^ ]* //' >>/tmp/commands
exec /usr/bin/ipmitool "$@"
"""


def supply_sensor(number, bay):
    """A compact sensor record, named as Dell names every supply's."""
    name = b"Status"
    body = bytes([0x20, 0, number, 10, bay, 0x63, 0x42, 0x08, 0x6F]) + struct.pack("<3H", 0x7F, 0x7F, 0x7F)
    body += bytes([0xC0, *[0] * 10, 0xC0 | len(name)]) + name
    return struct.pack("<HBBB", bay, 0x51, 2, len(body)) + body


def findings_of(report):
    return [it for it in report["findings"] if it["code"].startswith("bmc_")]


def test_events_logged_during_the_run_are_findings_and_the_log_is_only_read(boot, tmp_path):
    (tmp_path / "sensors").write_bytes(supply_sensor(5, 1) + supply_sensor(6, 2))
    bmc = f"ipmi-bmc-sim,id=bmc,mfg_id={DELL},fwrev1=7,fwrev2=0x10,sdrfile={tmp_path}/sensors"
    path = Direct(files={"test/bin/ipmitool": RECORDING_IPMITOOL}, script=RUNS, run_program=False)
    eventful, full, *commands = boot(Machine(extra=["-device", bmc, *KCS]), path).script_output().splitlines()

    report = json.loads(eventful)
    assert report["inventory"]["bmc"]["firmware"] == "7.10"
    assert [it["entity"] for it in report["inventory"]["bmc"]["power_supplies"]] == ["10.1", "10.2"]
    assert report["verdict"] == "FAIL"
    assert [(it["code"], it["severity"], it["part"]) for it in findings_of(report)] == [
        ("bmc_event", "fail", "Memory DIMMA1"),
        ("bmc_event", "fail", "Power Supply 2"),
        ("bmc_history", "info", "The BMC"),
    ]
    assert findings_of(report)[2]["evidence"][0].startswith(report["run"]["started"][:2])

    report = json.loads(full)
    assert report["verdict"] == "INCOMPLETE"
    assert [it["code"] for it in findings_of(report)] == ["bmc_log_full", "bmc_history"]

    reading = {"mc info", "lan print", "sel info", "sel list", "sel elist", "sdr dump", "sdr type"}
    assert {" ".join(it.split()[:2]) for it in commands} == reading


def test_a_silent_bmc_is_reported_and_the_tests_run(boot, stick):
    stick.configure({"run.only": ["cpu.triad/*"]})
    # With nobody connected QEMU would answer at once, with an error. It crashes if it connects as it starts.
    with socket.create_server(("127.0.0.1", 0)) as mute:
        line = f"socket,id=mute,host=127.0.0.1,port={mute.getsockname()[1]},reconnect-ms=500"
        silent = ["-chardev", line, "-device", "ipmi-bmc-extern,id=bmc,chardev=mute", *KCS]
        boot(Machine(extra=silent), Direct(), [stick]).wait_for_poweroff()
    report = stick.report()
    assert report["inventory"]["bmc"]["state"] == "silent"
    assert [(it["code"], it["severity"]) for it in findings_of(report)] == [("bmc_unread", "warn")]
    assert [it["status"] for it in report["results"]] == ["ok"]
