# SPDX-License-Identifier: GPL-2.0-or-later
"""The preview's warnings at a script's srun and mpirun lines. tests/live/test_harm.py holds them
against real Slurm. With no Slurm at hand, the preview takes the newest release."""

import pytest

LONE = "-n1 -c1 --mem-per-cpu=50G"
FOUR = "-N1 -n4 -c1 --mem-per-cpu=50G"
RANKS = "-N1 --ntasks-per-node=2 --mem=40G"
BY_GPU = "-G2 --cpus-per-gpu=4 --mem=80G"

# The header, the line, and what its warning says.
SUFFERS = {
    "it repeats --mem-per-cpu": (
        LONE, 'srun -c "$SLURM_CPUS_PER_TASK" --mem-per-cpu=50G a',
        "fail or wait. Leave out its --mem-per-cpu."),
    "it keeps its own -c": (
        FOUR, "srun -n1 -c1 a",
        "get 32G in place of 50G. Give it --cpus-per-task=$SLURM_CPUS_PER_TASK."),
    "it is wider than a task": (FOUR, "srun -n1 -c2 a", "in place of 100G. Give it --mem=100G."),
    "it is behind a wrapper": (FOUR, "timeout 1h /usr/bin/srun -n1 -c1 a", "get 32G"),
    "it repeats --mem-per-cpu for the CPUs of its GPUs": (
        "-n2 -N1 --gpus-per-node=2 --cpus-per-gpu=2 --mem-per-cpu=10G", "srun --mem-per-cpu=10G a",
        "fail or wait"),
    "it no longer runs side by side": (
        "-n1 -c4 --mem-per-cpu=50G", "srun -n1 -c1 a &",
        "run 1 at a time in place of 4, while others wait. Give it --mem=50G."),
    "its tasks by the node are overridden": (
        "-N2 -c8 --mem=100G", "srun --ntasks-per-node=4 -c2 a",
        "run 2 tasks in place of 8. Give it --ntasks=8."),
    "it fills the CPUs of the GPUs": (
        "--gres=gpu:1 --cpus-per-gpu=4 --mem-per-gpu=40G", "srun -c1 a", "Give it --ntasks=4."),
    "its tasks may be placed apart": (
        "-N1-2 -n2 -c4 --mem-per-cpu=50G", "srun -n1 -c $SLURM_CPUS_PER_TASK --mem-per-cpu=50G a",
        "If Slurm places"),
    "a range of nodes is narrowed": (
        "-N1-2 -n2 --mem=64G", "srun --mem=64G a", "64G in place of 128G. Give the job --nodes=2"),
    "srun counts the node's CPUs": (RANKS, "srun -n $SLURM_CPUS_ON_NODE a", "from 2 to 8"),
    "mpirun counts the node's CPUs": (
        RANKS, "n=$SLURM_JOB_CPUS_PER_NODE; mpirun -np $n a", "counts its ranks"),
    "-c is the node's CPUs": (RANKS, "srun -n1 -c $SLURM_CPUS_ON_NODE a", "the CPUs of a task"),
    "mpirun has the slots of raised GPU CPUs": (BY_GPU, "mpirun ./a", "16 ranks in place of 8"),
    "it reads SLURM_MEM_PER_CPU": (LONE, "java -Xmx${SLURM_MEM_PER_CPU}m", "would be unset"),
}
SPARED = {
    "a bare srun": (FOUR, "srun a"),
    "a lone task has its memory by the node": (LONE, "srun -n1 -c1 a"),
    "the script exports the job's -c": (
        FOUR, "export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK; srun a"),
    "the raised -c overrides the script's export": (FOUR, "export SRUN_CPUS_PER_TASK=1; srun a"),
    "its tasks stay together": (
        "-N1 -n2 -c4 --mem-per-cpu=50G", "srun -n1 -c $SLURM_CPUS_PER_TASK --mem-per-cpu=50G a"),
    "steps that overlap": ("-n1 -c4 --mem-per-cpu=50G", "srun --overlap -n1 -c1 a &"),
    "a job that is not raised": ("-N1 -n2 --mem=4G", "srun -n $SLURM_CPUS_ON_NODE a"),
    "mpirun with a count": (BY_GPU, "mpirun -np 8 ./a"),
    "mpirun in a job with a count": (RANKS, "mpirun ./a"),
    "a comment": (LONE, "./a  # not mpirun yet, nor $SLURM_MEM_PER_CPU"),
    "SLURM_MEM_PER_CPU stays set": (FOUR, "echo $SLURM_MEM_PER_CPU"),
    "a figure that is not known": (FOUR, "srun -n1 -c $THREADS a"),
    "a task for each CPU": ("-n4 -c2", "srun -n8 a"),
    "a step that overcommits": ("-n4", "srun -O -n8 a"),
    "a job whose nodes are open": ("-N1-4 --ntasks-per-node=2", "srun -n8 a"),
    "a script for another job": ("-n1", "sbatch -n8 <<END\n#!/bin/sh\nsrun -n8 a\nEND"),
}


