"""What the tests of delivery share."""

import re
import subprocess
from pathlib import Path

from harness import Image, cpio

SHORT_RUN = "lanecheck.run.profile=emulator lanecheck.run.only=cpu.triad/*"
ENDLESS_RUN = "lanecheck.run.profile=soak lanecheck.run.only=cpu.read/*,cpu.write/*,cpu.triad/*"
VERDICT = r"^LANECHECK VERDICT: (\w+)\n"
TOKEN = "s3cr3t-t0k3n"
# Buildroot links these libraries as shared ones.
PROGRAM_FILES = re.compile(r"usr/bin/lanecheck|usr/lib/lib(csv|fmt|pugixml|sodium|z)\.so\.\d+")


def shipped_program(image: Image, folder: Path) -> Path:
    """A command that runs the image's own lanecheck on the host."""
    shipped = folder / "shipped"
    shipped.mkdir(exist_ok=True)
    for name in filter(PROGRAM_FILES.fullmatch, image.files):
        entry = image.files[name]
        if name != "usr/bin/lanecheck":  # a link to the library
            entry = image.files[f"usr/lib/{cpio.content(entry).decode()}"]
        (shipped / Path(name).name).write_bytes(cpio.content(entry))
    launcher = folder / "lanecheck"
    launcher.write_text(f'#!/bin/sh\nLD_LIBRARY_PATH="{shipped}" exec "{shipped}/lanecheck" "$@"\n')
    for program in (launcher, shipped / "lanecheck"):
        program.chmod(0o755)
    return launcher


def make_certificate(folder: Path, address: str) -> tuple[Path, Path]:
    """A self-signed certificate for an IP address, and its key."""
    certificate, key = folder / f"{address}.pem", folder / f"{address}.key"
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    command += ["-subj", "/CN=lab", "-addext", f"subjectAltName=IP:{address}"]
    subprocess.run([*command, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    return certificate, key


def unwrapped(console: str) -> str:
    """Console text with its line breaks and indents undone, so that sentences can be looked for."""
    return " ".join(console.split())
