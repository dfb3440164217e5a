# SPDX-License-Identifier: GPL-2.0-or-later
"""check --live on a real cluster whose partitions mix nodes. What it says that Slurm accepts, and
that the policy would refuse or move, is then tried on Slurm."""

import re

import pytest
from editing import put_in_force

from cluster import RESPLAN, Cluster, run_job

# Only the nodes come from this.
HARDWARE = """\
version: 1
clusters:
  lab:
    default_partition: day
    node_types:
      old: {mem_per_cpu: 2G, cpus: 8, nodes: 2, feature: gen1, partitions: [day]}
      new: {mem_per_cpu: 4G, cpus: 16, threads_per_core: 2, nodes: 2, feature: gen2}
      fat: {mem_per_cpu: 32G, cpus: 8, nodes: 1, partitions: [big]}
      gpu: {mem_per_cpu: 8G, cpus: 8, nodes: 1, gpus: 2, gpu_models: [a40], partitions: [gpu]}
"""
PARTITIONS = {
    "day": "DefMemPerCPU=1024",
    "gpu": "DefCpuPerGPU=2 DefMemPerGPU=8192",
    "held": "Nodes=new[1-2] MaxCPUsPerNode=12 MaxMemPerNode=40960 MaxNodes=1",
    "wide": "Nodes=old[1-2] MinNodes=2 OverSubscribe=EXCLUSIVE",
    "outside": "Nodes=old[1-2],new[1-2],fat1,gpu1",
}
POLICY = """\
version: 1
clusters:
  lab:
    mode: enforce
    default_partition: day
    partitions:
      day: {types: [old, new], defaults: {mem_per_cpu: 1G}, overflow: big}
      big: {types: [fat]}
      gpu: {types: [gpu], defaults: {cpus_per_gpu: 2, mem_per_gpu: 8G}}
      held: {types: [new], limits: {cpus_per_node: 12, mem_per_node: 40G, max_nodes: 1}}
      wide: {types: [old], whole_nodes: true, limits: {min_nodes: 2}}
      outside: {types: [old, new, fat, gpu]}
    node_types:
      old: {mem_per_cpu: 2G, cpus: 8, feature: gen1, features: [odd], node_names: "old[1-2]"}
      new: {mem_per_cpu: 4G, cpus: 16, threads_per_core: 2, feature: gen2, features: [odd],
            node_names: "new[1-2]"}
      fat: {mem_per_cpu: 32G, cpus: 8, features: [odd], node_names: fat1}
      gpu: {mem_per_cpu: 8G, cpus: 8, gpus: {a40: 2}, features: [odd], node_names: gpu1}
"""


@pytest.fixture(scope="module")
def lab():
    with Cluster(HARDWARE, partitions=PARTITIONS) as cluster:
        yield cluster


def changed(old, new):
    assert old in POLICY
    return POLICY.replace(old, new, 1)


def findings(cluster, policy=POLICY):
    """The errors and warnings, each as one line, by code."""
    path = cluster.work_dir / "checked.yaml"
    path.write_text(policy)
    answer = cluster.resplan(["check", "--live", path])
    failed = any(note["level"] == "error" for note in answer["notes"])
    assert answer["status"] == ("mismatch" if failed else "ok"), answer
    return {note["code"]: f"{note['level']}: {note['text']} {note['fix']}"
            for note in answer["notes"] if note["level"] != "advice"}


def assert_finds(found, code, phrases):
    assert code in found, found
    for phrase in phrases:
        assert phrase in found[code]


def test_a_true_policy_has_no_finding_and_no_job_is_submitted(lab):
    before = int(lab.submit("--hold"))
    assert findings(lab) == {}
    assert int(lab.submit("--hold")) == before + 1


def test_the_policy_of_init_has_no_finding(lab):
    assert findings(lab, lab.output([RESPLAN, "init"])) == {}


