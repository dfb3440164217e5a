# SPDX-License-Identifier: GPL-2.0-or-later
"""Shapes of job that Slurm's releases treat differently, each run with srun inside."""

from collections import Counter

import pytest

from cluster import Job, run_job, run_jobs
from differential.run import compare, small_cluster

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
    "-n1 --ntasks-per-node=8",
    "-n1 --ntasks-per-node=8 --mem=100G",
    "-N3 -n4 --ntasks-per-node=3 --mem-per-cpu=2G",
    "-n1 --mincpus=20",
    "-N2 -n9 --mincpus=3",
    "-w standard[1-2] -n4 --mem=50G",
    "-w standard1 --mem-per-cpu=10G",
    "-w standard1,standard1 -n4 --mem=50G",
    "-w standard[1-2],standard2 --mem=50G",
    "-O -n4 --mem=50G",
    "-O -N2 -n8 -c2",
    "-n8 --ntasks-per-socket=4 --mem=50G",
    "-n2 --ntasks-per-socket=1 --mem=50G",
    "-n2 --mem=50G --exclusive=user",
    "-n90 --mem=8G",
    "-O -n4 --spread-job --mem=1G",
    "-w standard1 --spread-job --mem=60G",
    "-w standard[1-2] --spread-job -c12",
    "-n1 --mincpus=4 --mem-per-cpu=50G",
    "-N2 -n8 --ntasks-per-node=4 --mincpus=12",
    "-m plane=4 -N2 -n5 --mem=50G",
    "-N1 -n4 --ntasks-per-socket=1 --mem=20G",
    "-N3 -n6 -c7 --ntasks-per-socket=1 --mem=5121",
    "-N1-2 -c7 --ntasks-per-socket=2 --mem=300G",
    "-N2 -c3 --mincpus=5 --mem-per-cpu=5G",
    "-O -n2 -c12 --mincpus=14 --mem=5150",
    "-O -n4 -c3 --mincpus=14 --mem=50G",
    "-N1 --ntasks-per-node=1 -c2 --mincpus=14 --mem=50G",
    "-N2 -n4 --mincpus=12 --mem=50G",
    "-c60 --mincpus=70 --mem=1G",
    "-c40 --mincpus=70 --mem=300G",
]
ARBITRARY = "-m arbitrary -w standard1,standard1,standard1,standard2"
LISTED = [
    f"{ARBITRARY} -n4 --mem=50G",
    f"{ARBITRARY} -n4 --mem=200G",
    f"{ARBITRARY} -n4 --mem-per-cpu=200G",
    f"{ARBITRARY} -n4 -c3 --mem=10G",
    "-m arbitrary -w standard[1-2],standard[1-2] -n4 --mem=50G",
    "-m arbitrary -w gpu1,gpu1,gpu1,gpu2 -n4 --gres=gpu:1 --mem=50G",
]
WHOLE = [
    "-n4 --exclusive",
    "-n100 --exclusive --mem=10G",
    "-n4 --exclusive --mem-per-cpu=100G",
    "-n2 --mem-per-cpu=0",
    "-n100 --mem=0",
    "--core-spec=2 -n1",
    "-N1-3 --core-spec=2 --mem=50G",
    "--gpus=1 -N1 -n5 --cpus-per-gpu=1 --mem=0 --exclusive",
    "-O -n2 --core-spec=2 --mem=235G",
    "-O -n4 -c12 --core-spec=2 --mem-per-cpu=91515",
    "--gres=gpu:2 -n3 --cpus-per-gpu=1 --mem=8G --exclusive",
    "--gpus=1 -n2 --cpus-per-gpu=1 --exclusive",
    "--gpus=1 -N1 --cpus-per-gpu=30 --mem=1G --exclusive",
    "-n3 --spread-job --exclusive",
    "-N2 --mincpus=14 --ntasks-per-socket=2",
    "-n5 --ntasks-per-socket=1 --exclusive",
    "-O -n4 --mem-per-cpu=800G --exclusive",
    "--ntasks-per-node=2 --spread-job --exclusive",
    "-n1 --ntasks-per-socket=2 --mem=300G",
    "-N1 -n2 --ntasks-per-socket=4 --mem=300G",
    "-w standard[1-2] -n4 -c3 --mem-per-cpu=100G",
    "-w standard[1-2] -n4 -c60 --mem=300G",
    "-N1 -n4 --gres=gpu:1 --mem=470G",
    "-N1 -n4 --gres=gpu:1 --mem-per-gpu=470G",
    "--gres=gpu:1 --mem-per-gpu=40G --exclusive",
]
GPUS = [
    "--gpus=2 --mem=50G",
    "--gpus=1 -n12 --mem-per-cpu=100000",
    "--gpus=1 -n30 -c4 --mem=500M",
    "--gpus=volta:1 -n100 --mem=50G",
    "--gpus=6 --mem-per-gpu=20G",
    "--gpus=6 --mem-per-cpu=20G",
    "--gpus=5 --cpus-per-gpu=2 --mem-per-gpu=80G",
    "--gpus=volta:2 --cpus-per-gpu=2 --mem=50G",
    "--gpus-per-node=2 -N2 --mem-per-gpu=40G",
    "--gpus-per-task=1 -n3 --mem-per-gpu=40G",
    "--gpus-per-task=2 -n2 --cpus-per-gpu=2 --mem-per-gpu=40G",
    "--gpus-per-socket=1 --sockets-per-node=2 --mem-per-gpu=40G",
    "--gpus=2 --ntasks-per-gpu=2 --mem=100G",
    "--gpus=6 --ntasks-per-gpu=2 --mem=100G",
    "--gpus=6 --ntasks-per-gpu=2 --mem-per-gpu=50G",
    "--gres=gpu:1 --cpus-per-gpu=2 -n5",
    "--gres=gpu:1 --cpus-per-gpu=2 -n5 --mem=5G",
    "--gpus-per-task=2 -n3 --cpus-per-gpu=3 --mem-per-gpu=5G",
    "--gpus-per-task=1 -N2 -n3 --cpus-per-gpu=3 --mem-per-gpu=5G",
    "--gpus-per-task=1 -N2 -n4 --mem=50G",
    "--gpus=6 -N2 -n5 -c3 --mem=210G",
    "--gpus=4 --ntasks-per-gpu=2 --mem-per-cpu=100G",
    "--gpus=3 --ntasks-per-gpu=1 --mem-per-gpu=235G",
    "-n16 --ntasks-per-gpu=2",
    "--gpus-per-socket=1 --sockets-per-node=1 -n2 --cpus-per-gpu=2 --mem-per-gpu=100G",
    "--gpus-per-socket=1 --sockets-per-node=1 -n2 --cpus-per-gpu=3 --mem-per-cpu=100G",
    "-O -n16 --gres=gpu:1 --mem=100G",
    "--gpus=5 -N2 --cpus-per-gpu=6 --mem-per-cpu=64G",
    "--gres=gpu:1 --cpus-per-gpu=6 --mem-per-cpu=64G --exclusive",
    "--gpus-per-task=1 --gpus-per-node=2 -N2 --mem=100G",
    "--gpus-per-task=1 --gpus-per-node=2 -N1 --exclusive",
    "--gpus-per-task=1 -N2 -n3 --overcommit --mem=20G",
    "--gpus-per-task=1 -N1 -n2 --overcommit --mem=20G",
    "--gpus-per-socket=1 --sockets-per-node=2 -G4 -m cyclic --mem-per-gpu=40G",
]
PLACES = [
    "-p standard,windfall --mem-per-cpu=10G",
    "-p outside,standard --mem=50G",
    "-p gpu_standard,standard --gres=gpu:1",
    "-C odd|even --mem-per-cpu=10G",
    "-C (odd&cpu_a)|(even&cpu_a) --mem=1000G",
    "-C [odd|even] -N2 --mem-per-cpu=10G",
    "-C hi_mem|odd",
    "-C odd*2 --mem=50G",
    "-C odd*2 -n4 --mem=50G",
    "-C [odd*1&even*1] -N2 --ntasks-per-node=2",
    "-C odd*1 -N2 --mem=50G",
    "-C [odd*1&even*1] -N2 --mem-per-cpu=10G",
    "--prefer=odd --mem-per-cpu=10G",
    "--prefer=odd -C cpu_a --mem=1000G",
    "--prefer=hi_mem",
]
MIXED = [
    "-c3",
    "-c1 --mem=50G",
    "-N2 -n4",
    "-N2 -n6 --ntasks-per-node=3 -m plane=4 --mem=720G",
    "-N2 -n6 --ntasks-per-node=3 -m plane=4 --mem=30G",
    "-O -N2 -n4 -c1 --threads-per-core=1 --gres=maya:1 --mem=3840",
    "-N3 -n4 --spread-job",
    "-c1 --ntasks-per-core=1 --mem=1000",
    "--overcommit -n9 -c2 --threads-per-core=1 --gres=maya:1 --mem-per-cpu=30G -p standard",
    "-N1 -n8 -c3 --gres=maya:1 --mem-per-cpu=100",
    "-n20 -c12 --mem=3840",
    "-O -n2 --ntasks-per-socket=1 --gres=maya:1 --mem=0",
    "-O -n9 --mincpus=2 --ntasks-per-core=1 --mem=1G",
    "-N2 --ntasks-per-node=3 --mincpus=5 --ntasks-per-core=1",
    "-N1 -n1 --ntasks-per-node=1 --mincpus=2",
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
    "--ntasks-per-node=2 -N1 -n1 --mincpus=2 --ntasks-per-core=1 --gres=maya:1",
    "-w v100-1 -n9 -c7 --mem=6144 -p gpu_standard -C v100",
    "-N1-2 -n4 -c4 --mincpus=8 -p gpu_standard --gpus-per-task=1 --mem-per-cpu=8G --exclusive",
]


