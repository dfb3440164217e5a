# SPDX-License-Identifier: GPL-2.0-or-later
"""The preview equals the allocation, for seeded requests, and on awkward clusters."""

from collections import Counter

import pytest

from cluster import Job, run_jobs
from differential.mixed import run_cluster
from differential.random_sites import drafted_cluster
from differential.run import SITES, run_site
from differential.verdict import AS_TYPED, compare

REQUESTS = 120
SEED = 1


@pytest.mark.parametrize("site", SITES)
def test_preview_equals_allocation(site):
    tally = Counter()
    report = list(run_site(site, REQUESTS, SEED, tally))
    assert not report, "\n".join(report)
    assert tally["planned"] > tally["refused"] + tally["invalid"]


@pytest.mark.parametrize("index", range(2))
def test_no_job_is_turned_away_on_a_random_mixed_cluster(index):
    tally = Counter()
    report = list(run_cluster(f"{SEED}/{index}", 25, tally))
    assert not report, "\n".join(report)
    assert tally["planned"] > tally["refused"] + tally["invalid"]


def test_a_job_of_whole_nodes_keeps_those_that_have_its_memory():
    types = {name: {"cpus": 16, "mem_per_cpu": ratio, "nodes": 2, "partitions": ["day", "week"]}
             for name, ratio in (("lean", "4000M"), ("rich", "8000M"))}
    with drafted_cluster(types, {"day": "", "week": "OverSubscribe=EXCLUSIVE"}) as cluster:
        grants = run_jobs(cluster, [Job("-p day --exclusive --mem-per-cpu=8000"),
                                    Job("-p week --mem-per-cpu=8000")])
    assert [grant.memory_mib for grant in grants] == [16 * 8000] * 2


@pytest.mark.parametrize("limit, options", [
    ("MaxCPUsPerNode=20", "-n71 --mem=0"), ("MaxMemPerNode=30000", "-n60 --mem-per-cpu=4100")])
def test_a_job_that_needs_most_of_a_limited_partition_runs(limit, options):
    types = {name: {"cpus": cpus, "mem_per_cpu": "4000M", "nodes": nodes, "partitions": ["day"]}
             for name, cpus, nodes in (("small", 16, 2), ("large", 24, 3))}
    with drafted_cluster(types, {"day": limit}) as cluster:
        [grant] = run_jobs(cluster, [Job(options)], patience=4)
    assert grant.ran, grant.stderr


def node_type(cpus, ratio, nodes, partitions="day", **more):
    return {"cpus": cpus, "mem_per_cpu": f"{ratio}M", "nodes": nodes,
            "partitions": partitions.split(), **more}


def gpu_type(cpus, ratio, nodes, gpus, partitions="day", **more):
    return node_type(cpus, ratio, nodes, partitions, gpus=gpus, gpu_models=[f"m{cpus}"], **more)


