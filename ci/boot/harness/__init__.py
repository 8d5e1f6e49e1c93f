"""Emulated servers for the boot tests. docs/building.md shows how to write a test with them."""

from .boot_paths import BootPath, Cd, Direct, Pxe, Usb
from .cable import Cable
from .cxl import Cxl, Expander, HostBridge, Switch, Window
from .firmware_variables import boot_entries
from .guest import Guest
from .image import Image
from .machine import CXL_SERVER, Firmware, Machine
from .network import DEAD_END, HOST_ADDRESS, Network, Nginx
from .serial import Serial
from .stick import UNATTENDED, Report, Stick, fingerprint
from .time_server import TimeServer
from .tools import REPO, media_tool, peer

__all__ = [
    "CXL_SERVER",
    "DEAD_END",
    "HOST_ADDRESS",
    "REPO",
    "UNATTENDED",
    "BootPath",
    "Cable",
    "Cd",
    "Cxl",
    "Direct",
    "Expander",
    "Firmware",
    "Guest",
    "HostBridge",
    "Image",
    "Machine",
    "Network",
    "Nginx",
    "Pxe",
    "Report",
    "Serial",
    "Stick",
    "Switch",
    "TimeServer",
    "Usb",
    "Window",
    "boot_entries",
    "fingerprint",
    "media_tool",
    "peer",
]
