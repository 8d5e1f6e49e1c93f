#!/usr/bin/env python3
"""Compares RDMA loopback with Debian's perftest on Soft-RoCE, in one emulated guest."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from side_by_side import REPO, Figures, Goal, compare, number_in, result_of

sys.path.append(str(REPO / "ci/boot"))
from harness import Direct, Guest, Image, Machine, Network

GOALS = {"write, MB/s": Goal(0.95), "read, MB/s": Goal(0.95), "read p50, us": Goal(0.9, 1.1)}
PACKAGES = "perftest librdmacm1t64 libibumad3"

PROFILE = b"""
name = "beside-perftest"
tests = ["rdma.read", "rdma.write", "rdma.latency"]
speed_floors = false
buffer_limit_kib = 16384
cell_deadline_seconds = 900
method.gpu_seconds = [4, 4]
"""

# The same sizes, queues and depth, and for each a read's whole round trip. The first run makes the port.
# perftest times reads of one place, so for latency lanecheck walks a small buffer.
SCRIPT = """
printf 'rdma.software = true' >/tmp/software.toml
sed s/16384/256/ /test/profile.toml >/test/small.toml
ours() {
  out=$(mktemp -d)
  lanecheck run --profile /test/$1.toml --config /tmp/software.toml --only "$2/nic0/node0" \
    --out $out >/dev/null 2>&1 || true
  tr -d '\\n' <$out/report.json
}
theirs() {
  "$@" -F -x 0 >/dev/null 2>&1 &
  sleep 3
  "$@" -F -x 0 127.0.0.1 2>&1 | grep -E '^ [0-9]' | tr -d '\\n'
  wait $!
}
ours small rdma.latency >/dev/null
for round in $(seq ROUNDS); do
  theirs ib_write_bw -s 65536 -q 2 -t 64 -n 300 --report_gbits -N; echo
  theirs ib_read_bw -s 65536 -q 2 -t 64 -n 300 --report_gbits -N; echo
  theirs ib_read_lat -s 256 -n 10000; echo
  ours profile 'rdma.[rw]*'; echo
  ours small rdma.latency; echo
done
"""


def perftest_files(folder: Path) -> dict[str, bytes]:
    unpack = f'. ci/setup/debian.sh && debian_unpack "$0" $(debian_download_alone {PACKAGES})'
    subprocess.run(["bash", "-ec", unpack, folder], cwd=REPO, check=True)
    wanted = [*folder.glob("usr/bin/ib_*"), *folder.glob("usr/lib/*/lib*.so.*")]
    return {str(path.relative_to(folder)): path.read_bytes() for path in wanted}


def our_figures(bandwidths: str, latencies: str) -> Figures:
    write, read = (result_of(json.loads(bandwidths), f"rdma.{it}/nic0/node0") for it in ("write", "read"))
    latency = result_of(json.loads(latencies), "rdma.latency/nic0/node0")
    return dict(
        zip(GOALS, [write["mean"] * 1e3, read["mean"] * 1e3, latency["metrics"]["p50"] / 1e3], strict=True)
    )


def their_figures(write: str, read: str, latency: str) -> Figures:
    """Its fifth column is millions of messages a second, which has the most digits, or the median time."""
    fifth = r"^(?:\s+\S+){4}\s+([\d.]+)"
    figures = [number_in(write, fifth) * 65536, number_in(read, fifth) * 65536, number_in(latency, fifth)]
    return dict(zip(GOALS, figures, strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--image", type=Path, default=REPO / "out/image", help="Debian's")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = perftest_files(folder / "perftest") | {"test/profile.toml": PROFILE}
        path = Direct(files=files, script=SCRIPT.replace("ROUNDS", str(arguments.rounds)), run_program=False)
        with Guest(Image(arguments.image), folder, Machine(network=Network()), path) as guest:
            lines = iter(guest.script_output().splitlines())
    return compare(
        arguments.rounds,
        lambda: our_figures(next(lines), next(lines)),
        lambda: their_figures(next(lines), next(lines), next(lines)),
        GOALS,
    )


if __name__ == "__main__":
    sys.exit(main())
