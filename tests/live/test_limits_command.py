# SPDX-License-Identifier: GPL-2.0-or-later
"""`resplan limits` beside real slurmctld and slurmdbd. The later tests change the cluster."""

import json
import re
import shutil

import pytest

from cluster import RESPLAN, Cluster, start_accounting
from differential.limits import USER

ACCOUNTS = f"""add account dept GrpJobs=9 MaxSubmitJobs=30
add account lab Parent=dept GrpTRES=cpu=50,mem=400G GrpTRESMins=cpu=60000
add account class
add qos short MaxWall=60 MaxTRESPerUser=cpu=20 MaxJobsPerAccount=3 UsageFactor=60
add qos whole GrpTRES=cpu=80
add qos closed MaxWall=5
add qos owners MaxWall=6
add user {USER} Account=lab,class DefaultAccount=lab QOS=normal,short
quit
"""
PRIORITY = ["PriorityType=priority/multifactor", "PriorityDecayHalfLife=14-0"]
ENFORCE = "AccountingStorageEnforce=limits,qos,safe"
SMALL = {"standard": 1, "high_memory": 0, "gpu": 0}


@pytest.fixture(scope="module")
def site():
    def prepare(cluster):
        start_accounting(cluster)
        cluster.run("sacctmgr --immediate", input=ACCOUNTS, check=True)
        shutil.copy(RESPLAN, cluster.dir)

    with Cluster(name="puma", nodes=SMALL, before_slurm=prepare, extra_conf=[ENFORCE, *PRIORITY],
                 partitions={"standard": "QOS=whole",
                             "condo": "QOS=owners AllowAccounts=nobody"}) as cluster:
        yield cluster


def run(cluster, words="", user=USER, seconds="60"):
    result = cluster.run(f"{cluster.dir}/resplan limits {words}", user,
                         env={"RESPLAN_TIMEOUT": seconds})
    assert result.returncode == 0, result
    return result.stdout


def text(cluster, **options):
    printed = run(cluster, **options)
    print(printed)
    assert max(map(len, printed.splitlines())) <= 80
    return " ".join(printed.split())


def answer(cluster, words="", **options):
    return json.loads(run(cluster, f"--json {words}", **options))


def codes(cluster, **options):
    return [note["code"] for note in answer(cluster, **options)["notes"]]


def figures(found, kind, name):
    """The limit and its use, by its name and its resource or account."""
    holder, = (holder for holder in found[kind] if holder["name"] == name)
    return {(limit["name"], limit["tres"] or limit["account"]): (limit["limit"], limit["used"])
            for limit in holder["limits"]}


def restart(cluster, *settings):
    cluster.extra_conf[:] = [line for line in cluster.extra_conf if re.match(
        "AccountingStorage(Type|Host|Port|Pass)", line)] + list(settings)
    cluster.stop_controller()
    cluster.write_conf()
    cluster.start_controller()


def test_it_shows_what_bears_on_the_user_and_no_more(site):
    found = answer(site)
    assert (found["status"], found["user"], found["enforced"]) == ("ok", USER, True)
    assert {own["name"]: (own["default"], own["qos"]) for own in found["associations"]} == {
        "lab": (True, ["normal", "short"]), "class": (False, ["normal", "short"])}
    assert {qos["name"]: qos["partitions"] for qos in found["qos"]} == {
        "normal": [], "short": [], "whole": ["standard"]}
    # What an account hands down is the user's own limit, and is shown once.
    assert figures(found, "associations", "lab") == {("MaxSubmitJobs", None): (30, 0)}
    assert figures(found, "accounts", "dept") == {("GrpJobs", None): (9, 0)}
    assert figures(found, "qos", "short")["MaxTRESPerUser", "cpu"] == (20, 0)
    assert answer(site, "-M puma") == found


