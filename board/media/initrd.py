#!/usr/bin/env python3
"""Packs a root folder as a reproducible initrd.

The result is one cpio archive, compressed as a few zstd frames. `zstd -dc initrd | cpio -id` unpacks
it, and frames are cached by content, so a new program does not recompress the NVIDIA files.
"""

import argparse
import hashlib
import os
import re
import stat
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

CACHED_FRAMES = 24

# A file goes into the first layer that matches it.
LAYERS = [
    r"init$|usr/bin/lanecheck$|(etc|usr/libexec|usr/share)/lanecheck/",
    r"usr/lib/modules/",
    r"usr/lib/firmware/|usr/lib/lib(cuda|nvidia)",
    r"",
]


def entry(name: str, mode: int, data: bytes = b"") -> bytes:
    """One "newc" cpio entry, owned by root and dated 1970."""
    path = os.fsencode(name) + b"\0"
    fields = (0, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(path), 0)
    header = b"070701" + b"".join(b"%08X" % field for field in fields) + path
    return b"".join((header, bytes(-len(header) % 4), data, bytes(-len(data) % 4)))


def entry_for(root: Path, name: str) -> bytes:
    """Modes are normalised, so that the builder's umask leaves no trace."""
    path = root / name
    if path.is_symlink():
        return entry(name, stat.S_IFLNK | 0o777, bytes(path.readlink()))
    if path.is_dir():
        return entry(name, stat.S_IFDIR | 0o755)
    if not path.is_file():
        raise SystemExit(f"error: {path} is not a file, folder or link")
    permissions = 0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644
    return entry(name, stat.S_IFREG | permissions, path.read_bytes())


def archive(root: Path, names: Iterable[str]) -> bytes:
    return b"".join(entry_for(root, name) for name in sorted(names))


def frame(data: bytes, level: int, cache: Path) -> bytes:
    cached = cache / f"{hashlib.sha256(data).hexdigest()}-{level}.zst"
    try:
        os.utime(cached)
        return cached.read_bytes()
    except FileNotFoundError:
        pass
    # The long window finds what the two GSP firmware files have in common.
    command = ["zstd", f"-{level}", "--long=26", "-T0", f"--stream-size={len(data)}"]
    packed = subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout
    with tempfile.NamedTemporaryFile(dir=cache, delete=False) as partial:
        partial.write(packed)
    Path(partial.name).replace(cached)
    return packed


def pack(root: Path, level: int, cache: Path) -> bytes:
    folders: list[str] = []
    files: dict[str, list[str]] = {layer: [] for layer in LAYERS}
    for path in root.rglob("*"):
        name = str(path.relative_to(root))
        if path.is_dir() and not path.is_symlink():
            folders.append(name)
        else:
            files[next(layer for layer in LAYERS if re.match(layer, name))].append(name)

    parts = [archive(root, names) for names in (folders, *files.values()) if names]
    return b"".join(frame(part, level, cache) for part in (*parts, entry("TRAILER!!!", 0)))


def forget_old_frames(cache: Path) -> None:
    for old in sorted(cache.glob("*.zst"), key=os.path.getmtime)[:-CACHED_FRAMES]:
        old.unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("initrd", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="folder for compressed frames")
    parser.add_argument("--level", type=int, choices=range(1, 20), required=True, help="for zstd")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    arguments.initrd.write_bytes(pack(arguments.root, arguments.level, arguments.cache))
    forget_old_frames(arguments.cache)


if __name__ == "__main__":
    main()
