"""The choice among several ports, and a clock that is wrong."""

import json
import re
import time
from datetime import datetime

import pytest
from delivery import SHORT_RUN, TOKEN, make_certificate, unwrapped
from harness import DEAD_END, HOST_ADDRESS, Direct, Machine, Network, Nginx, TimeServer, cpio

IN_1970 = ["-rtc", "base=1970-01-02"]

# The second port netbooted, and gets its link only after the first has its lease.
LATE_BOOT_PORT = """
/usr/libexec/lanecheck/network-up &
until [ -e /run/lanecheck/leases ]; do sleep 0.2; done
echo 'first lease' >/dev/ttyS0
wait $!
cut -d' ' -f1 /run/lanecheck/leases | xargs
ip route get 10.0.2.100 | grep -o 'eth[0-9]'
"""

SET_CLOCK = """
/usr/libexec/lanecheck/network-up
/usr/libexec/lanecheck/set-clock http://10.0.3.1/ >/dev/null 2>&1
cat /run/lanecheck/clock
"""


def test_the_port_that_netbooted_is_preferred(boot):
    machine = Machine(network=Network(card="virtio-net-pci,mac=52:54:00:ab:cd:ef"), extra=DEAD_END)
    guest = boot(machine, Direct("BOOTIF=01-52-54-00-AB-CD-EF", script=LATE_BOOT_PORT, run_program=False))
    guest.qmp("set_link", {"name": "nic", "up": False})
    guest.console.expect("first lease")
    guest.qmp("set_link", {"name": "nic", "up": True})
    leases, route = guest.script_output().splitlines()
    assert (leases, route) == ("eth0 eth1", "eth1")


def test_a_clock_in_1970_is_set_from_the_time_server_that_dhcp_names(boot, image):
    later = int(cpio.content(image.files["etc/lanecheck/earliest-time"])) + 1_000_000
    with TimeServer(later) as server:
        machine = Machine(extra=[*server.arguments(), *IN_1970])
        note = boot(machine, Direct(script=SET_CLOCK, run_program=False)).script_output()
    told = re.fullmatch(r"it read 1970-01-02, and was set to (.*) UTC from the time server 10.0.3.1\n", note)
    assert told, note
    assert datetime.fromisoformat(f"{told[1]}Z").timestamp() == pytest.approx(later, abs=60)


def test_a_clock_in_1970_is_set_from_the_server_and_the_report_goes_by_https(boot, image, tmp_path):
    certificate, key = make_certificate(tmp_path, HOST_ADDRESS)
    server = Nginx(tmp_path / "tls", tls=(certificate, key))
    # The host's own clock may be behind that of whoever made the commit.
    earliest = min(int(cpio.content(image.files["etc/lanecheck/earliest-time"])), int(time.time()))
    files = {"lab.pem": certificate.read_bytes(), "etc/lanecheck/earliest-time": str(earliest).encode()}
    settings = (
        f"lanecheck.report.url=https://{HOST_ADDRESS}/reports/{TOKEN}/ lanecheck.report.ca_file=/lab.pem"
    )
    machine = Machine(network=Network({443: server.port}), extra=IN_1970)
    server.start()
    try:
        guest = boot(machine, Direct(f"{SHORT_RUN} {settings} lanecheck.run.after=poweroff", files))
        guest.console.expect("Uploaded ")
    finally:
        server.stop()

    assert "clock was wrong: it read 1970-01-02" in unwrapped(guest.console.text)
    [uploaded] = server.reports.rglob("report.json")
    report = json.loads(uploaded.read_text())
    assert report["run"]["started"] >= time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(earliest))
    assert "clock_set" in [it["code"] for it in report["findings"]]
    assert '"HEAD / ' in server.access_log.read_text().splitlines()[0]
