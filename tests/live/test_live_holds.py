# SPDX-License-Identifier: GPL-2.0-or-later
"""What holds or refuses a job beside its account's limits, in the preview and on real Slurm."""

import json
import re
import shutil

import pytest
from editing import put_in_force

from cluster import RESPLAN, Cluster, start_accounting
from differential.limits import USER

POLICY = """version: 1
default_cluster: main
clusters:
  main:
    default_partition: work
    node_types:
      standard: {mem_per_cpu: 4G, cpus: 16, nodes: 3, partitions: [work]}
      large: {mem_per_cpu: 16G, cpus: 16, nodes: 1, feature: large, partitions: {work: big}}
      gpu:
        {mem_per_cpu: 8G, cpus: 16, nodes: 1, gpus: 2, gpu_models: [l40], partitions: {work: gpu}}
"""
ACCOUNTS = f"""add account lab
add qos small MaxTRESPerJob=cpu=8
add qos lean MaxTRESPerJob=mem=6G
add qos group GrpTRES=cpu=10
add qos denying MaxTRESPerJob=cpu=10 Flags=DenyOnLimit
add qos licensed MaxTRESPerJob=license/cfd=1
add qos renewed GrpTRESMins=cpu=100
add qos fixed GrpTRESMins=cpu=100 Flags=NoDecay
add qos brief
add user {USER} Account=lab DefaultQOS=normal \
QOS=normal,small,lean,group,denying,licensed,renewed,fixed,brief
quit
"""
SLEEP = "exec sleep 600"
NODES = "Nodes=standard[1-3]"


@pytest.fixture(scope="module")
def running():
    weights = {"work": "TRESBillingWeights=CPU=1,Mem=0.25G,License/cfd=3"}
    with Cluster(POLICY, before_slurm=start_accounting, partitions=weights, extra_conf=[
            "AccountingStorageEnforce=limits,qos,safe", "Licenses=cfd:2", "DefMemPerCPU=4096",
            "AccountingStorageTRES=gres/gpu,license/cfd", "PriorityType=priority/multifactor",
            "PriorityFlags=MAX_TRES", "MaxArraySize=100", f"PartitionName=other {NODES}",
            f"PartitionName=narrow {NODES} MaxNodes=2 MaxCPUsPerNode=4"]) as cluster:
        cluster.run("sacctmgr --immediate", input=ACCOUNTS, check=True)
        shutil.copy(RESPLAN, cluster.dir)
        cluster.wait_until(
            lambda: cluster.sbatch("-q brief --test-only", user=USER).returncode == 0, "the user")
        yield cluster


@pytest.fixture
def site(running):
    yield running
    running.cancel_all()
    for name in re.findall(r"ReservationName=(\S+)", running.output("scontrol show reservations")):
        running.wait_until(
            lambda: running.run(f"scontrol delete ReservationName={name}").returncode == 0, name)


def run(site, words):
    return site.run(f"{site.dir}/resplan {words}", USER, env={"RESPLAN_TIMEOUT": "60"})


def preview(site, options):
    """The verdict, and the text unwrapped."""
    result = run(site, f"--json --live -t 10 {options}")
    verdict = json.loads(result.stdout)["live"]["verdict"]
    assert result.returncode == (verdict in ("never", "refused")), result
    return verdict, " ".join(run(site, f"-t 10 {options}").stdout.split())


def expect(site, options, verdict, words="", reason=""):
    """Holds the preview's verdict against what Slurm then does. Returns the text."""
    found, said = preview(site, options)
    assert found == verdict and words in said, said
    assert ("none holds it" in said) == (verdict == "starts"), said
    if verdict == "refused":
        assert site.sbatch(f"-t 10 {options}", user=USER).returncode != 0
        return said
    job = site.submit(f"-t 10 {options}", SLEEP, USER)
    if verdict == "starts":
        site.wait(job, "RUNNING")
    else:
        site.wait_until(lambda: re.search(f"^PENDING .*({reason})", site.output(
            ["squeue", "-h", f"-j{job}", "-o%T %r"]), re.M), f"the reason {reason}", 60)
    return said


def reserve(site, settings):
    site.output(f"scontrol create reservation Duration=60 {settings}")


@pytest.mark.parametrize("options, words", [
    ("--gres=gpu:L40:1", "no GPU model 'L40'"),
    ("-p gpu --gpus=L40:1", "no GPU model 'L40'"),
    ("-L cfd:3", "has 2 licences of cfd, and this job takes 3."),
    ("-L CFD", "no licence 'CFD'"),
    ("--array=98-100", "must be below 100 (MaxArraySize), and this one goes up to 100."),
    ("--array=0-100:60", "goes up to 100."),
    ("-p other -w gpu1", "Node gpu1 is not in partition other, which has standard[1-3]."),
    ("-x standard9", "no node 'standard9'"),
    ("-p other --mem=100G", "too few nodes with the CPUs, memory"),
    ("-p other --gres=gpu:1", "too few nodes with the CPUs, memory"),
    ("-p other -N3 -x standard2", "too few nodes with the CPUs, memory"),
    ("-p narrow -c8", "a limit of 4 CPUs on a node (MaxCPUsPerNode)"),
    ("-p narrow --exclusive", "(MaxCPUsPerNode)"),
])
def test_what_slurm_refuses(site, options, words):
    expect(site, options, "refused", words)


