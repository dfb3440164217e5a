# SPDX-License-Identifier: GPL-2.0-or-later
"""`why` on jobs that wait, fail and are requeued, beside real slurmctld, slurmd and slurmdbd."""

import pytest
from editing import put_in_force

from cluster import RESPLAN, Cluster, start_accounting

POLICY = """version: 1
clusters:
  main:
    node_types:
      standard: {cpus: 16, mem_per_cpu: 4G, nodes: 2, partitions: [batch, scavenge]}
      high_memory: {cpus: 8, mem_per_cpu: 16G, nodes: 1, partitions: {batch: himem}}
      gpu: {cpus: 8, mem_per_cpu: 8G, gpus: 2, nodes: 1, partitions: {batch: gpu}}
"""
SLEEP = "exec sleep 600"


@pytest.fixture(scope="module")
def running():
    with Cluster(POLICY, before_slurm=start_accounting,
                 extra_conf=["PreemptType=preempt/partition_prio", "PreemptMode=REQUEUE"],
                 partitions={"batch": "PriorityTier=2 PreemptMode=OFF",
                             "scavenge": "PriorityTier=1"}) as cluster:
        yield cluster


@pytest.fixture
def site(running):
    yield running
    running.cancel_all()


def why(cluster, *words):
    """What it prints, unwrapped."""
    return " ".join(cluster.output([RESPLAN, "why", *map(str, words)]).split())


def answer(cluster, job=""):
    return cluster.resplan(f"why {job}")


def codes(found):
    return [note["code"] for note in found["notes"]]


def until(cluster, job, words):
    cluster.wait_until(lambda: words in cluster.output(f"squeue -h -j {job} -o '%T %r'"), words)


def recorded(cluster, job, state):
    cluster.wait_until(lambda: state in cluster.output(f"sacct -nPD -j {job} -o State"), state)


@pytest.mark.parametrize("options", [
    "", "-c6 --mem=36G", "-c4 --mem=8G", "-n1 --mem=30G", "-N2 --exclusive", "-N1 --mem=0",
    "-N2 --ntasks-per-node=3 --mem=20G", "-n3 --mem-per-cpu=1G", "-n2 --mem-per-cpu=20G",
    "-N1-2 -n4 --mem=10G", "-n4 --mem=24G", "--gres=gpu:1 --mem=20G", "-G2 --mem-per-gpu=10G",
    "-n2 --gpus-per-task=1", "-G1 --cpus-per-gpu=3 --mem-per-cpu=2G", "--exclusive --mem=9G",
    "-p batch,scavenge --mem=9G", "-N1 -n8 --overcommit --mem=9G", "--mincpus=3"])
def test_a_script_gets_the_previews_figures_and_rule_while_it_waits_and_runs(site, options):
    preview = site.resplan(f"--offline {options}")
    rules = [note["text"] for note in preview["notes"] if note["level"] == "change"]
    job = site.submit("--hold", f"#SBATCH {options}\n{SLEEP}")
    answers = [answer(site, job)]
    assert [answers[0]["granted"][key] for key in ("cpus", "memory_mib")] == [
        preview["plan"][key] for key in ("cpus", "memory_mib")]
    site.output(f"scontrol release {job}")
    site.wait(job, "RUNNING")
    for found in [*answers, answer(site, job)]:
        assert found["plan"] and found["plan"]["tasks"] == preview["plan"]["tasks"]
        assert set(rules) <= {note["text"] for note in found["notes"]}


@pytest.mark.parametrize("change", ["MinMemoryNode=40960", "MinMemoryNode=17408",
                                    "Partition=scavenge"])
def test_no_rule_is_named_after_an_update(site, change):
    job = site.submit("--hold -n1 --mem=18G")
    site.output(f"scontrol update job {job} {change}")
    found = answer(site, job)
    assert found["plan"] is None and codes(found)[0] == "job_differs"
    assert found["asked"]["memory_mib"] == 18 * 1024
    assert f"{found['granted']['memory_mib'] // 1024}G" == site.job(job)["MinMemoryNode"]


