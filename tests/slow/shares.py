# SPDX-License-Identifier: GPL-2.0-or-later
"""Measures the split between two groups on real Slurm, and fails if a promise is broken.

Each scenario has a cluster of its own, and all run at once. Biology fills the cluster alone; then
physics comes back, and both keep jobs waiting. The figures come from sacct's start and end times.
"""

import argparse
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from typing import Callable, Iterator, NamedTuple, Optional

from cluster import BUILD, Cluster
from cluster.shares import BIOLOGIST, IN_BOTH, PHYSICIST, shares_cluster, two_groups_policy

CPUS = 160
PHYSICS_CPUS = 96
PHYSICS_PERCENT = 60
TOLERANCE_POINTS = 5
LEVELS = ["urgent", "regular", "background"]
JOB_SECONDS = 300  # on average
ALONE_SECONDS = 120
PLENTY = 1000


class Array(NamedTuple):
    account: str
    user: str
    level: str
    cpus: int
    count: int


# Lower levels come first and from other users, so only the level can put the later ones ahead.
MIXED = [
    Array("biology", BIOLOGIST, "background", 8, PLENTY),
    Array("biology", IN_BOTH, "regular", 8, 8),
    Array("physics", PHYSICIST, "background", 8, PLENTY),
    Array("physics", IN_BOTH, "regular", 8, 8),
    Array("physics", PHYSICIST, "urgent", 8, 8),
]
# Narrower jobs are also the ones that backfill favours.
FLOOD = [
    Array("biology", BIOLOGIST, "urgent", 4, PLENTY),
    Array("biology", IN_BOTH, "urgent", 4, PLENTY),
    Array("physics", PHYSICIST, "background", 8, PLENTY),
]


@dataclass(frozen=True)
class Job:
    account: str
    level: str
    cpus: int
    state: str
    submit: int
    start: Optional[int]
    end: Optional[int]


@dataclass(frozen=True)
class Run:
    jobs: list[Job]
    back: int  # when the jobs of physics were all in the queue
    end: int

    def held(self, account: str, moment: int) -> int:
        return sum(job.cpus for job in self.jobs if job.account == account
                   and job.start and job.start <= moment < (job.end or moment + 1))

    def saturated(self, account: str) -> list[int]:
        """CPUs held at each second, once the jobs from before the return have ended."""
        return [self.held(account, at) for at in range(self.back + JOB_SECONDS, self.end)]

    def physics_percent(self) -> float:
        physics = sum(self.saturated("physics"))
        return 100 * physics / (physics + sum(self.saturated("biology")))

    def reclaimed(self) -> Optional[int]:
        return next((at for at in range(self.back, self.end)
                     if self.held("physics", at) >= PHYSICS_CPUS), None)

    def starts_before_reclaim(self) -> int:
        return sum(self.back < (job.start or 0) < (self.reclaimed() or self.end)
                   for job in self.jobs if job.account == "biology")

    def overtakings(self, by_higher: bool) -> int:
        """Pairs in one group where a job started while one of another level was left waiting."""
        started = [job for job in self.jobs if (job.start or 0) > self.back]
        return sum(
            first.account == other.account and first.level != other.level
            and (LEVELS.index(first.level) < LEVELS.index(other.level)) == by_higher
            and other.submit < (first.start or 0) < (other.start or self.end)
            for first in started for other in self.jobs)


Checks = Iterator[tuple[str, bool]]


