# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan srun and resplan salloc read a line as the real commands do, and say what it gets."""

import json
import random
import re
import shlex

import pytest
from recorder import recorder, send  # noqa: F401
from steps import read_job
from test_sbatch_reading import (DRAWS, FLAGS, OPTIONS, SEED, STRAYS, Input, disagreements,
                                 draw_words)

from cluster import RESPLAN

CLIENTS = ["srun", "salloc"]
SHOW_JOB = ["sh", "-c",
            '[ "${SLURM_PROCID:-0}" != 0 ] || scontrol --details show job $SLURM_JOB_ID']


def line(args, **env):
    return Input(args=shlex.split(args), env=env)


CASES = {
    "nothing": line("true"),
    "the command's own options": line("-n2 true --mem=x -n3"),
    "a command that is no file": line("-n2 -- absent"),
    "an option of sbatch's": line("--array=1-2 true"),
    "--wrap": line("--wrap=true"),
    "an option of srun's": line("--pty true"),
    "an option of salloc's": line("--no-bell true"),
    "-W with a value": line("-W 5 -n2 true"),
    "-I with a value": line("-I5 -n2 true"),
    "grouped letters": line("-lun3 true"),
    "an abbreviation": line("--exa -n2 true"),
    "--pty with a file": line("--pty -o out true"),
    "--exact with --whole": line("--exact --whole true"),
    "--exclusive with --overlap": line("--exclusive --overlap true"),
    "--relative without a job": line("-r1 true"),
    "--cpu-bind displaces a hint": line("--cpu-bind=cores --hint=x true"),
    "a verbose binding does not": line("--cpu-bind=verbose --hint=x true"),
    "tasks a node alone": line("--ntasks-per-node=3 true"),
    "tasks a node on a range": line("-N2-3 --ntasks-per-node=3 true"),
    "tasks a node that do not fit": line("-N2 -n5 --ntasks-per-node=3 true"),
    "a part of a layout": line("-N2 --sockets-per-node=2 true"),
    "a whole layout": line("-N2 -B 2:3:1 true"),
    "more named nodes than tasks": line("-w n[1-3] -n2 true"),
    "a signal for the batch script": line("--signal=B:USR1 true"),
    "-Z without nodes": line("-Z true"),
    "sbatch's variables": line("true", SBATCH_MEM_PER_NODE="2G", SBATCH_PARTITION="a"),
    "srun's variables": line("true", SLURM_MEM_PER_CPU="2G", SLURM_NPROCS="2", SLURM_NTASKS="3",
                             SLURM_JOB_NUM_NODES="2", SLURM_TIMELIMIT="5"),
    "salloc's variables": line("true", SALLOC_MEM_PER_NODE="2G", SALLOC_EXCLUSIVE=""),
    "the variables for CPUs": line("-n1 true", SLURM_CPUS_PER_TASK="2", SRUN_CPUS_PER_TASK="3"),
    "a variable's tasks and typed nodes": line("-N2 --ntasks-per-node=2 true", SLURM_NTASKS="8"),
    "components": line("--comment=whole -n2 -t5 --mem=1G -c2 : --comment=last -n3 true"),
    "a later part does not reach back": line(
        "--comment=whole -n1 : --comment=last -n2 --mem=1G -t7 true"),
    "a command for each component": line("--comment=whole -n2 true -x : --comment=last -n3 true"),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("client", CLIENTS)
def test_a_corner_is_read_alike(recorder, client, name):  # noqa: F811
    assert disagreements(recorder, CASES[name], client) == []


@pytest.mark.parametrize("nodes", ["2", "2-4"])
def test_srun_counts_named_nodes_alike(recorder, nodes):  # noqa: F811
    assert disagreements(recorder, line(f"-w n[1-3] -N{nodes} true"), "srun") == []


def draw_line(chance):
    given = Input()
    for _ in range(chance.randint(1, 5)):
        spellings, variable, sound, faulty = chance.choice(chance.choice([OPTIONS, OPTIONS[:10]]))
        value = chance.choice((faulty if chance.random() < 0.05 else sound).split())
        if variable and value in sound.split() and chance.random() < 0.3:
            given.env[variable.replace("SBATCH", chance.choice(["SLURM", "SALLOC"]))] = value
        else:
            # A word that is no option would be the command.
            strays = [word for word in STRAYS if word.startswith("-") and word != "-"]
            given.args += chance.choices(
                [draw_words(chance, spellings, value), [chance.choice(FLAGS)],
                 [chance.choice(strays)]], [30, 4, 1])[0]
    given.args.append("true")
    return given


@pytest.mark.parametrize("client", CLIENTS)
def test_drawn_lines_are_read_alike(recorder, client):  # noqa: F811
    chance = random.Random(SEED)
    found = [text for _ in range(DRAWS // 2)
             for text in disagreements(recorder, draw_line(chance), client)]
    assert not found, "\n".join(found)


@pytest.mark.parametrize("client", ["sbatch", *CLIENTS])
def test_every_option_in_its_help_is_known(recorder, client):  # noqa: F811
    shown = set(re.findall(r"^ +(?:-\w,? +)?(--[\w-]+)", recorder.output([client, "--help"]), re.M))
    known = set(recorder.output([RESPLAN, "words", "options", client]).split())
    assert len(shown) > 60
    for option in shown - known:  # Slurm's help names a few that it does not take
        assert "unrecognized option" in send(recorder, [client, option, "--absent"])[0].stderr
        assert f"'{option}'" in send(recorder, [client, option, "--absent"])[0].stderr


@pytest.mark.parametrize("args", [
    "--mem=50G", "-n1 -c2 --mem=50G", "-c2 --mem=50G", "-c4 --mem=32G", "-N2 -n4 --mem=50G",
    "--ntasks-per-node=2 -c2 --mem=50G", "-N2 --sockets-per-node=1 -c2 --mem=50G",
    "-n2 -c2 --mem-per-cpu=50G", "-w {nodes} -n1 --mem=20G"])
@pytest.mark.parametrize("client", CLIENTS)
def test_a_job_gets_what_was_previewed(puma, client, args):
    nodes = ",".join(puma.nodes_of("standard")[:2 if client == "srun" else 1])
    argv = [client, *args.format(nodes=nodes).split(), *SHOW_JOB]
    answer, result = puma.resplan(argv), puma.run(argv)
    assert (answer["status"] == "planned") == (result.returncode == 0), result.stderr
    if answer["plan"]:
        assert read_job(puma, result.stdout) == (answer["plan"]["cpus"],
                                                 answer["plan"]["memory_mib"])
    else:
        assert answer["notes"][0]["text"] in " ".join(result.stderr.split())


def test_srun_inside_an_allocation_is_a_step(puma):
    script = f"{RESPLAN} srun --json -n1 true; srun -n1 sh -c 'echo $SLURM_JOB_ID'; " \
             "echo $SLURM_JOB_ID"
    *answer, of_step, of_job = puma.output(["salloc", "-n1", "sh", "-c", script]).splitlines()
    assert of_step == of_job
    assert json.loads("".join(answer))["notes"][0]["code"] == "job_step"
