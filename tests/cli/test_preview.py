# SPDX-License-Identifier: GPL-2.0-or-later
"""The forms of a preview: JSON, text, costs, directives and comparisons."""

import re

import pytest

HETEROGENEOUS = "-c10 --mem-per-cpu=5G : -n2 -c1 --mem-per-cpu=10G"


def test_json_has_the_fixed_keys(resplan):
    answer = resplan.json("-n1 --mem=50G -t60")
    assert answer["request"] == {
        "ntasks": 1, "min_nodes": None, "max_nodes": None, "cpus_per_task": None,
        "ntasks_per_node": None, "mem_mib": 51200, "mem_per_cpu_mib": None, "time_minutes": 60,
        "exclusive": False, "partition": None, "constraint": None}
    assert answer["plan"] == {
        "node_type": "standard", "node_types": ["standard"],
        "partition": "standard", "partitions": "standard", "nodes": 1,
        "nodes_fixed": True, "tasks": 1, "cpus": 10, "cpus_per_task": 10, "cpus_per_node": 10,
        "memory_mib": 51200, "memory_per_node_mib": 51200, "mem_per_cpu_mib": 5120, "gpus": 0,
        "whole_node": False, "exact": True, "cpu_hours": 10, "array_size": None,
        "array_cpu_hours": None, "jobs_per_node": 9,
        "packing": {"limit": "cpus", "resource": None, "held": 10, "capacity": 94}}
    assert (answer["notes"][0]["level"], answer["notes"][0]["code"]) == ("change", "cpus_raised")


@pytest.mark.parametrize("args, exit_status, status, has_request", [
    ("-n1", 0, "planned", True),
    ("-p debug", 0, "unmanaged", True),
    ("--mem=9000G", 1, "refused", True),
    ("--mem=1.5G", 2, "invalid", False),
    ("absent.sh", 2, "invalid", False),
    ("-n1 --directives", 2, "invalid", True),
    ("-M mars -n1", 3, "error", True),
    ("--policy absent.yaml -n1", 3, "error", True),
])
def test_every_outcome_is_one_object(resplan, args, exit_status, status, has_request):
    answer = resplan.json(args, exit_status)
    assert answer["status"] == status
    assert {"cluster", "request", "plan", "notes"} <= set(answer)
    assert (answer["request"] is not None) == has_request
    assert (answer["plan"] is not None) == (status == "planned")
    assert any(note["level"] == "error" for note in answer["notes"]) == (exit_status > 0)


@pytest.mark.parametrize("args, words", [
    ("-c8", "Puma, standard node: 8 CPUs, 40G"),
    ("--mem=50G", "Puma, standard node: 10 CPUs, 50G"),
    ("--mem=50G", "CPUs 1 10 memory 50G 50G (10 CPUs x 5G)"),
    ("-n2 --mem-per-cpu=10G -t 4:00:00", "Puma, high_memory node: 2 CPUs, 64G, 8 CPU-hours"),
    ("-n2 --mem-per-cpu=10G", "partition standard himem_standard"),
    ("-N2 --ntasks-per-node=3", "Puma, 2 standard nodes: 6 CPUs, 30G"),
    ("-p standard,windfall --mem=600G", "standard himem_standard windfall himem_windfall"),
    ("-p debug", "Puma: not governed by the policy Why:"),
    ("--gres=gpu:2", "1 CPU, 5G, 2 GPUs"),
    ("-c47", "[##########..........] 47 of 94 CPUs; 2 such jobs fit on a node"),
    ("-c93", "[###################.] 93 of 94 CPUs; 1 such job fits on a node"),
    ("--gres=gpu:1", "[#####...............] 1 of 4 GPUs; 4 such jobs fit"),
    ("--exclusive", "[####################] the whole node; 1 such job fits"),
    ("-c4", "Cost: 4 CPU-hours for each hour that it runs."),
    ("-c4 -t30 --array=1-100", "Cost: 200 CPU-hours for the whole array"),
    ("-c4 -t30 -p windfall", "4 CPUs, 20G, free"),
    ("-t 24:00", "time 24:00 24 minutes (read as minutes:seconds)"),
    ("-t 24:00:00", "time 24:00:00 1 day Node:"),
    ("-t 1-12:30", "time 1-12:30 1 day 12 hours 30 minutes Node:"),
    ("-t 0", "time 0 no limit"),
    ("-t 120 --time-min=60", "time 120 2 hours (or less, by --time-min)"),
    ("--exclusive --gres=gpu:1", "GPUs 1 4"),
    (HETEROGENEOUS, "Component 1, high_memory node: 2 CPUs, 64G"),
])
def test_text_says(resplan, args, words):
    assert words in resplan.prose(args)


