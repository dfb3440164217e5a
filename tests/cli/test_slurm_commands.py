# SPDX-License-Identifier: GPL-2.0-or-later
"""How Slurm's commands are run and their saved output is read, with a stand-in for scontrol."""

import os

import pytest

from scontrol_text import nodes

NODE = nodes("n", 1, "standard")[0]


@pytest.fixture
def with_scontrol(resplan):
    """The variables under which `script` is scontrol."""
    def install(script):
        resplan.write("bin/scontrol", f"#!/bin/sh\nPATH={os.defpath}\n{script}\n").chmod(0o755)
        return {"PATH": str(resplan.folder / "bin"), "RESPLAN_TIMEOUT": "1",
                "SLURM_CONF": str(resplan.write("slurm.conf", "ClusterName=puma\n"))}

    return install


@pytest.mark.parametrize("script, env, code, words", [
    ("true", {"PATH": "/nowhere"}, "slurm_missing", "not on PATH"),
    ("true", {"SLURM_CONF": "/nowhere"}, "slurm_unreachable", "cannot read /nowhere"),
    ("true", {}, "slurm_failed", "shows no"),
    ("exec sleep 50", {}, "slurm_timeout", "no answer in 1 s"),
    ("exec yes retrying >&2", {}, "slurm_timeout", "retrying"),
    (f"echo {NODE}; echo broken >&2; exit 4", {}, "slurm_failed", "exit status 4: broken"),
    ("kill -9 $$", {}, "slurm_failed", "signal 9"),
])
def test_a_command_that_fails_is_exit_3(resplan, with_scontrol, script, env, code, words):
    note, = resplan.json("pool", 3, env={**with_scontrol(script), **env})["notes"]
    assert note["code"] == code and words in note["text"]


@pytest.mark.parametrize("seconds", ["soon", "0", "5s", "86401"])
@pytest.mark.parametrize("command", ["pool", "status", "init", "why 7", "check --live", "table",
                                     "-n1 --live"])
def test_a_bad_timeout_is_one_error_everywhere(resplan, with_scontrol, command, seconds):
    env = {**with_scontrol("true"), "RESPLAN_TIMEOUT": seconds}
    note, = resplan.json(command, 3, env=env)["notes"]
    assert (note["code"], note["text"]) == ("bad_input", (
        f"RESPLAN_TIMEOUT is '{seconds}'; set it to a number of seconds from 1 to 86400."))


@pytest.mark.parametrize("option, first", [("", "-a"), ("-M puma", "-a"),
                                           ("-M 'El Gato'", "-M elgato -a")])
def test_passes_on_another_cluster_and_no_format(resplan, with_scontrol, option, first):
    env = with_scontrol(f'echo "$* [$SCONTROL_JSON]" >called; echo {NODE}')
    resplan.json(f"pool {option}", env={**env, "SCONTROL_JSON": "1"})
    assert (resplan.folder / "called").read_text() == f"{first} -d -o show nodes []\n"


@pytest.mark.parametrize("text", [
    f"\ufeff{NODE}\r\n", f"$ scontrol show nodes\n\n{NODE}", NODE.replace(" ", "\n   "),
    f"{NODE} Comment=two\nlines State=DOWN\n",
], ids=["BOM and CRLF", "a prompt and no last newline", "without -o", "a comment of two lines"])
def test_saved_output_as_people_save_it(resplan, text):
    assert resplan.json("pool --from -", input=text)["total"]["free_cpus"] == 32


@pytest.mark.parametrize("content, words", [
    (b"", "saved has no nodes. It must hold the output of: scontrol"),
    (NODE.encode("utf-16"), "UTF-16"),
    (f"{NODE}\n{NODE[:25]}".encode(), "was the output cut short?"),
    (f"{NODE}\n{NODE} AllocMem=1e99".encode(), "saved:2: AllocMem is '1e99'"),
    (b"x" * (5 << 20), "longer than 4 MiB"),
    (None, "No such file"),
], ids=["empty", "UTF-16", "cut short", "no number", "endless line", "absent"])
def test_bad_saved_output_names_the_cause(resplan, content, words):
    if content is not None:
        (resplan.folder / "saved").write_bytes(content)
    assert words in resplan.notes("pool --from saved", 3)["bad_input"]["text"]
