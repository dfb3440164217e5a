# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs a day on real Slurm, an hour a tick.

A job sleeps on its nodes until the driver cancels it. At each tick the partitions are down while
jobs end and arrive, so the scheduler sees the whole hour's changes at once. Time limits are in real
hours, and each running job's end is moved up to what is left of its limit, so backfill plans as it
would on the day. The tick is over when a whole pass of backfill has started nothing. No result
depends on how long any of this takes.
"""

import os
import re
import time
from typing import NamedTuple

from cluster import Cluster, ClusterError, NodeGrant
from cluster.jobs import read_nodes

from .day import Job
from .sites import SITES, partitions_of

HOUR_SECONDS = 3600
# Half an hour keeps the ends of running jobs clear of those that backfill is weighing. A tie would
# be settled by the seconds that the driver happened to take.
MARGIN_SECONDS = HOUR_SECONDS // 2
WHOLE_PASS = re.compile(r": beginning\n.*(completed testing|no jobs to backfill)", re.DOTALL)


class Ran(NamedTuple):
    job: Job
    start_hour: int
    nodes: list[NodeGrant]
    billing: int
    asked_tres: str

    @property
    def end_hour(self) -> int:
        return self.start_hour + self.job.run_hours

    @property
    def cpus(self) -> int:
        return sum(node.cpus for node in self.nodes)


def tres_of(record: str) -> str:
    """What was asked while a job is pending, and what it holds once it runs."""
    return [tres for tres in re.findall(r" (?:Req|Alloc)?TRES=(\S*)", record) if "=" in tres][-1]


class Driver:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.partitions = partitions_of(SITES[cluster.name])
        self.waiting: dict[int, int] = {}  # the place in the day, by job id
        self.running: dict[int, Ran] = {}

    def scontrol(self, commands: list[str]) -> str:
        result = self.cluster.run("scontrol --details", input="\n".join([*commands, ""]))
        if result.returncode != 0 or result.stderr:
            raise ClusterError(f"scontrol failed: {result.stderr}")
        return result.stdout

    def show(self, job_ids: list[int]) -> dict[int, str]:
        text = self.scontrol([f"show job {job_id}" for job_id in job_ids])
        return {int(found[1]): found[0]
                for found in re.finditer(r"\bJobId=(\d+) .*?\n\n", text, re.DOTALL)}

    def set_partitions(self, state: str) -> None:
        self.scontrol([f"update PartitionName={name} State={state}" for name in self.partitions])

    def end_jobs(self, hour: int) -> None:
        if over := [job_id for job_id, ran in self.running.items() if ran.end_hour <= hour]:
            self.cluster.output(["scancel", *map(str, over)])
            self.cluster.wait(over)
        for job_id in over:
            del self.running[job_id]

    def move_limits(self, hour: int) -> None:
        now = time.time() + MARGIN_SECONDS
        ends = {job_id: now + (ran.start_hour + ran.job.limit_hours - hour) * HOUR_SECONDS
                for job_id, ran in self.running.items()}
        self.scontrol([time.strftime(f"update JobId={job_id} EndTime=%FT%T", time.localtime(end))
                       for job_id, end in ends.items()])

    def await_pass(self) -> None:
        """Returns once a pass of backfill that began after this call has ended."""
        with (self.cluster.dir / "log" / "slurmctld.log").open(errors="replace") as log:
            log.seek(0, os.SEEK_END)
            self.set_partitions("UP")  # Backfill makes no pass unless something was updated.
            logged = ""

            def has_passed() -> bool:
                nonlocal logged
                logged += log.read()
                return bool(WHOLE_PASS.search(logged))

            self.cluster.wait_until(has_passed, "a pass of backfill")

    def settle(self) -> list[int]:
        """Lets the scheduler start all that it will, and returns those jobs."""
        self.set_partitions("UP")
        pending = set(self.waiting)
        while pending:
            self.await_pass()
            queue = self.cluster.queue()
            before, pending = pending, {job for job in pending if queue.get(job) == "PENDING"}
            if pending == before:
                break
        self.set_partitions("DOWN")
        started = sorted(set(self.waiting) - pending)
        if lost := [job for job in [*self.running, *started] if queue.get(job) != "RUNNING"]:
            raise ClusterError(f"jobs {lost} ended before their time")
        return started


def run_day(cluster: Cluster, day: list[Job]) -> dict[int, Ran]:
    """By place in the day. A job that is missing was refused, or pended on an empty cluster."""
    driver = Driver(cluster)
    driver.set_partitions("DOWN")
    asked_tres: dict[int, str] = {}
    outcome = {}
    hour = 0
    while hour <= day[-1].arrival_hour or (driver.waiting and driver.running):
        driver.end_jobs(hour)
        for place, job in enumerate(day):
            if job.arrival_hour == hour:
                result = cluster.sbatch(f"{job.options} --time={job.limit_hours}:00:00 "
                                        f"--no-requeue --output={os.devnull}", "exec sleep 1d")
                if result.returncode == 0:
                    driver.waiting[int(result.stdout)] = place
        if driver.waiting:
            arrived = driver.show([job_id for job_id in driver.waiting if job_id not in asked_tres])
            asked_tres.update({job_id: tres_of(record) for job_id, record in arrived.items()})
            driver.move_limits(hour)
            for job_id, record in driver.show(driver.settle()).items():
                place = driver.waiting.pop(job_id)
                tres = dict(entry.split("=") for entry in tres_of(record).split(","))
                outcome[place] = driver.running[job_id] = Ran(
                    day[place], hour, read_nodes(cluster, record, {}), int(tres["billing"]),
                    asked_tres[job_id])
        hour += 1
    # A drained node would pass for an effect of the policy.
    if reasons := cluster.output("sinfo --noheader --list-reasons"):
        raise ClusterError(f"nodes went out of service:\n{reasons}")
    return outcome
