# SPDX-License-Identifier: GPL-2.0-or-later
"""Where the records cannot show what a job used, review says so and keeps what it had."""

import pytest

from history.records import answer, notes, sacct
from history.reviewed import NOW, ONE, job, review, step

SCRIPT = step(0, MaxRSS="9M", TotalCPU="00:01.000")
TWO = {"nodes": 2, "on": "n[1-2]"}
HIDDEN_TASKS = {
    **{name: [job(64, 320, 2), SCRIPT, step(20, "0", tasks=2, JobName=name, **TWO)]
       for name in ("pmi_proxy", "orted", "a launcher that is not known", "")},
    "a launcher on one node": [job(), SCRIPT, step(20, "0", JobName="hydra_pmi_proxy")],
    "a launcher by its option": [
        job(), SCRIPT, step(20, "0", SubmitLine="srun --external-launcher daemon")],
    "no srun": [job(), step(20)],
    "a small srun before mpirun": [job(), step(20), step(1, "0", tasks=2)],
    "a monitor beside the tasks": [job(), SCRIPT, step(1, "0", SubmitLine="srun --overlap -n1 top"),
                                   step(2, "1", tasks=4)],
    "--overcommit": [job(1, 5), SCRIPT, step(1, "0", tasks=8, total=2, SubmitLine="srun x")],
    "a whole node": [job(94, 470, ReqTRES="cpu=1,node=1"), step(20)],
    "--mincpus": [job(SubmitLine="sbatch --mincpus=20 --wrap=mpirun x"), step(20)],
}


@pytest.mark.parametrize("records", HIDDEN_TASKS.values(), ids=HIDDEN_TASKS)
def test_tasks_that_are_not_recorded_are_kept(resplan, records):
    result = review(resplan, records)
    assert (result["result"], result["next"]) == ("keep", None)
    assert "unknown" in notes(result)["tasks_assumed"]


def test_memory_is_advised_without_lines_for_unknown_tasks(resplan):
    records = [job(160, 800, 2, ReqTRES="cpu=160,mem=800G,node=2", AdminComment=(
        "resplan: asked cpus=8 mem=800G partition=standard granted cpus=160 nodes=2")),
        SCRIPT, step(20, "0", tasks=2, JobName="orted", **TWO)]
    # All the ranks may land on one node.
    assert review(resplan, records)["next"]["options"] == [
        "--partition=standard", "--nodes=2", "--mem=50G"]


def test_a_job_that_may_be_one_task_is_told_what_that_would_need(resplan):
    assert review(resplan, [job(), step(10)])["if_one_task"]["cpus"] == 3
    assert review(resplan, HIDDEN_TASKS["a launcher on one node"])["if_one_task"] is None
    assert "If it runs one task" in resplan.prose("review --from -", input=sacct(job(), step(10)))


@pytest.mark.parametrize("records, tasks", [
    ([job(64, 320, 2, SubmitLine="sbatch -n32 x"), step(9, "0", 2, JobName="orted", **TWO)], 32),
    ([job(64, 320, 2), SCRIPT, step(9, "0", tasks=2, SubmitLine="srun x", **TWO)], 2),
    ([job(SubmitLine="sbatch -c5 -N1 --ntasks-per-node=4 x"), step(9)], 4),
])
def test_tasks_that_a_command_line_settles_are_advised(resplan, records, tasks):
    assert f"--ntasks={tasks}" in review(resplan, records)["next"]["options"]


@pytest.mark.parametrize("steps, words", [
    ([], "3 of 4 nodes were not measured"),
    ([step(1, "extern", 4, 4, on="n[1-4]")], "3 of 4"),
    ([step(1, "0", 4, 4, on="n[1-4]", ElapsedRaw=1)], "3 of 4"),
    ([step(1, "0", 2, **TWO), step(1, "1", on="n3")], "1 of 4 nodes was"),
])
@pytest.mark.parametrize("line", ["sbatch x", "sbatch -n8 x"])
def test_nothing_is_cut_where_nodes_were_not_measured(resplan, steps, words, line):
    result = review(resplan, [job(376, 1880, 4, busy=90, SubmitLine=line), step(30), *steps])
    assert (result["result"], result["held"]["cpus"], result["used"]["cpus"]) == ("keep", 376, None)
    assert words in notes(result)["nodes_unmeasured"]


def test_the_script_and_a_launcher_measure_all_the_nodes_between_them(resplan):
    records = [job(60, 300, 3), step(9), step(9, "0", 2, 2, on="n[2-3]", JobName="orted")]
    assert "nodes_unmeasured" not in notes(review(resplan, records))


