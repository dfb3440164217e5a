# SPDX-License-Identifier: GPL-2.0-or-later
"""The commands beside the preview, under a policy whose partitions list their node types."""

import json

import pytest
from scontrol_text import cluster_text, nodes

from cluster import ROOT
from history.records import answer, notes, sacct

POLICY = f"--policy {ROOT / 'etc/examples/partitions.yaml'}"


def run_json(resplan, command, args="", status=0):
    result = resplan(f"{command} --json {POLICY} {args}")
    assert (result.returncode, result.stderr) == (status, ""), result.stdout
    return json.loads(result.stdout)


def test_check_names_the_modes(resplan):
    assert "enforces in bigmem, day, scavenge, wide; only warns in gpu" in resplan.prose(
        f"check {POLICY}")


def test_table_shows_partitions(resplan):
    text = resplan.prose(f"table {POLICY}")
    assert "day* 4G older, newer; default 2G a CPU; up to 8 nodes; overflow to bigmem" in text
    assert "newer 6G 64 384G - 12 --constraint=gen2" in text
    assert "--gres=gpu:a100_1g.10gb:1" in text
    [cluster] = run_json(resplan, "table")["clusters"]
    partitions = {each["name"]: each for each in cluster["partitions"]}
    types = {each["name"]: each for each in cluster["node_types"]}
    assert (partitions["day"]["mem_per_cpu_mib"], partitions["day"]["overflow"]) == (
        4096, ["bigmem"])
    assert partitions["gpu"]["defaults"]["cpus_per_gpu"] == 8
    assert types["newer"]["partitions"] == ["day", "scavenge", "wide"]
    assert types["sliced"]["gpu_models"] == {"a100": 1, "a100_1g.10gb": 7}


def test_form_offers_every_queue_and_the_types_that_a_job_can_pick(resplan):
    limits = run_json(resplan, "form")["limits"]
    offered = {key: [option["value"] for option in limits[key]["options"]]
               for key in ("queue", "node_type")}
    assert offered == {"queue": ["day", "bigmem", "gpu", "scavenge", "wide"],
                       "node_type": ["older", "newer", "fat", "sliced"]}
    assert [limits[key]["max"] for key in ("cores", "memory", "gpus", "nodes")] == [
        64, 2048, 8, None]


@pytest.mark.parametrize("fields, partition, node_type", [
    ("node_type=newer", "day", "newer"), ("node_type=fat", "bigmem", "fat"),
    ("node_type=fat queue=scavenge", "scavenge", "fat"),
    ("node_type=sliced queue=scavenge gpus=2", "scavenge", "sliced")])
def test_form_gets_the_type(resplan, fields, partition, node_type):
    plan = run_json(resplan, "form", fields)["plan"]
    assert (plan["partition"], plan["node_types"]) == (partition, [node_type])


@pytest.mark.parametrize("fields, words", [
    ("node_type=fat queue=day", "the queue day has no fat nodes. Choose another type, or the queue "
     "bigmem."),
    ("node_type=a100 queue=gpu gpus=1", "nothing tells a100 nodes from the others"),
    ("node_type=sliced", "Ask for one or more")])
def test_form_says_why_it_cannot_get_the_type(resplan, fields, words):
    assert words in run_json(resplan, "form", fields, status=2)["notes"][0]["text"]


def test_form_without_a_queue_finds_one_where_the_type_is_alone(resplan):
    text = (ROOT / "etc/examples/partitions.yaml").read_text().replace("feature: gen2, ", "")
    resplan.write("plain.yaml", text)
    result = resplan("form --policy plain.yaml node_type=newer nodes=2")
    assert "--partition=wide" in json.loads(result.stdout)["native"]


def test_form_fills_in_advice(resplan):
    fields = "queue=bigmem node_type=fat cores=1 memory=40"
    [message] = [each for each in run_json(resplan, "form", fields)["display"]["messages"]
                 if "fields" in each]
    assert message["fields"] == {"queue": "day", "node_type": ""}


@pytest.mark.parametrize("args, code, words, partition, cpus", [
    ("-c1 --mem=8200M", "near_miss", "--mem=8G takes 2 CPUs instead of 3", "day", 2),
    ("-c1 --mem=390G", "near_miss", "--mem=384G stays in day", "day", 64),
    ("-c8 --mem-per-cpu=40G", "probably_total", "--mem=40G stays in day", "day", 10),
    ("-p bigmem --mem=40G", "standard_nodes", "in day, the same 40G takes 10 CPUs", "day", 10),
    ("-p bigmem --mem-per-cpu=32G", "standard_nodes", "the same 32G takes 8 CPUs", "day", 8),
])
def test_advice_is_a_request_that_works(resplan, args, code, words, partition, cpus):
    note = resplan.notes(f"{POLICY} {args}")[code]
    assert words in note["text"]
    plan = resplan.json(f"{POLICY} {' '.join(note['suggestion']['options'])}")["plan"]
    assert (plan["partition"], plan["cpus"]) == (partition, cpus)


