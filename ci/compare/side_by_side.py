"""Alternates lanecheck with another tool, and prints both tools' figures beside their ratio."""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
WALL_TIME = "wall time, s"

Figures = dict[str, float]


@dataclass(frozen=True)
class Goal:
    """Bounds on our figure divided by theirs."""

    least: float = 0
    most: float = float("inf")

    def __str__(self) -> str:
        if self.least and self.most != float("inf"):
            return f"{self.least:g}-{self.most:g}"
        return f">= {self.least:g}" if self.least else f"<= {self.most:g}"


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--lanecheck",
        type=shlex.split,
        default=[str(REPO / "out/bin/lanecheck")],
        help="the command that runs it, such as 'chroot ROOT lanecheck'",
    )
    parser.add_argument("--root", type=Path, default=Path("/"), help="what that command sees as /")
    return parser


def timed(command: list[str]) -> tuple[subprocess.CompletedProcess[str], float]:
    began = time.monotonic()
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    return process, time.monotonic() - began


def output_of(command: list[str]) -> tuple[str, float]:
    process, seconds = timed(command)
    if process.returncode != 0:
        sys.exit(f"{shlex.join(command)} failed:\n{process.stdout}{process.stderr}")
    return process.stdout, seconds


def lanecheck_figures(arguments: argparse.Namespace, cells: Mapping[str, str]) -> Figures:
    """The figure of the one cell that each pattern matches, by name, from one whole run with its reports."""
    with tempfile.TemporaryDirectory(dir=arguments.root / "tmp") as folder:
        only = [word for pattern in cells.values() for word in ("--only", pattern)]
        out = Path("/") / Path(folder).relative_to(arguments.root)
        process, seconds = timed([*arguments.lanecheck, "run", *only, "--out", str(out)])
        if not (Path(folder) / "report.json").exists():
            sys.exit(f"lanecheck wrote no report:\n{process.stderr}")
        results = {r["id"]: r for r in json.loads((Path(folder) / "report.json").read_text())["results"]}
    for cell in cells.values():
        if results[cell]["status"] != "ok":
            sys.exit(f"{cell} has no figure: {results[cell]['reason']}")
    return {name: results[cell]["median"] for name, cell in cells.items()} | {WALL_TIME: seconds}


def compare(
    rounds: int, ours: Callable[[], Figures], theirs: Callable[[], Figures], goals: Mapping[str, Goal]
) -> int:
    """Prints the table, and gives 1 if a goal is missed."""
    pairs = [(theirs(), ours()) for _ in range(rounds)]
    print(f"{'':18}{'lanecheck (range)':>30}{'spread':>8}{'other (range)':>30}{'ratio':>8}  goal")
    missed = 0
    for name, goal in goals.items():
        other, own = ([figures[side][name] for figures in pairs] for side in (0, 1))
        ratio = statistics.median(own) / statistics.median(other)
        spread = (max(own) - min(own)) / statistics.median(own)
        if goal.least <= ratio <= goal.most:
            outcome = "met"
        elif name != WALL_TIME and min(other) <= statistics.median(own) <= max(other):
            outcome = "within the other's range"
        else:
            outcome, missed = "MISSED", 1
        print(
            f"{name:18}{describe(own):>30}{spread:8.1%}{describe(other):>30}{ratio:8.3f}  {goal}: {outcome}"
        )
    return missed


def describe(values: list[float]) -> str:
    return f"{statistics.median(values):.2f} ({min(values):.2f}-{max(values):.2f})"
