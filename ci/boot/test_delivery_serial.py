"""A technician with nothing but a BMC's serial console."""

import dataclasses
import json
import re
import subprocess

from delivery import SHORT_RUN, VERDICT, shipped_program, unwrapped
from harness import Direct, Machine, Stick, fingerprint

KEEP_ALIVES = "\0\0\x03\x13\xffs\r\0p\nr\r\x04\x1a\x1c" + "q\r"


def as_a_bmc_logs_it(text, lost):
    """Time stamps, colours, NULs and kernel messages, and without the dump's lines in `lost`."""
    log = ""
    for index, line in enumerate(text.splitlines()):
        number = re.match(r"LC1 \w+ (\d+)/", line)
        if not number or int(number[1]) not in lost:
            kernel = "[   31.415926] clocksource: Switched\r\n" if index % 7 == 0 else "\0"
            log += f"[2026-01-31 12:00:00] \x1b[0m{line[:30]}{kernel}{line[30:]}\r\n"
    return log


def test_ttys1_alone_is_enough(boot, image, tmp_path):
    stick = dataclasses.replace(Stick.formatted(tmp_path / "stick.img"), read_only=True)
    stick.write("lanecheck.toml", b'report.label = "from a read-only stick"')
    guest = boot(Machine(serial_ports=[1]), Direct(SHORT_RUN), [stick])
    console = guest.console

    console.expect("lanecheck: starting")
    console.send(KEEP_ALIVES)
    console.expect(r"^\[1/1\] start cpu.triad/node0/node0$")
    total = int(console.expect(r"follows in (\d+) lines")[1])
    verdict = console.expect(VERDICT)[1]
    first = console.text
    assert first.endswith(f"LANECHECK VERDICT: {verdict}\n")
    assert "NOT saved on the stick: it is read-only" in unwrapped(first)
    assert all(
        re.fullmatch("[ -~]{0,80}", line) for line in first[first.index("lanecheck: starting") :].split("\n")
    )

    def recover(log):
        (tmp_path / "console.log").write_text(log)
        command = [
            shipped_program(image, tmp_path),
            "recover",
            tmp_path / "console.log",
            "--out",
            tmp_path / "out",
        ]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    log = as_a_bmc_logs_it(first, lost=range(3, 3 + total // 5))
    refusal = recover(log)
    assert refusal.returncode == 2
    request = re.search("resend .*", refusal.stderr)[0]
    assert request == f"resend 3-{2 + total // 5}"

    console.send(KEEP_ALIVES + request + "\r")
    console.expect(f"follows in {total // 5} lines")
    console.expect(VERDICT)
    assert "root shell" not in console.text
    assert recover(log + as_a_bmc_logs_it(console.text[len(first) :], lost=())).returncode == 0
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert report["verdict"] == verdict
    assert [it["status"] for it in report["results"]] == ["ok"]
    assert report["settings"]["report"]["label"] == "from a read-only stick"

    console.send("help\r")
    console.expect("retest +measures what failed")
    console.send("retest\r")
    console.expect("No re-test was made")
    console.expect(VERDICT)

    console.send("shell\r")
    console.expect("root shell")
    console.expect("# ")
    console.send("sha256sum /run/lanecheck/report/report.json; echo ports: $(ls /sys/class/net); exit\r")
    assert console.expect("^([0-9a-f]{64}) ")[1] == fingerprint(tmp_path / "out/report.json")
    assert console.expect("^ports: (.*)\n")[1] == "lo"
    console.expect(VERDICT)
    console.send("poweroff\r")
    guest.wait_for_poweroff()


def test_the_shell_entry_runs_nothing_and_leaves_the_stick_alone(boot, tmp_path):
    stick = Stick.formatted(tmp_path / "stick.img", mib=8)
    before = fingerprint(stick.path)
    guest = boot(Machine(), Direct("lanecheck.shell"), [stick])
    guest.console.expect("root shell")
    guest.console.expect("# ")
    guest.console.send("lanecheck boot; exit\r")
    guest.console.expect("running already")
    guest.console.expect("type a word and Enter: shell, reboot, poweroff")
    assert "root shell" in guest.screen_text()
    guest.console.send("poweroff\r")
    guest.wait_for_poweroff()
    assert "VERDICT" not in guest.console.text
    assert fingerprint(stick.path) == before