@pytest.mark.parametrize("args", ["-C gen2 --mem=60G", "-p scavenge -C fat --mem=64G",
                                  "-p bigmem --mem=1000G"])
def test_no_advice_to_leave_richer_nodes_that_are_no_overflow(resplan, args):
    assert "standard_nodes" not in resplan.notes(f"{POLICY} {args}")


def saved_gpus(resplan, used):
    sliced = nodes("g", 5, "gpu,scavenge", memory=262144, GresUsed=used,
                   Gres="gpu:a100:1,gpu:a100_1g.10gb:7")[4:]
    whole = nodes("g", 2, "gpu,scavenge", 64, 524288, Gres="gpu:a100:2(S:0),gpu:a100:2(S:1)",
                  GresUsed="gpu:a100:1")
    resplan.write("saved", cluster_text(whole, sliced))


def test_pool_counts_gpus_by_model(resplan):
    saved_gpus(resplan, "gpu:a100:0,gpu:a100_1g.10gb:2")
    assert "Free GPUs: 7 of 9 a100, 5 of 7 a100_1g.10gb." in resplan.prose(
        f"pool {POLICY} --from saved")
    assert run_json(resplan, "pool", "--from saved")["gpu_models"][1] == {
        "name": "a100_1g.10gb", "gpus": 7, "free_gpus": 5}


@pytest.mark.parametrize("gres, jobs", [
    ("gpu:a100:1", 7), ("gpu:a100:2", 2), ("gpu:a100_1g.10gb:2", 2),
    ("gpu:a100_1g.10gb:1,gpu:a100:1", 1)])
def test_pool_finds_room_by_model(resplan, gres, jobs):
    saved_gpus(resplan, "gpu:a100:0,gpu:a100_1g.10gb:2")
    fit = run_json(resplan, "pool", f"--from saved -p scavenge --gres={gres}")["fit"]
    assert fit["jobs"] == jobs


@pytest.mark.parametrize("gpus, shards, gres, jobs, exact", [
    (0, "16(8/8,8/8)", "gpu:1", 0, True), (0, "3(3/8,0/8)", "gpu:1", 1, False),
    (1, "0(0/8,0/8)", "shard:4", 2, True)])
def test_pool_knows_that_a_gpu_and_its_shards_are_one(resplan, gpus, shards, gres, jobs, exact):
    resplan.write("saved", cluster_text(nodes(
        "g", 5, "scavenge", memory=262144, Gres="gpu:l40s:2(S:0-1),shard:l40s:16(S:0-1)",
        GresUsed=f"gpu:l40s:{gpus}(IDX:N/A),shard:l40s:{shards}")[4:]))
    fit = run_json(resplan, "pool", f"--from saved -p scavenge -N1 --gres={gres}")["fit"]
    assert fit["jobs"] == jobs and (exact or not fit["exact"])


def test_pool_gives_whole_nodes_of_any_size(resplan):
    resplan.write("saved", cluster_text(nodes("c0", 3, "day"), nodes("d0", 2, "day", 64, 393216),
                                        nodes("d1", 1, "day", 64, 393216, CPUAlloc=1)))
    assert run_json(resplan, "pool", "--from saved -N1 --exclusive")["fit"]["jobs"] == 5


def past(tres, partition="day", **more):
    return {"JobID": 1, "State": "COMPLETED", "Partition": partition, "Account": "art",
            "User": "ada", "Constraints": "", "ReqTRES": tres, "AllocTRES": tres,
            "SubmitLine": "sbatch job.sh", "AdminComment": "", "ElapsedRaw": 3600,
            "TotalCPU": "01:00:00", "NTasks": "", "MaxRSS": "", **more}


@pytest.mark.parametrize("record, verdict, change", [
    (past("cpu=1,mem=40G,node=1"), "raised", 9),
    (past("cpu=1,mem=640G,node=1"), "redirected", 19),
    (past("cpu=1,mem=40G,node=1", AllocTRES="cpu=64,mem=40G,node=1"), "unchanged", 0),
])
def test_replay(resplan, record, verdict, change):
    result = answer(resplan, f"replay {POLICY}", sacct(record))
    assert (result[verdict]["jobs"], result["total"]["cpu_hours_change"]) == (1, change)


