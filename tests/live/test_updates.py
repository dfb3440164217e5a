# SPDX-License-Identifier: GPL-2.0-or-later
"""scontrol update: planned again by default, refused where the site chooses that."""

import re

import pytest
from editing import policy, put_in_force

from cluster import ORDINARY_USER, ROOT, SHIPPED_POLICY, Cluster, start_accounting
from steps import KEEP_TYPED_CPUS, G, Step, read_job, read_step, script_body

RESOURCE_FIELDS = ("NumCPUs", "NumNodes", "NumTasks", "CPUs/Task", "MinCPUsNode", "MinMemoryNode",
                   "MinMemoryCPU", "Partition", "Features", "TresPerNode", "ReqNodeList")
RESOURCE_UPDATES = [
    "MinMemoryNode=400000", "MinMemoryCPU=32000", "NumCPUs=1", "MinCPUsNode=1", "CPUsPerTask=1",
    "NumTasks=2", "NumNodes=2", "TasksPerNode=1", "ReqThreads=1", "ReqSockets=1",
    "ReqCores=1", "CoreSpec=1", "OverSubscribe=yes", "Partition=windfall", "Features=hi_mem",
    "Prefer=hi_mem", "Gres=gpu:1", "TresPerJob=gres:gpu:1", "TresPerTask=gres:gpu:1",
    "TresPerSocket=gres:gpu:1", "CpusPerTres=gres:gpu:1", "MemPerTres=gres:gpu:400000",
    "ReqNodeList=anything", "Reservation=one,two", "Name=other MinMemoryNode=400000"]
# An update, and the field that shows it.
OTHER_UPDATES = {
    "Name=other": ("JobName", "other"),
    "TimeLimit=5": ("TimeLimit", "00:05:00"),
    "Comment=note": ("Comment", "note"),
    "Nice=10": ("Nice", "10"),
    "Requeue=0": ("Requeue", "0"),
    "Dependency=singleton": ("Dependency", "singleton(unfulfilled)"),
    "StartTime=2099-01-01T00:00:00": ("EligibleTime", "2099-01-01T00:00:00"),
}

# The job, the update, and then its CPUs, memory and step.
REPLANNED = {
    "more memory": ("-n1", "MinMemoryNode=51200", 10, 50 * G, Step(1, 50 * G)),
    "more memory again": ("-n1 --mem=50G", "MinMemoryNode=102400", 20, 100 * G, Step(1, 100 * G)),
    "no task count": ("", "MinMemoryNode=51200", 10, 50 * G, Step(1, 50 * G)),
    "tasks free to spread": ("-n4", "MinMemoryNode=51200", 12, 60 * G, Step(4, 60 * G)),
    "two nodes": ("-N2 -n4", "MinMemoryNode=51200", 20, 100 * G, Step(4, 100 * G)),
    "tasks by the node": ("--ntasks-per-node=2", "MinMemoryNode=51200", 10, 50 * G,
                          Step(2, 50 * G)),
    "fewer CPUs do not keep the memory": (
        "-n1 --mem=50G", "CPUsPerTask=1", 10, 50 * G, Step(1, 50 * G)),
    "more CPUs": ("-n1", "CPUsPerTask=4", 4, 20 * G, Step(1, 20 * G)),
    "more tasks": ("-N1", "NumTasks=3", 3, 15 * G, Step(3, 15 * G)),
    "more nodes": ("--mem=5G", "NumNodes=2", 2, 10 * G, Step(2, 10 * G)),
    "a range of nodes is pinned again": (
        "-n4 --mem=50G", "NumNodes=1-2", 12, 60 * G, Step(4, 60 * G)),
    "to high memory": ("-n1", "MinMemoryCPU=20480", 1, 32 * G, Step(1, 32 * G)),
    "high memory does not move to standard nodes": (
        "-n1 --mem-per-cpu=20G", "Partition=windfall", 1, 32 * G, Step(1, 32 * G)),
    "in from an ungoverned partition": (
        "-p outside -n1 --mem=50G", "Partition=standard", 10, 50 * G, Step(1, 50 * G)),
    "with GPUs": ("-n1 --gres=gpu:1", "MinMemoryNode=51200", 10, 50 * G, Step(1, 50 * G)),
    "less of both": ("-n1 --mem=50G", "CPUsPerTask=2 MinMemoryNode=10240", 2, 10 * G,
                     Step(1, 10 * G)),
    "memory by the CPU again": ("-n1 --mem-per-cpu=40G", "MinMemoryCPU=65536", 4, 128 * G,
                                Step(1, 128 * G)),
}
# These rest on what a release does with the stored environment. Last are the releases that refuse.
BY_RELEASE = {
    "a stated task count": ("-N1 -n2", "NumTasks=3", 3, 15 * G, Step(3, 15 * G),
                            [(22, 5), (23, 2)]),
    "a stated -c": ("-n1 -c2", "MinMemoryNode=51200", 10, 50 * G, Step(1, 50 * G), KEEP_TYPED_CPUS),
}
# The job, the update, and words of the reason.
NOT_REPLANNED = {
    "more than a node has": ("-n1", "MinMemoryNode=9000000", "is more than the 3008G"),
    "whole nodes": ("-N1 -n4", "MinMemoryNode=481280", "whole nodes"),
    "steps would starve": ("-n4", "MinMemoryCPU=102400", "srun inside the job"),
    "stopping at the priority": ("--mem=50G", "CPUsPerTask=1 MinMemoryNode=1 Nice=-5", "halfway"),
    "stopping at the nodes": ("-N1 -n2", "NumNodes=3 MinMemoryNode=1", "a task for each"),
    "too many nodes": ("--mem=5G", "NumNodes=1-9000", "Ask for fewer"),
    "no tasks": ("-n1 --mem=50G", "NumTasks=0", "a task for each"),
    "a CPU count": ("-n1 --mem=50G", "NumCPUs=1", "Change CPUsPerTask"),
    "GPUs": ("-n1", "Gres=gpu:1", "can be planned again"),
    "features": ("-n1", "Features=hi_mem MinMemoryCPU=20480", "can be planned again"),
    "CPUs by the GPU": ("--gres=gpu:1 --cpus-per-gpu=2", "MinMemoryNode=51200", "--cpus-per-gpu"),
    "a heterogeneous job": ("-n1 : -n1", "MinMemoryNode=51200", "heterogeneous"),
}
REFUSING = SHIPPED_POLICY.read_text().replace("\nchoices:\n", "\nchoices:\n  updates: refuse\n")


