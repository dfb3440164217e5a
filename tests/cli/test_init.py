# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan init on saved output. tests/live has it on running clusters."""

import random
import re
from collections import Counter

import pytest
import yaml

from cluster import SHIPPED_POLICY
from cluster.nodes import size_mib
from scontrol_text import MIXED_POLICY, RELEASES, cluster_text, nodes, saved

BIG = {"memory": 1048576}
GPU = {"Gres": "gpu:4(S:0-1)"}
CLOUD_22 = "SLURM_VERSION = 22.05.8\nResumeProgram = /bin/wake\nPrivateData = none\n"


def cluster_of(text, name=None):
    clusters = yaml.load(text, yaml.BaseLoader)["clusters"]
    return clusters[name or next(iter(clusters))]


def draft(resplan, text):
    """The cluster of a new policy that check has accepted, and the notes by their codes."""
    resplan.write("saved", text)
    answer = resplan.json("init --from saved")
    resplan.write("new.yaml", answer["text"])
    resplan.json("check new.yaml")
    return cluster_of(answer["text"]), {note["code"]: note for note in answer["notes"]}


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


@pytest.mark.parametrize("release", RELEASES)
def test_warnings_fail_only_with_strict(resplan, release):
    command = f"check --from {saved(release)} {MIXED_POLICY}"
    assert set(resplan.notes(command)) == {
        "node_count", "one_type_a_job", "plugin_not_checked", "ungoverned_partition",
        "update_access"}
    assert resplan.json(f"{command} --strict", status=1)["status"] == "mismatch"
    assert "Fix: In the type on line 11, write 'nodes: 4'." in resplan.prose(command)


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
