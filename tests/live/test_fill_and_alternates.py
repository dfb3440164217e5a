# SPDX-License-Identifier: GPL-2.0-or-later
"""Filled memory under limits and billing, and jobs that end up in a partition that they did not
name, beside real slurmctld and slurmdbd."""

import json
import re
import shutil

import pytest
from editing import put_in_force

from cluster import RESPLAN, Cluster, start_accounting
from differential.limits import USER

POLICY = """\
version: 1
clusters:
  main:
    choices: {spare_memory: fill}
    default_partition: batch
    ungoverned: [outside]
    node_types:
      standard: {mem_per_cpu: 4G, cpus: 32, nodes: 2, partitions: [batch, spare]}
      large:
        mem_per_cpu: 16G
        cpus: 32
        nodes: 1
        partitions: {batch: big, spare: big_spare}
"""
KEEPING = POLICY.replace("spare_memory: fill", "spare_memory: keep")
ACCOUNTS = f"""add account lab
add account narrow GrpTRES=mem=900G
add qos denying MaxTRESPerJob=mem=64G Flags=DenyOnLimit
add qos holding MaxTRESPerUser=mem=64G
add qos single MaxSubmitJobsPerUser=1
add user {USER} Account=lab DefaultAccount=lab QOS=normal,denying,holding,single
add user {USER} Account=narrow Partition=batch
quit
"""
SLEEP = "exec sleep 600"
SMALL = "-A lab -t 5 -c24 --mem-per-cpu=1G"
BLAME = "The cause is the policy's 'spare_memory: fill', which turns the job's 24G into 96G."


@pytest.fixture(scope="module")
def running():
    with Cluster(POLICY, before_slurm=start_accounting,
                 extra_conf=["AccountingStorageEnforce=limits,qos"],
                 partitions={"batch": "TRESBillingWeights=CPU=1,Mem=0.25G",
                             "spare": "MaxTime=60"}) as cluster:
        cluster.run("sacctmgr --immediate", input=ACCOUNTS, check=True)
        shutil.copy(RESPLAN, cluster.dir)
        cluster.wait_until(
            lambda: cluster.sbatch("-A narrow --test-only", user=USER).returncode == 0,
            "the accounts")
        yield cluster


@pytest.fixture
def site(running):
    yield running
    running.cancel_all()
    for name in ("batch", "spare", "big", "big_spare", "outside"):
        update(running, f"{name} State=UP Alternate=")


@pytest.fixture
def keeping(site):
    put_in_force(site, KEEPING)
    yield site
    put_in_force(site, POLICY)


def update(cluster, *settings):
    for setting in settings:
        cluster.output(f"scontrol update PartitionName={setting}")


def text(cluster, words, status=0, user=USER):
    result = cluster.run(f"{cluster.dir}/resplan {words}", user, env={"RESPLAN_TIMEOUT": "60"})
    assert result.returncode == status, result
    return " ".join(result.stdout.split())


def findings(cluster, code, status=0):
    notes = json.loads(text(cluster, "check --live --json", status, None))["notes"]
    return [note for note in notes if note["code"] == code]


def test_fill_is_blamed_for_a_refusal_and_fewer_cpus_are_not_advised(site):
    assert site.sbatch(f"{SMALL} -q denying", user=USER).returncode != 0
    said = text(site, f"{SMALL} -q denying", 1)
    assert BLAME in said and "This much is within" not in said
    assert "With --qos=normal, the job is within the limits" in said


def test_why_blames_fill_for_a_job_that_it_holds(site):
    job = site.submit(f"{SMALL} -q holding", user=USER)
    site.wait_until(lambda: site.job(job)["Reason"] == "QOSMaxMemoryPerUser", "the hold", 30)
    assert BLAME in text(site, f"why {job}")
    assert BLAME in text(site, f"{SMALL} -q holding", 1)


def test_fill_is_not_blamed_for_memory_that_the_job_asked_for(site):
    said = text(site, "-A lab -t 5 -q denying -c24 --mem=80G", 1)
    assert "spare_memory" not in said and "This much is within" in said


def test_the_charge_shows_what_fill_adds(site):
    job = site.submit("-A lab -t 60 -c16 --mem=4G", SLEEP, USER)
    site.wait(job, "RUNNING")
    assert re.findall(r"billing=(\d+)", site.output(f"scontrol show job {job}"))[-1] == "32"
    assert "raises its billing from 17 to 32." in text(site, "-A lab -t 60 -c16 --mem=4G")


def test_check_warns_of_fill_where_memory_is_billed_or_limited(site):
    [billed] = findings(site, "fill_billed")
    qos, account = findings(site, "fill_limited")
    assert "partition batch" in billed["text"] and "Likewise" not in billed["text"]
    assert "QOS denying" in qos["text"] and "holding" in qos["text"]
    assert "account narrow (GrpTRES=mem=900G)" in account["text"]
    for note in (billed, qos, account):
        assert note["level"] == "warning" and "spare_memory: keep" in note["fix"]


