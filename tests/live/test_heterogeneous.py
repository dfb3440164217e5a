# SPDX-License-Identifier: GPL-2.0-or-later
"""Heterogeneous jobs, arrays and reservations."""

import pytest

from cluster import Cluster, Job, run_job, run_jobs
from steps import G, Step, read_step, task_command

# The components' options, and for each: CPUs, memory, and its step.
COMPONENTS = {
    "both raised": (["-n1 --mem=50G", "-n1 --mem=100G"],
                    [(10, 50 * G, Step(1, 50 * G)), (20, 100 * G, Step(1, 100 * G))]),
    "the first one's CPUs stay its own": (
        ["-n1 -c2 --mem=50G", "-n1 --mem=5G"],
        [(10, 50 * G, Step(1, 50 * G)), (1, 5 * G, Step(1, 5 * G))]),
    "the first one's implied task count stays its own": (
        ["-c2 --mem=50G", "-N2 --mem=5G"],
        [(10, 50 * G, Step(1, 50 * G)), (2, 10 * G, Step(2, 10 * G))]),
    "memory by the CPU in the first": (
        ["-n1 -c2 --mem-per-cpu=40G", "-n2"],
        [(3, 96 * G, Step(1, 96 * G)), (2, 10 * G, Step(2, 10 * G))]),
    "memory by the CPU in a later one": (
        ["-n1", "-n2 --mem-per-cpu=100G"],
        [(1, 5 * G, Step(1, 5 * G)), (8, 256 * G, Step(2, 256 * G))]),
    "the request that the warning advises": (
        ["-n1", "-n1 --cpus-per-task=3 --mem-per-cpu=32G"],
        [(1, 5 * G, Step(1, 5 * G)), (3, 96 * G, Step(1, 96 * G))]),
    "-c and memory by the node in a later one": (
        ["-n1 --mem=5G", "-n1 -c2 --mem=50G"],
        [(1, 5 * G, Step(1, 5 * G)), (10, 50 * G, Step(1, 50 * G))]),
    "sbatch carries --mem on": (
        ["-n1 --mem=50G", "-n2"],
        [(10, 50 * G, Step(1, 50 * G)), (10, 50 * G, Step(2, 50 * G))]),
    "default memory, then memory by the GPU": (
        ["-n1", "-n1 --gres=gpu:1 --mem-per-gpu=18G"],
        [(1, 5 * G, Step(1, 5 * G)), (4, 18 * G, Step(1, 18 * G))]),
}
WARNED = ["-n1", "-n1 -c2 --mem-per-cpu=40G"]
REFUSED = {
    "too much memory": (["-n1 --mem=5G", "-n1 --mem=4000G"], "too_much_memory", "--mem=3008G"),
}


def directives(components):
    return "\n#SBATCH hetjob\n".join(f"#SBATCH {options}" for options in components)


def steps_of(cluster, components):
    return "".join(f"srun --immediate=20 --het-group={index} {task_command(cluster)} group{index} "
                   f"$SLURM_JOB_ID_HET_GROUP_{index}\n" for index in range(len(components)))


def heterogeneous(cluster, components):
    return Job(directives=directives(components), srun=None, body=steps_of(cluster, components))


def preview(cluster, components):
    script = cluster.work_dir / "components.sh"
    script.write_text(f"#!/bin/sh\n{directives(components)}\n")
    return cluster.resplan([script])


def notes_of(answer):
    return [note for component in answer["components"] for note in component["notes"]]


@pytest.fixture(scope="module")
def grants(puma):
    cases = {name: components for name, (components, _) in COMPONENTS.items()}
    cases["warned"] = WARNED
    return dict(zip(cases, run_jobs(puma, [heterogeneous(puma, each) for each in cases.values()])))


@pytest.mark.parametrize("case", COMPONENTS)
def test_each_component_and_its_step_get_what_was_previewed(puma, grants, case):
    components, expected = COMPONENTS[case]
    grant = grants[case]
    assert grant.ran, grant.stderr
    assert "srun:" not in grant.output
    assert [(part.cpus, part.memory_mib, read_step(grant.output, f"group{index}"))
            for index, part in enumerate(grant.parts)] == expected
    plans = [component["plan"] for component in preview(puma, components)["components"]]
    assert [(plan["cpus"], plan["memory_mib"], plan["partition"]) for plan in plans] == [
        (part.cpus, part.memory_mib, part.partition) for part in grant.parts]


