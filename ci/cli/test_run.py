"""`lanecheck run` and `plan` on the machine at hand, with small buffers."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import jsonschema
import pytest

SMALL = 'name = "small"\nspeed_floors = false\nbuffer_limit_kib = 8192\n'
NO_GPUS = "[expect]\ngpus = 0\n"
TRIAD = "cpu.triad/node0/node0"


def results_in(folder):
    return {result["id"]: result for result in json.loads((folder / "report.json").read_text())["results"]}


def write(path, text):
    path.write_text(text)
    return path


@pytest.fixture
def long_run(program, tmp_path):
    """Starts a run whose first cell outlasts any test, and gives it and its worker's id."""
    runs = []

    def start():
        method = "[method]\ncpu_seconds = [600, 600]\n"
        path = write(tmp_path / "long.toml", SMALL + method)
        only = ["--only", "cpu.read/node0/node0", "--only", "cpu.block.seq.read/node0/node0/4KiB/1"]
        command = [program, "run", "--profile", path, *only, "--out", tmp_path]
        # A suite that a shell started in the background has SIGINT ignored.
        command = ["env", "--default-signal=INT", *command]
        run = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        runs.append(run)
        children = Path(f"/proc/{run.pid}/task/{run.pid}/children")
        while run.poll() is None:
            for child in children.read_text().split():
                if len(list(Path(f"/proc/{child}/task").glob("*"))) > 1:
                    return run, int(child)
            time.sleep(0.01)
        pytest.fail("the run ended without starting a worker")

    yield start
    for run in runs:
        run.kill()
        run.wait()


def test_a_run_measures_what_plan_lists_and_writes_a_valid_report(lanecheck, repo, tmp_path):
    options = [
        "--profile",
        write(tmp_path / "small.toml", SMALL + 'tests = ["cpu.*"]\n[grid]\nblock_bytes = []'),
    ]
    run = lanecheck("run", *options, "--out", tmp_path / "new/folder")
    report = json.loads((tmp_path / "new/folder/report.json").read_text())

    jsonschema.validate(report, json.loads((repo / "docs/report.schema.json").read_text()))
    planned = [cell["id"] for cell in json.loads(lanecheck("plan", "--json", *options).stdout)["cells"]]
    assert [result["id"] for result in report["results"]] == planned
    assert {result["status"] for result in report["results"]} == {"ok"}
    assert all(0 < result["min"] <= result["median"] <= result["max"] for result in report["results"])
    assert run.stdout == (tmp_path / "new/folder/report.txt").read_text()
    assert run.stdout.splitlines()[-1] == f"LANECHECK VERDICT: {report['verdict']}"
    assert report["changes"] == []
    assert not (tmp_path / "new/folder/run.journal").exists()


def test_a_machine_without_gpus_passes_only_if_none_is_expected(lanecheck, tmp_path):
    if json.loads(lanecheck("survey", "--json").stdout)["gpus"]:
        pytest.skip("this machine has a GPU")
    unexpected = lanecheck("run", "--profile", "emulator", "--strict")
    assert (unexpected.returncode, unexpected.stdout.splitlines()[-1]) == (1, "LANECHECK VERDICT: WARN")
    missing = lanecheck(
        "run", "--profile", "emulator", "--config", write(tmp_path / "c.toml", "[expect]\ngpus = 4")
    )
    assert (missing.returncode, missing.stdout.splitlines()[-1]) == (1, "LANECHECK VERDICT: FAIL")


