# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan fix --job under the shipped policy. Unless it says otherwise, the job held 20 CPUs and
100G for an hour, and used one CPU and 10G."""

import json
import subprocess

import pytest

from history.records import notes, sacct
from history.reviewed import job, step

ROOMY = [job(), step(10)]
KILLED = [job(1, 5, state="OUT_OF_MEMORY"), step(5)]
GPUS = [job(Partition="gpu_standard", AllocTRES="cpu=20,gres/gpu=2,mem=100G,node=1"), step(10)]


def script(header):
    lines = [f"#SBATCH {line}" if line.startswith("-") else line for line in header.split("|")]
    return "\n".join(["#!/bin/sh", *lines, "", "# the work", "./work --mem=1G\n"])


def fix(resplan, header, records, args="", name="job.sh"):
    path = resplan.write(name, script(header))
    return path, resplan(f"fix --job 7 {path} --from - {args}", input=sacct(*records))


CHANGES = {
    "in place, as spelled": (
        ROOMY, "-J x -c 20|--mem=100G  # big|-n1", "-J x -c 3|--mem=15G  # big|-n1"),
    "killed": (KILLED, "--ntasks=1|--mem=5G|-o x", "--ntasks=1|--mem=10G|-o x|--cpus-per-task=2"),
    "no directive": (KILLED, "# none", "--cpus-per-task=2|--mem=10G|# none"),
    "memory by the CPU": (ROOMY, "--mem-per-cpu=1G|-c20|--mem-per-cpu=5G", "-c3|--mem=15G"),
    "GPU lines stay": (
        GPUS, "-N1 -n2 -c10|--gpus-per-task=volta:1|--mem=100G",
        "-N1 -n2 -c2|--gpus-per-task=volta:1|--mem=20G"),
    "tasks are kept to their node": (
        ROOMY, "-n4 -c5 --mem-per-cpu=5G", "-n4 -c1 --mem=20G|--nodes=1"),
    "whole nodes": (
        [job(94, 470, ReqTRES="cpu=1,node=1"), step(10)], "-n1|--exclusive # fast|--mem=0",
        "-n1|# fast|--mem=15G|--cpus-per-task=3"),
    "off the high-memory nodes": (
        [job(4, 128, Partition="himem_standard"), step(8)],
        "-p himem_standard|-c4|--mem=128G", "-p standard|-c2|--mem=10G"),
    "a shorter time": ([job(1, 5, Timelimit="1-00:00:00"), step(1)],
                       "--mem=5120|-t 24:00:00", "--mem=5120|-t 1:35:00"),
    "a longer time": ([job(1, 5, state="TIMEOUT", Timelimit="01:00:00"), step(1)],
                      "--mem=5G|-t 60", "--mem=5G|-t 2:00:00"),
    "among other letters": (ROOMY, "-Hc20|--mem=100G", "-Hc20|--mem=15G|--cpus-per-task=3"),
}


@pytest.mark.parametrize("records, before, after", CHANGES.values(), ids=CHANGES)
def test_only_what_the_advice_changes_is_changed(resplan, records, before, after):
    path, shown = fix(resplan, before, records)
    assert (shown.returncode, path.read_text()) == (0, script(before)), shown.stderr
    subprocess.run(["patch", "--fuzz=0", path], input=shown.stdout, text=True, check=True)
    assert path.read_text() == script(after)
    assert not {"-./work --mem=1G", "-# the work"} & set(shown.stdout.splitlines())

    path, written = fix(resplan, before, records, "--write --json")
    assert json.loads(written.stdout)["written"] and path.read_text() == script(after)

    path, again = fix(resplan, after, records, "--write")
    assert (again.returncode, again.stdout) == (0, "") and "Nothing to change" in again.stderr


@pytest.mark.parametrize("records", [[job(state="RUNNING")], [job(), step(0)]])
def test_without_advice_it_says_why(resplan, records):
    _, result = fix(resplan, "-c20", records)
    assert (result.returncode, result.stdout) == (0, "") and "No advice" in result.stderr


def submitted(line):
    return [job(SubmitLine=line), step(10)]


@pytest.mark.parametrize("header, records, status, code", [
    ("-c20", submitted("srun -c20 x"), 2, "other_script"),
    ("-c20", submitted("sbatch -c20 --wrap=x"), 2, "other_script"),
    ("-c2", submitted("sbatch -J x other.sh"), 2, "other_script"),
    ("-n4", [job(1, 5, SubmitLine="sbatch -t 60 job.sh"), step(10)], 2, "other_script"),
    ("-c20", GPUS, 2, "other_script"),
    ("-c20|#SBATCH hetjob|-c2", ROOMY, 2, "heterogeneous"),
    ("--mem=2.5G", ROOMY, 2, "invalid_script"),
    ("-c20", [job(id="8")], 3, "job_not_found"),
    ("-c20|#PBS -l mem=100gb", ROOMY, 3, "cannot_amend"),
])
def test_a_script_that_cannot_take_the_advice_is_left(resplan, header, records, status, code):
    path, result = fix(resplan, header, records, "--write --json")
    assert (result.returncode, list(notes(json.loads(result.stdout)))) == (status, [code])
    assert path.read_text() == script(header)


def test_a_copy_under_another_name_is_the_jobs_script(resplan):
    assert "+#SBATCH -c3" in fix(resplan, "-c20|--mem=100G", ROOMY, name="copy.sh")[1].stdout


def test_it_warns_of_a_command_line_that_would_override_the_advice(resplan):
    _, result = fix(resplan, "-c20", submitted("sbatch --mem=100G job.sh"), "--json")
    assert "--mem=100G" in notes(json.loads(result.stdout)["review"])["command_line_wins"]


@pytest.mark.parametrize("args", ["--job x job.sh", "--job 7", "--from - job.sh"])
def test_wrong_usage_exits_2(resplan, args):
    assert resplan(f"fix {args}").returncode == 2
