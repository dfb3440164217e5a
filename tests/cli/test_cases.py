# SPDX-License-Identifier: GPL-2.0-or-later
"""The worked cases, as the preview gives them."""

import pytest

from cases import CASES

GRANTED = [case for case in CASES if case.node_type != "refused"]
REFUSED = [case for case in CASES if case.node_type == "refused"]
GRANT_KEYS = ("node_type", "partition", "nodes", "tasks", "cpus", "memory_mib", "gpus")


@pytest.mark.parametrize("case", GRANTED, ids=str)
def test_json_has_the_allocation(resplan, case):
    answer = resplan.json(f"-M {case.cluster} {case.options}")
    plan = answer["plan"]
    assert (answer["status"], answer["cluster"]) == ("planned", case.cluster)
    assert (plan["node_type"], plan["partition"], plan["cpus"], plan["memory_mib"]) == (
        case.node_type, case.partition, case.cpus, case.memory_gib * 1024)
    if "warning" in case.note:
        assert "warning" in [note["level"] for note in answer["notes"]]


@pytest.mark.parametrize("case", GRANTED, ids=str)
def test_text_leads_with_the_allocation(resplan, case):
    headline = resplan(f"-M {case.cluster} {case.options}").stdout.splitlines()[0]
    assert f": {case.cpus} CPU" in headline
    assert f", {case.memory_gib}G" in headline


@pytest.mark.parametrize("case", REFUSED, ids=str)
def test_a_refusal_has_a_reason_and_no_plan(resplan, case):
    answer = resplan.json(f"-M {case.cluster} {case.options}", status=1)
    assert (answer["status"], answer["plan"]) == ("refused", None)
    assert answer["notes"][0]["level"] == "error"
    assert answer["notes"][0]["text"] in resplan.prose(f"-M {case.cluster} {case.options}")


@pytest.mark.parametrize("case", CASES, ids=str)
def test_text_fits_a_screen(resplan, repo_root, case):
    result = resplan(f"--policy {repo_root}/etc/resplan.yaml -M {case.cluster} {case.options} -t90")
    lines = (result.stdout + result.stderr).splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("cluster, options", [case[:2] for case in GRANTED] + [
    ("puma", "-N2-3 -n8 --mem=50G"),
    ("puma", "-n200 --mem=50G"),
    ("puma", "-N2 -n3 --mem=50G"),
    ("puma", "-n1 --mincpus=20"),
    ("puma", "-n4 --overcommit --mem=20G"),
    ("puma", "--gpus=volta:2 --cpus-per-gpu=2 --mem-per-gpu=40G"),
    ("puma", "-n2 --gpus-per-task=1 --mem=50G"),
    ("puma", "-N1 --gpus-per-node=2 --gpus-per-task=1 --mem=0"),
    ("puma", "-N1 -c2 --mem=50G --ntasks-per-gpu=2"),
    ("puma", "-C 'a|b' --mem=600G -t 2-3"),
    ("puma", "-p standard,windfall --mem-per-cpu=10G"),
])
def test_directives_get_the_same_grant_with_nothing_left_to_change(resplan, cluster, options):
    lines = resplan(f"-M {cluster} --directives {options}").stdout
    assert all(line.startswith("#SBATCH --") for line in lines.splitlines())
    resplan.write("job.sh", f"#!/bin/sh\n{lines}")
    first = resplan.json(f"-M {cluster} {options}")
    again = resplan.json(f"-M {cluster} job.sh")
    for key in (*GRANT_KEYS, "cpu_hours"):
        assert again["plan"][key] == first["plan"][key]
    assert "cpus_raised" not in [note["code"] for note in again["notes"]]