def lends_and_kills_nothing(run: Run) -> Checks:
    yield "biology alone holds every CPU", run.held("biology", run.back - JOB_SECONDS // 5) == CPUS
    yield "physics gets its share back", run.reclaimed() is not None
    yield "no job is killed or requeued", all(
        job.state in ("PENDING", "RUNNING", "COMPLETED") for job in run.jobs)


def splits(run: Run) -> Checks:
    yield from lends_and_kills_nothing(run)
    yield (f"the split is within {TOLERANCE_POINTS} points",
           abs(run.physics_percent() - PHYSICS_PERCENT) <= TOLERANCE_POINTS)


def orders(run: Run) -> Checks:
    yield "biology starts nothing until physics has its share", run.starts_before_reclaim() == 0
    yield "higher levels overtake lower ones", run.overtakings(by_higher=True) > 0
    yield "no lower level overtakes a higher one", run.overtakings(by_higher=False) == 0


def starves(run: Run) -> Checks:
    yield "the flood takes the share of physics", run.physics_percent() < PHYSICS_PERCENT / 2


def let_levels_outweigh_groups(cluster: Cluster) -> None:
    weights = {"PriorityWeightFairshare": 10000, "PriorityWeightQOS": 10000}
    cluster.extra_conf = [line for line in cluster.extra_conf if line.split("=")[0] not in weights]
    cluster.extra_conf += [f"{key}={value}" for key, value in weights.items()]


class Scenario(NamedTuple):
    half_life_minutes: int
    arrays: list[Array]
    checks: list[Callable[[Run], Checks]]
    spoil: Optional[Callable[[Cluster], None]] = None


SCENARIOS = {
    "mixed": Scenario(1, MIXED, [splits, orders]),
    "flood": Scenario(1, FLOOD, [splits]),
    # A half-life above the jobs' length swings too slowly for a mean over so short a time.
    "long-memory": Scenario(10, MIXED, [lends_and_kills_nothing, orders]),
    # Shows that the flood is one that wrong weights would let through.
    "control": Scenario(1, FLOOD, [starves], let_levels_outweigh_groups),
}


def submit(cluster: Cluster, array: Array, seconds: str) -> None:
    cluster.submit(f"--account={array.account} --qos={array.level} -n1 -c{array.cpus} --time=8 "
                   f"--array=1-{array.count} --output=/dev/null",
                   f"task=$SLURM_ARRAY_TASK_ID; exec sleep $(({seconds}))", array.user)


def read_jobs(cluster: Cluster) -> list[Job]:
    rows = cluster.run("sacct --allusers --allocations --duplicates --noheader --parsable2 "
                       "--starttime=now-1days -o Account,QOS,AllocCPUS,State,Submit,Start,End",
                       env={"SLURM_TIME_FORMAT": "%s"}, check=True).stdout.splitlines()
    return [Job(account, level, int(cpus), state, int(submitted),
                int(start) if start.isdigit() else None, int(end) if end.isdigit() else None)
            for account, level, cpus, state, submitted, start, end in
            (row.split("|") for row in rows)]


def play(scenario: Scenario, minutes: int) -> Run:
    policy = two_groups_policy().replace("half_life_minutes: 10",
                                         f"half_life_minutes: {scenario.half_life_minutes}")
    varied = f"{JOB_SECONDS - 60} + task * 47 % 121"
    with shares_cluster(policy, after=scenario.spoil) as cluster:
        # The first jobs end one by one after the return, as on a cluster that has long been busy.
        first = scenario.arrays[0]._replace(count=CPUS // scenario.arrays[0].cpus)
        submit(cluster, first, f"{ALONE_SECONDS} + task * {JOB_SECONDS} / {first.count}")
        for account, seconds in (("biology", ALONE_SECONDS),
                                 ("physics", JOB_SECONDS + 60 * minutes)):
            for array in scenario.arrays:
                if array.account == account:
                    submit(cluster, array, varied)
            back = int(time.time())
            time.sleep(seconds)
        end = int(time.time())
        time.sleep(15)  # for slurmdbd to hear of the last starts
        cluster.check_daemons()
        return Run(read_jobs(cluster), back, end)


def report(name: str, run: Run) -> bool:
    physics, reclaimed = run.saturated("physics"), run.reclaimed()
    busy = 100 * (sum(physics) + sum(run.saturated("biology"))) / (CPUS * len(physics))
    print(f"{name}: physics {run.physics_percent():.1f}% of the CPU time, and "
          f"{100 * min(physics) // CPUS}% to {100 * max(physics) // CPUS}% of the CPUs at a time; "
          f"{busy:.0f}% busy\n  share back "
          + (f"after {reclaimed - run.back} s" if reclaimed else "never")
          + f"; biology started {run.starts_before_reclaim()} jobs meanwhile")
    results = [result for checks in SCENARIOS[name].checks for result in checks(run)]
    for promise, kept in results:
        print(f"  {'ok    ' if kept else 'FAILED'} {promise}")
    return all(kept for _, kept in results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=int, help="how long to measure under saturation")
    minutes = parser.parse_args().minutes
    if minutes < 1:
        parser.error("measure for at least 1 minute")
    print(f"This takes about {minutes + 8} minutes.", flush=True)
    with ThreadPoolExecutor(len(SCENARIOS)) as pool:
        runs = dict(zip(SCENARIOS, pool.map(lambda each: play(each, minutes), SCENARIOS.values())))
    record = BUILD / "shares-jobs.json"
    record.write_text(json.dumps({name: asdict(run) for name, run in runs.items()}))
    kept = [report(name, run) for name, run in runs.items()]
    print(f"The jobs are listed in {record}.")
    return 0 if all(kept) else 1


if __name__ == "__main__":
    sys.exit(main())
