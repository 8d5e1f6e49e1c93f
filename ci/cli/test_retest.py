"""`lanecheck retest` on the machine at hand. The model has the swaps, and a boot test a real one."""

import json

import pytest

TRIAD = "cpu.triad/node0/node0"


def read(path):
    return json.loads(path.read_text())


@pytest.fixture
def run_with(lanecheck, tmp_path):
    def run(expect):
        (tmp_path / "c.toml").write_text(f"[expect]\n{expect}\n")
        options = ["--profile", "emulator", "--only", TRIAD, "--config", tmp_path / "c.toml"]
        lanecheck("run", *options, "--out", tmp_path / "first")
        return tmp_path / "first"

    return run


def test_a_machine_that_still_lacks_a_part_is_not_fixed(lanecheck, run_with):
    first = run_with("gpus = 99")
    earlier = read(first / "report.json")
    done = lanecheck("retest", first, "--out", first)
    assert done.returncode == 1
    assert done.stdout.splitlines()[-2:] == ["LANECHECK RETEST: NOT FIXED", "LANECHECK VERDICT: FAIL"]
    assert done.stdout == (first / "retest.txt").read_text()
    retest = read(first / "report.json")["retest"]
    assert [(it["code"], it["outcome"]) for it in retest["faults"]] == [("gpu_missing", "not_fixed")]
    assert retest["earlier_run"] == earlier["run"]["id"]
    assert f"NOT FIXED. Of {retest['earlier_report']}." in (first / "report.html").read_text()
    assert [read(path) for path in first.glob("earlier/*/report.json")] == [earlier]
    assert (first / "evidence.tar.gz").exists()


def test_wrong_data_that_does_not_recur_on_the_same_parts_is_no_pass(lanecheck, run_with, tmp_path):
    first = run_with("")
    report = read(first / "report.json")
    report["results"][0].update(status="error", cause="corrupt", reason="1 wrong word", median=None)
    (tmp_path / "edited.json").write_text(json.dumps(report))
    assert lanecheck("judge", tmp_path / "edited.json", "--out", tmp_path / "failed").returncode == 1

    done = lanecheck("retest", tmp_path / "failed", "--out", tmp_path / "again")
    assert done.returncode == 3
    again = read(tmp_path / "again/report.json")
    # Other work on this machine may disturb the cell.
    assert again["retest"]["outcome"] in ("not_seen_again", "untested")
    assert again["verdict"] == "INCOMPLETE"
    assert {it["test"] for it in again["results"]} == {"cpu.triad"}

    # As from a serial log, or a server that takes one object.
    alone = (tmp_path / "again/report.json").rename(tmp_path / "alone.json")
    assert lanecheck("fleet", tmp_path / "failed", alone, "--config", tmp_path / "c.toml").returncode == 1
    assert f"give {again['retest']['earlier_report']} instead" in lanecheck("retest", alone).stderr


def test_a_report_of_another_machine_or_without_a_fault_is_refused(lanecheck, run_with, repo, tmp_path):
    first = run_with("")
    report = read(first / "report.json")
    (tmp_path / "passed.json").write_text(json.dumps({**report, "verdict": "PASS", "findings": []}))
    for path, why in (
        (repo / "docs/samples/h200", "another machine"),
        (tmp_path / "passed.json", "nothing to re-test"),
        (tmp_path / "missing.json", "No such file"),
    ):
        done = lanecheck("retest", path, "--out", tmp_path / "out")
        assert (done.returncode, done.stdout) == (2, "")
        assert why in done.stderr
    assert not (tmp_path / "out").exists()