@pytest.fixture(scope="module")
def replans():
    with Cluster(SHIPPED_POLICY, "puma",
                 nodes={"standard": 2, "high_memory": 1, "gpu": 1}) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def refuses():
    with Cluster(REFUSING, "puma", nodes={"standard": 2, "high_memory": 1, "gpu": 1}) as cluster:
        yield cluster


def hold(cluster, args):
    return cluster.submit(f"--hold {args}", script_body(cluster), ORDINARY_USER)


def update(cluster, job, fields, user=ORDINARY_USER):
    return cluster.run(f"scontrol update JobId={job} {fields}", user)


def release(cluster, jobs):
    cluster.run(["scontrol", "release", ",".join(map(str, jobs))], ORDINARY_USER, check=True)
    cluster.wait(jobs, timeout=25)


def resources(cluster, job):
    fields = cluster.job(job)
    return {key: fields.get(key) for key in RESOURCE_FIELDS}


def assert_refused(cluster, job, fields, reason):
    before, logged = resources(cluster, job), len(cluster.log())
    result = update(cluster, job, fields)
    assert result.returncode != 0
    assert resources(cluster, job) == before
    assert reason in cluster.log()[logged:]
    if cluster.release >= (23, 2):
        assert reason in result.stdout + result.stderr


@pytest.fixture(scope="module")
def held(refuses):
    yield hold(refuses, "-n1 --mem=50G -t10")
    refuses.cancel_all()


@pytest.mark.parametrize("fields", RESOURCE_UPDATES)
def test_a_site_can_have_every_change_of_resources_refused(refuses, held, fields):
    assert_refused(refuses, held, fields, "settled when it is submitted")


@pytest.mark.parametrize("args, fields, keeps_ratio", [
    ("-n1 --mem=50G", "MinMemoryNode=1024", True),
    ("-n1 --mem=50G", "MinMemoryNode=0", False),
    ("-n1 --mem=50G", "MinMemoryCPU=40000", False),
    ("-n1 --mem=50G", "MinMemoryNode=1024 CPUsPerTask=1", False),
    ("-N1 -n4", "MinMemoryNode=10240", True),
    ("-n4", "MinMemoryNode=10240", False),
    ("-n4", "MinMemoryCPU=1024", True),
])
def test_where_jobs_can_give_back_memory_they_may(refuses, held, args, fields, keeps_ratio):
    job = hold(refuses, args)
    if keeps_ratio and refuses.release >= (26, 5):
        assert update(refuses, job, fields).returncode == 0
        key, value = fields.split("=")
        assert resources(refuses, job)[key] in (f"{value}M", f"{int(value) // 1024}G")
    else:
        assert_refused(refuses, job, fields, "settled when it is submitted")