@pytest.mark.parametrize("site, requests", [
    pytest.param("puma", SPREAD + LISTED + WHOLE + GPUS + PLACES, id="partitions"),
    pytest.param("features", [*PLACES, "-N6 --mem=50G"], id="features"),
    pytest.param("all_features", PLACES, id="all_features"),
    pytest.param("mixed", MIXED, id="mixed"),
])
def test_shapes_get_their_preview(site, requests):
    tally = Counter()
    with small_cluster(site) as cluster:
        report = compare(cluster, requests, tally)
    assert not report, "\n".join(report)
    # One constraint with a count is refused where the type is reached by a feature.
    assert tally["planned"] == len(requests) - ("features" in site)


def test_repeats_in_a_list_are_tasks_from_23_11(puma):
    requests = [f"{ARBITRARY} --mem=50G", f"{ARBITRARY} -n4 -c32"]
    implied, wide = run_jobs(puma, [Job(args, srun="-m block") for args in requests])
    plan, wide_status = puma.resplan(requests[0])["plan"], puma.resplan(requests[1])["status"]
    expected = (4, 40, "refused") if puma.release >= (23, 11) else (2, 20, "planned")
    assert (plan["tasks"], plan["cpus"], wide_status) == expected
    assert (implied.tasks, implied.cpus, "planned" if wide.ran else "refused") == expected
    assert wide.ran or "at most 2 times" in wide.stderr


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


