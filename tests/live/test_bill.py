# SPDX-License-Identifier: GPL-2.0-or-later
"""mode: bill on real Slurm: the previewed grant and charge are those that slurmdbd records."""

import json
import shlex

import pytest
from editing import put_in_force

from cluster import ORDINARY_USER, RESPLAN, Cluster, Job, run_jobs
from cluster.accounting import start_accounting

TYPES = """\
version: 1
clusters:
  main:
    node_types:
      standard: {mem_per_cpu: 6G, cpus: 16, nodes: 3, partitions: [day, bare, strict, trial]}
      gpu: {mem_per_cpu: 5G, cpus: 8, nodes: 1, gpus: 4, gpu_models: [a40], partitions: [gpu]}
"""
POLICY = """\
version: 1
mode: bill
clusters:
  main:
    default_partition: day
    partitions:
      day: {types: [standard], defaults: {mem_per_cpu: 2G}}
      bare: {types: [standard]}
      strict: {types: [standard]}
      trial: {types: [standard]}
      gpu: {types: [gpu], defaults: {mem_per_cpu: 2G}}
    node_types:
      standard: {mem_per_cpu: 6G, cpus: 16, nodes: 3}
      gpu: {mem_per_cpu: 5G, cpus: 8, nodes: 1, gpus: 4, gpu_models: [a40]}
"""
MIXED = POLICY.replace("bare: {", "bare: {mode: enforce, ").replace(
    "trial: {", "trial: {mode: warn, ")
SIX_G = "TRESBillingWeights=CPU=1,Mem=0.1666667G"
PARTITIONS = {
    "day": f"DefMemPerCPU=2048 {SIX_G}", "bare": SIX_G,
    "gpu": "DefMemPerCPU=2048 TRESBillingWeights=CPU=1,Mem=0.2G,GRES/gpu=3",
    # Here Slurm's settings are not the policy's.
    "trial": "DefMemPerNode=10240 TRESBillingWeights=CPU=2,Mem=1G", "strict": "MaxMemPerCPU=6144"}
CONF = ["PriorityType=priority/multifactor", "PriorityFlags=MAX_TRES",
        "AccountingStorageTRES=gres/gpu"]

# CPUs, G of memory, GPUs and billing units.
JOBS = {
    "--mem=48G": (1, 48, 0, 8),
    "--mem=47G": (1, 47, 0, 7),
    "-c8 --mem=12G": (8, 12, 0, 8),
    "-n3 --mem-per-cpu=20G": (3, 60, 0, 10),
    "-n6 --mem-per-cpu=30G": (6, 180, 0, 30),
    "-N2 --ntasks-per-node=2 --mem=30G": (4, 60, 0, 10),
    "-c4": (4, 8, 0, 4),
    "-p bare -c4": (4, 96, 0, 16),
    "--exclusive": (16, 32, 0, 16),
    "--exclusive --mem=10G": (16, 10, 0, 16),
    "-p bare --exclusive": (16, 96, 0, 16),
    "--mem=0": (1, 96, 0, 16),
    "-p gpu --gres=gpu:1 --mem=30G": (1, 30, 1, 6),
    "-p gpu --gres=gpu:2 --mem-per-gpu=20G": (1, 40, 2, 8),
}
# The policy knows neither the weight of a GPU nor the settings of trial.
ONLY_LIVE = {
    "-p gpu --gres=gpu:3 -c2 --mem=20G": (2, 20, 3, 9),
    "-p trial -c2": (2, 10, 0, 10),
}


@pytest.fixture(scope="module", params=["resplan", None], ids=["plugin", "no plugin"])
def lab(request):
    with Cluster(TYPES, plugins=request.param, partitions=PARTITIONS, extra_conf=CONF,
                 before_slurm=start_accounting) as cluster:
        yield cluster


def use(lab, policy):
    if lab.plugins:
        put_in_force(lab, policy)
    else:
        lab.policy_path.write_text(policy)


def previewed(lab, args):
    answer = lab.resplan(args)
    plan, charge = answer["plan"], answer["charge"]
    assert plan["exact"] and charge["assumed"] == ("--live" not in args), args
    if "--live" in args:
        assert answer["live"]["billing"] == (charge["billing"] if plan["nodes_fixed"] else None)
    return plan["cpus"], plan["memory_mib"] / 1024, plan["gpus"], charge["billing"]


def recorded_billing(lab, grants):
    def all_recorded():
        lines = lab.output("sacct -XnP -o JobID,AllocTRES").splitlines()
        tres = dict(line.split("|") for line in lines)
        found = [tres.get(str(grant.job_id)) for grant in grants]
        return all(found) and found
    return [int(dict(entry.split("=") for entry in tres.split(","))["billing"])
            for tres in lab.wait_until(all_recorded, "slurmdbd's records")]


def test_the_preview_has_slurms_grant_and_charge(lab):
    use(lab, POLICY)
    every = {**JOBS, **ONLY_LIVE}
    grants = run_jobs(lab, [Job(args, srun=None) for args in every])
    assert {args: (grant.cpus, grant.memory_mib / 1024, grant.gpus, billing) for args, grant,
            billing in zip(every, grants, recorded_billing(lab, grants))} == every
    assert not [grant for grant in grants if grant.stderr or "AdminComment" in grant.fields]
    assert {args: previewed(lab, args) for args in JOBS} == JOBS
    assert {args: previewed(lab, f"--live {args}") for args in every} == every


