# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan reads a submission as the real sbatch does.

A Lua plugin records what reaches the controller. sbatch has accepted an input if anything does.
RESPLAN_READING_DRAWS and RESPLAN_READING_SEED make a longer or a different run.
"""

import itertools
import json
import os
import random
import re
import shlex
from dataclasses import dataclass, field

import pytest
from recorder import as_request, recorder, send  # noqa: F401

from cluster import RESPLAN

DRAWS = int(os.environ.get("RESPLAN_READING_DRAWS", "250"))
SEED = int(os.environ.get("RESPLAN_READING_SEED", "1"))


@dataclass
class Input:
    script: str = ""
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)


def case(lines="", args="", **env):
    return Input(f"#!/bin/sh\n{lines}\ntrue\n", shlex.split(args), env)


def left_to_the_planner(name, read, given):
    """Whether sbatch may derive a count that resplan's planner derives instead."""
    words = " ".join([given.script, *given.args, *given.env]).lower()
    if name == "max_nodes" and re.search(r"--gpus=|--gpus |-g|sbatch_gpus", words):
        return True
    if name == "min_nodes" and re.search("gpus|-g", words) and re.search("per.node|gres", words):
        return True
    derivable = name in ("ntasks", "min_nodes", "max_nodes", "ntasks_per_node")
    return derivable and read[name] is None and bool(
        read["ntasks_per_node"] or re.search("gpu|-g|-m |-c|cpus-per", words))


def refused_by_22_05_alone(read, complaint):
    """It takes --ntasks-per-node alone for the total, and holds --gpus to that."""
    return (read and read["ntasks_per_node"] and not read["ntasks"] and not read["min_nodes"]
            and "differ from -n/--ntasks" in complaint)


def disagreements(cluster, given, client="sbatch"):
    (cluster.work_dir / "job.sh").write_bytes(given.script.encode())
    args = [*given.args, "job.sh"] if given.script else given.args
    result, records = send(cluster, [client, *args], given.env)
    sent = [as_request(record) for record in records]
    answer = json.loads(cluster.run([RESPLAN, client, "--json", *args], env=given.env).stdout)

    if cluster.release < (24, 11) and refused_by_22_05_alone(answer["request"], result.stderr):
        return []
    if (answer["status"] == "invalid") != (not sent):
        notes = [note["text"] for note in answer["notes"] if note["level"] == "error"]
        return [f"{given}: {client} says {result.stderr!r}, resplan says {notes}"]
    if not sent:
        return []
    components = [part["request"] for part in answer.get("components", [answer])]
    if len(sent) != len(components):
        return [f"{given}: {client} sends {len(sent)} components, resplan reads {len(components)}"]
    if cluster.release[:2] == (23, 2):  # it leaves this product to the controller
        for request, read in zip(sent, components):
            product = (request["min_nodes"] or 0) * (request["ntasks_per_node"] or 0)
            if request["ntasks"] is None and read["ntasks"] == product:
                request["ntasks"] = product
    return [f"{given}: {name} is {value!r} for {client} and {read[name]!r} for resplan"
            for request, read in zip(sent, components) for name, value in request.items()
            if read[name] != value and not left_to_the_planner(name, read, given)]


