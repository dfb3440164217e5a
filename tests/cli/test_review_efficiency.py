# SPDX-License-Identifier: GPL-2.0-or-later
"""review's list of jobs, and its advice on time and GPUs. The figures of GPUs are made up, in the
form that sacct prints: the throwaway cluster has no GPU to measure."""

import pytest

from history.records import answer, notes, sacct
from history.reviewed import ONE, job, review, step


@pytest.mark.parametrize("fields, option", [
    ({"cpus": 1, "gib": 5, "Timelimit": "1-00:00:00"}, "--time=1:35:00"),
    ({"Timelimit": "1-00:00:00"}, "--time=3:05:00"),  # on 1 of its 20 CPUs
    ({"cpus": 1, "gib": 5, "TimelimitRaw": 600}, "--time=1:35:00"),
    ({"Timelimit": "02:00:00"}, None), ({"Timelimit": "UNLIMITED"}, None),
    ({"Timelimit": "Partition_Limit"}, None), ({"Timelimit": "10:00:00", "state": "FAILED"}, None),
])
def test_a_limit_far_above_a_completed_run_is_shortened(resplan, fields, option):
    busy = {"busy": 0} if "cpus" in fields else {}
    options = review(resplan, [job(**ONE, **busy, **fields), step(1)])["next"]["options"]
    assert [word for word in options if "--time" in word] == ([option] if option else [])


def test_a_request_that_stays_can_still_have_a_shorter_limit(resplan):
    records = [job(busy=20, Timelimit="10:00:00"), step(1)]
    result = review(resplan, records)
    assert (result["result"], result["time_minutes"]) == ("keep", 95)
    assert "#SBATCH --time=1:35:00" in resplan.prose("review --from -", input=sacct(*records))


@pytest.mark.parametrize("state, code, option", [
    ("TIMEOUT", "out_of_time", "--time=2:00:00"), ("COMPLETED", "time_tight", "--time=1:35:00")])
def test_a_limit_that_was_reached_is_to_be_longer(resplan, state, code, option):
    assert option in notes(review(resplan, [job(state=state, Timelimit="01:00:00"), step(1)]))[code]


def test_cpus_are_not_cut_so_far_that_the_job_could_run_out_of_time(resplan):
    assert [review(resplan, [job(busy=4, Timelimit=limit, **ONE), step(1)])["next"]["cpus"]
            for limit in ("10:00:00", "01:20:00", "01:00:00")] == [5, 12, 20]


def gpu_job(gpus, *uses):
    held = f"cpu=4,gres/gpu={gpus},mem=20G,node=1"
    return [job(Partition="gpu_standard", AllocTRES=held, **ONE),
            *(step(1, str(n), TRESUsageInTot=f"{use}mem=1G") for n, use in enumerate(uses))]


def use(percent, memory):
    return f"gres/gpumem={memory},gres/gpuutil={percent},"


@pytest.mark.parametrize("gpus, uses, percent, words", [
    (1, [""], None, {}),
    (1, [use(4294967295, "17179869184G")], None, {"gpus_unmeasured": "no GPU can have"}),
    (1, [use(50, "1G"), use(4294967295, "1G")], None, {"gpus_unmeasured": "left out"}),
    (1, [use(50, "16384P")], None, {"gpus_unmeasured": "left out"}),
    (1, [use(90, "5G")] * 2, 100, {"gpu_memory": "12G"}),
    (1, [use(0, 0)], 0, {"gpus_unused": "cannot measure"}),
    (1, [use(98, "10G")], 98, {"gpu_memory": "12G of GPU memory would do"}),
    (4, [use(100, "5120M")], 100, {"gpus_underused": "25% of its 4 GPUs", "gpu_memory": "6G"}),
    (2, [use(90, "5G")] * 2, 180, {"gpu_memory": "12G of GPU memory in all"}),
])
def test_the_use_of_gpus_is_told_and_their_number_stays(resplan, gpus, uses, percent, words):
    result = review(resplan, gpu_job(gpus, *uses))
    assert result["used"]["gpu_percent"] == percent and set(notes(result)) == set(words)
    assert all(words[code] in notes(result)[code] for code in words)
    assert result["next"]["node_type"] == "gpu"


@pytest.mark.parametrize("gpus", [
    "--gpus-per-task=1", "--gpus-per-task=volta:1", "--gres=gpu:volta:2", "--gpus=2", ""])
def test_gpu_lines_are_left_alone(resplan, gpus):
    records = gpu_job(2, "")
    records[0]["SubmitLine"] = f"sbatch -n2 {gpus} job.sh"
    assert review(resplan, records)["next"]["options"] == [
        "--partition=gpu_standard", "--nodes=1", "--ntasks=2", "--cpus-per-task=1", "--mem=10G"]
    assert "Keep your options for GPUs" in resplan.prose("review --from -", input=sacct(*records))


def owned(job_id, user, account, cpus, **more):
    return [job(cpus, 5 * cpus, id=job_id, User=user, Account=account, Timelimit="04:00:00",
                **more), step(5, id=job_id)]


GROUP = sacct(*owned("1", "ada", "art", 4, JobName="caf\u00e9" * 9 + "\x1b", **ONE),
              *owned("2", "bob", "art", 40), *owned("3_1", "ada", "law", 10, **ONE),
              *owned("3_2", "ada", "law", 10, **ONE), *owned("4", "ada", "art", 9, state="RUNNING"))


@pytest.mark.parametrize("args, ids", [
    ("--user ada", ["3", "1"]), ("--account art", ["2", "1"]), ("-u ada -A law", ["3"]),
    ("--user bob,ada", ["2", "3", "1"])])
def test_the_jobs_of_a_user_or_account_come_worst_first(resplan, args, ids):
    assert [found["job"] for found in answer(resplan, f"review {args}", GROUP)["jobs"]] == ids


def test_the_list_has_a_line_a_job(resplan):
    lines = resplan("review --from - --account art,law", input=GROUP).stdout.splitlines()
    assert lines[0] == "3 jobs held 64 CPU-hours; better requests would save up to 56."
    assert [" ".join(line.split()) for line in lines[3:6]] == [
        "2 bob COMPLETED 3% 3% 25% 40 ?38", "3_* ada COMPLETED 10% 10% 25% 20 16",
        "1 ada COMPLETED 25% 25% 25% 4 2"]
    named = resplan("review --from - --user ada", input=GROUP).stdout
    assert "caf\u00e9caf\u00e9caf+" in named and max(map(len, named.splitlines())) <= 80


@pytest.mark.parametrize("text, words", [(GROUP, "of that user"), (sacct(job()), "missing: User")])
def test_a_file_without_that_users_jobs_is_an_error(resplan, text, words):
    [message] = notes(answer(resplan, "review --user eve", text, 3)).values()
    assert words in message


def test_the_lines_for_a_job_that_ran_out_of_time_have_the_longer_limit(resplan):
    for tasks in {}, ONE:
        saved = sacct(job(state="TIMEOUT", Timelimit="01:00:00", **tasks), step(1))
        assert "#SBATCH --time=2:00:00" in resplan("review --from -", input=saved).stdout
