"""evidence.tar.gz of `lanecheck run`, with stand-ins for the tools whose output it holds."""

import gzip
import json
import os
import signal
import tarfile

import pytest

ONE_CELL = ["run", "--profile", "emulator", "--only", "cpu.triad/node0/node0"]


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def write(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return write


def text_in(archive, name):
    with tarfile.open(archive) as opened:
        file = opened.extractfile(f"lanecheck-evidence/{name}")
        assert file
        return file.read().decode()


def test_it_holds_the_logs_without_secrets_and_replays_the_machine(lanecheck, stand_in, tmp_path):
    stand_in("dmesg", "echo 'agent: sent SECRET-token to /SECRET-path/ with SECRET-key-of-a-rack'")
    stand_in("lspci", 'echo "lspci $*"')
    stand_in("nvidia-smi", "echo 'GPU is lost'; exit 15")
    settings = '[report]\ntoken = "SECRET-token"\nurl = "http://127.0.0.1:1/SECRET-path/"\n'
    (tmp_path / "c.toml").write_text(settings + 'upload_time = "1s"\n[rdma]\nkey = "SECRET-key-of-a-rack"')
    done = lanecheck(*ONE_CELL, "--config", tmp_path / "c.toml", "--out", tmp_path / "out")

    archive = tmp_path / "out/evidence.tar.gz"
    assert archive.exists(), done.stderr
    assert b"SECRET" not in gzip.decompress(archive.read_bytes())
    assert text_in(archive, "dmesg.txt") == "agent: sent ... to /... with ...\n"
    assert text_in(archive, "lspci.txt") == "lspci -vvvxxxx\n"
    assert text_in(archive, "nvidia-smi.txt") == "GPU is lost\n"
    assert "nvidia-smi -q (it exited with 15)" in text_in(archive, "contents.txt")
    replayed = json.loads(lanecheck("survey", "--json", "--root", archive).stdout)
    inventory = json.loads((tmp_path / "out/report.json").read_text())["inventory"]
    assert (replayed["cpu"], replayed["system"]) == (inventory["cpu"], inventory["system"])


def test_the_report_is_out_before_a_tool_hangs_and_a_signal_ends_the_wait(start, stand_in, tmp_path):
    stand_in("lspci", f"echo 'first device'; touch {tmp_path}/hangs; exec sleep 600")
    with (tmp_path / "printed").open("w") as printed:
        run = start(*ONE_CELL, "--out", tmp_path / "out", ready=(tmp_path / "hangs").exists, stdout=printed)
    assert (tmp_path / "printed").read_text() == (tmp_path / "out/report.txt").read_text()
    verdict = json.loads((tmp_path / "out/report.json").read_text())["verdict"]

    run.send_signal(signal.SIGTERM)
    assert run.wait() == {"PASS": 0, "WARN": 0, "FAIL": 1, "INCOMPLETE": 3}[verdict]
    assert text_in(tmp_path / "out/evidence.tar.gz", "lspci.txt") == "first device\n"
    assert "(it was stopped)" in text_in(tmp_path / "out/evidence.tar.gz", "contents.txt")