def test_replay_does_not_take_steering_for_a_request(resplan):
    resplan.write("steers.yaml", (ROOT / "etc/examples/partitions.yaml").read_text().replace(
        "        mem_per_cpu: 4G\n", "        mem_per_cpu: 5G\n"))
    assert "--constraint=gen2" in resplan.prose("--policy steers.yaml --directives --mem=60G")
    record = past("cpu=12,mem=60G,node=1", Constraints="gen2", AdminComment=(
        "resplan: asked cpus=1 mem=60G partition=day granted cpus=12 mem=60G nodes=1 type=day"))
    assert answer(resplan, "replay --policy steers.yaml", sacct(record))["total"][
        "cpu_hours_change"] == 0


def used(record, gib):
    return sacct(record, {**record, "JobID": "1.batch", "NTasks": 1, "MaxRSS": f"{gib}G"})


def test_review_speaks_of_the_partition_and_its_ratio(resplan):
    text = resplan.prose(f"review {POLICY} --from -", input=used(past("cpu=20,mem=80G,node=1"), 10))
    assert "3 CPUs and 12G on 1 node" in text and "each CPU pays for 4G" in text


def test_review_leads_a_job_back_from_the_overflow(resplan):
    [job] = answer(resplan, f"review {POLICY}",
                   used(past("cpu=16,mem=512G,node=1", "bigmem"), 10))["jobs"]
    assert "fits the partition day" in notes(job)["fits_standard"]


LAB = """\
version: 1
clusters:
  lab:
    node_types:
      standard: {mem_per_cpu: 4G, cpus: 32, nodes: 2, partitions: [batch, long, short]}
"""


def audit(resplan, policy, text, status):
    resplan.write("lab.yaml", policy)
    resplan.write("saved", text)
    return resplan.notes("check lab.yaml --from saved", status)


def test_check_gives_like_findings_one_line(resplan):
    names = [f"p{index:02}" for index in range(82)]
    policy = LAB.replace("batch, long, short", ", ".join(names))
    text = cluster_text(nodes("a", 2, ",".join(names)), options=dict.fromkeys(names, "MaxNodes=1"))
    resplan.write("lab.yaml", policy)
    resplan.write("saved", text)
    said = resplan.prose("check lab.yaml --from saved")
    assert "0 errors, 1 warning" in said and "partitions p01, p02, p03 and 78 more" in said


@pytest.mark.parametrize("more, groups, code, words", [
    ("", [nodes("b", 1, "batch")], "would_refuse", "--nodes=3"),
    ("      gpu: {mem_per_cpu: 4G, cpus: 32, nodes: 1, gpus: 1, resources: {shard: 2}, "
     "partitions: [gpu]}\n",
     [nodes("g", 1, "gpu,batch", Gres="shard:2,gpu:1")], "would_move", "--gres=shard:1"),
], ids=["all nodes", "a shard"])
def test_check_probes_a_policy_whose_types_name_partitions(resplan, more, groups, code, words):
    text = cluster_text(nodes("a", 2, "batch,long,short"), *groups)
    assert words in audit(resplan, LAB + more, text, status=1)[code]["text"]


@pytest.mark.parametrize("old, new, code, level", [
    ("= resplan", "= job_submit/lua,throttle,resplan", "other_plugin", "advice"),
    ("= resplan", "= resplan,all_partitions", "plugin_order", "warning"),
    ("CR_CORE_MEMORY", "CR_CPU", "memory_not_consumable", "warning"),
    ("State=UP", "State=UP MaxCPUsPerSocket=8", "max_cpus_per_socket", "warning"),
])
def test_check_names_what_no_policy_can_state(resplan, old, new, code, level):
    text = cluster_text(nodes("a", 2, "batch,long,short"))
    assert code not in audit(resplan, LAB, text, status=0)
    assert audit(resplan, LAB, text.replace(old, new), status=0)[code]["level"] == level


@pytest.mark.parametrize("args, words", [
    ("--mem=40G", ", 1 node: 10 CPUs"),
    ("--mem=40G", "40G on a node in partition day takes 10 CPUs"),
    ("-n2 --mem-per-cpu=5G", "A CPU of a node in partition day comes with 4G"),
    ("--gres=gpu:1", "No node in partition day has the GPUs"),
])
def test_a_partition_is_not_called_a_node_type(resplan, args, words):
    text = resplan.prose(f"{POLICY} {args}")
    assert words in text
