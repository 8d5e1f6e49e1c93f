"""Short real runs on this machine, within the limits that a cluster sets."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

NOBODY = 65534
TRIAD = ["run", "--profile", "emulator", "--only", "cpu.triad/*"]


def measured(done, out):
    assert done.returncode in {0, 3}, done.stdout + done.stderr
    report = json.loads((out / "report.json").read_text())
    results = [result for result in report["results"] if result["status"] == "ok"]
    assert results
    assert report["changes"] == []
    return results, {limit["kind"]: limit["hides"] for limit in report["inventory"]["limits"]}


def words(text):
    return " ".join(text.split())


def test_a_run_keeps_to_its_cpus_and_names_the_others(program, tmp_path):
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        pytest.skip("there is only one CPU")
    command = ["taskset", "--cpu-list", str(cpus[-1]), program, *TRIAD, "--out", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    results, limits = measured(done, tmp_path)

    assert {result["metrics"]["threads"] for result in results} == {1}
    assert limits["cpuset"].startswith("CPU")
    assert limits["cpuset"] in words(done.stdout)


def test_an_ordinary_user_gets_figures_and_hears_what_needs_root(program):
    as_user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    # pytest's own folders, and perhaps the checkout, are closed to other users.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        command = [shutil.copy(program, folder), *TRIAD, "--out", folder]
        done = subprocess.run(command, capture_output=True, text=True, check=False, cwd=folder, **as_user)
        _, limits = measured(done, folder)

    assert "DIMMs" in limits["not_root"]
    assert limits["not_root"] in words(done.stdout)


def test_a_mistake_in_the_settings_stops_the_run_before_it_starts(lanecheck, tmp_path):
    settings = tmp_path / "lanecheck.toml"
    settings.write_text("[run]\r\nprofil = quick\r\n", encoding="utf-16")
    done = lanecheck(*TRIAD, "--config", settings, "--out", tmp_path / "out")

    assert done.returncode == 2
    assert f"{settings}, line 2: unknown key run.profil; the nearest valid key is run.profile" in done.stderr
    assert not (tmp_path / "out").exists()
