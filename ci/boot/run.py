#!/usr/bin/env python3
"""Boots an image from a stick in an emulated two-socket CXL server, and reads its report back."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from harness import CXL_SERVER, Guest, Image, Stick, Usb


def run(image: Image, report_folder: Path, scratch: Path) -> None:
    stick = Stick.written_with(image, scratch / "stick.img")
    stick.configure({})
    with Guest(image, scratch, CXL_SERVER, Usb(), [stick], echo=sys.stdout.buffer) as guest:
        guest.wait_for_poweroff()
    folders = stick.report_folders()
    if not folders:
        raise RuntimeError("the machine powered off without writing a report to the stick")
    shutil.copytree(folders[0], report_folder, dirs_exist_ok=True)
    print(f"\n==> the report, read back from the stick into {report_folder}\n")
    print((report_folder / "report.txt").read_text(), end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path, help="the image's folder")
    parser.add_argument("report", type=Path, help="the folder that receives the report")
    arguments = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory(prefix="lanecheck-") as scratch:
            run(Image(arguments.image.resolve()), arguments.report, Path(scratch))
    except (AssertionError, OSError, RuntimeError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