def test_busy_gpus_do_not_spread_a_job_over_more_nodes_than_tasks():
    with small_cluster("ocelote") as cluster:
        busy = [cluster.submit(f"-w gpu{node} --gres=gpu:{gpus}", "sleep 600")
                for node, gpus in [(2, 1), (3, 1), (4, 2)]]
        cluster.wait(busy, "RUNNING")
        job = cluster.submit("--gpus=4 -n2 --cpus-per-gpu=2 --mem-per-gpu=96G", "sleep 600")
        cluster.wait_until(lambda: cluster.job(job)["Reason"] != "None" or
                           cluster.queue()[job] == "RUNNING", "the scheduler to try the job")
        cluster.output(f"scancel {busy[-1]}")
        cluster.wait(job, "RUNNING")
        assert cluster.job(job)["NumNodes"] == "2"


def test_a_raise_does_not_take_a_job_to_more_nodes_than_it_has_gpus():
    requests = ["--gpus=v100:1 -n3 --mem-per-cpu=63000",
                "--gpus=v100:1 -n2 -c3 --mem-per-cpu=44172 --exclusive"]
    with small_cluster("mixed") as cluster:
        fits, capped = grants = run_jobs(cluster, [Job(args) for args in requests])
    assert [(len(grant.nodes), grant.srun_status) for grant in grants] == [(1, 0)] * 2
    assert fits.memory_mib >= 3 * 63000 and "but gets 192G" in capped.stderr


def test_busy_gpus_do_not_part_gpus_from_their_cpus():
    with small_cluster("puma") as cluster:
        busy = [cluster.submit(f"-w gpu{node} --gres=gpu:{gpus}", "sleep 600")
                for node, gpus in [(1, 1), (2, 3), (3, 4), (4, 1)]]
        cluster.wait(busy, "RUNNING")
        report = compare(cluster, ["--gpus=5 -N3 --cpus-per-gpu=1 --mem-per-gpu=100G"], Counter())
    assert not report, "\n".join(report)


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


def test_spread_job_keeps_the_ratio_among_nodes_of_several_weights():
    with small_cluster("features") as cluster:
        report = compare(cluster, ["-N3 -n10 --spread-job --mem=108256", "-N2 -n4 --spread-job"],
                         Counter())
    assert not report, "\n".join(report)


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
