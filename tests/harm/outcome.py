# SPDX-License-Identifier: GPL-2.0-or-later
"""What a job and its steps saw, read from the files that they left."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Optional

from cluster import Cluster, NodeGrant
from cluster.jobs import expand_hosts, read_nodes
from cluster.nodes import size_mib

from .scripts import Script, Step

SOCKETS = 2  # of a pretend node


@dataclass(frozen=True)
class StepOutcome:
    """Of several copies, the figures are those of the one that had the least memory."""

    copies: int  # that ran, side by side, and succeeded
    error: str = ""
    tasks: int = 0  # or the ranks of mpirun
    nodes: frozenset[str] = frozenset()
    cpus: int = 0
    memory_mib: int = 0

    def __str__(self) -> str:
        if not self.copies:
            return self.error
        return (f"{self.copies} x " * (self.copies > 1) + f"{self.tasks} tasks, {self.cpus} CPUs, "
                f"{self.memory_mib / 1024:.4g}G")


@dataclass
class Outcome:
    notice: str  # all that sbatch, srun or salloc said
    accepted: bool
    finished: bool
    variables: dict[str, str]
    nodes: list[NodeGrant]  # whose `tasks` are the slots that mpirun finds there
    steps: dict[int, StepOutcome]  # by line
    partition: str = ""
    inner: Optional["Outcome"] = None
    preview: dict[str, Any] = field(default_factory=dict)  # resplan's answer

    @property
    def cpus(self) -> int:
        return sum(node.cpus for node in self.nodes)

    @property
    def memory_mib(self) -> int:
        return sum(node.memory_mib for node in self.nodes)

    @property
    def gpus(self) -> int:
        return sum(node.gpus for node in self.nodes)

    @property
    def slots(self) -> list[int]:
        return [node.tasks for node in self.nodes]

    @property
    def warnings(self) -> list[str]:
        return re.findall(r"resplan: Warning: (.*)", self.notice)

    @property
    def warned_of_steps(self) -> bool:
        return any(re.search(r"\b(srun|mpirun|steps?)\b", text) for text in self.warnings)

    @property
    def warned_of_cap(self) -> bool:
        return any(note["text"] in text
                   for note in self.notes("memory_capped") for text in self.warnings)

    @property
    def previewed_lines(self) -> set[int]:
        """One note stands for all the lines that its text ends with."""
        notes = [note for note in self.notes("step_suffers") if note.get("line")]
        lists = (re.search(r"The same goes for lines? ([\d, ]+)", note["text"]) for note in notes)
        return ({note["line"] for note in notes}
                | {int(number) for found in lists if found for number in found[1].split(",")})

    def notes(self, code: str) -> list[dict[str, Any]]:
        return [note for note in self.preview.get("notes", [])
                if (note["code"], note["level"]) == (code, "warning")]

    def __str__(self) -> str:
        if not self.nodes:
            return "never starts" if self.accepted else "refused"
        return " + ".join(f"{node.cpus} CPUs {node.memory_mib / 1024:.4g}G" for node in self.nodes)


def expand_counts(text: str) -> list[int]:
    """2(x3),1 is 2, 2, 2 and 1."""
    return [int(count) for count, times in re.findall(r"(\d+)(?:\(x(\d+)\))?", text)
            for _ in range(int(times or 1))]


def read(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""


def count_ranks(arguments: str, slots: list[int]) -> Optional[int]:
    """What mpirun would start: its count, or so many a node, or else one on each slot."""
    if total := re.search(r"-np (\S+)", arguments):
        return int(total[1]) if total[1].isdigit() else None
    if each := re.search(r"(?:-ppn |-npernode |ppr:(?=\d+:node))([^\s:]+)", arguments):
        return int(each[1]) * len(slots) if each[1].isdigit() else None
    if each := re.search(r"(?:-npersocket |ppr:(?=\d+:socket))(\d+)", arguments):
        return int(each[1]) * SOCKETS * len(slots)
    return len(slots) if "-pernode" in arguments else sum(slots)


def read_copy(status_path: Path, job_nodes: list[NodeGrant]) -> StepOutcome:
    record = read(status_path.with_suffix(".record"))
    if (status := int(read(status_path))) or " TRES=" not in record:
        said = re.sub(r"srun: (error: )?(Unable to create step for job \d+: )?", "",
                      read(status_path.with_suffix(".err"))).strip().split("\n")[-1]
        return StepOutcome(0, f"exit {status}: {said[:110]}")
    names = frozenset(expand_hosts(re.findall(r" NodeList=(\S+)", record)[0]))
    tres = dict(re.findall(r"(\w+)=([^,]+)", re.findall(r" TRES=(\S+)", record)[0]))
    # A launcher's step may have no limit of its own, or one above the job's on its nodes.
    nodes = [node for node in job_nodes if node.name in names]
    memory = sum(node.memory_mib for node in nodes)
    if tres.get("mem", "0") != "0":
        memory = min(memory, size_mib(tres["mem"]))
    tasks = len(read(status_path.with_suffix(".tasks")).split())
    return StepOutcome(1, "", tasks, names, int(tres.get("cpu", sum(node.cpus for node in nodes))),
                       memory)


def read_step(folder: Path, line: int, step: Step, job_nodes: list[NodeGrant]) -> StepOutcome:
    copies = [read_copy(path, job_nodes) for path in folder.glob(f"step-{line}-*.status")]
    if not (ran := [each for each in copies if each.copies]):
        return copies[0] if copies else StepOutcome(0, "did not run")
    least = replace(min(ran, key=lambda each: (each.memory_mib, each.cpus)), copies=len(ran))
    if step.is_mpirun:
        slots = [node.tasks for node in job_nodes]
        ranks = count_ranks(read(folder / f"step-{line}.mpirun"), slots)
        return replace(least, tasks=ranks) if ranks else StepOutcome(0, "no count of ranks")
    # Only the first task gets the terminal. The other shells have no input and end at once.
    return replace(least, tasks=1) if "--pty" in step.command.split() else least


def read_outcome(cluster: Cluster, script: Script, folder: Path) -> Outcome:
    entries = (entry.partition("=") for entry in read(folder / "variables").split("\0"))
    variables = {key: value for key, _, value in entries if key.startswith(("SLURM", "SRUN_"))}
    record = read(folder / "record")
    names = [node.name for node in read_nodes(cluster, record, {})]
    slots = expand_counts(variables.get("SLURM_TASKS_PER_NODE", ""))
    nodes = read_nodes(cluster, record, dict(zip(names, slots)))
    return Outcome(
        notice=read(folder / "notice"), accepted=bool(read(folder / "id") or nodes),
        finished=(folder / "done").exists(), variables=variables, nodes=nodes,
        steps={line: read_step(folder, line, step, nodes)
               for line, step in script.render()[1].items()},
        partition=variables.get("SLURM_JOB_PARTITION", ""),
        inner=script.inner and read_outcome(cluster, script.inner, folder / "inner"))
