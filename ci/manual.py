#!/usr/bin/env python3
"""Rewrites the tables of the manual that come from the code. With --check, only says which are stale."""

import argparse
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path

REPO = Path(__file__).resolve().parents[1]
STRING = r'"(?:[^"\\]|\\.)*"'
GENERATED = re.compile(r"(<!-- make docs: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]]) + "\n"


def with_includes(path: str) -> str:
    """A file's text, with that of each file of the project that it includes."""
    text = (REPO / "bench" / path).read_text()
    return re.sub(r'^#include "(.*)"$', lambda m: with_includes(m[1]), text, flags=re.MULTILINE)


def macro_calls(path: str) -> list[tuple[str, list[str]]]:
    """Each call's name and arguments. Adjacent string literals are joined, as the compiler joins them."""
    calls = []
    source = with_includes(path)
    for name, inside in re.findall(rf'^LANECHECK_(\w+)\(((?:{STRING}|[^")])*)\)', source, re.MULTILINE):
        arguments = re.findall(rf'(?:{STRING}|[^",])+', inside)
        calls.append(
            (name, [re.sub(rf"({STRING})\s*", lambda m: json.loads(m[1]), it.strip()) for it in arguments])
        )
    return calls


def findings() -> str:
    sections: dict[str, list[list[str]]] = {}
    for macro, arguments in macro_calls("core/codes.inc"):
        if macro == "SECTION":
            rows = sections[arguments[0]] = []
            continue
        code, effect, meaning, action, *more = arguments
        if ".waivable = false" in more:
            meaning += " Cannot be waived."
        rows.append([f"`{code}`", effect, meaning, action])
    header = ["Code", "Effect", "Meaning", "What to do"]
    return "\n".join(f"## {title}\n\n{table(header, rows)}" for title, rows in sections.items())


def thresholds() -> str:
    """Each run of thresholds has its source above it."""
    source = with_includes("judge/thresholds.hpp")
    parts = []
    found = 0
    for origin, lines in re.findall(
        r"^// Source: (.*\n(?:// .*\n)*)((?:inline .*\n)+)", source, re.MULTILINE
    ):
        rows = []
        for name, values, meaning in re.findall(r"constexpr \w+ (\w+)(?: = |\{)(.*?)\}?;\s*// (.*)", lines):
            figures = ["-" if it == "0" else it for it in values.split(", ")]
            rows.append([f"`{name}`", meaning, *figures, *[""] * (3 - len(figures))])
        found += len(rows)
        header = ["Name", "Reference or meaning", "Value", "WARN", "FAIL"]
        parts.append(f"From {origin.replace('// ', '')}\n{table(header, rows)}")
    if found != source.count("inline constexpr"):
        sys.exit("thresholds: each needs a comment beside it, and a source above its run")
    return "\n".join(parts)


def unjudged() -> str:
    by_reason: dict[str, list[str]] = {}
    for _, (name, *fields) in macro_calls("core/tests.inc"):
        for field in fields:
            if field.startswith(".unjudged_because"):
                by_reason.setdefault(field.partition("=")[2].strip(), []).append(f"`{name}`")
    return table(
        ["Tests", "Unjudged because"], [[", ".join(names), reason] for reason, names in by_reason.items()]
    )


TABLES: dict[str, Callable[[], str]] = {"findings": findings, "thresholds": thresholds, "unjudged": unjudged}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a page is stale")
    check = parser.parse_args().check
    stale = False
    for page in sorted((REPO / "docs").glob("*.md")):
        old = page.read_text()
        new = GENERATED.sub(lambda m: f"{m[1]}\n{TABLES[m[2]]()}\n{m[3]}", old)
        if new != old and check:
            print(f"docs/{page.name} is stale: run `make docs`")
            stale = True
        elif new != old:
            page.write_text(new)
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
