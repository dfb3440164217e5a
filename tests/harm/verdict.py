# SPDX-License-Identifier: GPL-2.0-or-later
"""Whether a job did with the plugin what it did without."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from typing import Iterator, Optional

from cluster import NodeGrant

from .outcome import Outcome, StepOutcome, lines_named
from .scripts import DAEMONS, Script, Step
from .variables import changed_variables


@dataclass(frozen=True)
class Harm:
    kind: str
    header: str
    detail: str
    step: Optional[Step] = None
    outer: str = ""  # the header of the job that submitted this one

    def __str__(self) -> str:
        place = f" inside [{self.outer}]" * bool(self.outer) + f" {self.step}" * bool(self.step)
        return f"[{self.header}]{place}: {self.detail}"


def nodes_of(step: StepOutcome, job: Outcome) -> list[NodeGrant]:
    return [node for node in job.nodes if node.name in step.nodes]


def loses_spare_threads(script: Script, stock: Outcome, governed: Outcome) -> bool:
    """A job keeps the CPUs that it asked for. On one thread a core, or placed otherwise, it does
    not keep those that it had only because Slurm rounded each node's threads up to whole cores."""
    asked = (script.asked.ntasks or stock.cpus) * (script.asked.cpus_per_task or 1)
    gathered = governed.cpus < stock.cpus and (
        len(governed.nodes) < len(stock.nodes)
        or governed.slots != stock.slots and governed.cpus >= asked)
    return ((gathered or governed.threads_per_core < stock.threads_per_core)
            and ((script.asked.cpus_per_task or 1) % stock.threads_per_core != 0
                 or "--hint=nomultithread" in script.header
                 or stock.variables.get("SLURM_THREADS_PER_CORE") == "1"))


def loses_surplus_gpu_cpus(script: Script, stock: Outcome, governed: Outcome) -> bool:
    """Beside --gpus-per-task, Slurm can give a node the --cpus-per-gpu of GPUs that it did not get.
    The job keeps the CPUs of its own GPUs."""
    each = int(stock.variables.get("SLURM_CPUS_PER_GPU", 0))
    owed = each * sum(node.gpus for node in stock.nodes)
    return ("--gpus-per-task" in script.header and len(stock.nodes) > 1
            and 0 < owed <= governed.cpus < stock.cpus)


def loses_spare_slots(script: Script, stock: Outcome, governed: Outcome) -> bool:
    """With no task count, Slurm makes a slot of each node's spare thread. A raise leaves none."""
    return (stock.threads_per_core > 1 and governed.cpus > stock.cpus
            and not (script.asked.ntasks or script.asked.ntasks_per_node)
            and stock.slots == [slots + 1 for slots in governed.slots])


def slots_follow_gpu_cpus(script: Script, stock: Outcome, governed: Outcome) -> bool:
    """With --cpus-per-gpu and no task count, Slurm makes a slot of every CPU, raised or not."""
    return ("SLURM_CPUS_PER_GPU" in governed.variables
            and not (script.asked.ntasks or script.asked.ntasks_per_node)
            and (sum(stock.slots), sum(governed.slots)) == (stock.cpus, governed.cpus))


def would_warn_mpirun(stock: Outcome, governed: Outcome) -> bool:
    """The scripts have no line of mpirun. One would have to be warned, with just these counts."""
    warning = f"start {sum(governed.slots)} ranks on the raised CPUs, not {sum(stock.slots)}."
    return any(warning in note["text"] for note in governed.mpirun_notes)


def share_of_gpus_asked(script: Script, stock: Outcome) -> Fraction:
    """Beside --mincpus, 22.05 can give more GPUs than --gpus-per-task does to all the tasks."""
    asked = int(stock.variables.get("SLURM_GPUS_PER_TASK", 0)) * (script.asked.ntasks or 0)
    held = sum(node.gpus for node in stock.nodes)
    surplus = "--mincpus" in script.header and 0 < asked < held
    return Fraction(asked, held) if surplus else Fraction(1)


