"""A built image: the folder that the media builder wrote."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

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
    def build(self) -> dict[str, str]:
        """The image's /etc/lanecheck/build.json."""
        archive = media_tool("zstd", "-dc", self.pxe / "initrd")
        text = media_tool("cpio", "-i", "--to-stdout", "etc/lanecheck/build.json", data=archive)
        return dict(json.loads(text))
