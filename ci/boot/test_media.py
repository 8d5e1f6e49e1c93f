"""What the image's files must be, checked without booting them."""

import json
import struct
import subprocess
import uuid

import pytest
from harness import REPO, Image, Stick, cpio, media_tool, peer

BASIC_DATA = uuid.UUID("ebd0a0a2-b9e5-4433-87c0-68b6b72699c7")


def test_the_checksums_cover_every_file(image):
    output = subprocess.check_output(["sha256sum", "-c", "SHA256SUMS"], cwd=image.folder, text=True)
    names = ["lanecheck.cdx.json", "lanecheck.iso", "pxe/boot.ipxe", "pxe/initrd", "pxe/vmlinuz"]
    assert output.splitlines() == [f"{name}: OK" for name in names]


def test_the_stick_has_a_data_partition_with_the_commented_settings(image, tmp_path):
    stick = Stick.written_with(image, tmp_path / "stick.img")
    assert stick.read("lanecheck.toml").startswith(b"# lanecheck settings")
    with image.iso.open("rb") as iso:
        head = iso.read(32768)
    assert struct.unpack_from("<Q", head, head.index(BASIC_DATA.bytes_le) + 32)[0] * 512 == stick.offset


def test_the_bill_of_materials_names_the_build_and_its_parts(image):
    bom = json.loads((image.folder / "lanecheck.cdx.json").read_text())
    assert bom["metadata"]["component"]["version"] == image.build["id"]
    versions = {it["name"]: it["version"] for it in bom["components"]}
    assert versions["nvidia-libraries"] == versions["nvidia-open-modules"] == image.build["nvidia"]
    for name in ("busybox", "lanecheck", "linux", "ndctl", "nvidia-libraries"):
        assert versions[name]
        assert any(it.startswith(f"usr/share/licenses/{name}/") for it in image.files)


@pytest.fixture
def root(image, tmp_path):
    """The initrd, unpacked with ordinary tools: under other times and another owner than it was packed."""
    folder = tmp_path / "root"
    folder.mkdir()
    media_tool("cpio", "-id", "-D", folder, data=media_tool("zstd", "-dc", image.pxe / "initrd"))
    return folder


def build_media(image, root, **settings):
    out = root.parent / "image"
    assignments = [f"{name}={value}" for name, value in settings.items()]
    command = ["env", *assignments, REPO / "board/media/build.sh", root, image.pxe / "vmlinuz", out]
    return subprocess.run(command, capture_output=True, text=True, check=False), out


def test_the_same_files_give_the_same_archive(image, root):
    done, out = build_media(image, root, STICK_MB=8)
    assert done.returncode == 0, done.stderr
    assert list(cpio.entries(media_tool("zstd", "-dc", out / "pxe/initrd"))) == list(image.files.items())
    stick = Stick.written_with(Image(out), root.parent / "stick.img")
    assert (out / "lanecheck.iso").stat().st_size - stick.offset == pytest.approx(8 << 20, rel=0.05)


def test_a_bad_root_or_setting_is_refused_by_name(image, root):
    def refusal(**settings):
        done, out = build_media(image, root, **settings)
        assert done.returncode == 1
        assert not (out / "lanecheck.iso").exists()
        return done.stderr

    assert "STICK_MB must be a whole number" in refusal(STICK_MB="1G")
    assert "IMAGE_LIMIT_MB allows 10" in refusal(IMAGE_LIMIT_MB=10)
    modules = root / "usr/lib/modules" / image.build["kernel"]
    with (modules / "modules.builtin").open("a") as builtin:
        builtin.write("kernel/drivers/nvme/host/nvme.ko\n")
    assert "drivers/nvme/host/nvme.ko" in refusal()
    (root / "usr/bin/daxctl").unlink()
    assert "lacks: /usr/bin/daxctl" in refusal()


def test_dnsmasq_accepts_the_example():
    command = [peer("dnsmasq"), "--test", "-C", REPO / "configs/netboot/dnsmasq.conf"]
    assert "syntax check OK" in subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
