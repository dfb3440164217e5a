# SPDX-License-Identifier: GPL-2.0-or-later
"""A job script of a header and step lines, as people write them."""

import argparse
import shlex
from dataclasses import dataclass
from functools import cached_property
from typing import Optional

OPTIONS = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
for names in ("-n --ntasks", "-c --cpus-per-task", "--ntasks-per-node"):
    OPTIONS.add_argument(*names.split(), type=int)
for names in ("-N --nodes", "--mem", "--mem-per-cpu", "--mem-per-gpu"):
    OPTIONS.add_argument(*names.split())
# With those, the options of an ordinary job.
ALSO_ORDINARY = {"-p", "--partition", "--time", "--pty", "--exclusive", "--hint",
                 "--threads-per-core", "--ntasks-per-core", "--gres", "--gpus", "--gpus-per-node",
                 "--gpus-per-task", "--cpus-per-gpu"}
RECORD_JOB = ["env -0 >variables", 'scontrol --details show job "$SLURM_JOB_ID" >record']


@dataclass(frozen=True)
class Step:
    command: str  # without the program
    copies: int = 1  # more than one run in the background, from a loop

    @property
    def is_mpirun(self) -> bool:
        return self.command.startswith("mpi")

    def __str__(self) -> str:
        return self.command + (f" & (x{self.copies})" if self.copies > 1 else "")


@dataclass(frozen=True)
class Script:
    """sbatch submits it and salloc runs it. srun runs it as each task, so there it has no steps."""

    header: str
    steps: tuple[Step, ...] = ()
    inner: Optional["Script"] = None  # which this one submits
    client: str = "sbatch"
    preamble: tuple[str, ...] = ()  # lines that set variables

    @cached_property
    def asked(self) -> argparse.Namespace:
        return OPTIONS.parse_known_args(shlex.split(self.header))[0]

    @property
    def is_ordinary(self) -> bool:
        others = OPTIONS.parse_known_args(shlex.split(self.header))[1]
        return {word.split("=")[0] for word in others if word[0] == "-"} <= ALSO_ORDINARY

    @property
    def fixes_placement(self) -> bool:
        """Whether each node has the same tasks whichever nodes Slurm chooses."""
        asked = self.asked
        if asked.nodes == "1" or asked.ntasks == 1:
            return True
        fixes_nodes = (asked.nodes or "").isdigit()
        if asked.ntasks is None:
            return fixes_nodes or asked.nodes is None
        return fixes_nodes and asked.ntasks == int(asked.nodes) * (asked.ntasks_per_node or 1)

    def render(self) -> tuple[str, dict[int, Step]]:
        """The text, and the steps by line number. The programs that it runs are in bin/."""
        lines = ["#!/bin/sh", f"#SBATCH {self.header}" if self.client == "sbatch" else
                 f"# Run by: {self.client} {self.header}"]
        if self.client == "srun":
            lines += ["STEP_FILE=step-3-0 work 3 1", '[ "$SLURM_PROCID" = 0 ] || exit 0']
            return ("\n".join([*lines, *RECORD_JOB, ": >done", ""]),
                    {3: Step(f"srun {self.header}")})
        lines += [*RECORD_JOB, *self.preamble]
        steps: dict[int, Step] = {}
        for step in self.steps:
            lines += ["settle"] * bool(steps)
            if step.copies > 1:
                lines.append(f"for i in {' '.join(map(str, range(step.copies)))}; do")
            steps[len(lines) + 1] = step
            line = f"{step.command} work {len(lines) + 1} {step.copies}"
            lines += [f"    {line} &", "done", "wait"] if step.copies > 1 else [line]
        if self.inner:
            lines.append("sbatch --parsable --hold -D inner inner/job.sh >inner/id 2>inner/notice")
        return "\n".join([*lines, ": >done", ""]), steps


def step_lines(header: str) -> list[Step]:
    """The lines that the author of this header might write. Slurm itself refuses some."""
    asked = Script(header).asked
    nodes = int((asked.nodes or "1").split("-")[0])
    tasks = asked.ntasks or nodes * (asked.ntasks_per_node or 1)
    typed = f"-c{asked.cpus_per_task or 1}"
    memory = [f"--{name.replace('_', '-')}={value}" for name, value in vars(asked).items()
              if name.startswith("mem") and value]
    cpus = [typed] + ["-c $SLURM_CPUS_PER_TASK"] * bool(asked.cpus_per_task)
    options = ["", "-n1", "-N1 -n1", f"-n{tasks}", "--exact -n1", "-n1 -c1", *cpus, *memory]
    options += [f"-n1 {each}" for each in cpus + memory]
    options += [f"-n1 {count} {size}" for count in cpus for size in memory]
    if asked.ntasks:
        options.append("-n $SLURM_NTASKS")
    if asked.cpus_per_task:  # a task for each CPU
        options.append(f"-n{asked.cpus_per_task * tasks}")
    steps = [Step(f"srun {each}".strip()) for each in options]
    steps += [Step("mpirun"), Step(f"mpirun -np {tasks}")]
    if (copies := min(4, tasks if tasks > 1 else asked.cpus_per_task or 1)) > 1:
        share = typed if tasks > 1 else "-c1"
        shapes = ["--exact -N1 -n1", "--exclusive -N1 -n1", f"-N1 -n1 {share}"]
        shapes += [f"--exact -N1 -n1 {share} {size}" for size in memory]
        if asked.mem:
            shapes.append(f"--exact -N1 -n1 {share} --mem=1G")
        steps += [Step(f"srun {each}", copies) for each in shapes]
    return list(dict.fromkeys(steps))
