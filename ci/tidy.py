#!/usr/bin/env python3
"""Runs clang-tidy on every unit of a build, except those that have passed before exactly as they are."""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

REPO = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Unit:
    source: str
    compiler: str
    flags: list[str]


def units_of(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        # CUDA files are left to nvcc, whose warnings are errors too.
        if entry["file"].endswith((".cpp", ".cxx")):
            compiler, *words = shlex.split(entry["command"])
            units.append(Unit(entry["file"], compiler, words[: words.index("-o")]))
    return units


def fingerprint(unit: Unit, version: bytes) -> str:
    """Of everything that decides the outcome, wherever the checkout is."""
    listing = subprocess.check_output([unit.compiler, *unit.flags, "-MM", unit.source], text=True)
    files = shlex.split(listing.replace("\\\n", " "))[1:]
    parts = [version, " ".join(unit.flags).encode(), (REPO / ".clang-tidy").read_bytes()]
    parts += [Path(file).read_bytes() for file in files]
    return hashlib.sha256(b"\0".join(parts).replace(bytes(REPO), b"")).hexdigest()


def toolchain_flags(compiler: str) -> list[str]:
    """Makes clang read the pinned compiler's headers rather than the host's."""

    def ask(option: str) -> str:
        return subprocess.run([compiler, option], capture_output=True, text=True, check=True).stdout.strip()

    headers = Path(ask("-print-libgcc-file-name")).parent / "include/c++"
    system = [f"-isystem{folder}" for folder in (headers, headers / ask("-dumpmachine"))]
    return [f"--sysroot={ask('-print-sysroot')}", "-nostdinc++", *system, "-w"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument("passed", type=Path, help="a folder in which to remember what has passed")
    parser.add_argument("only", nargs="?", default="", help="only units whose path holds this")
    arguments = parser.parse_args()
    arguments.passed.mkdir(parents=True, exist_ok=True)
    units = [unit for unit in units_of(arguments.build) if arguments.only in unit.source]
    version = subprocess.run(["clang-tidy", "--version"], capture_output=True, check=True).stdout
    common = toolchain_flags(units[0].compiler)

    def passes(unit: Unit) -> bool:
        mark: Path = arguments.passed / fingerprint(unit, version)
        if mark.exists():
            return True
        command = ["clang-tidy", "--quiet", f"--config-file={REPO / '.clang-tidy'}", unit.source]
        run = subprocess.run(
            [*command, "--", *unit.flags, *common], capture_output=True, text=True, check=False
        )
        print(f"clang-tidy {os.path.relpath(unit.source, arguments.build)}\n{run.stdout}", end="", flush=True)
        if run.returncode == 0:
            mark.touch()
        elif not run.stdout:
            print(run.stderr, end="")
        return run.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(passes, units))) else 1


if __name__ == "__main__":
    sys.exit(main())