def test_a_cell_that_falls_short_is_measured_again_before_it_fails(lanecheck, tmp_path):
    config = write(tmp_path / "c.toml", NO_GPUS + '[expect.floors]\n"cpu.triad/*" = 50000\n')
    run = lanecheck("run", "--profile", "emulator", "--only", TRIAD, "--config", config, "--out", tmp_path)
    result = results_in(tmp_path)[TRIAD]
    # Other work on this machine may spoil any of the attempts.
    alone = [attempt for attempt in result["attempts"] if not attempt["disturbances"]]
    medians = sorted(attempt["median"] for attempt in alone or result["attempts"])
    assert len(result["attempts"]) == 3
    assert run.returncode == (1 if alone else 3)
    assert result["median"] == medians[(len(medians) - 1) // 2]
    assert json.loads((tmp_path / "report.json").read_text())["run"]["partial"]


def test_a_soak_keeps_each_round(lanecheck, tmp_path):
    profile = write(tmp_path / "p.toml", SMALL + "soak_seconds = 1\n")
    lanecheck("run", "--profile", profile, "--only", TRIAD, "--out", tmp_path)
    result = results_in(tmp_path)[TRIAD]
    assert result["metrics"]["worst"] == min(result["values"])
    assert result["samples"] == len(result["values"])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gives_a_partial_report(long_run, tmp_path, stop):
    run, worker = long_run()
    run.send_signal(stop)
    assert run.communicate()[0].splitlines()[-1] == "LANECHECK VERDICT: INCOMPLETE"
    assert run.returncode == 3
    assert {result["cause"] for result in results_in(tmp_path).values()} == {"interrupted"}
    assert not Path(f"/proc/{worker}").exists()


def test_a_run_neither_overwrites_an_earlier_one_nor_passes_for_it(lanecheck, long_run, tmp_path):
    short = ["run", "--profile", "emulator", "--only", TRIAD, "--out", tmp_path]
    lanecheck(*short)
    first = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert lanecheck(*short, "--only", "no.such.test").returncode == 2
    assert (tmp_path / "report.json").read_bytes() == first["report.json"]

    killed, _ = long_run()
    journal = tmp_path / "run.journal"
    while killed.poll() is None and not (journal.exists() and " start " in journal.read_text()):
        time.sleep(0.01)
    killed.kill()
    killed.communicate()
    assert not list(tmp_path.glob("report.*"))
    [aside] = (tmp_path / "earlier").iterdir()
    assert {path.name: path.read_bytes() for path in aside.iterdir()} == first

    lanecheck(*short)
    assert results_in(tmp_path)[TRIAD]["status"] == "ok"
    recovered = lanecheck("recover", tmp_path / "earlier/unfinished", "--out", tmp_path / "recovered")
    assert recovered.stdout.endswith("INCOMPLETE\n")


def test_a_worker_that_dies_costs_one_cell(long_run, tmp_path):
    run, worker = long_run()
    os.kill(worker, signal.SIGSEGV)
    run.communicate()
    crashed, following = results_in(tmp_path).values()
    assert (crashed["status"], crashed["median"]) == ("error", None)
    assert "signal 11" in crashed["reason"]
    assert following["status"] == "ok"
    assert run.returncode == 3


def test_the_deadline_ends_a_run(lanecheck, tmp_path):
    profile = write(tmp_path / "p.toml", SMALL + "[method]\ncpu_seconds = [600, 600]\n")
    config = write(tmp_path / "c.toml", "[run]\ndeadline = 1\n")
    run = lanecheck("run", "--profile", profile, "--only", TRIAD, "--config", config, "--out", tmp_path)
    incidents = json.loads((tmp_path / "report.json").read_text())["incidents"]
    assert run.returncode == 3
    assert [incident["kind"] for incident in incidents] == ["deadline"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--profile", "fast"], "choose burn, emulator, ladder, matrix, placement, quick"),
        (["run", "--only", "cpu.traid"], "'cpu.traid' matches no cell"),
        (["run", "--config", "/no/such.toml"], "/no/such.toml: No such file"),
        (["run", "--config", ""], "it is empty"),
        (["run", "--out", "/dev/null/report"], "/dev/null is not a folder"),
        (["run", "--fast"], "--fast"),
        (["plan", "--root", "a", "--topology", "b"], "excludes"),
        (["measure"], "measure"),
        ([], "Usage"),
    ],
)
def test_bad_input_is_named_before_anything_runs(lanecheck, arguments, message):
    run = lanecheck(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr


@pytest.mark.parametrize(
    ("topology", "gpus"),
    [("hwloc/xml/nvidiaDGX2.xml", 16), ("nixl/p5.48xl-topo.xml", 8), ("nixl/g5.48xl-topo.xml", 8)],
)
def test_plan_covers_every_gpu_and_node_of_a_real_topology(lanecheck, shared, topology, gpus):
    plan = json.loads(lanecheck("plan", "--json", "--topology", shared / "machines" / topology).stdout)
    ids = [cell["id"] for cell in plan["cells"]]
    assert len(set(ids)) == len(ids)
    assert {f"gpu.d2h.sm/gpu{gpu}/node{node}" for gpu in range(gpus) for node in (0, 1)} <= set(ids)
    assert {"gpu.all.h2d/local", "gpu.all.h2d/remote", "cpu.triad/node1/node0"} <= set(ids)
    copies = ids[: ids.index("gpu.all.p2p/all")]
    assert all(cell.startswith("gpu.p2p") for cell in copies[-3 * gpus * (gpus - 1) :])
    assert {cell.split("/")[0] for cell in ids[len(copies) + 1 :]} == {
        "memory.check",
        "gpu.memory",
        "gpu.compute",
        "burn.steady",
    }
    assert not any(cell["skipped"] for cell in plan["cells"])
