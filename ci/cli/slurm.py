"""A real Slurm of one node, on loopback, run by whoever runs the tests."""

import os
import pwd
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from daemons import Daemons, free_ports, installed

NODE = "n1"


class Slurm:
    """Its node has two GPUs in name only, and is not in the default partition, as is usual for a GPU node."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._root = installed("slurm.sh")
        self.tools = self._root / "tools"
        self.settings = folder / "slurm.conf"
        self._environment = {"PATH": "/usr/bin:/bin", "SLURM_CONF": str(self.settings)}
        self.daemons = Daemons(folder, self._environment | {"NSS_WRAPPER_HOSTNAME": "localhost"})

    def start(self, more_settings: Mapping[str, str]) -> None:
        self._configure(more_settings)
        munge = self._folder / "munge"
        files = [f"--{kind}-file={munge}.{kind}" for kind in ("key", "pid", "seed")]
        munge.with_suffix(".key").touch(0o600)
        munge.with_suffix(".key").write_bytes(os.urandom(32))
        # --force, since the folder is closed to other users.
        self.daemons.start(self.tools / "munged", "--foreground", "--force", f"--socket={munge}", *files)
        self.daemons.wait_for(munge.exists)
        self.daemons.start(self.tools / "slurmctld", "-D")
        self.daemons.start(self.tools / "slurmd", "-D", "-N", NODE, "-d", self.tools / "slurmstepd")
        self.daemons.wait_for(lambda: self.node("StateLong") == "idle")

    def command(self, name: str, *arguments: str) -> str:
        command = [str(self.tools / name), *arguments]
        return subprocess.check_output(command, env=self._environment, cwd=self._folder, text=True).strip()

    def node(self, field: str) -> str:
        return self.command("sinfo", "--noheader", "--partition=gpu", f"--Format={field}:")

    def job(self, number: str) -> dict[str, str]:
        return dict(re.findall(r"(\w+)=(\S*)", self.command("scontrol", "show", "job", number)))

    def _configure(self, more_settings: Mapping[str, str]) -> None:
        folder, user = self._folder, pwd.getpwuid(os.getuid()).pw_name
        controller_port, node_port = free_ports(2)
        settings = {
            "ClusterName": "test",
            "SlurmctldHost": "localhost(127.0.0.1)",
            "SlurmctldPort": controller_port,
            "SlurmdPort": node_port,
            "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
            "SlurmUser": user,
            "SlurmdUser": user,
            "AuthInfo": f"socket={folder}/munge",
            "PluginDir": self._root / "plugins",
            "StateSaveLocation": folder / "state",
            "SlurmdSpoolDir": folder / "spool",
            "SlurmctldPidFile": folder / "slurmctld.pid",
            "SlurmdPidFile": folder / "slurmd.pid",
            "MailProg": "/bin/true",
            "ProctrackType": "proctrack/pgid",
            "SlurmdParameters": "config_overrides",
            "SchedulerParameters": "batch_sched_delay=0",
            "GresTypes": "gpu",
            **more_settings,
        }
        lines = [f"{name}={value}" for name, value in settings.items()]
        lines += [
            f"NodeName={NODE} NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:2",
            "PartitionName=other Default=YES",
            f"PartitionName=gpu Nodes={NODE}",
        ]
        self.settings.write_text("\n".join(lines) + "\n")
        (folder / "cgroup.conf").write_text("CgroupPlugin=disabled\n")
        (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-1] Flags=nvidia_gpu_env\n")
        for number, device in enumerate(["/dev/null", "/dev/zero"]):
            (folder / f"gpu{number}").symlink_to(device)
        (folder / "state").mkdir()
        (folder / "spool").mkdir()
