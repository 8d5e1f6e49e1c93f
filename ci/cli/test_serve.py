"""`lanecheck serve` and its partner on loopback. No RDMA is needed: the boot tests move the data."""

import json
import os
import socket

import pytest

KEY = "never-to-be-seen"


@pytest.fixture
def port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def settings(tmp_path, port):
    def write(name, key=KEY, wait="10 min"):
        path = tmp_path / f"{name}.toml"
        path.write_text(
            f'[rdma]\npairs = ["127.0.0.1 -> 127.0.0.1:{port}"]\nkey = "{key}"\nwait_time = "{wait}"\n'
        )
        return path

    return write


def test_it_does_not_start_without_a_key(lanecheck, settings):
    for arguments in ([], ["--config", settings("keyless", key="")]):
        done = lanecheck("serve", *arguments)
        assert (done.returncode, "needs rdma.key" in done.stderr) == (2, True)


def test_it_ends_by_itself_when_nobody_comes(lanecheck, settings):
    done = lanecheck("serve", "--config", settings("brief", wait="1 s"))
    assert done.returncode == 3
    assert "127.0.0.1 did not come within 1" in done.stderr
    assert KEY not in done.stderr


def test_it_outlasts_strangers_and_ends_when_its_partner_has_finished(
    lanecheck, start, settings, port, tmp_path
):
    def answers_noise():
        with socket.socket() as stranger:
            return stranger.connect_ex(("127.0.0.1", port)) == 0 and stranger.send(b"GET / HTTP/1.0\r\n\r\n")

    own_lock = {**os.environ, "LANECHECK_LOCK": str(tmp_path)}
    server = start("serve", "--config", settings("right"), ready=answers_noise, env=own_lock)

    def visit(name, **keys):
        only = ["--only", "cpu.latency/node0/node0", "--only", "rdma.far.*"]
        done = lanecheck(
            "run",
            "--profile",
            "emulator",
            *only,
            "--config",
            settings(name, **keys),
            "--out",
            tmp_path / name,
        )
        written = [it.read_bytes() for it in (tmp_path / name).iterdir()]
        assert not any(KEY.encode() in it for it in [*written, done.stdout.encode(), done.stderr.encode()])
        return {it["code"] for it in json.loads((tmp_path / name / "report.json").read_text())["findings"]}

    assert "wrong_key" in visit("wrong", key=KEY + "2")
    assert server.poll() is None
    assert not {"wrong_key", "partner_absent"} & visit("right")
    assert server.wait(60) == 0


def test_a_mistake_beside_the_key_does_not_show_it(lanecheck, tmp_path):
    path = tmp_path / "bad.toml"
    for line in (f'key = "{KEY} two"', f"key = [{KEY}]", f"key: {KEY}", f"kye = {KEY}"):
        path.write_text(f"[rdma]\n{line}\n")
        done = lanecheck("serve", "--config", path)
        assert (done.returncode, "line 2" in done.stderr, KEY in done.stderr) == (2, True, False)