def test_a_change_of_policy_and_a_missing_record_name_no_rule(site):
    before = site.submit("--hold -n1 --mem=32G")
    put_in_force(site, POLICY.replace("4G", "2G") + "admin_comment: off\n")
    try:
        found = answer(site, before)
        assert (codes(found)[0], found["granted"]["cpus"]) == ("plan_differs", 8)
        bare = int(site.output("sbatch --parsable --hold -n1 --mem=8G --wrap=true"))
        found = answer(site, bare)
        assert (codes(found)[0], found["granted"]["cpus"]) == ("not_recorded", 4)
        assert found["request"] is found["plan"] is found["asked"]["cpus"] is None
        assert "in Slurm partition batch CPUs 4 memory 8G" in why(site, bare)
    finally:
        put_in_force(site, POLICY)


def test_a_record_of_totals_alone_is_read_and_not_guessed_from(site):
    old = ("AdminComment=resplan: asked cpus=6 mem=36G partition=batch "
           "granted cpus=9 mem=36G nodes=1 partition=batch type=standard")
    script = site.submit("--hold", "#SBATCH -c6 --mem=36G\ntrue")
    typed = site.submit("--hold -c6 --mem=36G")
    for job in (script, typed):
        site.output(["scontrol", "update", f"jobid={job}", old])
        site.output(f"scontrol release {job}")
    for job in (script, typed):
        recorded(site, job, "COMPLETED")
        assert "CPUs 6 9 memory 36G 36G" in why(site, job)
    assert codes(answer(site, script)) == ["options_unknown"]
    # slurmdbd can show that a job has ended a moment before it shows all the rest.
    site.wait_until(lambda: "takes 9 CPUs" in why(site, typed), "the rule from its command line")


def test_an_array_is_explained_by_the_part_that_waits(site):
    job = site.submit(f"--array=1-3,{','.join(map(str, range(10, 90, 3)))},99%1",
                      f'[ "$SLURM_ARRAY_TASK_ID" = 1 ] && exit 4\n{SLEEP}')
    site.wait_until(lambda: f"{job}_2" in site.output("squeue -h -t R -o %i"), "the second")
    said = why(site, job)
    assert said.startswith(f"Job {job}_[3,10,") and "pending: 1 CPU, 4G each" in said
    assert f"job {job}_2 running" in said and f"job {job}_1 failed" in said
    for form in ("%i", "%.14i"):
        assert why(site, site.output(f"squeue -h -t PD -o {form}").strip())[:40] == said[:40]
    assert [answer(site, f"{job}_{index}")["state"] for index in (1, 2, 10)] == [
        "failed", "running", "pending"]
    site.cancel_all()
    assert why(site, job).startswith(f"Job {job}_1 on")


def test_a_chain_is_followed_to_the_job_that_failed(site):
    first, held = site.submit("", "exit 3"), site.submit("--hold")
    chain = [first]
    for _ in range(3):
        chain.append(site.submit(f"-d afterok:{chain[-1]}"))
    either = site.submit(f"-d afterok:{chain[1]}?afterok:{held}")
    until(site, chain[1], "DependencyNeverSatisfied")
    until(site, either, "Dependency")
    for job in chain[1:]:
        said = why(site, job)
        assert "will wait for ever" in said and f"how job {first} ended (failed;" in said
    assert "for ever" not in why(site, either)
    assert {tuple(map(int, group["jobs"])): group["live"]["verdict"]
            for group in answer(site)["groups"]} == {
        (held,): "waits", (chain[1],): "never", (chain[2], chain[3]): "never", (either,): "waits"}


def test_with_no_id_like_jobs_are_told_together(site):
    assert why(site).startswith("You have no pending job") and answer(site)["groups"] == []
    like = [site.submit("--hold --mem=8G") for _ in range(5)]
    other = site.submit("--hold --mem=12G")
    site.wait(site.submit("", SLEEP), "RUNNING")
    said = why(site)
    assert said.count("Waiting:") == 2 and f"Job {other} on" in said
    assert said.startswith(f"Jobs {like[0]}, {like[1]}, {like[2]} and 2 more on")


