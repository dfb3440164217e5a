# SPDX-License-Identifier: GPL-2.0-or-later
"""A day of jobs for one cluster, drawn from a file of requests that tests/harm/real.py reads.

The file has no times, so each job's hour of arrival, run time and time limit are drawn too. Stock
Slurm says how many CPUs a request takes, so that the plugin has no say in the load.
"""

import math
import re
from random import Random
from typing import Iterator, NamedTuple

from cluster import Cluster
from cluster.jobs import expand_hosts
from harm import real

from .sites import SITES, partitions_of, types_in

RUN_HOURS_WEIGHTS = {1: 30, 2: 25, 3: 15, 4: 12, 6: 8, 8: 6, 12: 4}
LIMIT_FACTOR_MAX = 3
# On so few nodes, one wider job would decide the day by itself.
CPUS_MAX, GPUS_MAX = 128, 8


class Job(NamedTuple):
    options: str
    partition: str
    cpus: int  # as typed
    arrival_hour: int
    run_hours: int
    limit_hours: int


def gpus_of(header: str, nodes: int) -> int:
    """As typed. This only sets the load; what is reported comes from Slurm."""
    options = real.as_options(header.split())
    tasks = real.own_figures(options)["--ntasks"]
    for name, times in (("--gpus", 1), ("--gpus-per-task", tasks), ("--gpus-per-node", nodes),
                        ("--gres", nodes)):
        if name in options:
            return times * int((re.findall(r"[:=](\d+)", f"={options[name]}") or [1])[0])
    return 0


def draw_jobs(stock: Cluster, headers: list[str], hours: int,
              draw: Random) -> Iterator[tuple[Job, int]]:
    """Each job that stock Slurm accepts, with its GPUs, until all have been tried."""
    for header in draw.sample(headers, len(headers)):
        answer = stock.sbatch(f"--test-only {header}").stderr
        if not (found := re.search(r"using (\d+) processors on nodes (\S+) in partition (\S+)",
                                   answer)):
            continue
        cpus, gpus = int(found[1]), gpus_of(header, len(expand_hosts(found[2])))
        if cpus <= CPUS_MAX and gpus <= GPUS_MAX:
            run_hours, = draw.choices([*RUN_HOURS_WEIGHTS], [*RUN_HOURS_WEIGHTS.values()])
            limit_hours = math.ceil(run_hours * draw.uniform(1, LIMIT_FACTOR_MAX))
            yield Job(header, found[3], cpus, draw.randrange(hours), run_hours, limit_hours), gpus


def draw_day(stock: Cluster, requests: list[real.Job], hours: int, load_percent: int,
             draw: Random) -> list[Job]:
    """Fills each partition until its CPU-hours or its GPU-hours reach that share of the day's."""
    site = SITES[stock.name]
    scripts = [real.make_script(request, site) for request in requests]
    headers = [script.header for script in scripts if script.client == "sbatch"]
    day = []
    for partition in partitions_of(site):
        types = types_in(site, partition)
        own = [header for header in headers if partition == real.as_options(header.split()).get(
            "--partition", site.default_partition)]
        full_hours = hours * load_percent / 100
        cpu_hours_left = full_hours * sum(kind.cpus * kind.policy_nodes for kind in types)
        gpu_hours_left = full_hours * (sum(kind.gpus * kind.policy_nodes for kind in types)
                                       or math.inf)
        for job, gpus in draw_jobs(stock, own, hours, draw):
            day.append(job)
            cpu_hours_left -= job.cpus * job.run_hours
            gpu_hours_left -= gpus * job.run_hours
            if min(cpu_hours_left, gpu_hours_left) <= 0:
                break
        else:
            raise real.BadFile(f"too few sbatch requests fit partition {partition} of the "
                               f"{site.name} cluster to fill its day; name a larger file")
    draw.shuffle(day)
    return sorted(day, key=lambda job: job.arrival_hour)
