# SPDX-License-Identifier: GPL-2.0-or-later
"""What make builds, installs and removes. Everything is installed under a temporary DESTDIR."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from cluster import BUILD, ROOT, Cluster, clean_environment, run_job

PLUGIN = "job_submit_resplan.so"
SLURM_PREFIX = os.environ.get("SLURM_PREFIX", "")


def run(*argv, check=True):
    env = {**clean_environment(), "SLURM_PREFIX": SLURM_PREFIX}
    result = subprocess.run(argv, cwd=ROOT, env=env, capture_output=True, text=True)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


def make(*goals, check=True, **variables):
    variables = {"BUILD": os.path.relpath(BUILD, ROOT), **variables}
    return run("make", *goals, *(f"{key}={value}" for key, value in variables.items()), check=check)


def files_under(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def plugin_dir():
    """Slurm's plugin folder, without the leading slash."""
    return run("scripts/slurm-plugin-dir").stdout.strip().lstrip("/")


@pytest.fixture
def other_slurm(tmp_path):
    """A prefix with a copy of Slurm's headers and a plugin folder."""
    prefix = tmp_path / "slurm"
    slurmctld = Path(shutil.which("slurmctld", path=clean_environment()["PATH"]))
    shutil.copytree(slurmctld.resolve().parents[1] / "include/slurm", prefix / "include/slurm")
    (prefix / "lib64/slurm").mkdir(parents=True)
    (prefix / "lib64/slurm/select_cons_tres.so").touch()
    return prefix


def test_the_installed_files_do_the_main_job(tmp_path, plugin_dir):
    stage = tmp_path / "a stage"
    make("install", DESTDIR=stage, PREFIX="/opt/site")
    with Cluster(nodes={"standard": 1, "high_memory": 0, "gpu": 0},
                 plugin_dirs=[shutil.copytree(stage / plugin_dir, tmp_path / "plugins")]) as puma:
        maps = Path(f"/proc/{puma.pids['slurmctld']}/maps").read_text()
        preview = puma.output([stage / "opt/site/bin/resplan", "-n1", "--mem=50G"])
        grant = run_job(puma, "-n1 --mem=50G")
    assert str(tmp_path / "plugins" / PLUGIN) in maps
    assert "10 CPUs" in preview
    assert grant.cpus == 10


def test_uninstall_removes_all_of_ours_and_neither_touches_a_policy(tmp_path, plugin_dir):
    policies = {tmp_path / folder / "resplan.yaml"
                for folder in ("etc", "etc/slurm", "usr/local/etc")}
    for policy in policies:
        policy.parent.mkdir(parents=True, exist_ok=True)
        policy.write_text("the site's own")
    make("install", DESTDIR=tmp_path)
    assert files_under(tmp_path) >= {
        tmp_path / "usr/local/bin/resplan", tmp_path / plugin_dir / PLUGIN,
        tmp_path / "usr/local/share/resplan/examples/resplan.yaml",
        tmp_path / "usr/local/share/man/man5/resplan.yaml.5",
        tmp_path / "usr/local/share/man/man8/job_submit_resplan.8"}
    make("uninstall", DESTDIR=tmp_path)
    assert files_under(tmp_path) == policies
    assert {policy.read_text() for policy in policies} == {"the site's own"}


def test_installing_again_does_not_write_into_a_plugin_that_is_in_use(tmp_path):
    make("install-plugin", DESTDIR=tmp_path, PLUGIN_DIR="/plugins")
    with open(tmp_path / "plugins" / PLUGIN) as in_use:
        make("install-plugin", DESTDIR=tmp_path, PLUGIN_DIR="/plugins")
        assert os.fstat(in_use.fileno()).st_nlink == 0


def test_slurm_prefix_finds_the_plugin_folder(other_slurm):
    found = run("env", f"SLURM_PREFIX={other_slurm}", "scripts/slurm-plugin-dir")
    assert found.stdout == f"{other_slurm}/lib64/slurm\n"


