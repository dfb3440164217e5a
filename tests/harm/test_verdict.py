# SPDX-License-Identifier: GPL-2.0-or-later
"""The verdict itself: it must see each kind of harm, and tell who announced it."""

from collections import Counter
from dataclasses import replace

import pytest

from cluster import SHIPPED_POLICY, NodeGrant
from cluster.nodes import read_site
from harm.outcome import Outcome, StepOutcome, count_ranks
from harm.scripts import Script, Step
from harm.verdict import CLIENT, NOBODY, PREVIEW, REFUSAL, harms

TYPES = read_site(SHIPPED_POLICY.read_text(), None).types
LINE = 6
NODE = NodeGrant("a", "standard", 2, 1000, 1, 2)
STEP = StepOutcome(copies=2, tasks=2, nodes=frozenset("a"), cpus=2, memory_mib=1000)
PLAN = {"exact": False, "nodes_fixed": True, "nodes": 1, "cpus": 2, "memory_mib": 1000, "gpus": 1,
        "partitions": "standard", "node_types": ["standard"]}
CAP = {"code": "memory_capped", "level": "warning", "text": "The job gets less."}


def outcome(warning="", notes=(), nodes=(NODE,), plan={}, variables={}, **step):
    return Outcome(
        notice=f"sbatch: resplan: Warning: {warning}" * bool(warning), accepted=True, finished=True,
        variables=variables, nodes=list(nodes), steps={LINE: replace(STEP, **step)},
        partition="standard",
        preview={"status": "planned", "plan": {**PLAN, **plan}, "notes": list(notes)})


def at_line(line):
    return [{"code": "step_suffers", "level": "warning", "line": line, "text": "Write -c4."}]


def found(governed, header="-N1 -n2", stock=outcome(), command="srun"):
    script = Script(header, (Step(command, 2),))
    return [(harm.kind, harm.announced_by)
            for harm in harms(script, stock, governed, TYPES, Counter())]


@pytest.mark.parametrize("change, command, kind", [
    ({"copies": 0}, "srun", "a step fails"),
    ({"copies": 1}, "srun", "fewer steps run side by side"),
    ({"tasks": 4}, "srun", "a step runs more tasks"),
    ({"memory_mib": 999}, "srun", "a step has less memory"),
    ({"cpus": 1}, "mpirun", "mpirun has fewer CPUs"),
    ({"nodes": [replace(NODE, tasks=1)]}, "mpirun -np 2", "mpirun has too few slots"),
])
def test_a_step_is_warned_by_the_client_or_at_its_line(change, command, kind):
    for warning, whom in [({}, NOBODY), ({"warning": "The job leaves GPUs idle."}, NOBODY),
                          ({"notes": at_line(2)}, NOBODY), ({"notes": at_line(LINE)}, PREVIEW),
                          ({"warning": "An srun may suffer."}, CLIENT)]:
        assert found(outcome(**warning, **change), command=command) == [(kind, whom)]


def test_a_cap_announces_only_less_memory_and_only_if_the_client_says_it():
    less = {"nodes": [replace(NODE, memory_mib=900)], "notes": [CAP]}
    assert found(outcome(CAP["text"], memory_mib=900, **less)) == [
        ("the job has less memory", CLIENT), ("a step has less memory", CLIENT)]
    assert found(outcome(CAP["text"], tasks=1, **less))[1] == ("a step runs fewer tasks", NOBODY)
    assert found(outcome(**less)) == [("the job has less memory", NOBODY)]


@pytest.mark.parametrize("change, kind", [
    ({"nodes": [replace(NODE, memory_mib=10241)]}, "a node is above the ratio"),
    ({"nodes": [replace(NODE, gpus=0)]}, "the job has fewer GPUs"),
    ({"variables": {"SLURM_NTASKS": "2"}}, "SLURM_NTASKS changes"),
    *[({"plan": {"exact": True, key: value}}, "an exact preview is not the grant")
      for key, value in [("cpus", 3), ("memory_mib", 1), ("nodes", 2), ("gpus", 2),
                         ("partitions", "other"), ("node_types", ["gpu"])]],
])
def test_no_warning_makes_up_for(change, kind):
    assert found(outcome("An srun may suffer.", **change)) == [(kind, NOBODY)]


def test_the_same_run_is_no_harm():
    assert found(outcome(plan={"exact": True})) == []


def test_a_step_that_fails_without_the_plugin_is_not_counted():
    assert found(outcome(copies=0), stock=outcome(copies=0)) == []


def test_memory_is_owed_by_the_node_only_where_slurm_chooses_the_layout():
    stock = outcome(nodes=[replace(NODE, tasks=1), replace(NODE, name="b", tasks=1, gpus=0)])
    assert found(outcome(), "-n2 --mem=1000", stock) == []
    assert found(outcome(), "-N2 -n2 --mem=1000", stock) == [("the job has less memory", NOBODY)]


@pytest.mark.parametrize("header, said, whom", [
    ("-n2 --mem=50G", "resplan: Use -c5.", NOBODY),
    ("-n2 --mem=50G --mincpus=4", "resplan: Use -c5.", REFUSAL),
    ("-n2 --mem=50G --mincpus=4", "Invalid node count", NOBODY)])
def test_only_an_unusual_job_may_be_refused_and_it_must_be_told(header, said, whom):
    refused = replace(outcome(nodes=[]), accepted=False, finished=False,
                      notice=f"sbatch: error: {said}")
    assert found(refused, header) == [("the job is refused", whom)]


@pytest.mark.parametrize("arguments, ranks", [
    ("", 7), ("-np 3", 3), ("-ppn 2", 4), ("--npernode 3", 6), ("--pernode", 2),
    ("--map-by ppr:4:node:PE=2", 8), ("--map-by ppr:1:socket", 4), ("-np 4(x2)", None)])
def test_mpirun_starts_its_count_or_fills_the_slots(arguments, ranks):
    assert count_ranks(f"{arguments} work 5 1", [4, 3]) == ranks
