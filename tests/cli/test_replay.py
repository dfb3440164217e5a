# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan replay under the shipped policy. Each job ran for an hour."""

import os
import pty

import pytest

from cluster import ROOT, SHIPPED_POLICY
from history.records import answer, notes, sacct

VERDICTS = ("unchanged", "raised", "redirected", "refused", "unmanaged")


def job(tres="cpu=1,mem=50G,node=1", line="sbatch job.sh", **more):
    return {"JobID": 1, "Partition": "standard", "Account": "art", "User": "ada",
            "Constraints": "", "ReqTRES": tres, "SubmitLine": line, "AllocTRES": tres,
            "AdminComment": "", "ElapsedRaw": 3600, **more}


def rewritten(tres, asked, nodes=1, form="resplan: {}", **more):
    record = f"asked {asked} partition=standard granted cpus=0 mem=0 nodes={nodes} type=x"
    return job(tres, AdminComment=form.format(record), **more)


def outcome(resplan, record, args=""):
    result = answer(resplan, f"replay {args}", sacct(record))
    [verdict] = [key for key in VERDICTS if result[key]["jobs"]]
    [source] = [key for key in ("from_command_line", "from_plugin", "lacking")
                if result["requests"][key]]
    return verdict, result["total"]["cpu_hours_change"], source


