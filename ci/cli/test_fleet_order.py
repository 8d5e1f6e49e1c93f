"""`lanecheck fleet` against an order: its exit code, machines that died, parts, and the page."""

import copy
import gzip
import html
import re
from urllib.parse import unquote

import pytest
from uploads import died_in, finished, journal_until, pieces, read_report, rows, run_at, serial_of, upload

CELL = "gpu.h2d.ce/gpu3/node0"


@pytest.fixture(scope="module")
def modelled(tool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("order")
    made = [("healthy", 1), ("healthy", 2), ("healthy", 3), ("gpu_slow", 4), ("no_gpu", 5)]
    for scenario, seed in made:
        tool("modelled_report", scenario, folder, seed, 1, "quick").check_returncode()
    return [read_report(folder / f"{scenario}-{seed}") for scenario, seed in made]


@pytest.fixture
def units(modelled):
    """Three healthy ones, a FAIL and a WARN."""
    return copy.deepcopy(modelled)


@pytest.fixture
def server(tmp_path):
    (tmp_path / "reports").mkdir()
    return tmp_path / "reports"


@pytest.fixture
def fleet(lanecheck, server, tmp_path):
    """Runs it on the server's folder, with the roster and the [expect] keys that are given."""

    def run(*options, roster=None, expect=None):
        if roster is not None:
            (tmp_path / "note.csv").write_text(roster)
            options += ("--roster", tmp_path / "note.csv")
        if expect is not None:
            (tmp_path / "order.toml").write_text("[expect]\n" + expect)
            options += ("--config", tmp_path / "order.toml")
        return lanecheck("fleet", server, "--out", tmp_path / "view", *options)

    return run


@pytest.fixture
def table(tmp_path):
    return lambda name: rows(tmp_path / "view" / f"{name}.csv")


def send(server, *reports):
    return [upload(server, report, finished(report)) for report in reports]


def note(*numbers):
    return "Serial\n" + "".join(f"MODEL{number:05}\n" for number in numbers)


@pytest.mark.parametrize(
    ("reported", "ordered", "code", "strict_code"),
    [
        ([1, 2], [1, 2], 0, 0),
        ([1, 2], [1], 0, 1),
        ([1, 5], [1, 5], 0, 1),
        ([1, 5], [1, 2, 5], 3, 3),
        ([], [1], 3, 3),
        ([1, 4], [1, 2, 4], 1, 1),
    ],
)
def test_with_a_roster_it_exits_as_one_machine_does(
    fleet, server, units, reported, ordered, code, strict_code
):
    send(server, *(units[number - 1] for number in reported))
    assert fleet(roster=note(*ordered)).returncode == code
    assert fleet("--strict", roster=note(*ordered)).returncode == strict_code


def test_one_table_judges_all_and_changes_no_report(fleet, server, units, table):
    units[1]["inventory"]["cpu"]["cores"] = 56
    folders = send(server, *units[:3])
    assert fleet().returncode == 0
    assert fleet(expect="gpus = 8").returncode == 0
    done = fleet(expect="cores = 112")

    assert done.returncode == 1
    assert "cores is 56, and should be 112" in " ".join(done.stdout.split())
    assert [row["machine"] for row in table("fleet") if row["verdict"] != "PASS"] == [serial_of(units[1])]
    assert read_report(folders[1]) == units[1]


def test_a_report_that_cannot_be_read_is_no_pass(fleet, server, units):
    send(server, units[0])
    upload(server, units[1], {"report.json": b'{"schema_version": 1, "verdict": "FA'})
    assert fleet(expect="gpus = 8").returncode == 3


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"expect": "gpsu = 8"}, "order.toml, line 2"),
        ({"roster": "a,b\nX1,Y1\n"}, "note.csv: cannot tell which column"),
        ({"roster": "PK\3\4\0\0"}, "Save the sheet as CSV"),
    ],
)
def test_a_bad_order_is_named_and_nothing_is_written(fleet, server, units, tmp_path, options, why):
    send(server, units[0])
    done = fleet(**options)
    assert (done.returncode, done.stdout) == (2, "")
    assert why in done.stderr
    assert not (tmp_path / "view").exists()


def test_one_whole_run_of_the_profile_meets_the_contract(fleet, server, units):
    retest = copy.deepcopy(run_at(units[0], 12))
    retest["settings"]["run"]["only"] = ["*"]
    retest["run"]["partial"] = True
    send(server, retest)
    assert fleet(expect="profile = quick").returncode == 3
    upload(server, run_at(units[0], 10), {})
    assert fleet(expect="profile = quick").returncode == 3
    send(server, run_at(units[0], 11))
    assert fleet(expect="profile = quick").returncode == 0
    assert fleet(expect="profile = standard").returncode == 3


def with_a_gap(lines):
    files = pieces([lines[0] + lines[1][:9], b"".join(lines[1:-1])[9:], lines[-1]])
    del files["journal-000002.jsonl"]
    return files


@pytest.mark.parametrize(
    "saved",
    [
        pieces,
        with_a_gap,
        lambda lines: {"run.journal": b"".join(lines)},
        lambda lines: {f"{name}.gz": gzip.compress(piece) for name, piece in pieces(lines).items()},
    ],
)
def test_a_dead_machine_is_shown_with_its_cell(fleet, server, units, table, saved):
    upload(server, units[0], saved(journal_until(units[0], CELL)))
    done = fleet(roster=note(1))

    assert done.returncode == 3
    assert re.search(f"Started and did not finish(.*\n){{3}}  MODEL00001 +1 +{CELL}", done.stdout)
    (row,) = table("fleet")
    assert (row["verdict"], row["roll_call"], row["last_cell"]) == ("INCOMPLETE", "did not finish", CELL)


