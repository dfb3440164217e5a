# SPDX-License-Identifier: GPL-2.0-or-later
"""The updates that users make most, of the jobs that they submit most. The jobs then run."""

import re

import pytest
from editing import put_in_force

from cluster import ORDINARY_USER, Cluster
from cluster.cluster import job_fields
from steps import KEEP_TYPED_CPUS, G, read_job, read_step, script_body

POLICY = """\
version: 1
clusters:
  main:
    default_partition: paid
    node_types:
      standard: {mem_per_cpu: 4G, cpus: 128, nodes: 1, partitions: [paid, free]}
      gpu: {mem_per_cpu: 4G, cpus: 128, nodes: 1, gpus: 16, partitions: {paid: gpu, free: gpu_free}}
"""
# A job, its tasks, and the memory in G that it has before any update under `keep`.
JOBS = {
    "": (1, 4),
    "-n1 --mem=32G": (1, 32),
    "-c4": (1, 16),
    "-c4 --mem=8G": (1, 8),
    "-n1 -c2 --mem=16G": (1, 16),
    "-c2 --mem-per-cpu=2G": (1, 4),
    "-N1 -n4 --mem-per-cpu=2G": (4, 8),
    "-N1 --ntasks-per-node=2 -c2": (2, 16),
    "--gres=gpu:1": (1, 4),
    "--gres=gpu:1 -c4 --mem=32G": (1, 32),
    "--gpus=1 -c2 --mem-per-cpu=3G": (1, 6),
    "-N1 -n2 --gpus-per-task=1 -c2": (2, 16),
}
# An update, and the memory in G that it asks for. None is what the job had.
UPDATES = {"Partition=free": None, "MinMemoryNode=2048": 2, "MinMemoryNode=49152": 48}
CASES = [(args, fields) for args in JOBS for fields in UPDATES]


@pytest.fixture(scope="module")
def lab():
    with Cluster(POLICY) as cluster:
        yield cluster


@pytest.fixture(scope="module", params=["keep", "fill"])
def updated(request, lab):
    """The choice, and for each case the answer to the update and what the job then printed."""
    fills = request.param == "fill"
    put_in_force(lab, POLICY + "choices: {spare_memory: fill}\n" * fills)
    jobs = {case: lab.submit(f"--hold {case[0]}", script_body(lab), ORDINARY_USER)
            for case in CASES}
    results = {case: lab.run(f"scontrol update JobId={job} {case[1]}", ORDINARY_USER)
               for case, job in jobs.items()}
    lab.run(["scontrol", "release", ",".join(map(str, jobs.values()))], ORDINARY_USER, check=True)
    lab.wait(jobs.values())
    return fills, {case: (results[case], lab.job_output(job)) for case, job in jobs.items()}


@pytest.mark.parametrize("args, fields", CASES)
def test_the_job_gets_what_was_asked_and_runs_its_tasks(lab, updated, args, fields):
    fills, outcomes = updated
    result, output = outcomes[args, fields]
    tasks, had = JOBS[args]
    asked = UPDATES[fields] or had
    refused = asked > had and re.search(r"-c\d", args) and lab.release[:2] in KEEP_TYPED_CPUS
    assert (result.returncode != 0) == bool(refused), result.stderr
    cpus, memory_mib = read_job(lab, output)
    asked_mib = (had if refused else asked) * G
    assert memory_mib >= asked_mib
    assert memory_mib == (cpus * 4 * G if fills and asked >= had else asked_mib)
    step = read_step(output)
    assert (step.tasks, step.memory_mib) == (tasks, memory_mib) and "srun:" not in output
    assert job_fields(output)["Partition"].endswith("free") == ("free" in fields)


def test_a_job_moves_to_the_free_queue_and_then_asks_for_less(lab):
    put_in_force(lab, POLICY)
    job = lab.submit("--hold -n1 --mem=32G -t10", user=ORDINARY_USER)
    for fields in ("Partition=free", "MinMemoryNode=16000"):
        lab.run(f"scontrol update JobId={job} {fields}", ORDINARY_USER, check=True)
    shown = lab.job(job)
    assert (shown["Partition"], shown["MinMemoryNode"], shown["NumCPUs"]) == ("free", "16000M", "8")
