# SPDX-License-Identifier: GPL-2.0-or-later
"""make demo: what was asked, what resplan predicted and what a real Slurm granted."""

import sys
import textwrap
from typing import Any, NamedTuple

from cluster import Cluster, ClusterError, Grant, run_jobs

WIDTH = 80
REQUESTS = (
    ("-n4", "No memory asked: each CPU brings its share."),
    ("-n1 --mem=50G", "Memory is paid for in CPUs."),
    ("-N2 -n4 --mem=50G", "--mem is for each node, so each node needs the CPUs."),
    ("-n2 --mem-per-cpu=10G", "More a CPU than standard nodes have: redirected."),
    ("-n1 --mem-per-cpu=100G", "More than any node has for one CPU: more CPUs."),
    ("-n1 --gres=gpu:1 --mem=40G", "A GPU job goes to the GPU partition."),
    ("-N1 -n4 --mem=470G", "All of a node's memory costs all of its CPUs."),
    ("-n1 --mem=4T", "No node has this much."),
)


class Allocation(NamedTuple):
    cpus: int
    memory_mib: int
    partition: str

    def __str__(self) -> str:
        memory = f"{self.memory_mib / 1024:g}G"
        return f"{self.cpus:>2} {memory:>5} {self.partition}"


def predicted(answer: dict[str, Any]) -> Allocation | str:
    if answer["status"] != "planned":
        return str(answer["status"])
    return Allocation(*(answer["plan"][key] for key in Allocation._fields))


def granted(grant: Grant) -> Allocation | str:
    if not grant.ran:
        return "never started" if grant.accepted else "refused"
    if grant.srun_status != 0:
        return "srun failed"
    return Allocation(grant.cpus, grant.memory_mib, grant.partition)


def print_row(asked: str, prediction: object, grant: object, verdict: str = "") -> None:
    print(f"{asked:<28}{prediction!s:<25}{grant!s:<24}{verdict}".rstrip())


def show(cluster: Cluster) -> int:
    """Prints the table and returns the number of disagreements."""
    predictions = [predicted(cluster.resplan(args)) for args, _ in REQUESTS]
    grants = run_jobs(cluster, [args for args, _ in REQUESTS])
    print()
    print_row("Asked of sbatch", "resplan predicted", "Slurm granted")
    print_row("", "CPUs, memory, partition", "CPUs, memory, partition")
    print("-" * WIDTH)
    disagreements = 0
    for (args, why), prediction, grant in zip(REQUESTS, predictions, grants):
        agree = prediction == granted(grant)
        disagreements += not agree
        print_row(args, prediction, granted(grant), " ok" if agree else " NO")
        print(f"    {why}")

    print(f"\nWhat the user of `sbatch {REQUESTS[1][0]}` was told:")
    for line in grants[1].stderr.splitlines():
        print(textwrap.fill(line, WIDTH, initial_indent="    ", subsequent_indent="    "))
    return disagreements


def main() -> int:
    print("\nStarting a throwaway Slurm on loopback, with pretend nodes of full size.", flush=True)
    with Cluster() as cluster:
        print(f"Slurm {cluster.release[0]}.{cluster.release[1]:02} is up as cluster "
              f"{cluster.name}, with the plugin. Its nodes:")
        for kind in cluster.types.values():
            print(f"    {kind.name:<12} {kind.cpus} CPUs, {kind.mem_per_cpu_mib / 1024:g}G a CPU",
                  flush=True)
        disagreements = show(cluster)
    if disagreements:
        print(f"\nresplan and Slurm disagree on {disagreements} of {len(REQUESTS)} jobs.")
        return 1
    print(f"\nresplan and Slurm agree on all {len(REQUESTS)} jobs. The cluster is gone again.")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ClusterError as error:
        sys.exit(f"The demo failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
