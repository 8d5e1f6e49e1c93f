"""Small stand-ins for NVIDIA's installer and archives, and a folder in which board/nvidia/ works on them."""

import hashlib
import io
import os
import subprocess
import tarfile
from pathlib import Path
from typing import Literal

NVIDIA = Path(__file__).parents[2] / "board/nvidia"
VERSION = "570.86.15"
NV_PCI = "kernel-open/nvidia/nv-pci.c"
Result = subprocess.CompletedProcess[str]

# Like the real one: its checksum covers all but its first three lines, and it has these two options.
INSTALLER = """label="NVIDIA Accelerated Graphics Driver for Linux-{arch} {version}"
if [ "$1" = --check ]; then
  [ "$(tail -n +4 "$0" | sha256sum | cut -c1-64)" = "$SUM" ] || exit 2
  echo "check sums and md5 sums are ok"; exit
fi
mkdir "$3" && tail -n +10 "$0" | tar -xzC "$3"; exit
"""


def tarball(files: dict[str, str], mode: Literal["w:gz", "w:xz"]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def unpatched_sources() -> dict[str, str]:
    """The files that the patches change, holding just the lines that they expect."""
    sources = {}
    for patch in NVIDIA.glob("patches/*.patch"):
        for section in patch.read_text().split("\n--- a/")[1:]:
            name, _, *lines = section.splitlines()
            sources[name] = "".join(f"{line[1:]}\n" for line in lines if line[0] in " -")
    return sources


def driver_files(version: str = VERSION) -> dict[str, str]:
    libraries = [f"{name}.so.{version}" for name in ("libcuda", "libnvidia-ml", "libnvidia-ptxjitcompiler")]
    binaries = [*libraries, "nvidia-smi", "firmware/gsp_ga10x.bin", "firmware/gsp_tu10x.bin"]
    return {
        ".manifest": f"NVIDIA Accelerated Graphics Driver for Linux-x86_64\n{version}\n",
        "LICENSE": "the driver's licence",
        "nvidia-bug-report.sh": "#!/bin/sh\n",
        "supported-gpus/LICENSE": "the list's licence",
        "supported-gpus/supported-gpus.json": "{}",
        "kernel-open/nvidia/nv.c": "/*\n * MIT\n */\nint code;\n",
        **{name: f"{name}\0{version}\0" for name in binaries},
        **unpatched_sources(),
    }


class Build:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = folder / "root"
        self.root.mkdir()
        self.scripts = NVIDIA

    def script(self, name: str, *arguments: Path | str, **variables: Path | str) -> Result:
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("NVIDIA")}
        environment = {**inherited, "LANECHECK_CACHE": self.folder / "cache", **variables}
        return subprocess.run(
            [self.scripts / name, *arguments], env=environment, capture_output=True, text=True, check=False
        )

    def installer(self, files: dict[str, str] | None = None, arch: str = "x86_64") -> Path:
        body = INSTALLER.format(arch=arch, version=VERSION).encode() + tarball(
            files or driver_files(), "w:gz"
        )
        path = self.folder / "NVIDIA installer.run"
        path.write_bytes(f"#!/bin/sh\nSUM={hashlib.sha256(body).hexdigest()}\n\n".encode() + body)
        return path

    def driver(self, files: dict[str, str] | None = None) -> Path:
        result = self.script("unpack.sh", NVIDIA_RUN=self.installer(files))
        assert result.returncode == 0, result.stderr
        return Path(result.stdout.strip())

    def fabric_manager(self, version: str) -> Path:
        top = f"fabricmanager-linux-x86_64-{version}-archive"
        names = [
            "LICENSE",
            "bin/nv-fabricmanager",
            "etc/fabricmanager.cfg",
            "share/nvidia/nvswitch/dgx_topology",
        ]
        path = self.folder / "renamed.tar.xz"
        path.write_bytes(tarball({f"{top}/{name}": name for name in names}, "w:xz"))
        return path

    def nvlsm(self) -> Path:
        names = ["LICENSE", "sbin/nvlsm", "lib/libgrpc_mgr.so", "share/nvidia/nvlsm/nvlsm.conf"]
        path = self.folder / "nvlsm.tar.xz"
        path.write_bytes(tarball({f"nvlsm-linux-x86_64-2025.06.5-archive/{it}": it for it in names}, "w:xz"))
        return path

    def install(self, files: dict[str, str] | None = None, **variables: Path | str) -> Result:
        return self.script("install.sh", self.driver(files), self.root, **variables)


def assert_refused(result: Result, message: str) -> None:
    assert result.returncode == 1
    assert message in result.stderr.splitlines()[-1]
    assert result.stdout == ""
