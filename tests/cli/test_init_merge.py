# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan init --merge on saved output."""

import random
import re
from collections import Counter

import pytest
import yaml

from cluster import SHIPPED_POLICY
from cluster.nodes import size_mib
from drafts import cluster_of, draft
from scontrol_text import BIG, CLOUD_22, MIXED_POLICY, RELEASES, cluster_text, nodes, saved

MINE = """\
# Our policy.
version: 1
clusters:
  lab:
    free_partitions: [scavenge]
    ungoverned: [debug]
    defaults: {cpus_per_gpu: 4}  # ours, not Slurm's
    partitions:
      batch:
        types:
          - old    # bought in März
        mem_per_cpu: 3G  # decided by the board
        limits:
          max_nodes: 2  # against hogs
      scavenge: {types: [old], mode: warn, limits: {max_nodes: 1, cpus_per_gpu: 8}}
    node_types:
      old: {cpus: 32, memory: 128G, mem_per_cpu: 3G, node_names: "a[1-4]"}  # rack 1
# The end."""
MERGED = """\
# Our policy.
version: 1
clusters:
  lab:
    free_partitions: [scavenge]
    ungoverned: [debug]
    defaults: {cpus_per_gpu: 4, mem_per_cpu: 1G}  # ours, not Slurm's
    partitions:
      batch:
        types: [old, fat]    # bought in März
        mem_per_cpu: 3G  # decided by the board
        # limits:
        #   max_nodes: 2  # against hogs
      scavenge: {types: {old: 4}, mode: warn, limits: {cpus_per_gpu: 8}}
      big: {types: [fat]}
    node_types:
      old: {cpus: 32, memory: 128G, mem_per_cpu: 3G, node_names: "a[1-4],b[1-2]"}  # rack 1
      fat: {cpus: 32, memory: 1024G, mem_per_cpu: 32G, node_names: m1, feature: fat}
# The end."""
GROWN = "DefMemPerCPU = 1024\n" + cluster_text(
    nodes("a", 4, "batch,scavenge,debug"), nodes("b", 2, "batch"),
    nodes("m", 1, "batch,big", **BIG, AvailableFeatures="fat"))


def merge(resplan, policy, text, status=0):
    """The file after a merge, and the notes by their codes."""
    path = resplan.folder / "mine.yaml"
    path.write_bytes(policy.encode())
    resplan.write("saved", text)
    notes = resplan.notes("init mine.yaml --merge --from saved", status)
    return path.read_bytes().decode(), notes


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_merge_keeps_choices_and_comments(resplan, start, newline):
    text, _ = merge(resplan, start + MINE.replace("\n", newline), GROWN)
    assert text == start + MERGED.replace("\n", newline)
    assert merge(resplan, text, GROWN) == (text, {})


def test_shows_what_changed_and_writes_nothing(resplan):
    path = resplan.write("mine.yaml", MINE)
    resplan.write("saved", GROWN)
    for said in (resplan.prose("init mine.yaml --from saved"),
                 resplan.prose("init --from saved", env={"RESPLAN_POLICY": "mine.yaml"})):
        for change in ("node_types.fat: new, 1 node (m1) with 32 CPUs and 1024G",
                       "partitions.big: new", "defaults.mem_per_cpu: 1G, was none",
                       "partitions.batch.limits.max_nodes: none, was 2", "--merge"):
            assert change in said
    assert path.read_text() == MINE


def test_merge_replaces_the_file_behind_a_link_at_one_stroke(resplan):
    path = resplan.write("real/mine.yaml", MINE)
    path.chmod(0o640)
    (resplan.folder / "resplan.yaml").symlink_to(path)
    resplan.write("saved", GROWN)
    conf = resplan.write("slurm.conf", "ClusterName=lab\n")
    with path.open() as reader:
        resplan.json("init --merge --from saved", env={"SLURM_CONF": str(conf)})
        assert reader.read() == MINE
    assert (path.read_text(), path.stat().st_mode & 0o777) == (MERGED, 0o640)
    assert list(path.parent.iterdir()) == [path]


def test_a_type_follows_its_nodes_and_is_commented_out_with_them(resplan):
    upgraded = GROWN.replace("CPUTot=32 RealMemory=1048576", "CPUTot=30 RealMemory=2097152")
    assert cluster_of(merge(resplan, MERGED, upgraded)[0])["node_types"]["fat"] == {
        "cpus": "30", "memory": "2048G", "mem_per_cpu": "32G", "node_names": "m1", "feature": "fat"}
    text, notes = merge(resplan, MERGED, cluster_text(nodes("a", 4, "batch")))
    assert "      # fat: {" in text and "      # big: {" in text
    assert list(cluster_of(text)["partitions"]) == ["batch", "scavenge"]
    assert (notes["partition_gone"]["level"], notes["type_gone"]["level"]) == ("warning", "change")


