# SPDX-License-Identifier: GPL-2.0-or-later
"""The real sbatch accepts every line that resplan suggests, and what `resplan fix` saves."""

import random
import shlex

import pytest
from test_sbatch_reading import DRAWS, SEED

from suggestions import REACHED, check_script, judging_cluster

SOUND = ["--mem=4G", "--mem-per-cpu=2G", "--time=1:30:00", "--ntasks=4", "--job-name=\"it's a #1\"",
         "--partition=standard", "--exclusive=user", "--mail-type=BEGIN,END", "--requeue", "--hold",
         "--hint=nomultithread", "--output='a b\\\\c'", "--gres=gpu:1", "--nodes=2", "--nice=5"]
FAULTY = ["--memory=2.5G", "--mem=4GiB", "--mem=1,500", "--mem=16", "--mem=0G", "-t 2h", "-n=2",
          "--time=1:02:00:00", "--account=<PI GROUP>", "-n <core count>", "-J 'x", "-J “my job”",
          "--mail-type= BEGIN|END", "--open-mode=append; why", "--cpus-per-node=4", "--res=x",
          "-p=standard", "--hold=yes", "--mem=4G total", "--mem-per-cpu=200G -n20", "-qos=lab"]
SLIPS = [("--", "–"), ("--", "-"), ("--", ""), ("--", "— "), ("=", " = "), ("=", "= "),
         ("=", "\u00a0"), ("=", " "), ("e", ""), ("e", "E"), ("-p", "_p"), ('"', "“"), ("G", " GB")]
MARKERS = ["#SBATCH"] * 8 + [" #SBATCH", "# SBATCH", "#SBACTH", "#BATCH"]
ENDS = ["", "", "", " words", "  # “why”", "\u00a0"]


@pytest.fixture(scope="module")
def judge():
    with judging_cluster() as cluster:
        yield cluster


def script_of(lines):
    return "\n".join(["#!/bin/sh", *lines, "true", ""]).encode()


def draw_line(chance):
    options = chance.sample(SOUND + FAULTY, chance.choice([1, 1, 2]))
    text = " ".join(option.replace(*chance.choice(SLIPS), 1) for option in options)
    return f"{chance.choice(MARKERS)} {text}{chance.choice(ENDS)}"


def test_each_kind_of_suggestion_is_accepted(judge):
    results = [check_script(judge, script_of([f"#SBATCH {text}"])) for text in FAULTY]
    assert [fault for _, _, wrong in results for fault in wrong] == []
    assert sum(count for count, _, _ in results) >= 17


@pytest.mark.parametrize("word", [
    "--memory=2.5G", "–memory=4GiB", "-mem=2.5G", "--walltime=2h", "--jobname=it's", "-p=standard"])
def test_a_suggestion_for_the_command_line_is_accepted(judge, word):
    [fix] = {note["fix"] for note in judge.resplan([word])["notes"] if "source" in note}
    assert REACHED in judge.sbatch(shlex.split(fix)).stderr


def test_drawn_scripts_get_suggestions_that_are_accepted(judge):
    chance = random.Random(SEED)
    scripts = [script_of([draw_line(chance) for _ in range(chance.randint(1, 2))])
               for _ in range(DRAWS // 2)]
    results = [check_script(judge, script) for script in scripts]
    found = [f"{script.decode()}{wrong}"
             for script, (_, _, wrong) in zip(scripts, results) if wrong]
    assert not found, "\n".join(found)
    assert sum(written for _, written, _ in results) > len(scripts) / 5
