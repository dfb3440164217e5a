# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan review under the shipped policy. Each job ran for an hour unless it says otherwise."""

import json

import pytest

from history.records import answer, notes, sacct
from history.reviewed import ONE, job, review, step

PEAKS = {
    "one task": ([job(), step(10)], 10),
    "tasks add up": ([job(), step(10, "0", tasks=4)], 40),
    "one large task among small ones": ([job(), step(10, "0", tasks=4, total=13)], 13),
    "without the total, each is as the largest": (
        [job(), step(10, "0", tasks=4, TRESUsageInTot="")], 40),
    "tasks divide among nodes": (
        [job(40, 200, 2), step(10, "0", tasks=4, nodes=2, on="n[1-2]")], 20),
    "the script runs beside its steps": ([job(), step(3), step(10, "0", when=(5, 9))], 13),
    "steps in turn": ([job(), step(10, "0", when=(0, 60)), step(7, "1", when=(60, 99))], 10),
    "steps at once": ([job(), step(10, "0", when=(0, 61)), step(7, "1", when=(60, 99))], 17),
    "steps at once on different nodes": (
        [job(40, 200, 2), step(10, "0"), step(7, "1", on="n2"), step(6, "2", on="n2")], 13),
    "peaks that cannot have coincided": ([job(), step(70, "0"), step(70, "1")], 100),
}


@pytest.mark.parametrize("records, gib", PEAKS.values(), ids=PEAKS)
def test_the_peak_is_that_of_the_busiest_node(resplan, records, gib):
    assert review(resplan, records)["used"]["peak_node_mib"] == gib * 1024


HIMEM = {"Partition": "himem_standard"}
# The records, then the node type, CPUs, G and CPU-hours saved, and the notes.
ADVICE = {
    "rounded to the ratio": ([job(**ONE), step(10)], ("standard", 3, 15, 17), set()),
    "busy CPUs are kept": (
        [job(busy=10, **ONE), step(1)], ("standard", 12, 60, 8), set()),
    "never more CPUs than it held, for their own sake": (
        [job(busy=20), step(1, "0", tasks=4)], ("standard", 20, 100, 0), set()),
    "close to its limit": ([job(2, 10, **ONE), step(9)], ("standard", 3, 15, -1), set()),
    "killed by the cgroup": (
        [job(1, 5, state="OUT_OF_MEMORY"), step(1)], ("standard", 2, 10, -1), {"out_of_memory"}),
    "killed before a sample": (
        [job(1, 5, state="OUT_OF_MEMORY"), step(0)], ("standard", 2, 10, -1), {"out_of_memory"}),
    "a step killed in a job that completed": (
        [job(1, 5), step(1, "0", State="OUT_OF_MEMORY")], ("standard", 2, 10, -1),
        {"out_of_memory"}),
    "killed on a whole standard node": (
        [job(94, 470, state="OUT_OF_MEMORY"), step(470, "0")], ("high_memory", 94, 3008, 0),
        {"out_of_memory"}),
    "killed near the largest node": (
        [job(1, 2000, state="OUT_OF_MEMORY", **HIMEM), step(2000)], ("high_memory", 94, 3008, -93),
        {"out_of_memory", "headroom_limited"}),
    "out of time, so its CPUs stay": (
        [job(state="TIMEOUT", busy=0), step(10, "0")], ("standard", 20, 100, 0), {"ended_early"}),
    "high memory that fits a standard node": (
        [job(4, 128, **HIMEM), step(8, "0")], ("standard", 2, 10, 2), {"fits_standard"}),
    "a free partition": ([job(Partition="windfall"), step(10, "0")], ("standard", 3, 15, 0), set()),
    "a partition left alone": ([job(Partition="debug"), step(10, "0")], (None, 1, 12, 19), set()),
    "a brief step": ([job(**ONE), step(10), step(1, "0", ElapsedRaw=5)], ("standard", 3, 15, 17),
                     {"brief_steps"}),
}


