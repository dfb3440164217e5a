# SPDX-License-Identifier: GPL-2.0-or-later
"""Faults that plugins which raise CPUs have caused at other sites."""

import re
import shlex

import pytest

from cluster import Job, run_jobs
from steps import CLUSTER_VARIABLES, G, Step, read_step, task_command

# The options of sbatch, those of an srun inside, and the step that must run.
STEPS = {
    "two variables for the CPUs of a task": ("-c2 --mem-per-cpu=40G", "", Step(1, 96 * G)),
    "tasks by the node do not pend": ("--ntasks-per-node=2 --mem=50G", "", Step(2, 50 * G)),
    "no copies with -c on sbatch": ("-c2 --mem=50G", "", Step(1, 50 * G)),
    "no copies with -c on both": ("-c2 --mem=50G", "-c2", Step(1, 50 * G)),
    "no copies with -c on srun": ("--mem=50G", "-c2", Step(1, 50 * G)),
    "one task has its memory": (
        "-n4 --mem-per-cpu=100G", "--exact -n1 -N1 -c $SLURM_CPUS_PER_TASK", Step(1, 128 * G)),
}

# The outer job's options, what it exports, the inner job's options, and the inner job's step.
NESTED = {
    "by the node in default memory": ("-n1", "", "-n1 --mem=50G", Step(1, 50 * G)),
    "default memory in by the node": ("--mem=50G", "", "-n2", Step(2, 10 * G)),
    "by the CPU in by the node": ("--mem=50G", "", "--mem-per-cpu=5G", Step(1, 5 * G)),
    "by the GPU in default memory": ("-n1", "", "--gres=gpu:1 --mem-per-gpu=20G", Step(1, 20 * G)),
    "by the node in by the GPU": ("--gres=gpu:1 --mem-per-gpu=20G", "", "--mem=5G", Step(1, 5 * G)),
    "fewer CPUs": ("-c2 --mem=50G", "", "-n1", Step(1, 5 * G)),
    "its own -c": ("-c2 --mem=50G", "", "-n1 -c3", Step(1, 15 * G)),
    "its own -c, raised": ("-c2 --mem=50G", "", "-c2 --mem-per-cpu=40G", Step(1, 96 * G)),
    "more nodes than the outer job has tasks": ("--mem=50G", "", "-N2", Step(2, 10 * G)),
    "ungoverned, by the node": ("-n1", "", "-p outside --mem=1G", Step(1, G)),
    "ungoverned, by the CPU": ("-c2 --mem=50G", "", "-p outside -n2 --mem-per-cpu=1G",
                               Step(2, 2 * G)),
    "ungoverned, its own -c": ("-c2 --mem=50G", "", "-p outside -n1 -c3 --mem-per-cpu=1G",
                               Step(1, 3 * G)),
    "little exported": ("-c2 --mem=50G", "", f"-n2 --export={','.join(CLUSTER_VARIABLES)}",
                        Step(2, 10 * G)),
    "its own variables": ("--mem=50G", "SRUN_CPUS_PER_TASK=2 SLURM_NTASKS=3", "-c6", None),
}


@pytest.fixture(scope="module")
def steps(puma):
    jobs = [Job(args, f"srun {step} {task_command(puma)} step", srun=None)
            for args, step, _ in STEPS.values()]
    return dict(zip(STEPS, run_jobs(puma, jobs)))


@pytest.fixture(scope="module")
def nested(puma):
    """What each inner job printed."""
    inner = shlex.quote(f"env; srun --export=ALL --immediate=20 {task_command(puma)} step")
    jobs = [Job(outer, f"{variables} sbatch --parsable {args} --wrap={inner} 2>/dev/null",
                srun=None)
            for outer, variables, args, _ in NESTED.values()]
    ids = [int(grant.output) for grant in run_jobs(puma, jobs)]
    puma.wait(ids)
    return dict(zip(NESTED, map(puma.job_output, ids)))


@pytest.mark.parametrize("case", STEPS)
def test_srun_inside_runs_its_tasks_with_their_memory(steps, case):
    grant = steps[case]
    assert grant.ran, grant
    assert read_step(grant.output) == STEPS[case][2]
    assert "srun:" not in grant.output


def test_an_srun_that_would_run_copies_is_refused_with_what_works(puma):
    result = puma.run(f"srun -c2 --mem=50G {task_command(puma)} step")
    if puma.release >= (25, 5):
        assert read_step(result.stdout) == Step(1, 50 * G)
        return
    assert result.returncode != 0 and result.stdout == ""
    for fix in re.search(r"Add (\S+), or use (\S+)\.", result.stderr).groups():
        output = puma.output(f"srun -c2 {fix} --mem=50G {task_command(puma)} step")
        assert read_step(output) == Step(1, 50 * G)


@pytest.mark.parametrize("salloc", ["salloc", "salloc --immediate"])
def test_salloc_is_told_what_keeps_srun_from_running_copies(puma, salloc):
    told = puma.run(f"{salloc} -c2 --mem=50G true", check=True).stderr
    fix = re.search(r"Give it (\S+)\.", told)[1]
    output = puma.output(f"{salloc} -c2 --mem=50G srun -c2 {fix} {task_command(puma)} step")
    assert read_step(output) == Step(1, 50 * G)


@pytest.mark.parametrize("case", [case for case in NESTED if NESTED[case][3]])
def test_a_job_submitted_by_a_job_runs_its_own_step(nested, case):
    assert read_step(nested[case]) == NESTED[case][3]
    assert "srun:" not in nested[case]


def test_a_job_submitted_by_a_job_keeps_what_the_user_exported(nested):
    assert {"SRUN_CPUS_PER_TASK=2", "SLURM_NTASKS=3"} <= set(nested["its own variables"].split())


@pytest.mark.parametrize("args, notices", [
    ("-n1 --mem=50G", 1), ("-n1 --mem-per-cpu=20G", 1), ("-n1", 0), ("-n2 --mem-per-cpu=1G", 0),
    ("-n1 -c10 --mem=50G", 0), ("-p outside --mem=50G", 0)])
def test_parsable_prints_the_id_alone_and_only_a_change_gets_a_notice(puma, args, notices):
    result = puma.sbatch(args)
    assert re.fullmatch(r"\d+\n", result.stdout)
    assert len(result.stderr.splitlines()) == result.stderr.count("resplan: ") == notices
    puma.wait(int(result.stdout))
