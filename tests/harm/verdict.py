# SPDX-License-Identifier: GPL-2.0-or-later
"""Whether a job did with the plugin what it did without, and if not, who said so.

Nothing is forgiven for the sake of an option. There is one allowance: where the header leaves the
layout to Slurm and the two layouts differ, what comes with a node is owed by the node.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Iterator, Mapping, Optional

from cluster import NodeType

from .outcome import Outcome, StepOutcome
from .scripts import Script, Step

# Who announced a harm.
NOBODY, CLIENT, PREVIEW, REFUSAL = "nobody", "client", "preview", "refusal"
Types = Mapping[str, NodeType]


@dataclass(frozen=True)
class Harm:
    kind: str
    detail: str
    announced_by: str = NOBODY


def laid_out_otherwise(script: Script, stock: Outcome, governed: Outcome) -> bool:
    return not script.fixes_placement and stock.slots != governed.slots


def broken_promises(governed: Outcome, types: Types) -> Iterator[Harm]:
    """No warning makes up for these."""
    for node in governed.nodes:
        kind = types[node.type]
        if node.cpus < kind.cpus and node.memory_mib > node.cpus * kind.mem_per_cpu_mib:
            yield Harm("a node is above the ratio", f"{node.cpus} CPUs, {node.memory_mib}M")
    if (status := governed.preview["status"]) != "planned":
        yield Harm("the preview has no plan for a job that runs", status)
        return
    plan = governed.preview["plan"]
    if not plan["exact"]:
        return
    granted = {"cpus": governed.cpus, "memory_mib": governed.memory_mib, "gpus": governed.gpus}
    if plan["nodes_fixed"]:
        granted["nodes"] = len(governed.nodes)
    wrong = [f"{key} {value}, previewed {plan[key]}"
             for key, value in granted.items() if value != plan[key]]
    if governed.partition not in plan["partitions"].split(","):
        wrong.append(f"partition {governed.partition}, previewed {plan['partitions']}")
    wrong += [f"type {name}, previewed {plan['node_types']}"
              for name in sorted({node.type for node in governed.nodes} - set(plan["node_types"]))]
    if wrong:
        yield Harm("an exact preview is not the grant", "; ".join(wrong))


def job_harms(script: Script, stock: Outcome, governed: Outcome) -> Iterator[Harm]:
    def has_less(what: str) -> bool:
        old, new = ([getattr(node, what) for node in each.nodes] for each in (stock, governed))
        as_much_a_node = laid_out_otherwise(script, stock, governed) and min(new) >= max(old)
        return sum(new) < sum(old) and not as_much_a_node

    if has_less("memory_mib"):
        yield Harm("the job has less memory", f"{stock} -> {governed}",
                   CLIENT if governed.warned_of_cap else NOBODY)
    if has_less("gpus"):
        yield Harm("the job has fewer GPUs", f"{stock.gpus} -> {governed.gpus}")
    # Programs count their processes from it. Under srun, the tasks themselves are counted.
    old, new = (each.variables.get("SLURM_NTASKS", "unset") for each in (stock, governed))
    if old != new and script.client != "srun":
        yield Harm("SLURM_NTASKS changes", f"{old} -> {new}")


def has_all(step: StepOutcome, job: Outcome, what: str) -> bool:
    """Whether a step has all the job's "cpus" or "memory_mib" on its nodes."""
    return getattr(step, what) == sum(getattr(node, what)
                                      for node in job.nodes if node.name in step.nodes)


def step_harm(script: Script, line: int, step: Step, stock: Outcome, governed: Outcome,
              types: Types) -> Optional[str]:
    old, new = stock.steps[line], governed.steps[line]

    def has_less(what: str) -> bool:
        """A step that has all of its nodes both times is judged with the job."""
        follows_layout = (laid_out_otherwise(script, stock, governed)
                          and has_all(old, stock, what) and has_all(new, governed, what))
        return getattr(new, what) < getattr(old, what) and not follows_layout

    def cores(step: StepOutcome, job: Outcome) -> float:
        return step.cpus / types[job.nodes[0].type].threads_per_core

    if not new.copies:
        return "a step fails"
    if new.tasks != old.tasks:
        return f"a step runs {'more' if new.tasks > old.tasks else 'fewer'} tasks"
    if step.is_mpirun and sum(governed.slots) < old.tasks <= sum(stock.slots):
        return "mpirun has too few slots"
    if step.is_mpirun and has_less("cpus") and cores(new, governed) < cores(old, stock):
        return "mpirun has fewer CPUs"
    if new.copies < old.copies and not (laid_out_otherwise(script, stock, governed)
                                        and new.copies >= len(governed.nodes)
                                        and old.copies <= len(stock.nodes)):
        return "fewer steps run side by side"
    return "a step has less memory" if has_less("memory_mib") else None


def step_harms(script: Script, stock: Outcome, governed: Outcome, types: Types,
               tally: Counter) -> Iterator[Harm]:
    for line, step in script.render()[1].items():
        if not stock.steps[line].copies:
            tally["steps that fail without the plugin"] += 1
            continue
        tally["steps"] += 1
        if not (kind := step_harm(script, line, step, stock, governed, types)):
            continue
        if governed.warned_of_steps or governed.warned_of_cap and "less memory" in kind:
            announced_by = CLIENT
        else:
            announced_by = PREVIEW if line in governed.previewed_lines else NOBODY
        yield Harm(kind, f"line {line}: {stock.steps[line]} -> {governed.steps[line]}",
                   announced_by)


def harms(script: Script, stock: Outcome, governed: Outcome, types: Types,
          tally: Counter) -> Iterator[Harm]:
    """Of a job that ran without the plugin, announced or not. `tally` counts its steps."""
    if not governed.finished:
        # The rules let the plugin refuse an unusual job, and an srun that would run copies.
        may_refuse = not script.is_ordinary or script.client == "srun"
        told = may_refuse and not governed.accepted and re.search(
            r"error: resplan: ", governed.notice)
        yield Harm("the job does not finish" if governed.accepted else "the job is refused",
                   f"{stock} -> {governed}", REFUSAL if told else NOBODY)
        return
    yield from broken_promises(governed, types)
    yield from job_harms(script, stock, governed)
    yield from step_harms(script, stock, governed, types, tally)
    if script.inner and stock.inner and stock.inner.finished and governed.inner:
        for harm in harms(script.inner, stock.inner, governed.inner, types, tally):
            yield replace(harm, kind=f"{harm.kind}, in a nested job")
