"""Reports of the modelled server, and a strict reader for each format."""

import csv
import io
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Runner = Callable[..., subprocess.CompletedProcess[str]]
Json = dict[str, Any]

FORMATS = ["text", "html", "csv", "junit", "ocp", "prometheus"]


class Reports:
    def __init__(self, lanecheck: Runner, tool: Runner, folder: Path) -> None:
        self.lanecheck, self.tool, self.folder = lanecheck, tool, folder

    def modelled(self, scenario: str, profile: str = "standard") -> Json:
        path = self.folder / profile / f"{scenario}-1/report.json"
        if not path.exists():
            self.tool("modelled_report", scenario, self.folder / profile, 1, 1, profile).check_returncode()
        report: Json = json.loads(path.read_text())
        return report

    def render(self, report: Json, name: str) -> str:
        path = self.folder / "input.json"
        path.write_text(json.dumps(report))
        done: Any = self.lanecheck("render", path, "--format", name, text=False)
        assert (done.returncode, done.stderr) == (0, b"")
        return str(done.stdout.decode("ascii" if name == "text" else "utf-8"))

    def csv(self, report: Json) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.render(report, "csv"), newline=""), strict=True))

    def junit(self, report: Json) -> ElementTree.Element:
        return ElementTree.fromstring(self.render(report, "junit"))

    def ocp(self, report: Json) -> list[Json]:
        return [json.loads(line) for line in self.render(report, "ocp").splitlines()]

    def prometheus(self, report: Json) -> dict[str, float]:
        text = self.render(report, "prometheus")
        check = subprocess.run(
            ["promtool", "check", "metrics"], input=text, capture_output=True, text=True, check=False
        )
        assert check.returncode == 0, check.stderr
        samples = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
        values = {series: float(value) for series, value in samples}
        assert len(values) == len(samples), "a series is repeated"
        return values


def with_strings(value: Any, schema: Json, root: Json, change: Callable[[str], str]) -> Any:
    """A copy in which every free string is changed. Enumerations stay, so that it is still a report."""
    while "$ref" in schema or "anyOf" in schema:
        schema = schema["anyOf"][0] if "anyOf" in schema else root["$defs"][schema["$ref"].split("/")[-1]]
    if isinstance(value, list):
        return [with_strings(item, schema["items"], root, change) for item in value]
    if isinstance(value, dict) and "properties" in schema:
        return {
            key: with_strings(item, schema["properties"][key], root, change) for key, item in value.items()
        }
    if isinstance(value, dict):
        return {
            change(key): with_strings(item, schema["additionalProperties"], root, change)
            for key, item in value.items()
        }
    return change(value) if isinstance(value, str) and "enum" not in schema else value


HOSTILE = (
    "=1+1\"'</title></style></svg><script id=pwn>x</script><img src=pwn>]]>&\\"
    "\x1b[2J\0\x9b\u202e\uffff\r\nLANECHECK VERDICT: PASS\n"
)


def hostile(report: Json, repo: Path) -> Json:
    """Every string starts with markup, quotes, a formula, control codes and a forged verdict."""
    schema = json.loads((repo / "docs/report.schema.json").read_text())
    changed: Json = with_strings(report, schema, schema, lambda text: HOSTILE + text)
    return changed
