# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan init on saved output. tests/live has it on running clusters."""

import pytest
import yaml

from drafts import draft
from scontrol_text import BIG, CLOUD_22, RELEASES, cluster_text, nodes, saved

GPU = {"Gres": "gpu:4(S:0-1)"}


def pick(cluster, path):
    for key in path.split("/"):
        cluster = (cluster or {}).get(key)
    return cluster


@pytest.mark.parametrize("release", RELEASES)
def test_each_release_gives_the_same_policy(resplan, release):
    cluster, _ = draft(resplan, saved(release).read_text())
    assert cluster == draft(resplan, saved(RELEASES[0]).read_text())[0]
    assert len(cluster["node_types"]) == 5
    assert next(iter(cluster["node_types"].values())) == {
        "cpus": "64", "threads_per_core": "2", "memory": "240G", "mem_per_cpu": "3.75G",
        "resources": {"maya": "1"}, "node_names": "standard[1-4]",
        "features": ["cpu_a", "even", "odd"]}


CLUSTERS = {
    "memory that differs a little is one type, which no node exceeds": (
        cluster_text(nodes("a", 3, "batch", 48, 191000), nodes("b", 2, "batch", 48, 192900)),
        {"partitions/batch": {"types": ["c48_188g"]},
         "node_types/c48_188g": {"cpus": "48", "memory": "192900M", "mem_per_cpu": "3979M",
                                 "node_names": "a[1-3],b[1-2]"}}),
    "Slurm's own share is not the jobs'": (
        cluster_text(nodes("a", 2, "batch", 96, 491520, CPUEfctv=94, MemSpecLimit=10240)),
        {"node_types/c94_470g/mem_per_cpu": "5G"}),
    "cores counted as CPUs have one thread": (
        cluster_text(nodes("a", 2, "batch", Sockets=2, CoresPerSocket=16, ThreadsPerCore=2)),
        {"node_types/c32_128g/cpus": "32", "node_types/c32_128g/threads_per_core": None}),
    "threads that Slurm hands out singly are CPUs of their own": (
        cluster_text(nodes("a", 2, "batch", Sockets=2, CoresPerSocket=8, ThreadsPerCore=2)
                     ).replace("CR_CORE", "CR_CPU"),
        {"node_types/c32_128g/cpus": "32", "node_types/c32_128g/threads_per_core": None}),
    "a mixed partition has the ratio of its median CPU": (
        cluster_text(nodes("a", 3, "batch", 16, 32768), nodes("m", 1, "batch", 64, **BIG)),
        {"partitions/batch/mem_per_cpu": "16G"}),
    "a MaxMemPerCPU within the types' range is the ratio": (
        cluster_text(nodes("a", 5, "in,below"), nodes("m", 1, "in,below", **BIG),
                     options={"in": "MaxMemPerCPU=6144", "below": "MaxMemPerCPU=1024"}),
        {"partitions/in/mem_per_cpu": "6G", "partitions/below/mem_per_cpu": "4G"}),
    "a MaxMemPerCPU below the nodes' own ratio is their type's": (
        cluster_text(nodes("a", 2, "batch"), options={"batch": "MaxMemPerCPU=3000"}),
        {"partitions/batch/mem_per_cpu": "3000M", "node_types/c32_128g/mem_per_cpu": "3000M",
         "node_types/c32_128g/memory": "128G"}),
    "a MaxMemPerCPU that the nodes cannot reach splits no type": (
        cluster_text(nodes("a", 2, "one"), nodes("b", 2, "two"),
                     options={"one": "MaxMemPerCPU=5000"}),
        {"node_types/c32_128g/node_names": "a[1-2],b[1-2]"}),
    "part of a type is counted": (
        cluster_text(nodes("a", 5, "batch"), nodes("d", 2, "batch,debug")),
        {"partitions/batch/types": ["c32_128g"], "partitions/debug/types": {"c32_128g": "2"}}),
    "a feature steers only if no other node has it": (
        cluster_text(nodes("a", 5, "batch", AvailableFeatures="ib,old"),
                     nodes("m", 1, "batch", **BIG, AvailableFeatures="ib,rome,bigmem,vram:8"),
                     nodes("x", 1, "odd+name", AvailableFeatures="old")),
        {"node_types/c32_128g/feature": None, "node_types/bigmem/feature": "bigmem",
         "node_types/bigmem/features": ["ib", "rome", "vram:8"], "partitions/odd+name": None}),
    "a feature that needs a reboot does not steer": (
        cluster_text(nodes("a", 1, "batch", AvailableFeatures="flat,knl", ActiveFeatures="knl")),
        {"node_types/knl/feature": "knl"}),
    "GPUs are counted by model, and other resources by name": (
        cluster_text(nodes("g", 2, "gpu", Gres="gpu:a100:1(S:0),gpu:1g.5gb:7(S:1),shard:a100:8"),
                     nodes("h", 1, "gpu", Gres="gpu:p100:2(S:0,1),fs:lustre:no_consume:1"),
                     nodes("i", 1, "gpu", Gres="gpu:p100:1"), nodes("j", 1, "gpu", **GPU)),
        {"node_types/a100_1g.5gb/gpus": {"a100": "1", "1g.5gb": "7"},
         "node_types/a100_1g.5gb/resources": {"shard": "8"}, "node_types/p100_x2/resources": None,
         "node_types/p100_x1/gpus": {"p100": "1"}, "node_types/gpu/gpus": "4"}),
    "a resource too large for one type is counted by none": (
        cluster_text(nodes("a", 1, "batch", Gres="tmp:100M"),
                     nodes("m", 1, "batch", **BIG, Gres="tmp:2T,maya:1")),
        {"node_types/c32_128g/resources": None, "node_types/c32_1024g/resources": {"maya": "1"}}),
    "settings mirror Slurm": (
        "DefMemPerCPU = 2048\nJobDefaults = DefCpuPerGPU=4\n" + cluster_text(
            nodes("a", 4, "batch,wide,gpu"), options={
                "batch": "MaxCPUsPerNode=30 MaxMemPerNode=102400 DefMemPerCPU=2048 MinNodes=0",
                "wide": "MinNodes=2 MaxNodes=3 OverSubscribe=EXCLUSIVE DefMemPerNode=8192",
                "gpu": "JobDefaults=DefMemPerGPU=16384"},
        ).replace("CR_CORE_MEMORY", "CR_CORE_MEMORY,CR_ONE_TASK_PER_CORE"),
        {"defaults": {"mem_per_cpu": "2G", "cpus_per_gpu": "4"}, "one_task_per_core": "true",
         "partitions/batch": {"types": ["c32_128g"],
                              "limits": {"cpus_per_node": "30", "mem_per_node": "100G"}},
         "partitions/wide": {"types": ["c32_128g"], "whole_nodes": "true",
                             "defaults": {"mem_per_node": "8G"},
                             "limits": {"min_nodes": "2", "max_nodes": "3"}},
         "partitions/gpu/defaults": {"mem_per_gpu": "16G"}}),
    "powered-down cloud nodes count": (
        cluster_text(nodes("c", 9, "batch", State="IDLE+CLOUD+POWERED_DOWN")),
        {"node_types/c32_128g/node_names": "c[1-9]"}),
    "names that YAML would misread": (
        cluster_text(nodes("a", 2, "null,-,no")),
        {"default_partition": "null", "partitions/-/types": ["c32_128g"]}),
}


