"""The program inside a real cgroup, as a cluster's job has one."""

import json

import pytest
from harness import Direct, Machine

JOB = """
rm /run/lanecheck/booted-image
mount -t cgroup2 cgroup2 /sys/fs/cgroup
echo '+cpuset +memory' >/sys/fs/cgroup/cgroup.subtree_control
job=/sys/fs/cgroup/job
mkdir $job
echo 0 >$job/cpuset.cpus
echo 0 >$job/cpuset.mems
echo $$ >$job/cgroup.procs
for limit in 256M 96M; do
  echo $limit >$job/memory.max
  lanecheck run --profile quick --only 'cpu.triad/*' --out /tmp/$limit >/dev/null 2>&1 || true
  tr -d '\\n' </tmp/$limit/report.json
  echo
done
grep 'oom_kill ' $job/memory.events
"""


def test_a_run_keeps_within_a_cpuset_and_a_memory_limit(boot, image):
    if image.build["root"] != "debian":
        pytest.skip("only Debian's kernel has cgroups")
    guest = boot(Machine(sockets=2), Direct(script=JOB, run_program=False))
    *lines, kills = guest.script_output().splitlines()
    roomy, tight = map(json.loads, lines)

    def causes(report):
        return {it["id"]: it["cause"] for it in report["results"] if it["cause"] != "hidden"}

    assert kills == "oom_kill 0"
    assert causes(roomy) == {"cpu.triad/node0/node0": "none"}
    assert causes(tight) == {"cpu.triad/node0/node0": "too_small"}
    assert roomy["verdict"] == tight["verdict"] == "INCOMPLETE"
    limits = {it["kind"]: it["hides"] for it in roomy["inventory"]["limits"]}
    assert limits["cpuset"] == "CPU 1 and the memory of node 1"
    assert limits["memory_limit"].startswith("all but 256 MiB ")
