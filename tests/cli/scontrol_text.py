# SPDX-License-Identifier: GPL-2.0-or-later
"""scontrol's output: as saved from each release, and made up for clusters too odd to start."""

from pathlib import Path

RELEASES = ("22.05", "24.11", "26.05")
MIXED_POLICY = Path(__file__).parents[2] / "etc" / "examples" / "mixed.yaml"
BIG = {"memory": 1048576}
CLOUD_22 = "SLURM_VERSION = 22.05.8\nResumeProgram = /bin/wake\nPrivateData = none\n"


def saved(release):
    return Path(__file__).parent / "scontrol" / f"{release}.txt"


def nodes(stem, count, partitions, cpus=32, memory=131072, **fields):
    fields = {"CPUAlloc": 0, "CPUTot": cpus, "RealMemory": memory, "AllocMem": 0, "State": "IDLE",
              "Partitions": partitions, **fields}
    line = " ".join(f"{key}={value}" for key, value in fields.items())
    return [f"NodeName={stem}{index} {line}" for index in range(1, count + 1)]


def cluster_text(*groups, default=None, options=None):
    """The cluster `lab` with those groups of nodes, in the partitions that they name."""
    lines = [line for group in groups for line in group]
    names = dict.fromkeys(name for line in lines
                          for name in line.split("Partitions=")[1].split()[0].split(","))
    default = default or next(iter(names))
    return "\n".join([
        "ClusterName = lab", "JobSubmitPlugins = resplan", "SelectType = select/cons_tres",
        "SelectTypeParameters = CR_CORE_MEMORY",
        *(f"PartitionName={name} Default={'YES' if name == default else 'NO'} State=UP "
          f"{(options or {}).get(name, '')}" for name in names), *lines, ""])
