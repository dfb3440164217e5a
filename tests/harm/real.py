# SPDX-License-Identifier: GPL-2.0-or-later
"""Scripts from a file of real jobs, which has one JSON object a line:

    client   sbatch, srun or salloc
    options  its options, each one word in long form
    steps    its launch lines: `launcher`, `options` (--np=4 for -np 4) and perhaps `background`
    exports  NAME=VALUE for each variable that it sets

What the file does not say is filled in, and what a lane cannot hold is scaled down:
- A job with GPUs names a partition that has some. Any other goes to the default partition.
- A job of more nodes than a lane gets those of a lane. Its counts of tasks and GPUs, and those of
  its steps, shrink in proportion.
- A step's figure that is written ? comes from a variable, which holds the job's own figure. If the
  job has none, the option is left out.
- A line runs once however often it repeats, up to MOST_STEPS lines. One in the background runs
  beside copies of itself. salloc with no launch line runs a bare srun.
"""

import json
import math
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any, Iterator

from cluster.nodes import Site

from .scripts import Script, Step
from .twins import LANE_NODES

MOST_STEPS = 6
MOST_COPIES = 4
TOTALS = ("--nodes", "--ntasks", "--np", "--gpus")
# Of a draw, while each kind lasts.
SHARES = {"above the ratio, with launch lines": 60, "above the ratio, with none": 12,
          "interactive": 12, "within the ratio, with launch lines": 12,
          "within the ratio, with none": 4}
# The words go into a shell script, so they hold nothing but figures, names and Slurm's variables.
VARIABLE = r"\$SLURM_\w+|\$\{SLURM_\w+(:-\d+)?\}"
PLAIN_WORD = re.compile(rf"([\w=:,.+*?/-]|{VARIABLE}|\$\(\(([\w+*/-]|{VARIABLE})+\)\))+")

Job = dict[str, Any]
Options = dict[str, str]


class BadFile(ValueError):
    """The file of jobs cannot be used; the message says where and why."""


def read_job(text: str) -> Job:
    record = json.loads(text)
    steps = [{"launcher": step["launcher"], "options": step["options"],
              "background": step.get("background", False)} for step in record.get("steps", [])]
    job = {"client": record["client"], "options": record["options"], "steps": steps,
           "exports": record.get("exports", [])}
    if job["client"] not in ("sbatch", "srun", "salloc"):
        raise ValueError(f"the client {job['client']!r} is not sbatch, srun or salloc")
    if others := {step["launcher"] for step in steps} - {"srun", "mpirun", "mpiexec"}:
        raise ValueError(f"the launcher {others.pop()!r} is not srun, mpirun or mpiexec")
    for word in sum((step["options"] for step in steps), job["options"] + job["exports"]):
        if not PLAIN_WORD.fullmatch(word):
            raise ValueError(f"{word!r} is more than figures, names and Slurm's variables")
    return job


def read_jobs(path: Path) -> dict[int, Job]:
    """By line number."""
    jobs = {}
    for number, text in enumerate(path.read_text().splitlines(), 1):
        try:
            jobs[number] = read_job(text)
        except KeyError as error:
            raise BadFile(f"{path}:{number}: the key {error} is missing") from None
        except (ValueError, TypeError, AttributeError) as error:
            raise BadFile(f"{path}:{number}: {error}") from None
    return jobs


def as_options(words: list[str]) -> Options:
    return {name: value for name, _, value in (word.partition("=") for word in words)}


def as_text(options: Options, joint: str = "=") -> str:
    return " ".join(name + joint + value if value else name for name, value in options.items())


def count(options: Options, name: str, otherwise: int = 1) -> int:
    """Of a range, the least."""
    found = re.match(r"\d+", options.get(name, ""))
    return found and int(found[0]) or otherwise


def memory_mib(text: str) -> int:
    found = re.fullmatch(r"(\d+)([KMGT]?)B?", text.upper())
    return int(int(found[1]) * 1024 ** ("KMGT".index(found[2] or "M") - 1)) if found else 0