def test_a_running_job_gives_back_memory_from_26_05(refuses):
    conf = ["PrologFlags=Contain"] * (refuses.release >= (26, 5))
    with Cluster(nodes={"standard": 1, "high_memory": 1, "gpu": 1}, extra_conf=conf) as cluster:
        job = cluster.submit("-n1 --mem=50G", "touch started; exec sleep 600", ORDINARY_USER)
        cluster.wait_until((cluster.work_dir / "started").exists, "the job to start")
        before = resources(cluster, job)
        assert update(cluster, job, f"MinMemoryNode={60000 if conf else 10240}").returncode != 0
        assert resources(cluster, job) == before
        if conf:
            cluster.wait_until(lambda: update(cluster, job, "MinMemoryNode=10240").returncode == 0,
                               "the update")
            cluster.wait_until(lambda: "cpu=10,mem=10G" in cluster.job(job)["AllocTRES"], "less")


@pytest.mark.parametrize("fields", ["MinMemoryNode=400000", "NumTasks=2", "Partition=outside"])
def test_a_job_in_an_ungoverned_partition_can_be_changed(refuses, held, fields):
    job = hold(refuses, "-p outside -n1 --mem=1G")
    assert update(refuses, job, fields).returncode == 0
    key, value = fields.split("=")
    assert resources(refuses, job)[key].rstrip("M") == value


@pytest.mark.parametrize("fields", ["Partition=standard", "Partition=outside,windfall",
                                    "Partition=", "Reservation=one,two"])
def test_but_not_moved_into_a_governed_one(refuses, held, fields):
    assert_refused(refuses, hold(refuses, "-p outside -n1 --mem=50G"), fields, "settled when")


def test_reading_jobs_unofficially_is_announced_and_can_be_switched_off(main):
    assert "copy_job_record_to_job_desc" in main.log()
    logged = len(main.log())
    put_in_force(main, policy(keys="choices: {updates: refuse_all}"))
    assert "copy_job" not in main.log()[logged:]
    assert_refused(main, hold(main, "-p outside -n1"), "MinMemoryNode=1000", "settled when")


@pytest.mark.parametrize("fields", OTHER_UPDATES)
def test_other_changes_pass(refuses, held, fields):
    job = hold(refuses, "--mem=50G -t10" + " -n1 -J other" * ("singleton" in fields))
    assert update(refuses, job, fields).returncode == 0
    key, value = OTHER_UPDATES[fields]
    assert refuses.job(job)[key] == value


@pytest.mark.parametrize("args", ["--array=1-3 -N1 --ntasks-per-node=2", "-n1 : -n1"])
def test_a_job_of_several_records_can_be_held_renamed_and_released(refuses, args):
    job = hold(refuses, f"--mem=50G {args}")
    if "array" in args:
        assert update(refuses, f"{job}_2", "Comment=split").returncode == 0
    refuses.run(f"scontrol hold {job}", ORDINARY_USER, check=True)
    assert update(refuses, job, "Name=renamed").returncode == 0
    release(refuses, [job])


def test_root_is_not_held_to_the_ratio(refuses, held):
    job = hold(refuses, "-n1 --mem=5G")
    assert update(refuses, job, "MinMemoryNode=51200", user=None).returncode == 0
    assert (refuses.job(job)["MinMemoryNode"], refuses.job(job)["NumCPUs"]) == ("50G", "1")


def test_nor_is_an_operator_whom_the_database_names():
    with Cluster(REFUSING, "puma", nodes={"standard": 1, "high_memory": 0, "gpu": 0},
                 before_slurm=start_accounting) as cluster:
        job = hold(cluster, "-n1 --mem=5G")
        assert_refused(cluster, job, "MinMemoryNode=51200", "settled when it is submitted")
        cluster.output(f"sacctmgr --immediate add user {ORDINARY_USER} Account=root "
                       "AdminLevel=Operator")
        cluster.wait_until(lambda: update(cluster, job, "MinMemoryNode=51200").returncode == 0,
                           "the controller to learn of the operator", 30)
        assert (cluster.job(job)["MinMemoryNode"], cluster.job(job)["NumCPUs"]) == ("50G", "1")


