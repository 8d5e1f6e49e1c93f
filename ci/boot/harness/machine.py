"""What an emulated server is made of."""

import enum
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .cxl import Cxl, Expander, HostBridge
from .network import Network
from .tools import emulator_file


class Firmware(enum.Enum):
    BIOS = "bios"
    UEFI = "uefi"
    SECURE_BOOT = "secure-boot"  # UEFI that enforces Microsoft's keys

    def arguments(self, variables: Path) -> list[str]:
        """`variables` is the flash store; one left by an earlier boot is used again."""
        if self is Firmware.BIOS:
            return []
        flavour = ".ms" if self is Firmware.SECURE_BOOT else ""
        if not variables.exists():
            shutil.copy(emulator_file(f"usr/share/OVMF/OVMF_VARS_4M{flavour}.fd"), variables)
        code = emulator_file(f"usr/share/OVMF/OVMF_CODE_4M{flavour}.fd")
        arguments = ["-drive", f"if=pflash,format=raw,readonly=on,file={code}"]
        arguments += ["-drive", f"if=pflash,format=raw,file={variables}"]
        if self is Firmware.SECURE_BOOT:
            arguments += ["-global", "driver=cfi.pflash01,property=secure,value=on"]
        return arguments


@dataclass(frozen=True)
class Machine:
    sockets: int = 1  # each with one CPU and one memory node
    socket_mib: int = 1024
    cpuless_nodes_mib: Sequence[int] = ()  # follow the sockets in memory
    cxl: Cxl | None = None
    firmware: Firmware = Firmware.BIOS
    firmware_variables: Path | None = None  # to keep them from one boot to the next
    serial_ports: Sequence[int] = (0,)  # N of each ttySN
    network: Network | None = None
    extra: Sequence[str] = ()  # more QEMU arguments; with CXL, give PCI devices bus=pcie.0

    def arguments(self, folder: Path) -> list[str]:
        # Linux refuses to commit a CXL region when it sees a hypervisor.
        arguments = ["-machine", "q35", "-accel", "tcg", "-cpu", "max,-hypervisor"]
        arguments += ["-nodefaults", "-display", "none", "-vga", "std", "-no-reboot"]
        arguments += ["-boot", "strict=on", "-device", "qemu-xhci,id=usb"]
        arguments += self.firmware.arguments(self.firmware_variables or folder / "firmware-variables.fd")
        arguments += self._nodes()
        arguments += self.cxl.arguments() if self.cxl else []
        return [*arguments, *self.extra]

    def _nodes(self) -> list[str]:
        sizes = [self.socket_mib] * self.sockets + list(self.cpuless_nodes_mib)
        arguments = ["-m", f"{sum(sizes)}M", "-smp", f"{self.sockets},sockets={self.sockets}"]
        for node, mib in enumerate(sizes):
            cpus = f",cpus={node}" if node < self.sockets else ""
            arguments += ["-object", f"memory-backend-ram,id=dram{node},size={mib}M"]
            arguments += ["-numa", f"node,nodeid={node},memdev=dram{node}{cpus}"]
        return arguments


# The server of `make run`: two sockets, and one expander that the firmware left unconfigured.
CXL_SERVER = Machine(sockets=2, cxl=Cxl([HostBridge([Expander(ram_mib=512)])]))