@pytest.mark.parametrize("policy, text, cause", [
    (MINE.replace("old: {", "old: &old {").replace("# The end.", """\
  other:
    partitions: {batch: {types: old}}
    node_types: {old: *old}"""), GROWN, "line 17 is shared through a YAML anchor"),
    (MINE, CLOUD_22 + GROWN.replace("Default=YES", "Default=YES TotalNodes=99"), "hides nodes"),
])
def test_a_merge_that_could_do_harm_changes_nothing(resplan, policy, text, cause):
    after, notes = merge(resplan, policy, text, status=3)
    assert after == policy
    assert cause in notes["cannot_merge"]["text"] and "new_type" in notes


def test_merge_says_to_save_utf_16_anew(resplan):
    (resplan.folder / "mine.yaml").write_text(MINE, encoding="utf-16")
    resplan.write("saved", GROWN)
    notes = resplan.notes("init mine.yaml --merge --from saved", status=3)
    assert "save it as UTF-8" in notes["cannot_merge"]["text"]


def test_merge_writes_out_an_alias_that_must_differ(resplan):
    policy = MINE.replace("      scavenge: {", "      big: *low\n      scavenge: {").replace(
        "      batch:\n", "      low: &low {types: {old: 1}}\n      batch:\n")
    text = GROWN.replace("NodeName=a1 ", "PartitionName=low\nNodeName=a1 ").replace(
        "batch,scavenge,debug", "batch,scavenge,debug,low", 1)
    merged, _ = merge(resplan, policy, text)
    assert "low: &low {types: {old: 1}}\n" in merged and "big: {types: {fat: 1}}\n" in merged


def test_merge_adds_a_cluster(resplan):
    before = SHIPPED_POLICY.read_text()
    text, _ = merge(resplan, before, GROWN)
    assert text.startswith(before)
    assert cluster_of(text, "lab") == draft(resplan, GROWN)[0]


TWINS = """\
version: 1
clusters:
  lab:
    node_types:
      standard: {mem_per_cpu: 3G, cpus: 32, memory: 120G, nodes: 4, partitions: [batch, long]}
      roomy: {mem_per_cpu: 8G, cpus: 32, nodes: 1, feature: roomy}
      big: {mem_per_cpu: 32G, cpus: 32, nodes: 1, partitions: {batch: big, long: big_long}}
"""
TWIN_NODES = (nodes("r", 1, "batch,long", memory=262144, AvailableFeatures="roomy"),
              nodes("m", 1, "big,big_long", **BIG))


def test_merge_keeps_types_that_name_their_partitions(resplan):
    same = cluster_text(nodes("a", 4, "batch,long"), *TWIN_NODES)
    assert merge(resplan, TWINS, same) == (TWINS, {})
    text, notes = merge(resplan, TWINS, cluster_text(
        nodes("a", 6, "batch,long"), *TWIN_NODES, nodes("g", 2, "batch,long", Gres="gpu:a40:2"),
        nodes("x", 3, "long", 96, 393216), options={"long": "MaxNodes=2"}))
    assert text == TWINS.replace("nodes: 4", "nodes: 6") + """\
      a40: {cpus: 32, memory: 128G, mem_per_cpu: 4G, gpus: {a40: 2}, nodes: 2,
        partitions_of: standard}
    partitions:
      long: {limits: {max_nodes: 2}}
"""
    assert "partition long fits 3 nodes (x[1-3])" in notes["nodes_left_out"]["text"]


def test_a_new_partition_takes_no_type_out_of_its_old_ones(resplan):
    roomy = [line.replace("batch,long", "batch,long,new") for line in TWIN_NODES[0]]
    text, _ = merge(resplan, TWINS, cluster_text(nodes("a", 4, "batch,long"), roomy, TWIN_NODES[1]))
    assert cluster_of(text)["partitions"] == {"new": {"types": ["roomy"]}}
    assert cluster_of(text)["node_types"]["roomy"]["partitions_of"] == "standard"


@pytest.mark.parametrize("release", RELEASES)
def test_merge_into_an_example_is_settled_after_one_round(resplan, release):
    text, notes = merge(resplan, MIXED_POLICY.read_text(), saved(release).read_text())
    assert "outside" in notes["new_partition"]["text"] and "new_type" not in notes
    assert merge(resplan, text, saved(release).read_text()) == (text, {})


def random_groups(draw, count):
    names = ["batch", "long", "debug", "all", "gpu", "big", "condo"]
    return [nodes(
        draw.choice(["n", "r1n0", "x-"]) + f"{draw.randrange(10**6)}_"
        + draw.choice(["", "0", "9"]),
        draw.choice([1, 3, 12]), ",".join(draw.sample(names, draw.randint(1, 3))),
        draw.choice([16, 32]), draw.choice([64, 128, 1024]) * draw.choice([990, 1000, 1024]),
        AvailableFeatures=draw.choice(["(null)", "ib", "ib,own1", "own2", "own3,ssd"]),
        Gres=draw.choice(["(null)"] * 4 + ["gpu:2", "gpu:a40:2", "gpu:a40:1,gpu:h100:1", "maya:2"]))
        for _ in range(count)]


