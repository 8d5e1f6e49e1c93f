"""The shipped job, put to a real Kubernetes API server on loopback. There is no node, so nothing runs."""

import json
import secrets
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from daemons import REPO, Daemons, free_ports, installed

JOB = (REPO / "configs/cluster/kubernetes-job.yaml").read_text()

DryRun = Callable[[str], subprocess.CompletedProcess[str]]


def start_cluster(daemons: Daemons, tools: Path, folder: Path) -> list[str]:
    """Gives the arguments that lead kubectl to it."""
    client, peer, port = free_ports(3)
    store, token, key = f"http://127.0.0.1:{client}", secrets.token_hex(), folder / "accounts.key"
    subprocess.run(["openssl", "ecparam", "-genkey", "-noout", "-name", "P-256", "-out", key], check=True)
    (folder / "tokens.csv").write_text(f"{token},tester,1,system:masters\n")
    daemons.start(
        tools / "etcd",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls=http://127.0.0.1:{peer}",
        "--unsafe-no-fsync",
    )
    daemons.start(
        tools / "kube-apiserver",
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",  # it would refuse a loopback address
        f"--secure-port={port}",
        f"--cert-dir={folder}",
        f"--token-auth-file={folder}/tokens.csv",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://127.0.0.1",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        "--allow-privileged",  # as kubeadm sets it
    )
    return [
        f"--server=https://127.0.0.1:{port}",
        f"--certificate-authority={folder}/apiserver.crt",
        f"--token={token}",
    ]


@pytest.fixture(scope="module")
def dry_run(tmp_path_factory: pytest.TempPathFactory) -> Iterator[DryRun]:
    tools, folder = installed("kubernetes.sh"), tmp_path_factory.mktemp("kubernetes")
    # Neither the user's own cluster nor a proxy must come into it.
    env = {"HOME": str(folder)}
    with Daemons(folder, env) as daemons:
        access = start_cluster(daemons, tools, folder)

        def kubectl(*arguments: str, text: str = "") -> subprocess.CompletedProcess[str]:
            command = [str(tools / "kubectl"), *access, *arguments]
            return subprocess.run(command, input=text, env=env, capture_output=True, text=True, check=False)

        daemons.wait_for(lambda: kubectl("get", "--raw=/readyz").returncode == 0)
        daemons.wait_for(lambda: kubectl("get", "--raw=/api/v1/namespaces/default").returncode == 0)
        yield lambda text: kubectl(
            "apply", "--dry-run=server", "--validate=strict", "-ojson", "-f-", text=text
        )


def test_the_job_is_accepted_without_a_warning(dry_run: DryRun) -> None:
    done = dry_run(JOB)
    assert (done.returncode, done.stderr) == (0, "")
    job = json.loads(done.stdout)
    assert job["metadata"]["uid"], "only a server gives one"
    assert job["spec"]["backoffLimit"] == 0


@pytest.mark.parametrize(
    ("sound", "broken", "complaint"),
    [
        ("nodeName:", "nodename:", 'unknown field "spec.template.spec.nodename"'),
        ("{name: reports,", "{name: report,", 'Not found: "report"'),
    ],
)
def test_a_broken_copy_is_refused(dry_run: DryRun, sound: str, broken: str, complaint: str) -> None:
    done = dry_run(JOB.replace(sound, broken))
    assert done.returncode == 1
    assert complaint in done.stderr