def test_a_running_job_is_counted_and_then_charged(site):
    job = site.submit("-q short -c20 -t30", "exec sleep 600", USER)
    site.wait(job, "RUNNING")
    found = answer(site)
    assert figures(found, "accounts", "lab")["GrpTRES", "mem"] == (400 * 1024, 100 * 1024)
    assert figures(found, "qos", "whole") == {("GrpTRES", "cpu"): (80, 20)}
    assert figures(found, "qos", "short") == {
        ("MaxWall", None): (60, None), ("MaxTRESPerUser", "cpu"): (20, 20),
        ("MaxJobsPerAccount", "lab"): (3, 1), ("MaxJobsPerAccount", "class"): (3, 0)}
    said = text(site)
    for words in ("GrpTRES [####......] 50 CPUs at once; 20 CPUs in use",
                  "MaxTRESPerUser [##########] 20 CPUs at once for a user; 20 CPUs in use",
                  "and running jobs may take", "charged 60 times their use",
                  "only the QOS's holds", "what is spent halves every 14 days"):
        assert words in said
    # Slurm holds the next job for the limit that is shown as full.
    held = site.submit("-q short -c1 -t30", user=USER)
    site.wait_until(lambda: site.job(held)["Reason"] == "QOSMaxCpuPerUserLimit", "the limit")
    site.wait_until(lambda: site.job(job)["RunTime"] > "00:00:01", "the job to use some time")
    site.cancel_all()

    spent = int(re.search(r"cpu=(\d+)", site.output("sshare -nP -A lab -o GrpTRESRaw"))[1])
    assert spent > 0
    assert figures(answer(site), "accounts", "lab")["GrpTRESMins", "cpu"] == (60000, spent)
    left = re.search(r"1000 CPU-hours in all; ([\d.]+) CPU-hours left", text(site))
    assert float(left[1]) == pytest.approx((60000 - spent) / 60, abs=0.01)


def test_limits_that_are_not_enforced(site):
    restart(site, *PRIORITY)
    assert codes(site) == ["not_enforced"] and not answer(site)["enforced"]
    assert "set but not enforced" in text(site)


def test_a_budget_that_is_reset_and_does_not_decay(site):
    restart(site, ENFORCE, PRIORITY[0], "PriorityDecayHalfLife=0",
            "PriorityUsageResetPeriod=MONTHLY")
    assert codes(site) == ["qos_comes_first", "budget_resets"]


def test_a_budget_that_nothing_is_taken_from(site):
    restart(site, ENFORCE, "PriorityType=priority/basic")
    before = figures(answer(site), "accounts", "lab")["GrpTRESMins", "cpu"]
    site.wait(site.submit("-q short -c20 -t30", "sleep 2", USER))
    assert figures(answer(site), "accounts", "lab")["GrpTRESMins", "cpu"] == before
    assert "usage_not_counted" in codes(site)


def test_what_private_data_hides_is_not_called_unlimited(site):
    restart(site, ENFORCE, *PRIORITY, "PrivateData=usage,users,partitions")
    found = answer(site)
    # Slurm hides nothing from SlurmUser, who is the only user where the tests are not root's.
    hidden = USER != site.output("id -un").strip()
    assert (found["accounts"] == []) == hidden
    assert ("accounts_hidden" in codes(site)) == hidden
    assert ("there may be more limits and budgets" in text(site)) == hidden


def test_no_limits_differs_from_no_account_and_from_a_silent_database(site):
    restart(site, ENFORCE, *PRIORITY)
    site.output("scontrol update PartitionName=standard QOS=")
    site.run("sacctmgr --immediate", check=True, input=(
        f"modify user {USER} set DefaultAccount=class\ndelete user {USER} Account=lab\n"
        f"modify user {USER} set QOS=normal\nquit\n"))
    site.wait_until(lambda: codes(site) == ["no_limits"], "the limits to go", 30)
    assert "set no limits" in text(site)

    site.output(f"sacctmgr --immediate delete user {USER} Account=class")
    site.wait_until(lambda: codes(site) == ["no_account"], "the account to go", 30)
    assert "It refuses jobs without one" in text(site)
    assert site.sbatch("", user=USER).returncode != 0

    site.output(f"sacctmgr --immediate add user {USER} Account=class")
    site.output("sacctmgr --immediate modify qos normal set GrpWall=600 Flags=NoDecay")
    site.wait_until(lambda: "10:00:00 left" in text(site), "the budget", 30)
    assert "does not decay" in text(site) and codes(site) == []

    site.stop_daemon("slurmdbd")
    assert codes(site, seconds="3") == ["database_silent"]


def test_a_cluster_without_accounting():
    with Cluster(name="puma", nodes=SMALL) as cluster:
        shutil.copy(RESPLAN, cluster.dir)
        assert codes(cluster) == ["no_accounting"]
        assert "puma has no accounting database" in text(cluster)
        cluster.stop_controller()
        failed = cluster.resplan("limits", env={"RESPLAN_TIMEOUT": "1"})
        assert failed["status"] == "error" and failed["notes"]
