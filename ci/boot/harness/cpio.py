"""The "newc" archives that an initrd is made of."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from .tools import media_tool

HEADER_BYTES = 110


def _aligned(offset: int) -> int:
    return (offset + 3) & ~3


def _layout(archive: bytes, start: int) -> tuple[str, int, int]:
    """The name of the entry at `start`, and where its content starts and ends."""
    content_size = int(archive[start + 54 : start + 62], 16)
    name_end = start + HEADER_BYTES + int(archive[start + 94 : start + 102], 16)
    name = archive[start + HEADER_BYTES : name_end - 1].decode()
    return name, _aligned(name_end), _aligned(name_end) + content_size


def entries(archive: bytes) -> Iterator[tuple[str, bytes]]:
    start = 0
    while True:
        name, _, end = _layout(archive, start)
        if name == "TRAILER!!!":
            return
        yield name, archive[start : _aligned(end)]
        start = _aligned(end)


def content(entry: bytes) -> bytes:
    _, start, end = _layout(entry, 0)
    return entry[start:end]


def pack(files: Mapping[str, bytes], scratch: Path) -> bytes:
    """An archive of these files, all executable, and their folders."""
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    for name, data in files.items():
        path = scratch / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        path.chmod(0o755)
    names = "".join(sorted(f"{path.relative_to(scratch)}\n" for path in scratch.rglob("*")))
    return media_tool("cpio", "-o", "-Hnewc", "-R0:0", "-D", scratch, data=names.encode())
