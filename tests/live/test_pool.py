# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan pool against a partly busy cluster, and its counts against jobs that start."""

import re
from pathlib import Path

import pytest

from cluster import Cluster

POLICY = """\
version: 1
clusters:
  lab:
    node_types:
      standard: {mem_per_cpu: 2G, cpus: 8, nodes: 6, resources: {maya: 2}, partitions: [batch]}
      big: {mem_per_cpu: 16G, cpus: 8, threads_per_core: 2, nodes: 1, partitions: [big]}
      gpu: {mem_per_cpu: 4G, cpus: 8, nodes: 1, gpus: 4, gpu_models: [a40], partitions: [gpu]}
"""
G = 1024
# The partition `outside` is not governed, so its jobs can strand CPUs or memory.
BACKGROUND = ["-p outside -w standard1 -c2 --mem=12G --gres=maya:1",
              "-p outside -w standard2 -c5 --mem=1G", "--gres=gpu:1 -c1"]


@pytest.fixture(scope="module")
def busy():
    with Cluster(POLICY, nodes={"standard": 6}) as cluster:
        cluster.output(["scontrol", "update", "nodename=standard4", "state=drain",
                        "reason=fan CPUTot=1 State=IDLE"])
        cluster.output("scontrol update nodename=standard5 state=down reason=test")
        cluster.output("scontrol create reservation starttime=now duration=60 nodes=standard6 "
                       "user=daemon")
        cluster.wait([cluster.submit(f"-n1 {job}", "sleep 900") for job in BACKGROUND], "RUNNING")
        cluster.wait_until(lambda: "RESERVED" in cluster.output("scontrol show node standard6"),
                           "the reservation to begin")
        yield cluster


def test_counts_what_is_free_stranded_and_out(busy):
    pool = busy.resplan("pool")
    assert pool["total"] == {
        "nodes": 8, "usable_nodes": 5, "idle_nodes": 2,
        "down_nodes": 1, "drained_nodes": 1, "reserved_nodes": 1,
        "cpus": 40, "free_cpus": 6 + 3 + 8 + 8 + 7,
        "memory_mib": 208 * G, "free_memory_mib": (4 + 15 + 16 + 128 + 28) * G,
        "gpus": 4, "free_gpus": 3, "stranded_cpus": 4, "stranded_memory_mib": 9 * G}
    assert [(kind["name"], kind["nodes"], kind["free_cpus"]) for kind in pool["node_types"]] == [
        ("standard", 6, 17), ("big", 1, 8), ("gpu", 1, 7)]
    assert {row["free_cpus"]: row["nodes"] for row in pool["by_free_cpus"]} == {
        3: 1, 6: 1, 7: 1, 8: 2}
    assert [row["nodes"] for row in pool["by_free_memory"]] == [0, 0, 2, 2, 1, 0, 0]


def test_saved_output_gives_the_same_answer_in_both_layouts(busy):
    for layout in ("-o", ""):
        saved = busy.output(f"scontrol -a -d {layout} show nodes")
        assert busy.resplan("pool --from -", input=saved) == busy.resplan("pool")


def test_variables_that_reshape_slurms_output_do_not_reach_it(busy):
    env = {"SCONTROL_JSON": "1", "SCONTROL_FUTURE": "1", "SLURM_TIME_FORMAT": "%s\nNodeName=x"}
    assert busy.resplan("pool", env=env) == busy.resplan("pool")


@pytest.mark.parametrize("job, count", [
    ("-n1 -c3", 3), ("-n1 --mem=3G", 6), ("-n4", 3), ("-N1 --exclusive", 1),
    ("-n1 --gres=maya:1", 5), ("-n1 --gres=gpu:a40:1", 3), ("-n1 -c3 -p big", 2),
    ("-n1 --mem-per-cpu=10G", 4),
    ("-n1 -c2 -C even", 1), ("-n1 -c2 -w standard3", 4), ("-N3 -n3", 2), ("-N2 --exclusive", 0),
])
def test_as_many_jobs_start_as_were_said_to_fit(busy, job, count):
    assert busy.resplan(f"pool {job}")["fit"]["jobs"] == count
    jobs = [busy.submit(job, "sleep 900") for _ in range(count + 1)]
    try:
        busy.wait(jobs[:-1], "RUNNING", timeout=30)
        busy.wait_until(lambda: busy.job(jobs[-1])["Reason"] != "None", "the last to be tried")
        assert busy.queue()[jobs[-1]] == "PENDING"
        assert busy.resplan(f"pool {job}")["fit"]["jobs"] == 0
    finally:
        for some in (jobs[-1:], jobs[:-1]):
            busy.run(["scancel", *map(str, some)])
        busy.wait(jobs)


def test_a_resource_that_is_not_consumed_limits_no_count():
    def mark_it(cluster):
        conf = Path(cluster.env["SLURM_CONF"])
        conf.write_text(re.sub(r"(Gres=\S*maya):", r"\1:no_consume:", conf.read_text()))

    with Cluster(POLICY, nodes={"standard": 1}, before_slurm=mark_it) as cluster:
        job = "-n1 -c2 --gres=maya:2"
        cluster.wait(cluster.submit(job, "sleep 900"), "RUNNING")
        # 22.05 drops the mark from what it shows, once the node has registered.
        shown = "no_consume" in cluster.output("scontrol show node standard1")
        assert shown or cluster.release < (24, 11)
        assert cluster.resplan(f"pool {job}")["fit"]["jobs"] == (3 if shown else 1)
        cluster.wait([cluster.submit(job, "sleep 900") for _ in range(3)], "RUNNING")


def test_a_partition_that_is_down_has_no_room(busy):
    busy.output("scontrol update partitionname=big state=down")
    try:
        assert busy.resplan("pool -p big -n1")["fit"]["jobs"] == 0
    finally:
        busy.output("scontrol update partitionname=big state=up")
