"""Real servers on loopback, which last as long as a test needs them."""

import contextlib
import socket
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

REPO = Path(__file__).resolve().parents[2]
# Only a hung server should ever reach this, even on a busy host.
TIMEOUT_SECONDS = 300

T = TypeVar("T")


def installed(script: str) -> Path:
    """The folder that one of ci/setup's scripts fills."""
    return Path(subprocess.check_output([REPO / "ci/setup" / script], text=True).strip())


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


class Daemons(contextlib.ExitStack):
    """Each logs to `folder`. They are ended in reverse order."""

    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        super().__init__()
        self._folder = folder
        self._environment = environment
        self._running: dict[Path, subprocess.Popen[bytes]] = {}

    def start(self, program: Path, *arguments: str | Path) -> None:
        log = self._folder / f"{program.name}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [program, *arguments],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._running[log] = self.enter_context(process)
        self.callback(process.terminate)

    def wait_for(self, found: Callable[[], T | None]) -> T:
        """Gives the first true result, and fails with the logs once a daemon has ended."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (result := found()):
            if time.monotonic() > deadline or any(one.poll() is not None for one in self._running.values()):
                logs = (f"{log} ends:\n{log.read_text()[-2000:]}" for log in self._running)
                raise AssertionError("\n".join(logs))
            time.sleep(0.2)
        return result
