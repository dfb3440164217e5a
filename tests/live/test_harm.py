# SPDX-License-Identifier: GPL-2.0-or-later
"""A job that ran without the plugin runs with it. make test-harm draws many more."""

from collections import Counter
from dataclasses import replace

import pytest

from cluster import ROOT, SHIPPED_POLICY
from harm.__main__ import main
from harm.scripts import Script, Step
from harm.twins import QUICK_TRACKING, run_both, start_twins
from harm.verdict import NOBODY, harms, step_harm

JOBS = ROOT / "tests/harm/jobs.jsonl"


def script(header, *steps, inner=None):
    return Script(header, tuple(Step(each) if isinstance(each, str) else each for each in steps),
                  inner)


# A rewrite can serve these, so a warning will not do.
UNHARMED = {
    "SLURM_NTASKS stays unset, and srun -c8 runs one copy": script(
        "-p gpu_standard --gres=gpu:2 -c8 --mem=100G", "srun", "srun -c8"),
    "a step that keeps its own -c keeps its memory": script(
        "-n1 -c1 --mem-per-cpu=100000", "srun -n1 --cpus-per-task=1"),
    "a step may run a task on each CPU of -c": script("-N1 -c4 --mem=50G", "srun -n4"),
    "mpirun's daemons have the whole job": script(
        "-N2 --ntasks-per-node=4 -p gpu_standard --gres=gpu:4 --mem-per-cpu=10G", "mpirun"),
    "steps under --mem=0 run side by side": script(
        "-N1 -n2 --mem=0", Step("srun --exact -n1 -c1", 2), "srun --mem-per-cpu=1G", "srun"),
    "a step may run a task on each CPU of --mincpus": script("-N1 --mincpus=8", "srun -n8"),
    "a step keeps its memory whatever a comment says": Script(
        "-n1 --mem-per-cpu=64G", (Step("srun -n1 -c1"),), preamble=("# see SLURM_MEM_PER_CPU",)),
    "a script may export the job's -c": Script(
        "-N1 -n2 -c2 --mem-per-cpu=40G", (Step("srun"), Step("srun -n1")),
        preamble=("export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK",)),
    "an exact step has the CPUs of --cpus-per-gpu": script(
        "-n1 -p gpu_standard --gpus-per-task=1 --cpus-per-gpu=8", "srun --exact -n1"),
    "an uneven spread beside GPUs keeps its slots": script(
        "-N2 -n9 -p gpu_standard --gres=gpu:2 --mem=100G", "srun"),
    "a job within the ratio gets no warning": script(
        "-N1 -n4 -c2 --mem-per-cpu=4G", "srun", "srun -c2 --mem-per-cpu=4G",
        Step("srun --exact -n1 -c2", 4)),
    "a nested job does not inherit the raise": script(
        "--mem=50G", inner=script("-N2 --mem=4G", "srun")),
    "a nested job keeps the variable of the outer job's -c": script(
        "-c2 --mem=50G", inner=script("-N2 --mem=4G", "srun", "srun -c $SLURM_CPUS_PER_TASK")),
    "the outer job's --cpus-per-gpu does not clash with a nested job's raise": script(
        "-n1 -p gpu_standard --gpus=1 --cpus-per-gpu=2", inner=script("--mem=50G", "mpirun")),
    "a nested job keeps the outer job's task count": script(
        "-n2", inner=script("-N1 -c2 --mem=50G", "srun -c1")),
}
UNHARMED_OR_WARNED = {
    "a nested job's step repeats --mem-per-cpu": script(
        "-c2 --mem-per-cpu=1G", inner=script("-n1 --mem-per-cpu=50G", "srun --mem-per-cpu=50G")),
    "a step without -c repeats --mem-per-cpu": script(
        "-p gpu_standard --gpus=1 --mem-per-cpu=8G", "srun --mem-per-cpu=8G"),
    "a script exports a -c of its own": Script(
        "-N1 -n2 --mem-per-cpu=50G", (Step("srun"),), preamble=("export SRUN_CPUS_PER_TASK=1",)),
    "an exact step under --cpus-per-gpu": script(
        "-N1 -n2 -p gpu_standard --gres=gpu:4 --cpus-per-gpu=4 --mem-per-cpu=10G",
        "srun --exact -n1"),
    **{f"a step repeats --mem-per-cpu under --cpus-per-gpu and {gpus}": script(
        f"-N1 -n2 -p gpu_standard {gpus} --cpus-per-gpu=2 --mem-per-cpu=10G",
        "srun --mem-per-cpu=10G")
       for gpus in ("--gres=gpu:2", "--gpus-per-node=2", "--gpus=2", "--gpus-per-task=1")},
    "a step fills nodes that have unlike numbers of GPUs": script(
        "-N3 -p gpu_standard --gpus=4 --cpus-per-gpu=4 --mem-per-gpu=40G", "srun -c1"),
    "a step repeats --mem-per-cpu": script(
        "-n1 -c1 --mem-per-cpu=50G", "srun -n1 -c $SLURM_CPUS_PER_TASK --mem-per-cpu=50G"),
    "a step repeats --mem-per-cpu where the tasks are placed apart": script(
        "-N1-2 -n2 -c4 --mem-per-cpu=50G", "srun -n1 -c $SLURM_CPUS_PER_TASK --mem-per-cpu=50G"),
    "a nested job needs the outer job's variable, and a step repeats --mem-per-cpu": script(
        "-c2 --mem-per-cpu=1G", inner=script(
            "-n1 --mem-per-cpu=50G", "srun --mem-per-cpu=50G", "srun -c $SLURM_CPUS_PER_TASK")),
    "steps in the background keep their own -c": script(
        "-N1 -n4 -c1 --mem-per-cpu=50G", Step("srun --exact -n1 -c1", 4)),
}
# Each line suffers on every release, and the preview must name it.
WARNED_AT_THE_LINE = {
    "ranks are counted from the node's CPUs": script(
        "-N1 --ntasks-per-node=2 --mem=40G", "srun -c1 -n $SLURM_CPUS_ON_NODE",
        "mpirun -np $SLURM_JOB_CPUS_PER_NODE"),
    "a step has its own tasks a node": script("-N2 -c8 --mem=100G", "srun --ntasks-per-node=4 -c2"),
    "a step repeats a lone task's -c and --mem-per-cpu": script(
        "-n1 -c1 --mem-per-cpu=50G", "srun -n1 -c $SLURM_CPUS_PER_TASK --mem-per-cpu=50G"),
    "steps of a lone task no longer run side by side": script(
        "-n1 -c2 --mem-per-cpu=50G", Step("srun -n1 -c1", 2)),
    "mpirun fills the raised CPUs of the GPUs": script(
        "-p gpu_standard --gres=gpu:2 --cpus-per-gpu=4 --mem=80G", "mpirun"),
}
# The first line of each fits, and the rest are too large.
TOO_LARGE = {
    "steps larger than the job": script("-N1 -n4", "srun -n4", "srun -n5", "srun -n2 -c3"),
    "steps larger than the raised job": script("-n1 --mem=50G", "srun -n1", "srun -n11"),
}
CASES = {**UNHARMED, **UNHARMED_OR_WARNED}
ALL = {**CASES, **WARNED_AT_THE_LINE, **TOO_LARGE}