@pytest.mark.parametrize("records, advice, codes", ADVICE.values(), ids=ADVICE)
def test_the_advice_is_what_its_lines_are_granted(resplan, records, advice, codes):
    result = review(resplan, records)
    got = result["next"]
    assert (got["node_type"], got["cpus"], got["memory_mib"] / 1024,
            got["cpu_hours_saved"]) == advice
    assert set(notes(result)) == codes
    if got["node_type"]:
        preview = resplan.json(" ".join(got["options"]))
        assert all(preview["plan"][key] == got[key] for key in ("node_type", "cpus", "memory_mib"))
        assert "change" not in {note["level"] for note in preview["notes"]}


def test_standard_nodes_that_cost_more_are_offered_second(resplan):
    result = review(resplan, [job(8, 256, **HIMEM), step(100, "0")])
    assert [(result[key]["node_type"], result[key]["cpus"]) for key in ("next", "on_standard")] == [
        ("high_memory", 4), ("standard", 24)]


def test_an_array_is_sized_for_its_largest_job(resplan):
    records = [record for index, gib in enumerate([4, 25, 0, 6])
               for record in (job(id=f"7_{index}", **ONE), step(gib, id=f"7_{index}"))]
    records.append(job(id="7_[4-9%2]", state="PENDING", AllocTRES=""))
    result = review(resplan, records, "7")
    assert result["used"] == {"cpus": 1, "least_node_mib": 4096, "median_node_mib": 6144,
                              "peak_node_mib": 25600, "seconds": 3600, "gpu_percent": None,
                              "gpu_memory_mib": None}
    assert (result["runs"]["largest"], result["next"]["cpu_hours_saved"]) == ("7_1", 4 * 14)
    assert {"some_unsampled", "some_not_ended"} <= set(notes(result))
    assert review(resplan, records, "7_0")["next"]["cpus"] == 1


NO_ADVICE = {
    "no sample": ([job(), step(0)], "no_samples"),
    "no steps": ([job()], "no_samples"),
    "only the extern step": ([job(), step(0), step(1, "extern")], "no_samples"),
    "shorter than the interval": ([job(ElapsedRaw=20), step(1)], "no_samples"),
    "running": ([job(state="RUNNING"), step(1)], "not_ended"),
    "cancelled while pending": ([job(state="CANCELLED by 5", AllocTRES="")], "not_ended"),
    "killed on the largest node": ([job(94, 3008, state="OUT_OF_MEMORY", **HIMEM)], "no_fit"),
    "pinning would cost more": (
        [job(5, 25, 2, busy=0), step(3, "0", tasks=5, nodes=2, on="n[1-2]")], "keep"),
}


@pytest.mark.parametrize("records, why", NO_ADVICE.values(), ids=NO_ADVICE)
def test_it_does_not_guess(resplan, records, why):
    result = review(resplan, records)
    assert (result["result"], result["next"]) == (why, None)
    assert "#SBATCH" not in resplan("review --from -", input=sacct(*records)).stdout


def test_the_interval_is_that_of_slurm_conf(resplan):
    conf = resplan.write("slurm.conf", "JobAcctGatherFrequency=energy=60,task=10\n")
    result = resplan("review --json --from -", {"SLURM_CONF": str(conf)},
                     input=sacct(job(ElapsedRaw=20, **ONE), step(1)))
    assert json.loads(result.stdout)["jobs"][0]["result"] == "advised"


@pytest.mark.parametrize("headroom, cpus", [("0", 2), ("50%", 3), ("100", 4)])
def test_the_headroom_can_be_chosen(resplan, headroom, cpus):
    assert review(resplan, [job(**ONE), step(10)], f"--headroom {headroom}")["next"]["cpus"] == cpus


def test_the_text_states_use_headroom_and_saving(resplan):
    text = resplan.prose("review --from -", input=sacct(job(), step(10, "0")))
    for words in ("Job 7: COMPLETED after 1:00:00", "peak memory 100G 10G", "#SBATCH --mem=15G",
                  "saves 17 CPU-hours (85%)", "20% headroom is 12G"):
        assert words in text


def test_a_missing_job_is_named_and_the_others_are_reviewed(resplan):
    result = answer(resplan, "review 7,8", sacct(job(), step(1), job(id="77")), 3)
    assert [found["job"] for found in result["jobs"]] == ["7"]
    assert "no job 8 " in notes(result)["job_not_found"]


