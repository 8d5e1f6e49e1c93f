"""The cached programs that the harness runs."""

import functools
import os
import subprocess
from pathlib import Path

REPO = Path(__file__).resolve().parents[3]

# Only a hung guest should ever reach this, even on a busy host.
TIMEOUT_SECONDS = float(os.environ.get("LANECHECK_BOOT_TIMEOUT", "900"))


@functools.cache
def _folder_printed_by(script: str) -> Path:
    return Path(subprocess.check_output([REPO / script], text=True).strip())


def emulator_file(path: str) -> Path:
    return _folder_printed_by("ci/setup/emulator.sh") / path


def peer(name: str) -> Path:
    return _folder_printed_by("ci/setup/peers.sh") / name


def media_tool(name: str, *arguments: str | Path, data: bytes = b"") -> bytes:
    """Runs one of the media builder's tools and returns its output."""
    command = [_folder_printed_by("board/media/tools.sh") / "tools" / name, *arguments]
    environment = {**os.environ, "MTOOLS_SKIP_CHECK": "1"}
    done = subprocess.run(command, input=data, capture_output=True, env=environment, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{name} failed: {done.stderr.decode(errors='replace')}")
    return done.stdout
