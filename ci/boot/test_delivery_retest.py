"""A faulty expander is found, re-tested as it is, replaced, and re-tested again, all from one stick."""

import json
import tarfile

from delivery import TOKEN, VERDICT, unwrapped
from harness import Cxl, Direct, Expander, HostBridge, Machine

RETEST = r"^LANECHECK RETEST: (.+)\n"


def server_with(expander, *extra):
    return Machine(cxl=Cxl([HostBridge([expander])]), extra=["-smbios", "type=1,serial=RACK7", *extra])


def evidence_in(folder):
    with tarfile.open(folder / "evidence.tar.gz") as archive:
        files = {it.name.split("/", 1)[1]: archive.extractfile(it) for it in archive if it.isfile()}
        return {name: file.read() for name, file in files.items() if file}


def test_a_poisoned_expander_is_fixed_only_once_it_is_replaced(boot, stick):
    stick.configure({"run.only": ["cpu.triad/*"], "run.after": "wait", "report.label": "Order 7"})
    guest = boot(server_with(Expander(serial=0xBAD), "-S"), Direct(), [stick])
    guest.qmp("cxl-inject-poison", {"path": "/machine/peripheral/cxl0", "start": 0xF00_0000, "length": 64})
    guest.qmp("cont")
    guest.console.expect("safe to pull")
    guest.console.expect("type retest")
    assert guest.console.expect(VERDICT)[1] == "FAIL"
    [failed] = stick.report_folders()
    evidence = evidence_in(failed)
    assert b"CXL" in evidence["lspci.txt"]
    assert b'"mem0"' in evidence["cxl-list.txt"]
    assert b"RACK7" in evidence["smbios.bin"]
    assert "nvidia-bug-report.log" not in evidence

    guest.console.send("retest\r")
    assert guest.console.expect(RETEST)[1] == "NOT FIXED"
    guest.console.expect("safe to pull")
    assert guest.console.expect(VERDICT)[1] == "FAIL"
    guest.cut_power()

    guest = boot(server_with(Expander(serial=0x900D)), Direct(f"lanecheck.report.token={TOKEN}"), [stick])
    guest.console.expect("The stick holds a FAIL")
    guest.console.send("retest\r")
    assert guest.console.expect(RETEST)[1] == "FIXED"
    guest.console.expect("safe to pull")
    assert guest.console.expect(VERDICT)[1] in ("PASS", "WARN")
    assert "serial 0xbad was replaced by 0x900d" in unwrapped(guest.console.text)
    _, unchanged, replaced = stick.report_folders()
    outcomes = [json.loads((it / "report.json").read_text())["retest"] for it in (unchanged, replaced)]
    first_run = json.loads((failed / "report.json").read_text())["run"]["id"]
    assert [(it["outcome"], it["earlier_run"]) for it in outcomes] == [
        ("not_fixed", first_run),
        ("fixed", first_run),
    ]

    # A run in the shell, by a stick that now asks for a GPU. NVIDIA's own script reports on its absence.
    stick.configure({"run.only": ["cpu.triad/node0/node0"], "expect.gpus": 1, "report.label": "Order 8"})
    guest.console.send("shell\r")
    guest.console.expect("root shell")
    guest.console.expect("# ")
    guest.console.send("lanecheck run; echo code: $?\r")
    assert guest.console.expect(r"^code: (\d+)\n")[1] == "1"
    latest = stick.report_folders()[-1]
    assert json.loads((latest / "report.json").read_text())["settings"]["report"]["label"] == "Order 8"
    evidence = evidence_in(latest)
    assert b"End of NVIDIA bug report" in evidence["nvidia-bug-report.log"]
    assert b"lanecheck.report.token=..." in evidence["nvidia-bug-report.log"]
    assert [name for name, content in evidence.items() if TOKEN.encode() in content] == []