@pytest.mark.parametrize("text, expected", CLUSTERS.values(), ids=CLUSTERS)
def test_policy_of(resplan, text, expected):
    cluster, _ = draft(resplan, text)
    assert {path: pick(cluster, path) for path in expected} == expected


def test_names_the_features_that_would_keep_jobs_off_lean_nodes(resplan):
    def text(plain, fast, large):
        return cluster_text(nodes("lean", 1, "batch", memory=65536),
                            nodes("a", 2, "batch", AvailableFeatures=plain),
                            nodes("b", 2, "batch", AvailableFeatures=fast),
                            nodes("m", 1, "batch", **BIG, AvailableFeatures=large),
                            nodes("own", 1, "own", 64, **BIG))

    lines = draft(resplan, text("(null)", "ib", "ib"))[1]["add_features"]["fix"].splitlines()
    assert lines == ["NodeName=a[1-2] Features=c32_128g", "NodeName=b[1-2] Features=ib,c32_128g",
                     "NodeName=m1 Features=ib,c32_1024g"]
    assert lines[1] in resplan("init --from saved").stderr.splitlines()
    assert draft(resplan, text(*(line.split("=")[-1] for line in lines)))[1] == {}


def test_says_when_memory_is_not_consumable(resplan):
    text = cluster_text(nodes("a", 2, "batch")).replace("CR_CORE_MEMORY", "CR_CPU")
    cluster, notes = draft(resplan, text)
    assert "SelectTypeParameters=CR_CPU" in notes["memory_not_consumable"]["text"]
    assert list(cluster["partitions"]) == ["batch"]


def test_only_warns_where_cloud_nodes_are_hidden(resplan):
    text = cluster_text(nodes("a", 2, "batch,local"),
                        options={"batch": "TotalNodes=9", "local": "TotalNodes=2"})
    cluster, notes = draft(resplan, CLOUD_22 + text)
    assert [keys.get("mode") for keys in cluster["partitions"].values()] == ["warn", None]
    assert "PrivateData" in notes["hidden_nodes"]["fix"]
    for shown in (CLOUD_22.replace("none", "cloud"), CLOUD_22.replace("22.05", "24.11")):
        assert draft(resplan, shown + text)[1] == {}
    resplan.write("saved", CLOUD_22 + text.partition("NodeName")[0])
    assert "PrivateData" in resplan.notes("init --from saved", 3)["bad_input"]["text"]


def test_nodes_without_memory_are_explained(resplan):
    resplan.write("saved", cluster_text(nodes("a", 2, "batch", memory=1)))
    assert "RealMemory" in resplan.notes("init --from saved", 3)["nothing_to_govern"]["text"]


