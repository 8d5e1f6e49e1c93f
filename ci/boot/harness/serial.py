"""One of the guest's serial ports."""

import contextlib
import re
import socket
import threading
import time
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
        self._open = True
        self._changed = threading.Condition()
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

        def search() -> re.Match[str] | None:
            return wanted.search(self._received, self._position)

        with self._changed:
            self._changed.wait_for(lambda: search() or self._has_ended(), TIMEOUT_SECONDS)
            match = search()
        if not match:
            raise self._failure(f"never showed {pattern!r}")
        self._position = match.end()
        return match

    def wait_until_closed(self) -> None:
        with self._changed:
            self._changed.wait_for(self._has_ended, TIMEOUT_SECONDS)
        if self._open or HOPELESS.search(self._received):
            raise self._failure("shows no clean end")

    def close(self) -> None:
        self._reader.join()
        self._connection.close()

    def _has_ended(self) -> bool:
        return not self._open or bool(HOPELESS.search(self._received, self._position))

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
                with self._changed:
                    self._received += data.decode("latin-1").replace("\r", "")
                    self._changed.notify_all()
                # The UART sends a byte at a time; let them gather.
                time.sleep(0.002)
        with self._changed:
            self._open = False
            self._changed.notify_all()
