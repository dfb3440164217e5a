# SPDX-License-Identifier: GPL-2.0-or-later
"""Running jobs until enough have been judged, and saying what was found."""

import re
import textwrap
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Iterator

from .outcome import Outcome
from .scripts import Script
from .twins import Twins, outgrows_lane, run_pair
from .verdict import CLIENT, NOBODY, PREVIEW, REFUSAL, Harm, harms


@dataclass(frozen=True)
class Judged:
    number: int
    script: Script
    stock: Outcome
    governed: Outcome
    harms: list[Harm]

    def announced_by(self, whom: str) -> list[Harm]:
        return [harm for harm in self.harms if harm.announced_by == whom]

    @property
    def warned_needlessly(self) -> bool:
        return self.governed.warned_of_steps and not self.harms


@dataclass
class Findings:
    jobs: list[Judged] = field(default_factory=list)
    passed_over: Counter = field(default_factory=Counter)  # by reason
    tally: Counter = field(default_factory=Counter)

    def harmed(self, announced_by: str) -> list[Judged]:
        return sorted((job for job in self.jobs if job.announced_by(announced_by)),
                      key=lambda job: job.number)


def why_not_run(stock: Outcome) -> str:
    if stock.accepted:
        return f"without the plugin it {'does not finish' if stock.nodes else 'never starts'}"
    errors = re.findall(r"(?:error|fatal): (?:.*: )?(.*)", stock.notice) or ["nothing"]
    said = re.sub(r"\d+", "N", errors[-1])
    return f"without the plugin Slurm says: {said}"


def judge(twins: Twins, scripts: Iterator[tuple[int, Script]], count: int,
          findings: Findings) -> None:
    """Judges the first `count` scripts that run without the plugin, or as many as there are."""
    lock = threading.Lock()

    def judge_one() -> None:
        while True:
            with lock:
                number, script = next(scripts, (0, None))
            if not script:
                return
            stock, governed = run_pair(twins, script)
            if governed and not outgrows_lane(twins, script, governed):
                break
            with lock:
                findings.passed_over["with the plugin it needs more nodes than a lane has"
                                     if governed else why_not_run(stock)] += 1
        with lock:
            found = list(harms(script, stock, governed, twins.governed.types, findings.tally))
            findings.jobs.append(Judged(number, script, stock, governed, found))

    pool = ThreadPoolExecutor(twins.workers)
    try:
        for future in [pool.submit(judge_one) for _ in range(count)]:
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)
    twins.governed.check_daemons()


def both_runs(script: Script, stock: Outcome, governed: Outcome) -> str:
    text, steps = script.render()
    lines = [f"{number:2} | {line}" for number, line in enumerate(text.splitlines(), 1)]
    for title, outcome in (("Without the plugin", stock), ("With the plugin", governed)):
        lines.append(f"{title}: {outcome}; slots {outcome.slots} in {outcome.partition or '-'}")
        lines += [f"  {line}" for line in outcome.notice.splitlines()]
        lines += [f"  line {line}: {outcome.steps[line]}" for line in steps if outcome.nodes]
    lines += [f"The preview warns at line {line}." for line in sorted(governed.previewed_lines)]
    if script.inner and stock.inner and governed.inner:
        inner = both_runs(script.inner, stock.inner, governed.inner)
        lines += ["The nested job:", textwrap.indent(inner, "    ")]
    return "\n".join(lines)


def show(job: Judged) -> None:
    print(f"\nJob {job.number}")
    for harm in job.harms:
        told = "HARM" if harm.announced_by == NOBODY else f"Announced by the {harm.announced_by}"
        print(f"  {told}: {harm.kind}: {harm.detail}")
    print(textwrap.indent(both_runs(job.script, job.stock, job.governed), "    "))


def report(findings: Findings) -> None:
    def say(title: str, jobs: list[Judged], whom: str = "") -> None:
        print(f"{title}: {len(jobs)}.")
        kinds: dict[str, list[int]] = {}
        for job in jobs:
            for kind in {harm.kind for harm in job.announced_by(whom)}:
                kinds.setdefault(kind, []).append(job.number)
        for kind, numbers in sorted(kinds.items()):
            print(f"  {len(numbers):4} {kind}: {','.join(map(str, numbers))}")

    tally = findings.tally
    print(f"\nJudged {len(findings.jobs)} jobs and {tally['steps']} steps; "
          f"{tally['steps that fail without the plugin']} more steps fail without the plugin.")
    print(f"Jobs passed over: {sum(findings.passed_over.values())}.")
    for reason, times in findings.passed_over.most_common():
        print(f"  {times:4} {reason}")
    say("Jobs refused with a reason, as the rules allow", findings.harmed(REFUSAL), REFUSAL)
    say("Jobs harmed and warned by sbatch, srun or salloc", findings.harmed(CLIENT), CLIENT)
    say("Jobs harmed and warned only by the preview", findings.harmed(PREVIEW), PREVIEW)
    say("Jobs warned of their steps by sbatch, srun or salloc, and not harmed",
        [job for job in findings.jobs if job.warned_needlessly])
    say("Jobs with unannounced harm", findings.harmed(NOBODY), NOBODY)
