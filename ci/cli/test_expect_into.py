"""`lanecheck expect --into`, which changes a file of the user's."""

import resource
import signal
import stat
import tomllib

import pytest

BEFORE = """\
# Order 4711, für Köln
[run]
profile = "quick"  # as agreed
only = [
  "gpu.*",  # [expect]
  "cpu.*",
]

# What we ordered
"""
OLD = """\
[expect]
gpus = 9  # a mistake
gpu_slots = [
  "Slot 1",
]

[expect.floors]
"cpu.triad/*" = 1
"""
AFTER = '''\

# Agreed by phone
[[expect.waivers]]
code = "slot_narrow"  # see the ticket
reason = "Verdrahtung geprüft"

# The lab's server
[report]
label = """
[expect]
gpus = 3
"""
# The end'''


@pytest.fixture(scope="module")
def golden(tool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("golden")
    tool("modelled_report", "vm", folder, 1, 1, "quick").check_returncode()
    return folder / "vm-1"


@pytest.fixture(scope="module")
def table(lanecheck, golden):
    return lanecheck("expect", golden).stdout


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "lanecheck.toml"
    path.write_text(BEFORE + OLD + AFTER)
    return path


SAVED = {
    "plain": str.encode,
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_only_the_table_changes_and_the_old_file_is_kept(lanecheck, golden, table, file, form):
    old = SAVED[form](BEFORE + OLD + AFTER)
    file.write_bytes(old)
    done = lanecheck("expect", golden, "--into", file)

    assert (done.returncode, done.stdout) == (0, "")
    assert file.read_text() == BEFORE + table + AFTER
    assert (b"\r\n" in file.read_bytes()) == (form == "notepad")
    assert "does not have the old one's gpu_slots, cpu.triad/*" in done.stderr
    assert "has this table already" in lanecheck("expect", golden, "--into", file).stderr
    (copy,) = file.parent.glob("earlier/*/*")
    assert copy.read_bytes() == old
    assert str(copy) in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        'expect.gpus = 9\nrun.after = "reboot"\nexpect.waivers = [{code = "no_gpu", reason = "für uns"}]',
        '[expect.ceilings]\n"cpu.*" = 1\n[run]\nafter = "reboot"\n'
        '[ "expect" ]\nwaivers = [{code = "no_gpu", reason = "für uns"}]',
        '[[expect.waivers]]\ncode = "no_gpu"\nreason = "für uns"\n[run]\nafter = "reboot"',
    ],
)
def test_the_table_is_found_however_toml_spells_it(lanecheck, golden, table, file, text):
    file.write_text(text)
    assert lanecheck("expect", golden, "--into", file).returncode == 0

    settings = tomllib.loads(file.read_text())
    (waiver,) = settings["expect"].pop("waivers")
    assert (waiver["code"], waiver["reason"]) == ("no_gpu", "für uns")
    assert settings == tomllib.loads(table) | {"run": {"after": "reboot"}}


def test_the_shipped_file_takes_a_table_and_a_clash_of_profiles_is_named(lanecheck, golden, repo, file):
    shipped = (repo / "configs/lanecheck.toml").read_text()
    file.write_text(shipped)
    done = lanecheck("expect", golden, "--into", file)

    assert "expect.profile is quick, so a run of this file's profile, standard, is INCOMPLETE" in done.stderr
    assert file.read_text().startswith(shipped[: shipped.index("\n[expect]\n")])
    assert lanecheck("judge", golden, "--config", file, "--strict").returncode == 0


def test_a_link_and_the_permissions_stay(lanecheck, golden, table, file, tmp_path):
    file.write_text(OLD)
    file.chmod(0o640)
    (tmp_path / "link").symlink_to(file)
    lanecheck("expect", golden, "--into", tmp_path / "link")

    assert file.read_text() == table
    for path in (file, tmp_path / "earlier/settings/lanecheck.toml"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o640


@pytest.mark.parametrize("text", ["[run]\nprofil = 1\n", '{"schema_version": 1}', "[expect\n"])
def test_a_file_with_a_mistake_is_left_alone(lanecheck, golden, file, text):
    file.write_text(text)
    done = lanecheck("expect", golden, "--into", file)
    assert done.returncode == 2
    assert "lanecheck.toml, line" in done.stderr
    assert list(file.parent.iterdir()) == [file]
    assert file.read_text() == text


def test_a_failed_write_leaves_the_file_as_it_was(lanecheck, golden, file):
    def allow_only_small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = lanecheck("expect", golden, "--into", file, preexec_fn=allow_only_small_files)
    assert done.returncode == 2
    assert f"cannot write {file}" in done.stderr
    assert file.read_text() == BEFORE + OLD + AFTER
