# SPDX-License-Identifier: GPL-2.0-or-later
"""Tries a request that failed again from an exempt account, to see if the failure is Slurm's."""

import re
from dataclasses import replace

from cluster import Cluster, Grant, NodeGrant, run_jobs

from .verdict import AS_TYPED


def failure(grant: Grant) -> tuple:
    reason = re.sub(r"job \d+", "", grant.srun_stderr.strip().split("\n")[-1])
    return grant.accepted, grant.ran, grant.srun_status, reason


def occupy_the_rest(cluster: Cluster, node: NodeGrant, partition: str) -> None:
    """Leaves free on a node only the CPUs and GPUs that the job had."""
    kind = cluster.types[node.type]
    gpus = f"--gres=gpu:{kind.gpus - node.gpus}" if kind.gpus > node.gpus else ""
    args = f"-A {AS_TYPED} -p {partition} -w {node.name} --mem=1 -c{kind.cpus - node.cpus} {gpus}"
    # A limit of the partition can rule that out.
    if kind.cpus > node.cpus and cluster.sbatch(f"{args} --test-only").returncode == 0:
        cluster.wait([cluster.submit(args, "sleep 600")], "RUNNING")


def fails_alike(cluster: Cluster, grant: Grant, args: list[str]) -> bool:
    """On idle nodes, or on the job's own as one after another has no more free than it got."""
    def fails(*more: str) -> bool:
        [stock] = run_jobs(cluster, [replace(grant.job, args=[*args, *more])], patience=4)
        return failure(stock) == failure(grant)

    alike = fails()
    others = set(cluster.node_type) - {node.name for node in grant.nodes}
    for node in grant.nodes:
        if not alike:
            occupy_the_rest(cluster, node, grant.partition)
            alike = (fails("--nodelist", ",".join(each.name for each in grant.nodes)) or
                     fails("--exclude", ",".join(others)))
    cluster.cancel_all()
    return alike


def fails_as_typed(cluster: Cluster, preview: dict, grant: Grant, found: list[str]) -> bool:
    """Whether all that is wrong is an srun that fails without the plugin too, or a job of an
    inexact plan that pends without it too."""
    if not all(fault.startswith("srun failed") or
               fault.startswith("never ran") and not preview["plan"]["exact"] for fault in found):
        return False
    args = [*grant.job.args, "-A", AS_TYPED, "-p", preview["plan"]["partitions"]]
    if "mem" not in " ".join(args):
        args.append("--mem-per-cpu=1")
    return fails_alike(cluster, grant, args)
