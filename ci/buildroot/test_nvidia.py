"""board/nvidia/ on small stand-ins for NVIDIA's installer and Fabric Manager archive."""

import hashlib
import io
import os
import subprocess
import tarfile
from pathlib import Path

import pytest

NVIDIA = Path(__file__).parents[2] / "board/nvidia"
VERSION = "570.86.15"
NV_PCI = "kernel-open/nvidia/nv-pci.c"

# Like the real one: its checksum covers all but its first three lines, and it has these two options.
INSTALLER = """label="NVIDIA Accelerated Graphics Driver for Linux-{arch} {version}"
if [ "$1" = --check ]; then
  [ "$(tail -n +4 "$0" | sha256sum | cut -c1-64)" = "$SUM" ] || exit 2
  echo "check sums and md5 sums are ok"; exit
fi
mkdir "$3" && tail -n +10 "$0" | tar -xzC "$3"; exit
"""


def tarball(files, compression):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def unpatched_sources():
    """The files that the patches change, holding just the lines that they expect."""
    sources = {}
    for patch in NVIDIA.glob("patches/*.patch"):
        for section in patch.read_text().split("\n--- a/")[1:]:
            name, _, *lines = section.splitlines()
            sources[name] = "".join(f"{line[1:]}\n" for line in lines if line[0] in " -")
    return sources


def driver_files(version=VERSION):
    libraries = [f"{name}.so.{version}" for name in ("libcuda", "libnvidia-ml", "libnvidia-ptxjitcompiler")]
    binaries = [*libraries, "nvidia-smi", "firmware/gsp_ga10x.bin", "firmware/gsp_tu10x.bin"]
    return {
        ".manifest": f"NVIDIA Accelerated Graphics Driver for Linux-x86_64\n{version}\n",
        "LICENSE": "the driver's licence",
        "supported-gpus/LICENSE": "the list's licence",
        "supported-gpus/supported-gpus.json": "{}",
        "kernel-open/nvidia/nv.c": "/*\n * MIT\n */\nint code;\n",
        **{name: f"{name}\0{version}\0" for name in binaries},
        **unpatched_sources(),
    }


class Build:
    def __init__(self, folder):
        self.folder = folder
        self.root = folder / "root"
        self.root.mkdir()

    def script(self, name, *arguments, **variables):
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("NVIDIA_")}
        environment = inherited | {"LANECHECK_CACHE": self.folder / "cache"} | variables
        return subprocess.run(
            [NVIDIA / name, *arguments], env=environment, capture_output=True, text=True, check=False
        )

    def installer(self, files=None, arch="x86_64"):
        body = INSTALLER.format(arch=arch, version=VERSION).encode() + tarball(files or driver_files(), "gz")
        path = self.folder / "NVIDIA installer.run"
        path.write_bytes(f"#!/bin/sh\nSUM={hashlib.sha256(body).hexdigest()}\n\n".encode() + body)
        return path

    def driver(self, files=None):
        result = self.script("unpack.sh", NVIDIA_RUN=self.installer(files))
        assert result.returncode == 0, result.stderr
        return Path(result.stdout.strip())

    def fabric_manager(self, version):
        top = f"fabricmanager-linux-x86_64-{version}-archive"
        names = [
            "LICENSE",
            "bin/nv-fabricmanager",
            "etc/fabricmanager.cfg",
            "share/nvidia/nvswitch/dgx_topology",
        ]
        path = self.folder / "renamed.tar.xz"
        path.write_bytes(tarball({f"{top}/{name}": name for name in names}, "xz"))
        return path

    def install(self, files=None, **variables):
        return self.script("install.sh", self.driver(files), self.root, **variables)


@pytest.fixture
def build(tmp_path):
    return Build(tmp_path)


def assert_refused(result, message):
    assert result.returncode == 1
    assert message in result.stderr.splitlines()[-1]
    assert result.stdout == ""


def test_a_patch_that_fits_is_applied(build):
    assert "requested_size, 0);" in (build.driver() / NV_PCI).read_text()


def test_a_patch_that_fits_only_in_part_changes_nothing(build):
    files = driver_files() | {NV_PCI: "already adapted\n"}
    driver = build.driver(files)
    assert {name: (driver / name).read_text() for name in files} == files


@pytest.mark.parametrize("kept", [170, 220, -1], ids=["after its label", "in its script", "by one byte"])
def test_a_truncated_installer_is_refused(build, kept):
    installer = build.installer()
    installer.write_bytes(installer.read_bytes()[:kept])
    assert_refused(build.script("unpack.sh", NVIDIA_RUN=installer), "truncated or damaged")


def test_another_kind_of_file_is_refused_without_being_run(build):
    other = build.folder / "cuda.run"
    other.write_text(f"#!/bin/sh\ntouch {build.folder}/ran\n")
    assert_refused(build.script("unpack.sh", NVIDIA_RUN=other), "is not NVIDIA's installer")
    assert not (build.folder / "ran").exists()