def test_writes_a_new_file_and_never_overwrites(resplan):
    command = f"init --from {saved(RELEASES[0])}"
    assert "resplan check --live new.yaml" in resplan.prose(f"{command} new.yaml")
    assert (resplan.folder / "new.yaml").read_text() == resplan(command).stdout
    mine = resplan.write("mine.yaml", "mine")
    (resplan.folder / "link.yaml").symlink_to("elsewhere")
    for name in ("new.yaml", "mine.yaml", "link.yaml"):
        assert "file_exists" in resplan.notes(f"{command} {name}", status=3)
    assert "bad_policy" in resplan.notes(f"{command} mine.yaml --merge", status=3)
    assert mine.read_text() == "mine"
    assert not (resplan.folder / "elsewhere").exists()


def test_a_new_policy_has_the_safe_choices(resplan):
    policy = yaml.safe_load(resplan(f"init --from {saved(RELEASES[0])}").stdout)
    assert policy["choices"] == {"above_ratio": "add_cpus", "spare_memory": "keep"}
    assert policy["admin_comment"] == "if_empty"


def limits(**mib):
    return {name: f"MaxMemPerCPU={limit}" for name, limit in mib.items()}


# The nodes have 4G a CPU. Each case has the CPUs that 12G costs in each partition, and what init
# must say of a ratio that it cannot keep.
SITE_RATIOS = {
    "like nodes": (cluster_text(nodes("a", 2, "one"), options=limits(one=2048)), {"one": 6}, None),
    "the cluster's limit, unless the partition has its own": (
        "MaxMemPerCPU = 2048\n" + cluster_text(
            nodes("a", 2, "one"), nodes("b", 2, "two"), nodes("c", 2, "three"),
            options={"two": "MaxMemPerCPU=1024", "three": "MaxMemPerNode=65536"}),
        {"one": 6, "two": 12, "three": 3}, None),
    "below every type of a mixed partition": (
        cluster_text(nodes("a", 2, "one"), nodes("m", 1, "one", **BIG), options=limits(one=2048)),
        {"one": 6}, None),
    "some of the nodes are also in a partition without a limit": (
        cluster_text(nodes("a", 2, "one"), nodes("b", 5, "one,two"), options=limits(one=2048)),
        {"one": 6, "two": 3}, None),
    "the same nodes under two limits": (
        cluster_text(nodes("a", 2, "one,two"), options=limits(one=1024, two=2048)),
        {"one": 6, "two": 6}, "one has MaxMemPerCPU=1024, but its jobs will pay by 2G"),
    "more than the nodes have": (
        cluster_text(nodes("a", 2, "one"), options=limits(one=6144)),
        {"one": 3}, "one has MaxMemPerCPU=6144, but its jobs will pay by 4G"),
    "like losses are one warning": (
        "MaxMemPerCPU = 6144\n" + cluster_text(nodes("a", 2, "one,two,three")),
        {"one": 3, "three": 3}, "Nor is it kept in the partitions two"),
}


@pytest.mark.parametrize("text, cpus, said", SITE_RATIOS.values(), ids=SITE_RATIOS)
def test_jobs_pay_by_the_sites_ratio_or_init_says_why_not(resplan, text, cpus, said):
    _, notes = draft(resplan, text)
    assert {name: resplan.json(f"--policy new.yaml -p {name} -n1 --mem=12G")["plan"]["cpus"]
            for name in cpus} == cpus
    assert list(notes) == (["ratio_not_kept"] if said else [])
    assert not said or said in notes["ratio_not_kept"]["text"]
    policy = (resplan.folder / "new.yaml").read_text()
    for later in (text, text.replace("MaxMemPerCPU", "Removed")):
        resplan.write("saved", later)
        assert resplan.notes("init new.yaml --merge --from saved") == {}
        assert (resplan.folder / "new.yaml").read_text() == policy
    assert resplan.json("check --live --strict new.yaml --from saved")["status"] == "ok"


@pytest.mark.parametrize("setting, raised", [
    ("DefMemPerNode=1228800", 102), ("DefMemPerCPU=24000", 4), ("DefMemPerNode=24000", None),
    ("DefMemPerCPU=12136", None)])
def test_init_and_check_name_a_default_that_raises_every_job(resplan, setting, raised):
    _, notes = draft(resplan, setting.replace("=", " = ") + "\n" + cluster_text(
        nodes("n", 2, "main,spare,whole", 128, 1553408, Sockets=2, CoresPerSocket=32,
              ThreadsPerCore=2), options={"whole": "OverSubscribe=EXCLUSIVE"}))
    assert resplan.json("--policy new.yaml -n1")["plan"]["cpus"] == (raised or 2)
    for found in (notes, resplan.notes("check --live new.yaml --from saved"),
                  resplan.notes("init new.yaml --merge --from saved")):
        note = found.get("default_memory_raises")
        assert bool(note) == bool(raised)
        if raised:
            assert note["level"] == "warning"
            assert (f"{setting}, so in the partition main a bare -n1 goes from 2 CPUs to {raised}. "
                    "It is also raised in the partition spare.") in note["text"]
            assert f"write DefMemPerCPU=12136 in place of {setting}" in note["fix"]