def test_a_machine_that_loops_is_one_and_a_whole_run_clears_it(fleet, server, units, table):
    for hour, cell in [(10, "gpu.h2d.ce/gpu1/node0"), (11, CELL)]:
        upload(server, run_at(units[0], hour), died_in(run_at(units[0], hour), cell))
    upload(server, run_at(units[0], 12), {})
    upload(server, run_at(units[0], 13), {"journal-000002.jsonl": b"its first piece is lost\n"})
    assert fleet(roster=note(1)).returncode == 3
    assert [(row["runs"], row["last_cell"]) for row in table("fleet")] == [("4", CELL)]

    last = run_at(units[0], 14)
    upload(server, last, died_in(last, CELL) | finished(last))
    done = fleet(roster=note(1))
    assert done.returncode == 0
    assert "A run did not finish, and a later one cleared that" in done.stdout


def test_a_report_from_the_stick_outranks_its_pieces_on_the_server(fleet, server, units):
    upload(server, units[0], died_in(units[0], CELL))
    (server / "stick.json").write_bytes(finished(units[0])["report.json"])
    assert fleet(roster=note(1)).returncode == 0


def test_a_later_start_clears_no_fail(fleet, server, units):
    send(server, units[0])
    upload(server, run_at(units[0], 12), {})
    assert fleet(expect="nics = 4").returncode == 1


def test_every_part_is_listed_and_a_placeholder_is_no_duplicate(fleet, server, units, table):
    for report in units[:2]:
        dimms = report["inventory"]["dimms"]
        for dimm, serial in zip(
            dimms, ["00000000", "Unknown", "00000002", "A1B2C3D4", "A1B2C3D4"], strict=False
        ):
            dimm["serial"] = serial
    send(server, *units[:2])
    assert fleet("--strict", roster=note(1, 2)).returncode == 0

    inventory = units[0]["inventory"]
    parts = [inventory["system"], *inventory["gpus"], *inventory["cxl"]["devices"], *inventory["dimms"]]
    listed = [row["serial"] for row in table("parts") if row["machine"] == "MODEL00001" and row["serial"]]
    assert listed == [part["serial"] for part in parts]


def test_a_serial_in_two_machines_is_a_finding_unless_the_part_was_moved(fleet, server, units, table):
    later = copy.deepcopy(run_at(units[1], 12))
    later["inventory"]["gpus"][6]["serial"] = units[0]["inventory"]["gpus"][1]["serial"]
    send(server, units[0], later)
    fleet()
    assert [(row["verdict"], row["findings"]) for row in table("fleet")] == [("WARN", "serial_duplicate")] * 2
    assert [(row["part"], row["also_in"]) for row in table("parts") if row["also_in"]] == [
        ("gpu1", "MODEL00002"),
        ("gpu6", "MODEL00001"),
    ]

    send(server, units[1])
    fleet()
    assert [row["verdict"] for row in table("fleet")] == ["PASS"] * 2
    assert [(row["part"], row["moved_to"]) for row in table("parts") if row["moved_to"]] == [
        ("gpu1", "MODEL00002")
    ]

    send(server, run_at(units[0], 13))
    fleet()
    assert [row["verdict"] for row in table("fleet")] == ["WARN"] * 2


def test_the_rosters_text_stays_text(fleet, server, units, table, tmp_path):
    send(server, units[3])
    done = fleet(roster="Serial,<i>Rack,verdict\nMODEL00004,=1+1,\x1b[2J\n@X1,<script>,+A1\n")

    assert all(line.isprintable() and len(line) <= 80 for line in done.stdout.split("\n"))
    page = (tmp_path / "view/fleet.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "<i>" not in page
    assert [(row["machine"], row["verdict"], row["<i>Rack"]) for row in table("fleet")] == [
        ("MODEL00004", "FAIL", "'=1+1"),
        ("'@X1", "MISSING", "<script>"),
    ]
    assert {row["<i>Rack"] for name in ("parts", "findings") for row in table(name)} == {"'=1+1"}


def test_the_page_links_each_report_and_charts_the_slow_machine(fleet, server, units, tmp_path):
    folders = send(server / 'rack #1: "a" & b', *units[:4])
    (folders[3] / "report.html").touch()
    fleet()
    page = (tmp_path / "view/fleet.html").read_text()

    links = {(tmp_path / "view" / unquote(url)).resolve() for url in re.findall('href="([^"]*)"', page)}
    assert links == {folder / "report.json" for folder in folders[:3]} | {folders[3] / "report.html"}
    assert '<td><span class="badge fail">FAIL</span>' in page
    charts = dict(re.findall(r"<small>([\w.]+);(.*?)</figure>", page))
    assert {"gpu.h2d.ce", "gpu.local", "gpu.p2p.read", "cpu.triad", "cpu.latency"} <= charts.keys()
    assert charts["cpu.triad"].count("h0") == 4
    assert charts["gpu.h2d.ce"].count("h0") == 3
    assert "MODEL00004, FAIL: gpu.h2d.ce/" in html.unescape(charts["gpu.h2d.ce"])