def is_above_ratio(options: Options, ratio_mib: int) -> bool:
    """Whether it could be, on its node of fewest tasks. This only weights the draw."""
    cpus = count(options, "--cpus-per-task", count(options, "--cpus-per-gpu"))
    on_one_node = count(options, "--ntasks") if options.get("--nodes") == "1" else 1
    paid_mib = count(options, "--ntasks-per-node", on_one_node) * cpus * ratio_mib
    return (memory_mib(options.get("--mem-per-cpu", "")) > ratio_mib or options.get("--mem") == "0"
            or max(memory_mib(options.get(name, "")) for name in ("--mem", "--mem-per-gpu"))
            > paid_mib)


def kind_of(job: Job, site: Site) -> str:
    if job["client"] != "sbatch":
        return "interactive"
    ratio_mib = next(kind.mem_per_cpu_mib for kind in site.types.values() if kind.standard)
    side = "above" if is_above_ratio(as_options(job["options"]), ratio_mib) else "within"
    return f"{side} the ratio, with {'launch lines' if job['steps'] else 'none'}"


def draw_lines(jobs: dict[int, Job], site: Site, random: Random) -> Iterator[int]:
    """The line of each distinct job, in an order whose beginning keeps to SHARES."""
    pools: dict[str, list[int]] = {kind: [] for kind in SHARES}
    for line in {json.dumps(job): line for line, job in jobs.items()}.values():
        pools[kind_of(jobs[line], site)].append(line)
    for pool in pools.values():
        random.shuffle(pool)
    while kinds := [kind for kind in SHARES if pools[kind]]:
        yield pools[random.choices(kinds, [SHARES[kind] for kind in kinds])[0]].pop()


def scale_of(job: Job) -> Fraction:
    return min(Fraction(1), Fraction(LANE_NODES, count(as_options(job["options"]), "--nodes")))


def scaled(words: list[str], scale: Fraction) -> Options:
    def shrink(found: re.Match[str]) -> str:
        return str(math.ceil(int(found[0]) * scale))

    return {name: re.sub(r"\d+", shrink, value) if name in TOTALS and "$" not in value else value
            for name, value in as_options(words).items()}


def gpu_partition(site: Site) -> Options:
    names = [name for kind in site.types.values() if kind.gpus for name in kind.partitions]
    return {"--partition": names[0]} if names and site.default_partition not in names else {}


def own_figures(header: Options) -> dict[str, int]:
    nodes = count(header, "--nodes")
    tasks = count(header, "--ntasks", nodes * count(header, "--ntasks-per-node"))
    each = count(header, "--ntasks-per-node", math.ceil(tasks / nodes))
    return {"--nodes": nodes, "--ntasks": tasks, "--np": tasks, "--ntasks-per-node": each,
            "--ppn": each, "--npernode": each, "--cpus-per-task": count(header, "--cpus-per-task")}


def launch_line(step: Job, scale: Fraction, figures: dict[str, int],
                variables: dict[str, int]) -> str:
    """Adds to `variables` those that the line needs."""
    options = scaled(step["options"], scale)
    options.pop("--multi-prog", None)  # its file is not known
    for name in [name for name, value in options.items() if "?" in value]:
        if name in figures:
            variable = name[2:].replace("-", "_")
            variables[variable], options[name] = figures[name], f"${variable}"
        else:
            del options[name]
    if step["launcher"] == "srun":
        return f"srun {as_text(options)}".strip()
    return re.sub(r"--(np|ppn)\b", r"-\1", f"{step['launcher']} {as_text(options, ' ')}").strip()


def make_script(job: Job, site: Site) -> Script:
    scale = scale_of(job)
    header = scaled(job["options"], scale)
    if re.search(r"--gres=\S*gpu(?!:0)|--gpus\S*=[^0]", as_text(header)):
        header.update(gpu_partition(site))
    variables: dict[str, int] = {}
    lines = Counter((launch_line(step, scale, own_figures(header), variables),
                     step["background"] and step["launcher"] == "srun") for step in job["steps"])
    steps = [Step(text, min(max(2, times), MOST_COPIES) if background else 1)
             for (text, background), times in lines.items()][:MOST_STEPS]
    if job["client"] == "salloc" and not steps:
        steps = [Step("srun")]
    preamble = [f"{name}={value}" for name, value in variables.items()]
    preamble += [f"export {word}" for word in job["exports"] if "?" not in word]
    return Script(as_text(header), tuple(steps), None, job["client"], tuple(preamble))
