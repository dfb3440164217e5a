# SPDX-License-Identifier: GPL-2.0-or-later
"""Exemptions, and the record in sacct, with a real accounting database."""

import pytest
from editing import cpus_for_20g, policy

from cluster import ORDINARY_USER, Cluster, Job, run_job, run_jobs
from cluster.accounting import start_accounting

EXEMPT_USER = "bin"
EXEMPT = (f"exempt: {{users: {EXEMPT_USER}, accounts: staff, qos: [test, bench], "
          "reservations: maint}")
USERS = f"{ORDINARY_USER},{EXEMPT_USER}"
# A CPU's share is 5G, so 20G on one CPU shows that the policy did not act.
MORE_MEMORY = "MinMemoryNode=20480"


def fill_database(cluster):
    start_accounting(cluster)
    for command in ("add qos test,bench Priority=10", "add account lab,staff",
                    f"add user {USERS} Account=lab,staff DefaultAccount=lab QOS=normal,test,bench",
                    "add user sys Account=staff"):
        cluster.output(f"sacctmgr --immediate {command}")


@pytest.fixture(scope="module")
def main():
    with Cluster(policy(keys=EXEMPT), before_slurm=fill_database, extra_conf=[
            "AccountingStorageEnforce=associations,qos"]) as cluster:
        for name, start in (("maint", "now+1days"), ("class", "now+2days")):
            cluster.output(f"scontrol create reservation ReservationName={name} Nodes=ALL "
                           f"Users={USERS} StartTime={start} Duration=60")
        yield cluster


def update(cluster, args, change, user=ORDINARY_USER):
    """Whether the update was let through, and the job's fields after it."""
    job = cluster.submit(f"--hold -n1 -t1 {args}", user=user)
    result = cluster.run(f"scontrol update job {job} {change}", user)
    return result.returncode == 0, cluster.job(job)


def test_exempt_jobs_run_as_typed_and_the_preview_agrees(main):
    cases = [("", ORDINARY_USER, 4), ("", EXEMPT_USER, 1), ("-A STAFF", ORDINARY_USER, 1),
             ("--qos=Test", ORDINARY_USER, 1),
             ("", "sys", 4)]  # whose default account is exempt
    grants = run_jobs(main, [Job(f"-n1 -t1 --mem=20G {args}", user=user, srun=None)
                             for args, user, _ in cases])
    for (args, user, cpus), grant in zip(cases, grants):
        assert (grant.cpus, grant.memory_mib, grant.stderr == "") == (cpus, 20480, cpus == 1), args
        answer = main.resplan(f"--uid={user} --mem=20G {args}")
        assert answer["status"] == ("unmanaged" if cpus == 1 else "planned")


def test_the_owner_counts_when_root_submits(main):
    assert [cpus_for_20g(main, f"--uid={user}") for user in (EXEMPT_USER, ORDINARY_USER)] == [1, 4]


def test_a_list_is_exempt_only_if_all_its_members_are(main):
    expected = {"--reservation=maint": 1, "--reservation=maint,class": 4}
    if main.release >= (24, 11):
        expected.update({"--qos=test,bench": 1, "--qos=test,normal": 4})
    assert {args: cpus_for_20g(main, args, ORDINARY_USER) for args in expected} == expected


@pytest.mark.parametrize("args, change, field, kept", [
    ("-A staff", "Account=lab", "Account", "staff"),
    ("-A staff", "Account=", "Account", "staff"),
    ("--qos=test", "QOS=normal", "QOS", "test"),
    ("--qos=test", "QOS=test,normal", "QOS", "test"),
    ("--qos=test", "QOS=", "QOS", "test"),
    ("--reservation=maint", "Reservation=class", "Reservation", "maint"),
    ("--reservation=maint", "Reservation=", "Reservation", "maint"),
])
def test_a_job_cannot_leave_its_exemption(main, args, change, field, kept):
    before = main.log().count("cannot take a job out")
    passed, fields = update(main, f"--mem=20G {args}", change)
    assert (passed, fields[field]) == (False, kept)
    assert main.log().count("cannot take a job out") == before + 1


@pytest.mark.parametrize("args, change, user", [
    ("--qos=test", "QOS=bench", ORDINARY_USER), ("--qos=test", "Account=lab", ORDINARY_USER),
    ("", "QOS=test", ORDINARY_USER), ("--reservation=class", "Reservation=", ORDINARY_USER),
    ("-A staff", MORE_MEMORY, ORDINARY_USER), ("", MORE_MEMORY, EXEMPT_USER),
    ("--qos=test", "QOS=normal", EXEMPT_USER),
])
def test_other_updates_pass_as_typed(main, args, change, user):
    passed, fields = update(main, f"--mem=5G {args}", change, user)
    assert (passed, fields["NumCPUs"]) == (True, "1")


def test_one_exempt_member_of_a_list_does_not_free_updates(main):
    args = "--qos=test,normal" if main.release >= (24, 11) else "--reservation=maint,class"
    passed, fields = update(main, args, MORE_MEMORY)
    assert (passed, fields["NumCPUs"]) == (True, "4")


def test_sacct_shows_what_was_asked_and_granted(main):
    job = run_job(main, Job("-n1 -t1 --mem=20G", user=ORDINARY_USER, srun=None)).job_id
    comment = main.wait_until(
        lambda: main.output(f"sacct -XnP -j {job} -o AdminComment").strip(), "the record", 30)
    assert comment == ("resplan: asked cpus=1 mem=20G partition=batch "
                       "granted cpus=4 mem=20G nodes=1 partition=batch type=standard "
                       "least-cpus=4 rewritten=yes typed ntasks=1 mem=20480 end")