KEPT_MEMORY = {
    "a peak at the limit": ([job(**ONE), step(99)], "peak_at_limit"),
    "a run that failed": ([job(state="FAILED", **ONE), step(1)], "ended_early"),
    "mostly brief steps": (
        [job(**ONE), SCRIPT, *(step(0, str(n), ElapsedRaw=20) for n in range(99))], "brief_steps"),
    "steps without times": (
        [job(**ONE), *(step(40, str(n), Start="Unknown") for n in range(2))], "steps_lack_times"),
}


@pytest.mark.parametrize("records, code", KEPT_MEMORY.values(), ids=KEPT_MEMORY)
def test_memory_that_is_in_doubt_is_kept(resplan, records, code):
    result = review(resplan, records)
    assert result["next"]["memory_mib"] == 100 * 1024 and code in notes(result)


def test_a_peak_at_the_limit_may_be_cache(resplan):
    assert "may be file cache" in notes(review(resplan, [job(10, 50), step(50)]))["peak_at_limit"]


@pytest.mark.parametrize("lines, cpus", [
    (["srun -c8 x"], 8), (["srun --mem=50G x"], 10), (["srun -c2 --mem-per-cpu=20G x"], 8),
    (["srun --mem=30G x"] * 2, 12), (["srun --overlap --mem=30G x"] * 2, 6),
])
def test_what_its_srun_lines_ask_for_is_kept(resplan, lines, cpus):
    steps = [step(1, str(n), SubmitLine=line) for n, line in enumerate(lines)]
    assert review(resplan, [job(**ONE), *steps])["next"]["cpus"] == cpus


LAST = [job(Start=NOW + 9000, **ONE), step(4)]


@pytest.mark.parametrize("state", ["REQUEUED", "NODE_FAIL", "PREEMPTED", "RESIZING"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_requeued_job_is_one_job_with_the_peak_of_any_run(resplan, state, order):
    records = sum([[job(state=state, **ONE), step(80)], LAST][::order], [])
    result = review(resplan, records)
    assert (result["state"], result["used"]["peak_node_mib"]) == ("COMPLETED", 80 * 1024)
    assert (result["runs"]["ended"], result["runs"]["requeued"]) == (1, 1)
    assert (result["next"]["memory_mib"], set(notes(result))) == (100 * 1024, {"requeued"})
    assert resplan("review --from -", input=sacct(*records)).stdout.startswith("Job 7: COMPLETED")


def test_a_requeued_job_that_waits_has_not_ended(resplan):
    result = review(resplan, [job(state="REQUEUED"), step(80),
                              job(state="PENDING", AllocTRES="", Start="Unknown")])
    assert (result["state"], result["result"]) == ("PENDING", "not_ended")


@pytest.mark.parametrize("other", [
    LAST, [job(state="RUNNING", Start=NOW + 9000, ElapsedRaw=60)],
    [job(state="PENDING", AllocTRES="", Start="Unknown")]])
def test_overlapping_dumps_give_the_review_of_one(resplan, other):
    assert review(resplan, other + LAST) == review(resplan, LAST + other) == review(resplan, LAST)


def test_an_id_that_was_used_again_is_the_later_job(resplan):
    records = [job(User="ada"), step(80), {**LAST[0], "User": "bob"}, LAST[1]]
    [result] = answer(resplan, "review 7", sacct(*records))["jobs"]
    assert (result["user"], result["used"]["peak_node_mib"]) == ("bob", 4096)


def test_the_tasks_of_its_steps_keep_a_cpu_each(resplan):
    records = [job(**ONE), step(1, "0", tasks=8, total=2, SubmitLine="srun -n8 x")]
    assert review(resplan, records)["next"]["cpus"] == 8


@pytest.mark.parametrize("typed, tasks", [
    ("ntasks=1 mincpus=1", 1), ("cpus-per-task=20 mincpus=20", 1), ("ntasks=4", 4),
    ("mincpus=20", None)])
def test_the_plugins_record_settles_the_tasks_so_there_is_one_answer(resplan, typed, tasks):
    records = [job(AdminComment=(
        "resplan: asked cpus=20 mem=100G partition=standard granted cpus=20 mem=100G nodes=1 "
        f"partition=standard type=standard least-cpus=20 rewritten=no typed {typed} mem=102400 end"
    )), step(10)]
    result = review(resplan, records)
    assert bool(result["if_one_task"]) == ("tasks_assumed" in notes(result)) == (not tasks)
    assert not tasks or f"--ntasks={tasks}" in result["next"]["options"]
