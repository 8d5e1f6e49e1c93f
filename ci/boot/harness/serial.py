"""One of the guest's serial ports."""

import contextlib
import re
import socket
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from .tools import TIMEOUT_SECONDS

HOPELESS = re.compile("Could not boot|Kernel panic|the program stopped unexpectedly.*\\n")


class Serial:
    """Keeps all that the guest sends, in memory and in the file `log`."""

    def __init__(self, connection: socket.socket, log: Path, echo: BinaryIO | None) -> None:
        self.log = log
        self._connection = connection
        self._echo = echo
        self._received = ""
        self._position = 0
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def text(self) -> str:
        """Everything so far, without carriage returns."""
        return self._received

    def send(self, keys: str) -> None:
        self._connection.sendall(keys.encode("latin-1"))

    def expect(self, pattern: str) -> re.Match[str]:
        """Waits for a regular expression, after whatever the last call matched."""
        wanted = re.compile(pattern, re.MULTILINE)
        self._wait(lambda: wanted.search(self._received, self._position))
        match = wanted.search(self._received, self._position)
        if not match:
            raise self._failure(f"never showed {pattern!r}")
        self._position = match.end()
        return match

    def wait_until_closed(self) -> None:
        self._wait(lambda: False)
        if self._reader.is_alive() or HOPELESS.search(self._received):
            raise self._failure("shows no clean end")

    def close(self) -> None:
        self._reader.join()
        self._connection.close()

    def _wait(self, found: Callable[[], object]) -> None:
        """Looks only now and then: searching at every byte would take the guest's CPU."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        searched = -1
        while self._reader.is_alive() and time.monotonic() < deadline:
            if len(self._received) != searched:
                searched = len(self._received)
                if found() or HOPELESS.search(self._received, self._position):
                    return
            self._reader.join(0.1)

    def _failure(self, what: str) -> AssertionError:
        ending = self._received[-3000:].replace("\x1b", "^[")
        return AssertionError(f"{self.log} {what}. It ends:\n{ending}")

    def _read(self) -> None:
        with self.log.open("wb", buffering=0) as log, contextlib.suppress(ConnectionResetError):
            while data := self._connection.recv(1 << 16):
                log.write(data)
                if self._echo:
                    self._echo.write(data)
                    self._echo.flush()
                self._received += data.decode("latin-1").replace("\r", "")
                time.sleep(0.002)  # the UART sends a byte at a time; let them gather