@pytest.mark.parametrize("args", [
    "-c4", "-c4 -t30", "-c4 -t30 -a1-100", "-c4 -a1-100", "-p windfall", "-t30 -a1-9 -p windfall"])
def test_the_price_is_said_once(resplan, args):
    assert len(re.findall("CPU-hour|free|not charged", resplan.prose(args))) == 1


def test_a_refused_component_comes_first(resplan):
    text = resplan.prose("--mem=1G : --mem=9000G")
    assert text.index("Component 1: refused Error:") < text.index("Component 0")


@pytest.mark.parametrize("args, one_job, whole_array", [
    ("-c4", None, None),
    ("-c4 -t UNLIMITED", None, None),
    ("-c1 -t20", 0.33, None),
    ("-c3 -t 1-0", 72, None),
    ("-c4 -t30 --array=0-9:2%2", 2, 10),
    ("-c4 -t30 --array=1-10 -p windfall", 0, 0),
    ("--mem=600G -t30 -p windfall", 0, None),
])
def test_cost(resplan, args, one_job, whole_array):
    plan = resplan.json(args)["plan"]
    assert (plan["cpu_hours"], plan["array_cpu_hours"]) == (one_job, whole_array)


def test_each_component_has_its_own_plan(resplan):
    answer = resplan.json(HETEROGENEOUS)
    assert [part["plan"]["cpus"] for part in answer["components"]] == [10, 2]
    assert answer["request"] == answer["components"][0]["request"]
    assert answer["plan"] == answer["components"][0]["plan"]


def test_one_refused_component_refuses_the_job(resplan):
    answer = resplan.json("--mem=1G : --mem=9000G", status=1)
    assert (answer["status"], answer["plan"]) == ("refused", None)
    assert [part["status"] for part in answer["components"]] == ["planned", "refused"]
    assert [note["component"] for note in answer["notes"] if note["level"] == "error"] == [1]


def test_directives_keep_components_apart(resplan):
    resplan.write("job.sh", "#!/bin/sh\n" + resplan(f"--directives {HETEROGENEOUS}").stdout)
    assert [part["plan"]["cpus"] for part in resplan.json("job.sh")["components"]] == [10, 2]


@pytest.mark.parametrize("value", ["a b", "a#b", "a'b", 'a"b', "a\\b", 'a "b" #c'])
def test_directives_quote_what_sbatch_would_split(resplan, value):
    resplan.write("job.sh", "#!/bin/sh\n" + resplan(["--directives", "-C", value]).stdout)
    assert resplan.json("job.sh")["request"]["constraint"] == value


@pytest.mark.parametrize("args, status", [("--mem=9000G", 1), ("--mem=x", 2), ("-M all -n1", 2)])
def test_directives_are_not_printed_without_one_plan(resplan, args, status):
    result = resplan(f"--directives {args}")
    assert (result.returncode, result.stdout) == (status, "")
    assert "Error:" in result.stderr


@pytest.mark.parametrize("names, cpus", [
    ("all", {"puma": 10, "ocelote": 9, "elgato": 13}),
    ("elgato,puma,elgato", {"elgato": 13, "puma": 10}),
])
def test_several_clusters_are_compared(resplan, names, cpus):
    answers = resplan.json(f"-M {names} --mem=50G")["clusters"]
    assert [(each["cluster"], each["plan"]["cpus"]) for each in answers] == list(cpus.items())


def test_a_comparison_is_one_table_with_the_reasons_for_refusals(resplan):
    text = resplan.prose("-M all --mem=200G -t60")
    assert ("Puma standard standard 1 40 200G 40 "
            "Ocelote high_memory himem_standard 1 5 205G 5 El Gato refused El Gato: ") in text


@pytest.mark.parametrize("memory, status, cluster", [("200G", 0, "puma"), ("9000G", 1, "elgato")])
def test_a_comparison_is_refused_only_if_every_cluster_refuses(resplan, memory, status, cluster):
    assert resplan.json(f"-M elgato,puma --mem={memory}", status)["cluster"] == cluster
