# SPDX-License-Identifier: GPL-2.0-or-later
"""replay's gain, cost, bills and recommendation, on days small enough to work out by hand."""

import pytest

from history.records import answer, notes, sacct

# batch and scavenge share two nodes of 8 CPUs and 32G. big has one of 128G, and gpu one of 32G.
POLICY = """\
version: 1
clusters:
  lab:
    free_partitions: [scavenge]
    node_types:
      standard: {mem_per_cpu: 4G, cpus: 8, nodes: 2, partitions: [batch, scavenge]}
      big: {mem_per_cpu: 16G, cpus: 8, nodes: 1, partitions: {batch: big}}
      gpu: {mem_per_cpu: 4G, cpus: 8, nodes: 1, gpus: 2, partitions: {batch: gpu}}
"""
MIXED = """\
version: 1
clusters:
  lab:
    default_partition: batch
    node_types:
      lean: {mem_per_cpu: 4G, cpus: 8, nodes: 2}
      rich: {mem_per_cpu: 8G, cpus: 8, nodes: 1}
    partitions:
      batch: {types: [lean, rich]}
      rich: {types: [rich]}
"""


def job(start, end, nodes, cpus, gib, partition="batch", gpus=0, **more):
    """From one hour of 2 March to another, with one task and `gib` of memory on each node."""
    count = 2 if "[" in nodes else 1
    tres = f"cpu={cpus * count},{f'gres/gpu={gpus},' * bool(gpus)}mem={gib * count}G,node={count}"
    return {"JobID": None, "Partition": partition, "Account": "art", "User": "ada", "ReqTRES": tres,
            "AllocTRES": tres, "NodeList": nodes, "Start": f"2026-03-02T{start:02}:00:00",
            "SubmitLine": f"sbatch -N{count} -c{cpus} --mem={gib}G x.sh",
            "End": f"2026-03-02T{end:02}:00:00", "AdminComment": "",
            "ElapsedRaw": 3600 * (end - start), **more}


def records(jobs):
    return sacct(*({**one, "JobID": one["JobID"] or 100 + n} for n, one in enumerate(jobs)))


def replay(resplan, jobs, args="", policy=POLICY):
    resplan.write("lab.yaml", policy)
    result = answer(resplan, f"replay --policy lab.yaml {args}", records(jobs))
    return {**result, **{partition["name"]: partition for partition in result["partitions"]}}


def scontrol(resplan, nodes, weights="", flags="", cluster="lab", more=""):
    """`nodes` has each one's GiB and partitions."""
    names = sorted({name for _, names in nodes.values() for name in names.split(",")})
    resplan.write("slurm.txt", "\n".join([
        "Configuration data as of 2026-03-03T00:00:00", f"ClusterName = {cluster}",
        f"PriorityFlags = {flags}" if flags else "PriorityType = priority/basic",
        *(f"PartitionName={name} {more} TRESBillingWeights={weights}" for name in names),
        *(f"NodeName={name} CPUAlloc=0 CPUTot=8 RealMemory={gib * 1024} AllocMem=0 State=IDLE "
          f"ThreadsPerCore=1 Partitions={names}" for name, (gib, names) in nodes.items()), ""]))
    return "--scontrol slurm.txt"