def test_a_later_step_that_keeps_its_cpus_is_warned_of_as_in_the_preview(puma, grants):
    grant = grants["warned"]
    [warning] = [note["text"] for note in notes_of(preview(puma, WARNED))
                 if note["code"] == "step_keeps_cpus"]
    assert f"1: resplan: Warning: {warning}" in grant.stderr
    assert "only 64G" in warning and "--cpus-per-task=3 --mem-per-cpu=32G" in warning
    # Before 23.11, srun does not take -c from sbatch.
    size = 64 if puma.release >= (23, 11) else 96
    assert read_step(grant.output, "group1") == Step(1, size * G)


def test_two_kinds_of_memory_are_warned_of_with_an_srun_that_works(puma):
    components = ["-n1", "-n1 --mem=50G"]
    [warning] = [note["text"] for note in notes_of(preview(puma, components))
                 if note["code"] == "components_mix_memory"]
    steps = steps_of(puma, components).replace("--het-group=1", "--het-group=1 --mem=50G")
    grant = run_job(puma, Job(directives=directives(components), srun=None, body=steps))
    assert f"1: resplan: Warning: {warning}" in grant.stderr and "srun --mem=50G" in warning
    assert read_step(grant.output, "group1") == Step(1, 50 * G)


@pytest.mark.parametrize("case", REFUSED)
def test_a_refused_component_refuses_the_job_as_in_the_preview(puma, case):
    components, code, fix = REFUSED[case]
    grant = run_job(puma, heterogeneous(puma, components))
    answer = preview(puma, components)
    [reason] = [note["text"] for note in notes_of(answer) if note["code"] == code]
    assert (grant.accepted, answer["status"]) == (False, "refused")
    assert f"1: resplan: {reason}" in grant.stderr and fix in reason


def test_a_later_component_whose_srun_may_run_copies_is_granted_and_told(puma):
    grant = run_job(puma, heterogeneous(puma, ["-n1 --mem=5G", "-c2 --mem=50G"]))
    assert grant.ran and "Give it --ntasks=1." in grant.stderr


def test_salloc_has_each_component_planned(puma):
    result = puma.run(["salloc", "-n1", "--mem=50G", ":", "-n1", "--mem=100G", "sh", "-c",
                       steps_of(puma, [0, 1])], check=True)
    assert [read_step(result.stdout, f"group{index}") for index in (0, 1)] == [
        Step(1, 50 * G), Step(1, 100 * G)]
    assert "10 CPUs" in result.stderr and "20 CPUs" in result.stderr


def test_an_array_gets_one_notice_and_each_task_its_plan(puma):
    grant = run_job(puma, Job("--array=1-3 -c2 --mem=50G", f"srun {task_command(puma)} step"))
    assert grant.stderr.count("resplan:") == 1
    assert [(part.cpus, part.memory_mib, read_step(part.output)) for part in grant.parts] == [
        (10, 50 * G, Step(1, 50 * G))] * 3


# Options, and the partition, CPUs and memory; or None for a job that cannot run there.
RESERVED = {
    "no partition of its own": ("--reservation=nodes -n1 --mem=50G", ("standard", 10, 50 * G)),
    "its own partition": ("--reservation=windfall -n1 --mem=50G", ("windfall", 10, 50 * G)),
    "its own high-memory partition": (
        "--reservation=himem -n1 --mem=50G", ("himem_standard", 10, 50 * G)),
    "its partition named": (
        "--reservation=himem -p himem_standard -n1 --mem=50G", ("himem_standard", 2, 64 * G)),
    "not redirected out of it": (
        "--reservation=windfall -n1 --mem-per-cpu=20G", ("windfall", 4, 20 * G)),
    "high memory by its feature": (
        "--reservation=himem -n1 -C hi_mem", ("himem_standard", 1, 32 * G)),
    "a high-memory plan does not follow it to standard nodes": (
        "--reservation=windfall -n1 -C hi_mem", None),
}


@pytest.fixture(scope="module")
def reserved():
    with Cluster(name="puma", nodes={"standard": 2, "high_memory": 1, "gpu": 0}) as cluster:
        first, second = cluster.nodes_of("standard")
        for name, place in {"nodes": f"Nodes={first}",
                            "windfall": f"Nodes={second} PartitionName=windfall",
                            "himem": "Nodes=ALL PartitionName=himem_standard"}.items():
            cluster.run(f"scontrol create reservation ReservationName={name} StartTime=now "
                        f"Duration=60 Users={cluster.output('id -un').strip()} {place}", check=True)
        jobs = [f"-t1 {args}" for args, _ in RESERVED.values()]
        yield dict(zip(RESERVED, run_jobs(cluster, jobs, patience=3)))


@pytest.mark.parametrize("case", RESERVED)
def test_a_reservation_keeps_the_ratio(reserved, case):
    grant = reserved[case]
    got = (grant.partition, grant.cpus, grant.memory_mib) if grant.ran else None
    assert got == RESERVED[case][1], grant.stderr
