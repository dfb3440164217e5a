# SPDX-License-Identifier: GPL-2.0-or-later
"""Ordinary shapes of job that Slurm's releases treat differently, and each unusual option."""

from collections import Counter

import pytest

from cluster import Job, run_job, run_jobs
from differential.run import small_cluster
from differential.verdict import compare

SPREAD = [
    "-N2 -n3 --mem=50G",
    "-N2 -n20 --mem=50G",
    "-N2 -n20 --mem=2G",
    "-N2-3 -n8 --mem=50G",
    "-N2-3 --mem=50G",
    "-N2-3 -c2 --mem=50G",
    "-n200 --mem=50G",
    "-N2 -n150 --mem=100G",
    "--ntasks-per-node=2 --mem=50G",
    "-N2 --ntasks-per-node=3 --mem=50G",
    "-n5 --ntasks-per-node=2 --mem=50G",
    "-n5 --ntasks-per-node=2 -c2",
    "-n3 --ntasks-per-node=4",
    "-n1 --ntasks-per-node=8 --mem=100G",
    "-N3 -n4 --ntasks-per-node=3 --mem-per-cpu=2G",
    "-w standard[1-2] -n4 --mem=50G",
    "-w standard1 --mem-per-cpu=10G",
    "-n2 --mem=50G --exclusive=user",
    "-n90 --mem=8G",
]
WHOLE = [
    "-n4 --exclusive",
    "-n100 --exclusive --mem=10G",
    "-n4 --exclusive --mem-per-cpu=100G",
    "-n2 --mem-per-cpu=0",
    "-n100 --mem=0",
    "-N1 -n4 --gres=gpu:1 --mem=470G",
    "-N1 -n4 --gres=gpu:1 --mem-per-gpu=470G",
    "--gres=gpu:1 --mem-per-gpu=40G --exclusive",
]
GPUS = [
    "--gpus=2 --mem=50G",
    "--gpus=6 --mem-per-gpu=20G",
    "--gpus=6 --mem-per-cpu=20G",
    "--gpus=5 --cpus-per-gpu=2 --mem-per-gpu=80G",
    "--gpus=volta:2 --cpus-per-gpu=2 --mem=50G",
    "--gpus-per-node=2 -N2 --mem-per-gpu=40G",
    "--gpus-per-task=1 -n3 --mem-per-gpu=40G",
    "--gpus-per-task=2 -n2 --cpus-per-gpu=2 --mem-per-gpu=40G",
    # With uneven tasks, Slurm may fail the srun of this job, which the plugin does not change.
    "--gpus-per-task=1 -N2 -n4 --cpus-per-gpu=3 --mem-per-gpu=5G",
    "--gpus-per-task=1 -N2 -n4 --mem=50G",
    "--gpus=6 -N2 -n5 -c3 --mem=210G",
    "--gpus=5 -N2 --cpus-per-gpu=6 --mem-per-cpu=64G",
    "--gres=gpu:1 --cpus-per-gpu=6 --mem-per-cpu=64G --exclusive",
]
PLACES = [
    "-p standard,windfall --mem-per-cpu=10G",
    "-p outside,standard --mem=50G",
    "-p gpu_standard,standard --gres=gpu:1",
    "-C odd|even --mem-per-cpu=10G",
    "-C (odd&cpu_a)|(even&cpu_a) --mem=1000G",
    "-C [odd|even] -N2 --mem-per-cpu=10G",
    "-C hi_mem|odd",
    "--prefer=odd --mem-per-cpu=10G",
    "--prefer=odd -C cpu_a --mem=1000G",
    "--prefer=hi_mem",
]
UNUSUAL = [
    "-n8 --ntasks-per-socket=4 --mem=50G",
    "-N1 -n4 --ntasks-per-socket=2 --mem=300G",
    "--gpus=2 --ntasks-per-gpu=2 --mem=100G",
    "--gpus-per-socket=1 --sockets-per-node=2 --mem-per-gpu=40G",
    "-O -n4 --mem=50G",
    "-N3 -n10 --spread-job --mem=100G",
    "-n1 --core-spec=2 --mem=470G",
    "-N2 -n5 --distribution=plane=4 --mem=50G",
    "-n4 --distribution=arbitrary -w standard1,standard1,standard1,standard2 --mem=50G",
    "-N2 --constraint=odd*2 --mem=50G",
    "-N2 -n4 --mincpus=12 --mem=100G",
    "--gres=gpu:1 --cpus-per-gpu=2 -n5 --mem=50G",
]
MIXED = [
    "-c3",
    "-c1 --mem=50G",
    "-N2 -n4",
    "-n1 -c1 --ntasks-per-core=1 --mem=1000",
    "-N1 -n8 -c2 --gres=maya:1 --mem-per-cpu=100",
    "-N1 -n5 --mem=50G",
    "-N2 -n7 --mem=30G",
    "-N2 -n6 --mem=10G",
    "-N2 -n6 --hint=nomultithread --mem=20G",
    "-n2 --hint=nomultithread --mem=50G",
    "-n2 --threads-per-core=1 --mem-per-cpu=7G",
    "-n3 --ntasks-per-core=1 --mem=40G",
    "--threads-per-core=1 --exclusive",
    "-n125 --ntasks-per-core=1 --mem=38400",
    "-n2 --threads-per-core=2 --mem=30G",
    "--mem-per-cpu=10G",
    "--mem-per-cpu=20G",
    "--mem=700G",
    "--mem=751G",
    "-n48 -N1 -p large_standard",
    "--gres=gpu:1 --mem=50G",
    "--gres=gpu:3 --mem=50G",
    "--gres=gpu:a100:1 --mem=50G",
    "--gres=gpu:1 -C a100",
    "--gpus=3 --mem-per-cpu=48G",
    "-N6 -p gpu_standard --gres=gpu:1 --mem=100G",
    "-n36 -c8 -p gpu_standard --gpus-per-node=2 --mem-per-gpu=16G",
    "-n10 -c2 -p gpu_standard --gpus-per-task=1 --mem-per-gpu=16G",
    "--gres=maya:1 --mem-per-cpu=10G",
    "-w v100-1 -n9 -c7 --mem=6144 -p gpu_standard -C v100",
]