def test_without_headers_make_builds_the_cli_and_says_why_not_the_plugin(tmp_path):
    result = make("install", SLURM_PREFIX=tmp_path / "absent", DESTDIR=tmp_path)
    assert "The plugin is not built" in result.stdout and "SLURM_PREFIX" in result.stdout
    assert (tmp_path / "usr/local/bin/resplan").exists()
    assert not list(tmp_path.rglob(PLUGIN))
    assert "The plugin is not built" in make(SLURM_PREFIX=tmp_path / "absent").stdout


def test_without_scdoc_the_rest_is_installed(tmp_path):
    result = make("all", "install", SCDOC="absent-scdoc", DESTDIR=tmp_path)
    assert "install scdoc" in result.stdout
    assert (tmp_path / "usr/local/bin/resplan").exists()
    assert not (tmp_path / "usr/local/share/man").exists()


def test_the_version_that_packages_are_tied_to_is_slurms_own():
    assert run("scripts/slurm-version").stdout.split() == run("slurmd", "-V").stdout.split()[-1:]


def test_asking_for_the_plugin_without_headers_fails(tmp_path):
    result = make("install-plugin", SLURM_PREFIX=tmp_path, DESTDIR=tmp_path, check=False)
    assert result.returncode != 0 and "The plugin is not built" in result.stderr


def test_an_upgrade_of_slurm_rebuilds_although_its_headers_look_old(tmp_path, other_slurm):
    source = min((ROOT / "src/job_submit").glob("*.c")).relative_to(ROOT)
    target = tmp_path / "build/obj" / source.with_suffix(".o")

    def compiles():
        return str(source) in make(target, BUILD=tmp_path / "build", CFLAGS="-O0",
                                   SLURM_PREFIX=other_slurm).stdout

    assert compiles()
    assert not compiles()
    header = other_slurm / "include/slurm/slurm_version.h"
    header.write_text(re.sub(r"(define SLURM_VERSION_NUMBER 0x\w{4})\w\w", r"\g<1>ff",
                             header.read_text()))
    os.utime(header, (0, 0))
    assert compiles()


def test_the_plugin_exports_only_what_slurm_looks_up():
    exported = set(run("nm", "--dynamic", "--defined-only", "--format=just-symbols",
                       BUILD / PLUGIN).stdout.split())
    assert exported - {"init", "fini"} == {
        "plugin_name", "plugin_type", "plugin_version", "job_submit", "job_modify"}


@pytest.mark.parametrize("name, libraries", [
    (PLUGIN, {"libyaml"}),
    ("resplan", {"libyaml", "libjansson"}),
])
def test_binaries_link_little_and_are_hardened(name, libraries):
    elf = run("readelf", "--wide", "--dynamic", "--segments", "--dyn-syms", BUILD / name).stdout
    needed = set(re.findall(r"NEEDED.*\[(lib[a-z]+)", elf))
    assert needed - {"libc", "libpthread", "libdl"} == libraries
    assert "BIND_NOW" in elf and "GNU_RELRO" in elf and "__stack_chk_fail" in elf
    assert re.search(r"GNU_STACK.* RW ", elf)


def test_a_misspelt_group_of_packages_is_an_error():
    result = run("scripts/packages", "missing", "build", "biuld", check=False)
    assert result.returncode == 2 and "no group biuld" in result.stderr


@pytest.mark.parametrize("arguments, groups", [
    (["demo"], "build cluster"),
    (["-j2", "test"], "browser build cluster live ondemand test"),
    (["lint"], "build lint lint-ondemand test"),
    ([], None),
    (["install"], None),
    (["--dry-run", "test"], None),
])
def test_only_some_goals_install_packages_and_they_do_so_first(tmp_path, arguments, groups):
    # This installer finds something missing, then records the request and fails.
    installer, request = tmp_path / "installer", tmp_path / "request"
    installer.write_text(f'[ "$1" = missing ] && echo gcc || {{ echo "$*" >{request}; false; }}')
    result = make(*arguments, PACKAGES=f"sh {installer}", DESTDIR=tmp_path, check=False)
    if groups:
        assert request.read_text() == f"install {groups}\n"
        assert result.returncode != 0 and result.stdout == ""
    else:
        assert result.returncode == 0 and not request.exists()
