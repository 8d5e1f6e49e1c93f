"""The kernel's fragments, and the check that Kconfig kept what they ask for."""

import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

KERNEL = Path(__file__).parents[2] / "board/kernel"
FRAGMENTS = sorted(KERNEL.rglob("*.config"))


def check(final, *fragments):
    return subprocess.run(
        [KERNEL / "check-config.sh", final, *fragments], capture_output=True, text=True, check=False
    )


def requested():
    text = "".join(fragment.read_text() for fragment in FRAGMENTS)
    return re.findall(
        r"^CONFIG_(\w+)=(.*)$", re.sub(r"# (CONFIG_\w+) is not set", r"\1=n", text), re.MULTILINE
    )


@pytest.mark.parametrize(
    ("asked", "final", "complaint"),
    [
        ("CONFIG_A=y", "CONFIG_AB=y", "CONFIG_A is n, not y"),
        ("CONFIG_A=m", "CONFIG_A=y", "CONFIG_A is y, not m"),
        ("CONFIG_A=32", "CONFIG_A=4", "CONFIG_A is 4, not 32"),
        ("CONFIG_A=y", "# CONFIG_A is not set", "CONFIG_A is n, not y"),
        ("# CONFIG_A is not set", "CONFIG_A=m", "CONFIG_A is m, not n"),
        ("A=y", "CONFIG_A=y", "not an option: A=y"),
    ],
)
def test_an_option_that_did_not_survive_is_named(tmp_path, asked, final, complaint):
    (tmp_path / "fragment").write_text(f"# why\n{asked}\n")
    (tmp_path / "final").write_text(f"{final}\n")
    result = check(tmp_path / "final", tmp_path / "fragment")
    assert result.returncode == 1
    assert f"fragment:2: {complaint}" in result.stderr


def test_the_fragments_pass_when_all_of_them_hold(tmp_path):
    (tmp_path / "final").write_text(
        "".join(f"CONFIG_{name}={value}\n" for name, value in requested() if value != "n")
    )
    result = check(tmp_path / "final", *FRAGMENTS)
    assert (result.returncode, result.stderr) == (0, "")


def test_each_option_stands_in_one_fragment():
    assert [name for name, count in Counter(name for name, _ in requested()).items() if count > 1] == []


@pytest.mark.parametrize("option", ["ATA", "BLK_DEV_NVME", "SCSI_LOWLEVEL", "VIRTIO_BLK", "MMC", "EFIVAR_FS"])
def test_the_installed_system_is_out_of_reach(option):
    assert dict(requested())[option] == "n"