def lands_in(cluster, policy, options):
    """The partition that Slurm would run it in, or None."""
    put_in_force(cluster, policy)
    result = cluster.sbatch(f"--test-only {options}")
    return re.search(r"in partition (\S+)", result.stderr)[1] if result.returncode == 0 else None


HARMS = {
    "a shape is left out": (
        "outside: {types: [old, new, fat, gpu]}", "outside: {types: [old, new, gpu]}",
        "would_refuse", ["--partition=outside", "--mem=256G", "nodes such as fat1"]),
    "too little memory": ("32G, cpus: 8", "16G, cpus: 8", "would_refuse",
                          ["--mem=256G", "'memory: 256G'", "Likewise for partition outside"]),
    "too few GPUs": ("{a40: 2}", "{a40: 1}", "would_refuse", ["--gres=gpu:a40:2"]),
    "overflow takes what the partition can run": (
        "[old, new], defaults", "[old], defaults", "would_move",
        ["--partition=day", "move it to big", "nodes such as new1"]),
}


@pytest.mark.parametrize("old, new, code, phrases", HARMS.values(), ids=HARMS)
def test_the_request_that_it_names_is_harmed(lab, old, new, code, phrases):
    policy = changed(old, new)
    found = findings(lab, policy)
    assert_finds(found, code, ["error", *phrases])
    options = " ".join(re.match(r"error: Slurm \w+((?: --[^\s,]+)+)", found[code])[1].split())
    asked = re.search(r"--partition=(\S+)", options)[1]
    assert lands_in(lab, policy.replace("mode: enforce", "mode: warn"), options) == asked
    assert lands_in(lab, policy, options) == ("big" if code == "would_move" else asked)
    if code == "would_refuse":
        assert "would pass on at any ratio" in found[code]
        assert lab.resplan(options)["status"] == "refused"
        live = lab.resplan(f"--live {options}")
        assert (live["status"], live["live"]["verdict"]) == ("unmanaged", "starts")
        assert lab.resplan(f"--live {options} --mem=9T")["status"] == "refused"
    assert lands_in(lab, POLICY, options) == asked


MISSTATED = {
    "def_mem_per_cpu": ("{mem_per_cpu: 1G}", "{mem_per_cpu: 2G}",
                        ["warning", "'day: {defaults: {mem_per_cpu: 1G}}'", "init --merge"]),
    "def_cpu_per_gpu": ("cpus_per_gpu: 2, ", "", ["error", "{defaults: {cpus_per_gpu: 2}}"]),
    "def_mem_per_gpu": (", mem_per_gpu: 8G", "", ["error", "{defaults: {mem_per_gpu: 8G}}"]),
    "max_cpus_per_node": ("cpus_per_node: 12, ", "", ["error", "{limits: {cpus_per_node: 12}}"]),
    "max_mem_per_node": ("mem_per_node: 40G", "mem_per_node: 50G", ["error", "mem_per_node: 40G"]),
    "max_nodes": ("[fat]}", "[fat], limits: {max_nodes: 3}}", ["Remove 'max_nodes'", "line 8"]),
    "min_nodes": (", limits: {min_nodes: 2}", "", ["error", "{limits: {min_nodes: 2}}"]),
    "exclusive_partition": ("whole_nodes: true, ", "", ["error", "'wide: {whole_nodes: true}'"]),
    "one_task_per_core": ("mode: enforce", "one_task_per_core: true", [
        "error", "'day: {one_task_per_core: false}'", "Likewise for partitions held and outside"]),
    "node_count": ("held: {types: [new]", "held: {types: {new: 5}", ["warning", "'new: 2'"]),
    "unlisted_type": ("[old, new, fat, gpu]", "[new, fat, gpu]", ["2 nodes of the type old"]),
    "type_not_in_partition": ("[fat]}", "[fat, old]}", ["error", "type old", "partition big"]),
    "node_features": ("cpus: 8, features: [odd]", "cpus: 8", ["type fat have the feature odd"]),
    "missing_feature": ("gen2", "gen3", ["error", "nodes new1 and new2"]),
    "stray_feature": ("gen2", "cpu_a", ["warning", "also on nodes old1 and old2"]),
    "node_names": ('"old[1-2]"', "old1", ["warning", "lack node old2"]),
    "gpu_model": ("{a40: 2}", "{a40: 1, h100: 1}", ["error", "model h100", "Gres=gpu:a40:2"]),
}


