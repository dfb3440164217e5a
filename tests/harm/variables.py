# SPDX-License-Identifier: GPL-2.0-or-later
"""The only ways in which a job's Slurm variables may differ with the plugin."""

import re
from typing import Iterator, Optional

from .outcome import Outcome
from .scripts import Script

# These name the job, the cluster or a place in it, so they may change, but not come or go.
NAMES = {
    "SLURM_CONF", "SLURM_WORKING_CLUSTER", "SLURM_SUBMIT_DIR", "SLURM_JOB_ID", "SLURM_JOBID",
    "SLURM_TASK_PID", "SLURM_JOB_START_TIME", "SLURM_JOB_END_TIME", "SLURM_JOB_PARTITION",
    "SLURM_NODELIST", "SLURM_JOB_NODELIST", "SLURMD_NODENAME", "SLURM_TOPOLOGY_ADDR",
    "SLURM_JOB_GPUS", "SLURM_JOB_SLUID",
}
# These repeat the allocation, which the verdict judges by itself.
ALLOCATION = {"SLURM_CPUS_ON_NODE", "SLURM_JOB_CPUS_PER_NODE", "SLURM_TASKS_PER_NODE"}
MEMORY = ("SLURM_MEM_PER_CPU", "SLURM_MEM_PER_NODE", "SLURM_MEM_PER_GPU")


def without_cpus(tres: Optional[str]) -> list[str]:
    return [each for each in (tres or "").split(",") if each and not re.match("cpu[:=]", each)]


def may_differ(name: str, script: Script, stock: Outcome, governed: Outcome) -> bool:
    old, new = stock.variables.get(name), governed.variables.get(name)
    stays = old is not None and new is not None
    rises = new is not None and (new + (old or "")).isdigit() and int(new) > int(old or 0)
    raised = (governed.cpus > stock.cpus
              or governed.cpus / governed.threads_per_core > stock.cpus / stock.threads_per_core
              or governed.cpus / len(governed.nodes) > stock.cpus / len(stock.nodes))
    # Beside --gpus-per-task, --cpus-per-gpu becomes -c.
    restated = "--gpus-per-task" in script.header and "--cpus-per-gpu" in script.header
    if name in NAMES | ALLOCATION:
        return stays
    if name.startswith("SLURM_RESPLAN_"):  # the plugin's own, which no other program reads
        return True
    if name == "SLURM_JOB_EXCLUSIVE":  # a whole node that its tasks do not divide
        return raised and new == "NODE"
    if name in ("SLURM_NNODES", "SLURM_JOB_NUM_NODES"):
        return stays and not script.fixes_nodes
    if name == "SLURM_GPUS_ON_NODE":  # a whole node, or tasks that have their GPUs elsewhere
        return stays and (rises or stock.slots != governed.slots or
                          "--gpus-per-task" in script.header and not script.fixes_placement)
    if name in ("SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK"):
        return (raised or restated) and rises
    if name == "SLURM_CPUS_PER_GPU":
        return stays and rises or restated
    if name == "SLURM_TRES_PER_TASK":
        return (raised or restated) and new is not None and without_cpus(old) == without_cpus(new)
    if name == "SLURM_NPROCS":  # keeps srun from starting a copy on each added CPU
        return raised and old is None and new in (str(sum(stock.slots)), str(len(stock.nodes)))
    if name == "SLURM_NTASKS_PER_NODE":  # spreads the tasks of -n evenly
        return (old is None and bool(script.asked.ntasks) and len(governed.nodes) > 1
                and new == str(max(governed.slots)))
    if script.asked.mem == "0" and old is None:  # it becomes a size for the job, not for its steps
        if name.startswith("SLURM_MEM_PER_NODE"):
            return name in MEMORY or new == "0"
    if name in MEMORY:
        if stays:  # filled up to the ratio, or shared among more CPUs
            return rises or raised and name == "SLURM_MEM_PER_CPU"
        return raised and sum(each in governed.variables for each in MEMORY) == 1  # another kind
    return False


def is_left_over(name: str, script: Script, stock: Outcome, governed: Outcome,
                 outer: tuple[Outcome, Outcome]) -> bool:
    """Whether a nested job merely inherits a variable, which is judged in the job around it."""
    old, new = stock.variables.get(name), governed.variables.get(name)
    outer_old, outer_new = (each.variables.get(name) for each in outer)
    # Slurm writes a job's one CPU into the outer job's -c. A raise may leave it out for a step.
    if (name in ("SLURM_CPUS_PER_TASK", "SLURM_TRES_PER_TASK") and outer_old and new is None
            and not script.asked.cpus_per_task and governed.cpus > stock.cpus
            and not without_cpus(old if "TRES" in name else "")):
        return True
    if old is None or old != outer_old or name == "SLURM_NTASKS":
        return False
    if name == "SLURM_CPUS_PER_GPU" and new is None and "--cpus-per-gpu" not in script.header:
        if "SLURM_CPUS_PER_TASK" in governed.variables:  # srun dies on seeing both
            return True
    if name in MEMORY and sum(each in stock.variables for each in MEMORY) > 1:  # srun dies of that
        return True
    if name in MEMORY and new is None:  # on 22.05, --mem=0 sets no variable of its own
        return script.asked.mem == "0"
    if name == "SLURM_TRES_PER_TASK" and new in ("cpu=1", "cpu:1"):  # the nested job's own
        return governed.variables.get("SLURM_CPUS_PER_TASK") == "1"
    return outer_new != outer_old and new in (None, outer_new)


def changed_variables(script: Script, stock: Outcome, governed: Outcome,
                      outer: Optional[tuple[Outcome, Outcome]]) -> Iterator[tuple[str, str]]:
    """The kind of each change that is not allowed, and its values."""
    for name in sorted({*stock.variables, *governed.variables}):
        old, new = stock.variables.get(name), governed.variables.get(name)
        if outer and is_left_over(name, script, stock, governed, outer):
            continue
        if old != new and not may_differ(name, script, stock, governed):
            verb = "appears" if old is None else "vanishes" if new is None else "changes"
            yield f"{name} {verb}", f"{old or 'unset'} -> {new or 'unset'}"
