"""A cable between two guests, over loopback."""

import socket
from dataclasses import dataclass, field
from pathlib import Path


def _two_free_ports() -> list[int]:
    with socket.socket(type=socket.SOCK_DGRAM) as one, socket.socket(type=socket.SOCK_DGRAM) as other:
        for probe in (one, other):
            probe.bind(("127.0.0.1", 0))
        return [probe.getsockname()[1] for probe in (one, other)]


@dataclass(frozen=True)
class Cable:
    ports: list[int] = field(default_factory=_two_free_ports)

    @staticmethod
    def mac(end: int) -> str:
        return f"52:54:00:00:07:0{end}"

    def arguments(self, end: int, capture: Path | None = None) -> list[str]:
        """For end 0 or 1. The card's QEMU id is `cabled`."""
        sides = {"local": self.ports[end], "remote": self.ports[1 - end]}
        addresses = ",".join(f"{it}.type=inet,{it}.host=127.0.0.1,{it}.port={sides[it]}" for it in sides)
        card = f"virtio-net-pci,netdev=cable,id=cabled,bus=pcie.0,romfile=,mac={self.mac(end)}"
        dump = ["-object", f"filter-dump,id=dump,netdev=cable,maxlen=2000,file={capture}"] if capture else []
        return ["-netdev", f"dgram,id=cable,{addresses}", "-device", card, *dump]
