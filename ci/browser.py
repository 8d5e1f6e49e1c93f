#!/usr/bin/env python3
"""Drives headless Chromium. As a command it takes the README's picture of a report:

ci/browser.py out/report/report.html docs/images/report.png
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

QUIET = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
]


def chromium(page: Path, *flags: str) -> str:
    """Opens a file in a new profile, and gives what Chromium printed."""
    no_sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # it refuses to start as root with one
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["chromium", *QUIET, *no_sandbox, f"--user-data-dir={profile}", *flags]
        done = subprocess.run(
            [*command, page.resolve(strict=True).as_uri()],
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
    if done.returncode != 0:
        raise RuntimeError(f"chromium ended with {done.returncode}: {done.stderr}")
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description="Takes a picture of the top of a report.")
    parser.add_argument("page", type=Path)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--size", default="1080,900", metavar="WIDTH,HEIGHT")
    arguments = parser.parse_args()
    if not arguments.page.is_file():
        parser.error(f"there is no {arguments.page}")
    arguments.picture.parent.mkdir(parents=True, exist_ok=True)
    chromium(arguments.page, f"--screenshot={arguments.picture.resolve()}", f"--window-size={arguments.size}")


if __name__ == "__main__":
    main()