def test_maintenance_is_named_with_a_time_that_starts_now(site):
    site.output("scontrol create reservation ReservationName=monthly StartTime=now+2hours "
                "Duration=60 Nodes=ALL Flags=maint,ignore_jobs Users=root")
    try:
        job = site.submit("-t 1-0")
        until(site, job, "Reserved for maintenance")
        assert answer(site, job)["reason"] == "ReqNodeNotAvail, Reserved for maintenance"
        assert "(reservation monthly)" in why(site, job) and "--time=1:5" in why(site, job)
        site.output(f"scontrol update job {job} TimeLimit=1:50:00")
        site.wait(job)
    finally:
        site.output("scontrol delete ReservationName=monthly")


def test_the_reason_for_drained_nodes_is_whole(site):
    site.output("scontrol update NodeName=high_memory1 State=drain Reason=repair")
    try:
        job = site.submit("--mem-per-cpu=10G")
        until(site, job, "DRAINED")
        assert answer(site, job)["reason"] == site.output(f"squeue -h -j {job} -o %r").strip()
        assert "node high_memory1 is down or drained" in why(site, job)
    finally:
        site.output("scontrol update NodeName=high_memory1 State=resume")


def test_a_preempted_job_says_that_it_ran(site):
    job = site.submit("-p scavenge -N2 --exclusive", SLEEP)
    site.wait(job, "RUNNING")
    site.wait(site.submit("", SLEEP), "RUNNING")
    site.wait(job, "PENDING")
    recorded(site, job, "PREEMPTED")
    said = why(site, job)
    assert "pending: 32 CPUs, 128G" in said and "requeued once. Its last run was preempted" in said


def test_a_job_that_is_requeued_and_held_says_how_to_go_on(site):
    job = site.submit("", SLEEP)
    site.wait(job, "RUNNING")
    site.output(f"scontrol requeuehold {job}")
    site.wait_until(lambda: site.job(job)["JobState"] != "COMPLETING", "its end")
    said = why(site, job)
    assert "It was requeued and held. `scontrol release`" in said and "preempted" not in said


@pytest.mark.parametrize("body, words", [
    ("exit 3", "It ended with exit code 3."), ("no-such-command", "a command is not found"),
    ("kill -SEGV $$", "killed by signal 11 (Segmentation fault)")])
def test_a_failed_job_has_its_exit_code_or_signal(site, body, words):
    job = site.submit("", body)
    site.wait(job)
    said = why(site, job)
    assert words in said and "out of memory" not in said


def test_a_job_that_ran_out_of_time_is_pointed_to_review(site):
    job = site.submit("-t 5", SLEEP)
    site.wait(job, "RUNNING")
    site.output(f"scontrol update job {job} EndTime=now+2")
    site.wait_until(lambda: site.job(job)["JobState"] == "TIMEOUT", "its time limit", 90)
    said = why(site, job)
    assert "It reached its time limit" in said and f"`resplan review {job}`" in said


def test_a_cancelled_job_and_a_failed_node_are_told_apart(site):
    cancelled, lost = site.submit("", SLEEP), site.submit("--no-requeue --gres=gpu:1", SLEEP)
    site.wait([cancelled, lost], "RUNNING")
    site.output(f"scancel {cancelled}")
    site.output("scontrol update NodeName=gpu1 State=down Reason=lost")
    site.run("scontrol update NodeName=gpu1 State=resume")  # it may have returned by itself
    site.wait()
    recorded(site, cancelled, "CANCELLED by")
    assert f"It was cancelled by {site.output('id -un').strip()}." in why(site, cancelled)
    assert "A node failed under it; it had gpu1." in why(site, lost)


def test_a_job_whose_prolog_fails_is_held_and_says_how_to_go_on():
    with Cluster(POLICY, extra_conf=["Prolog=/bin/false"]) as cluster:
        job = cluster.submit("")
        until(cluster, job, "PENDING launch failed requeued held")
        said = why(cluster, job)
        assert "A node failed to launch it, so it is held. `scontrol release`" in said


def test_a_billed_job_is_told_what_its_memory_costs(site):
    put_in_force(site, POLICY + "mode: bill\n")
    try:
        lean, hog = (site.submit(f"--hold --mem={size}") for size in ("4G", "50G"))
        assert codes(answer(site, hog))[0] == "bill_mode" and "cost" not in why(site, lean)
        assert "At 4G a CPU, its 50G cost as much as 12 CPUs." in why(site, hog)
    finally:
        put_in_force(site, POLICY)