WHOLE = "OverSubscribe=EXCLUSIVE"
AWKWARD = {
    "whole nodes": (
        {"a": node_type(48, 5800, 2, threads_per_core=2), "b": node_type(48, 31000, 2),
         "c": node_type(8, 4096, 2)}, {"day": WHOLE},
        ["-n2 -c2 --hint=nomultithread --mem-per-cpu=11600",
         "--nodelist=c1,c2 -n9 -c2",
         "--nodelist=a1,a2 -c4 --mem-per-cpu=40000"]),
    "a job that needs unlike nodes together": (
        {"a": node_type(24, 5800, 2), "b": node_type(8, 31000, 1)}, {"day": ""},
        ["-N3 -n32 --mem-per-cpu=11600"]),
    "MaxMemPerNode": (
        {"a": gpu_type(64, 3900, 2, 4)}, {"day": "DefMemPerCPU=1000 MaxMemPerNode=100000"},
        ["--gpus=5 --cpus-per-gpu=6 --mem-per-gpu=62400"]),
    "MaxMemPerNode on a whole node that has the memory for its GPUs": (
        {"a": node_type(48, 5800, 2), "b": gpu_type(24, 8000, 1, 2), "c": gpu_type(8, 5800, 2, 4)},
        {"day": "DefMemPerCPU=1000 MaxMemPerNode=100000"},
        ["--gpus=1 -c2 --mem-per-gpu=24001 --exclusive"]),
    "a node with more GPUs needs fewer tasks": (
        {"a": gpu_type(16, 5800, 2, 4), "b": gpu_type(24, 3900, 4, 2)},
        {"day": "DefMemPerCPU=4000"}, ["--gpus=3 -c2"]),
    "DefMemPerCPU above the ratio of most GPU nodes": (
        {"a": node_type(64, 4096, 2), "b": gpu_type(8, 1900, 4, 2), "c": gpu_type(64, 5800, 1, 2)},
        {"day": "DefMemPerCPU=4000"}, ["--gpus=4 --cpus-per-gpu=2 --mem-per-gpu=5800"]),
    "wide tasks under MaxCPUsPerNode": (
        {"a": node_type(16, 5800, 4, feature="is_a"), "b": node_type(64, 8000, 4, feature="is_b")},
        {"day": "MaxCPUsPerNode=20"}, ["-n8 -c7 --mem=46401"]),
    "MaxCPUsPerNode does not count idle threads": (
        {"a": node_type(64, 4000, 3, threads_per_core=2)}, {"day": "MaxCPUsPerNode=20"},
        ["-N1 -n16 --hint=nomultithread", "-N1 -c16 --hint=nomultithread --mem=150000"]),
    "exclusive jobs keep the nodes that MaxCPUsPerNode leaves whole": (
        {"a": node_type(8, 4096, 3, feature="is_a"), "b": node_type(64, 8000, 2, feature="is_b")},
        {"day": "MaxCPUsPerNode=20"},
        [f"-n4 {memory} --exclusive"
         for memory in ("--mem=0", "--mem=30G", "--mem-per-cpu=4000")]),
    "GPUs that only the heavier nodes have on one node": (
        {"a": gpu_type(24, 5800, 3, 2), "b": gpu_type(32, 5800, 4, 4)}, {"day": ""},
        [f"{gpus} --mem=60000" for gpus in (
            "--gpus=4 -n5", "--gpus=3", "--gpus=4 -n4 --cpus-per-gpu=2",
            "--gpus=4 -n4 --gpus-per-task=1")]),
    "MaxMemPerNode on whole nodes": (
        {"a": node_type(64, 31000, 1), "b": node_type(32, 1900, 2)},
        {"day": "DefMemPerCPU=1000 MaxMemPerNode=100000"}, ["-n3 --mem-per-cpu=100 --exclusive"]),
    "a floor of tasks that only some releases count": (
        {"a": node_type(24, 31000, 3, feature="is_a"),
         "b": node_type(48, 3900, 2, threads_per_core=2, feature="is_b")},
        {"day": ""}, ["-n30 --threads-per-core=1 --mem=104563"]),
    "CPUs by the GPU": (
        {"a": gpu_type(8, 4096, 1, 2), "b": gpu_type(24, 8000, 3, 2)},
        {"day": "DefMemPerCPU=1000 DefCpuPerGPU=3"},
        ["--gpus=2 -n3 --cpus-per-gpu=6 --mem=0"]),
    "an odd count of CPUs a GPU on nodes with two threads a core": (
        {"a": gpu_type(64, 8000, 3, 2, threads_per_core=2)}, {"day": "DefCpuPerGPU=3"},
        ["--gres=gpu:1 --nodes=2 --mem-per-gpu=1000"]),
    "DefMemPerCPU above the ratio of the GPU nodes": (
        {"a": node_type(16, 4000, 1), "b": gpu_type(16, 1900, 2, 4)}, {"day": "DefMemPerCPU=4000"},
        ["--gpus=3 --mem-per-gpu=5701", "--gres=gpu:2 -n3 --mem-per-gpu=15200",
         "--gpus-per-task=1 -n6 --mem-per-gpu=7000", "--gpus=2 --cpus-per-gpu=2 --mem-per-gpu=9G"]),
    "a node has the memory of only one of its GPUs": (
        {"a": gpu_type(8, 3900, 3, 4)}, {"day": "DefMemPerCPU=4000"},
        ["--gpus=3 -n3 --mem-per-gpu=31200"]),
    "a raise opens a partition of whole nodes": (
        {"a": node_type(16, 31000, 2, "day week")}, {"day": WHOLE, "week": ""},
        ["-N2 -n2 --mem-per-cpu=124000 --partition=day,week"]),
    "a list of unlike partitions": (
        {"a": node_type(24, 8000, 1, "day week whole", feature="is_a"),
         "b": node_type(48, 4096, 2, "day whole", feature="is_b"),
         "c": gpu_type(32, 1900, 2, 2, "day whole wide", feature="is_c")},
        {"day": "", "week": "MaxCPUsPerNode=20", "whole": WHOLE, "wide": "MinNodes=2"},
        [*["--mem=96001 --partition=day,week,whole"] * 2,
         "-N2 --ntasks-per-node=2 --constraint=is_c --partition=wide"]),
}