@pytest.mark.parametrize("weight, warned", [("0.25G", False), ("0.5G", True)])
def test_where_only_the_dearest_resource_is_billed_fill_may_add_nothing(weight, warned):
    with Cluster(POLICY, extra_conf=["PriorityType=priority/multifactor", "PriorityFlags=MAX_TRES"],
                 partitions={"batch": f"TRESBillingWeights=CPU=1,Mem={weight}"}) as cluster:
        shutil.copy(RESPLAN, cluster.dir)
        assert bool(findings(cluster, "fill_billed")) == warned


def test_with_keep_the_job_runs_and_check_is_content(keeping):
    assert "none holds it now" in text(keeping, f"{SMALL} -q denying")
    keeping.wait(keeping.submit(f"{SMALL} -q denying", SLEEP, USER), "RUNNING")
    assert "fill_" not in text(keeping, "check --live --json", user=None)


@pytest.mark.parametrize("setting, words", [
    ("big Alternate=batch", "with up to 16G a CPU, where the ratio is 4G"),
    ("outside Alternate=batch", "with any memory for a CPU"),
    ("batch Alternate=spare", None),
    ("batch Alternate=big", None),
    ("big Alternate=outside", None),
])
def test_check_fails_where_an_alternate_could_break_the_ratio(site, setting, words):
    update(site, setting)
    found = findings(site, "alternate_ratio", 1 if words else 0)
    assert [words in note["text"] for note in found] == ([True] if words else [])


@pytest.mark.parametrize("settings, words, options", [
    (["big State=DRAIN"], "moved from batch to big, which has State=DRAIN", "--mem-per-cpu=16G"),
    (["batch State=DRAIN Alternate=spare", "spare State=INACTIVE"],
     "Alternate, spare, which has State=INACTIVE", ""),
])
def test_check_warns_of_a_move_into_a_closed_partition(site, settings, words, options):
    assert not findings(site, "redirect_closed")
    update(site, *settings)
    assert site.sbatch(f"-A lab {options}", user=USER).returncode != 0
    assert words in findings(site, "redirect_closed")[0]["text"]
    assert "takes no jobs now" in text(site, f"-A lab -t 5 {options}", 1)


def test_check_warns_of_a_move_to_where_a_user_has_no_association(site):
    assert site.sbatch("-A narrow --mem-per-cpu=16G", user=USER).returncode != 0
    update(site, "batch Alternate=spare")
    [note] = findings(site, "redirect_association")
    assert "Alternate, spare" in note["text"] and "batch to big" in note["text"]
    assert f"{USER} in the account narrow." in note["text"]


@pytest.mark.parametrize("settings, options, lands", [
    (["big State=DRAIN Alternate=batch"], "-p big --mem=96G", "batch"),
    (["big State=DRAIN Alternate=batch"], "--mem-per-cpu=16G", "batch"),
    (["big State=INACTIVE Alternate=batch", "batch State=DRAIN Alternate=spare"], "-p big",
     "spare"),
    (["outside State=DRAIN Alternate=batch"], "-p outside --mem=1G", "batch"),
])
def test_the_preview_follows_an_alternate(site, settings, options, lands):
    update(site, *settings)
    options = f"-A lab -t 5 {options}"
    job = site.submit(options, SLEEP, USER)
    site.wait(job, "RUNNING")
    live = json.loads(text(site, f"--json --live {options}"))["live"]
    assert (live["verdict"], live["partition"]) == ("starts", lands)
    assert site.job(job)["Partition"] == lands
    said = text(site, f"--strict {options}")
    assert f"Slurm sends this one to {lands} (Alternate)" in said
    assert "outside" in options or f"in {lands}: {site.job(job)['NumCPUs']} CPU" in said


def test_the_preview_holds_a_job_to_the_alternates_nodes_and_limits(site):
    update(site, "big State=DRAIN Alternate=spare")
    assert site.sbatch("-A lab -t 5 -p big --mem=400G", user=USER).returncode != 0
    assert "spare has too few nodes" in text(site, "-A lab -t 5 -p big --mem=400G", 1)
    assert "Partition spare has a limit of 1:00:00" in text(site, "-A lab -t 90 -p big", 1)


def test_strict_passes_a_script_that_only_the_queue_holds_back(site):
    job = "-A lab -t 5 -q single"
    site.submit(f"{job} --hold", user=USER)
    assert site.sbatch(job, user=USER).returncode != 0
    assert "(MaxSubmitJobsPerUser)" in text(site, job, 1)
    assert "(MaxSubmitJobsPerUser)" in text(site, f"--strict {job}", 0)
    text(site, f"--strict {job} --array=1-2", 1)
    update(site, "spare State=DOWN")
    assert "is down" in text(site, "--strict -A lab -t 5 -p spare", 0)
    text(site, "--strict -A lab -t 90 -p spare", 1)
