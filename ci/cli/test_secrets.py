"""No secret reaches what lanecheck prints or saves."""

import gzip
import json

import pytest

COMMAND_LINE = {
    "iommu=pt nosmt pcie-aspm=off nvidia.NVreg_EnableMSI=0": None,
    'lanecheck.report.label="Order 7" lanecheck.cxl.hands-off lanecheck.expect.floors.cpu.*=4': None,
    "netroot=iscsi:user:SECRET@lab::::iqn": "netroot=...",
    "rootpw=SECRET api_key=SECRET": "rootpw=... api_key=...",
    'systemd.set_credential="pin:a iommu=SECRET"': "systemd.set_credential=...",
    "passphrase=two SECRET SECRET== me:SECRET@lab?a=b": "passphrase=... ... ... ...",
    "ds=nocloud;s=http://SECRET.lab/": "ds=...",
    "lanecheck.run.token=SECRET lanecheck.report.token=SECRET": (
        "lanecheck.run.token=... lanecheck.report.token=..."
    ),
    "lanecheck.config=https://me:SECRET@lab:8443/SECRET": "lanecheck.config=https://lab:8443/...",
    "lanecheck.report.url=http://me:SECRET#1@lab/": "lanecheck.report.url=http://...",
    "lanecheck.report.url=http://me:SECRET": "lanecheck.report.url=http://...",
    'console="ttyS0 key=SECRET': "console=...",
}


def test_the_survey_and_its_snapshot_keep_only_what_bears_on_the_test(lanecheck, tmp_path):
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/cmdline").write_text(" ".join(COMMAND_LINE) + "\n")
    tables = tmp_path / "sys/firmware/dmi/tables"
    tables.mkdir(parents=True)
    oem_strings, bios = b"\x0b\x05\0\0\x01io.systemd.credential:pin=SECRET\0\0", b"\0\x05\1\0\x01Acme\0\0"
    (tables / "DMI").write_bytes(oem_strings + bios)
    snapshot = tmp_path / "machine.tar.gz"

    printed = lanecheck("survey", "--json", "--root", tmp_path, "--save", snapshot).stdout
    inventory = json.loads(printed)
    expected = " ".join(shown or typed for typed, shown in COMMAND_LINE.items())
    assert inventory["configuration"]["command_line"] == expected
    assert inventory["system"]["bios_vendor"] == "Acme"
    assert b"SECRET" not in gzip.decompress(snapshot.read_bytes())
    assert lanecheck("survey", "--json", "--root", snapshot).stdout == printed


@pytest.mark.parametrize("key", ["run.profile", "report.ca_file"])
def test_a_url_in_place_of_a_path_is_refused_and_not_shown(lanecheck, tmp_path, key):
    (tmp_path / "a.toml").write_text(f'{key} = "http://me:SECRET@127.0.0.1:1/a.toml"')
    done = lanecheck("plan", "--config", tmp_path / "a.toml")
    assert done.returncode == 2
    assert "not a URL" in done.stderr
    assert "SECRET" not in done.stderr


def test_a_password_that_holds_a_hash_is_never_shown(lanecheck, tmp_path):
    (tmp_path / "a.toml").write_text('report.url = "http://user:SECRET#1@127.0.0.1:1/r/"')
    only = ["--profile", "emulator", "--only", "cpu.triad/*"]
    done = lanecheck("run", *only, "--config", tmp_path / "a.toml", "--out", tmp_path / "out")
    assert "NOT uploaded" in done.stdout + done.stderr
    assert "SECRET" not in done.stdout + done.stderr
    for path in (tmp_path / "out").iterdir():
        assert b"SECRET" not in (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes())
