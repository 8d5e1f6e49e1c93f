"""RDMA over Soft-RoCE. These assert data and structure, never speed."""

import json
import time
from dataclasses import replace

from harness import CXL_SERVER, Cable, Direct, Machine, Network, Stick
from harness.tools import TIMEOUT_SECONDS

KEY = "never-to-be-seen"
NO_GPU = {"expect.gpus": 0}
DAX = "dax@0000:0d:00.0"

# Says on the console whatever listens for TCP, and each RDMA device.
WATCH = """
(while sleep 0.5; do
  awk '$4 == "0A" { print "LISTENING", $2 }' /proc/net/tcp /proc/net/tcp6
  ls /sys/class/infiniband | sed 's/^/DEVICE /'
done 2>/dev/null | awk '!seen[$0]++ { print >"/dev/ttyS0"; close("/dev/ttyS0") }') >/dev/null 2>&1 &
"""


def codes(report):
    return {it["code"] for it in report["findings"] if it["severity"] != "info"}


def rdma_results(report):
    return {it["id"]: it for it in report["results"] if it["nic"]}


def start_pair(boot, tmp_path, settings, second=None, profile=b""):
    """Two guests on one cable, with the same settings."""
    cable = Cable()
    guests, sticks = [], []
    for end, machine in enumerate([Machine(), second or Machine()]):
        sticks.append(Stick.formatted(tmp_path / f"stick{end}.img"))
        sticks[end].configure({**NO_GPU, "rdma.software": True, "rdma.key": KEY, **settings})
        sticks[end].write("own.toml", profile)
        cabled = replace(machine, extra=cable.arguments(end, tmp_path / f"end{end}.pcap"))
        guests.append(boot(cabled, Direct(script=WATCH), [sticks[end]]))
    return guests, sticks


def test_loopback_reaches_dram_devdax_and_the_cxl_node(boot, stick):
    stick.configure({**NO_GPU, "run.only": ["rdma.*"]})
    machine = replace(CXL_SERVER, network=Network(card="e1000e"))
    guest = boot(machine, Direct("lanecheck.rdma.software=true", script=WATCH), [stick])
    guest.wait_for_poweroff()

    report = stick.report()
    assert (report["verdict"], codes(report)) == ("PASS", set())
    results = rdma_results(report)
    memories = ("node0", "node1", DAX, "node2")
    assert set(results) == {f"rdma.{it}/nic0/{to}" for it in ("read", "write", "latency") for to in memories}
    assert all(it["median"] > 0 for it in results.values())
    (nic,) = report["inventory"]["nics"]
    assert (nic["driver"], nic["rdma"], nic["ports"][0]["state"]) == ("e1000e", "software", "active")
    assert ("port_downs", "nic0") in [(it["kind"], it["part"]) for it in report["health_after"]["counters"]]
    assert "DEVICE rxe_eth0" in guest.console.text
    assert "LISTENING" not in guest.console.text


def test_a_default_boot_listens_on_nothing_and_sends_nothing(boot, stick, tmp_path):
    stick.configure({**NO_GPU, "run.only": ["cpu.triad"]})
    capture = tmp_path / "default.pcap"
    guest = boot(Machine(extra=Cable().arguments(0, capture)), Direct(script=WATCH), [stick])
    guest.wait_for_poweroff()

    report = stick.report()
    assert (report["verdict"], codes(report)) == ("PASS", set())
    assert any(it.startswith("NICs (") for it in report["summary"]["not_tested"])
    assert not rdma_results(report)
    assert "LISTENING" not in guest.console.text
    assert "DEVICE" not in guest.console.text
    assert capture.stat().st_size == 24  # the file's header


def test_two_guests_test_each_other_from_one_file(boot, tmp_path):
    only = ["rdma.far.*", "rdma.block.rand.mix/*/*/4KiB/16"]
    settings = {"rdma.pairs": [f"{Cable.mac(0)} <-> {Cable.mac(1)}"], "run.only": only}
    guests, sticks = start_pair(boot, tmp_path, settings, second=CXL_SERVER)
    for guest in guests:
        guest.wait_for_poweroff()

    offers = [("node0", "node1", DAX), ("node0",)]
    for end, (guest, stick) in enumerate(zip(guests, sticks, strict=True)):
        report = stick.report()
        assert (report["verdict"], codes(report)) == ("PASS", set())
        tests = [f"rdma.far.{it}/nic0/{{}}" for it in ("read", "write", "latency")]
        tests.append("rdma.block.rand.mix/nic0/{}/4KiB/16")
        results = rdma_results(report)
        assert set(results) == {test.format(memory) for test in tests for memory in offers[end]}
        assert all(it["details"]["partner"] == Cable.mac(1 - end) for it in results.values())
        assert "partner_served" in [it["code"] for it in report["findings"]]
        assert guest.console.text.count("LISTENING") == 1

        written = [it.read_bytes() for it in stick.report_folders()[0].iterdir() if it.is_file()]
        heard = (tmp_path / f"end{end}.pcap").read_bytes()
        assert b"lanecheck rdma" in heard
        assert not any(KEY.encode() in it for it in [*written, heard, guest.console.text.encode()])