TYPED, PLUGIN, LACKING = "from_command_line", "from_plugin", "lacking"
CASES = {
    "within the ratio": (job("cpu=4,mem=8G,node=1"), "unchanged", 0, LACKING),
    "totals are read as --mem": (job(), "raised", 9, LACKING),
    "--mem is by the node": (job("cpu=2,mem=100G,node=2"), "raised", 18, LACKING),
    "memory that did not grow with the nodes is by the CPU": (
        job("cpu=200,mem=1000G,node=1", AllocTRES="cpu=200,mem=1000G,node=3"),
        "unchanged", 0, LACKING),
    "memory that the nodes do not divide is by the CPU": (
        job("cpu=101,mem=505G,node=3"), "unchanged", 0, LACKING),
    "a wide job that never ran is spread": (
        job("cpu=200,mem=4G,node=1", AllocTRES="", ElapsedRaw=0), "unchanged", 0, LACKING),
    "a whole node stays whole": (
        job(AllocTRES="cpu=94,mem=50G,node=1"), "unchanged", 0, LACKING),
    "more than a standard node": (job("cpu=1,mem=640G,node=1"), "redirected", 19, LACKING),
    "more than any node": (job("cpu=1,mem=4T,node=1"), "refused", 0, LACKING),
    "GPUs": (job("cpu=1,gres/gpu=1,gres/gpu:volta=1,mem=10G,node=1"), "redirected", 1, LACKING),
    "a feature": (job("cpu=1,mem=64G,node=1", Constraints="hi_mem"), "redirected", 1, LACKING),
    "a free partition": (job(Partition="windfall"), "raised", 0, LACKING),
    "an unnamed partition": (job(Partition="debug"), "unmanaged", 0, LACKING),
    "--mem-per-cpu typed": (job(line="sbatch --mem-per-cpu 50G x.sh"), "redirected", 1, TYPED),
    "tasks typed": (job("cpu=4,mem=50G,node=1", "/bin/sbatch -n 4 --mem=50G x.sh"),
                    "raised", 8, TYPED),
    "a script's own arguments": (job(line="sbatch x.sh --mem-per-cpu=50G"), "raised", 9, LACKING),
    "CPUs from directives": (job("cpu=4,mem=40G,node=1", "sbatch --mem-per-cpu=10G x.sh"),
                             "redirected", 0, LACKING),
    "Slurm's default is no request": (
        job("cpu=1,mem=470G,node=1", "sbatch --wrap=ls -l"), "unchanged", 0, TYPED),
    "options after --wrap": (job(line="sbatch --wrap ls -l --mem=50G"), "raised", 9, TYPED),
    "the wrapped command's memory": (
        job("cpu=1,mem=4G,node=1", "sbatch --wrap=sort --mem 9G"), "unchanged", 0, LACKING),
    "srun's own options": (job(line="srun -l --pty -n1 --mem=50G bash"), "raised", 9, TYPED),
    "a file of nodes is not opened": (
        job(line="sbatch -F /dev/stdin -w /dev/stdin --mem=50G x.sh"), "raised", 9, TYPED),
    "the plugin's record": (
        rewritten("cpu=25,mem=50G,node=1", "cpus=1 mem=50G"), "raised", -15, PLUGIN),
    "its record in JSON": (
        rewritten("cpu=10,mem=50G,node=1", "cpus=1 mem=50G", form='{{"a":1,"resplan":"{}"}}'),
        "raised", 0, PLUGIN),
    "its record of a redirect": (
        rewritten("cpu=2,mem=64G,node=1", "cpus=2 mem=20G", Partition="himem_standard"),
        "redirected", 0, PLUGIN),
    "its record of --mem=0": (
        rewritten("cpu=188,mem=940G,node=2", "cpus=2 mem=all", "2+"), "raised", 0, PLUGIN),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_job_is_planned_as_it_was_asked(resplan, case):
    assert outcome(resplan, case[0]) == case[1:]


def test_one_job_does_not_sway_the_next(resplan):
    cases = [*CASES.values(), *reversed(CASES.values())]
    result = answer(resplan, "replay", sacct(*(
        {**case[0], "JobID": str(case[0]["JobID"]).replace("1", str(number), 1)}
        for number, case in enumerate(cases, 10_000))))
    assert result["total"]["cpu_hours_change"] == sum(case[2] for case in cases)
    for verdict in VERDICTS:
        assert result[verdict]["jobs"] == [case[1] for case in cases].count(verdict)


def test_a_feature_that_the_plugin_added_is_no_request(resplan):
    record = rewritten("cpu=2,mem=64G,node=1", "cpus=2 mem=20G", Constraints="hi_mem")
    policy = ROOT / "etc" / "examples" / "features.yaml"
    assert outcome(resplan, record, f"--policy {policy}") == ("redirected", 0, PLUGIN)
    resplan.write("10G.yaml", policy.read_text().replace("mem_per_cpu: 5G", "mem_per_cpu: 10G"))
    assert outcome(resplan, record, "--policy 10G.yaml") == ("unchanged", 0, PLUGIN)


def test_a_total_of_the_default_for_each_cpu_is_not_read_by_the_node(resplan):
    # As --mem=12800M, the node with the fewer of the 5 tasks would not pay for its memory.
    record = job("cpu=5,mem=25G,node=2")
    resplan.write("site.yaml", SHIPPED_POLICY.read_text().replace(
        "title: Puma", "title: Puma\n    defaults: {mem_per_cpu: 5G}"))
    assert outcome(resplan, record)[0] == "raised"
    assert outcome(resplan, record, "--policy site.yaml")[0] == "unchanged"


def test_the_assumption_is_owned_up_to_and_can_be_turned(resplan):
    result = answer(resplan, "replay", sacct(job(), job("cpu=4,mem=8G,node=1", JobID=2)))
    assert (result["requests"]["lacking"], result["requests"]["in_doubt"]) == (2, 1)
    assert set(notes(result)) == {"requests_lacking", "memory_option_assumed", "limits_not_checked"}
    assert outcome(resplan, job(), "--assume mem-per-cpu") == ("redirected", 1, LACKING)


@pytest.mark.parametrize("keys, verdict", [
    ("mode: warn", "raised"), ("exempt: {users: [ada]}", "unmanaged"),
    ("exempt: {accounts: [art]}", "unmanaged")])
def test_it_plans_as_if_enforced_but_for_exemptions(resplan, keys, verdict):
    resplan.write("site.yaml", f"{SHIPPED_POLICY.read_text()}{keys}\n")
    assert outcome(resplan, job(), "--policy site.yaml")[0] == verdict


MANY = sacct(*(job(f"cpu=1,mem={5 * size}G,node=1", JobID=size, Account=f"group{size % 10}")
               for size in [*range(1, 31), 900, 901]))


def test_accounts_and_worst_cases_come_in_order(resplan):
    result = answer(resplan, "replay", MANY)
    assert [case["job"] for case in result["worst"]] == [str(size) for size in range(30, 10, -1)]
    assert [(a["account"], a["cpu_hours_change"]) for a in result["accounts"][:2]] == [
        ("group0", 57), ("group9", 54)]
    assert [(refusal["jobs"], refusal["example"]) for refusal in result["refusals"]] == [(2, "900")]


def test_the_text_leads_with_the_result_and_fits_the_width(resplan):
    lines = resplan("replay --from -", input=MANY).stdout.splitlines()
    assert lines[0] == "Should Puma enforce this policy? From 32 jobs."
    assert "The jobs: +435 CPU-hours (+1359.4%) under this policy." in lines
    assert "  and 2 more, which --json lists" in lines and max(map(len, lines)) <= 80


def test_progress_shows_on_a_terminal_alone(resplan):
    header, record = sacct(job()).splitlines(True)
    resplan.write("big.txt", header + "".join(f"{n}{record}" for n in range(100_000, 200_000)))
    terminal, end = pty.openpty()
    resplan("replay --json --from big.txt", stderr=end)
    os.close(end)
    shown = os.read(terminal, 4096)
    os.close(terminal)
    assert b"\r50000 jobs replayed (50%)" in shown and shown.endswith(b" \r")
    assert resplan("replay --json --from big.txt").stderr == ""


@pytest.mark.parametrize("args", ["--assume=both", "--from x --since now", "--scontrol x",
                                  "2026-01-01"])
def test_wrong_usage_exits_2(resplan, args):
    assert resplan(f"replay {args}").returncode == 2


def test_without_slurm_it_exits_3(resplan):
    assert "out of reach" in resplan.prose("replay") and resplan("replay").returncode == 3
