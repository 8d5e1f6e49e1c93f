"""Settings from a server and the report to one, through a real nginx with the shipped example."""

import contextlib
import gzip
import http.client
import http.server
import json
import os
import re
import shutil
import struct
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from delivery import SHORT_RUN, TOKEN, VERDICT, make_certificate, shipped_program, unwrapped
from harness import HOST_ADDRESS, Direct, Machine, Network, Nginx, Pxe, Stick


def port_that_only_spcr_names(folder):
    """QEMU's arguments. The guest must also be kept from finding it by ACPI's Plug and Play."""
    address, irq = 0x2A0, 5
    table = struct.pack(
        "<B3x4BQBBI6BHH12x", 0, 1, 8, 0, 1, address, 1, irq, 0, 7, 0, 1, 0, 0, 0, 0xFFFF, 0xFFFF
    )
    (folder / "spcr.bin").write_bytes(table)
    arguments = ["-acpitable", f"sig=SPCR,rev=2,data={folder}/spcr.bin"]
    arguments += ["-chardev", f"file,id=spcr,path={folder}/spcr.log"]
    return [*arguments, "-device", f"isa-serial,index=3,iobase={address},irq={irq},chardev=spcr"]


@pytest.fixture
def dead_port(tmp_path):
    """QEMU's arguments for a ttyS2 that never takes a byte: it leads to a full pipe."""
    for end in ("in", "out"):
        os.mkfifo(tmp_path / f"dead.{end}")
    pipe = os.open(tmp_path / "dead.out", os.O_RDWR | os.O_NONBLOCK)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(pipe, bytes(4096))
    yield [
        "-chardev",
        f"pipe,id=dead,path={tmp_path}/dead",
        "-device",
        "isa-serial,index=2,irq=7,chardev=dead",
    ]
    os.close(pipe)


@pytest.fixture
def serve_tls(tmp_path):
    """Gives a server that is not yet started, and its certificate."""
    with contextlib.ExitStack() as servers:

        def make(address):
            certificate, key = make_certificate(tmp_path, address)
            server = Nginx(tmp_path / "tls", tls=(certificate, key))
            servers.callback(server.stop)
            return server, certificate

        yield make


def fill(stick):
    for power in range(22, 8, -1):
        with contextlib.suppress(RuntimeError):  # too large for what is left
            stick.write(f"filler{power}", bytes(1 << power))


def test_the_report_gets_out_past_a_full_stick_a_dead_port_and_a_server_that_is_down(
    boot, nginx, serve_tls, dead_port, tmp_path
):
    collector, certificate = serve_tls(HOST_ADDRESS)
    url = f"https://{HOST_ADDRESS}/reports/{TOKEN}/"
    (nginx.boot / "lab.toml").write_text(
        f'run.after = "poweroff"\n[report]\nurl = "{url}"\nca_file = "lab.pem"'
    )
    nginx.start()
    stick = Stick.formatted(tmp_path / "stick.img", mib=4)
    stick.write("lab.pem", certificate.read_bytes())
    fill(stick)

    machine = Machine(
        network=Network({80: nginx.port, 443: collector.port}),
        extra=[*port_that_only_spcr_names(tmp_path), *dead_port],
    )
    settings = (
        f"lanecheck.config=http://{HOST_ADDRESS}/boot/lab.toml?key={TOKEN} lanecheck.report.token={TOKEN}"
    )
    guest = boot(machine, Direct(f"{SHORT_RUN} {settings} pnpacpi=off"), [stick])
    guest.console.expect("A trial of the upload")
    guest.console.expect("Not uploaded yet, still trying")
    guest.console.expect(VERDICT)
    collector.start()
    guest.console.expect("Uploaded ")
    verdict = guest.console.expect(VERDICT)[1]
    guest.wait_for_poweroff()

    [folder] = (collector.reports / TOKEN).iterdir()
    report = json.loads((folder / "report.json").read_text())
    assert report["verdict"] == verdict
    assert [it["status"] for it in report["results"]] == ["ok"]
    assert (folder / "report.html").exists()
    assert "NOT saved on the stick: No space left on device" in unwrapped(guest.console.text)
    assert stick.report_folders() == []
    assert (tmp_path / "spcr.log").read_text().endswith(f"LANECHECK VERDICT: {verdict}\n")
    assert f"key={TOKEN}" in nginx.access_log.read_text()
    assert TOKEN not in guest.console.text
    files = {it.name: it.read_bytes() for it in folder.iterdir()}
    evidence = files["evidence.tar.gz"] = gzip.decompress(files["evidence.tar.gz"])
    assert re.search(rb"Kernel command line: .* lanecheck.report.token=\.\.\.", evidence)
    assert [name for name, content in files.items() if TOKEN.encode() in content] == []


