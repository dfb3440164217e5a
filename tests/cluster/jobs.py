# SPDX-License-Identifier: GPL-2.0-or-later
"""Running jobs, and reading from inside each what Slurm gave it."""

import math
import re
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Iterable, Mapping, Optional, Union

from .cluster import TIMEOUT_SECONDS, Args, Cluster, ClusterError, job_fields, words


@dataclass(frozen=True)
class Job:
    args: Args = ""  # sbatch's options
    body: str = ""  # shell commands to run last; what they print is Grant.output
    srun: Optional[str] = ""  # options of the srun whose tasks are counted; None for no srun
    directives: str = ""  # #SBATCH lines
    user: Optional[str] = None
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class NodeGrant:
    name: str
    type: str
    cpus: int
    memory_mib: int
    gpus: int
    tasks: int  # that srun started here


@dataclass
class Grant:
    """What became of a job. Of an array or a heterogeneous job, this is the first part."""

    job: Job
    stderr: str  # of sbatch: the notice or the refusal
    job_id: Optional[int] = None  # None if it was refused
    ran: bool = False
    fields: dict[str, str] = field(default_factory=dict)  # of scontrol show job
    nodes: list[NodeGrant] = field(default_factory=list)
    tasks: int = 0  # that srun started
    srun_status: Optional[int] = None
    srun_stderr: str = ""
    env: dict[str, str] = field(default_factory=dict)  # the script's Slurm variables
    output: str = ""
    parts: list["Grant"] = field(default_factory=list)  # every array task or component that ran

    @property
    def accepted(self) -> bool:
        return self.job_id is not None

    @property
    def partition(self) -> str:
        return self.fields["Partition"]

    @property
    def node_type(self) -> str:
        """The type of its nodes; several are joined by commas."""
        return ",".join(sorted({node.type for node in self.nodes}))

    @property
    def cpus(self) -> int:
        return sum(node.cpus for node in self.nodes)

    @property
    def memory_mib(self) -> int:
        return sum(node.memory_mib for node in self.nodes)

    @property
    def gpus(self) -> int:
        return sum(node.gpus for node in self.nodes)


def expand_ranges(text: str) -> list[int]:
    """0-2,7 is 0, 1, 2 and 7."""
    bounds = [part.split("-") for part in text.split(",")]
    return [number for pair in bounds for number in range(int(pair[0]), int(pair[-1]) + 1)]


def expand_hosts(text: str) -> list[str]:
    hosts = []
    for stem, ranges in re.findall(r"([^,\[]+)(?:\[(.*?)\])?", text):
        hosts += [f"{stem}{number}" for number in expand_ranges(ranges)] if ranges else [stem]
    return hosts


def read_nodes(cluster: Cluster, record: str, tasks: Mapping[str, int]) -> list[NodeGrant]:
    """The nodes in one record of `scontrol --details show job`."""
    nodes = []
    for hosts, cpu_ids, memory, gres in re.findall(
            r" Nodes=(\S+) CPU_IDs=(\S+) Mem=(\d+) GRES=(\S*)", record):
        gpus = sum(map(int, re.findall(r"\bgpu(?::[^:(,]+)?:(\d+)\(", gres)))
        nodes += [NodeGrant(name, cluster.node_type[name], len(expand_ranges(cpu_ids)),
                            int(memory), gpus, tasks.get(name, 0)) for name in expand_hosts(hosts)]
    return nodes


def probe_script(job: Job, folder: Path) -> str:
    srun = "" if job.srun is None else f"""
srun {job.srun} printenv SLURMD_NODENAME >"$probe.tasks" 2>"$probe.errors" </dev/null
echo $? >"$probe.status"
"""
    return f"""#!/bin/sh
{job.directives}
probe='{folder}'/$SLURM_JOB_ID
exec >"$probe.output" 2>&1
env -0 >"$probe.env"
scontrol --details show job "$SLURM_JOB_ID" >"$probe.job"
{srun}
{job.body}
"""


def read_parts(cluster: Cluster, submitted: Grant, probe: Path) -> list[Grant]:
    def read(suffix: str) -> str:
        path = probe.with_suffix(suffix)
        return path.read_text(errors="replace") if path.exists() else ""

    tasks = Counter(read(".tasks").split())
    variables = (entry.partition("=") for entry in read(".env").split("\0"))
    env = {key: value for key, _, value in variables if key.startswith(("SLURM", "SRUN_"))}
    parts = []
    for record in filter(None, read(".job").strip().split("\n\n")):
        fields = job_fields(record)
        # The id of an array's last task is that of the array, and shows all its tasks.
        if "ArrayJobId" in fields and fields["JobId"] != probe.stem:
            continue
        parts.append(Grant(
            submitted.job, submitted.stderr, submitted.job_id, ran=True, fields=fields,
            nodes=read_nodes(cluster, record, tasks), tasks=sum(tasks.values()),
            srun_status=int(read(".status")) if read(".status") else None,
            srun_stderr=read(".errors"), env=env, output=read(".output")))
    return parts


def wait_for_all_that_can_run(cluster: Cluster, ids: set[int], patience: float) -> None:
    """Returns when the jobs have ended, or when for `patience` seconds all that are left pend."""
    last_activity = last_change = time.monotonic()
    left: dict[int, str] = {}

    def settled() -> bool:
        nonlocal left, last_activity, last_change
        before = left
        left = {job: state for job, state in cluster.queue().items() if job in ids}
        now = time.monotonic()
        if left != before:
            last_change = now
        if left != before or set(left.values()) != {"PENDING"}:
            last_activity = now
        if now - last_change > TIMEOUT_SECONDS + patience:
            raise ClusterError(f"no job has started or ended in {now - last_change:.0f} s: {left}")
        return not left or now - last_activity > patience

    cluster.wait_until(settled, "the jobs", math.inf)


def run_jobs(cluster: Cluster, jobs: Iterable[Union[Job, Args]],
             patience: float = 10.0) -> list[Grant]:
    """Submits all the jobs, waits for them and returns what each got, in order.

    A job that still pends when none of the others has run for `patience` seconds is cancelled:
    its `ran` is false and fields["Reason"] says why.
    """
    submitted = []
    for each in jobs:
        job = each if isinstance(each, Job) else Job(each)
        folder = Path(tempfile.mkdtemp(prefix="probe-", dir=cluster.work_dir))
        folder.chmod(0o777)
        result = cluster.sbatch(words(job.args), probe_script(job, folder), job.user, job.env)
        job_id = int(result.stdout.split(";")[0]) if result.returncode == 0 else None
        submitted.append((Grant(job, result.stderr, job_id), folder))
    wait_for_all_that_can_run(cluster, {grant.job_id for grant, _ in submitted if grant.job_id},
                              patience)
    grants = []
    for grant, folder in submitted:
        parts = [part for probe in folder.glob("*.job")
                 for part in read_parts(cluster, grant, probe)]
        parts.sort(key=lambda part: int(part.fields.get("ArrayTaskId", part.fields["JobId"])))
        if parts:
            grant = replace(parts[0], parts=parts)
        elif grant.job_id:
            grant.fields = cluster.job(grant.job_id)
            cluster.run(["scancel", str(grant.job_id)])
        grants.append(grant)
    return grants


def run_job(cluster: Cluster, job: Union[Job, Args], patience: float = 10.0) -> Grant:
    return run_jobs(cluster, [job], patience)[0]
