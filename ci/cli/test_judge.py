"""`lanecheck judge` and `lanecheck expect`, on reports of the modelled server."""

import json
import re
import resource
import shutil
import signal
import tomllib
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def modelled(tool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("modelled")

    def make(scenario, seed=1):
        report = folder / f"{scenario}-{seed}/report.json"
        if not report.exists():
            made = tool("modelled_report", scenario, folder, seed, 1, "quick")
            assert made.returncode == 0, made.stderr
        return report

    return make


def settings(folder, text):
    path = folder / "lanecheck.toml"
    path.write_text(text)
    return path


def outcome(done):
    return done.stdout.splitlines()[-1].removeprefix("LANECHECK VERDICT: "), done.returncode


@pytest.mark.parametrize(
    ("scenario", "verdict", "code", "strict_code"),
    [
        ("healthy", "PASS", 0, 0),
        ("no_gpu", "WARN", 0, 1),
        ("troubled", "FAIL", 1, 1),
        ("interrupted", "INCOMPLETE", 3, 3),
    ],
)
def test_the_exit_code_follows_the_verdict(lanecheck, modelled, scenario, verdict, code, strict_code):
    assert outcome(lanecheck("judge", modelled(scenario))) == (verdict, code)
    assert outcome(lanecheck("judge", modelled(scenario), "--strict")) == (verdict, strict_code)


@pytest.mark.parametrize(
    ("others", "verdict", "code", "strict_code"),
    [
        (["vm"], "PASS", 0, 0),
        (["no_gpu"], "WARN", 0, 1),
        (["interrupted", "no_gpu"], "INCOMPLETE", 3, 3),
        (["troubled", "interrupted"], "FAIL", 1, 1),
    ],
)
def test_many_reports_exit_as_the_worst(lanecheck, modelled, others, verdict, code, strict_code):
    reports = [modelled(scenario) for scenario in (*others, "healthy")]
    done = lanecheck("judge", *reports)
    assert outcome(done) == (verdict, code)
    assert re.search(f"^{verdict} +{reports[0]}$", done.stdout, re.MULTILINE)
    assert outcome(lanecheck("judge", *reports, "--strict")) == (verdict, strict_code)


def test_a_report_that_cannot_be_read_does_not_stop_the_rest(lanecheck, modelled, tmp_path):
    done = lanecheck("judge", tmp_path / "absent", modelled("healthy"))
    assert outcome(done) == ("INCOMPLETE", 2)
    assert "absent" in done.stderr
    assert str(modelled("healthy")) in done.stdout


def test_each_of_many_reports_gets_a_folder_of_its_own(lanecheck, modelled, tmp_path):
    def verdicts():
        return [json.loads(path.read_text())["verdict"] for path in sorted(tmp_path.glob("*/report.json"))]

    # With one seed, these have one name.
    lanecheck("judge", modelled("healthy"), modelled("gpu_slow"), "--out", tmp_path)
    assert verdicts() == ["PASS", "FAIL"]
    done = lanecheck("judge", *sorted(tmp_path.iterdir(), reverse=True), "--out", tmp_path)
    assert re.findall("^(PASS|FAIL) ", done.stdout, re.MULTILINE) == ["FAIL", "PASS"]
    assert verdicts() == ["PASS", "FAIL"]


def test_judging_again_gives_the_same_report(lanecheck, modelled, tmp_path):
    lanecheck("judge", modelled("troubled"), "--out", tmp_path)
    assert json.loads((tmp_path / "report.json").read_text()) == json.loads(modelled("troubled").read_text())
    assert (tmp_path / "report.txt").read_text().endswith("LANECHECK VERDICT: FAIL\n")


def test_a_verdict_edited_by_hand_is_not_believed(lanecheck, modelled, tmp_path):
    report = json.loads(modelled("gpu_slow").read_text())
    report.update(verdict="PASS", findings=[])
    (tmp_path / "report.json").write_text(json.dumps(report))
    assert outcome(lanecheck("judge", tmp_path)) == ("FAIL", 1)


WAIVER = '[[expect.waivers]]\ncode = "{}"\nreason = "accepted by the buyer"\n'


def edited(report, folder, change):
    content = json.loads(report.read_text())
    change(content)
    (folder / "report.json").write_text(json.dumps(content))
    return folder / "report.json"


def words(text):
    return " ".join(text.split())


def test_a_files_keys_go_over_the_reports_own(lanecheck, modelled, tmp_path):
    out = tmp_path / "out"
    config = settings(tmp_path, "[expect]\ngpus = 9\n")
    assert outcome(lanecheck("judge", modelled("healthy"), "--config", config, "--out", out)) == ("FAIL", 1)
    assert outcome(lanecheck("judge", out)) == ("FAIL", 1)
    config = settings(tmp_path, WAIVER.format("gpu_power_limit"))
    assert outcome(lanecheck("judge", out, "--config", config)) == ("FAIL", 1)

    for options in (["--fresh"], ["--config", settings(tmp_path, "[expect]\ngpus = 8\n")]):
        done = lanecheck("judge", out, *options)
        assert outcome(done) == ("PASS", 0)
        assert "The verdict was PASS, then FAIL." in done.stdout


@pytest.mark.parametrize("form", ["text", "html"])
def test_the_heading_shows_the_earlier_verdict_and_the_waivers(lanecheck, modelled, tmp_path, form):
    config = settings(tmp_path, WAIVER.format("gpu_ecc_errors"))
    done = lanecheck("judge", modelled("gpu_ecc"), "--config", config, "--out", tmp_path / "out")
    assert outcome(done) == ("PASS", 0)
    page = words(lanecheck("render", tmp_path / "out", "--format", form).stdout)
    assert re.search(
        "JUDGED AGAIN.*The verdict was FAIL.*WAIVED.*gpu_ecc_errors.*accepted by the buyer", page
    )
    assert "nothing fell short" not in page


def test_junit_and_ocp_follow_a_strict_exit_code(lanecheck, modelled, tmp_path):
    assert outcome(lanecheck("judge", modelled("no_gpu"), "--strict", "--out", tmp_path)) == ("WARN", 1)
    assert "<failure" in (tmp_path / "report.junit.xml").read_text()
    last = json.loads((tmp_path / "report.ocp.jsonl").read_text().splitlines()[-1])
    assert last["testRunArtifact"]["testRunEnd"]["result"] == "FAIL"


def test_render_names_an_edited_verdict_and_lets_the_findings_decide(lanecheck, modelled, tmp_path):
    done = lanecheck("render", edited(modelled("gpu_slow"), tmp_path, lambda it: it.update(verdict="PASS")))
    assert outcome(done) == ("FAIL", 0)
    assert "The file says PASS, but its findings and cells give FAIL." in words(done.stdout)


@pytest.mark.parametrize(("command", "code"), [("render", 0), ("judge", 3)])
def test_an_unknown_enumerator_is_named_and_is_no_pass(lanecheck, modelled, tmp_path, command, code):
    report = edited(modelled("healthy"), tmp_path, lambda it: it["results"][0].update(status="postponed"))
    done = lanecheck(command, report)
    assert outcome(done) == ("INCOMPLETE", code)
    assert 'status "postponed"' in words(done.stdout)


def test_bad_settings_are_named_and_nothing_is_written(lanecheck, modelled, tmp_path):
    config = settings(tmp_path, "[expect]\ngpsu = 8\n")
    done = lanecheck("judge", modelled("healthy"), "--config", config, "--out", tmp_path / "out")
    assert done.returncode == 2
    assert "gpsu" in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_failed_write_leaves_the_input_as_it_was(lanecheck, modelled, tmp_path):
    def allow_only_small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    report = Path(shutil.copy(modelled("healthy"), tmp_path))
    config = settings(tmp_path, "[expect]\ngpus = 9\n")
    done = lanecheck(
        "judge", report, "--config", config, "--out", tmp_path, preexec_fn=allow_only_small_files
    )
    assert done.returncode == 2
    assert "report.json" in done.stderr
    assert report.read_bytes() == modelled("healthy").read_bytes()


@pytest.mark.parametrize("command", ["judge", "expect"])
@pytest.mark.parametrize("content", ["", "{}", "[" * 100_000, '{"schema_version": 1, "verdict": "PA'])
def test_what_is_not_a_report_is_refused_by_name(lanecheck, tmp_path, command, content):
    (tmp_path / "broken.json").write_text(content)
    done = lanecheck(command, tmp_path / "broken.json")
    assert (done.returncode, done.stdout) == (2, "")
    assert "broken.json" in done.stderr


def test_expect_passes_its_units_and_fails_a_lesser_one(lanecheck, modelled, tmp_path):
    units = [modelled("healthy", seed) for seed in (1, 2)]
    done = lanecheck("expect", *units)
    assert done.returncode == 0
    assert "none of its figures was measured" in done.stderr
    table = tomllib.loads(done.stdout)["expect"]
    assert (table["gpus"], table["gpu_link_speed"], table["gpu_link_width"]) == (8, "Gen5", "x16")

    config = settings(tmp_path, done.stdout)
    for unit in units:
        assert outcome(lanecheck("judge", unit, "--config", config, "--strict")) == ("PASS", 0)
    assert outcome(lanecheck("judge", modelled("no_gpu"), "--config", config)) == ("FAIL", 1)


def test_the_tolerance_sets_the_floors(lanecheck, modelled):
    results = json.loads(modelled("vm").read_text())["results"]
    figure = next(result["median"] for result in results if result["id"] == "gpu.h2d.ce/gpu0/node0")
    table = tomllib.loads(lanecheck("expect", modelled("vm"), "--tolerance", 25).stdout)["expect"]
    assert table["floors"]["gpu.h2d.ce/gpu0/node0"] == pytest.approx(figure * 0.75, abs=0.1)


@pytest.mark.parametrize(
    ("other", "why"), [("gpu_slow", "not a known-good unit"), ("vm", "not of alike machines")]
)
def test_expect_refuses_a_unit_that_is_no_standard(lanecheck, modelled, other, why):
    done = lanecheck("expect", modelled("healthy"), modelled(other))
    assert (done.returncode, done.stdout) == (2, "")
    assert why in done.stderr
