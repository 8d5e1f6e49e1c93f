"""What machines leave on the server that collects reports."""

import csv
import json
import os
import zlib
from datetime import datetime
from pathlib import Path

from rendering import Json


def read_report(folder: Path) -> Json:
    report: Json = json.loads((folder / "report.json").read_text())
    return report


def serial_of(report: Json) -> str:
    return str(report["inventory"]["system"]["serial"])


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def run_at(report: Json, hour: int) -> Json:
    """Another run of the same machine, later that day."""
    return report | {
        "run": report["run"]
        | {"id": f"{hour:02}{report['run']['id'][2:]}", "started": f"2026-03-02T{hour:02}:00:00Z"}
    }


def upload(server: Path, report: Json, files: dict[str, bytes]) -> Path:
    """Into the run's folder, beside started.txt, with the times that the files would have."""
    started = datetime.fromisoformat(report["run"]["started"])
    folder = server / f"{serial_of(report)}-{started:%Y%m%d-%H%M%S}-{report['run']['id'][:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in ({"started.txt": b"This run has started.\n"} | files).items():
        (folder / name).write_bytes(content)
        os.utime(folder / name, (started.timestamp(), started.timestamp()))
    return folder


def finished(report: Json) -> dict[str, bytes]:
    return {"report.json": json.dumps(report).encode()}


def journal_until(report: Json, cell: str) -> list[bytes]:
    """The lines of the journal, had the machine died in that cell."""
    unmeasured = {"status": "skipped", "cause": "interrupted", "attempts": [], "metrics": {}, "telemetry": {}}
    unmeasured |= dict.fromkeys(["median", "mean", "stddev", "min", "max"])
    planned = [result | unmeasured for result in report["results"]]
    checkpoint = report | {"verdict": "INCOMPLETE", "findings": [], "summary": {}, "results": planned}
    records = ["report " + json.dumps(checkpoint)]
    for result in report["results"]:
        records.append("start " + result["id"])
        if result["id"] == cell:
            break
        records.append("result " + json.dumps(result))
    return [b"%08x %s\n" % (zlib.crc32(record.encode()), record.encode()) for record in records]


def pieces(parts: list[bytes]) -> dict[str, bytes]:
    return {f"journal-{number:06}.jsonl": part for number, part in enumerate(parts, 1)}


def died_in(report: Json, cell: str) -> dict[str, bytes]:
    lines = journal_until(report, cell)
    return pieces([lines[0], b"".join(lines[1:-1]), lines[-1]])