def warnings(resplan, header, body):
    """The body starts on line 3."""
    resplan.write("job.sh", f"#!/bin/sh\n#SBATCH {header}\n{body}\n")
    return [note for note in resplan.json("job.sh")["notes"] if note["code"].startswith("step_")]


@pytest.mark.parametrize("case", SUFFERS)
def test_a_line_that_would_suffer_is_warned_of(resplan, case):
    header, line, says = SUFFERS[case]
    note, = warnings(resplan, header, line)
    assert [note[key] for key in ("code", "level", "source", "line")] == [
        "step_suffers", "warning", "job.sh", 3]
    assert says in note["text"]


@pytest.mark.parametrize("case", SPARED)
def test_a_line_that_does_as_well_is_not(resplan, case):
    assert not warnings(resplan, *SPARED[case])


@pytest.mark.parametrize("header, line, says", [
    ("-n4", "srun -n8 a", "needs 8 CPUs for its 8 tasks and the job has 4"),
    ("-n4 --mem=4G", "srun -n4 -c2 a", "needs 8 CPUs for its 4 tasks and the job has 4"),
    ("-n1 --mem=50G", "srun -n16 a", "the job has 10")])
def test_a_step_that_is_larger_than_the_job_is_warned_of(resplan, header, line, says):
    note, = warnings(resplan, header, line)
    assert (note["code"], note["line"]) == ("step_too_large", 3) and says in note["text"]


def test_lines_that_suffer_alike_share_a_warning(resplan):
    body = "srun -n1 -c1 a\nsrun -n2 -c1 b\n" + 2 * "srun -n1 -c1 c\n"
    first, second = warnings(resplan, FOUR, body)
    assert (first["line"], second["line"]) == (3, 4)
    assert first["text"].endswith("The same goes for lines 5, 6.")
    many, = warnings(resplan, FOUR, 100 * "srun -n1 -c1 a\n")
    assert many["text"].endswith("21, 22 and 80 more.")


def test_strict_fails_a_line_that_suffers_and_passes_its_remedy(resplan):
    for cpus, status in ("1", 1), ("$SLURM_CPUS_PER_TASK", 0), ("2 --mem=100G", 0):
        warnings(resplan, FOUR, f"srun -n1 -c{cpus} a")
        assert resplan("--strict job.sh").returncode == status


def test_a_wrapped_command_is_read(resplan):
    note = resplan.notes(f"{FOUR} --wrap='srun -n1 -c1 a'")["step_suffers"]
    assert (note["source"], note["line"]) == ("--wrap", 1)


@pytest.mark.parametrize("line, absent", [("./a", True), ("srun ./a", False)])
def test_the_general_note_is_advice_and_says_if_there_is_no_srun(resplan, line, absent):
    warnings(resplan, FOUR, line)
    note = resplan.notes("job.sh")["steps_may_suffer"]
    assert (note["level"], "shows no srun" in note["text"]) == ("advice", absent)
