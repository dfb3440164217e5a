# SPDX-License-Identifier: GPL-2.0-or-later
"""The arithmetic on what Slurm granted in one partition. None of it comes from resplan."""

from collections import defaultdict
from typing import Mapping, NamedTuple

from cluster import NodeGrant, NodeType

from .sites import RATIO_MIB
from .ticks import Ran

Outcome = Mapping[int, Ran]  # by place in the day


class Stranded(NamedTuple):
    cpu_hours: int  # idle, and beyond what the node's free memory serves at the ratio
    gpu_hours_no_memory: int  # idle, on a node whose idle CPUs are all stranded
    gpu_hours_no_cpu: int  # idle, on a node with no idle CPU


def stranded(outcome: Outcome, types: Mapping[str, NodeType], hours: int) -> Stranded:
    held: dict[tuple[str, int], list[NodeGrant]] = defaultdict(list)
    for ran in outcome.values():
        for node in ran.nodes:
            for hour in range(ran.start_hour, min(ran.end_hour, hours)):
                held[node.name, hour].append(node)
    cpu_hours = no_memory = no_cpu = 0
    for grants in held.values():
        kind = types[grants[0].type]
        idle_cpus = kind.cpus - sum(grant.cpus for grant in grants)
        idle_gpus = kind.gpus - sum(grant.gpus for grant in grants)
        served_cpus = (kind.memory_mib - sum(grant.memory_mib for grant in grants)) // RATIO_MIB
        cpu_hours += max(0, idle_cpus - served_cpus)
        if idle_cpus == 0:
            no_cpu += idle_gpus
        elif served_cpus == 0:
            no_memory += idle_gpus
    return Stranded(cpu_hours, no_memory, no_cpu)


def wait_hours(outcome: Outcome) -> list[int]:
    return [ran.start_hour - ran.job.arrival_hour for ran in outcome.values()]


def finished_cpu_hours(outcome: Outcome, hours: int) -> int:
    """As typed, since the CPUs that a policy adds do no work."""
    return sum(ran.job.cpus * ran.job.run_hours for ran in outcome.values()
               if ran.end_hour <= hours)


def bill_change(stock: Outcome, other: Outcome) -> float:
    """A fraction of the stock bill, over the jobs that ran both ways: a refusal saves nothing."""
    before, after = (sum(outcome[place].billing * outcome[place].job.run_hours
                         for place in stock.keys() & other.keys()) for outcome in (stock, other))
    return after / before - 1


def cpus_by_hour(stock: Outcome, sizes: Outcome, hours: int) -> list[int]:
    """What stock Slurm's running jobs would hold, if each had the CPUs that it got in `sizes`."""
    return [sum(sizes.get(place, ran).cpus for place, ran in stock.items()
                if ran.start_hour <= hour < ran.end_hour) for hour in range(hours)]
