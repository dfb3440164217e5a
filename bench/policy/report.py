# SPDX-License-Identifier: GPL-2.0-or-later
"""The benchmark's two tables, in Markdown: what Slurm did, and what replay said of it."""

from statistics import mean
from typing import Iterator, NamedTuple

from cluster import BUILD

from . import figures, records
from .day import Job
from .figures import Outcome
from .sites import ENFORCED, SITES, STOCK, WAYS, Way, partitions_of, types_in

RECORDS = BUILD / "bench-policy"

Row = list[object]


class Trial(NamedTuple):
    cluster: str
    load_percent: int
    hours: int
    scontrol: str  # the stock cluster, as it shows it
    day: list[Job]
    runs: dict[Way, Outcome]

    def outcome(self, way: Way, partition: str) -> Outcome:
        return {place: ran for place, ran in self.runs[way].items()
                if ran.job.partition == partition}


def slurm_rows(trial: Trial, partition: str) -> Iterator[Row]:
    jobs = [job for job in trial.day if job.partition == partition]
    offered_cpu_hours = sum(job.cpus * job.run_hours for job in jobs)
    site = SITES[trial.cluster]
    has_gpus = any(kind.gpus for kind in types_in(site, partition))
    for way in WAYS:
        if not (outcome := trial.outcome(way, partition)):
            yield [way.name, "", "", "", f"all {len(jobs)}"]
            continue
        waits = figures.wait_hours(outcome)
        idle = figures.stranded(outcome, site.types, trial.hours)
        yield [way.name, f"{mean(waits):.2f}", max(waits),
               f"{figures.finished_cpu_hours(outcome, trial.hours) / offered_cpu_hours:.0%}",
               len(jobs) - len(outcome), idle.cpu_hours,
               f"{idle.gpu_hours_no_memory} + {idle.gpu_hours_no_cpu}" if has_gpus else "",
               f"{figures.bill_change(trial.outcome(STOCK, partition), outcome):+.1%}"]


def replay_rows(trial: Trial, partition: str) -> Iterator[Row]:
    site = SITES[trial.cluster]
    types = types_in(site, partition)
    capacity_cpus = sum(kind.cpus * kind.policy_nodes for kind in types)

    def cells(cpu_hours: float, gpu_hours: float, load: float, load_after: float,
              hours_over: float, bill_change: float) -> Row:
        return [f"{cpu_hours:.0f}", f"{gpu_hours:.0f}" if any(kind.gpus for kind in types) else "",
                f"{load:.1%}", f"{load_after:.1%}", f"{hours_over:.0f}", f"{bill_change:+.1%}"]

    stock, enforced = trial.outcome(STOCK, partition), trial.outcome(ENFORCED, partition)
    idle = figures.stranded(stock, site.types, trial.hours)
    before, after = (figures.cpus_by_hour(stock, sizes, trial.hours) for sizes in (stock, enforced))
    yield ["Slurm", *cells(idle.cpu_hours, idle.gpu_hours_no_memory, mean(before) / capacity_cpus,
                           mean(after) / capacity_cpus, sum(cpus > capacity_cpus for cpus in after),
                           figures.bill_change(stock, enforced)), ""]
    for source, has_options in (("options", True), ("totals", False)):
        folder = RECORDS / f"{trial.cluster}-{trial.load_percent}-{source}"
        records.save(folder, trial.cluster, trial.scontrol, trial.runs[STOCK], has_options)
        # Bills are for all the jobs, and the rest is for the day alone.
        accounts = records.replay(folder)["accounts"]
        bill, = (each for each in accounts if each["account"] == partition)
        answer = records.replay(folder, f"--since={records.moment(0)}",
                                f"--until={records.moment(trial.hours)}")
        said, = (each for each in answer["partitions"] if each["name"] == partition)
        yield [f"replay, {source}", *cells(
            said["stranded_cpu_hours"], said["stranded_gpu_hours"], said["load"],
            said["load_after"], said["hours_over_capacity"],
            bill["billing_hours_change"] / bill["billing_hours"]),
            said["recommendation"].replace("_", " ")]


def print_report(trials: list[Trial]) -> None:
    def print_row(cells: Row) -> None:
        print("|", " | ".join(map(str, cells)), "|")

    for rows, headings in (
            (slurm_rows, ["Way", "Mean wait", "Longest", "Work done", "Refused",
                          "Stranded CPU-hours", "GPU-hours", "Bill"]),
            (replay_rows, ["From", "Stranded CPU-hours", "GPU-hours", "Load", "Enforced",
                           "Hours over capacity", "Bill", "Advice"])):
        print()
        print_row(["Day", *headings])
        print("|---" * (len(headings) + 1) + "|")
        for trial in trials:
            for partition in partitions_of(SITES[trial.cluster]):
                count = sum(job.partition == partition for job in trial.day)
                title = f"{trial.cluster} {partition}, {trial.load_percent}%, {count} jobs"
                for index, row in enumerate(rows(trial, partition)):
                    print_row(["" if index else title, *row])