HOG = job(0, 10, "n1", 1, 32)  # takes a node's memory, strands 7 CPUs, and is raised to 8
# The jobs; then batch's stranded CPU-hours, hours over its 16 CPUs, and CPU-hours before and after.
DAYS = {
    "one hog": ([HOG], 7 * 10, 0, 10, 80),
    "within the ratio": ([job(0, 10, "n1", 4, 16), job(0, 10, "n2", 8, 8)], 0, 0, 120, 120),
    # 10G free serve 2 of the 7 idle CPUs. 22G need 6 CPUs.
    "a part of a CPU's memory serves none": ([job(0, 10, "n1", 1, 22)], 5 * 10, 0, 10, 60),
    # Alone, the first leaves 7 CPUs and 8G: 5 stranded for 6 hours. From 2 to 6 the second takes 6
    # CPUs and 4G, and the one left is served. Raised, they need 6 + 6 and fit in the partition.
    "a lean job uses what was stranded": (
        [job(0, 10, "n1", 1, 24), job(2, 6, "n1", 6, 4)], 5 * 6, 0, 10 + 24, 60 + 24),
    # The same beside a full node: 6 + 6 + 8 is over 16 from 3 to 6.
    "raised jobs no longer fit": (
        [job(0, 10, "n1", 1, 24), job(2, 6, "n1", 6, 4), job(3, 8, "n2", 8, 8)],
        30, 3, 34 + 40, 84 + 40),
    "just full is not over": ([HOG, job(0, 10, "n2", 1, 32)], 140, 0, 20, 160),
    "one starts as another ends": (
        [job(5, 10, "n1", 1, 32), job(0, 5, "n1", 1, 32), job(0, 10, "n2", 8, 8)], 70, 0, 90, 160),
    # Each node has 6 CPUs and 8G free, so 4 stranded. Each task is raised to 6.
    "two nodes": ([job(0, 10, "n[1-2]", 2, 24)], 2 * 4 * 10, 0, 40, 120),
    "another partition on the same nodes": (
        [job(0, 10, "n1", 1, 32, "scavenge"), job(0, 10, "n2", 2, 8)], 70, 0, 30, 100),
    # The ungoverned job takes the memory of a node of batch's, and is not raised.
    "an ungoverned job": (
        [job(0, 4, "n1", 2, 8), job(4, 10, "n1", 1, 32, "debug")], 7 * 6, 0, 14, 14),
    "steps": ([{**HOG, "JobID": name} for name in ("7", "7.batch", "7.0")], 70, 0, 10, 80),
    "requeued": ([job(0, 2, "n1", 1, 32, JobID=7), job(7, 10, "n2", 1, 32, JobID=7)], 35, 0, 5, 40),
    "still running in an earlier dump": (
        [{**HOG, "JobID": 7, "End": "Unknown", "ElapsedRaw": 3600}, *[{**HOG, "JobID": 7}] * 2],
        70, 0, 10, 80),
    "never started": ([HOG, {**HOG, "Start": "None", "NodeList": "None assigned", "AllocTRES": "",
                             "ElapsedRaw": 0}], 70, 0, 10, 80),
}


@pytest.mark.parametrize("jobs, stranded, over, before, after", DAYS.values(), ids=DAYS)
def test_gain_and_cost(resplan, jobs, stranded, over, before, after):
    result = replay(resplan, jobs)
    for partition in result["batch"], result["scavenge"]:
        assert (partition["stranded_cpu_hours"], partition["hours_over_capacity"]) == (
            stranded, over)
        # Each day is 10 hours of 16 CPUs.
        assert (partition["load"], partition["load_after"]) == pytest.approx(
            (before / 160, after / 160))
    assert result["split_jobs"] == sum("[" in one["NodeList"] for one in jobs)


def test_a_gpu_is_stranded_once_no_idle_cpu_has_memory(resplan):
    # Until 4, one GPU and 7 CPUs have no memory. Then 4G serve one CPU, and with it the GPU.
    jobs = [job(0, 4, "g1", 1, 32, "gpu", 1), job(4, 10, "g1", 1, 28, "gpu", 1)]
    gpu = replay(resplan, jobs)["gpu"]
    assert (gpu["stranded_gpu_hours"], gpu["stranded_cpu_hours"]) == (4, 7 * 4 + 6 * 6)
    assert gpu["recommendation"] == "bill" and "free no GPU" in gpu["reason"]


def test_a_redirected_job_is_load_where_it_would_go(resplan):
    # 32G a CPU would get 2 CPUs on big, where the other job holds all 8 from 0 to 4.
    result = replay(resplan, [{**HOG, "SubmitLine": "sbatch --mem-per-cpu=32G x.sh"},
                              job(0, 4, "b1", 8, 128, "big")])
    assert (result["batch"]["load_after"], result["big"]["load_after"]) == (0, (20 + 32) / 80)
    assert (result["big"]["hours_over_capacity"], result["big"]["peak_cpus_after"]) == (4, 10)


def test_only_the_period_counts_of_a_job_that_straddles_it(resplan):
    result = replay(resplan, [HOG, job(11, 12, "n1", 1, 32)],
                    "--since 2026-03-02T02:00 --until 2026-03-02T06:00:00")
    assert result["period"] == {"start": "2026-03-02T02:00:00", "end": "2026-03-02T06:00:00"}
    assert (result["batch"]["stranded_cpu_hours"], result["batch"]["load_after"]) == (7 * 4, 0.5)
    assert result["total"] == {"jobs": 1, "cpu_hours": 10, "cpu_hours_change": 70}


