"""`lanecheck run` and servers that are not what they seem. The boot tests have the real nginx."""

import contextlib
import http.server
import json
import signal
import subprocess
import threading

import pytest

ONE_CELL = ["run", "--profile", "emulator", "--only", "cpu.triad/node0/node0"]
PAGE = b"<!DOCTYPE html><form>Sign in</form>"


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path, body))
        status, headers, content = self.server.reply(self.command, self.path)
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for header in {**headers, "Content-Length": len(content)}.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    do_PUT = do_GET = do_HEAD = answer


@pytest.fixture
def server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as serving:
        serving.requests = []
        serving.ended = threading.Event()
        threading.Thread(target=serving.serve_forever, args=[0.01], daemon=True).start()
        yield serving
        serving.ended.set()
        serving.shutdown()


@pytest.fixture
def arguments(server, tmp_path):
    def make(path="/reports/", upload_time="10 min", user=""):
        url = f"http://{user}127.0.0.1:{server.server_port}{path}"
        (tmp_path / "c.toml").write_text(f'[report]\nurl = "{url}"\nupload_time = "{upload_time}"\n')
        return [*ONE_CELL, "--config", tmp_path / "c.toml"]

    return make


def rescued(folder):
    [report] = folder.glob("lanecheck-*/report.json")
    return json.loads(report.read_text())


def stored(server, path):
    return next(body for method, at, body in server.requests if (method, at) == ("PUT", path))


@pytest.mark.parametrize(
    ("put", "get", "why"),
    [
        ((404, {}, b""), None, "HTTP status 404"),
        ((302, {"Location": "/login"}, b""), None, "redirects are not followed"),
        ((200, {"ETag": "1"}, PAGE), (200, {}, PAGE), "a web page"),
        ((200, {"Content-Type": "text/html"}, b"Sign in"), (405, {}, b""), "a web page"),
        ((200, {}, b""), (404, {}, b""), "does not have the file"),
        ((200, {}, b"ok"), (200, {}, b"ok"), "does not have the file"),
    ],
)
def test_a_server_that_stores_nothing_is_found_out_early_and_the_report_is_kept(
    lanecheck, server, arguments, tmp_path, put, get, why
):
    server.reply = lambda method, _: put if method == "PUT" else get
    done = lanecheck(*arguments(), cwd=tmp_path)
    trial, *_, upload, rescue = done.stderr.splitlines()
    assert ("A trial of the upload" in trial, why in trial) == (True, True)
    assert ("NOT uploaded" in upload, why in upload) == (True, True)
    assert str(tmp_path) in rescue
    assert [result["status"] for result in rescued(tmp_path)["results"]] == ["ok"]
    assert done.returncode == 3


@pytest.mark.parametrize("readable", [True, False])
def test_a_server_that_says_200_and_stores_is_believed(lanecheck, server, arguments, tmp_path, readable):
    def reply(method, path):
        if method == "PUT":
            return 200, {}, PAGE if readable else b""
        return (200, {}, stored(server, path)) if readable else (403, {}, b"")

    server.reply = reply
    done = lanecheck(*arguments("/reports?key=1"), cwd=tmp_path)
    names = [path.rsplit("/")[-1] for method, path, _ in server.requests if method == "PUT"]
    assert names[:2] == ["started.txt?key=1", "journal-000001.jsonl?key=1"]
    names = [name for name in names if not name.startswith("journal-")]
    assert [*names[1:3], names[-1]] == ["report.json?key=1", "report.txt?key=1", "evidence.tar.gz?key=1"]
    assert "Uploaded" in done.stderr
    assert "but not" not in done.stderr
    assert not list(tmp_path.glob("lanecheck-*"))


@pytest.mark.parametrize(
    "path",
    [
        "/bucket/a/../rack%2f%2F4?X-Amz-Credential=k%2Fs3&X-Amz-Signature=0a+b{1}[2]",
        "/bucket/rack4.txt?sv=1&sig=ab/",
        "/drop/rack4?md5=ab&expires=1",
        "/rack4.json?once=1",
    ],
)
def test_a_signed_url_is_used_once_and_byte_for_byte(lanecheck, server, arguments, tmp_path, path):
    server.reply = lambda method, _: (200, {"ETag": '"1"'}, b"") if method == "PUT" else (403, {}, b"")
    done = lanecheck(*arguments(path), "--out", tmp_path)
    report = (tmp_path / "report.json").read_bytes()
    assert server.requests == [("HEAD", path.split("?")[0], b""), ("PUT", path, report)]
    assert "trial" not in done.stderr
    assert "Uploaded report.json" in done.stderr


def test_a_password_with_a_hash_is_not_sent_or_shown(lanecheck, server, arguments, tmp_path):
    done = lanecheck(*arguments(user=f"127.0.0.1:{server.server_port}#SECRET@"), cwd=tmp_path)
    assert done.returncode != 0
    assert "SECRET" not in done.stdout + done.stderr
    assert server.requests == []


def test_upload_time_ends_a_try_that_hangs(lanecheck, server, arguments, tmp_path):
    server.reply = lambda *_: server.ended.wait() and (500, {}, b"")
    done = lanecheck(*arguments(upload_time="1s"), cwd=tmp_path)
    assert done.stderr.count("the server did not answer in time") == 2
    assert rescued(tmp_path)["results"]


@pytest.mark.parametrize(("during", "why"), [("started.txt", "in time"), ("report.json", "it was stopped")])
def test_a_signal_ends_a_try_that_hangs(start, server, arguments, tmp_path, during, why):
    reached = threading.Event()

    def reply(_, path):
        if path.endswith(during) or reached.is_set():
            reached.set()
            server.ended.wait()
        return 201, {}, b""

    server.reply = reply
    run = start(*arguments(), ready=reached.is_set, cwd=tmp_path, stderr=subprocess.PIPE)
    run.send_signal(signal.SIGTERM)
    *_, upload, _ = run.communicate()[1].splitlines()
    assert ("NOT uploaded" in upload, why in upload, run.returncode) == (True, True, 3)
    assert rescued(tmp_path)["results"]


def test_a_run_that_is_killed_leaves_its_cell_on_the_server(lanecheck, start, server, arguments, tmp_path):
    server.reply = lambda *_: (201, {}, b"")
    profile = tmp_path / "endless.toml"
    small = 'name = "endless"\nspeed_floors = false\nbuffer_limit_kib = 8192\n'
    profile.write_text(small + "[method]\ncpu_seconds = [600, 600]\n")
    command = [profile if word == "emulator" else word for word in arguments()]
    start(*command, ready=lambda: any(b" start cpu." in body for *_, body in server.requests)).kill()

    folder = tmp_path / "stored"
    folder.mkdir()
    for _, path, body in server.requests:
        (folder / path.rsplit("/")[-1]).write_bytes(body)
    assert lanecheck("recover", folder, "--out", tmp_path / "out").stdout.endswith("INCOMPLETE\n")
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert report["incidents"][-1]["message"].endswith("while cpu.triad/node0/node0 was running")
    assert report["inventory"]["nodes"]

    (folder / "journal-000002.jsonl").unlink()
    assert "pieces of the journal are missing" in lanecheck("recover", folder, cwd=tmp_path).stderr
    (folder / "report.json").write_text("{}")
    assert "that run ended" in lanecheck("recover", folder, "--out", folder).stderr
