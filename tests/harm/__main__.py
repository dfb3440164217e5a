# SPDX-License-Identifier: GPL-2.0-or-later
"""Judges random jobs, or shows one header's two runs side by side. Exits with 1 on any harm."""

import argparse
import random
import sys
from collections import Counter, defaultdict

from .draws import draw_script
from .outcome import Outcome
from .scripts import Script, Step, step_lines
from .twins import LANES, SITES, run_both, start_twins
from .verdict import Harm, harms


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m harm", description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="else a new one")
    parser.add_argument("--only", help="the numbers of some of a seed's jobs, as in 3,17")
    parser.add_argument("--count", type=int, default=120, help="of jobs, shared among the sites")
    parser.add_argument("--site", choices=SITES, help="else all, or puma with --header")
    parser.add_argument("--examples", type=int, default=3, help="to print of each kind of harm")
    parser.add_argument("--show", action="store_true", help="print both runs of each job")
    parser.add_argument("--header", action="append", help="as in --header='-n1 --mem=50G'; repeats")
    parser.add_argument("--step", action="append", help="as in 'srun -n1', or 'srun -n1 &' for 4 "
                        "copies; repeats. Else all that are drawn for the header")
    parser.add_argument("--inside", help="the header of a job that submits this one")
    return parser.parse_args()


def typed_script(header: str, arguments: argparse.Namespace) -> Script:
    steps = [Step(text.rstrip(" &"), 4 if text.endswith("&") else 1)
             for text in arguments.step or []]
    script = Script(header, tuple(steps or step_lines(header)))
    return Script(arguments.inside, inner=script) if arguments.inside else script


def show(script: Script, stock: Outcome, governed: Outcome) -> None:
    print(f"\n[{script.header}]: {stock} -> {governed}\n{governed.notice}".rstrip())
    for name in sorted({*stock.variables, *governed.variables}):
        old, new = (each.variables.get(name, "unset") for each in (stock, governed))
        if old != new and any(word in name for word in ("CPU", "MEM", "TASKS", "PROCS", "_PER_")):
            print(f"  {name}: {old} -> {new}")
    for line, step in script.render()[1].items():
        print(f"  {line:2} {step!s:48} {stock.steps[line]} -> {governed.steps[line]}")
    if script.inner and stock.inner and governed.inner:
        show(script.inner, stock.inner, governed.inner)


def report(found: list[tuple[str, Harm]], examples: int, tally: Counter) -> None:
    kinds = defaultdict(list)
    for job, harm in sorted(found, key=lambda each: len(each[1].header + each[1].outer)):
        kinds[harm.kind + ", in a nested job" * bool(harm.outer)].append((job, harm))
    for kind, cases in sorted(kinds.items()):
        print(f"\n{kind} ({len(cases)})")
        # The shortest example of each job, so that one job does not fill the list.
        shown: dict[str, str] = {}
        for job, harm in cases:
            shown.setdefault(job, f"  {job} {harm}")
        print("\n".join(list(shown.values())[:examples]))
    steps = max(1, tally["steps"])
    unproved = tally["unproved warnings"]
    print(f"\nJudged {tally['jobs']} jobs and {tally['steps']} steps; without the plugin "
          f"{tally['jobs that do not run without the plugin']} more jobs and "
          f"{tally['steps that fail without the plugin']} more steps fail. "
          f"Passed over {tally['jobs with spare CPUs']} that lose CPUs they never asked for.\n"
          f"Warned of {tally['warnings']} steps ({tally['warnings'] / steps:.1%}). "
          f"{unproved} ({unproved / steps:.1%}) did not suffer, "
          f"in jobs that Slurm may place otherwise.\nHarms: {len(found)}.")


def choose_scripts(site: str, arguments: argparse.Namespace) -> dict[int, Script]:
    """By number. The sites take turns, and a seed's job is the same whatever else is run."""
    if arguments.header:
        chosen = site == (arguments.site or "puma")
        return dict(enumerate(typed_script(each, arguments) for each in arguments.header if chosen))
    numbers = map(int, arguments.only.split(",")) if arguments.only else range(arguments.count)
    return {number: draw_script(random.Random(f"{arguments.seed} {number}")) for number in numbers
            if list(SITES)[number % len(SITES)] == site and arguments.site in (None, site)}


def main() -> int:
    arguments = read_arguments()
    if not arguments.header:
        print(f"Seed {arguments.seed}.", flush=True)
    found: list[tuple[str, Harm]] = []
    tally: Counter = Counter()
    harmed = []
    for site in SITES:
        if not (scripts := choose_scripts(site, arguments)):
            continue
        with start_twins(site, min(LANES, len(scripts))) as twins:
            print(f"{site}, on Slurm {'%d.%02d.%d' % twins.stock.release}", flush=True)
            for number, pair in zip(scripts, run_both(twins, list(scripts.values()))):
                if arguments.header or arguments.show:
                    show(scripts[number], *pair)
                if new := list(harms(scripts[number], *pair, tally)):
                    harmed.append(number)
                    found += [(f"{number:3} {site}", harm) for harm in new]
    report(found, arguments.examples, tally)
    if harmed and not arguments.header:
        print(f"To run those jobs again: --seed={arguments.seed} "
              f"--only={','.join(map(str, sorted(harmed)))}")
    return 1 if found or not tally["jobs"] else 0


if __name__ == "__main__":
    sys.exit(main())