def test_the_form_has_them_too(lab):
    use(lab, POLICY)
    answer = json.loads(lab.output(f"{RESPLAN} form --live queue=gpu gpus=3 cores=2 memory=20"))
    [grant] = run_jobs(lab, [Job(shlex.join(answer["native"]), srun=None)])
    figures = {each["label"]: each["value"] for each in answer["display"]["figures"]}
    assert (figures["CPUs"], figures["Billing units"]) == ("2", "9")
    assert (grant.cpus, recorded_billing(lab, [grant])) == (2, [9])


@pytest.mark.parametrize("args", ["--mem=48G", "-c8 --mem=1G", "-n4 --mem=48G"])
def test_the_charge_is_said_once_and_the_plugin_is_not_missed(lab, args):
    use(lab, POLICY)
    result = lab.run(f"{RESPLAN} -t60 {args}")
    assert (result.returncode, result.stderr, result.stdout.count("Charge:")) == (0, "", 1)
    assert "Charge: 8 billing-hours in day." in result.stdout
    assert "plugin" not in result.stdout and "assume" not in result.stdout


def test_a_free_partition_that_slurm_charges_for_is_pointed_out(lab):
    use(lab, POLICY.replace("    partitions:", "    free_partitions: [day]\n    partitions:"))
    for args, told in ("-p day", True), ("-p bare", False):
        assert ("The policy calls" in str(lab.resplan(f"--live {args} --mem=1G")["notes"])) == told


def test_no_grant_is_promised_where_slurm_decides(lab):
    use(lab, POLICY)
    answers = [lab.resplan(f"--live {args}") for args in ("-p strict --mem=48G", "--mem=200G")]
    assert [(each["status"], each["plan"]) for each in answers] == [
        ("unmanaged", None), ("refused", None)]
    refusal = lab.sbatch("--mem=200G")
    assert refusal.returncode != 0 and "resplan" not in refusal.stderr


def test_status_misses_the_plugin_only_where_it_is_needed(lab):
    use(lab, POLICY)
    result = lab.run(f"{RESPLAN} status")
    assert result.returncode == 0 and "bill" in result.stdout and "planned" not in result.stdout
    use(lab, MIXED)
    assert lab.resplan("status")["status"] == ("ok" if lab.plugins else "fault")


@pytest.mark.parametrize("lab", ["resplan"], indirect=True, ids=["plugin"])
def test_the_strictest_mode_holds(lab):
    use(lab, MIXED + "choices: {updates: refuse}\n")
    lists = {"day": (1, False), "day,trial": (1, True), "day,bare": (4, True)}
    grants = run_jobs(lab, [Job(f"-n1 --mem=24G -p {names}", srun=None) for names in lists])
    assert [(grant.cpus, "resplan" in grant.stderr) for grant in grants] == list(lists.values())
    passes = {("day", "MinMemoryNode=20480"): True, ("day", "Partition=trial"): True,
              ("day", "Partition=bare"): False, ("bare", "Partition=day"): False}
    for (partition, change), expected in passes.items():
        job = lab.submit(f"--hold -n1 --mem=1G -p {partition}", user=ORDINARY_USER)
        result = lab.run(f"scontrol update job {job} {change}", ORDINARY_USER)
        assert (result.returncode == 0) == expected
        assert (f"an update of job {job}:" in lab.log()) == change.startswith("Partition")
    use(lab, MIXED + "choices: {updates: replan}\n")
    job = lab.submit("--hold -n1 --mem=1G -p bare", user=ORDINARY_USER)
    lab.output(f"scontrol update job {job} Partition=day MinMemoryNode=49152", ORDINARY_USER)
    assert (lab.job(job)["NumCPUs"], lab.job(job)["MinMemoryNode"]) == ("1", "48G")
    lab.cancel_all()


def test_hidden_priority_flags_are_not_taken_for_none():
    with Cluster(TYPES, plugins=None, partitions={"day": SIX_G},
                 extra_conf=["PriorityType=priority/basic", "PriorityFlags=MAX_TRES"]) as lab:
        use(lab, POLICY)
        [grant] = run_jobs(lab, [Job("-c2 --mem=48G", srun=None)])
        answer = lab.resplan("--live -c2 --mem=48G")
        assert "billing=8" in grant.fields.get("AllocTRES", grant.fields.get("TRES"))
        assert answer["charge"]["billing"] == 8 and answer["live"]["billing"] in (8, None)


def test_a_partitions_max_mem_per_node_lifts_the_clusters_max_mem_per_cpu():
    with Cluster(TYPES, plugins=None, partitions={"day": "MaxMemPerNode=98304"},
                 extra_conf=["MaxMemPerCPU=6144"]) as lab:
        use(lab, POLICY)
        [grant] = run_jobs(lab, [Job("-c2 --mem=48G", srun=None)])
        assert lab.resplan("--live -c2 --mem=48G")["plan"]["cpus"] == grant.cpus == 2
