"""The shipped health check, started by a real Slurm, with the real program."""

import fcntl
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from daemons import REPO
from slurm import NODE, Slurm

SCRIPT = REPO / "configs/cluster/slurm-health-check.sh"
ONE_CELL = '[run]\nonly = ["cpu.triad/node0/node0"]\n'
HEALTHY = ONE_CELL + "[expect]\ngpus = 0\n"


def write_script(path: Path, body: str) -> Path:
    path.write_text(f"#!/bin/bash\n{body}\n")
    path.chmod(0o755)
    return path


class Site:
    """Slurm starts the script every second. A log of the last day holds it back until `make_due`."""

    def __init__(self, folder: Path, program: Path) -> None:
        self.slurm = Slurm(folder)
        self.reports = folder / "reports"
        self.settings = folder / "lanecheck.toml"
        self.lock = folder / "lock"
        self.gpus_given = folder / "gpus-given"
        self.lock.touch()
        self.reports.mkdir()
        (self.reports / f"{NODE}-0.log").touch()
        # The emulator's profile has no speed floors, so the verdict does not depend on the host's load.
        write_script(
            folder / "lanecheck",
            f'echo "$CUDA_VISIBLE_DEVICES" >"{self.gpus_given}"\nexec "{program}" "${{@/#quick/emulator}}"',
        )
        # Slurm gives a health check no environment but the node's name.
        self.health_check = write_script(
            folder / "health-check",
            f"""export PATH="{folder}:{self.slurm.tools}:/usr/bin:/bin" SLURM_CONF="{self.slurm.settings}"
            export LANECHECK_CONFIG="{self.settings}" LANECHECK_REPORTS="{self.reports}"
            LANECHECK_LOCK="{self.lock}" exec "{SCRIPT}"
            """,
        )

    def make_due(self, settings: str) -> None:
        self.settings.write_text(settings)
        for log in self.reports.glob("*.log"):
            os.utime(log, (0, 0))

    def finished_job(self) -> dict[str, str]:
        wait_for = self.slurm.daemons.wait_for
        [log] = wait_for(lambda: [log for log in self.reports.glob("*.log") if log.stat().st_mtime])
        wait_for(lambda: not self.queue())
        return self.slurm.job(log.stem.removeprefix(f"{NODE}-"))

    def queue(self) -> list[str]:
        return self.slurm.command("squeue", "--noheader", "--format=%j %T").splitlines()

    def check_now(self, at_once: int = 1) -> None:
        checks = [subprocess.Popen(self.health_check, env={"SLURMD_NODENAME": NODE}) for _ in range(at_once)]
        assert [check.wait() for check in checks] == [0] * at_once

    def verdict(self, job: dict[str, str]) -> str | None:
        report = self.reports / f"{NODE}-{job['JobId']}/report.json"
        return json.loads(report.read_text())["verdict"] if report.exists() else None


@pytest.fixture(scope="module")
def running_site(program: Path) -> Iterator[Site]:
    if json.loads(subprocess.check_output([program, "survey", "--json"]))["gpus"]:
        pytest.skip("this machine has a GPU")
    # Slurm's sockets need a shorter path than pytest's folders may have.
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder), program)
        advised = dict(re.findall(r"^#   (HealthCheck\w+)=(.*)", SCRIPT.read_text(), re.MULTILINE))
        with site.slurm.daemons:
            site.slurm.start(
                advised | {"HealthCheckProgram": str(site.health_check), "HealthCheckInterval": "1"}
            )
            yield site


@pytest.fixture
def site(running_site: Site) -> Iterator[Site]:
    yield running_site
    if running_site.slurm.node("StateLong").startswith("drain"):
        running_site.slurm.command("scontrol", "update", f"NodeName={NODE}", "State=UNDRAIN")


def test_fail_drains_the_node_and_names_the_report(site: Site) -> None:
    site.make_due(ONE_CELL + "[expect]\ngpus = 99\n")
    job = site.finished_job()

    assert (site.verdict(job), job["ExitCode"]) == ("FAIL", "1:0")
    assert site.slurm.node("StateLong") == "drained"
    assert site.slurm.node("Reason") == f"lanecheck FAIL: {site.reports}/{NODE}-{job['JobId']}"


@pytest.mark.parametrize(
    ("settings", "verdict", "status"),
    [
        pytest.param(HEALTHY, "PASS", 0, id="pass"),
        pytest.param(ONE_CELL, "WARN", 0, id="warn"),
        pytest.param(ONE_CELL + "strict = true\n", "WARN", 1, id="strict-warn"),
        pytest.param('[run]\ndeadline = "1 s"\n', "INCOMPLETE", 3, id="incomplete"),
        pytest.param("[run]\nprofil = 1\n", None, 2, id="bad-input"),
    ],
)
def test_nothing_else_drains_it(site: Site, settings: str, verdict: str | None, status: int) -> None:
    site.make_due(settings)
    job = site.finished_job()

    assert (site.verdict(job), job["ExitCode"]) == (verdict, f"{status}:0")
    assert site.slurm.node("StateLong") == "idle"


def test_a_node_that_another_run_is_testing_stays_in_service(site: Site) -> None:
    with site.lock.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        site.make_due(HEALTHY)
        job = site.finished_job()

    assert (site.verdict(job), job["ExitCode"]) == (None, "2:0")
    assert site.slurm.node("StateLong") == "idle"


def test_the_job_waits_for_the_whole_node_and_then_rests(site: Site) -> None:
    other = site.slurm.command("sbatch", "--parsable", "-pgpu", "-Jother", "--mem=1", "--wrap=sleep 600")
    try:
        site.slurm.daemons.wait_for(lambda: site.queue() == ["other RUNNING"])
        site.make_due(HEALTHY)
        # As when the other job starts just after Slurm has found the node idle.
        site.check_now(at_once=8)
        assert sorted(site.queue()) == [f"lanecheck-{NODE} PENDING", "other RUNNING"]
    finally:
        site.slurm.command("scancel", other)

    assert site.verdict(site.finished_job()) == "PASS"
    assert site.gpus_given.read_text() == "0,1\n"
    site.check_now()
    assert site.queue() == []
