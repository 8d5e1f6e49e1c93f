"""The ways into the image."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from . import cpio
from .image import Image
from .tools import emulator_file

# Half of the image, which nothing reads on a machine without a GPU.
FOR_REAL_GPUS = re.compile(r"/gsp_\w+\.bin$|/libnvidia-ptxjitcompiler")

# The shipped /init, with a test's script between the drivers and the program.
SCRIPTED_INIT = """#!/bin/sh
. /usr/libexec/lanecheck/mount-system
/usr/libexec/lanecheck/load-drivers
sh -e /test/script >/test/output 2>&1
status=$?
{{ echo '<script>'; cat /test/output; echo "</script $status>"; }} >/dev/ttyS{port}
{then}
"""


@dataclass(frozen=True)
class Direct:
    """The quickest: QEMU loads the kernel, and the initrd uncompressed and less FOR_REAL_GPUS."""

    cmdline: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict)  # added to the root, executable
    script: str | None = None  # runs under `sh -e` after the drivers; see Guest.script_output
    run_program: bool = True  # False powers off after the script

    def arguments(self, image: Image, folder: Path, console: int) -> list[str]:
        files = dict(self.files)
        cmdline = f"{image.cmdline} {self.cmdline}"
        if self.script is not None:
            then = "exec /usr/libexec/lanecheck/supervise" if self.run_program else "poweroff -f"
            files["test/init"] = SCRIPTED_INIT.format(port=console, then=then).encode()
            files["test/script"] = self.script.encode()
            cmdline += " rdinit=/test/init"
        initrd = folder / "initrd"
        with initrd.open("wb") as archive:
            kept = (entry for name, entry in image.files.items() if not FOR_REAL_GPUS.search(name))
            archive.writelines(kept)
            archive.write(cpio.pack(files, folder / "added-files"))
        return ["-kernel", str(image.pxe / "vmlinuz"), "-initrd", str(initrd), "-append", cmdline]


@dataclass(frozen=True)
class Usb:
    """The firmware boots the first stick."""


@dataclass(frozen=True)
class Cd:
    """The ISO in a USB CD drive, which is what a BMC's virtual media is."""

    def arguments(self, image: Image) -> list[str]:
        drive = f"if=none,id=cd,format=raw,media=cdrom,readonly=on,file={image.iso}"
        return ["-drive", drive, "-device", "usb-storage,bus=usb.0,drive=cd,bootindex=0"]


@dataclass(frozen=True)
class Pxe:
    """The network card gets iPXE by TFTP, and iPXE chains to boot.ipxe, as in docs/pxe.md."""

    url: str = "boot.ipxe"  # on the TFTP server unless it is a full URL
    cmdline: str = ""

    def server_options(self, image: Image, folder: Path, uefi: bool) -> list[str]:
        tftp = folder / "tftp"
        shutil.copytree(image.pxe, tftp, dirs_exist_ok=True)
        shutil.copy(emulator_file("usr/lib/ipxe/snponly.efi"), tftp)
        script = f"#!ipxe\ndhcp\nset lanecheck-args {self.cmdline}\nchain {self.url}\n"
        (tftp / "autoexec.ipxe").write_text(script)
        # Under BIOS the card's own ROM is iPXE already.
        first = "snponly.efi" if uefi else "autoexec.ipxe"
        return [f"tftp={tftp}", f"bootfile={first}"]


BootPath = Direct | Usb | Cd | Pxe
