"""A built image: the folder that the media builder wrote."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

from . import cpio
from .tools import media_tool


@dataclass(frozen=True)
class Image:
    folder: Path

    def __post_init__(self) -> None:
        if not self.iso.is_file():
            raise FileNotFoundError(f"{self.iso} does not exist: run `make image` first")

    @property
    def iso(self) -> Path:
        return self.folder / "lanecheck.iso"

    @property
    def pxe(self) -> Path:
        return self.folder / "pxe"

    @property
    def cmdline(self) -> str:
        script = (self.pxe / "boot.ipxe").read_text()
        return script.split("\nset cmdline ")[1].splitlines()[0]

    @functools.cached_property
    def files(self) -> dict[str, bytes]:
        """The initrd's entries by name, each with its cpio header."""
        return dict(cpio.entries(media_tool("zstd", "-dc", self.pxe / "initrd")))

    @property
    def build(self) -> dict[str, str]:
        return dict(json.loads(cpio.content(self.files["etc/lanecheck/build.json"])))
