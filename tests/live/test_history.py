# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan review and replay against a real slurmdbd, after jobs that really used memory."""

import json
import os

import pytest

from cluster import RESPLAN, run_jobs
from history import expected, jobs
from history.loop import Job, close_loop


@pytest.fixture(scope="module")
def past():
    with jobs.history() as (cluster, ids):
        cluster.ids = ids
        # Read now, since some tests add jobs.
        cluster.reviewed = cluster.resplan(["review", *map(str, ids.values())])
        cluster.replayed = cluster.resplan("replay")
        cluster.listed = {args: cluster.resplan(f"review {args}")["jobs"] for args in (
            "", "--account art,physics", f"--user {os.getuid()}", "--user daemon")}
        cluster.saved = {name: cluster.output(jobs.documented_command(cluster, name))
                         for name in ("review", "replay")}
        yield cluster


@pytest.mark.parametrize("name", expected.ADVICE)
def test_review_sizes_the_next_run(past, name):
    expected.check_advice(past.reviewed, name, typed=True)


def test_replay_accounts_for_every_job(past):
    expected.check_replay(past.replayed, typed=True)


def test_saved_output_gives_the_same_answers(past):
    (past.work_dir / "slurm.txt").write_text("".join(past.output(f"scontrol {what}") for what in (
        "show config", "-a -o show partitions", "-a -d -o show nodes")))
    saved = past.resplan("replay --from - --scontrol slurm.txt", past.saved["replay"])
    assert {key for key in saved if saved[key] != past.replayed[key]} == {"over_limits", "notes"}
    assert past.resplan("review --from -", past.saved["review"]) == past.reviewed


def test_one_job_of_an_array_is_reviewed_alone(past):
    [job] = past.resplan(f"review {past.ids['array']}_1")["jobs"]
    assert (job["runs"]["ended"], job["next"]["memory_mib"]) == (1, 100)


def test_without_an_id_review_lists_recent_jobs(past):
    assert past.listed[""] == past.reviewed["jobs"]
    assert {job["name"] for job in past.listed["--account art,physics"]} == {
        "directives", *jobs.REPLAYED}
    savings = [max(0, *((job[key] or {}).get("cpu_hours_saved", 0) for key in (
        "next", "if_one_task"))) for job in past.listed[f"--user {os.getuid()}"]]
    assert savings == sorted(savings, reverse=True) and savings[0] > 0
    assert len(savings) == len(past.ids) and past.listed["--user daemon"] == []


def test_an_unknown_job_is_an_error(past):
    result = past.run([RESPLAN, "review", "99999"])
    assert result.returncode == 3 and "no job 99999" in result.stderr


def test_a_period_without_jobs_is_empty(past):
    assert past.resplan("replay --since 2020-01-01 --until 2020-02-01")["total"]["jobs"] == 0


def test_what_is_advised_or_replayed_is_what_slurm_grants(past):
    advised = [job["next"] for job in past.reviewed["jobs"]
               if job["name"] in ("nodes", "tasks", "high-memory", "gpu")]
    replayed = {job["job"]: job["planned_cpus"] for job in past.replayed["worst"]}
    raised = ("raised", "two-nodes")
    gpus = {"gpu": " --gres=gpu:1"}
    grants = run_jobs(past, [*(" ".join(advice["options"]) + gpus.get(advice["node_type"], "")
                               for advice in advised),
                             *(jobs.REPLAYED[name] for name in raised)])
    assert [(grant.cpus, grant.memory_mib, grant.stderr) for grant in grants[:4]] == [
        (advice["cpus"], advice["memory_mib"], "") for advice in advised]
    assert [grant.cpus for grant in grants[4:]] == [replayed[str(past.ids[n])] for n in raised]
    [refusal] = past.replayed["refusals"]
    assert refusal["text"] in past.sbatch(jobs.REPLAYED["refused"]).stderr


def test_a_name_cannot_forge_a_record(past):
    forged = "9999|small|batch|art|root|normal|||cpu=9,mem=9G,node=1|sbatch|cpu=9,node=1||9999"
    past.submit(["-A", "art", "-J", f"x|||1\n{forged}\n{forged.replace('|', chr(0x1f))}"])

    def jobs_of_art():
        [art] = [a for a in past.resplan("replay")["accounts"] if a["account"] == "art"]
        return art["jobs"]

    past.wait_until(lambda: jobs_of_art() > 1, "the job's record")
    assert jobs_of_art() == 2


