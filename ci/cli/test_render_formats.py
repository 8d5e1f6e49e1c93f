"""report.json and the formats for other systems, read by those systems' own parsers."""

import json
import re

import pytest
from jsonschema import Draft202012Validator
from referencing import Registry, Resource
from referencing.jsonschema import DRAFT202012
from rendering import FORMATS, Reports, hostile

SCENARIOS = {"healthy": "PASS", "no_gpu": "WARN", "troubled": "FAIL", "interrupted": "INCOMPLETE"}


@pytest.fixture(scope="module")
def reports(lanecheck, tool, tmp_path_factory):
    return Reports(lanecheck, tool, tmp_path_factory.mktemp("reports"))


@pytest.fixture(scope="module")
def schema(repo):
    return json.loads((repo / "docs/report.schema.json").read_text())


@pytest.fixture(scope="module")
def check_ocp(shared):
    schemas = {path.stem: json.loads(path.read_text()) for path in (shared / "ocp-schema").glob("*.json")}
    registry = Registry().with_resources((s["$id"], Resource(s, DRAFT202012)) for s in schemas.values())
    validator = Draft202012Validator(schemas["root"], registry=registry)

    def check(lines):
        assert lines[0]["schemaVersion"] == {"major": 2, "minor": 0}
        assert [line["sequenceNumber"] for line in lines] == list(range(len(lines)))
        for line in lines:
            validator.validate(line)
            assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", line["timestamp"])
        dut = lines[1]["testRunArtifact"]["testRunStart"]["dutInfo"]
        hardware = {None, *(info["hardwareInfoId"] for info in dut.get("hardwareInfos", []))}
        running = None
        for step in (line["testStepArtifact"] for line in lines if "testStepArtifact" in line):
            assert running == (None if "testStepStart" in step else step["testStepId"])
            running = None if "testStepEnd" in step else step["testStepId"]
            assert step.get("measurement", step.get("diagnosis", {})).get("hardwareInfoId") in hardware
        assert running is None
        end = lines[-1]["testRunArtifact"]["testRunEnd"]
        return end["status"], end["result"]

    return check


def artifacts(lines, kind):
    return [line["testStepArtifact"][kind] for line in lines if kind in line.get("testStepArtifact", {})]


def figures(report):
    return {result["id"]: result["median"] for result in report["results"] if result["status"] == "ok"}


def test_the_committed_schema_is_current(tool, schema):
    Draft202012Validator.check_schema(schema)
    assert json.loads(tool("report_schema").stdout) == schema, "run report_schema > docs/report.schema.json"


