"""USB sticks, as files that a test fills before a boot and reads after it."""

import hashlib
import json
import struct
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .image import Image
from .tools import media_tool

Report = dict[str, Any]

UNATTENDED = {"run.profile": "emulator", "run.after": "poweroff"}

SECTOR = 512
MIB = 1 << 20


def fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _last_partition_offset(path: Path) -> int:
    with path.open("rb") as disk:
        disk.seek(SECTOR + 72)
        table, count, size = struct.unpack("<QII", disk.read(16))
        disk.seek(table * SECTOR)
        starts = [struct.unpack_from("<Q", disk.read(size), 32)[0] for _ in range(count)]
    return int(max(starts)) * SECTOR


@dataclass(frozen=True)
class Stick:
    path: Path
    offset: int  # of the FAT partition, in bytes
    read_only: bool = False

    @classmethod
    def written_with(cls, image: Image, path: Path) -> "Stick":
        """As `dd` leaves it: the ISO, on a stick that is larger."""
        subprocess.run(["cp", "--sparse=always", image.iso, path], check=True)
        subprocess.run(["truncate", "--size=>1G", path], check=True)
        return cls(path, _last_partition_offset(path))

    @classmethod
    def formatted(cls, path: Path, label: str = "LANECHECK", mib: int = 64) -> "Stick":
        """As a shop sells it: an MBR and one empty FAT partition."""
        partition = struct.pack("<4xB3xII", 0x0C, MIB // SECTOR, mib * MIB // SECTOR)
        with path.open("wb") as disk:
            disk.write(bytes(446) + partition + bytes(48) + b"\x55\xaa")
            disk.truncate((mib + 1) * MIB)
        media_tool("mkfs.fat", "-n", label, f"--offset={MIB // SECTOR}", path)
        return cls(path, MIB)

    def configure(self, settings: Mapping[str, object]) -> None:
        """Writes lanecheck.toml: UNATTENDED plus these settings, named as "table.key"."""
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in {**UNATTENDED, **settings}.items()]
        self.write("lanecheck.toml", "".join(lines).encode())

    def write(self, name: str, data: bytes) -> None:
        self._mcopy("-o", "-", f"::{name}", data=data)

    def read(self, name: str) -> bytes:
        return self._mcopy(f"::{name}", "-")

    def copy_in(self, *paths: Path) -> None:
        self._mcopy("-s", "-o", *paths, "::")

    def copy_out(self, folder: Path) -> Path:
        """Copies all its files into `folder`."""
        folder.mkdir(parents=True, exist_ok=True)
        self._mcopy("-s", "-n", "::", folder)
        return folder

    def report_folders(self) -> list[Path]:
        """Fresh copies of the folders under reports/, sorted by name."""
        copy = self.copy_out(Path(tempfile.mkdtemp(prefix="read-", dir=self.path.parent)))
        return sorted(it for it in copy.glob("reports/*") if it.is_dir())

    def report(self) -> Report:
        """The one report.json that the stick must hold."""
        folders = self.report_folders()
        if len(folders) != 1:
            raise AssertionError(f"expected one report folder on the stick, found {folders}")
        return dict(json.loads((folders[0] / "report.json").read_text()))

    def arguments(self, name: str, *options: str) -> list[str]:
        access = "on" if self.read_only else "off"
        drive = f"if=none,id={name}-drive,format=raw,cache=unsafe,readonly={access},file={self.path}"
        device = [f"usb-storage,id={name},bus=usb.0,drive={name}-drive,removable=on", *options]
        return ["-drive", drive, "-device", ",".join(device)]

    def _mcopy(self, *arguments: str | Path, data: bytes = b"") -> bytes:
        return media_tool("mcopy", "-i", f"{self.path}@@{self.offset}", *arguments, data=data)
