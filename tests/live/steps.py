# SPDX-License-Identifier: GPL-2.0-or-later
"""Reading what jobs and their steps hold, for jobs that do not come through run_jobs."""

import re
from dataclasses import dataclass
from pathlib import Path

from cluster import Cluster, NodeGrant
from cluster.jobs import read_nodes

G = 1024

# What a job needs in order to reach the throwaway cluster.
CLUSTER_VARIABLES = ("SLURM_CONF", "PATH", "LD_PRELOAD", "NSS_WRAPPER_HOSTNAME")

# On these, the plugin does not let an update change the CPUs a task of a job that has -c.
KEEP_TYPED_CPUS = [(23, 11), (24, 5), (25, 5), (25, 11)]

# Each task prints the memory of its whole step.
TASK = """#!/bin/sh
step=${2:-$SLURM_JOB_ID}.$SLURM_STEP_ID
echo "task $1" $(scontrol show step "$step" | grep -o 'mem=[0-9.]*[MGT]')
"""


@dataclass(frozen=True)
class Step:
    tasks: int
    memory_mib: int


def task_command(cluster: Cluster) -> Path:
    """A program for srun. It takes a label for read_step, and a component's job id."""
    path = cluster.work_dir / "task"
    if not path.exists():
        path.write_text(TASK)
        path.chmod(0o755)
    return path


def read_step(output: str, label: str = "step") -> Step:
    sizes = re.findall(rf"^task {label} mem=([\d.]+)([MGT])", output, re.MULTILINE)
    assert sizes, f"the step did not run:\n{output}"
    number, unit = sizes[0]
    return Step(len(sizes), round(float(number) * G ** "MGT".index(unit)))


def script_body(cluster: Cluster) -> str:
    """Prints what read_job and read_step need."""
    return f'scontrol --details show job "$SLURM_JOB_ID"\nsrun {task_command(cluster)} step\n'


def read_job(cluster: Cluster, output: str) -> tuple[int, int]:
    """The CPUs and memory of a job that ran script_body. Fails if it was above the ratio."""
    nodes: list[NodeGrant] = read_nodes(cluster, output, {})
    assert nodes, f"the job did not run:\n{output}"
    for node in nodes:
        assert node.memory_mib <= node.cpus * cluster.types[node.type].mem_per_cpu_mib, node
    return sum(node.cpus for node in nodes), sum(node.memory_mib for node in nodes)
