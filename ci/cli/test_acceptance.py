"""A delivery of 200 modelled servers, from the golden unit to the final list."""

import copy
import re

from uploads import died_in, finished, read_report, rows, run_at, upload

ORDERED = range(1, 201)
STRANGER = 201
NEVER_REPORTED = {7, 200}
DIED_IN = {23: "gpu.h2d.ce/gpu3/node0", 88: "cpu.triad/node1/node1"}
LOOPS = 88
ONLY_STARTED = 140
SLOW = {41: "gpu_slow", 97: "gpu_narrow_link", 163: "dram_slow"}
SHARE_A_GPU = (60, 61)


def card(inventory, number, class_code):
    port = {"address": f"0000:e{number}:01.0", "class_code": "0604", "role": "root_port"}
    device = {"address": f"0000:f{number}:00.0", "parent": port["address"], "class_code": class_code}
    inventory["pci"] += [port, device | {"role": "endpoint"}]


def remove(inventory, *addresses):
    inventory["pci"] = [device for device in inventory["pci"] if device["address"] not in addresses]


WRONG = {
    12: ("nics", lambda it: remove(it, "0000:f0:00.0", "0000:f1:00.0")),
    34: ("cores", lambda it: it["cpu"].update(cores=it["cpu"]["cores"] // 2)),
    56: ("gpu_power_limit", lambda it: it["gpus"][5].update(power_limit_watts=500)),
    78: ("gpu_ecc", lambda it: it["gpus"][0].update(ecc_enabled=False)),
    110: ("dimm_parts", lambda it: it["dimms"][3].update(part_number="CHEAP-64G")),
    132: ("drives", lambda it: remove(it, "0000:f4:00.0")),
    154: ("product", lambda it: it["system"].update(product="MS-8G Lite")),
}
PARTIAL = 176


def serial(unit):
    return f"MODEL{unit:05}"


def copy_as(unit, original):
    """A modelled report with serial numbers of its own, four NICs and a drive."""
    inventory = copy.deepcopy(original["inventory"])
    inventory["system"]["serial"] = serial(unit)
    for number, part in enumerate([*inventory["gpus"], *inventory["dimms"], *inventory["cxl"]["devices"]]):
        part["serial"] = f"7{unit:05}{number:02}"
    for number, class_code in enumerate(["0207"] * 4 + ["0108"]):
        card(inventory, number, class_code)
    return original | {"inventory": inventory, "run": original["run"] | {"id": f"{unit:04}" * 4}}


def deliver(tool, server):
    def modelled(scenario, seed):
        tool("modelled_report", scenario, server.parent, seed, 1, "quick").check_returncode()
        return read_report(server.parent / f"{scenario}-{seed}")

    healthy = [modelled("healthy", seed) for seed in range(1, 8)]
    folders = {}
    for unit in {*ORDERED, STRANGER} - NEVER_REPORTED:
        report = copy_as(unit, modelled(SLOW[unit], unit) if unit in SLOW else healthy[unit % len(healthy)])
        if unit in WRONG:
            WRONG[unit][1](report["inventory"])
        if unit in SHARE_A_GPU:
            report["inventory"]["gpus"][2]["serial"] = "1654321000"
        if unit == PARTIAL:
            report["settings"] = report["settings"] | {"run": report["settings"]["run"] | {"only": ["*"]}}
        if unit in DIED_IN:
            for run in (run_at(report, 10 + boot) for boot in range(5 if unit == LOOPS else 1)):
                upload(server, run, died_in(run, DIED_IN[unit]))
        else:
            folders[unit] = upload(server, report, {} if unit == ONLY_STARTED else finished(report))
    return folders


def test_the_final_list_names_each_planted_machine_and_no_other(lanecheck, tool, tmp_path):
    server, settings, roster, view = (
        tmp_path / name for name in ("reports", "order.toml", "note.csv", "view")
    )
    folders = deliver(tool, server)
    lines = [f"R{unit // 10};model {unit:05}" for unit in ORDERED]
    roster.write_text("\n".join(["Delivery note 4711;", "", "Rack;Serial no.", *lines]))
    golden = folders[1]

    assert lanecheck("expect", golden, "--into", settings).returncode == 0
    assert lanecheck("judge", golden, folders[2], "--config", settings, "--strict").returncode == 0
    done = lanecheck("fleet", server, "--config", settings, "--roster", roster, "--out", view)

    assert done.returncode == 1, done.stderr
    wanted = {
        **dict.fromkeys([*SLOW, *WRONG], ("FAIL", "reported")),
        **dict.fromkeys([*DIED_IN, ONLY_STARTED], ("INCOMPLETE", "did not finish")),
        **dict.fromkeys(NEVER_REPORTED, ("MISSING", "never reported")),
        **dict.fromkeys(SHARE_A_GPU, ("WARN", "reported")),
        PARTIAL: ("INCOMPLETE", "reported"),
        STRANGER: ("PASS", "not on the order"),
    }
    listed = rows(view / "fleet.csv")
    machines = {int(row["machine"][-5:]): row for row in listed}
    assert len(listed) == len(machines) == STRANGER
    assert {unit: (row["verdict"], row["roll_call"]) for unit, row in machines.items()} == {
        unit: wanted.get(unit, ("PASS", "reported")) for unit in [*ORDERED, STRANGER]
    }
    assert {int(unit) for unit in re.findall(r"(?i)model ?(\d{5})", done.stdout)} == wanted.keys()
    assert all(machines[unit]["Rack"] == f"R{unit // 10}" for unit in ORDERED)
    assert {unit: row["last_cell"] for unit, row in machines.items() if row["last_cell"]} == DIED_IN
    assert machines[LOOPS]["runs"] == "5"
    mismatches = [row for row in rows(view / "findings.csv") if row["code"] == "inventory_mismatch"]
    assert {row["machine"]: row["message"].split()[0] for row in mismatches} == {
        serial(unit): key for unit, (key, _) in WRONG.items()
    }