@pytest.mark.parametrize("options", [
    "--gres=gpu:l40:1", "-L cfd:2", "--array=99", "-p other -w standard2", "-p narrow -N2 -c4",
    "-p other -q small -c8", "-p other -q lean"])
def test_the_same_just_within_bounds_starts(site, options):
    expect(site, options, "starts")


@pytest.mark.parametrize("options, words, reason", [
    ("-p narrow -N1-3", "(MaxNodes), and this job asks for as many as 3.", "PartitionNodeLimit"),
    ("-p other -q small --exclusive", "and this job takes 16 CPUs.", "QOSMaxCpuPerJob"),
    ("-p other -q lean -c2", "and this job takes 8G of memory.", "QOSMaxMemoryPerJob"),
    ("-q licensed -L cfd:2", "(MaxTRESPerJob)", "QOSMaxLicense"),
])
def test_what_waits_for_ever(site, options, words, reason):
    expect(site, options, "never", words, reason)


@pytest.mark.parametrize("options, refusing", [("-N4", [(24, 11), (25, 5)]), ("-n60", [(24, 11)])])
def test_more_nodes_than_the_partition_has(site, options, refusing):
    expect(site, f"-p other {options}", "refused" if site.release[:2] in refusing else "never",
           "Partition other has 3 nodes, and this job takes 4.", "Partition")


@pytest.mark.parametrize("setting", ["mode: warn", f"exempt: {{users: [{USER}]}}"])
def test_a_job_that_is_not_raised_is_judged_as_typed(site, setting):
    put_in_force(site, f"{POLICY}{setting}\n")
    try:
        expect(site, "-q small --mem=60G", "starts")
        expect(site, "-q lean -c2", "never", "this job takes 8G of memory.", "QOSMaxMemoryPerJob")
    finally:
        put_in_force(site, POLICY)


def test_a_limit_on_a_nodes_cpus_that_the_policy_lacks(site):
    site.output("scontrol update PartitionName=work MaxCPUsPerNode=4")
    try:
        expect(site, "--mem=24G", "refused", "(MaxCPUsPerNode)")
    finally:
        site.output("scontrol update PartitionName=work MaxCPUsPerNode=UNLIMITED")


def test_maintenance_gives_the_longest_time_that_starts_now(site):
    reserve(site, "ReservationName=pm StartTime=now+3hours Nodes=ALL Flags=maint Users=root")
    said = expect(site, "-t 1-0", "waits", "runs into maintenance (reservation pm)",
                  "maintenance|ReqNodeNotAvail")
    longest = re.search(r"With --time=(2:5\d:00) or less", said)[1]
    expect(site, f"-t {longest}", "starts")
    assert run(site, "--strict -t 1-0").returncode == 0


def test_a_reservation_of_some_nodes_holds_only_a_job_that_needs_them(site):
    reserve(site, "ReservationName=part StartTime=now Nodes=standard[1-2] Users=root")
    expect(site, "-N2", "waits", "held for reservation part until", "Re")
    expect(site, "-N1", "starts")


def test_a_job_must_fit_in_its_reservation(site):
    reserve(site, f"ReservationName=class StartTime=now Nodes=standard1 Users={USER}")
    expect(site, "--reservation=class -p work -N2", "refused", "class has only standard1")
    expect(site, "--reservation=class -p work", "starts")
    reserve(site, f"ReservationName=later StartTime=now+2hours Nodes=standard2 Users={USER}")
    expect(site, "--reservation=later", "waits", "Reservation later starts at", "Reservation")


def test_drained_nodes_hold_the_jobs_that_need_them(site):
    site.output("scontrol update NodeName=large1,standard1 State=drain Reason=repair")
    try:
        expect(site, "--mem-per-cpu=12G", "waits", "node large1 is down or drained", "DRAINED|Req")
        expect(site, "-w standard1", "waits", "node standard1 is down or drained", "Req")
        expect(site, "-N2", "starts")
    finally:
        site.output("scontrol update NodeName=large1,standard1 State=resume")


def test_licences_in_use_are_waited_for(site):
    expect(site, "-L cfd", "starts")
    expect(site, "-L cfd:2", "waits", "has 1 licence of cfd free", "Licenses")


