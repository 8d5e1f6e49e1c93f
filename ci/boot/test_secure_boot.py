"""Secure Boot with Microsoft's keys, as servers ship."""

import os
import subprocess

import pytest
from harness import REPO, Firmware, Image, Machine, Stick, Usb, cpio, menu


@pytest.fixture(autouse=True)
def _signed_kernel(image):
    if image.build["root"] != "debian":
        pytest.skip("only the Debian root has a kernel that the signed shim accepts")


def test_it_boots_and_reports_that_the_unsigned_driver_was_rejected(boot, stick):
    stick.configure({"run.only": ["cpu.triad/*"]})
    boot(Machine(firmware=Firmware.SECURE_BOOT), Usb(), [stick]).wait_for_poweroff()

    report = stick.report()
    assert [it["status"] for it in report["results"]] == ["ok"]
    assert report["inventory"]["configuration"]["secure_boot"] is True
    assert report["inventory"]["driver"]["state"] == "signature_rejected"
    assert "Key was rejected" in report["inventory"]["driver"]["message"]


def rebuilt_with_a_site_key(image, folder):
    key, certificate, program = (folder / it for it in ("site.key", "site.crt", "lanecheck"))
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=lanecheck-test"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    program.write_bytes(cpio.content(image.files["usr/bin/lanecheck"]))
    program.chmod(0o755)
    settings = {"MODULE_SIGNING_KEY": key, "MODULE_SIGNING_CERT": certificate, "LANECHECK_BIN": program}
    build = [REPO / "board/debian/image.sh", folder / "signed"]
    subprocess.run(build, check=True, env={**os.environ, **settings, "STICK_MB": "16"})
    return Image(folder / "signed")


def enrol_the_key(console):
    """The steps of docs/secure-boot.md: what MokManager shows, and the keys that answer it."""
    menu.choose_in_grub(console, "Enrol")
    for shown, keys in [
        ("Press any key", " "),
        ("Enroll hash from disk", menu.DOWN + "\r"),
        ("LC_EFI", "\r"),
        ("EFI/", "\r"),
        ("site-key.der", menu.DOWN * 2 + "\r"),
        ("Continue", menu.DOWN + "\r"),
        ("Yes", menu.DOWN + "\r"),
        ("Reboot", "\r"),
    ]:
        console.expect(shown)
        console.send(keys)


def test_a_driver_signed_with_an_enrolled_site_key_is_accepted(boot, image, tmp_path):
    stick = Stick.written_with(rebuilt_with_a_site_key(image, tmp_path), tmp_path / "stick.img")
    machine = Machine(firmware=Firmware.SECURE_BOOT, firmware_variables=tmp_path / "variables.fd")
    first = boot(machine, Usb(), [stick])
    enrol_the_key(first.console)
    first.wait_for_poweroff()

    console = boot(machine, Usb(), [stick]).console
    menu.choose_in_grub(console, "Shell")
    output = menu.ask_the_shell(console, "dmesg | grep secureboot; cat /run/lanecheck/nvidia.log")
    assert "Secure boot enabled" in output
    assert "No such device" in output