def check_run_as_previewed(types, settings, requests, select="CR_Core_Memory"):
    tally = Counter()
    with drafted_cluster(types, settings, select) as cluster:
        report = compare(cluster, requests, tally, mixed=True)
    assert not report, "\n".join(report)
    assert tally["planned"] == len(requests)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_jobs_run_as_previewed_on_a_mixed_cluster(name):
    check_run_as_previewed(*AWKWARD[name])


@pytest.mark.parametrize("memory", [8000, 23200])
def test_a_node_that_a_larger_one_leaves_few_tasks_pays_for_its_memory(memory):
    types = {"a": node_type(24, 8000, 1), "b": node_type(16, 5800, 2)}
    with drafted_cluster(types, {"day": ""}) as cluster:
        [grant] = run_jobs(cluster, [Job(f"-N2 -n20 --mem={memory}")])
    assert grant.ran
    assert all(memory <= node.memory_mib <= node.cpus * 5800 for node in grant.nodes)


def test_a_node_that_is_nearly_at_its_limit_gets_tasks_enough_for_its_memory():
    with drafted_cluster({"a": node_type(24, 4000, 3)}, {"day": "MaxCPUsPerNode=20"}) as cluster:
        cluster.wait([cluster.submit(f"-A {AS_TYPED} -w {node} --mem=1 -c{cpus}", "sleep 600")
                      for node, cpus in (("a1", 19), ("a2", 12), ("a3", 12))], "RUNNING")
        grants = [run_jobs(cluster, [Job(f"{shape} --mem=8000")])[0]
                  for shape in ("-n8", "-N2 -n8", "-N2 -n7")]
    assert all(grant.ran for grant in grants)
    assert all(node.memory_mib <= node.cpus * 4000 for grant in grants for node in grant.nodes)


def test_an_exclusive_job_is_refused_a_node_larger_than_the_limit_as_slurm_refuses_it():
    with drafted_cluster({"a": node_type(24, 4000, 1)}, {"day": "MaxCPUsPerNode=20"}) as cluster:
        accepted = cluster.sbatch(f"--exclusive -A {AS_TYPED} --test-only").returncode == 0
        governed = cluster.sbatch("--exclusive --test-only")
        assert (cluster.resplan("--exclusive")["status"] == "planned") == accepted
    assert (governed.returncode == 0) == accepted
    assert accepted or "takes all 24 CPUs" in governed.stderr


def test_one_task_a_core_is_previewed_and_a_hint_lifts_it():
    types = {"a": node_type(16, 4000, 4, "day week", threads_per_core=2),
             "b": node_type(16, 4000, 1, "week")}
    requests = ["-n14 --mem=8G --partition=week", "-N1 -n14 --hint=multithread --mem=8G",
                "-N1 -n3 --hint=multithread --mem=40G"]
    check_run_as_previewed(types, {"day": "", "week": WHOLE}, requests,
                           "CR_Core_Memory,CR_ONE_TASK_PER_CORE")


def test_one_task_a_core_holds_where_threads_are_handed_out_singly():
    requests = ["-N1 -n5 --mem=1G", "-N1 -n3 -c3 --mem-per-cpu=40000",
                "-N2 -n5 --mem=200G", "-n31 --mem=744000", "-n4 --mem-per-cpu=1000", "--mem=100G"]
    check_run_as_previewed({"a": node_type(24, 31000, 3, threads_per_core=2)}, {"day": ""},
                           [f"{each} --ntasks-per-core=1" for each in requests], "CR_CPU_Memory")