@pytest.mark.parametrize("code", MISSTATED)
def test_it_says_what_to_write(lab, code):
    old, new, phrases = MISSTATED[code]
    found = findings(lab, changed(old, new))
    assert_finds(found, code, phrases)
    assert "Remove Def" not in " ".join(found.values())


@pytest.mark.parametrize("old, new", [
    ("mode: enforce", "choices: {above_ratio: refuse}"),
    ("mem_per_gpu: 8G}", "mem_per_gpu: 8G}, limits: {cpus_per_gpu: 2, above_cpus_per_gpu: refuse}"),
])
def test_a_refusal_that_the_site_chose_is_no_fault(lab, old, new):
    assert findings(lab, changed(old, new)) == {}
    assert lands_in(lab, changed(old, new), "-p gpu --gres=gpu:1 -n1 -c3 --mem-per-cpu=9G") is None


def test_a_default_of_the_policy_alone_is_no_fault_since_jobs_get_it(lab):
    policy = changed("fat, gpu]}", "fat, gpu], defaults: {cpus_per_gpu: 3}}")
    assert findings(lab, policy) == {}
    put_in_force(lab, policy)
    assert run_job(lab, "-p outside --gres=gpu:1 --mem=1G").cpus == 3


@pytest.mark.parametrize("change, undo, code, phrases", [
    ("big allowgroups=root", "big allowgroups=ALL", "redirect_access",
     ["warning", "from day (AllowGroups=ALL) to big", "out of the overflow of day"]),
    ("day oversubscribe=force:4", "day oversubscribe=no", "oversubscribed", ["FORCE:4"]),
])
def test_it_follows_the_cluster(lab, change, undo, code, phrases):
    lab.output(f"scontrol update partitionname={change}")
    try:
        assert_finds(findings(lab), code, phrases)
    finally:
        lab.output(f"scontrol update partitionname={undo}")


def test_what_else_changes_a_job_and_nodes_that_slurm_hides():
    lua = ("function slurm_job_submit() return slurm.SUCCESS end\n"
           "function slurm_job_modify() return slurm.SUCCESS end\n")
    conf = ["CliFilterPlugins=lua", "ResumeProgram=/bin/true", "SuspendProgram=/bin/true",
            "SuspendTime=9999",
            *(f"NodeName=sky{number} NodeAddr=127.0.0.1 NodeHostname=localhost Port={number} "
              "CPUs=8 RealMemory=262144 Features=odd State=CLOUD" for number in (1, 2, 3)),
            "PartitionName=sky Nodes=sky[1-3]"]
    policy = changed("      big:", "      sky: {types: [sky]}\n      big:") + (
        "      sky: {mem_per_cpu: 32G, cpus: 8, features: [odd], node_names: 'sky[1-3]'}\n")
    with Cluster(HARDWARE, partitions=PARTITIONS, plugins="resplan,lua", lua=lua,
                 extra_conf=conf) as cluster:
        found = findings(cluster, policy)
        hidden = "sky1" not in cluster.output("scontrol -a -o show nodes")
    assert set(found) == {"plugin_order", "cli_filter", *["hidden_nodes"] * hidden}
    assert_finds(found, "plugin_order", ["warning", "JobSubmitPlugins=lua,resplan "])
    assert_finds(found, "cli_filter", ["warning", "A preview does not see"])
    assert not hidden or "shows 0 of the 3 in the partition sky" in found["hidden_nodes"]