def test_a_licence_is_billed_on_top_of_the_largest_resource(site):
    assert json.loads(run(site, "--json --live -t 10 -c4 -L cfd").stdout)["live"]["billing"] == 7
    job = site.submit("-t 10 -c4 -L cfd", SLEEP, USER)
    site.wait(job, "RUNNING")
    assert "billing=7," in site.output(f"scontrol show job {job}")


def test_dependencies(site):
    failed, passed = (site.submit("-t 5", body, USER) for body in ("exit 3", "true"))
    site.wait([failed, passed])
    lost = "DependencyNeverSatisfied"
    expect(site, f"-d afterok:{passed}:{failed}", "never", f"job {failed} ended as FAILED", lost)
    stuck = max(site.queue())
    expect(site, f"-d afterany:{stuck}", "never", f"job {stuck} will never start", "Dependency")
    expect(site, f"-d afternotok:{passed}", "never", "ended as COMPLETED", lost)
    expect(site, f"-d afterok:{passed},afternotok:{failed}", "starts")
    busy = max(site.queue())
    expect(site, f"-d {busy}", "waits", f"It waits for job {busy}", "Dependency")
    assert run(site, f"--strict -t 10 -d {busy}").returncode == 0
    verdict, said = preview(site, "-d afterok:99999")
    assert verdict == "unknown" and "no job 99999" in said


def test_a_held_job_waits(site):
    expect(site, "--hold", "waits", "scontrol release", "JobHeldUser")


@pytest.mark.parametrize("options, named", [
    ("--begin=tomorrow --tmp=9T", "--begin, --tmp"), ("-d singleton", "--dependency")])
def test_what_was_not_checked_is_named(site, options, named):
    verdict, said = preview(site, options)
    assert verdict == "unknown" and f"Not checked: {named}." in said and "none holds" not in said
    assert run(site, f"--strict -t 10 {options}").returncode == 0


@pytest.mark.parametrize("qos, before_26_05, since", [
    ("denying", "refused", "starts"), ("group", "never", "refused")])
def test_components_count_together(site, qos, before_26_05, since):
    job = f"-t 10 -q {qos} -c6 : -t 10 -q {qos} -c6"
    verdict = before_26_05 if site.release < (26, 5) else since
    said = " ".join(run(site, job).stdout.split())
    assert ("takes 12 CPUs. Its components count together." in said) == (verdict != "starts")
    if verdict == "refused":
        assert "will refuse" in said and site.sbatch(job, user=USER).returncode != 0
    elif verdict == "starts":
        site.wait(site.submit(job, SLEEP, USER), "RUNNING")
    else:
        assert "will wait for ever" in said
        held = site.submit(job, SLEEP, USER)
        # Only backfill starts such jobs, so a later one on other nodes shows that it had a turn.
        later = site.submit("-t 10 --mem-per-cpu=12G : -t 10 --gres=gpu:1", SLEEP, USER)
        site.wait(later, "RUNNING")
        assert site.job(held)["JobState"] == "PENDING"
    site.cancel_all()
    job = job.replace("-c6", "-c5")
    assert run(site, job).returncode == 0
    site.wait(site.submit(job, SLEEP, USER), "RUNNING")


@pytest.mark.parametrize("qos, verdict, words", [
    ("renewed", "waits", "until enough of that usage has decayed"),
    ("fixed", "never", "does not decay")])
def test_a_spent_budget_comes_back_only_if_it_decays(site, qos, verdict, words):
    # Three seconds on 48 CPUs spend two minutes of the budget.
    job = site.submit(f"-q {qos} -N3 -n48 -t 2", "sleep 3", USER)
    site.wait(job)
    expect(site, f"-q {qos} -c10", verdict, words, "QOSGrpCPUMinutes")
    assert preview(site, f"-q {qos} -c11")[0] == "never"


def test_running_minutes_of_a_user_who_has_not_used_the_qos(site):
    changed = site.run("sacctmgr -i modify qos brief set MaxTRESRunMinsPerUser=cpu=30")
    release = site.output("sinfo --version").split()[1]
    if release < "24.11":
        pytest.skip("this release does not have the limit")
    assert changed.returncode == 0, changed
    site.restart_controller()
    expect(site, "-q brief -c4", "never", "(MaxTRESRunMinsPerUser)", "RunMin")


def test_a_queued_job_waits_for_an_inactive_partition(site):
    job = site.submit("-p other -t 10 --begin=now+1hour", SLEEP, USER)
    site.output("scontrol update PartitionName=other State=INACTIVE")
    try:
        assert json.loads(run(site, f"why --json {job}").stdout)["live"]["verdict"] == "waits"
        expect(site, "-p other", "refused", "takes no jobs now")
    finally:
        site.output("scontrol update PartitionName=other State=UP")
