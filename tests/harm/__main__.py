# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs real jobs, random ones or typed ones without the plugin and with it, and compares.
Exits with 1 on any harm that was not announced."""

import argparse
import itertools
import sys
from collections import Counter
from pathlib import Path
from random import Random, randrange
from typing import Iterator, Optional, Sequence, Union

from cluster import SHIPPED_POLICY
from cluster.nodes import read_site

from . import real
from .draws import draw_script
from .judge import Findings, judge, report, show
from .scripts import Script, Step, step_lines
from .twins import LANE_NODES, LANES, QUICK_TRACKING, SITES, start_twins
from .verdict import NOBODY


def numbers(text: str) -> list[int]:
    return [int(each) for each in text.split(",")]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m harm", description=__doc__)
    parser.add_argument("--jobs", type=Path, help="a file of real jobs; else they are random")
    parser.add_argument("--policy", type=Path, default=SHIPPED_POLICY, help="for --jobs")
    parser.add_argument("--cluster", help="of that policy; else its default")
    parser.add_argument("--seed", type=int, default=randrange(10**6), help="else a new one")
    parser.add_argument("--only", type=numbers,
                        help="some lines of --jobs, or some of a seed's jobs, as in 3,17")
    parser.add_argument("--count", type=int, default=120, help="of jobs that run")
    parser.add_argument("--lanes", type=int, default=LANES, help="jobs at a time on each cluster")
    parser.add_argument("--site", choices=SITES, help="else all, or puma with --header")
    parser.add_argument("--show", action="store_true", help="print both runs of each job")
    parser.add_argument("--header", action="append", help="as in --header='-n1 --mem=50G'; repeats")
    parser.add_argument("--step", action="append", help="as in 'srun -n1', or 'srun -n1 &' for 4 "
                        "copies; repeats. Else all that are drawn for the header")
    parser.add_argument("--inside", help="the header of a job that submits this one")
    return parser


def run(source: Union[str, Path], scripts: Iterator[tuple[int, Script]], count: int,
        arguments: argparse.Namespace, findings: Findings) -> None:
    lanes = max(1, min(arguments.lanes, count // 4))
    with start_twins(source, lanes, arguments.cluster, QUICK_TRACKING) as twins:
        print(f"{twins.stock.name}, on Slurm {'%d.%02d.%d' % twins.stock.release}", flush=True)
        judge(twins, scripts, count, findings)


def judge_typed(arguments: argparse.Namespace, findings: Findings) -> None:
    steps = [Step(text.rstrip(" &"), 4 if text.endswith("&") else 1)
             for text in arguments.step or []]
    scripts = [Script(header, tuple(steps or step_lines(header))) for header in arguments.header]
    if arguments.inside:
        scripts = [Script(arguments.inside, inner=script) for script in scripts]
    run(arguments.site or "puma", enumerate(scripts), len(scripts), arguments, findings)


def judge_random(arguments: argparse.Namespace, findings: Findings) -> None:
    """The sites take turns, and a seed's job is the same whatever else is run."""
    for turn, site in enumerate(SITES):
        if arguments.only:
            chosen = [number for number in arguments.only if number % len(SITES) == turn]
            order, count = iter(chosen), len(chosen)
        else:
            order = itertools.count(turn, len(SITES))
            count = len(range(turn, arguments.count, len(SITES)))
        if count and arguments.site in (None, site):
            types = read_site(SITES[site].read_text(), None).types.values()
            has_threads = any(kind.threads_per_core > 1 for kind in types)
            run(site, ((number, draw_script(Random(f"{arguments.seed} {number}"), has_threads))
                       for number in order), count, arguments, findings)


def judge_real(arguments: argparse.Namespace, findings: Findings) -> None:
    jobs = real.read_jobs(arguments.jobs)
    if missing := set(arguments.only or []) - set(jobs):
        raise real.BadFile(f"{arguments.jobs} has no line {min(missing)}")
    try:
        site = read_site(arguments.policy.read_text(), arguments.cluster)
    except KeyError as error:
        raise real.BadFile(f"{arguments.policy} has no {error}") from None
    lines = arguments.only or real.draw_lines(jobs, site, Random(arguments.seed))
    run(arguments.policy, ((line, real.make_script(jobs[line], site)) for line in lines),
        len(arguments.only) if arguments.only else min(arguments.count, len(jobs)), arguments,
        findings)
    ran = [jobs[job.number] for job in findings.jobs]
    for kind, times in Counter(real.kind_of(job, site) for job in ran).most_common():
        print(f"  {times:4} {kind}")
    print(f"Scaled down to {LANE_NODES} nodes: {sum(real.scale_of(job) < 1 for job in ran)}.")


def main(argv: Optional[Sequence[str]] = None) -> int:
    parser = make_parser()
    arguments = parser.parse_args(argv)
    findings = Findings()
    if arguments.header:
        judge_typed(arguments, findings)
    else:
        print(f"Seed {arguments.seed}.", flush=True)
        try:
            (judge_real if arguments.jobs else judge_random)(arguments, findings)
        except (real.BadFile, FileNotFoundError) as error:
            parser.exit(2, f"{error}\n")
    harmed = findings.harmed(NOBODY)
    for job in sorted(findings.jobs, key=lambda job: job.number):
        if arguments.header or arguments.only or arguments.show or job.announced_by(NOBODY):
            show(job)
    report(findings)
    if harmed and not arguments.header:
        seed = "" if arguments.jobs else f"SEED={arguments.seed} "
        print(f"To run those jobs again: {seed}ONLY={','.join(str(job.number) for job in harmed)}")
    return 1 if harmed or not findings.jobs else 0


if __name__ == "__main__":
    sys.exit(main())