@pytest.fixture(scope="module")
def twins():
    with start_twins("puma", lanes=3, extra_conf=QUICK_TRACKING) as running:
        yield running


@pytest.fixture(scope="module")
def outcomes(twins):
    return dict(zip(ALL, run_both(twins, list(ALL.values()))))


@pytest.mark.parametrize("name", CASES)
def test_the_job_does_what_it_did(twins, outcomes, name):
    stock, governed = outcomes[name]
    assert stock.finished, stock.notice
    found = list(harms(CASES[name], stock, governed, twins.governed.types, Counter()))
    assert not [harm for harm in found if name in UNHARMED or harm.announced_by == NOBODY]
    assert name in UNHARMED_OR_WARNED or not governed.previewed_lines, governed.preview


@pytest.mark.parametrize("name", ALL)
def test_the_preview_names_the_lines_that_suffer_and_no_others(twins, outcomes, name):
    stock, governed = outcomes[name]
    steps = ALL[name].render()[1]
    ran = {line for line in steps if stock.steps[line].copies}
    harmed = {line for line in ran
              if step_harm(ALL[name], line, steps[line], stock, governed, twins.governed.types)}
    if ALL[name].fixes_placement:
        assert governed.previewed_lines & ran == harmed, (stock.steps, governed.steps)
    assert harmed <= governed.previewed_lines, (stock.steps, governed.steps)
    assert name not in WARNED_AT_THE_LINE or harmed == set(steps), (stock.steps, governed.steps)


