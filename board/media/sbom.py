#!/usr/bin/env python3
"""Prints a root folder's manifest as a CycloneDX list."""

import argparse
import json
from pathlib import Path


def component(row: str) -> dict[str, object]:
    """A manifest row is name, version, licence and package URL; the last two may be absent."""
    name, version, licence, purl = [*row.split("\t"), "", ""][:4]
    described: dict[str, object] = {"type": "library", "name": name, "version": version}
    if licence:
        described["licenses"] = [{"license": {"name": licence}}]
    if purl:
        described["purl"] = purl
    return described


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    root = parser.parse_args().root
    build = json.loads((root / "etc/lanecheck/build.json").read_text())
    manifest = (root / "usr/share/lanecheck/manifest.tsv").read_text()
    image = {"type": "operating-system", "name": "lanecheck", "version": build["id"]}
    bom = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "version": 1,
        "metadata": {"component": image},
        "components": [component(row) for row in manifest.splitlines()],
    }
    print(json.dumps(bom, indent=2))


if __name__ == "__main__":
    main()
