# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan review and replay against a real slurmdbd, after jobs that really used memory."""

import json

import pytest

from cluster import RESPLAN, run_jobs
from history import expected, jobs


@pytest.fixture(scope="module")
def past():
    with jobs.history() as (cluster, ids):
        cluster.ids = ids
        # Read now, since some tests add jobs.
        cluster.reviewed = cluster.resplan(["review", *map(str, ids.values())])
        cluster.replayed = cluster.resplan("replay")
        cluster.saved = {name: cluster.output(jobs.documented_command(cluster, name))
                         for name in ("review", "replay")}
        yield cluster


@pytest.mark.parametrize("name", expected.ADVICE)
def test_review_sizes_the_next_run(past, name):
    expected.check_advice(past.reviewed, name)


def test_replay_accounts_for_every_job(past):
    expected.check_replay(past.replayed)


def test_saved_output_gives_the_same_answers(past):
    assert past.resplan("replay --from -", past.saved["replay"]) == past.replayed
    assert past.resplan("review --from -", past.saved["review"]) == past.reviewed


def test_one_job_of_an_array_is_reviewed_alone(past):
    [job] = past.resplan(f"review {past.ids['array']}_1")["jobs"]
    assert (job["runs"]["ended"], job["next"]["memory_mib"]) == (1, 100)


def test_an_unknown_job_is_an_error(past):
    result = past.run([RESPLAN, "review", "99999"])
    assert result.returncode == 3 and "no job 99999" in result.stderr


def test_a_period_without_jobs_is_empty(past):
    assert past.resplan("replay --since 2020-01-01 --until 2020-02-01")["total"]["jobs"] == 0


def test_what_is_advised_or_replayed_is_what_slurm_grants(past):
    advised = [job["next"] for job in past.reviewed["jobs"]
               if job["name"] in ("nodes", "at-once", "high-memory", "gpu")]
    replayed = {job["job"]: job["planned_cpus"] for job in past.replayed["worst"]}
    raised = ("raised", "two-nodes")
    grants = run_jobs(past, [*(" ".join(advice["options"]) for advice in advised),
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


def failure(cluster, args):
    result = cluster.run([RESPLAN, *args.split(), "--json"], env={"RESPLAN_TIMEOUT": "10"})
    return result.returncode, json.loads(result.stdout)["notes"][0]["code"]


@pytest.mark.parametrize("args", ["review 1", "replay"])
def test_without_accounting_they_say_so(elgato, args):
    assert failure(elgato, args) == (3, "accounting_off")


def test_without_slurmdbd_they_say_so(past):
    past.stop_daemon("slurmdbd")
    assert failure(past, "review 1") == failure(past, "replay") == (3, "slurm_unreachable")
