# SPDX-License-Identifier: GPL-2.0-or-later
"""The rules beyond the worked cases: a site's choices, other layouts and refusals."""

import re

import pytest

from cluster import ROOT, SHIPPED_POLICY

MIXED = f"--policy {ROOT}/etc/examples/mixed.yaml"
FEATURES = f"--policy {ROOT}/etc/examples/features.yaml"


def summary(answer):
    plan = answer["plan"]
    return plan["partitions"], plan["nodes"], plan["cpus"], plan["memory_mib"] / 1024


@pytest.mark.parametrize("choice, options, expected, code", [
    ("large_mem_per_cpu: add_cpus", "-n2 --mem-per-cpu=10G", ("standard", 1, 4, 20), "cpus_raised"),
    ("large_mem_per_cpu: add_cpus", "-n50 --mem-per-cpu=10G", ("himem_standard", 1, 50, 1600),
     "redirected"),
    ("above_ratio: cap", "--mem-per-cpu=100G", ("himem_standard", 1, 1, 32), "memory_capped"),
    ("above_ratio: cap", "--mem=50G", ("standard", 1, 10, 50), "cpus_raised"),
    ("above_ratio: refuse", "--mem-per-cpu=32G", ("himem_standard", 1, 1, 32), "redirected"),
    ("above_ratio: refuse", "--mem-per-cpu=100G", None, "above_ratio"),
    ("spare_memory: keep", "--mem=51G", ("standard", 1, 11, 51), "cpus_raised"),
    ("spare_memory: keep", "--mem-per-cpu=100G", ("himem_standard", 1, 4, 100), "cpus_raised"),
    ("spare_memory: keep", "-n4", ("standard", 1, 4, 20), "default_memory"),
])
def test_a_sites_choices(resplan, choice, options, expected, code):
    key = choice.split(":")[0]
    resplan.write("site.yaml", re.sub(rf"{key}: \w+", choice, SHIPPED_POLICY.read_text()))
    answer = resplan.json(f"--policy site.yaml {options}", status=0 if expected else 1)
    assert code in [note["code"] for note in answer["notes"]]
    assert (summary(answer) if answer["plan"] else None) == expected


@pytest.mark.parametrize("options, expected", [
    ("-p standard,windfall --mem-per-cpu=10G", ("himem_standard,himem_windfall", 1, 1, 32)),
    ("-p debug,standard,gpu_standard", ("debug,standard,gpu_standard", 1, 1, 5)),
    ("-p himem_standard,standard", ("himem_standard,standard", 1, 1, 5)),
    ("-p debug,standard --gres=gpu:1", ("gpu_standard", 1, 1, 5)),
    ("-w n1 --mem-per-cpu=10G", ("standard", 1, 2, 10)),
    ("--reservation=class --mem-per-cpu=10G", ("standard", 1, 2, 10)),
    ("--prefer=hi_mem", ("himem_standard", 1, 1, 32)),
    ("-n200 --mem=50G", ("standard", 3, 200, 150)),
    ("-N2 -n3 --mem=50G", ("standard", 2, 30, 100)),
    ("-N2-3 -n8 --mem=50G", ("standard", 2, 24, 120)),
    ("-w n[1-2] -n4 --mem=50G", ("standard", 2, 20, 100)),
    ("-O -n4 --mem=50G", ("standard", 1, 10, 50)),
    ("-n1 --mincpus=20", ("standard", 1, 1, 5)),
    ("-n94 --mem-per-cpu=100G", ("himem_standard", 5, 376, 12032)),
    ("-n200 --mem-per-cpu=200G", ("standard", 100, 8000, 40000)),
    ("--gpus=2 --cpus-per-gpu=2 --mem=50G", ("gpu_standard", 1, 10, 50)),
    (f"{FEATURES} --mem-per-cpu=10G", ("standard", 1, 1, 32)),
    (f"{MIXED} -c3", ("standard", 1, 4, 15)),
    (f"{MIXED} -n3 --hint=nomultithread", ("standard", 1, 6, 22.5)),
    (f"{MIXED} --mem-per-cpu=16G", ("large_standard", 1, 1, 16)),
    (f"{MIXED} --mem-per-cpu=17G", ("huge", 1, 1, 64)),
    (f"{MIXED} --mem=750G", ("large_standard", 1, 47, 750)),
    (f"{MIXED} --mem=751G", ("huge", 1, 12, 768)),
    (f"{MIXED} --gres=gpu:1", ("gpu_standard", 1, 1, 6)),
    (f"{MIXED} --gres=gpu:3", ("gpu_standard", 1, 1, 8)),
    (f"{MIXED} --gres=gpu:a100:1", ("gpu_standard", 1, 1, 8)),
])
def test_what_a_shape_gets(resplan, options, expected):
    assert summary(resplan.json(options)) == expected


@pytest.mark.parametrize("options, fix, fixed", [
    ("--mem=3009G", "--mem=3008G", "--mem=3008G"),
    ("-c95", "--cpus-per-task=94", "-c94"),
    ("-N1 -n95", "--nodes=2", "-N2 -n95"),
    ("--ntasks-per-node=50 -c2", "--ntasks-per-node=47", "--ntasks-per-node=47 -c2"),
    ("--gres=gpu:5", "--gres=gpu:4", "--gres=gpu:4"),
    ("--gres=gpu:2 --mem-per-gpu=300G", "--mem-per-gpu=235G", "--gres=gpu:2 --mem-per-gpu=235G"),
    ("--gres=gpu:2 --cpus-per-gpu=50", "--cpus-per-gpu=47", "--gres=gpu:2 --cpus-per-gpu=47"),
    ("-N6 -C hi_mem", "--nodes=5", "-N5 -C hi_mem"),
    (f"{FEATURES} -C 'a*2' --mem=900G", "--constraint=hi_mem", f"{FEATURES} -C hi_mem --mem=900G"),
])
def test_a_refusal_names_a_request_that_works(resplan, options, fix, fixed):
    assert fix in resplan.json(options, status=1)["notes"][0]["text"]
    assert resplan.json(fixed)["status"] == "planned"