def test_a_machine_with_the_only_copy_stays_on_and_repeats_it(boot, nginx):
    nginx.start()
    settings = f"lanecheck.run.after=reboot lanecheck.report.url=http://{HOST_ADDRESS}/wrong/"
    guest = boot(Machine(network=Network({80: nginx.port})), Direct(f"{SHORT_RUN} {settings}"))
    console = guest.console
    before_the_cell = console.expect(r"\] start cpu.triad").start()
    assert re.search("A trial of the upload .* HTTP status 404", unwrapped(console.text[:before_the_cell]))

    dump = r"follows in \d+ lines.*\n((?:LC1 .*\n)+)\n"
    first = console.expect(dump)[1].splitlines()
    console.expect("The machine stays on, and does not reboot")
    repeated = console.expect(dump)[1].splitlines()
    assert repeated != first
    assert sorted(repeated) == first
    console.expect(VERDICT)

    # After a long run the image asks for a new lease.
    console.send("shell\r")
    console.expect("root shell")
    console.expect("# ")
    count = "echo routes: $(ip -4 route | grep -c 10.0.2.0)"
    console.send(f"cd /usr/libexec/lanecheck; ./network-forget; {count}; ./network-up; {count}; exit\r")
    assert [console.expect(r"^routes: (\d+)\n")[1] for _ in range(2)] == ["0", "1"]
    console.expect(VERDICT)
    console.send("poweroff\r")
    guest.wait_for_poweroff()


def test_fleet_names_the_cell_in_which_a_netbooted_machine_lost_power(boot, image, nginx, tmp_path):
    nginx.start()
    settings = "lanecheck.run.profile=burn lanecheck.run.soak_time=1h"
    settings += f" lanecheck.report.url=http://{HOST_ADDRESS}/reports/"
    machine = Machine(network=Network({80: nginx.port}), extra=["-smbios", "type=1,serial=DIES42"])
    guest = boot(machine, Pxe(cmdline=settings))
    guest.console.expect(r"\] start burn.steady/all")
    guest.cut_power()

    [folder] = nginx.reports.iterdir()
    assert not (folder / "report.json").exists()
    command = [shipped_program(image, tmp_path), "fleet", nginx.reports]
    said = unwrapped(subprocess.run(command, capture_output=True, text=True, check=False).stdout)
    assert re.search("DIES42.*burn.steady/all", said)
    assert "burn.pulse" not in said


@pytest.fixture
def run_and_upload(image, tmp_path):
    """Runs the image's program on the host, and gives all that it printed."""

    def run(**report):
        lines = [f"report.{key} = {json.dumps(value)}\n" for key, value in report.items()]
        (tmp_path / "lanecheck.toml").write_text("".join(lines))
        command = [shipped_program(image, tmp_path), "run", "--config", tmp_path / "lanecheck.toml"]
        command += ["--profile", "emulator", "--only", "cpu.triad/node0/node0", "--out", tmp_path / "out"]
        env = {**os.environ, "LANECHECK_LOCK": str(tmp_path)}
        result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300, env=env)
        assert (tmp_path / "out/report.json").exists(), result.stderr
        assert TOKEN not in result.stdout + result.stderr
        return unwrapped(result.stdout + result.stderr)

    return run


