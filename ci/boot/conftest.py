"""Fixtures of the boot tests: `image`, `stick`, `boot` and `nginx`."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pytest
from harness import REPO, BootPath, Direct, Guest, Image, Machine, Nginx, Stick


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--image", type=Path, default=REPO / "out/image", help="the image's folder")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "e2e: the end-to-end test that `make test` runs")


@pytest.fixture(scope="session")
def image(pytestconfig: pytest.Config) -> Image:
    return Image(pytestconfig.getoption("--image").resolve())


@pytest.fixture
def stick(image: Image, tmp_path: Path) -> Stick:
    """The image on a stick, set to run the emulator profile and power off."""
    written = Stick.written_with(image, tmp_path / "stick.img")
    written.configure({})
    return written


@pytest.fixture
def boot(image: Image, tmp_path: Path) -> Iterator[Callable[..., Guest]]:
    """Starts a guest, whose power is cut when the test ends."""
    numbers = itertools.count(1)
    with contextlib.ExitStack() as guests:

        def start(
            machine: Machine | None = None,
            path: BootPath | None = None,
            sticks: Sequence[Stick] = (),
        ) -> Guest:
            folder = tmp_path / f"boot{next(numbers)}"
            guest = Guest(image, folder, machine or Machine(), path or Direct(), sticks)
            return guests.enter_context(guest)

        yield start


@pytest.fixture
def nginx(tmp_path: Path) -> Iterator[Nginx]:
    """Not yet started."""
    server = Nginx(tmp_path / "nginx")
    yield server
    server.stop()
