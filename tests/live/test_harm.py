# SPDX-License-Identifier: GPL-2.0-or-later
"""A job that ran without the plugin runs with it. make test-harm draws many more."""

from collections import Counter

import pytest

from harm.scripts import DAEMONS, Script, Step
from harm.twins import run_both, start_twins
from harm.verdict import harms


def script(header, *steps, inner=None):
    return Script(header, tuple(Step(each) if isinstance(each, str) else each for each in steps),
                  inner)


# A rewrite can serve these, so a warning will not do.
UNHARMED = {
    "SLURM_NTASKS stays unset, and srun -c8 runs one copy": script(
        "-p gpu_standard --gres=gpu:2 -c8 --mem=100G", "srun", "srun -c8"),
    "a step that keeps its own -c keeps its memory": script(
        "-n1 -c1 --mem-per-cpu=100000", "srun -n1 --cpus-per-task=1"),
    "--mincpus keeps its slots": script("-N1 --mincpus=8", "srun -n8"),
    "--mincpus keeps its slots under --mem=0": script("-c1 --mincpus=4 --mem=0", "srun"),
    "the CPUs of --mincpus keep their memory": script(
        "-n1 --mincpus=4 --mem-per-cpu=50G", "srun"),
    "--mincpus within the ratio is left alone": script(
        "-N2 --ntasks-per-node=4 --mincpus=12", "srun"),
    "--mincpus that pays for --mem keeps its CPUs": script("-n1 --mincpus=12 --mem=32G", "srun"),
    "a step may run a task on each CPU of -c": script("-N1 -c4 --mem=50G", "srun -n4"),
    "mpirun's daemons have the whole job": script(
        "-N2 --ntasks-per-node=4 -p gpu_standard --gres=gpu:4 --mem-per-cpu=10G", DAEMONS),
    "steps under --mem=0 run side by side": script(
        "-N1 -n2 --mem=0", Step("srun --exact -n1 -c1", 2), "srun --mem-per-cpu=1G", "srun"),
    "--cpus-per-gpu reaches steps as -c": script(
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
    "the outer job's -c does not make a nested job's step multiply its memory": script(
        "-c2 --mem-per-cpu=1G", inner=script("-n1 --mem-per-cpu=50G", "srun --mem-per-cpu=50G")),
    "the outer job's --cpus-per-gpu does not clash with a nested job's raise": script(
        "-n1 -p gpu_standard --gpus=1 --cpus-per-gpu=2", inner=script("--mem=50G", DAEMONS)),
    "a nested job keeps the outer job's task count": script(
        "-n2", inner=script("-N1 -c2 --mem=50G", "srun -c1")),
    "a step without -c may repeat --mem-per-cpu": script(
        "-p gpu_standard --gpus=1 --mem-per-cpu=8G", "srun --mem-per-cpu=8G"),
}
UNHARMED_OR_WARNED = {
    "an exact step under --cpus-per-gpu": script(
        "-N1 -n2 -p gpu_standard --gres=gpu:4 --cpus-per-gpu=4 --mem-per-cpu=10G",
        "srun --exact -n1"),
    **{f"a step repeats --mem-per-cpu under --cpus-per-gpu and {gpus}": script(
        f"-N1 -n2 -p gpu_standard {gpus} --cpus-per-gpu=2 --mem-per-cpu=10G",
        "srun --mem-per-cpu=10G")
       for gpus in ("--gres=gpu:2", "--gpus-per-node=2", "--gpus=2", "--gpus-per-task=1")},
    "--mincpus does not cost a job the nodes that have its memory": script(
        "-N1 -n3 --mincpus=4 -p gpu_standard --gres=gpu:1 --mem-per-cpu=100000", "srun"),
    "a step fills nodes that have unlike numbers of GPUs": script(
        "-N3 -p gpu_standard --gpus=4 --cpus-per-gpu=4 --mem-per-gpu=40G", "srun -c1"),
    "a step had the CPUs of --mincpus": script("-N1 -n8 --mincpus=12 --mem=400G", "srun -n1"),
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
CASES = {**UNHARMED, **UNHARMED_OR_WARNED}


@pytest.fixture(scope="module")
def outcomes():
    with start_twins("puma", lanes=2) as twins:
        return dict(zip(CASES, list(run_both(twins, list(CASES.values())))))


@pytest.mark.parametrize("name", CASES)
def test_the_job_does_what_it_did(outcomes, name):
    stock, governed = outcomes[name]
    # From 24.11, Slurm itself refuses --mincpus beside --ntasks-per-node.
    assert stock.finished or "left alone" in name and not governed.accepted, stock
    found = [f"{harm.kind}: {harm}" for harm in harms(CASES[name], stock, governed, Counter())]
    assert not found, "\n".join(found)
    assert name in UNHARMED_OR_WARNED or not governed.warned_lines, governed.notice


def test_a_job_that_is_too_large_for_one_type_keeps_them_all():
    scripts = [script("-n30 -c8 -p gpu_standard --gpus-per-node=2 --mem-per-gpu=16G", "srun"),
               script("-n8 -c2 -p gpu_standard --gpus-per-task=1 --mem-per-gpu=16G", DAEMONS)]
    with start_twins("mixed", lanes=1) as twins:
        for each, (stock, governed) in zip(scripts, run_both(twins, scripts)):
            assert {node.type for node in governed.nodes} == {"v100", "a100"}
            assert not list(harms(each, stock, governed, Counter()))