def test_the_manual_names_every_field(repo, schema):
    manual = (repo / "docs/report-format.md").read_text()
    records = [
        schema,
        *(record for name, record in schema["$defs"].items() if not re.search("Settings|Waiver", name)),
    ]
    assert [name for record in records for name in record["properties"] if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("scenario", ["troubled", "interrupted"])
def test_reports_validate(reports, schema, scenario):
    Draft202012Validator(schema).validate(reports.modelled(scenario))


@pytest.mark.parametrize(
    "damage", [{"status": "fine"}, {"median": None}, {"status": "error"}, {"samples": "9"}]
)
def test_the_schema_refuses_a_damaged_result(reports, schema, damage):
    report = reports.modelled("healthy", "quick")
    report["results"] = [report["results"][0] | damage]
    assert not Draft202012Validator(schema).is_valid(report)


@pytest.mark.parametrize(
    ("scenario", "strict", "ending"),
    [
        ("healthy", False, ("COMPLETE", "PASS")),
        ("no_gpu", False, ("COMPLETE", "PASS")),
        ("no_gpu", True, ("COMPLETE", "FAIL")),
        ("troubled", False, ("COMPLETE", "FAIL")),
        ("interrupted", False, ("ERROR", "NOT_APPLICABLE")),
    ],
)
def test_ocp(reports, check_ocp, scenario, strict, ending):
    report = reports.modelled(scenario, "quick")
    report["settings"]["run"]["strict"] = strict
    lines = reports.ocp(report)
    assert check_ocp(lines) == ending
    assert {item["name"]: item["value"] for item in artifacts(lines, "measurement")} == figures(report)
    diagnoses = artifacts(lines, "diagnosis")
    assert sorted(item["verdict"] for item in diagnoses) == sorted(
        item["code"] for item in report["findings"]
    )
    assert any(item["type"] == "FAIL" for item in diagnoses) == (ending[1] == "FAIL")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_junit(reports, scenario):
    report = reports.modelled(scenario)
    assert report["verdict"] == SCENARIOS[scenario]
    root = reports.junit(report)
    for suite in [root, *root]:
        assert int(suite.get("tests")) == len(suite.findall(".//testcase"))
        assert int(suite.get("failures")) == len(suite.findall(".//failure"))
        assert int(suite.get("errors")) == len(suite.findall(".//error"))
    assert {case.get("name") for suite in root[1:] for case in suite} == {
        result["id"] for result in report["results"]
    }
    assert (root.get("failures") != "0") == (report["verdict"] == "FAIL")
    if report["verdict"] != "FAIL":
        assert (root.get("errors") != "0") == (report["verdict"] == "INCOMPLETE")


def test_what_is_waived_fails_nothing_in_junit(reports):
    report = reports.modelled("gpu_slow")
    assert reports.junit(report).find("testsuite[@name='gpu.h2d.ce']/testcase/failure") is not None
    for finding in report["findings"]:
        finding.update(waiver="known", severity="info")
    assert (
        len(reports.junit(report).findall(".//failure")) == 1
    )  # the verdict's own, until it is judged again
    assert reports.junit(report | {"verdict": "PASS"}).find(".//failure") is None


def test_csv(reports):
    report = reports.modelled("troubled")
    rows = reports.csv(report)
    assert {row["id"]: float(row["median"]) for row in rows if row["median"]} == figures(report)
    for row, result in zip(rows, report["results"], strict=True):
        assert (row["nic"], row["far_memory"]) == (result["nic"], result["far_memory"])
        assert (row["status"], row["judgement"], row["marks"]) == (
            result["status"],
            result["judgement"],
            "modelled",
        )
        if expected := result["expected"]:
            assert (float(row["expected"]), row["expected_source"]) == (expected["value"], expected["source"])


def test_prometheus(reports):
    report = reports.modelled("troubled")
    values = reports.prometheus(report)
    assert [values[f'lanecheck_verdict{{verdict="{name}"}}'] for name in SCENARIOS.values()] == [0, 0, 1, 0]
    assert sum(value for name, value in values.items() if name.startswith("lanecheck_cells{")) == len(
        report["results"]
    )
    copy = values['lanecheck_bandwidth_bytes_per_second{test="gpu.h2d.ce",parts="gpu0/node0"}']
    assert copy == pytest.approx(figures(report)["gpu.h2d.ce/gpu0/node0"] * 1e9)
    latency = values['lanecheck_latency_seconds{test="cpu.latency",parts="node0/node0"}']
    assert latency == pytest.approx(figures(report)["cpu.latency/node0/node0"] * 1e-9)


def test_hostile_strings_stay_text(reports, repo):
    report = hostile(reports.modelled("troubled", "quick"), repo)
    for name in FORMATS:
        assert not re.search(
            "[\0-\x09\x0b-\x1f\x7f-\x9f\u202e\uffff]", reports.render(report, name).replace("\r\n", "")
        )
    text = reports.render(report, "text")
    assert text.count("LANECHECK VERDICT") == 1
    assert text.endswith("\nLANECHECK VERDICT: FAIL\n")

    rows = reports.csv(report)
    assert len(rows) == len(report["results"])
    assert not [field for row in rows for field in row.values() if field.startswith(("=", "+", "-", "@"))]
    assert rows[0]["serial"].startswith("'=1+1\"'</title>")

    root = reports.junit(report)
    assert not {"script", "img"} & {element.tag for element in root.iter()}
    assert "<script id=pwn>" in root.find(".//property[@name='Serial']").get("value")
    assert reports.prometheus(report)['lanecheck_verdict{verdict="FAIL"}'] == 1


def test_hostile_and_empty_reports_are_valid_ocp(reports, repo, check_ocp):
    assert check_ocp(reports.ocp(hostile(reports.modelled("troubled", "quick"), repo))) == (
        "COMPLETE",
        "FAIL",
    )
    empty = {"schema_version": 1, "verdict": "INCOMPLETE", "inventory": {}, "results": []}
    assert check_ocp(reports.ocp(empty)) == ("ERROR", "NOT_APPLICABLE")


def test_a_hundred_runs_fit_on_the_default_stick(reports, repo):
    stick_mb = int(re.search(r"STICK_MB:-(\d+)", (repo / "board/media/build.sh").read_text())[1])
    report = reports.modelled("troubled")
    sizes = {name: len(reports.render(report, name).encode()) for name in FORMATS}
    sizes["json"] = (reports.folder / "standard/troubled-1/report.json").stat().st_size
    sizes["evidence"] = 2_000_000
    assert sizes["html"] < 2_000_000
    assert 100 * sum(sizes.values()) < 0.95 * stick_mb * 2**20, sizes


def test_bad_input_is_named(lanecheck, tmp_path):
    (tmp_path / "report.json").write_text("{}")
    for arguments, named in [
        ([tmp_path], "not a lanecheck report"),
        ([tmp_path, "--format", "pdf"], "prometheus"),
    ]:
        done = lanecheck("render", *arguments)
        assert (done.returncode, done.stdout) == (2, "")
        assert named in done.stderr