@pytest.mark.parametrize("options, exact", [
    ("-n4", True),
    ("-n4 --mem=50G", True),
    ("-n4 --exclusive", True),
    ("-n4 --mem=2G", False),
    ("-N2-3", False),
    ("--gpus=2", False),
    ("-n5 --ntasks-per-node=2", False),
])
def test_exact_is_false_only_where_slurm_still_chooses(resplan, options, exact):
    assert resplan.json(options)["plan"]["exact"] is exact


@pytest.mark.parametrize("options, cpus, exact, told", [
    ("-N1 --ntasks-per-node=4 --ntasks-per-socket=2", 4, True, None),
    ("-n4 --spread-job --mem-per-cpu=5G", 4, True, None),
    ("-n4 -m cyclic --mem=50G", 12, True, None),
    ("-N1 --ntasks-per-node=1 --ntasks-per-socket=1 --mem=50G", 10, True, None),
    ("-N1 -n4 --ntasks-per-socket=2 --mem=50G", 12, False, "--ntasks-per-socket"),
    ("-n4 --ntasks-per-socket=2 --mem=50G", 40, False, "--ntasks-per-socket"),
    ("-N2 -n8 -m plane=2 --mem=50G", 80, False, "--distribution"),
    ("-N1 --mincpus=8 --mem=80G", 16, False, "--mincpus"),
])
def test_only_a_raised_job_is_doubted_for_an_unusual_option(resplan, options, cpus, exact, told):
    answer = resplan.json(options)
    assert (answer["plan"]["cpus"], answer["plan"]["exact"]) == (cpus, exact)
    warnings = [note["text"] for note in answer["notes"] if note["code"] == "unusual_option"]
    assert [told in text for text in warnings] == [True] * bool(told)


def test_an_unusual_job_is_not_filled(resplan):
    assert summary(resplan.json("-N2 -n4 --mincpus=7 --mem=200G"))[2:] == (160, 400)


def test_an_unusual_job_that_cannot_pay_is_refused_with_what_to_write(resplan):
    note = resplan.notes("-N1 -n4 --ntasks-per-socket=2 --mem=470G", status=1)["unusual_option"]
    assert "--ntasks-per-node" in note["text"]
    assert resplan.json("-N1 --ntasks-per-node=4 --mem=470G")["plan"]["cpus"] == 94


def test_a_raise_that_tasks_round_up_gives_both_figures_and_is_not_called_free(resplan):
    prose = resplan.prose("-N1 -n28 --mem=168G")
    assert "takes 34 CPUs" in prose and "that makes 56 CPUs" in prose
    assert "no cost" not in prose


def test_one_cpu_on_two_threads_is_shown_as_asked_and_explained(resplan):
    resplan.script("--ntasks=1 --cpus-per-task=1 --mem=1000")
    prose = resplan.prose(f"{MIXED} job.sh")
    assert "CPUs 1 2 " in prose and "whole cores of 2 threads" in prose


def test_named_nodes_are_no_way_round_the_feature_that_a_job_pays_by(resplan):
    directives = resplan.prose(f"--directives {FEATURES} -C 'hi_mem|odd' -w n1 --mem-per-cpu=32G")
    assert "--constraint=(hi_mem|odd)&hi_mem" in directives


def test_directives_add_no_task_count(resplan):
    directives = resplan.prose("--directives --gres=gpu:2 -c8 --mem=100G")
    assert "--cpus-per-task=20" in directives and "--ntasks" not in directives


def test_memory_is_kept_as_asked_by_default(resplan):
    resplan.write("site.yaml", re.sub(r" *spare_memory: .*\n", "", SHIPPED_POLICY.read_text()))
    assert summary(resplan.json("--policy site.yaml -n64 --mem-per-cpu=1G"))[2:] == (64, 64)
    assert "no cost" not in resplan.prose("-n64 --mem-per-cpu=1G")


def test_the_examples_in_the_rules_page_are_true(resplan):
    page = (ROOT / "docs" / "rules.md").read_text()
    rows = re.findall(r"\| `([^`]+)` \| (\d+) CPUs, (\d+)G \|", page)
    moves = re.findall(r"\| `([^`]+)` \| (\w+_standard) \|", page)
    assert (len(rows), len(moves)) == (6, 4)
    for options, partition in moves:
        assert resplan.json(options)["plan"]["partition"] == partition, options
    for options, cpus, memory in rows:
        assert summary(resplan.json(options))[2:] == (int(cpus), int(memory)), options


def test_an_exclusive_job_gets_the_type_that_has_its_memory(resplan):
    answer = resplan.json(f"{MIXED} -p gpu_standard --gpus=1 --mem-per-cpu=8G --exclusive")
    assert summary(answer) == ("gpu_standard", 1, 64, 512)


@pytest.mark.parametrize("options, advised", [
    ("-n8 --mem=1G", True), ("-n8 --ntasks-per-socket=2 --mem=50G", False)])
def test_only_a_job_that_keeps_its_cpus_is_told_to_leave_mem_out(resplan, options, advised):
    assert ("memory_not_filled" in resplan.notes(options)) == advised