@pytest.mark.parametrize(("address", "trusted"), [("127.0.0.1", False), ("127.0.0.2", True)])
def test_a_certificate_of_no_known_authority_or_for_another_host_is_refused(
    run_and_upload, serve_tls, address, trusted
):
    server, certificate = serve_tls(address)
    server.start()
    authority = {"ca_file": str(certificate)} if trusted else {}
    said = run_and_upload(url=f"https://127.0.0.1:{server.port}/reports/{TOKEN}", **authority)
    assert re.search("NOT uploaded .*certificate", said)
    assert list(server.reports.iterdir()) == []


def test_a_url_that_names_a_file_gets_report_json_alone(run_and_upload, nginx, tmp_path):
    nginx.start()
    run_and_upload(url=f"http://127.0.0.1:{nginx.port}/reports/rack4.json?signature={TOKEN}")
    assert [it.name for it in nginx.reports.iterdir()] == ["rack4.json"]
    assert (nginx.reports / "rack4.json").read_bytes() == (tmp_path / "out/report.json").read_bytes()


def test_the_shipped_server_takes_the_trial_and_every_file(run_and_upload, nginx, tmp_path):
    nginx.start()
    assert "trial" not in run_and_upload(url=f"http://127.0.0.1:{nginx.port}/reports/")
    [folder] = nginx.reports.iterdir()
    for early in (folder / "started.txt", folder / "journal-000001.jsonl", *folder.glob("journal-*[2-9].*")):
        early.unlink()
    stored, written = ({it.name: it.read_bytes() for it in at.iterdir()} for at in (folder, tmp_path / "out"))
    assert stored == written
    assert "evidence.tar.gz" in stored


def test_the_shipped_server_takes_the_journals_of_200_machines_at_once(run_and_upload, nginx):
    nginx.start()
    run_and_upload(url=f"http://127.0.0.1:{nginx.port}/reports/")
    [original] = nginx.reports.iterdir()
    files = {it.name: it.read_bytes() for it in sorted(original.iterdir())}
    files["journal-000001.jsonl"] += b"\n" * (1 << 20)  # as large as that of an 8-GPU server
    machines = [f"machine{number}" for number in range(200)]
    all_are_sending = threading.Barrier(len(machines), timeout=300)

    def send_all(machine):
        statuses = set()
        for name, content in files.items():
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", nginx.port)) as client:
                client.putrequest("PUT", f"/reports/{machine}/{name}")
                client.putheader("Content-Length", str(len(content)))
                client.endheaders(content[:-1])
                all_are_sending.wait()
                client.send(content[-1:])
                statuses.add(client.getresponse().status)
        return statuses

    with ThreadPoolExecutor(len(machines)) as pool:
        assert list(pool.map(send_all, machines)) == [{201}] * len(machines)
    for folder in (nginx.reports / machine for machine in machines):
        assert {it.name: it.read_bytes() for it in folder.iterdir()} == files
        shutil.rmtree(folder)


def test_a_refusal_is_told_and_not_tried_again(run_and_upload, nginx):
    nginx.start()
    assert "HTTP status 404" in run_and_upload(url=f"http://127.0.0.1:{nginx.port}/wrong/")
    assert nginx.access_log.read_text().count("report.json") == 1


def test_a_busy_server_is_tried_again_and_each_try_bears_the_token(run_and_upload):
    seen = []

    class BusyAtFirst(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            seen.append(self.headers["Authorization"])
            self.send_response(503 if len(seen) == 1 else 201)
            self.send_header("Content-Length", "0")
            self.end_headers()

    token = TOKEN + '"\\'
    with http.server.HTTPServer(("127.0.0.1", 0), BusyAtFirst) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        said = run_and_upload(url=f"http://127.0.0.1:{server.server_port}/a.json", token=token)
        server.shutdown()
    assert "Uploaded report.json" in said
    assert seen == [f"Bearer {token}"] * 2