@pytest.fixture(scope="module")
def replanned(replans):
    """For each case, the answer to the update and what the job then printed."""
    cases = {**REPLANNED, **BY_RELEASE}
    jobs = {name: hold(replans, case[0]) for name, case in cases.items()}
    results = {name: update(replans, job, cases[name][1]) for name, job in jobs.items()}
    release(replans, list(jobs.values()))
    return {name: (results[name], replans.job_output(job)) for name, job in jobs.items()}


@pytest.mark.parametrize("case", [*REPLANNED, *BY_RELEASE])
def test_a_job_that_is_planned_again_runs_within_the_ratio(replans, replanned, case):
    _, _, cpus, memory_mib, step, *refusing = {**REPLANNED, **BY_RELEASE}[case]
    result, output = replanned[case]
    got = (*read_job(replans, output), read_step(output))
    if refusing and replans.release[:2] in refusing[0]:
        assert result.returncode != 0 and got != (cpus, memory_mib, step)
    else:
        assert result.returncode == 0, result.stderr
        assert got == (cpus, memory_mib, step)
    assert "srun:" not in output


@pytest.mark.parametrize("case", NOT_REPLANNED)
def test_what_cannot_be_made_right_is_refused_and_changes_nothing(replans, case):
    args, fields, reason = NOT_REPLANNED[case]
    job = hold(replans, args)
    assert_refused(replans, job, fields, reason)
    replans.run(["scancel", str(job)])


def test_an_update_that_is_planned_leaves_one_line_in_the_log(replans):
    job, logged = hold(replans, "-n1"), len(replans.log())
    result = update(replans, job, "MinMemoryNode=51200")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert re.findall(r"resplan: planned for uid \d+ (.*)", replans.log()[logged:]) == [
        f"an update of job {job}: asked cpus=1 mem=50G nodes=1 partition=standard "
        "granted cpus=10 mem=50G nodes=1 partition=standard type=standard"]
    replans.run(["scancel", str(job)])


def test_each_record_of_an_array_is_planned_again(replans):
    job = hold(replans, "--array=1-4 -n1")
    assert update(replans, f"{job}_2", "Comment=split").returncode == 0
    assert update(replans, job, "MinMemoryNode=51200").returncode == 0
    assert update(replans, f"{job}_[3-4]", "MinMemoryNode=102400").returncode == 0
    release(replans, [job])
    outputs = [(replans.work_dir / f"slurm-{job}_{task}.out").read_text() for task in (1, 2, 3, 4)]
    assert [read_step(output) for output in outputs] == [
        Step(1, size * G) for size in (50, 50, 100, 100)]
    for output, cpus in zip(outputs, (10, 10, 20, 20)):
        assert f"NumCPUs={cpus} " in output


def test_a_running_job_keeps_what_it_has(replans):
    job = replans.submit("-n1 --mem=50G", "sleep 600", ORDINARY_USER)
    replans.wait(job, "RUNNING")
    before = resources(replans, job)
    for fields in ("MinMemoryNode=102400", "CPUsPerTask=20", "Partition=windfall"):
        assert update(replans, job, fields).returncode != 0
    assert resources(replans, job) == before
    replans.cancel_all()


def test_a_job_of_salloc_has_no_environment_and_is_not_planned_again(replans):
    result = replans.run(["salloc", "-n1", "sh", "-c",
                          "scontrol update JobId=$SLURM_JOB_ID MinMemoryNode=51200"], ORDINARY_USER)
    assert result.returncode != 0 and "Jobs of srun and salloc" in replans.log()


def test_where_types_share_a_partition_an_update_adds_the_feature():
    with Cluster(ROOT / "etc" / "examples" / "features.yaml") as cluster:
        job = hold(cluster, "--array=1-2 -n1")
        assert update(cluster, f"{job}_1", "Comment=split").returncode == 0
        assert update(cluster, job, "MinMemoryCPU=20480").returncode == 0
        release(cluster, [job])
        for task in (1, 2):
            output = (cluster.work_dir / f"slurm-{job}_{task}.out").read_text()
            read_job(cluster, output)
            assert read_step(output) == Step(1, 32 * G)
