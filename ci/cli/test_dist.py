"""The tarball and the .deb, unpacked and run outside the checkout."""

import gzip
import json
import os
import re
import subprocess

import pytest

GLIBC = {"libc", "libm", "libdl", "librt", "libpthread", "ld-linux-x86-64"}


def output(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def flags(text):
    return set(re.findall(r"--[a-z][a-z-]+", text.replace("\\-", "-")))


@pytest.fixture(scope="module")
def packages(repo, program, tmp_path_factory):
    out = tmp_path_factory.mktemp("dist")
    output(repo / "ci/dist/build.sh", out, env={**os.environ, "LANECHECK_BIN": str(program)})
    output("sha256sum", "--check", "SHA256SUMS", cwd=out)
    return out


@pytest.fixture(scope="module")
def tree(packages, tmp_path_factory):
    """The tarball, moved to a folder of another name."""
    folder = tmp_path_factory.mktemp("un packed")
    output("tar", "-xf", *packages.glob("*.tar.gz"), "-C", folder, "--strip-components=1")
    return folder


@pytest.fixture(scope="module")
def commands(lanecheck):
    """Each command's flags, as --help gives them."""
    listing = lanecheck("--help").stdout.lower().split("commands:")[1].split("\n\n")[0]
    names = re.findall(r"^  ([a-z]+) ", listing, re.MULTILINE)
    assert "run" in names
    return {
        name: flags(
            " ".join(re.findall(r"^ {2,6}(?:-\w, ?)?--\S+", lanecheck(name, "--help").stdout, re.MULTILINE))
        )
        for name in names
    }


def test_both_packages_run_with_no_checkout_and_no_environment(packages, tree, tmp_path):
    (deb,) = packages.glob("*.deb")
    output("dpkg-deb", "--extract", deb, tmp_path)
    assert output("diff", "-r", tree, tmp_path / "usr") == ""
    version = output("dpkg-deb", "--field", deb, "Version").strip()
    for prefix in (tree, tmp_path / "usr"):
        program = prefix / "bin/lanecheck"
        assert version in output(program, "--version", env={}, cwd="/")
        settings = prefix / "share/doc/lanecheck/configs/lanecheck.toml"
        assert "cpu.triad/" in output(program, "plan", "--json", "--config", settings, env={}, cwd="/")


@pytest.fixture
def installed_deb(packages, tmp_path):
    """Installed by dpkg into a root of its own, whose only other package stands for the host's glibc."""
    root = tmp_path / "root"
    database = root / "var/lib/dpkg"
    database.mkdir(parents=True)
    (database / "status").write_text(
        "Package: libc6\nStatus: install ok installed\nArchitecture: amd64\nVersion: 2.28\n"
    )
    dpkg = ["dpkg", f"--root={root}", f"--log={tmp_path}/dpkg.log", "--force-not-root"]
    output(*dpkg, "--install", *packages.glob("*.deb"), env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})
    return root / "usr"


@pytest.mark.parametrize("package", ["tree", "installed_deb"])
def test_each_package_tests_this_machine_and_writes_its_report(request, package, tmp_path):
    env = {"PATH": str(request.getfixturevalue(package) / "bin"), "LANECHECK_LOCK": str(tmp_path)}
    command = ["lanecheck", "run", "--profile", "emulator", "--only", "cpu.*", "--out", "report"]
    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode in {0, 3}, done.stdout + done.stderr
    report = json.loads((tmp_path / "report/report.json").read_text())

    assert {result["status"] for result in report["results"]} == {"ok"}
    assert all(result["median"] > 0 for result in report["results"])
    assert done.stdout.splitlines()[-1] == f"LANECHECK VERDICT: {report['verdict']}"
    assert report["verdict"] in (tmp_path / "report/report.html").read_text()


def test_the_program_needs_only_glibc_2_28(repo, tree):
    readelf = output(repo / "ci/setup/toolchain.sh").strip() + "/bin/x86_64-conda-linux-gnu-readelf"
    dynamic = output(readelf, "--dynamic", "--version-info", tree / "bin/lanecheck")
    assert set(re.findall(r"NEEDED.*\[([\w-]+)\.so", dynamic)) <= GLIBC
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", dynamic)) <= 28
    assert not re.search("RPATH|RUNPATH", dynamic)


def test_every_library_has_its_licence(tree):
    doc = tree / "share/doc/lanecheck"
    listed = {line.split()[0] for line in (doc / "copyright").read_text().split("\n\n")[1].splitlines()}
    assert {folder.name for folder in (doc / "licenses").iterdir() if any(folder.iterdir())} == listed


def test_the_man_page_agrees_with_help(tree, commands):
    page = gzip.decompress((tree / "share/man/man1/lanecheck.1.gz").read_bytes()).decode()
    synopses = dict(
        re.findall(r'^\.SY "lanecheck (\w+)"(.*?)(?=^\.SY|^\.YS)', page, re.MULTILINE | re.DOTALL)
    )
    assert {name: flags(text) | {"--help"} for name, text in synopses.items()} == commands
    assert set(re.findall(r"^\.TP\n\.B ([a-z]+)$", page, re.MULTILINE)) == set(commands)
    described = flags(" ".join(re.findall(r"^\.TP\n(.*)", page, re.MULTILINE)))
    assert described == {"--version"}.union(*commands.values())


def test_bash_completion_agrees_with_help(repo, lanecheck, tree, commands):
    def complete(*words):
        script = '. "$0"; COMP_WORDS=(lanecheck "$@"); COMP_CWORD=$#; _lanecheck; echo "${COMPREPLY[@]}"'
        return set(
            output("bash", "-c", script, tree / "share/bash-completion/completions/lanecheck", *words).split()
        )

    assert complete("") == {*commands, "--help", "--version"}
    assert {name: complete(name, "--") for name in commands} == commands
    assert complete("run", "--profile", "") == {file.stem for file in repo.glob("configs/profiles/*.toml")}
    assert complete("render", "r.json", "--format", "=", "h") == {"html"}
    assert complete("judge", "rep") == set()
    assert all(name in lanecheck("render", "--help").stdout for name in complete("render", "--format", ""))


def test_zsh_completion_names_every_command_and_flag(tree, commands):
    script = (tree / "share/zsh/vendor-completions/_lanecheck").read_text()
    assert flags(script) == {"--version"}.union(*commands.values())
    assert set(commands) <= set(re.search(r"compadd -- (.*)", script)[1].split())
