# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the same day of jobs on real Slurm four ways, and holds `resplan replay` against the runs.

It has no target: it exits 0 whichever way the figures fall. See docs/enforce-or-bill.md.
"""

import argparse
import sys
from multiprocessing.pool import ThreadPool
from pathlib import Path
from random import Random, randrange

from cluster import ClusterError
from harm import real

from .day import draw_day
from .records import SCONTROL_COMMANDS
from .report import RECORDS, Trial, print_report
from .sites import POLICIES, STOCK, WAYS, WEIGHTS, Way, make_cluster
from .ticks import Ran, run_day

LOADS_PERCENT = (60, 90)


def run_trial(name: str, load_percent: int, requests: list[real.Job], hours: int,
              seed: str) -> Trial:
    with make_cluster(name, STOCK) as stock:
        day = draw_day(stock, requests, hours, load_percent,
                       Random(f"{seed} {name} {load_percent}"))
        scontrol = "".join(map(stock.output, SCONTROL_COMMANDS))
    print(f"{name} at {load_percent}%: {len(day)} jobs", file=sys.stderr)

    def run(way: Way) -> dict[int, Ran]:
        with make_cluster(name, way) as cluster:
            return run_day(cluster, day)

    # A run mostly waits for backfill, which makes one pass a second at most.
    with ThreadPool(len(WAYS)) as pool:
        runs = dict(zip(WAYS, pool.map(run, WAYS)))
    return Trial(name, load_percent, hours, scontrol, day, runs)


def moved_jobs(trial: Trial) -> int:
    """Billing weights move no job in a queue that goes by arrival, so any that moved is noise."""
    stock, again = ({place: (ran.start_hour, ran.nodes) for place, ran in trial.runs[way].items()}
                    for way in (STOCK, WEIGHTS))
    return sum(stock.get(place) != again.get(place) for place in range(len(trial.day)))


def main() -> int:
    parser = argparse.ArgumentParser(prog="make bench-policy", description=__doc__)
    parser.add_argument("--jobs", type=Path, required=True, help="one JSON request a line")
    parser.add_argument("--seed", default=str(randrange(10**6)))
    parser.add_argument("--hours", type=int, default=24, choices=range(1, 169), metavar="1..168")
    args = parser.parse_args()
    try:
        requests = list(real.read_jobs(args.jobs).values())
        print(f"Seed {args.seed}, {args.hours} hours", flush=True)
        trials = [run_trial(name, load_percent, requests, args.hours, args.seed)
                  for name in POLICIES for load_percent in LOADS_PERCENT]
        print_report(trials)
    except (real.BadFile, ClusterError, OSError, UnicodeError) as error:
        sys.exit(f"bench-policy: {error}")
    print(f"\nOf {sum(len(trial.day) for trial in trials)} jobs, {sum(map(moved_jobs, trials))} "
          "had another start or other nodes with billing weights than on stock Slurm.\n"
          f"What replay read is in {RECORDS}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