ROOMY = "--mem=1000M --time=2:00:00"
RANK = "sh -c './hold 60 && echo done $SLURM_PROCID/$SLURM_NTASKS'"
THREADS = """/usr/bin/python3 -IS -c '
import concurrent.futures, time
def hold(_):
    held = b"x" * (40 << 20)
    time.sleep(3)
list(concurrent.futures.ThreadPoolExecutor(4).map(hold, range(4)))' && echo done threads"""
LOOP = {
    "serial": Job("", ROOMY, "./hold 130 && echo done serial", ["serial"]),
    "threads": Job("-c4", ROOMY, THREADS, ["threads"]),
    "ranks": Job("-N2 -n4", ROOMY, f"srun {RANK}", ["0/4", "1/4", "2/4", "3/4"]),
    # As mpirun does on one node. make test-mpi has the real ones.
    "forked": Job("-N1 -n4", ROOMY, "for rank in $(seq $SLURM_NTASKS); do\n"
                  "(./hold 30 && echo done $rank) & done; wait", ["1", "2", "3", "4"]),
    "own-options": Job("-N1 -n2 -c3", ROOMY, f"srun -n2 -c3 --mem=500M {RANK}", ["0/2", "1/2"]),
    "array": Job("", ROOMY, "n=$SLURM_ARRAY_TASK_ID; ./hold $((n * 70)) && echo done $n",
                 ["1", "2"], array="--array=1-2"),
    "requeue": Job("", ROOMY, 'if [ -z "$SLURM_RESTART_COUNT" ]; then\n'
                   "./hold 220 && echo done first && scontrol requeue $SLURM_JOB_ID; sleep 60\n"
                   "else ./hold 20 && echo done second; fi", ["first", "second"]),
}


def test_jobs_that_follow_the_advice_do_the_same_work_on_less(past):
    reviews = close_loop(past, LOOP)
    requeued = reviews["requeue"]
    assert (requeued["runs"]["ended"], requeued["runs"]["requeued"]) == (1, 1)
    assert requeued["used"]["peak_node_mib"] >= 220


def test_fix_keeps_each_ranks_gpu_and_srun_alone_is_cut(past):
    ranks = "srun sh -c './hold 60; echo done $SLURM_PROCID $CUDA_VISIBLE_DEVICES'"
    header = "-A reviewed -o ranks.out -n2 -c3 --gpus-per-task=1 --mem=600M"
    alone = past.output("srun -A reviewed -c8 --mem=800M sh -c './hold 60; echo $SLURM_JOB_ID'")
    first = jobs.submit_script(past, "ranks", header, ranks)
    jobs.wait_for_accounting(past)
    before = sorted((past.work_dir / "ranks.out").read_text().splitlines())
    [job] = past.resplan(f"review {alone.strip()}")["jobs"]
    assert (job["next"]["cpus"], job["next"]["memory_mib"]) == (1, 100)

    fixed = past.resplan(f"fix --job {first} job.sh --write")
    assert "-n2 -c1 --gpus-per-task=1 --mem=200M" in (past.work_dir / "job.sh").read_text()
    second = int(past.output("sbatch --parsable job.sh"))
    jobs.wait_for_accounting(past)
    [job] = past.resplan(f"review {second}")["jobs"]
    assert (job["state"], job["held"]["cpus"]) == ("COMPLETED", fixed["review"]["next"]["cpus"])
    assert sorted((past.work_dir / "ranks.out").read_text().splitlines()) == before
    assert len([line for line in before if line.startswith("done ")]) == 2


def failure(cluster, args):
    result = cluster.run([RESPLAN, *args.split(), "--json"], env={"RESPLAN_TIMEOUT": "10"})
    return result.returncode, json.loads(result.stdout)["notes"][0]["code"]


@pytest.mark.parametrize("args", ["review 1", "replay"])
def test_without_accounting_they_say_so(elgato, args):
    assert failure(elgato, args) == (3, "accounting_off")


def test_without_slurmdbd_they_say_so(past):
    past.stop_daemon("slurmdbd")
    assert failure(past, "review 1") == failure(past, "replay") == (3, "slurm_unreachable")
