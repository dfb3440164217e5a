# SPDX-License-Identifier: GPL-2.0-or-later
"""check --live on what Slurm charges, and on the limits of QOS and accounts."""

import re

import pytest

from cluster import RESPLAN, Cluster, start_accounting

POLICY = """\
version: 1
clusters:
  lab:
    mode: bill
    ungoverned: [outside]
    free_partitions: [spare]
    node_types:
      standard: {mem_per_cpu: 6G, cpus: 16, nodes: 1, partitions: [batch, spare]}
      gpu: {mem_per_cpu: 4G, cpus: 16, nodes: 1, gpus: 2, partitions: [gpu]}
"""
ENFORCING = POLICY.replace("mode: bill", "mode: enforce")
PARTITIONS = {"gpu": "TRESBillingWeights=CPU=2,GRES/gpu=10",
              "outside": "TRESBillingWeights=CPU=1,Mem=1G"}


def findings(cluster, code):
    return [note for note in cluster.resplan("check --live")["notes"] if note["code"] == code]


def charge(cluster, options):
    """The CPUs and the billing units that a running job holds."""
    job = cluster.submit(options, "exec sleep 600")
    cluster.wait(job, "RUNNING")
    held = cluster.output(f"squeue -h -j {job} -O tres-alloc:200")
    cluster.cancel_all()
    figures = dict(re.findall(r"(\w+)=(\d+)", held))
    return int(figures["cpu"]), int(figures.get("billing", 0))


def paste(cluster, printed):
    """Edits slurm.conf as check's last paragraph says."""
    conf = cluster.conf_path.read_text()
    for line in printed.rpartition("Set these in slurm.conf")[2].splitlines():
        if found := re.fullmatch(r"    (PartitionName=\S+) \.\.\. (\S+)", line):
            old = re.search(f"(?m)^{found[1]} .*", conf)[0]
            conf = conf.replace(old, re.sub(r" TRESBillingWeights=\S+", "", old) + f" {found[2]}")
        elif found := re.fullmatch(r"    (\w+=)(\S+)", line):
            conf = re.sub(f"(?m)^{found[1]}.*\n", "", conf) + f"{found[1]}{found[2]}\n"
    cluster.conf_path.write_text(conf)


@pytest.fixture(scope="module")
def site():
    conf = ["PriorityType=priority/multifactor", "PriorityFlags=ACCRUE_ALWAYS",
            "AccountingStorageTRES=gres/gpu", "AccountingStorageEnforce=limits,qos"]
    with Cluster(POLICY, plugins=None, before_slurm=start_accounting, extra_conf=conf,
                 partitions=PARTITIONS) as cluster:
        yield cluster


def test_the_lines_that_check_prints_make_slurm_bill_by_the_ratio(site):
    before = site.run([RESPLAN, "check", "--live"])
    assert before.returncode == 1 and before.stdout.startswith("Not ready:")
    assert "PriorityFlags=ACCRUE_ALWAYS,MAX_TRES\n" in before.stdout
    assert "'scontrol reconfigure'" in " ".join(before.stdout.split())
    [lowered] = findings(site, "max_tres_lowers")
    assert "gpu" in lowered["text"] and "outside" in lowered["text"]
    assert charge(site, "--mem=12G") == (1, 1)
    assert charge(site, "-p outside -c2 --mem=3G") == (2, 5)

    paste(site, before.stdout)
    site.output("scontrol reconfigure")
    site.wait_until(lambda: site.run([RESPLAN, "check", "--live"]).returncode == 0, "the check")
    after = site.resplan("check --live")
    assert after["slurm_conf"] == [] and set(after["modes"].values()) == {"bill"}
    assert {note["code"] for note in after["notes"]} == {
        "default_memory_billed", "charge_unused"}
    charges = {"--mem=12G": (1, 2), "-c4 --mem=6G": (4, 4), "-n1": (1, 16),
               "-p gpu --gres=gpu:1 --mem=4G": (1, 10), "-p gpu --gres=gpu:1 --mem=32G": (1, 16),
               "-p outside -c2 --mem=3G": (2, 3), "-p spare -c2 --mem=1G": (2, 0)}
    assert {options: charge(site, options) for options in charges} == charges


