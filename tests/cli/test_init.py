# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan init and check --live on saved output. tests/live has them on running clusters."""

import random

import pytest
import yaml

from scontrol_text import MIXED_POLICY, RELEASES, cluster_text, nodes, saved

BIG = {"memory": 1048576}
GPU = {"Gres": "gpu:4(S:0-1)"}


def draft(resplan, text):
    """The node types and the comments of a new policy, which both checks have accepted."""
    resplan.write("saved", text)
    answer = resplan.json("init --from saved")
    resplan.write("new.yaml", answer["text"])
    resplan.json("check new.yaml")
    resplan.json("check --live new.yaml --from saved")
    cluster, = yaml.load(answer["text"], yaml.BaseLoader)["clusters"].values()
    comments = " ".join(answer["text"].replace("#", " ").split())
    assert all(note["text"] in comments for note in answer["notes"])
    return cluster["node_types"], comments


@pytest.mark.parametrize("release", RELEASES)
def test_each_release_gives_the_same_policy(resplan, release):
    types, _ = draft(resplan, saved(release).read_text())
    assert types == draft(resplan, saved(RELEASES[0]).read_text())[0]
    assert list(types) == ["standard", "high_memory", "high_memory_2", "v100", "a100"]
    assert types["standard"] == {
        "mem_per_cpu": "3.75G", "cpus": "64", "threads_per_core": "2", "nodes": "4",
        "resources": {"maya": "1"}, "partitions": ["standard", "windfall", "outside"]}


@pytest.mark.parametrize("release", RELEASES)
def test_warnings_fail_only_with_strict(resplan, release):
    command = f"check --from {saved(release)} {MIXED_POLICY}"
    assert set(resplan.notes(command)) == {
        "node_count", "plugin_not_checked", "ungoverned_partition", "update_access"}
    assert resplan.json(f"{command} --strict", status=1)["status"] == "mismatch"
    assert "Fix: In the type on line 11, write 'nodes: 4'." in resplan.prose(command)


CLUSTERS = {
    "memory that differs a little is one type": (
        cluster_text(nodes("a", 3, "batch", 48, 191000), nodes("b", 2, "batch", 48, 192900)),
        {"standard": {"mem_per_cpu": "3.75G", "memory": "191000M", "nodes": "5"}},
        "191000M to 192900M"),
    "Slurm's own share is not the jobs'": (
        cluster_text(nodes("a", 2, "batch", 96, 491520, CPUEfctv=94, MemSpecLimit=10240)),
        {"standard": {"mem_per_cpu": "5G", "cpus": "94", "memory": None}}, ""),
    "cores counted as CPUs have one thread": (
        cluster_text(nodes("a", 2, "batch", Sockets=2, CoresPerSocket=16, ThreadsPerCore=2)),
        {"standard": {"threads_per_core": None}}, ""),
    "a feature selects large nodes in the same partition": (
        cluster_text(nodes("a", 5, "batch", AvailableFeatures="ib"),
                     nodes("m", 1, "batch", **BIG, AvailableFeatures="ib,rome,bigmem")),
        {"standard": {}, "high_memory": {"feature": "bigmem", "partitions_of": "standard"}}, ""),
    "large nodes that nothing selects are left out": (
        cluster_text(nodes("a", 5, "batch"), nodes("m", 1, "batch", **BIG)),
        {"standard": {}}, "Left out: node m1, with 32 CPUs and 1024G: no feature"),
    "twins match the longest name, and the spare one the main queue": (
        cluster_text(nodes("a", 5, "batch,priority,high_priority"),
                     nodes("g", 1, "gpu,gpu_high_priority,priority-gpu,gpu_test", **GPU)),
        {"standard": {}, "gpu": {"partitions": {
            "batch": "gpu", "high_priority": "gpu_high_priority", "priority": "priority-gpu"}}},
        "Left out: the partition gpu_test"),
    "a partition of all nodes is left out, and debug is a queue": (
        cluster_text(nodes("a", 5, "batch,all"), nodes("d", 1, "debug,batch,all"),
                     nodes("m", 1, "big,all", **BIG)),
        {"standard": {"partitions": ["batch", "debug"], "nodes": "6"},
         "high_memory": {"partitions": ["big"]}}, "Left out: the partition all, since it spans"),
    "a default partition of all nodes is governed": (
        cluster_text(nodes("a", 2, "all"), nodes("g", 9, "all,gpu", **GPU)),
        {"standard": {"partitions": ["all"]}, "gpu": {"partitions": ["gpu"]}}, ""),
    "a queue without the shared large nodes is left out": (
        cluster_text(nodes("a", 5, "batch,debug"),
                     nodes("m", 1, "batch", **BIG, AvailableFeatures="big")),
        {"standard": {"partitions": ["batch"]}, "high_memory": {}},
        "Left out: the partition debug"),
    "one group's large nodes take no redirects": (
        cluster_text(nodes("a", 5, "batch"), nodes("m", 1, "physics", **BIG),
                     options={"physics": "AllowAccounts=physics"}),
        {"standard": {}, "high_memory": {"role": "by_request"}}, "shut out"),
    "nodes with one or two GPUs are one type": (
        cluster_text(nodes("a", 1, "batch"), nodes("g", 2, "gpu", Gres="gpu:p100:1(S:0)"),
                     nodes("h", 1, "gpu", Gres="gpu:p100:2(S:0,1),fs:lustre:no_consume:1")),
        {"standard": {}, "p100": {"gpus": "2", "nodes": "3", "resources": None}}, ""),
    "a cluster of GPU nodes alone": (
        cluster_text(nodes("g", 2, "gpu", **GPU)), {"standard": {"gpus": "4"}}, ""),
    "whole-node partitions and odd names are left out": (
        cluster_text(nodes("a", 2, "batch,whole,a+b,null,-"),
                     options={"whole": "OverSubscribe=EXCLUSIVE"}),
        {"standard": {"partitions": ["batch", "null", "-"]}}, "the partition a+b"),
}


