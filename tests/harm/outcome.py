# SPDX-License-Identifier: GPL-2.0-or-later
"""What a job and its steps saw, read from the files that they left."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional

from cluster import Cluster, NodeGrant
from cluster.jobs import read_nodes
from cluster.nodes import size_mib

from .scripts import Script


@dataclass(frozen=True)
class StepOutcome:
    """Of several copies, the figures are those of the one that had the least memory."""

    copies: int  # that ran, side by side, and succeeded
    error: str = ""
    tasks: int = 0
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
    notice: str
    accepted: bool
    finished: bool
    variables: dict[str, str]
    nodes: list[NodeGrant]  # whose `tasks` are the slots that mpirun finds there
    steps: dict[int, StepOutcome]  # by line
    inner: Optional["Outcome"]
    threads_per_core: int
    asked_mem: bool = False  # a nested job's variables may not show it
    notes: list[dict[str, Any]] = field(default_factory=list)  # of the preview
    mpirun_notes: list[dict[str, Any]] = field(default_factory=list)  # with a line of mpirun added

    @property
    def cpus(self) -> int:
        return sum(node.cpus for node in self.nodes)

    @property
    def memory_mib(self) -> int:
        return sum(node.memory_mib for node in self.nodes)

    @property
    def slots(self) -> list[int]:
        return expand_counts(self.variables.get("SLURM_TASKS_PER_NODE", ""))

    @property
    def warned_lines(self) -> set[int]:
        return lines_named(re.findall(r"resplan: Warning: (.*)", self.notice))

    @property
    def warned_of_cap(self) -> bool:
        return ("Warning: " in self.notice
                and any(note["code"] == "memory_capped" for note in self.notes))

    @property
    def gpus_are_per_node(self) -> bool:
        return ("SLURM_GPUS_ON_NODE" in self.variables
                and not {"SLURM_GPUS", "SLURM_GPUS_PER_TASK"} & set(self.variables))

    def is_per_node(self, what: str) -> bool:
        """Whether the job asked for its "CPUS" or "MEM" by the node, so that the total follows."""
        otherwise = {"SLURM_MEM_PER_CPU", "SLURM_MEM_PER_GPU"} & set(self.variables)
        return (what == "MEM" and (self.asked_mem or not otherwise)
                or self.gpus_are_per_node and f"SLURM_{what}_PER_GPU" in self.variables)

    def __str__(self) -> str:
        if not self.nodes:
            return "never starts" if self.accepted else "refused: " + " ".join(self.notice.split())
        return " + ".join(f"{node.cpus} CPUs {node.memory_mib / 1024:.4g}G" for node in self.nodes)


def lines_named(warnings: list[str]) -> set[int]:
    lists = (re.match(r"Lines? ([\d, ]+) of the script: \S", text) for text in warnings)
    return {int(number) for found in lists if found for number in found[1].split(",")}


def expand_counts(text: str) -> list[int]:
    """2(x3),1 is 2, 2, 2 and 1."""
    return [int(count) for count, times in re.findall(r"(\d+)(?:\(x(\d+)\))?", text)
            for _ in range(int(times or 1))]


def read(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""


def read_step(folder: Path, line: int, job_nodes: list[NodeGrant]) -> StepOutcome:
    ran, error = [], "did not run"
    for path in folder.glob(f"step-{line}-*.status"):
        if status := int(read(path)):
            said = re.sub(r"srun: (error: )?(Unable to create step for job \d+: )?", "",
                          read(path.with_suffix(".err"))).strip().split("\n")[-1]
            error = f"exit {status}: {said[:110]}"
            continue
        output = read(path.with_suffix(".out"))
        hosts = re.findall(r"^task (\S+)", output, re.MULTILINE)
        tres = dict(re.findall(r"(\w+)=([^,]+)", re.findall(r" TRES=(\S+)", output)[0]))
        # A launcher's step may have no limit of its own, or one above the job's on its nodes.
        nodes = [node for node in job_nodes if node.name in hosts]
        memory = sum(node.memory_mib for node in nodes)
        if tres.get("mem", "0") != "0":
            memory = min(memory, size_mib(tres["mem"]))
        ran.append((memory, int(tres.get("cpu", sum(node.cpus for node in nodes))), hosts))
    if not ran:
        return StepOutcome(0, error)
    memory, cpus, hosts = min(ran)
    return StepOutcome(len(ran), "", len(hosts), frozenset(hosts), cpus, memory)


def read_outcome(cluster: Cluster, script: Script, folder: Path) -> Outcome:
    entries = (entry.partition("=") for entry in read(folder / "variables").split("\0"))
    variables = {key: value for key, _, value in entries if key.startswith(("SLURM", "SRUN_"))}
    record = read(folder / "record")
    names = [node.name for node in read_nodes(cluster, record, {})]
    slots = expand_counts(variables.get("SLURM_TASKS_PER_NODE", ""))
    nodes = read_nodes(cluster, record, dict(zip(names, slots)))
    return Outcome(
        notice=read(folder / "notice"), accepted=bool(read(folder / "id")),
        finished=(folder / "done").exists(), variables=variables, nodes=nodes,
        threads_per_core=cluster.types[nodes[0].type].threads_per_core if nodes else 1,
        asked_mem=script.asked.mem is not None,
        steps={line: read_step(folder, line, nodes) for line in script.render()[1]},
        inner=script.inner and read_outcome(cluster, script.inner, folder / "inner"))