@pytest.mark.parametrize("name", TOO_LARGE)
def test_slurm_refuses_the_steps_that_the_preview_calls_too_large(outcomes, name):
    governed = outcomes[name][1]
    refused = [line for line, step in governed.steps.items() if "More processors" in step.error]
    assert refused == list(governed.steps)[1:], governed.steps
    assert [note["line"] for note in governed.notes("step_too_large")] == refused


def test_a_job_within_the_ratio_is_not_warned(outcomes):
    assert not outcomes["a job within the ratio gets no warning"][1].warnings


def test_the_judge_sees_a_starved_step_if_nobody_warns(twins):
    starved = script("-n4 -c1 --mem-per-cpu=100G", "srun -n1 -c1")
    (stock, governed), = run_both(twins, [starved])
    governed.notice, governed.preview["notes"] = "", []
    assert [(harm.kind, harm.announced_by)
            for harm in harms(starved, stock, governed, twins.governed.types, Counter())] == [
        ("a step has less memory", NOBODY)]


def test_the_judge_sees_a_plugin_that_does_nothing(twins):
    large = script("-n1 --mem=50G")
    (stock, governed), = run_both(twins, [large])
    idle = replace(stock, preview=governed.preview)
    assert [harm.kind for harm in harms(large, stock, idle, twins.governed.types, Counter())] == [
        "a node is above the ratio", "an exact preview is not the grant"]


def test_a_job_that_is_too_large_for_one_type_still_runs():
    scripts = [script("-n30 -c8 -p gpu_standard --gpus-per-node=2 --mem-per-gpu=16G", "srun")]
    with start_twins("mixed", lanes=1) as twins:
        for each, (stock, governed) in zip(scripts, run_both(twins, scripts)):
            assert governed.finished, governed.notice
            assert not list(harms(each, stock, governed, twins.governed.types, Counter()))


def test_a_file_of_jobs_is_drawn_from_and_judged(capsys):
    assert main([f"--jobs={JOBS}", "--count=8", "--seed=1", "--lanes=2", "--show"]) == 0
    output = capsys.readouterr().out
    assert "Judged 7 jobs and 8 steps; 0 more" in output
    assert "Jobs passed over: 1.\n     1 without the plugin Slurm says: " in output
    assert "Scaled down to 3 nodes: 1." in output
    assert "Jobs with unannounced harm: 0." in output


def test_a_job_that_the_plugin_refuses_fails_the_judge(tmp_path, capsys):
    policy = tmp_path / "policy.yaml"
    policy.write_text(SHIPPED_POLICY.read_text().replace("ratio: add_cpus", "ratio: refuse"))
    assert main([f"--jobs={JOBS}", f"--policy={policy}", "--cluster=elgato", "--only=2"]) == 1
    output = capsys.readouterr().out
    assert "HARM: the job is refused" in output
    assert "#SBATCH --ntasks=2 --mem-per-cpu=8G" in output
    assert "To run those jobs again: ONLY=2" in output
