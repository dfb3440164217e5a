# SPDX-License-Identifier: GPL-2.0-or-later
"""The rules for partitions that list their node types, and for what a site has set."""

import json

import pytest

POLICY = """version: 1
clusters:
  site:
    default_partition: day
    partitions:
      day: {types: [lean, usual, fat], mem_per_cpu: 4G}
      week: {types: [usual]}
      plain: {types: [bare_lean, bare_usual], mem_per_cpu: 4G}
      small: {types: [usual], overflow: big}
      big: {types: [fat]}
      few: {types: [usual], limits: {cpus_per_node: 16}}
      wide: {types: [usual], limits: {min_nodes: 2, max_nodes: 4}}
      whole: {types: [usual], whole_nodes: true}
      cores: {types: [threaded], one_task_per_core: true}
      by_cpu: {types: [by_thread]}
      spare: {types: [threaded], defaults: {mem_per_cpu: 3G}}
      modest: {types: [usual], defaults: {mem_per_cpu: 1G}}
      near: {types: [usual], defaults: {mem_per_cpu: 4300M}}
      generous: {types: [usual], defaults: {mem_per_node: 16G}}
      gpu: {types: [sliced], defaults: {cpus_per_gpu: 3, mem_per_gpu: 10G}}
      capped: {types: [sliced], limits: {cpus_per_gpu: 4, above_cpus_per_gpu: refuse}}
      trial: {types: [usual], mode: warn}
    node_types:
      lean: {cpus: 64, mem_per_cpu: 2G, feature: lean, node_names: "l[1-4]"}
      usual: {cpus: 32, mem_per_cpu: 4G, feature: usual, node_names: "u[01-40]"}
      fat: {cpus: 24, mem_per_cpu: 32G, feature: fat, node_names: "f[1-2]"}
      bare_lean: {cpus: 64, mem_per_cpu: 2G}
      bare_usual: {cpus: 32, mem_per_cpu: 4G}
      threaded: {cpus: 128, threads_per_core: 2, mem_per_cpu: 2G}
      by_thread: {cpus: 16, cores: 8, mem_per_cpu: 1G}
      sliced: {cpus: 32, mem_per_cpu: 8G, gpus: {a100: 1, 1g.10gb: 7}, resources: {shard: 8}}
"""


@pytest.fixture
def preview(resplan):
    resplan.write("policy.yaml", POLICY)
    return lambda options: json.loads(resplan(f"--json --policy policy.yaml {options}").stdout)


def codes(answer):
    return {note["code"] for note in answer["notes"]}


@pytest.mark.parametrize("options, partitions, cpus, gib, types", [
    ("-n1 --mem=40G", "day", 10, 40, "usual fat"),
    ("-n1 --mem=2G", "day", 1, 2, "usual lean fat"),
    ("-c48", "day", 48, 96, "lean"),
    ("-n1 --mem=320G", "day", 10, 320, "fat"),
    ("-n1 --mem=40G -w l1", "day", 20, 40, "lean"),
    ("-n1 --mem=64G -C fat", "day", 2, 64, "fat"),
    ("-n1 --mem=120G", "day", 30, 120, "usual"),
    ("-n1 --mem=120G -x u01", "day", 30, 120, "usual"),
    ("-n1 --mem=40G -x u[01-40],f[1-2]", "day", 20, 40, "lean"),
    ("-n1 --mem=320G -x f1,f1", "day", 10, 320, "fat"),
    ("-n1 --mem=40G -w l1,l1", "day", 20, 40, "lean"),
    ("-n1 --mem=120G -x elsewhere1", "day", 24, 120, "usual lean fat"),
    ("--exclusive --mem-per-cpu=32G", "day", 24, 768, "fat"),
    ("--exclusive --mem-per-cpu=4G", "day", 32, 128, "usual fat"),
    ("-N44 --mem=40G", "day", 440, 1760, "usual lean fat"),
    ("-p day,week,other --mem=8G", "day,week,other", 2, 8, "usual lean fat"),
    ("-p small --mem=320G", "big", 10, 320, "fat"),
    ("-p small --mem-per-cpu=8G", "big", 1, 8, "fat"),
    ("-p week --mem-per-cpu=8G", "week", 2, 8, "usual"),
    ("-p week -N50", "week", 50, 200, "usual"),
    ("-p few --mem=100G", "few", 16, 100, "usual"),
    ("-p few -c16", "few", 16, 64, "usual"),
    ("-p few -n60 --mem=10G", "few", 60, 40, "usual"),
    ("-p wide -n4 --mem=40G", "wide", 20, 80, "usual"),
    ("-p whole -n1", "whole", 32, 128, "usual"),
    ("-p cores -n40", "cores", 80, 160, "threaded"),
    ("-p by_cpu --mem=12G", "by_cpu", 12, 12, "by_thread"),
    ("-p by_cpu --mem=12G --hint=nomultithread", "by_cpu", 8, 12, "by_thread"),
    ("-p spare -n1", "spare", 4, 6, "threaded"),
    ("-p modest -n4", "modest", 4, 4, "usual"),
    ("-p generous -n1", "generous", 4, 16, "usual"),
    ("-p gpu --gres=gpu:2", "gpu", 6, 20, "sliced"),
    ("-p gpu --gres=gpu:1g.10gb:2 -c1", "gpu", 3, 20, "sliced"),
])
def test_what_a_job_gets(preview, options, partitions, cpus, gib, types):
    plan = preview(options)["plan"]
    assert (plan["partitions"], plan["cpus"], plan["memory_mib"]) == (partitions, cpus, gib * 1024)
    assert plan["node_types"] == types.split()


