# SPDX-License-Identifier: GPL-2.0-or-later
"""Bash completion, called as bash calls it."""

import subprocess

import pytest

DRIVER = """
source "$1"; shift
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_resplan
for word in "${COMPREPLY[@]}"; do echo "$word"; done
"""


@pytest.fixture
def complete(resplan, repo_root):
    def run(*words):
        result = subprocess.run(
            ["bash", "-c", DRIVER, "bash", repo_root / "etc/bash-completion/resplan",
             resplan.binary, *words],
            env=resplan.env, cwd=resplan.folder, capture_output=True, text=True, check=True)
        assert result.stderr == ""
        return sorted(result.stdout.splitlines())

    return run


@pytest.mark.parametrize("words, offered", [
    (["ta"], ["table", "tasks one.sh"]),
    (["--mem-p"], ["--mem-per-cpu", "--mem-per-gpu"]),
    (["-n1", "--stri"], ["--strict"]),
    (["table", "--"], ["--help", "--json", "--policy"]),
    (["s"], ["salloc", "sbatch", "shares", "srun", "status"]),
    (["f"], ["fix", "form"]),
    (["w"], ["why", "words"]),
    (["li"], ["limits"]),
    (["--of"], ["--offline"]),
    (["--liv"], ["--live"]),
    (["fix", "--"], ["--from", "--headroom", "--help", "--interval", "--job", "--json", "--offline",
                     "--policy", "--write"]),
    (["sbatch", "--ar"], ["--array"]),
    (["srun", "--ar"], []),
    (["srun", "--pt"], ["--pty"]),
    (["srun", "--of"], ["--offline"]),
    (["salloc", "--no-s"], ["--no-shell"]),
    (["salloc", "-p", "gpu_w"], ["gpu_windfall"]),
    (["-M", ""], ["all", "elgato", "ocelote", "puma"]),
    (["--clusters", "=", "puma,o"], ["puma,ocelote"]),
    (["-p", "gpu_w"], ["gpu_windfall"]),
    (["-M", "elgato", "--partition", "="], ["high_priority", "standard", "windfall"]),
    (["form", "cores", "=", "2", "me"], ["mem_per_core=", "memory="]),
    (["form", "queue", "=", "wi"], ["windfall"]),
    (["form", "cores", "="], []),
    (["shares", "--part", ""], ["sacctmgr", "slurm.conf"]),
    (["-C", ""], ["hi_mem"]),
    (["--policy", "absent.yaml", "-p", ""], []),
])
def test_it_offers(resplan, complete, words, offered):
    resplan.write("tasks one.sh", "")
    assert complete(*words) == offered


def test_every_option_that_it_offers_is_known(resplan, complete):
    options = set(complete("--")) - {"--help", "--usage", "--version"}
    assert len(options) > 80
    for option in options:
        assert '"unknown_option"' not in resplan(["--json", option]).stdout, option
    assert '"unknown_option"' in resplan("--json --bogus").stdout
