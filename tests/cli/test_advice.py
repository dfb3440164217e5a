# SPDX-License-Identifier: GPL-2.0-or-later
"""Advice comes when it helps, and following it gives what it promised."""

import shlex

import pytest

from cases import CASES


def suggestions(resplan, args):
    answer = resplan.json(args)
    return {note["code"]: note for note in answer["notes"] if "suggestion" in note}


@pytest.mark.parametrize("args, code, options", [
    ("-n2 --mem-per-cpu=10G", "standard_nodes", "--ntasks=2 --cpus-per-task=2"),
    ("-c3 --mem-per-cpu=8G -p windfall", "standard_nodes",
     "--partition=windfall --cpus-per-task=5"),
    ("-C hi_mem --mem=100G", "standard_nodes", "--mem=100G"),
    ("-p himem_windfall --mem=100G", "standard_nodes", "--partition=windfall --mem=100G"),
    ("-N1 -n40 --mem=205G", "near_miss", "--nodes=1 --ntasks=40 --mem=200G"),
    ("--mem=5121M", "near_miss", "--mem=5G"),
    ("--mem=480G", "near_miss", "--mem=470G"),
    ("--mem-per-cpu=33G", "near_miss", "--mem-per-cpu=32G"),
    ("--gres=gpu:1 --mem-per-gpu=11G", "near_miss", "--mem-per-gpu=10G --gres=gpu:1"),
    ("-n20 --mem-per-cpu=200G", "probably_total", "--ntasks=20 --mem=200G"),
    ("-N2 -n20 --mem-per-cpu=200G", "probably_total", "--nodes=2 --ntasks=20 --mem=100G"),
    ("-n4 --mem-per-cpu=6gb", "other_clusters_ratio", "--ntasks=4 --mem-per-cpu=5G"),
    ("-M elgato --mem-per-cpu=5G", "other_clusters_ratio", "--mem-per-cpu=4G"),
    ("-C hi_mem --mem-per-cpu=41G", "other_clusters_ratio",
     "--constraint=hi_mem --mem-per-cpu=32G"),
    ("--gres=gpu:1 --mem-per-cpu=8G", "other_clusters_ratio", "--mem-per-cpu=5G --gres=gpu:1"),
])
def test_it_suggests(resplan, args, code, options):
    assert suggestions(resplan, args)[code]["suggestion"]["options"] == options.split()


@pytest.mark.parametrize("args", [
    "-n4", "--mem=50G", "--mem=51G", "-n4 --mem=50G", "-c20 --mem=50G", "--mem=1000G", "--mem=0",
    "-n4 -C hi_mem", "-N1 -n94 --mem-per-cpu=32G -C hi_mem", "-n2 --mem-per-cpu=4G",
    "-M ocelote --mem-per-cpu=5G", "-M elgato -n100 --mem-per-cpu=8G",
    "-p debug --mem-per-cpu=6G", "--exclusive --mem=205G",
])
def test_it_is_silent_where_nothing_would_help(resplan, args):
    assert suggestions(resplan, args) == {}


@pytest.mark.parametrize("args, words", [
    ("-n2 --mem-per-cpu=10G -t4:00:00",
     "Puma has 5 high_memory nodes and 300 standard ones, so expect a longer wait. The same 20G on "
     "standard nodes takes 4 CPUs (16 CPU-hours) instead of 2 CPUs (8 CPU-hours). "
     "In place of --mem-per-cpu=10G: #SBATCH --cpus-per-task=2"),
    ("-n2 --mem-per-cpu=10G -t60 -p windfall", "takes 4 CPUs instead of 2 CPUs."),
    ("-N1 -n40 --mem=205G", "--mem=200G takes 40 CPUs instead of 80 CPUs."),
    ("-N1 -n40 --mem=205G -t60 -a1-10", "40 CPUs (400 CPU-hours for the array)"),
    ("-n20 --mem-per-cpu=200G", "is for each of 20 CPUs, 4000G in all."),
    ("--mem-per-cpu=6gb", "6G a CPU is Ocelote's ratio, and Puma's is 5G."),
    ("-C hi_mem --mem=100G", "Leave out --constraint=hi_mem."),
])
def test_it_gives_the_figures(resplan, args, words):
    assert words in resplan.prose(args)