def test_a_default_just_above_the_ratio_costs_no_cpus(preview):
    plan = preview("-p near -n4")["plan"]
    assert (plan["cpus"], plan["memory_mib"]) == (4, 4 * 4300)


@pytest.mark.parametrize("options, code, words", [
    ("-n1 --mem=40G", "feature_added", "usual|fat"),
    ("-p plain --mem=40G", "node_may_be_leaner", "bare_lean"),
    ("--exclusive", "nodes_differ", "other totals"),
    ("-p wide -N1", "beyond_limit", "MinNodes of 2"),
    ("-p wide -N5", "beyond_limit", "MaxNodes of 4"),
    ("-p gpu -n1", "no_gpu_asked", "--gres=gpu:1"),
    ("-p gpu --gres=gpu:1 --mem=240G", "strands_gpus", "other 7 GPUs"),
    ("-c65", "too_many_cpus", "64 CPUs"),
    ("-p few -c17", "too_many_cpus", "16 CPUs"),
    ("-p small --mem=1T", "too_much_memory", "768G"),
    ("--gres=gpu:1", "no_gpus", "such as capped"),
    ("-p gpu -N1 --gres=gpu:a100:2", "too_many_gpus", "has 1 of the model"),
    ("-p gpu --gres=shard:9", "too_many_resources", "has 8"),
    ("-p capped --gres=gpu:1 --mem=40G", "too_many_cpus_per_gpu", "allows 4 a GPU"),
])
def test_what_a_job_is_told(preview, options, code, words):
    assert [note for note in preview(options)["notes"]
            if note["code"] == code and words in note["text"]]


@pytest.mark.parametrize("options", ["-p gpu --gres=shard:1", "-p gpu --gres=gpu:1 -c8", "-n4"])
def test_an_ordinary_job_gets_no_warning(preview, options):
    assert [note for note in preview(options)["notes"] if note["level"] == "warning"] == []


def test_a_list_is_enforced_if_one_of_its_partitions_is(preview):
    assert preview("-p trial --mem=8G")["status"] == "unmanaged"
    assert preview("-p trial,week --mem=8G")["status"] == "planned"


def test_puma_warns_of_stranded_gpus(resplan):
    assert "strands_gpus" in codes(resplan.json("--gres=gpu:1 --mem=450G"))


def test_a_standard_type_without_a_feature_may_land_on_a_leaner_one(resplan):
    resplan.write("policy.yaml", """version: 1
clusters:
  site:
    node_types:
      standard: {cpus: 32, mem_per_cpu: 8G, nodes: 4, partitions: [batch]}
      lean: {cpus: 32, mem_per_cpu: 4G, nodes: 4, feature: lean}
""")
    answer = resplan.json("--policy policy.yaml -n1 --mem=64G")
    assert not answer["plan"]["exact"] and "node_may_be_leaner" in codes(answer)


@pytest.mark.parametrize("options, rewritten", [
    ("-n4 --mem-per-cpu=64G", "--mem-per-cpu="), ("-n1 --mem-per-cpu=64G", "--mem=")])
def test_memory_goes_by_the_node_only_where_tasks_stay_apart(resplan, preview, options, rewritten):
    assert f"#SBATCH {rewritten}" in resplan(f"--policy policy.yaml --directives {options}").stdout


def test_a_refusal_is_explained_by_a_type_that_holds_a_task(preview, resplan):
    resplan.write("policy.yaml", POLICY.replace("lean: {cpus: 64", "lean: {cpus: 8"))
    assert "too_few_nodes" in codes(preview("-N1 -n3 -c30"))


def test_memory_within_the_ratio_is_not_lowered_for_spare_threads(resplan):
    limited = "one_task_per_core: true", "limits: {mem_per_node: 50G}"
    resplan.write("policy.yaml", POLICY.replace(*limited))
    assert "--mem-per-cpu=2G" in resplan.prose(
        "--directives --policy policy.yaml -p cores -n201 --mem-per-cpu=2G")