ENDLESS = b"""
name = "endless"
tests = ["rdma.far.*", "cpu.triad", "burn.steady"]
speed_floors = false
buffer_limit_kib = 1024
cell_deadline_seconds = 900
method.gpu_seconds = [600, 600]
load.steady_seconds = 1
"""


def test_a_link_that_is_cut_in_mid_run_is_named_and_both_runs_go_on(boot, tmp_path):
    settings = {"rdma.pairs": [f"{Cable.mac(0)} -> {Cable.mac(1)}"], "run.profile": "own.toml"}
    (near, far), sticks = start_pair(boot, tmp_path, settings, profile=ENDLESS)
    near.console.expect("rdma.far.read/nic0/node0")
    wait_for_traffic(tmp_path / "end0.pcap")
    near.qmp("set_link", {"name": "cabled", "up": False})
    near.wait_for_poweroff()
    far.wait_for_poweroff()

    reports = [it.report() for it in sticks]
    assert [(it["verdict"], codes(it)) for it in reports] == [
        ("FAIL", {"port_lost"}),
        ("INCOMPLETE", {"partner_lost"}),
    ]
    assert {it["cause"] for it in rdma_results(reports[0]).values()} == {"port_lost"}
    for report in reports:
        assert [it["status"] for it in report["results"] if it["test"] == "burn.steady"] == ["ok"]


def wait_for_traffic(capture):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while capture.stat().st_size < 1 << 20:
        assert time.monotonic() < deadline
        time.sleep(0.1)


# The first run makes the Soft-RoCE port. The guest is then an installed system, and its own partner.
INSTALLED = """
printf 'rdma.software = true' >/tmp/software.toml
run() {
  out=$(mktemp -d)
  chmod 777 $out
  ${AS:-sh} -c "lanecheck run $* --out $out" >/dev/null 2>&1 || true
  tr -d '\\n' <$out/report.json
  echo
}
settings() {
  printf 'expect.gpus = 0\\n[rdma]\\npairs = ["127.0.0.1 -> 127.0.0.1:7000"]\\n' >/tmp/$1.toml
  printf 'key = %s\\nwait_time = %s\\n' $2 $3 >>/tmp/$1.toml
}
serve() { LANECHECK_LOCK=/tmp lanecheck serve --config /tmp/right.toml >/tmp/served 2>&1 & }
run --profile emulator --only rdma.write --config /tmp/software.toml >/dev/null
rm /run/lanecheck/booted-image
settings right right 300
settings wrong wrong 300
settings brief right 2
far='--profile emulator --only cpu.triad --only rdma.far.write --config'

run $far /tmp/brief.toml
serve
run $far /tmp/wrong.toml
run $far /tmp/right.toml
wait $!

serve
server=$!
(until grep -qs 'start rdma.far' /tmp/dying/*journal*; do sleep 0.5; done; sleep 3; kill -9 $server) &
lanecheck run --profile /test/endless.toml --config /tmp/right.toml --out /tmp/dying >/dev/null 2>&1 || true
tr -d '\\n' </tmp/dying/report.json
echo

echo 'user:x:1000:1000::/:/bin/sh' >>/etc/passwd
printf 'expect.gpus = 0' >/tmp/none.toml
chmod 755 /
ulimit -l 1024
AS='su user' run --profile emulator --only cpu.triad --only rdma.write --config /tmp/none.toml
"""


def test_an_absent_a_wrong_or_a_dead_partner_and_a_low_limit_each_have_their_finding(boot):
    path = Direct(script=INSTALLED, files={"test/endless.toml": ENDLESS}, run_program=False)
    guest = boot(Machine(sockets=2, network=Network()), path)
    absent, wrong, right, dead, limited = map(json.loads, guest.script_output().splitlines())

    assert (right["verdict"], codes(right)) == ("PASS", set())
    assert rdma_results(right)["rdma.far.write/nic0/node1"]["median"] > 0
    findings = [
        (absent, "partner_absent"),
        (wrong, "wrong_key"),
        (dead, "partner_lost"),
        (limited, "memlock_low"),
    ]
    for report, code in findings:
        assert (report["verdict"], codes(report)) == ("INCOMPLETE", {code})
        assert all(it["status"] == "ok" for it in report["results"] if not it["nic"])
