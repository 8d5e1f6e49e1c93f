#!/usr/bin/env python3
"""Compares lanecheck's CPU figures with those of an installed STREAM or likwid-bench, on one node."""

import argparse
import json
import os
import re
import sys
from pathlib import Path

from side_by_side import Figures, Goal, argument_parser, compare, lanecheck_figures, output_of

# likwid-bench calls STREAM's triad "stream"; its own triad has four arrays.
LIKWID_FAMILIES = {"cpu.read": "load", "cpu.copy": "copy", "cpu.triad": "stream"}


def stream_figures(program: str, cores: list[int]) -> Figures:
    os.environ.update(OMP_NUM_THREADS=str(len(cores)), OMP_PLACES=",".join(f"{{{core}}}" for core in cores))
    output, _ = output_of([program])
    return {"cpu.triad": float(re.findall(r"^Triad:\s+([\d.]+)", output, re.MULTILINE)[0]) / 1000}


def likwid_figures(program: str, threads: int, size: str) -> Figures:
    """The best of each family's double-precision vector kernels."""
    flags = Path("/proc/cpuinfo").read_text()
    widest = "avx512" if " avx512f" in flags else "avx" if " avx " in flags else "sse"
    listing, _ = output_of([program, "-a"])

    def figure(kernel: str) -> float:
        output, _ = output_of([program, "-t", kernel, "-w", f"M0:{size}:{threads}"])
        return float(re.findall(r"^MByte/s:\s+([\d.]+)", output, re.MULTILINE)[0]) / 1000

    return {
        test: max(map(figure, re.findall(rf"^({family}(?:_mem)?_{widest}(?:_fma)?) ", listing, re.MULTILINE)))
        for test, family in LIKWID_FAMILIES.items()
    }


def cores_of_node0(arguments: argparse.Namespace) -> list[int]:
    output, _ = output_of([*arguments.lanecheck, "survey", "--json"])
    return list(json.loads(output)["nodes"][0]["cores"])


def main() -> int:
    parser = argument_parser(__doc__)
    other = parser.add_mutually_exclusive_group(required=True)
    other.add_argument("--stream", help="the path of a STREAM whose arrays are four times the caches")
    other.add_argument("--likwid", help="the path of likwid-bench")
    parser.add_argument("--size", default="2GB", help="likwid-bench's working set")
    arguments = parser.parse_args()
    cores = cores_of_node0(arguments)
    goals = {"cpu.triad": Goal(1.25)} if arguments.stream else dict.fromkeys(LIKWID_FAMILIES, Goal(0.98))

    def theirs() -> Figures:
        if arguments.stream:
            return stream_figures(arguments.stream, cores)
        return likwid_figures(arguments.likwid, len(cores), arguments.size)

    def ours() -> Figures:
        return lanecheck_figures(arguments, {test: f"{test}/node0/node0" for test in goals})

    print(f"{len(cores)} threads")
    return compare(arguments.rounds, ours, theirs, goals)


if __name__ == "__main__":
    sys.exit(main())