@pytest.mark.parametrize("text, expected, comment", CLUSTERS.values(), ids=CLUSTERS)
def test_policy_of(resplan, text, expected, comment):
    types, comments = draft(resplan, text)
    assert list(types) == list(expected)
    assert {name: {key: types[name].get(key) for key in keys}
            for name, keys in expected.items()} == expected
    assert comment in comments


def random_cluster(draw):
    names = ["batch", "long", "debug", "all", "gpu", "gpu_long", "big", "big_batch", "condo"]
    groups = []
    for index in range(draw.randint(1, 6)):
        memory = draw.choice([64, 128, 256, 1024]) * draw.choice([1000, 1010, 1024])
        groups.append(nodes(
            f"k{index}n", draw.randint(1, 6), ",".join(draw.sample(names, draw.randint(1, 3))),
            draw.choice([16, 32]), memory, Weight=draw.randint(1, 3),
            AvailableFeatures=draw.choice(["(null)", "ib", f"ib,own{index}"]),
            Gres=draw.choice(["(null)"] * 4 + ["gpu:2", "gpu:a40:2", "gpu:a40:4", "gpu:h100:4"])))
    return cluster_text(*groups, options={draw.choice(names): "AllowAccounts=physics"})


def test_both_checks_accept_the_policy_of_any_cluster(resplan):
    for seed in range(150):
        text = random_cluster(random.Random(seed))
        print(f"seed {seed}")
        assert "standard" in draft(resplan, text)[0]


def test_writes_a_new_file_and_never_overwrites(resplan):
    command = f"init --from {saved(RELEASES[0])}"
    assert "resplan check --live new.yaml" in resplan.prose(f"{command} new.yaml")
    assert (resplan.folder / "new.yaml").read_text() == resplan(command).stdout
    mine = resplan.write("mine.yaml", "mine")
    (resplan.folder / "link.yaml").symlink_to("elsewhere")
    for name in ("mine.yaml", "link.yaml"):
        assert "file_exists" in resplan.notes(f"{command} {name}", status=3)
    assert mine.read_text() == "mine"
    assert not (resplan.folder / "elsewhere").exists()


def test_nodes_without_memory_are_explained(resplan):
    resplan.write("saved", cluster_text(nodes("a", 2, "batch", memory=1)))
    assert "RealMemory" in resplan.notes("init --from saved", 3)["nothing_to_govern"]["text"]


@pytest.mark.parametrize("old, new, code", [
    ("select/cons_tres", "select/linear", "select_type"),
    ("CR_CORE_MEMORY", "CR_SOCKET_MEMORY", "whole_sockets"),
    ("State=UP", "State=UP SelectTypeParameters=CR_CORE", "memory_not_consumable"),
    ("= resplan", "= lua,resplan_old", "plugin_not_listed"),
])
def test_a_setting_is_an_error(resplan, old, new, code):
    text = cluster_text(nodes("a", 2, "batch"))
    draft(resplan, text)
    resplan.write("saved", text.replace(old, new))
    assert resplan.notes("check new.yaml --from saved", status=1)[code]["level"] == "error"
