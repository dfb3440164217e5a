# SPDX-License-Identifier: GPL-2.0-or-later
"""The offline preview where partitions bill. tests/live/test_bill.py holds it against Slurm."""

import json

import pytest
from test_listed_types import past, used

POLICY = """\
version: 1
mode: bill
exempt: {qos: special}
clusters:
  main:
    default_partition: day
    free_partitions: [spare]
    partitions:
      day: {types: [plain], defaults: {mem_per_cpu: 2G}, overflow: big}
      spare: {types: [plain]}
      big: {types: [big_mem]}
      strict: {types: [plain], mode: enforce, overflow: big}
      trial: {types: [plain], mode: warn}
    node_types:
      plain: {mem_per_cpu: 5G, cpus: 16, nodes: 4}
      big_mem: {mem_per_cpu: 41G, cpus: 48, nodes: 1}
"""


@pytest.fixture(autouse=True)
def policy(resplan):
    resplan.env = {**resplan.env, "RESPLAN_POLICY": str(resplan.write("policy.yaml", POLICY))}


def codes(answer):
    return [note["code"] for note in answer["notes"]]


@pytest.mark.parametrize("args, cpus, gib, billing, minutes", [
    ("--mem=50G -t60", 1, 50, 10, 600),
    ("--mem=9G", 1, 9, 1, None),
    ("-c4 -t10 -a1-3", 4, 8, 4, 120),
    ("--mem=50G --qos=special", 1, 50, 10, None),
    ("-p big --mem=1968G", 1, 1968, 48, None),
    ("-p big -c2", 2, 1968, 48, None),
    ("-p spare --mem=50G -t60", 1, 50, 0, 0),
])
def test_a_job_gets_what_it_typed_and_pays_for_its_memory(resplan, args, cpus, gib, billing,
                                                          minutes):
    answer = resplan.json(args)
    plan, charge = answer["plan"], answer["charge"]
    assert (answer["status"], plan["cpus"], plan["memory_mib"]) == ("planned", cpus, gib * 1024)
    assert (charge["billing"], charge["billing_minutes"]) == (billing, minutes)
    assert ("weights_assumed" in codes(answer)) == (billing > 0)
    assert ("memory_billed" in codes(answer)) == (billing > cpus)
    assert ("all_memory" in codes(answer)) == (args == "-p big -c2")


@pytest.mark.parametrize("mib", [1000, 1900, 2560, 4000, 5120, 6144, 7168, 12800, 25600, 41984])
def test_memory_at_the_ratio_is_charged_its_cpus_and_a_mib_less_one_fewer(resplan, mib):
    resplan.write("policy.yaml", POLICY.replace("41G", f"{mib}M"))
    assert [resplan.json(f"-p big --mem={size}")["charge"]["billing"]
            for size in (3 * mib, 47 * mib, 3 * mib - 1)] == [3, 47, 2]


@pytest.mark.parametrize("args", ["--mem=500G", "--gres=gpu:1", "--mem-per-cpu=100G", "-c40",
                                  "--cpus-per-gpu=2"])
def test_a_job_that_fits_no_node_is_neither_moved_nor_refused(resplan, args):
    answer = resplan.json(args)
    assert (answer["status"], answer["plan"], codes(answer)[:2]) == (
        "unmanaged", None, ["bill_mode", "no_node_known"])
    assert resplan(f"--strict {args}").returncode == 1


def test_the_strictest_of_a_list_holds_and_an_enforced_job_may_overflow_into_it(resplan):
    enforced, warned, moved = (resplan.json(args) for args in (
        "-p day,strict --mem=50G", "-p day,trial --mem=50G", "-p strict --mem=410G"))
    assert enforced["plan"]["cpus"] == warned["if_enforced"]["plan"]["cpus"] == 10
    assert (moved["plan"]["partition"], moved["plan"]["cpus"]) == ("big", 10)
    assert not [answer for answer in (enforced, warned, moved) if "charge" in answer]


def test_each_component_has_its_own_mode(resplan):
    parts = resplan.json("--mem=50G : -p strict --mem=50G")["components"]
    assert [(part["plan"]["cpus"], "charge" in part) for part in parts] == [(1, True), (10, False)]


def test_every_text_has_the_charge_and_says_what_it_assumes(resplan):
    text = resplan.prose("--mem=50G -t 4:00:00")
    assert "plain node: 1 CPU, 50G" in text and "CPU-hour" not in text
    form = json.loads(resplan("form memory=50 hours=4").stdout)["display"]
    for words in (text, " ".join(message["text"] for message in form["messages"])):
        assert "Charge: 40 billing-hours in day." in words and "from 1 billing unit to 10" in words
        assert "assumes the weights that match the ratio of 5G a CPU: CPU=1,Mem=0.2G" in words
    assert resplan("--directives -c2").stdout == "#SBATCH --cpus-per-task=2\n"
    assert "enforces in strict; only warns in trial; only bills in big, day, spare" in (
        resplan.prose("table"))


def test_review_adds_no_cpus_and_counts_what_less_memory_saves(resplan):
    text = resplan.prose("review --from -", input=used(past("cpu=1,mem=80G,node=1"), 17))
    assert "1 CPU and 21G on 1 plain node, which saves 12 billing-hours (75%)" in text


def test_a_list_of_billed_jobs_counts_what_they_cost(resplan):
    saved = used(past("cpu=1,mem=80G,node=1"), 17)
    assert "1 job cost 16 billing-hours; better requests would save 12." in resplan.prose(
        "review --from - -u ada", input=saved)
    job, = json.loads(resplan("review --from - --json", input=saved).stdout)["jobs"]
    assert (job["billed"], job["held"]["cpu_hours"], job["next"]["cpu_hours_saved"]) == (
        True, 1, 12)
