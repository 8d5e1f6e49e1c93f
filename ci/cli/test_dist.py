"""The tarball and the .deb, unpacked and run outside the checkout."""

import gzip
import os
import re
import shutil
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


@pytest.mark.parametrize(("status", "drained"), [(0, False), (1, True), (3, False)])
def test_the_slurm_example_drains_a_node_only_for_fail(tree, tmp_path, status, drained):
    """Against stand-ins for Slurm's commands, whose sbatch runs the job at once."""
    stand_ins = {
        "squeue": "",
        "sbatch": 'while [[ $1 == --* ]]; do shift; done; SLURM_JOB_ID=7 "$@"',
        "scontrol": 'echo "$@"',
        "lanecheck": f"exit {status}",
    }
    for name, body in stand_ins.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{body}\n")
        (tmp_path / name).chmod(0o755)
    script = shutil.copy(tree / "share/doc/lanecheck/configs/cluster/slurm-health-check.sh", tmp_path)
    env = {"PATH": f"{tmp_path}:/usr/bin:/bin", "SLURMD_NODENAME": "n1", "LANECHECK_REPORTS": str(tmp_path)}
    done = subprocess.run([script], env=env, capture_output=True, text=True, check=False)
    assert done.returncode == status
    assert ("NodeName=n1 State=DRAIN" in done.stdout) == drained