@pytest.mark.parametrize("site, requests", [
    pytest.param("puma", SPREAD + WHOLE + GPUS + PLACES + UNUSUAL, id="partitions"),
    pytest.param("features", [*PLACES, "-N6 --mem=50G"], id="features"),
    pytest.param("all_features", PLACES, id="all_features"),
    pytest.param("mixed", MIXED, id="mixed"),
])
def test_shapes_get_their_preview(site, requests):
    tally = Counter()
    with small_cluster(site) as cluster:
        report = compare(cluster, requests, tally)
    assert not report, "\n".join(report)
    assert tally["planned"] == len(requests)


@pytest.mark.parametrize("busy_cpus", [(15, 0, 28, 28), (15, 12, 14, 28)])
def test_leftover_cpus_do_not_leave_a_job_short(busy_cpus):
    with small_cluster("ocelote") as cluster:
        busy = [cluster.submit(f"-w standard{node} -c{cpus}", "sleep 600")
                for node, cpus in enumerate(busy_cpus, 1) if cpus]
        cluster.wait(busy, "RUNNING")
        report = compare(cluster, ["-N2 -n9 --mem=60G", "-N2 -n9 -c3 --mem=10G"], Counter())
    assert not report, "\n".join(report)


def test_leftover_cpus_on_three_nodes_are_foreseen():
    with small_cluster("ocelote") as cluster:
        cluster.wait([cluster.submit(f"-w standard{node} -c13", "sleep 600") for node in (1, 2, 3)],
                     "RUNNING")
        report = compare(cluster, ["-N3 -n4 -c8 --mem=10G"], Counter())
    assert not report, "\n".join(report)


def test_a_raise_does_not_take_a_job_to_more_nodes_than_it_has_gpus():
    requests = ["--gpus=v100:1 -n3 --mem-per-cpu=63000",
                "--gpus=v100:1 -n2 -c3 --mem-per-cpu=44172 --exclusive"]
    with small_cluster("mixed") as cluster:
        fits, capped = grants = run_jobs(cluster, [Job(args) for args in requests])
    assert [(len(grant.nodes), grant.srun_status) for grant in grants] == [(1, 0)] * 2
    assert fits.memory_mib >= 3 * 63000 and "but gets 192G" in capped.stderr


def test_busy_cpus_do_not_spread_a_job_over_more_nodes_than_gpus():
    with small_cluster("puma") as cluster:
        busy = [cluster.submit(f"-p gpu_standard -w gpu{node} -c91", "sleep 600")
                for node in (1, 2, 3, 4)]
        cluster.wait(busy, "RUNNING")
        free = run_job(cluster, Job("--gpus=1 -n4", srun=None))
        assert len(free.nodes) == 2 and not cluster.resplan("--gpus=1 -n4")["plan"]["exact"]
        job = cluster.submit("--gpus=1 -n4 --mem=20G", "sleep 600")
        cluster.wait_until(lambda: cluster.job(job)["Reason"] != "None" or
                           cluster.queue()[job] == "RUNNING", "the scheduler to try the job")
        cluster.output(f"scancel {busy[-1]}")
        cluster.wait(job, "RUNNING")
        assert cluster.job(job)["NumNodes"] == "1"


def test_a_floor_lets_a_job_start_at_once_on_partly_busy_nodes():
    with small_cluster("puma") as cluster:
        busy = [cluster.submit(f"-w standard{node} -c{cpus}", "sleep 600")
                for node, cpus in [(1, 93), (2, 50), (3, 50), (4, 50)]]
        cluster.wait(busy, "RUNNING")
        grant = run_job(cluster, "-n90 --mem=8G")
    assert (grant.ran, grant.tasks, grant.cpus) == (True, 90, 90)
    # One CPU does not pay for 8G, so the first node is passed over.
    assert [node.name for node in grant.nodes] == ["standard2", "standard3", "standard4"]
    assert min(node.cpus for node in grant.nodes) >= 2


def test_a_redirect_does_not_lead_to_the_crash_of_spread_job(puma):
    grant = run_job(puma, "--gpus=2 --spread-job -n2")
    puma.check_daemons()
    assert (grant.partition, grant.gpus, grant.tasks) == ("gpu_standard", 2, 2)
    assert ("--spread-job is dropped" in grant.stderr) == ((24, 5) <= puma.release < (25, 5))


def test_partly_busy_nodes_change_nothing():
    with small_cluster("puma") as cluster:
        busy = [cluster.submit(f"-w standard{node} -c{cpus}", "sleep 600")
                for node, cpus in [(1, 3), (2, 11), (3, 17), (4, 88)]]
        cluster.wait(busy, "RUNNING")
        report = compare(cluster, SPREAD, Counter())
    assert not report, "\n".join(report)