def random_cluster(draw, groups):
    settings = ["", "MaxNodes=2", "DefMemPerCPU=1000", "DefMemPerNode=4096 MinNodes=2",
                "OverSubscribe=EXCLUSIVE"]
    return (draw.choice(["", "DefMemPerCPU = 1000\n", "DefMemPerNode = 2000\n"]) + cluster_text(
        *groups, options={name: draw.choice(settings) for name in ("batch", "long", "gpu")}))


def expand(lists):
    for stem, ranges in re.findall(r"([^,\[]+)(?:\[(.*?)\])?",
                                   lists if isinstance(lists, str) else ",".join(lists)):
        for first, _, last in (part.partition("-") for part in ranges.split(",")):
            numbers = range(int(first), int(last or first) + 1) if first else []
            yield from [f"{stem}{number:0{len(first)}}" for number in numbers] or [stem]


def assert_describes(cluster, text):
    """What the planner relies on."""
    live = {fields["NodeName"]: fields for line in text.splitlines() if line.startswith("Node")
            for fields in [dict(word.split("=") for word in line.split())]}
    types = cluster["node_types"]
    own = {name: list(expand(keys["node_names"])) for name, keys in types.items()}
    assert sorted(sum(own.values(), [])) == sorted(live)
    held = {}
    for name, keys in types.items():
        features = set()
        for node in map(live.get, own[name]):
            assert keys["cpus"] == node["CPUTot"]
            assert (size_mib(keys["mem_per_cpu"]) * int(keys["cpus"]) <= int(node["RealMemory"])
                    <= size_mib(keys["memory"]))
            gpus = re.findall(r"gpu:(?:(\w+):)?(\d+)", node["Gres"])
            assert keys.get("gpus", {}) == dict(gpus).get("", dict(gpus))
            assert "maya" not in node["Gres"] or keys["resources"] == {"maya": "2"}
            features |= set(node["AvailableFeatures"].split(",")) - {"(null)"}
            for partition in node["Partitions"].split(","):
                held.setdefault(partition, Counter())[name] += 1
        assert {*keys.get("features", []), keys.get("feature")} - {None} == features
        if "feature" in keys:
            assert set(own[name]) == {node for node in live if keys["feature"]
                                      in live[node]["AvailableFeatures"].split(",")}
    assert held == {
        partition: {name: int(keys["types"][name]) if isinstance(keys["types"], dict)
                    else len(own[name]) for name in keys["types"]}
        for partition, keys in cluster["partitions"].items()}


def settings_in_force(cluster):
    return {name: (keys.get("defaults", cluster.get("defaults")), keys.get("limits"),
                   keys.get("whole_nodes")) for name, keys in cluster["partitions"].items()}


def in_some_style(draw, text):
    """As init wrote it, or all in blocks or in brackets; with a comment on each line."""
    if (flow := draw.choice([None, False, True])) is not None:
        text = yaml.dump(yaml.load(text, yaml.BaseLoader), default_flow_style=flow,
                         sort_keys=False, indent=draw.choice([2, 4]))
    return "".join(f"{line}  # <{index}>\n" for index, line in enumerate(text.splitlines()))


def test_init_and_merge_describe_any_cluster(resplan):
    for seed in range(50):
        print(f"seed {seed}")
        draw = random.Random(seed)
        groups = random_groups(draw, draw.randint(1, 6))
        before = random_cluster(draw, groups)
        assert_describes(draft(resplan, before)[0], before)
        resplan.json("check --live new.yaml --from saved")
        policy = in_some_style(draw, (resplan.folder / "new.yaml").read_text())
        assert merge(resplan, policy, before)[0] == policy

        kept = [group[:draw.choice([1, 99, 99])] for group in groups if draw.random() < 0.8]
        after = random_cluster(draw, kept + random_groups(draw, draw.randint(not kept, 3)))
        merged, _ = merge(resplan, policy, after)
        assert_describes(cluster_of(merged), after)
        assert settings_in_force(cluster_of(merged)) == settings_in_force(draft(resplan, after)[0])
        assert sorted(re.findall("# <.*>", merged)) == sorted(re.findall("# <.*>", policy))


def test_the_sites_ratio_outlasts_richer_nodes_that_join(resplan):
    draft(resplan, cluster_text(nodes("a", 1, "batch"), options={"batch": "MaxMemPerCPU=2048"}))
    merge(resplan, (resplan.folder / "new.yaml").read_text(),
          cluster_text(nodes("a", 1, "batch"), nodes("m", 9, "batch", **BIG)))
    assert resplan.json("--policy mine.yaml -n1 --mem=12G")["plan"]["cpus"] == 6


def test_a_limit_in_slurm_does_not_lower_the_admins_ratio(resplan):
    assert merge(resplan, MERGED, "MaxMemPerCPU = 1024\n" + GROWN) == (MERGED, {})