CASES = {
    "a value on the next line": case("#SBATCH --mem\n#SBATCH 3G"),
    "an option swallowed as a value": case("#SBATCH --job-name\n#SBATCH --mem=3G"),
    "an empty word ends the line": case('#SBATCH -n2 "" -c3'),
    "a hash inside a word": case("#SBATCH -p a#b -n3"),
    "quotes and escapes": case("#SBATCH -p 'a b'\"#c\"\\#d"),
    "an open quote": case("#SBATCH -J it's"),
    "a word that starts with a colon": case("#SBATCH -J :x"),
    "the old marker": case("#SLURM -n3"),
    "no space after the marker": case("#SBATCH-n3"),
    "two dashes at the end": case("#SBATCH -n3 --"),
    "two dashes in the middle": case("#SBATCH -- -n3"),
    "grouped short options": case("#SBATCH -HOn3"),
    "one dash before a long name": case("#SBATCH -partition=x"),
    "--wrap in a script": case("#SBATCH --wrap=x -n2"),
    "--help in a script": case("#SBATCH --help -n2"),
    "directives in --wrap": Input(args=["--wrap", "#SBATCH -n3"]),
    "a script after --wrap": case(args="--wrap true"),
    "a byte order mark": Input("\ufeff#!/bin/sh\n"),
    "DOS line ends after the commands": case("true\r"),
    "a lone carriage return": case("#SBATCH -n2\r-c3"),
    "two kinds of memory": case("#SBATCH --mem=1G", "--mem-per-cpu=1G"),
    "a typed memory beats a variable": case("#SBATCH --mem-per-cpu=1G", SBATCH_MEM_PER_NODE="2G"),
    "two memory variables": case(SBATCH_MEM_PER_NODE="2G", SBATCH_MEM_PER_CPU="1G"),
    "a variable hides the script's memory": case(
        "#SBATCH --mem=1G", "--mem-per-cpu=1G", SBATCH_MEM_PER_NODE="2G"),
    "an empty SBATCH_EXCLUSIVE": case(SBATCH_EXCLUSIVE=""),
    "SBATCH_EXCLUSIVE=1": case(SBATCH_EXCLUSIVE="1"),
    "-s beats SBATCH_EXCLUSIVE": case(args="-s", SBATCH_EXCLUSIVE=""),
    "a hint counts tasks": case(args="-N3 --hint=nomultithread"),
    "a bad hint that is overridden": case("#SBATCH --hint=x", "--threads-per-core=2"),
    "-B counts tasks": case(args="-B 2:3"),
    "a file of nodes": case(args="-F hosts --threads-per-core=1"),
    "a missing file of nodes": case(args="-F absent"),
    "a malformed list of nodes": case(args="-w n[2-1]"),
    "arbitrary order without nodes": case(args="-m arbitrary"),
    "planes too large": case(args="-N3 -n4 -m plane=2"),
    "fewer GPUs than nodes": case(args="-N3 --gpus=2"),
    "GPUs a task without tasks": case(args="--gpus-per-task=1"),
    "GPUs a socket without sockets": case(args="--gpus-per-socket=1"),
    "GPUs that do not divide": case(args="--gpus=3 --gpus-per-node=2"),
    "GPUs and tasks that differ": case(args="--gpus=4 --gpus-per-task=2 -n3"),
    "tasks that GPUs imply": case(args="--gpus=4 --gpus-per-task=1 --ntasks-per-node=1"),
    "tasks a GPU alone": case(args="--ntasks-per-gpu=2"),
    "CPUs for both tasks and GPUs": case(args="--gpus=1 -c2 --cpus-per-gpu=2"),
    "memory a GPU without GPUs": case(args="--mem-per-gpu=1G"),
    "CPUs a GPU without GPUs": case(args="--cpus-per-gpu=2"),
    "more tasks than threads": case(args="--ntasks-per-core=2 --threads-per-core=1"),
    "arbitrary order with a node count": case(args="-m arbitrary -w n1,n2 -N2"),
    "sharing and exclusive": case(args="-s --exclusive"),
    "GPUs a task beside tasks a node": case(args="--gpus-per-task=1 --ntasks-per-node=2"),
    "GPUs for a node twice": case(args="--gres=gpu:1 --gpus-per-node=1"),
    "a value for --get-user-env": case(args="--get-user-env=10"),
    "a hint beside cores": case(args="-N2 --hint=compute_bound --cores-per-socket=2"),
    "a hint of threads beside cores": case(args="-N2 --hint=nomultithread --cores-per-socket=2"),
    "a variable's hint beside cores": case(args="-N2 --cores-per-socket=2",
                                           SBATCH_HINT="nomultithread"),
    "a hint beside sockets": case(args="-N2 --hint=memory_bound --sockets-per-node=2"),
    "#PBS beats #SBATCH": case("#PBS -l mem=2gb\n#SBATCH --mem=1G"),
    "#PBS after commands": case("true\n" * 100 + "#PBS -l nodes=2:ppn=3"),
    "#PBS too far after commands": case("true\n" * 101 + "#PBS -l nodes=2:ppn=3"),
    "#PBS chunks": case("#PBS -l select=2:ncpus=8:mpiprocs=2:mem=4gb"),
    "#PBS features": case("#SBATCH -C a\n#PBS -l proc=b,mem=1gb,walltime=5:00"),
    "#BSUB turns #PBS off": case("#BSUB -n 2,4 -M 2048 -W 1:30 -x\n#PBS -Z"),
    "--ignore-pbs in the script": case("#SBATCH --ignore-pbs\n#PBS -q a"),
    "--ignore-pbs in a variable": case("#PBS -q a", SBATCH_IGNORE_PBS="1"),
    "--ignore-pbs on the command line": case("#PBS -q a", "--ignore-pbs"),
    "components in a script": case(
        "#SBATCH -H --comment=whole -n2 -t5 --mem=1G -c2\n#SBATCH hetjob\n#SBATCH -n3"),
    "components on the command line": case(
        "#SBATCH -c2", "-H --comment=whole -n2 : -n3 --mem-per-cpu=1G"),
    "a later part reaches back": case(args="-H --comment=whole -n1 : -n2 --mem=1G -t7"),
    "a later part yields to a typed memory": case(
        args="-H --comment=whole --mem-per-cpu=2G : -n2 --mem=1G"),
    "the last part goes on": case("#SBATCH -n1\n#SBATCH packjob -c3\n#SBATCH -n2",
                                  "-H --comment=whole -c2"),
    "--mem carries over into a conflict": case(
        "#SBATCH -H --comment=whole --mem=1G\n#SBATCH hetjob\n#SBATCH --mem-per-cpu=1G"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_corner_is_read_alike(recorder, name):  # noqa: F811
    assert disagreements(recorder, CASES[name]) == []


def test_a_segment_must_divide_the_nodes(recorder):  # noqa: F811
    for args in ["-N3 --segment=2", "-N4 --segment=2"] * (recorder.release >= (24, 5)):
        assert disagreements(recorder, case(args=args)) == []
    assert recorder.resplan("-N4 --segment=2")["status"] == "planned"


@pytest.mark.parametrize("client", ["sbatch", "salloc", "srun"])
def test_named_nodes_are_counted_alike(recorder, client):  # noqa: F811
    combinations = itertools.product(["-w n1", "-w n[1-3]", "-w n1,n2,n1", "-F hosts"],
                                     ["", "-N1", "-N2", "-N4", "-N1-2", "-N2-4"],
                                     ["", "-n1", "-n2", "-n5"])
    inputs = [case(args=" ".join(words)) for words in combinations]
    found = [text for given in inputs for text in disagreements(recorder, given, client)]
    assert not found, "\n".join(found)


COUNTS = "1 2 3 4 6 8 +2 02", "0 -1 2.0 2x x $N"
SIZES = "0 16 4000 4G 4gb 1T 1500K 512MB", "2.5G 4GiB G -1 4B"

# An option's spellings, its variable, and values that are sound and faulty.
OPTIONS = [
    ("--ntasks -n", None, *COUNTS),
    ("--cpus-per-task -c --cpus-per-t", None, *COUNTS),
    ("--ntasks-per-node --tasks-per-node --ntasks-per-n", None, *COUNTS),
    ("--nodes -N", None, "1 2 3 2-4 1-1 1k", "4-2 x 1-x 1.5"),
    ("--mem", "SBATCH_MEM_PER_NODE", *SIZES),
    ("--mem-per-cpu --mem-per-c", "SBATCH_MEM_PER_CPU", *SIZES),
    ("--tmp", None, *SIZES),
    ("--time -t", "SBATCH_TIMELIMIT",
     "5 5:01 1:2:3 1- 1-2 1-2:3 1-2:3:4 0 -1 infinite 100:00:00", "1h 1:2:3:4 1: 1:2-3 1-:2 :5"),
    ("--partition -p --part", "SBATCH_PARTITION", "standard windfall a,b", "=a"),
    ("--constraint -C", "SBATCH_CONSTRAINT", "a a&b [a|b]", "“a”"),
    ("--exclusive=", "SBATCH_EXCLUSIVE", "user mcs Exclusive oversubscribe", "yes"),
    ("--hint", "SBATCH_HINT", "nomultithread multithread compute_bound memory_bound", "none"),
    ("--extra-node-info -B", None, "2 2:3 *:2 1:1:1 2-4:*", "x 2:x"),
    ("--sockets-per-node", None, *COUNTS),
    ("--cores-per-socket --cores", None, *COUNTS),
    ("--threads-per-core", "SBATCH_THREADS_PER_CORE", "1 2", "0"),
    ("--gres", "SBATCH_GRES", "gpu gpu:1 gpu:2 none", "gpu:a:b:c"),
    ("--gpus -G", "SBATCH_GPUS", "1 2 4", "a:b:c"),
    ("--gpus-per-node", "SBATCH_GPUS_PER_NODE", "1 2 4", "a:b:c"),
    ("--gpus-per-task", None, "1 2", "3"),
    ("--mail-type", None, "ALL begin,end end,x NONE", "x"),
    ("--begin -b", None, "now now+1hour 16:00 4:00pm noon 2037-01-20T12:30 01/20 tomorrow",
     "soon 25:00 now+1h 2037-13-01 13:00pm"),
    ("--signal", "SBATCH_SIGNAL", "USR1 B:SIGTERM@60 10@5 RB:int", "USR3 USR1@x 0"),
    ("--distribution -m", "SBATCH_DISTRIBUTION", "block cyclic:fcyclic *:*:block,Pack nopack",
     "fcyclic block,x plane x"),
    ("--open-mode", "SBATCH_OPEN_MODE", "append t", "x"),
    ("--mem-bind", None, "local v,none map_mem:0,1", "x map_mem"),
    ("--gpu-bind", None, "closest verbose,single:1 map_gpu:0,1", "x"),
    ("--profile", None, "all task,energy", "x"),
    ("--acctg-freq", None, "task=5 30", "x"),
    ("--nice=", None, "5 x", "99999999999"),
    ("--kill-on-invalid-dep", None, "yes No", "1"),
    ("--job-name -J --job", "SBATCH_JOB_NAME", "a a.b", "a#b"),
]
FLAGS = ["--exclusive", "--exclus", "-O", "-s", "-H", "--requeue", "-k", "--contiguous"]
STRAYS = ["--memory=1G", "--no", "--hold=1", "word", "–n2", "--mem", "-Z", "--Nodes=1", "-"]
FOREIGN = ["#PBS -l nodes=2:ppn=4", "#PBS -l mem=3gb,walltime=1:00:00", "#PBS -q batch",
           "#PBS -l select=2:ncpus=4:mpiprocs=2", "#PBS -l pmem=1gb", "#PBS -m abe", "#PBS -m x",
           "#PBS -V -j oe", "#PBS -l ncpus=4,mem=1gb", "#BSUB -n 4", "#BSUB -R span", "#BSUB -W 90"]
MARKERS = ["#SBATCH "] * 12 + ["#SBATCH\t", " #SBATCH ", "# SBATCH ", "##SBATCH ", "#sbatch "]


def draw_words(chance, spellings, value):
    spelling = chance.choice(spellings.split())
    if spelling.endswith("="):
        return [spelling + value]
    joint = "=" if spelling.startswith("--") else ""
    return chance.choice([[spelling, value], [spelling + joint + value]])


def draw_input(chance):
    given = Input()
    lines = ["#!/bin/sh"]
    for _ in range(chance.randint(1, 6)):
        spellings, variable, sound, faulty = chance.choice(chance.choice([OPTIONS, OPTIONS[:10]]))
        value = chance.choice((faulty if chance.random() < 0.08 else sound).split())
        words = chance.choices([draw_words(chance, spellings, value), [chance.choice(FLAGS)],
                                [chance.choice(STRAYS)]], [30, 4, 1])[0]
        place = chance.random()
        if place < 0.1 and variable:
            given.env[variable] = value
        elif place < 0.3:
            given.args += words
        elif place < 0.4:
            lines.append(chance.choice([*FOREIGN, "", "# a comment", "true"]))
        else:
            quote = chance.choice(["", "", "", "'", '"'])
            lines.append(chance.choice(MARKERS) + " ".join(quote + word + quote for word in words)
                         + chance.choice(["", "", " ", "  # why"]))
    given.script = "\n".join([*lines, "true", ""])
    return given


def test_drawn_submissions_are_read_alike(recorder):  # noqa: F811
    chance = random.Random(SEED)
    found = [text for _ in range(DRAWS) for text in disagreements(recorder, draw_input(chance))]
    assert not found, "\n".join(found)
