# SPDX-License-Identifier: GPL-2.0-or-later
"""An admin follows docs/rollout.md on a cluster with limits, and nothing comes as a surprise."""

import re
import shutil

import pytest

from cluster import RESPLAN, Cluster, start_accounting
from differential.limits import USER
from history.jobs import wait_for_accounting
from history.records import notes

NODES = """\
version: 1
clusters:
  lab:
    node_types:
      standard: {mem_per_cpu: 1G, cpus: 16, nodes: 2, partitions: [batch, narrow, capped]}
"""
ACCOUNTS = f"""add qos strict MaxTRESPerUser=cpu=4 Flags=DenyOnLimit
add qos patient MaxTRESPerJob=cpu=6
add qos brief MaxTRESMinsPerJob=cpu=100 Flags=DenyOnLimit
add qos doubled LimitFactor=2
add qos shrunk
add account lab
add account small GrpTRES=cpu=3
add user {USER} Account=lab,small QOS=normal,strict,patient,brief,doubled,shrunk
add qos ceiling MaxTRESPerNode=cpu=5 Flags=DenyOnLimit
quit
"""
# Each asks for one CPU, and would get one for each G. Then its fate once the policy is enforced.
JOBS = {
    "-A lab --mem=16G": "runs",
    "-A lab -q strict --mem=4G": "runs",
    "-A lab -q strict --mem=8G": "refused",
    "-A lab -q strict --mem=8G -J again": "refused",
    "-A lab -q strict --mem=12G": "refused",
    "-A lab -q patient --mem=7G": "never",
    "-A lab -q brief --mem=10G -t 10": "runs",
    "-A lab -q brief --mem=10G -t 11": "refused",
    "-A small --mem=3G": "runs",
    "-A small --mem=4G": "never",
    "-A small -q doubled --mem=6G": "runs",
    "-A small -q doubled --mem=9G": "never",
    "-A lab -p capped --mem=6G": "refused",
    "-A lab -p narrow --mem=9G": "refused",
}
SHRUNK = "-A lab -q shrunk -c2 --mem=4G"
NEEDED = {
    ("QOS strict", "MaxTRESPerUser=cpu=12", "refused", 3),
    ("QOS patient", "MaxTRESPerJob=cpu=7", "never", 1),
    ("QOS brief", "MaxTRESMinsPerJob=cpu=110", "refused", 1),
    ("account small", "GrpTRES=cpu=5", "never", 2),
    ("partition capped's QOS ceiling", "MaxTRESPerNode=cpu=6", "refused", 1),
    ("partition narrow", "MaxCPUsPerNode=9", "refused", 1),
}


def with_limits(cluster):
    start_accounting(cluster)
    cluster.run("sacctmgr --immediate", input=ACCOUNTS, check=True)


def fates(cluster):
    """Submits each job alone, and sees what Slurm does with it."""
    def fate(options):
        result = cluster.sbatch(f"-t 5 {options}", "sleep 1", USER)
        if result.returncode != 0:
            return "refused"
        job = int(result.stdout)

        def settled():
            fields = cluster.job(job)
            if fields["JobState"] == "PENDING":
                return "never" if fields["Reason"].startswith(("QOS", "Assoc")) else None
            return "runs" if fields["JobState"] == "COMPLETED" else None
        found = cluster.wait_until(settled, f"the fate of {options}", 60)
        cluster.cancel_all()
        return found
    return {options: fate(options) for options in JOBS}


def billed(cluster, jobs):
    """Slurm's own billing units and the seconds, for each job."""
    rows = cluster.output(f"sacct -XnP -o AllocTRES,ElapsedRaw -j {','.join(map(str, jobs))}")
    return [(int(re.search(r"billing=(\d+)", row)[1]), int(row.split("|")[1]))
            for row in rows.splitlines()]


def test_replay_tells_of_every_refusal_before_the_policy_is_enforced():
    with Cluster(NODES, plugins=None, before_slurm=with_limits,
                 extra_conf=["AccountingStorageEnforce=limits,qos", "PriorityFlags=MAX_TRES",
                             "PrivateData=jobs"],
                 partitions={"batch": "TRESBillingWeights=CPU=2,Mem=1G",
                             "narrow": "MaxCPUsPerNode=8", "capped": "QOS=ceiling"}) as cluster:
        ran = [cluster.submit(f"-t 5 {options}", "sleep 1", USER) for options in JOBS]
        # This one's QOS then comes to refuse it even as typed, which is not the policy's doing.
        ran.append(cluster.submit(f"-t 5 {SHRUNK}", "sleep 1", USER))
        wait_for_accounting(cluster)
        assert {cluster.job(job)["JobState"] for job in ran} == {"COMPLETED"}
        cluster.output("sacctmgr -i modify qos shrunk set MaxTRESPerJob=cpu=1")

        before = cluster.resplan("replay")
        stops = before["over_limits"]
        assert {(stop["holder"], stop["setting"], stop["verdict"], stop["jobs"])
                for stop in stops["limits"]} == NEEDED
        assert (stops["jobs"], stops["in_doubt"], stops["unchecked"]) == (9, 0, 0)
        assert before["refused"]["jobs"] == 0
        assert "Needed for QOS strict: MaxTRESPerUser=cpu=12" in cluster.output([RESPLAN, "replay"])

        cluster.plugins = "resplan"
        cluster.write_conf()
        cluster.restart_controller()
        assert fates(cluster) == JOBS

        for stop in stops["limits"]:
            *_, kind, name = stop["holder"].split()
            cluster.output(f"scontrol update PartitionName={name} {stop['setting']}"
                           if kind == "partition" else
                           f"sacctmgr -i modify {kind} {name} set {stop['setting']}")
        cluster.wait_until(lambda: cluster.resplan("replay")["over_limits"]["jobs"] == 0, "limits")
        cluster.output("sacctmgr -i modify qos shrunk set MaxTRESPerJob=cpu=-1")
        again = [cluster.submit(f"-t 5 {options}", "true", USER) for options in [*JOBS, SHRUNK]]
        wait_for_accounting(cluster)
        assert {cluster.job(job)["JobState"] for job in again} == {"COMPLETED"}

        bills = list(zip(billed(cluster, ran), billed(cluster, again)))
        assert before["billing"] == pytest.approx({
            "billing_hours": sum(old * seconds for (old, seconds), _ in bills) / 3600,
            "billing_hours_change": sum((new - old) * seconds
                                        for (old, seconds), (new, _) in bills) / 3600})

        shutil.copy(RESPLAN, cluster.dir)
        assert "PrivateData has jobs" in cluster.output(f"{cluster.dir}/resplan replay", USER)
        cluster.stop_controller()
        blind = cluster.resplan("replay", env={"RESPLAN_TIMEOUT": "5"})
        assert (blind["over_limits"]["jobs"], blind["total"]["jobs"] > 0) == (None, True)
        assert "limits_not_checked" in notes(blind)
