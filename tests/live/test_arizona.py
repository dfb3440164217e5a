# SPDX-License-Identifier: GPL-2.0-or-later
"""etc/examples/arizona.yaml: each kind of request that Arizona's manual describes gets what the
manual says, in the preview and from Slurm. The file's opening comment names that manual."""

from typing import NamedTuple

import pytest

from cluster import ROOT, Cluster, Job, run_jobs

POLICY = ROOT / "etc" / "examples" / "arizona.yaml"
SLICE = "nvidia_a100_80gb_pcie_3g.40gb"


class Gets(NamedTuple):
    node_type: str
    partition: str
    cpus: int
    memory_gib: float
    gpus: int = 0
    nodes: int = 1


PUMA = {
    # CPUs decide the memory.
    "-p standard -N1 -n1": Gets("standard", "standard", 1, 5),
    "-p windfall -N1 -n1 -c12": Gets("standard", "windfall", 12, 60),
    "-p high_priority -N1 -n7 --mem-per-cpu=5gb": Gets("standard", "high_priority", 7, 35),
    # Memory decides the CPUs, rounded up, as far as a whole node.
    "-p standard -N1 -n1 --mem=85gb": Gets("standard", "standard", 17, 85),
    "-p standard -N1 -n1 --mem=21gb": Gets("standard", "standard", 5, 25),
    "-p standard -N1 -n1 --mem=470gb": Gets("standard", "standard", 94, 470),
    # On several nodes, --mem is for each.
    "-p standard -N2 -n14": Gets("standard", "standard", 14, 70, nodes=2),
    "-p standard -N2 --ntasks-per-node=6": Gets("standard", "standard", 12, 60, nodes=2),
    "-p standard -N2 --ntasks-per-node=1 --mem=40gb": Gets("standard", "standard", 16, 80, nodes=2),
    # High memory is a feature of nodes in the ordinary partitions.
    "-p standard -N1 -n20 --mem-per-cpu=32gb -C hi_mem": Gets("high_memory", "standard", 20, 640),
    "-p windfall -N1 -n94 --mem-per-cpu=32gb -C hi_mem": Gets("high_memory", "windfall", 94, 3008),
    "-p standard -N1 -n1 --mem=640gb -C hi_mem": Gets("high_memory", "standard", 20, 640),
    # More than the standard ratio leads there unasked, and to no more than those nodes' ratio.
    "-p standard -N1 -n3 --mem-per-cpu=8gb": Gets("high_memory", "standard", 3, 96),
    "-p standard -N1 -n2 --mem-per-cpu=70gb": Gets("high_memory", "standard", 2, 64),
    # GPUs are asked for by model, and for each node.
    "-p gpu_standard -N1 -n6 --gres=gpu:volta:1": Gets("v100", "gpu_standard", 6, 30, 1),
    "-p gpu_high_priority -N1 -n1 --mem=45gb --gres=gpu:volta:4":
        Gets("v100", "gpu_high_priority", 9, 45, 4),
    "-p gpu_standard -N2 -n2 --gres=gpu:volta:2": Gets("v100", "gpu_standard", 2, 10, 4, nodes=2),
    f"-p gpu_windfall -N1 -n3 --gres=gpu:{SLICE}": Gets("mig", "gpu_windfall", 3, 15, 1),
}
LYNX = {
    "-p standard -N1 -n1 -c12": Gets("standard", "standard", 12, 48),
    "-p windfall -N1 -n1 --mem=85gb": Gets("standard", "windfall", 22, 88),
    "-p high_priority -N1 -n1 --mem=768gb": Gets("standard", "high_priority", 192, 768),
    "-p gpu_standard -N1 -n16 --gres=gpu:8": Gets("h200", "gpu_standard", 16, 80, 8),
}


@pytest.fixture(scope="module")
def puma():
    with Cluster(POLICY, "puma", nodes={"standard": 4, "high_memory": 1, "v100": 2}) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def lynx():
    with Cluster(POLICY, "lynx", nodes={"standard": 1, "h200": 1}) as cluster:
        yield cluster


def previewed(cluster, options):
    plan = cluster.resplan(options)["plan"]
    assert plan["exact"], options
    return Gets(plan["node_type"], plan["partition"], plan["cpus"], plan["memory_mib"] / 1024,
                plan["gpus"], plan["nodes"])


def granted(grant):
    assert grant.ran and grant.srun_status == 0, grant
    return Gets(grant.node_type, grant.partition, grant.cpus, grant.memory_mib / 1024, grant.gpus,
                len(grant.nodes))


def codes(answer):
    return [note["code"] for note in answer["notes"]]


@pytest.mark.parametrize("name, cases", [("puma", PUMA), ("lynx", LYNX)])
def test_each_kind_of_request_gets_what_the_manual_says(request, name, cases):
    cluster = request.getfixturevalue(name)
    assert {options: previewed(cluster, options) for options in cases} == cases
    # Slurm gives ordinary jobs the high-memory node once the standard ones are full, so the job
    # that takes a whole node runs with no other.
    whole = [options for options in cases if "--mem=470gb" in options]
    for batch in (whole, [options for options in cases if options not in whole]):
        grants = dict(zip(batch, map(granted, run_jobs(cluster, batch))))
        assert grants == {options: cases[options] for options in batch}


def test_a_gpu_of_no_model_is_a_v100_or_else_a_slice(puma):
    options = "-p gpu_standard -N1 -n2 --gres=gpu:1"
    assert previewed(puma, options) == Gets("v100", "gpu_standard", 2, 10, 1)
    assert "other_nodes_possible" in codes(puma.resplan(options))
    for busy, free in [(f"-N1 --gres=gpu:{SLICE}:8", "v100"), ("-N2 --gres=gpu:volta:4", "mig")]:
        try:
            puma.wait(puma.submit(f"-p gpu_standard {busy}", "sleep 600"), "RUNNING")
            [grant] = run_jobs(puma, [options])
        finally:
            puma.cancel_all()
        assert granted(grant) == Gets(free, "gpu_standard", 2, 10, 1)


@pytest.mark.parametrize("options, gets", [
    ("-p standard -N1 -n1 --mem-per-cpu=70gb", "32G"),
    ("-p gpu_standard -N1 -n1 --gres=gpu:volta:1 --mem-per-cpu=70gb", "5G")])
def test_a_job_that_gets_less_memory_is_told_so(puma, options, gets):
    [grant] = run_jobs(puma, [Job(options, srun=None)])
    assert f"asks for 70G a CPU but gets {gets}" in grant.stderr
    assert f"{grant.memory_mib // 1024}G" == gets
    assert "not_redirected" not in codes(puma.resplan(options))


@pytest.mark.parametrize("options, limit", [
    ("-p standard -N1 -n95", "94"),
    ("-p standard -N1 -n1 --mem=3009gb -C hi_mem", "3008G"),
    ("-p gpu_standard -N1 -n1 --gres=gpu:volta:5", "has 4")])
def test_more_than_a_node_has_is_refused_with_the_limit(puma, options, limit):
    answer, result = puma.resplan(options), puma.sbatch(options)
    assert answer["status"] == "refused" and limit in answer["notes"][0]["text"]
    assert result.returncode != 0 and limit in result.stderr


def test_a_slice_that_puma_does_not_have_is_found_before_it_is_submitted(puma):
    options = "-p gpu_standard -N1 -n1 --gres=gpu:nvidia_a100_80gb_pcie_2g.20gb"
    assert "unknown_gpu_model" in codes(puma.resplan(f"--live {options}"))
    assert puma.sbatch(options).returncode != 0