LEAN = job(0, 10, "n2", 8, 8)
CHOICES = {
    "much stranded, and room": ([HOG], "enforce", "43.8% of its capacity was stranded, and"),
    "much stranded, no room": (DAYS["raised jobs no longer fit"][0], "bill", "for 30.0% of the"),
    # 4 stranded for 2 hours are 8 of 160 CPU-hours, which is 5%; for 1 hour they are half that.
    "just enough stranded": ([LEAN, job(0, 2, "n1", 1, 20)], "enforce", "5.0% of its capacity"),
    "little stranded, little unpaid": ([LEAN, job(0, 1, "n1", 1, 20)], "leave_alone", "+4.9%"),
    # A lean job fills the node, so nothing is stranded; but 20 CPU-hours would become 60.
    "little stranded, much unpaid": (
        [job(0, 10, "n1", 2, 24), job(0, 10, "n1", 6, 6, "scavenge")], "bill", "by 200.0%"),
    "no job above the ratio": ([LEAN], "leave_alone", "none of its jobs"),
    "a refusal": ([HOG, job(0, 1, "n2", 1, 999)], "enforce", "would refuse 1 job."),
    "no nodes": ([{**HOG, "NodeList": ""}], "unknown", "Save NodeList"),
    "a list of nodes beyond belief": ([{**HOG, "NodeList": "n[1-999999999]"}], "unknown", "NodeL"),
    "no times": ([{**HOG, "Start": "Unknown"}], "unknown", "Save Start"),
}


@pytest.mark.parametrize("jobs, recommendation, words", CHOICES.values(), ids=CHOICES)
def test_the_recommendation_and_its_reason(resplan, jobs, recommendation, words):
    batch = replay(resplan, jobs)["batch"]
    assert batch["recommendation"] == recommendation and words in batch["reason"]
    assert (batch["stranded_cpu_hours"] is None) == (recommendation == "unknown")


def test_the_reason_says_what_the_records_cannot_show(resplan):
    raised = {**job(0, 10, "n1", 8, 32), "AdminComment": "resplan: asked cpus=1 mem=32G "
              "partition=batch granted cpus=8 mem=32G nodes=1 type=standard"}
    assert "already rewritten 1 job" in replay(resplan, [raised])["batch"]["reason"]
    shown = scontrol(resplan, {"n1": (32, "batch")}, more="MaxMemPerCPU=4096")
    assert "MaxMemPerCPU" in replay(resplan, [job(0, 10, "n1", 8, 32)], shown)["batch"]["reason"]


def test_a_partitions_max_mem_per_node_replaces_the_clusters_max_mem_per_cpu(resplan):
    for more, has_one in ("MaxMemPerNode=UNLIMITED", True), ("MaxMemPerNode=32768", False):
        shown = scontrol(resplan, {"n1": (32, "batch")}, flags="MAX_TRES\nMaxMemPerCPU = 4096",
                         more=more)
        assert ("MaxMemPerCPU" in replay(resplan, [HOG], shown)["batch"]["reason"]) == has_one


def test_a_short_period_is_called_too_little_to_decide_by(resplan):
    resplan.write("lab.yaml", POLICY)
    for end, short in ("2026-03-02T23:00:00", True), ("2026-03-03T00:00:00", False):
        text = resplan.prose("replay --policy lab.yaml --from -",
                             input=records([{**HOG, "End": end}]))
        assert f"counted from 2026-03-02 00:00 to {end[:10]} {end[11:16]}." in text
        assert ("too little to decide by" in text) == short


def test_a_job_that_the_plugin_leaves_to_slurm_is_not_called_refused(resplan):
    result = replay(resplan, [job(0, 1, "n1", 1, 5000)], policy=MIXED)
    assert (result["refused"]["jobs"], result["unmanaged"]["jobs"]) == (0, 1)


def test_a_free_partition_is_not_told_to_bill(resplan):
    jobs = [{**one, "Partition": "scavenge"} for one in DAYS["raised jobs no longer fit"][0]]
    assert replay(resplan, jobs)["scavenge"]["recommendation"] == "leave_alone"


@pytest.mark.parametrize("keys, recommendation, load", [
    ("mode: bill", "enforce", 0.5), ("mode: warn", "enforce", 0.5),
    ("exempt: {users: [ada]}", "leave_alone", 10 / 160)])