def test_an_installer_for_another_processor_is_refused(build):
    assert_refused(build.script("unpack.sh", NVIDIA_RUN=build.installer(arch="aarch64")), "for Linux x86_64")


def test_a_missing_installer_is_refused(build):
    assert_refused(build.script("unpack.sh", NVIDIA_RUN=build.folder / "absent.run"), "which is not a file")


def test_a_driver_without_open_modules_is_refused_every_time(build):
    installer = build.installer(
        {name: text for name, text in driver_files().items() if "kernel-open" not in name}
    )
    for _ in range(2):
        assert_refused(build.script("unpack.sh", NVIDIA_RUN=installer), "no open kernel modules")


def test_the_default_download_is_checked_against_its_hash(build):
    assert_refused(build.script("unpack.sh", build.installer()), "does not have the SHA-256")


def test_modules_need_a_built_kernel(build):
    assert_refused(build.script("modules.sh", build.driver(), build.folder, build.root), "no Module.symvers")


def test_files_are_installed_unmodified_where_they_are_looked_for(build):
    assert build.install().returncode == 0
    files = driver_files()
    expected = {
        "lib/libcuda.so.1": files[f"libcuda.so.{VERSION}"],
        "lib/libnvidia-ml.so.1": files[f"libnvidia-ml.so.{VERSION}"],
        f"lib/firmware/nvidia/{VERSION}/gsp_tu10x.bin": files["firmware/gsp_tu10x.bin"],
        "share/licenses/nvidia-libraries/LICENSE": files["LICENSE"],
        "share/licenses/nvidia-open-modules/LICENSE": "/*\n * MIT\n */\n",
    }
    assert {name: (build.root / "usr" / name).read_text() for name in expected} == expected


@pytest.mark.parametrize("name", [f"libcuda.so.{VERSION}", "nvidia-smi", "firmware/gsp_tu10x.bin"])
def test_a_file_of_another_version_fails_the_build(build, name):
    assert_refused(
        build.install(driver_files() | {name: f"{VERSION}1"}), f"{name} is not of the driver's version"
    )


def test_a_module_of_another_version_fails_the_build(build):
    module = build.root / "usr/lib/modules/6.12/extra/nvidia.ko"
    module.parent.mkdir(parents=True)
    module.write_text("version=550.163.01\0")
    assert_refused(build.install(), "nvidia.ko is not of the driver's version")


def test_the_further_firmware_of_later_drivers_is_installed_too(build):
    assert build.install(driver_files() | {"firmware/ucodes_ga10x.bin": "microcode"}).returncode == 0
    assert (build.root / f"usr/lib/firmware/nvidia/{VERSION}/ucodes_ga10x.bin").read_text() == "microcode"


def test_missing_firmware_fails_the_build(build):
    files = {name: text for name, text in driver_files().items() if "firmware" not in name}
    assert_refused(build.install(files), "has no firmware/gsp_")
    assert_refused(build.install(files | {"firmware/ucodes_ga10x.bin": "microcode"}), "has no firmware/gsp_")


def test_a_second_install_leaves_nothing_of_the_first(build):
    assert build.install(NVIDIA_FABRIC_MANAGER=build.fabric_manager(VERSION)).returncode == 0
    assert build.install(driver_files("580.65.06")).returncode == 0
    assert [path for path in build.root.rglob("*") if VERSION in path.name or "fabric" in path.name] == []


def test_a_matching_fabric_manager_is_installed_where_init_starts_it(build):
    assert build.install(NVIDIA_FABRIC_MANAGER=build.fabric_manager(VERSION)).returncode == 0
    assert os.access(build.root / "usr/bin/nv-fabricmanager", os.X_OK)
    assert sorted(path.name for path in (build.root / "usr/share/nvidia/nvswitch").iterdir()) == [
        "dgx_topology",
        "fabricmanager.cfg",
    ]
    manifest = build.root / "usr/share/lanecheck/manifest.tsv"
    assert manifest.read_text() == f"nvidia-fabric-manager\t{VERSION}\n"


def test_a_fabric_manager_of_another_version_is_refused(build):
    result = build.install(NVIDIA_FABRIC_MANAGER=build.fabric_manager("570.86.10"))
    assert_refused(result, f"holds Fabric Manager 570.86.10, but the driver is {VERSION}")
    assert not (build.root / "usr/bin/nv-fabricmanager").exists()


def test_a_truncated_fabric_manager_is_refused(build):
    archive = build.fabric_manager(VERSION)
    archive.write_bytes(archive.read_bytes()[:-40])
    assert_refused(build.install(NVIDIA_FABRIC_MANAGER=archive), "truncated")


def test_another_archive_is_no_fabric_manager(build):
    archive = build.folder / "other.tar.xz"
    archive.write_bytes(tarball({"other/README": "text"}, "xz"))
    assert_refused(build.install(NVIDIA_FABRIC_MANAGER=archive), "has no bin/nv-fabricmanager")
