# SPDX-License-Identifier: GPL-2.0-or-later
"""A partition's own mode, for submissions and for updates."""

import pytest
from editing import put_in_force

from cluster import ORDINARY_USER, Cluster, Job, run_jobs

MORE_MEMORY = "MinMemoryNode=20480"
HARDWARE = """\
version: 1
clusters:
  main:
    node_types:
      standard: {mem_per_cpu: 5G, cpus: 64, nodes: 1, partitions: [strict, trial]}
      gpu: {mem_per_cpu: 5G, cpus: 8, nodes: 1, gpus: 4, gpu_models: [a40], partitions: [gpu]}
"""


def policy(cluster_mode="enforce", updates="refuse"):
    """Whatever the cluster's mode, strict enforces and trial warns."""
    strict, trial = ("", ", mode: warn") if cluster_mode == "enforce" else (", mode: enforce", "")
    return f"""version: 1
mode: {cluster_mode}
choices: {{updates: {updates}}}
clusters:
  main:
    default_partition: strict
    partitions:
      strict: {{types: [standard]{strict}}}
      trial: {{types: [standard]{trial}}}
      gpu: {{types: [gpu], mode: enforce}}
    node_types:
      standard: {{mem_per_cpu: 5G, cpus: 64, nodes: 1}}
      gpu: {{mem_per_cpu: 5G, cpus: 8, nodes: 1, gpus: 4, gpu_models: [a40]}}
"""


@pytest.fixture(scope="module")
def lab():
    with Cluster(HARDWARE) as cluster:
        yield cluster


def update(cluster, args, change):
    """Whether it was let through, and the job's CPUs after it."""
    job = cluster.submit(f"--hold -n1 {args}", user=ORDINARY_USER)
    result = cluster.run(f"scontrol update job {job} {change}", ORDINARY_USER)
    return result.returncode == 0, int(cluster.job(job)["NumCPUs"])


@pytest.mark.parametrize("cluster_mode", ["enforce", "warn"])
def test_a_job_is_enforced_if_one_of_its_partitions_is(lab, cluster_mode):
    put_in_force(lab, policy(cluster_mode))
    cases = {"": 4, "-p strict": 4, "-p trial": 1, "-p trial,strict": 4}
    grants = run_jobs(lab, [Job(f"-n1 --mem=20G {args}", srun=None) for args in cases])
    assert [grant.cpus for grant in grants] == list(cases.values())
    assert ["as typed" in grant.stderr for grant in grants] == [False, False, True, False]
    put_in_force(lab, policy(cluster_mode).replace("choices: {", "choices: {above_ratio: refuse, "))
    enforced, warned = (lab.sbatch(f"-p {name} --mem-per-cpu=20G") for name in ("strict", "trial"))
    assert enforced.returncode != 0 and "resplan: The job goes" not in enforced.stderr
    assert warned.returncode == 0 and "it will be refused" in warned.stderr


@pytest.mark.parametrize("cluster_mode", ["enforce", "warn"])
def test_an_update_is_enforced_if_the_partition_that_it_leaves_or_enters_is(lab, cluster_mode):
    put_in_force(lab, policy(cluster_mode))
    passes = {("strict", MORE_MEMORY): False, ("trial", MORE_MEMORY): True,
              ("trial,strict", MORE_MEMORY): False,
              ("trial", "Partition=strict"): False, ("trial", "Partition=trial,strict"): False,
              ("strict", "Partition=trial"): False, ("trial", "Partition=outside"): True,
              ("outside", "Partition=trial"): True, ("outside", "Partition=strict"): False}
    assert {(partition, change): update(lab, f"-p {partition}", change)[0]
            for partition, change in passes} == passes


def test_an_update_is_planned_again_only_where_it_is_enforced(lab):
    put_in_force(lab, policy(updates="replan"))
    assert update(lab, "-p strict", MORE_MEMORY) == (True, 4)
    assert update(lab, "-p trial", MORE_MEMORY) == (True, 1)
    assert update(lab, "-p trial --mem=20G", "Partition=strict") == (True, 4)


def test_a_warning_of_idle_gpus_does_not_refuse_an_update(lab):
    put_in_force(lab, policy(updates="replan"))
    notes = lab.resplan("-p gpu -n1 --gres=gpu:1 --mem=40G")["notes"]
    assert "strands_gpus" in [note["code"] for note in notes]
    assert update(lab, "-p gpu --gres=gpu:1", "MinMemoryNode=40960") == (True, 8)


def test_where_the_job_is_not_read_any_enforcing_partition_refuses_an_update(lab):
    put_in_force(lab, policy("warn", "refuse_all"))
    assert update(lab, "-p trial", MORE_MEMORY) == (False, 1)