def test_following_a_suggestion_gives_its_plan(resplan):
    followed = 0
    for case in CASES:
        if case.node_type == "refused":
            continue
        for note in suggestions(resplan, f"-M {case.cluster} {case.options} -t90").values():
            suggestion = note["suggestion"]
            answer = resplan.json(f"-M {case.cluster} {shlex.join(suggestion['options'])}")
            assert (answer["request"], answer["plan"]) == (
                suggestion["request"], suggestion["plan"]), case
            followed += 1
    assert followed >= 10


@pytest.mark.parametrize("directives, code, line, fix", [
    (["-n20", "--mem-per-cpu=200G"], "probably_total", 3, "#SBATCH --mem=200G"),
    (["--mem-per-cpu=6gb", "-n4"], "other_clusters_ratio", 2, "#SBATCH --mem-per-cpu=5G"),
    (["-N1 --mem 205G -n40"], "near_miss", 2, "#SBATCH -N1 --mem=200G -n40"),
    (["-n2", "--mem-per-cpu=10G"], "standard_nodes", 3, "#SBATCH --cpus-per-task=2"),
])
def test_advice_on_a_script_has_the_corrected_line(resplan, directives, code, line, fix):
    resplan.script(*directives)
    note = suggestions(resplan, "job.sh")[code]
    assert (note["source"], note["line"], note["fix"]) == ("job.sh", line, fix)
    assert f"job.sh:{line}: {note['text']} {fix}" in resplan.prose("job.sh")


def test_a_line_that_the_command_line_overrides_is_not_blamed(resplan):
    resplan.script("-N1 -n40", "--mem=100G")
    assert "line" not in suggestions(resplan, "--mem=205G job.sh")["near_miss"]


def test_no_line_is_corrected_where_one_is_not_enough(resplan):
    resplan.script("--mem-per-cpu=10G", "-c2")
    assert "fix" not in suggestions(resplan, "job.sh")["standard_nodes"]


@pytest.mark.parametrize("client", ["srun", "salloc"])
def test_advice_on_an_interactive_line_is_in_its_options(resplan, client):
    text = resplan(f"{client} -n2 --mem-per-cpu=10G").stdout
    assert text.endswith("In place of --mem-per-cpu=10G:\n    --cpus-per-task=2\n")


@pytest.mark.parametrize("directive, options", [
    ("-N1 -n16 --mem=100G", "--nodes=1 --ntasks=1 --cpus-per-task=20 --mem=100G"),
    ("-n16 --mem=100G", "--ntasks=1 --cpus-per-task=20 --mem=100G"),
    ("-N1 --ntasks-per-node=16 --mem=100G",
     "--nodes=1 --ntasks-per-node=1 --cpus-per-task=20 --mem=100G"),
    ("-N1 -n4 -c2 --mem=45G --gres=gpu:1",
     "--nodes=1 --ntasks=1 --cpus-per-task=9 --mem=45G --gres=gpu:1"),
    ("-N1 -n20 --mem=100G", None),
    ("-N1 -n16 --mem=160G", None),
    ("-N2 -n16 --mem=50G", None),
    ("-N1 -n4 --gpus-per-task=1 --mem=45G", None),
])
def test_tasks_that_nothing_starts_become_one(resplan, directive, options):
    resplan.script(directive)
    note = suggestions(resplan, "job.sh").get("one_task")
    assert (note and " ".join(note["suggestion"]["options"])) == options


def test_one_task_is_advised_with_its_saving_unless_tasks_are_started(resplan):
    resplan.script("-N1", "-n16", "--mem=100G", "-t60")
    assert ("takes 20 CPUs (20 CPU-hours) instead of 32 CPUs (32 CPU-hours). In place of "
            "--ntasks=16: #SBATCH --ntasks=1 #SBATCH --cpus-per-task=20") in resplan.prose("job.sh")
    for launch in ("srun ./solve", "mpirun ./solve"):
        assert suggestions(resplan, f"-N1 -n16 --mem=100G --wrap '{launch}'") == {}
