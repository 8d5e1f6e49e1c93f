"""Reads OVMF's flash store."""

import re
import struct
from pathlib import Path

FIRST_VARIABLE = 100  # after the volume's and the store's headers
HEADER = struct.Struct("<HB33xII16x")  # start mark, state, size of the name, size of the data
START_MARK = 0x55AA
LIVE = 0x3F


def boot_entries(store: Path) -> dict[str, bytes]:
    """BootOrder, BootNext and every Boot####, by name."""
    flash = store.read_bytes()
    entries: dict[str, bytes] = {}
    offset = FIRST_VARIABLE
    while True:
        mark, state, name_size, data_size = HEADER.unpack_from(flash, offset)
        if mark != START_MARK:
            return entries
        data = offset + HEADER.size + name_size
        name = flash[offset + HEADER.size : data].decode("utf-16-le").rstrip("\0")
        if state == LIVE and re.fullmatch("Boot([0-9A-F]{4}|Order|Next)", name):
            entries[name] = flash[data : data + data_size]
        offset = (data + data_size + 3) & ~3
