# SPDX-License-Identifier: GPL-2.0-or-later
"""The verdict itself: it must see each kind of harm, and excuse only what was announced."""

from collections import Counter
from dataclasses import replace

import pytest

from cluster import NodeGrant
from harm.outcome import Outcome, StepOutcome
from harm.scripts import Script, Step
from harm.verdict import harms

LINE = 5
STEP = StepOutcome(copies=2, tasks=2, nodes=frozenset("a"), cpus=2, memory_mib=1000)


def outcome(cpus=2, warned=None, previewed=None, variables={}, **step):
    return Outcome(
        notice=f"sbatch: resplan: Warning: Line {warned} of the script: Write -c4." * bool(warned),
        accepted=True, finished=True, threads_per_core=1, inner=None,
        variables={"SLURM_TASKS_PER_NODE": "2", "SLURM_MEM_PER_NODE": "1000", **variables},
        nodes=[NodeGrant("a", "standard", cpus, 1000, 0, 2)], steps={LINE: replace(STEP, **step)},
        notes=[{"code": "step_suffers", "level": "warning", "line": previewed,
                "text": "Write -c4."}] * bool(previewed))


def kinds(governed, header="-N1 -n2", stock=outcome()):
    script = Script(header, (Step("srun"),))
    return [harm.kind for harm in harms(script, stock, governed, Counter())]


@pytest.mark.parametrize("change, kind", [
    ({"copies": 0}, "a step fails"),
    ({"copies": 1}, "fewer steps run side by side"),
    ({"tasks": 4}, "a step runs more tasks"),
    ({"cpus": 1}, "a step has fewer CPUs"),
    ({"memory_mib": 999}, "a step has less memory"),
])
def test_only_a_warning_at_its_line_excuses_a_step(change, kind):
    def changed(**warning):
        return replace(outcome(**warning), steps={LINE: replace(STEP, **change)})

    assert kinds(changed()) == [kind]
    assert kinds(changed(warned=LINE, previewed=LINE)) == []
    assert kinds(changed(warned=2, previewed=2)) == [
        "a warning names a line that has no step", kind]
    assert kinds(changed(warned=LINE)) == ["resplan and sbatch warn of other lines"]


def test_a_warned_line_must_suffer_unless_slurm_could_place_the_job_otherwise():
    assert kinds(outcome(warned=LINE, previewed=LINE)) == ["a needless warning"]
    assert kinds(outcome(warned=LINE, previewed=LINE), header="-n2") == []


def test_a_step_that_fails_without_the_plugin_is_not_counted():
    assert kinds(outcome(copies=0), stock=outcome(copies=0)) == []


@pytest.mark.parametrize("cpus, found", [(4, []), (2, ["the job has fewer CPUs"])])
def test_a_job_that_is_placed_otherwise_may_lose_only_its_spare_threads(cpus, found):
    def placed(slots, first_cpus):
        nodes = [NodeGrant("a", "standard", first_cpus, 1000, 0, slots[0]),
                 NodeGrant("b", "standard", 2, 1000, 0, slots[1])]
        variables = {"SLURM_TASKS_PER_NODE": "%d,%d" % slots}
        return replace(outcome(variables=variables), nodes=nodes, threads_per_core=2)

    assert kinds(placed((4, 2), cpus), "-N2 -n6", stock=placed((5, 1), 6)) == found


def test_variables_follow_only_a_raise():
    assert kinds(outcome(4, variables={"SLURM_CPUS_PER_TASK": "2", "SLURM_NPROCS": "2"})) == []
    assert kinds(outcome(variables={"SLURM_CPUS_PER_TASK": "2"})) == ["SLURM_CPUS_PER_TASK appears"]
    assert kinds(outcome(4, variables={"SLURM_NTASKS": "2"})) == ["SLURM_NTASKS appears"]


@pytest.mark.parametrize("option, gpus, found", [
    ("--mincpus=4", 2, []), ("--mincpus=4", 1, ["the job has fewer GPUs"]),
    ("", 2, ["the job has fewer GPUs"])])
def test_a_job_may_lose_only_gpus_that_mincpus_brought_and_no_task_gets(option, gpus, found):
    def holding(gpus):
        return replace(outcome(variables={"SLURM_GPUS_PER_TASK": "1"}),
                       nodes=[NodeGrant("a", "standard", 2, 1000, gpus, 2)])

    assert kinds(holding(gpus), f"-n2 --gpus-per-task=1 {option}", stock=holding(3)) == found


@pytest.mark.parametrize("warned, found", [(3, []), (4, ["mpirun finds other slots"])])
def test_more_slots_are_excused_only_by_a_warning_that_counts_them(warned, found):
    note = {"text": f"mpirun would start {warned} ranks on the raised CPUs, not 2. Give it -n 2."}
    governed = replace(outcome(variables={"SLURM_TASKS_PER_NODE": "3"}), mpirun_notes=[note])
    assert kinds(governed, "-N1 --mincpus=2") == found
