"""Joins one guest connection, which QEMU passes as standard input, to a loopback port."""

import contextlib
import socket
import sys
import threading


def pour(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def main() -> None:
    guest = socket.socket(fileno=sys.stdin.fileno())
    with contextlib.suppress(ConnectionRefusedError):
        server = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
        threading.Thread(target=pour, args=(guest, server), daemon=True).start()
        pour(server, guest)


if __name__ == "__main__":
    main()