def test_basic_priority_hides_the_flags_so_check_asks_for_multifactor():
    with Cluster(POLICY, plugins=None, extra_conf=["PriorityType=priority/basic"]) as cluster:
        before = cluster.run([RESPLAN, "check", "--live"])
        assert before.returncode == 1 and "restart slurmctld" in " ".join(before.stdout.split())
        paste(cluster, before.stdout)
        cluster.restart_controller()
        cluster.output([RESPLAN, "check", "--live"])
        assert "no accounting database" in findings(cluster, "charge_unused")[0]["text"]
        assert charge(cluster, "--mem=18G") == (1, 3)


def test_a_free_partition_is_billed_until_its_weights_or_its_qos_say_otherwise(site):
    site.output("sacctmgr -i add qos gratis UsageFactor=0")
    site.output("scontrol update PartitionName=spare TRESBillingWeights=CPU=1")
    assert charge(site, "-p spare -c2 --mem=1G") == (2, 2)
    for setting, warned in [("AllowQos=gratis", False), ("AllowQos=gratis,normal", True),
                            ("TRESBillingWeights=CPU=0", False)]:
        update = f"scontrol update PartitionName=spare {setting}"
        site.wait_until(lambda: site.run(update).returncode == 0, "slurmctld to know the QOS")
        assert bool(findings(site, "free_billed")) == warned, setting
    assert charge(site, "-p spare -c2 --mem=1G") == (2, 0)


def test_a_budget_of_cpus_does_not_feel_the_charge(site):
    site.output("sacctmgr -i add account thrifty GrpTRESMins=cpu=6000")
    assert "account thrifty" in findings(site, "cpu_budget")[0]["text"]
    site.output("sacctmgr -i modify account thrifty set GrpTRESMins=billing=6000")
    assert findings(site, "cpu_budget") == findings(site, "charge_unused") == []


@pytest.fixture(scope="module")
def enforcing():
    with Cluster(ENFORCING + "    exempt: {qos: [staff]}\n", before_slurm=start_accounting,
                 extra_conf=["AccountingStorageEnforce=limits,qos"]) as cluster:
        yield cluster


@pytest.mark.parametrize("holder, limits, needed", [
    ("qos small", "MaxTRESPerUser=cpu=8,mem=48G", 12),
    ("qos small", "MaxTRESPerUser=cpu=8,mem=32G", None),
    ("qos small", "MaxTRESPerUser=cpu=8 MaxTRESPerJob=mem=40G", 10),
    ("qos small", "MaxTRESPerJob=cpu=8", 16),
    ("qos small", "MaxTRESPerJob=cpu=16", None),
    ("qos small", "MaxTRESPerNode=cpu=8,mem=900G", 16),
    ("qos small", "GrpTRESMins=cpu=8", None),
    ("qos staff", "MaxTRESPerJob=cpu=8,mem=48G", None),
    ("account small", "GrpTRES=cpu=4,mem=20G", 5),
])
def test_a_limit_on_cpus_is_held_against_the_memory_allowed(enforcing, holder, limits, needed):
    enforcing.output(f"sacctmgr -i add {holder} {limits}")
    found = findings(enforcing, "cpu_limit")
    enforcing.output(f"sacctmgr -i delete {holder}")
    assert [re.search(r"set cpu=(\d+)", note["fix"])[1] for note in found] == (
        [str(needed)] if needed else [])


def test_the_value_that_check_gives_lets_the_raised_job_in(enforcing):
    def accepted():
        return enforcing.sbatch("--test-only -p gpu --gres=gpu:1 --mem=48G").returncode == 0

    modify = "sacctmgr -i modify qos normal set Flags=DenyOnLimit MaxTRESPerJob="
    enforcing.output(modify + "cpu=8,mem=48G")
    enforcing.wait_until(lambda: not accepted(), "the limit")
    [note] = findings(enforcing, "cpu_limit")
    assert "mem=32G" in note["fix"]
    enforcing.output(modify + re.search(r"cpu=\d+", note["fix"])[0])
    enforcing.wait_until(accepted, "the new limit")
    assert findings(enforcing, "cpu_limit") == []