def test_any_mode_is_replayed_as_enforced_but_exemptions_hold(resplan, keys, recommendation, load):
    batch = replay(resplan, [HOG], policy=f"{POLICY}{keys}\n")["batch"]
    assert (batch["recommendation"], batch["load_after"]) == (recommendation, load)
    assert batch["stranded_cpu_hours"] == 70


def test_a_node_of_a_mixed_partition_needs_its_name_or_scontrol(resplan):
    # 32G leave a lean node's 7 CPUs stranded, and 3 of a rich one's, at 8G each.
    jobs = [HOG, job(0, 10, "r1", 1, 32)]
    assert replay(resplan, jobs, policy=MIXED)["batch"]["stranded_cpu_hours"] is None
    named = MIXED.replace("nodes: 2", 'node_names: "n[1-2]"').replace("nodes: 1", "node_names: r1")
    shown = scontrol(resplan, {"n1": (32, "batch"), "n2": (32, "batch"), "r1": (64, "batch,rich")})
    for result in replay(resplan, jobs, policy=named), replay(resplan, jobs, shown, MIXED):
        assert [(result[name]["cpus"], result[name]["stranded_cpu_hours"])
                for name in ("batch", "rich")] == [(24, 100), (8, 30)]


def test_a_capacity_that_is_in_doubt_is_owned_up_to(resplan):
    result = replay(resplan, [HOG], policy=POLICY.replace(" nodes: 2,", ""))
    assert result["batch"]["cpus"] == 8 and "capacity_guessed" in notes(result)
    result = replay(resplan, [job(0, 10, f"n{n}", 8, 8) for n in range(3)])
    assert result["batch"]["hours_over_capacity_before"] == 10
    assert "over_capacity_before" in notes(result)


# For 10 hours art's hog goes from 1 CPU to 8, with 32G; physics keeps 8 CPUs and 8G.
@pytest.mark.parametrize("weights, flags, art, physics", [
    ("", "", (10, 70), (80, 0)),
    ("CPU=2", "", (20, 140), (160, 0)),
    ("CPU=1,Mem=0.25G", "", ((1 + 8) * 10, 70), ((8 + 2) * 10, 0)),
    ("CPU=1,Mem=0.25G", "MAX_TRES", (80, 0), (80, 0))])
def test_bills_follow_the_weights(resplan, weights, flags, art, physics):
    shown = scontrol(resplan, {"n1": (32, "batch"), "n2": (32, "batch")}, weights, flags)
    result = replay(resplan, [HOG, {**LEAN, "Account": "physics"}], shown)
    assert [(account["billing_hours"], account["billing_hours_change"])
            for account in result["accounts"]] == [art, physics]
    assert result["billing"] == {"billing_hours": art[0] + physics[0],
                                 "billing_hours_change": art[1]}
    assert ("priority_flags_assumed" in notes(result)) == ("," in weights and not flags)


def test_saved_records_claim_no_bills_and_no_limits(resplan):
    result = replay(resplan, [HOG])
    assert result["billing"]["billing_hours_change"] is result["over_limits"]["jobs"] is None
    assert not result["over_limits"]["checked"] and "limits_not_checked" in notes(result)


def test_another_clusters_nodes_are_refused(resplan):
    resplan.write("lab.yaml", POLICY)
    shown = scontrol(resplan, {"n1": (32, "batch")}, cluster="other")
    result = answer(resplan, f"replay --policy lab.yaml {shown}", records([HOG]), 3)
    assert "those of other" in notes(result)["unknown_cluster"]


def test_the_chart_shows_when(resplan):
    resplan.write("lab.yaml", POLICY)
    text = resplan("replay --policy lab.yaml --from -",
                   input=records(DAYS["raised jobs no longer fit"][0])).stdout
    # An hour is 6 columns, and a row 3.2 CPUs. From the hours 0, 2, 3, 6 and 8, the jobs held 1, 7,
    # 15, 9 and 1 CPUs, and would hold 6, 12, 20, 14 and 6.
    assert """
  120% |                  ++++++++++++++++++
  100% |..................##################........................
   80% |            ++++++##################++++++++++++
   60% |            ++++++##############################
   40% |++++++++++++####################################++++++++++++
   20% |++++++++++++####################################++++++++++++
  over |                  !!!!!!!!!!!!!!!!!!
        2026-03-02 00:00                            2026-03-02 10:00
""" in text
    assert "not a forecast of waits" in text and max(map(len, text.splitlines())) <= 80
