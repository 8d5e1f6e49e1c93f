"""`lanecheck fleet` on folders of modelled reports."""

import gzip
import json
import os
import shutil
from datetime import datetime

import pytest
from uploads import read_report as read
from uploads import rows


@pytest.fixture(scope="module")
def originals(tool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    for scenario, seed, count in [("healthy", 1, 5), ("gpu_narrow_link", 6, 1)]:
        made = tool("modelled_report", scenario, folder, seed, count, "quick")
        assert made.returncode == 0, made.stderr
    return folder


@pytest.fixture
def reports(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "reports")


def write(folder, report):
    folder.mkdir(exist_ok=True)
    (folder / "report.json").write_text(json.dumps(report))


def test_the_faulty_machine_stands_out_in_every_output(lanecheck, reports, tmp_path):
    faulty = read(reports / "gpu_narrow_link-6")
    serial, finding = faulty["inventory"]["system"]["serial"], faulty["findings"][0]
    out = tmp_path / "view"
    done = lanecheck("fleet", reports, "--out", out)

    assert done.returncode == 0, done.stderr
    assert "6 machines, 6 reports" in done.stdout
    assert "Modelled" in done.stdout
    assert (out / "fleet.txt").read_text() == done.stdout
    for output in (done.stdout, (out / "fleet.html").read_text()):
        assert serial in output
        assert finding["code"] in output
    machines = rows(out / "fleet.csv")
    assert [row["verdict"] for row in machines] == [faulty["verdict"]] + ["PASS"] * 5
    outliers = [row for row in rows(out / "outliers.csv") if float(row["percent"]) < -25]
    assert {row["machine"] for row in outliers} == {serial}
    gpu = next(part for part in finding["part_ids"] if part.startswith("gpu"))
    assert any(row["cell"].startswith(f"gpu.h2d.ce/{gpu}/") for row in outliers)
    assert [(row["machine"], row["what"]) for row in rows(out / "differences.csv")] == [
        (serial, "GPU link width")
    ]


def test_two_reports_are_a_before_and_after(lanecheck, reports, tmp_path):
    report = read(reports / "healthy-1")
    report["inventory"]["system"]["bios_version"] = "9.9"
    slowed = next(result for result in report["results"] if result["id"].startswith("cpu.triad/"))
    slowed["median"] /= 2
    write(tmp_path / "after", report)
    done = lanecheck("fleet", reports / "healthy-1/report.json", tmp_path / "after", "--out", tmp_path)

    assert "before and after" in done.stdout.lower()
    assert "-50.0% worse" in done.stdout
    changes = {row["what"]: row for row in rows(tmp_path / "changes.csv")}
    assert changes.keys() == {"BIOS", slowed["id"]}
    assert changes["BIOS"]["after"] == "9.9"


def test_unreadable_files_are_named_and_the_rest_are_read(lanecheck, reports):
    text = (reports / "healthy-1/report.json").read_text()
    (reports / "cut.json").write_text(text[:5000])
    (reports / "other.JSON").write_text("[1, 2]")
    (reports / "gone.json").symlink_to("nowhere")
    (reports / "unfinished").mkdir()
    (reports / "unfinished/run.journal").touch()
    (reports / "._report.json").write_bytes(b"\0\5\26\7")
    (reports / "loop").symlink_to(reports)
    os.mkfifo(reports / "pipe.json")
    (reports / "copy.json").write_text(text, encoding="utf-16")
    done = lanecheck("fleet", reports, reports / "healthy-2", reports / "absent")

    assert done.returncode == 0
    assert "6 machines, 7 reports" in done.stdout
    assert "5 files could not be read" in done.stdout
    for name in ("cut.json", "other.JSON", "gone.json", "unfinished/run.journal", "absent"):
        assert str(reports / name) in done.stdout


def test_no_report_or_no_place_to_write_is_bad_input(lanecheck, reports, tmp_path):
    (tmp_path / "empty").mkdir()
    done = lanecheck("fleet", tmp_path / "empty")
    assert done.returncode == 2
    assert "empty: there is no .json file" in done.stderr

    done = lanecheck("fleet", reports, "--out", reports / "healthy-1/report.json")
    assert done.returncode == 2
    assert "cannot write to" in done.stderr


def test_strings_from_firmware_stay_plain_text(lanecheck, reports, tmp_path):
    report = read(reports / "healthy-1")
    report["inventory"]["system"].update(serial='=1+1,"<b>\x1b[2J', bios_version="<script>\n")
    write(reports / "healthy-1", report)
    done = lanecheck("fleet", reports, "--out", tmp_path)

    assert all(line.isascii() and line.isprintable() and len(line) <= 80 for line in done.stdout.split("\n"))
    page = (tmp_path / "fleet.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "<b>" not in page
    assert any(row["machine"].startswith("'=1+1,\"<b>") for row in rows(tmp_path / "fleet.csv"))


def run_again(folder, report, started):
    """Saves it as a new run, with the file's time that an upload would give it."""
    write(folder, report | {"run": report["run"] | {"id": folder.name, "started": started}})
    saved = datetime.fromisoformat(started).timestamp()
    os.utime(folder / "report.json", (saved, saved))
    return folder


@pytest.fixture
def failed(lanecheck, reports, tmp_path):
    """healthy-1, under a table that it does not meet."""
    (tmp_path / "order.toml").write_text("[expect]\ngpus = 9\n")
    lanecheck("judge", reports / "healthy-1", "--config", tmp_path / "order.toml", "--out", tmp_path / "made")
    report = read(tmp_path / "made") | {"earlier_verdicts": []}
    assert report["verdict"] == "FAIL"
    return run_again(tmp_path / "failed", report, "2026-01-01T10:00:00Z")


@pytest.mark.parametrize("order", [1, -1])
def test_a_fail_stands_in_every_output_when_a_later_run_drops_the_table(
    lanecheck, reports, failed, tmp_path, order
):
    later = run_again(tmp_path / "later", read(reports / "healthy-1"), "2026-01-02T10:00:00Z")
    out = tmp_path / "view"
    done = lanecheck("fleet", *[failed, later][::order], "--out", out)

    assert "Verdicts: 1 FAIL, 0 INCOMPLETE, 0 WARN, 0 PASS" in done.stdout
    for output in (" ".join(done.stdout.split()), (out / "fleet.html").read_text()):
        assert "From the run of 2026-01-01T10:00:00Z" in output
        assert "held to the same [expect] table" in output
    (machine,) = rows(out / "fleet.csv")
    assert (machine["verdict"], machine["findings"]) == ("FAIL", "gpu_missing")
    finding = rows(out / "findings.csv")[0]
    assert finding["report"] == machine["verdict_report"] == str(failed / "report.json")


def test_a_newer_fail_whose_clock_fell_back_is_not_hidden(lanecheck, reports, tmp_path):
    faulty = read(reports / "gpu_narrow_link-6")
    sound = read(reports / "healthy-1")
    faulty["inventory"]["system"] = sound["inventory"]["system"]
    for field in ("serial", "uuid"):
        for old, new in zip(faulty["inventory"]["gpus"], sound["inventory"]["gpus"], strict=True):
            old[field] = new[field]
    runs = tmp_path / "runs"
    runs.mkdir()
    run_again(runs / "pass", sound, "2026-06-01T10:00:00Z")
    run_again(runs / "fail", faulty, "2025-06-02T10:00:00Z")
    assert "0 FAIL, 0 INCOMPLETE, 0 WARN, 1 PASS" in lanecheck("fleet", runs).stdout

    later = (runs / "pass/report.json").stat().st_mtime + 3600
    os.utime(runs / "fail/report.json", (later, later))
    text = " ".join(lanecheck("fleet", runs).stdout.split())
    assert "1 FAIL, 0 INCOMPLETE, 0 WARN, 0 PASS" in text
    assert "the clocks and the files' times disagree" in text


def test_packed_reports_and_journals_are_found(lanecheck, reports):
    for name in ("damaged/report.json.gz", "damaged/run.journal.gz", "unfinished/run.journal.gz"):
        (reports / name).parent.mkdir(exist_ok=True)
        (reports / name).write_bytes(gzip.compress(b"{"))
    done = lanecheck("fleet", reports)

    assert "2 files could not be read" in done.stdout
    assert str(reports / "damaged/report.json.gz") in done.stdout
    assert str(reports / "unfinished/run.journal.gz") in done.stdout