@pytest.mark.parametrize("args", [
    "job.sh", "7.0", "7,", "7 --headroom=-1", "7 --interval=1m", "7 --user ada", "--account=",
    "--from - --since now-1days"])
def test_wrong_usage_exits_2(resplan, args):
    assert resplan(f"review {args}").returncode == 2


def test_a_job_of_srun_alone_is_cut_and_told_sruns_options(resplan):
    line = {"SubmitLine": "srun -c16 --mem=64G --pty bash"}
    records = [job(16, 80, **line), step(1, "0", **line)]
    assert review(resplan, records)["next"]["cpus"] == 1
    text = resplan.prose("review --from -", input=sacct(*records))
    assert "--cpus-per-task=1 --mem=5G" in text and "#SBATCH" not in text


@pytest.mark.parametrize("states, cpus, minutes", [
    ("COMPLETED FAILED COMPLETED", 1, 185), ("COMPLETED TIMEOUT COMPLETED", 1, None),
    ("FAILED FAILED COMPLETED", 20, None), ("COMPLETED OUT_OF_MEMORY COMPLETED", 40, None)])
def test_an_array_names_its_failures_and_is_advised_from_the_rest(resplan, states, cpus, minutes):
    result = review(resplan, [record for n, state in enumerate(states.split()) for record in (
        job(id=f"7_{n}", state=state, Timelimit="1-00:00:00", **ONE), step(1, id=f"7_{n}"))])
    failed = [f"7_{n}" for n, state in enumerate(states.split()) if state != "COMPLETED"]
    assert (result["next"]["cpus"], result["time_minutes"]) == (cpus, minutes)
    assert result["runs"]["failed"] == failed
    assert f"({', '.join(failed)})" in " ".join(notes(result).values())


KEEP = """version: 1
clusters:
  plain:
    default_partition: standard
    node_types:
      standard: {mem_per_cpu: 5G, cpus: 94, partitions: [standard]}
"""


@pytest.mark.parametrize("held, peak, cpus, mib", [
    ("100G", "37G", 9, 45 * 1024), ("100G", "130M", 1, 200), ("100G", "900M", 1, 2048),
    ("1500M", "1000M", 1, 1500), ("100G", "4200M", 1, 5120)])
def test_where_spare_memory_is_kept_the_need_is_rounded_up(resplan, held, peak, cpus, mib):
    policy = f"--policy {resplan.write('keep.yaml', KEEP)}"
    records = [job(AllocTRES=f"cpu=20,mem={held},node=1", **ONE),
               step(0, MaxRSS=peak, TRESUsageInTot="")]
    advice = review(resplan, records, policy)["next"]
    plan = resplan.json(f"{policy} {' '.join(advice['options'])}")["plan"]
    for each in advice, plan:
        assert (each["cpus"], each["memory_mib"]) == (cpus, mib)


@pytest.mark.parametrize("conf, release, peak, result", [
    ("cgroup", "24.11.5", "1G", "advised"), ("cgroup", "22.05.8", "1G", "no_samples"),
    ("linux", "24.11.5", "1G", "no_samples"), ("cgroup", "24.11.5", "4M", "no_samples"),
    ("cgroup\nJobAcctGatherParams=no_file_cache", "26.05.1", "1G", "no_samples")])
def test_a_cgroups_own_peak_counts_however_short_the_job(resplan, conf, release, peak, result):
    path = resplan.write("slurm.conf", f"JobAcctGatherType=jobacct_gather/{conf}\n")
    resplan.write("sbatch", f"#!/bin/sh\necho slurm {release}\n").chmod(0o755)
    records = [job(ElapsedRaw=2, busy=0, **ONE),
               step(0, "0", ElapsedRaw=2, MaxRSS=peak, TRESUsageInTot="")]
    output = resplan("review --json --from -", {"SLURM_CONF": str(path), "PATH": str(path.parent)},
                     input=sacct(*records))
    [found] = json.loads(output.stdout)["jobs"]
    assert (found["result"], found["next"] and found["next"]["cpus"]) == (
        result, 1 if result == "advised" else None)
