"""What becomes of the report, and of other people's disks, when things go wrong with the stick."""

import json
import re
import subprocess
import time

from delivery import ENDLESS_RUN, SHORT_RUN, VERDICT, unwrapped
from harness import Direct, Machine, Stick, fingerprint

SMALL = Machine(socket_mib=640)  # buffers shrink to fit, which keeps the soak's cells short
THIRD_CELL = r"^\[3/\d+\] start (\S+)$"


def bystanders(folder):
    """Another stick, one that was renamed on Windows, and a disk with a Linux root of our very label."""
    photos = Stick.formatted(folder / "photos.img", "PHOTOS", 8)
    renamed = Stick.formatted(folder / "renamed.img", "WORK", 8)
    with renamed.path.open("r+b") as disk:
        disk.seek(renamed.offset + 43)
        disk.write(b"LANECHECK  ")
    system = Stick.formatted(folder / "system.img", "ROOT", 8)
    ext4 = [
        "/usr/sbin/mkfs.ext4",
        "-qF",
        "-L",
        "LANECHECK",
        "-E",
        f"offset={system.offset}",
        system.path,
        "8M",
    ]
    subprocess.run(ext4, check=True, capture_output=True)
    return [photos, renamed, system]


def is_marked_in_use(stick):
    """The flag that Linux sets in a FAT16 boot sector while the volume is mounted for writing."""
    with stick.path.open("rb") as disk:
        disk.seek(stick.offset + 37)
        return bool(disk.read(1)[0] & 1)


def wait_for_screen(guest, text):
    for _ in range(600):
        if text in guest.screen_text():
            return
        time.sleep(0.5)
    raise AssertionError(f"the screen never showed {text!r}:\n{guest.screen_text()}")


def test_a_power_cut_becomes_a_report_at_the_next_boot(boot, stick, tmp_path):
    others = bystanders(tmp_path)
    before = [fingerprint(it.path) for it in others]
    guest = boot(SMALL, Direct(ENDLESS_RUN), [*others, stick])
    guest.console.expect(THIRD_CELL)
    guest.cut_power()
    started = re.findall(r"^\[\d+/\d+\] start (\S+)\n", guest.console.text, re.MULTILINE)
    assert "VERDICT" not in guest.console.text
    [interrupted] = stick.report_folders()
    assert [it.name for it in interrupted.iterdir()] == ["run.journal"]
    # The journal has each start before the console does, so it may be one ahead.
    journalled = re.findall(r"^\w{8} start (\S+)$", (interrupted / "run.journal").read_text(), re.MULTILINE)
    assert started in (journalled, journalled[:-1])

    # The second boot also has a mistake in its settings, and a second stick with our label.
    stick.write("lanecheck.toml", b'[run]\nprofle = "quick"\n')
    twin = Stick.formatted(tmp_path / "twin.img", "LANECHECK", 8)
    twin_before = fingerprint(twin.path)
    guest = boot(Machine(), Direct(SHORT_RUN), [twin, stick])
    verdict = guest.console.expect(VERDICT)[1]
    said = unwrapped(guest.console.text)
    assert "An earlier run left no report" in said
    assert "2 USB partitions are labelled LANECHECK" in said
    assert "any settings on the other stick were not read" in said

    reports = {it.name: it for it in stick.report_folders()}
    recovered = reports.pop(interrupted.name)
    report = json.loads((recovered / "report.json").read_text())
    assert report["verdict"] == "INCOMPLETE"
    assert journalled[-1] in (recovered / "report.txt").read_text()
    assert report["incidents"][-1]["part"] == journalled[-1]
    assert {it["id"] for it in report["results"] if it["status"] == "ok"} >= set(started[:2])
    [latest] = reports.values()
    assert verdict != "PASS"
    assert "profle" in "".join((latest / "report.txt").read_text().splitlines()[:24])
    assert (latest / "evidence.tar.gz").exists()
    assert not [*recovered.glob("run.journal"), *latest.glob("run.journal"), *latest.glob("*.part")]

    wait_for_screen(guest, "safe to pull")
    guest.qmp("screendump", {"filename": str(guest.folder / "verdict.png"), "format": "png"})
    guest.hmp("sendkey d")
    wait_for_screen(guest, "report/report.txt")
    guest.hmp("sendkey q")
    wait_for_screen(guest, "P power off")
    guest.hmp("sendkey p")
    guest.wait_for_poweroff()
    assert [fingerprint(it.path) for it in others] == before
    assert fingerprint(twin.path) == twin_before


def test_a_stick_that_is_pulled_and_put_back_gets_the_report(boot, tmp_path):
    stick = Stick.formatted(tmp_path / "stick.img")
    spare = Stick.formatted(tmp_path / "spare.img")
    guest = boot(SMALL, Direct(ENDLESS_RUN), [stick])
    guest.console.expect(THIRD_CELL)
    guest.qmp("device_del", {"id": "stick0"})
    guest.console.expect("The stick takes no more results")

    guest.qmp("blockdev-add", {"driver": "file", "node-name": "spare", "filename": str(spare.path)})
    guest.qmp("device_add", {"driver": "usb-storage", "bus": "usb.0", "drive": "spare"})
    guest.console.send("stop\r")
    assert guest.console.expect(VERDICT)[1] == "INCOMPLETE"

    assert "safe to pull" in unwrapped(guest.console.text)
    assert not is_marked_in_use(spare)
    report = spare.report()
    assert "ok" in [it["status"] for it in report["results"]]
    assert "interrupted" in [it["kind"] for it in report["incidents"]]
    guest.console.send("reboot\r")
    guest.wait_for_poweroff()


def test_a_stick_that_hangs_stops_neither_run_nor_verdict_and_the_machine_waits_for_it(boot, tmp_path):
    stick = Stick.formatted(tmp_path / "stick.img")
    stick.write("reports", b"someone's file")
    # Linux would reset the stick after 30 s, which makes QEMU finish the write.
    patience = "until echo 9999 >/sys/block/sda/device/timeout; do sleep 1; done"
    guest = boot(SMALL, Direct(f"{ENDLESS_RUN} lanecheck.run.after=poweroff", script=patience), [stick])
    console = guest.console
    console.expect("Set aside in")
    console.expect(THIRD_CELL)
    guest.throttle("stick0", bytes_a_second=1)
    for _ in range(3):
        console.expect(r"^\[\d+/\d+\] start ")
    console.send("stop\r")

    console.expect("Stopping")
    console.expect(r"^  still working after \d+")
    console.expect("The stick does not answer")
    console.expect("The machine stays on, and does not power off")
    assert console.expect(VERDICT)[1] == "INCOMPLETE"

    guest.throttle("stick0", bytes_a_second=0)
    console.expect("Saved on the stick")
    guest.wait_for_poweroff()
    assert "ok" in [it["status"] for it in stick.report()["results"]]
    assert stick.read("earlier/files/reports") == b"someone's file"
