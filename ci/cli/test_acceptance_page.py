"""Types the commands of docs/acceptance.md, on the machine at hand."""

import json
import os
import re
import subprocess
import tarfile

from uploads import read_report, rows

PROFILE = 'name = "contract"\ntests = ["cpu.triad"]\nspeed_floors = false\nbuffer_limit_kib = 16384\n'


def test_the_page_leads_from_the_golden_unit_to_a_return(repo, program, tmp_path):
    commands = iter(re.findall(r"^    (\S.*)$", (repo / "docs/acceptance.md").read_text(), re.MULTILINE))
    environment = os.environ | {"PATH": f"{program.parent}:{os.environ['PATH']}"}

    def type_next(begins, exit_code):
        command = next(commands)
        assert command.startswith(begins)
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == exit_code, done.stdout + done.stderr
        return done.stdout

    settings = tmp_path / "lanecheck.toml"
    (tmp_path / "contract.toml").write_text(PROFILE)
    shipped = (repo / "configs/lanecheck.toml").read_text()
    settings.write_text(shipped.replace("[run]\n", '[run]\nprofile = "contract.toml"\n'))
    type_next("lanecheck run", 0)
    type_next("lanecheck expect", 0)

    # The contract asks for more cores than were delivered.
    settings.write_text(re.sub(r"(?m)^cores = \d+", "cores = 999", settings.read_text()))
    type_next("lanecheck run", 1)

    system = read_report(tmp_path / "golden")["inventory"]["system"]
    (tmp_path / "delivery.csv").write_text(f"Serial\n{system['serial'] or system['hostname']}\nS452718X\n")
    type_next("lanecheck fleet", 1)
    assert [row["verdict"] for row in rows(tmp_path / "view/fleet.csv")] == ["FAIL", "MISSING"]

    assert "LANECHECK RETEST: NOT FIXED" in type_next("lanecheck retest", 1)

    type_next("tar", 0)
    with tarfile.open(tmp_path / "return.tar.gz") as parcel:
        assert b"999" in parcel.extractfile("reports/unit-17/report.vendor.html").read()
        assert parcel.getmember("reports/unit-17/evidence.tar.gz").size > 0
        report = json.load(parcel.extractfile("reports/unit-17-retest/report.json"))
        assert report["retest"]["outcome"] == "not_fixed"
    assert next(commands, None) is None
