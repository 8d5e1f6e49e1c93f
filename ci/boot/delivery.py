"""What the tests of delivery share."""

import subprocess
from pathlib import Path

from harness import Image, cpio

SHORT_RUN = "lanecheck.run.profile=emulator lanecheck.run.only=cpu.triad/*"
ENDLESS_RUN = "lanecheck.run.profile=soak lanecheck.run.only=cpu.read/*,cpu.write/*,cpu.triad/*"
VERDICT = r"^LANECHECK VERDICT: (\w+)\n"
TOKEN = "s3cr3t-t0k3n"


def shipped_program(image: Image, folder: Path) -> Path:
    """The image's own lanecheck, which also runs on the host."""
    program = folder / "lanecheck"
    program.write_bytes(cpio.content(image.files["usr/bin/lanecheck"]))
    program.chmod(0o755)
    return program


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