def step_harm(old: StepOutcome, new: StepOutcome, stock: Outcome,
              governed: Outcome) -> Optional[str]:
    if not new.copies:
        return "a step fails"
    if new.tasks != old.tasks:
        return f"a step runs {'more' if new.tasks > old.tasks else 'fewer'} tasks"
    cpus, memory, copies = Fraction(old.cpus), Fraction(old.memory_mib), old.copies
    # A step that takes all of its nodes has what the placement put there. So where it or the job's
    # tasks are placed otherwise, it is owed as much for each of the job's tasks on those nodes.
    old_nodes, new_nodes = nodes_of(old, stock), nodes_of(new, governed)
    if sum(stock.slots) == sum(governed.slots):
        share = min(1, Fraction(sum(node.tasks for node in new_nodes),
                                sum(node.tasks for node in old_nodes) or 1))
        all_cpus = old.cpus == sum(node.cpus for node in old_nodes)
        all_memory = old.memory_mib == sum(node.memory_mib for node in old_nodes)
        if all_cpus:
            cpus *= share
        if all_memory and stock.is_per_node("MEM"):
            memory *= min(1, Fraction(len(new_nodes), len(old_nodes)))
        elif all_memory:
            memory *= share
        if (all_cpus or all_memory) and copies <= len(stock.nodes):
            copies = min(copies, len(governed.nodes))
    if stock.gpus_are_per_node and copies <= len(stock.nodes):  # each step takes a node's GPUs
        copies = min(copies, len(governed.nodes))
    if governed.warned_of_cap:
        memory *= min(1, Fraction(governed.memory_mib, stock.memory_mib))
    if new.memory_mib < memory:
        return "a step has less memory"
    if new.cpus < cpus:
        return "a step has fewer CPUs"
    if new.copies < copies:
        return "fewer steps run side by side"
    return None


def job_harms(script: Script, stock: Outcome, governed: Outcome) -> Iterator[tuple[str, str]]:
    change = f"{stock} -> {governed}"
    # What is asked by the node is owed by the node: the header let Slurm choose fewer, too.
    share = min(1, Fraction(len(governed.nodes), len(stock.nodes)))
    gpu_share = share_of_gpus_asked(script, stock)
    memory_share = (share if stock.is_per_node("MEM") else
                    gpu_share if "--mem-per-gpu" in script.header else 1)
    if governed.memory_mib < stock.memory_mib * memory_share and not governed.warned_of_cap:
        yield "the job has less memory", change
    if governed.cpus < stock.cpus * (share if stock.is_per_node("CPUS") else 1):
        yield "the job has fewer CPUs", change
    old, new = (sum(node.gpus for node in each.nodes) for each in (stock, governed))
    if new < old * (share if stock.gpus_are_per_node else gpu_share):
        yield "the job has fewer GPUs", f"{old} -> {new}"
    moved = script.fixes_placement and governed.slots != stock.slots
    if ((moved or sum(governed.slots) != sum(stock.slots))
            and not loses_spare_slots(script, stock, governed)
            and not slots_follow_gpu_cpus(script, stock, governed)
            and not would_warn_mpirun(stock, governed)):
        yield "mpirun finds other slots", f"{stock.slots} -> {governed.slots}"
    warnings = [note for note in governed.notes
                if (note["code"], note["level"]) == ("step_suffers", "warning")]
    previewed = lines_named([note["text"] for note in warnings])
    previewed |= {note["line"] for note in warnings}
    if previewed != governed.warned_lines:
        yield ("resplan and sbatch warn of other lines",
               f"{sorted(previewed)} and {sorted(governed.warned_lines)}")


def step_harms(script: Script, stock: Outcome, governed: Outcome, tally: Counter) -> Iterator[Harm]:
    steps = script.render()[1]
    for line in sorted(governed.warned_lines - set(steps)):
        yield Harm("a warning names a line that has no step", script.header, f"line {line}")
    for line, step in steps.items():
        old, new = stock.steps[line], governed.steps[line]
        if not old.copies:
            tally["steps that fail without the plugin"] += 1
            continue
        tally["steps"] += 1
        if step == DAEMONS:
            old = replace(old, tasks=len(governed.nodes))
        kind = step_harm(old, new, stock, governed)
        if line not in governed.warned_lines:
            if kind:
                yield Harm(kind, script.header, f"{old} -> {new}", step)
            continue
        tally["warnings"] += 1
        if kind:
            continue
        if script.fixes_placement:
            yield Harm("a needless warning", script.header, f"{old} -> {new}", step)
        else:
            tally["unproved warnings"] += 1


def harms(script: Script, stock: Outcome, governed: Outcome, tally: Counter,
          outer: Optional[tuple[Outcome, Outcome]] = None) -> Iterator[Harm]:
    if not stock.finished:
        tally["jobs that do not run without the plugin"] += 1
        return
    tally["jobs"] += 1
    if not governed.finished:
        kind = "the job does not finish" if governed.accepted else "the job is refused"
        yield Harm(kind, script.header, f"{stock} -> {governed}")
        return
    if (loses_spare_threads(script, stock, governed)
            or loses_surplus_gpu_cpus(script, stock, governed)):
        tally["jobs with spare CPUs"] += 1
        return
    for kind, detail in chain(job_harms(script, stock, governed),
                              changed_variables(script, stock, governed, outer)):
        yield Harm(kind, script.header, detail)
    yield from step_harms(script, stock, governed, tally)
    if script.inner and stock.inner and governed.inner:
        for harm in harms(script.inner, stock.inner, governed.inner, tally, (stock, governed)):
            yield replace(harm, outer=script.header)
