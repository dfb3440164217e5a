# SPDX-License-Identifier: GPL-2.0-or-later
"""Holds what a job got against its preview, and against what is always true of a governed job.

The second goes by the options and the nodes alone, so it does not share the planner's faults.
"""

import re
from typing import Iterator, Optional

from cluster import Cluster, Grant

MIB_PER_UNIT = {"": 1, "M": 1, "G": 1024, "T": 1024 * 1024}
AS_TYPED = "as_typed"  # an exempt account
SHORT_OPTIONS = {"n": "ntasks", "N": "nodes", "c": "cpus-per-task", "G": "gpus"}


def options_of(args: list[str]) -> dict[str, str]:
    options = {}
    for arg in args:
        if arg.startswith("--"):
            name, _, value = arg[2:].partition("=")
            options[name] = value
        elif arg[0] == "-" and arg[1] in SHORT_OPTIONS:
            options[SHORT_OPTIONS[arg[1]]] = arg[2:]
    return options


def mib(text: str) -> int:
    number, unit = re.fullmatch(r"(\d+)([MGT]?)B?", text.upper()).groups()
    return int(number) * MIB_PER_UNIT[unit]


def tasks_asked(options: dict[str, str], part: Grant) -> Optional[int]:
    """How many tasks srun starts without the plugin, where the options settle that."""
    if "ntasks" in options:
        return int(options["ntasks"])
    # 22.05 takes it for the total, which it then spreads.
    if {"ntasks-per-node", "spread-job"} <= set(options) and "nodes" not in options:
        return None
    if "ntasks-per-node" in options:
        return int(options["ntasks-per-node"]) * len(part.nodes)
    if "ntasks-per-gpu" in options:
        gpus = options.get("gpus") or options["gres"]
        nodes = 1 if "gpus" in options else len(part.nodes)
        return int(options["ntasks-per-gpu"]) * int(gpus.split(":")[-1]) * nodes
    if "gpus-per-task" in options and {"gres", "gpus-per-node"} & set(options):
        return None
    # With -c and no task count, srun fills whatever CPUs the job happens to hold.
    if "cpus-per-task" in options and {"mincpus", "core-spec"} & set(options):
        return None
    spare_thread = options.get("cpus-per-task") == "1" and part.cpus > len(part.nodes) and \
        "SLURM_RESPLAN_SET" not in part.env
    if spare_thread or "cpus-per-task" in options and options.get("exclusive") == "":
        return None
    return len(part.nodes)


def codes(preview: dict) -> set[str]:
    return {note["code"] for note in preview["notes"]}


def announced_cap(preview: dict, part: Grant) -> Optional[int]:
    """The memory a node that sbatch warned of, where it warned that the job gets less."""
    capped = re.search(r"Warning: The job asks for \S+ on a node but gets (\w+)", part.stderr)
    if capped:
        return mib(capped[1])
    capped = re.search(r"Warning: The job asks for \S+ a CPU but gets (\w+)", part.stderr)
    return mib(capped[1]) * preview["plan"]["cpus_per_task"] if capped else None


def broken_rules(cluster: Cluster, args: list[str], part: Grant,
                 cap: Optional[int]) -> Iterator[str]:
    options = options_of(args)
    plane_too_wide = ("Warning: Slurm can put a plane" in part.stderr
                      and "More processors requested" in part.srun_stderr)
    # With or without the plugin, these releases give a node fewer CPUs than its GPUs ask for.
    short_of_gpu_cpus = ((23, 11) <= cluster.release < (24, 11)
                         and "More processors requested" in part.srun_stderr
                         and any(node.cpus < node.gpus * int(part.env.get("SLURM_CPUS_PER_GPU", 0))
                                 for node in part.nodes))
    if part.srun_status is None or plane_too_wide or short_of_gpu_cpus:
        pass
    elif part.srun_status != 0:
        yield f"srun failed: {part.srun_stderr.strip()}"
    elif tasks_asked(options, part) not in (None, part.tasks):
        yield f"{part.tasks} tasks ran, not {tasks_asked(options, part)}"
    for node in part.nodes:
        kind = cluster.types[node.type]
        spare = int(options.get("core-spec", 0)) * kind.threads_per_core
        # Of the rest of such a node, 26.05 lists only the CPUs that make whole tasks.
        idles = options.get("threads-per-core") == "1" or options.get("hint") == "nomultithread"
        task = int(options.get("cpus-per-task", 1)) * (kind.threads_per_core if idles else 1)
        whole = kind.cpus - spare - (task - 1 if spare else 0)
        if node.cpus < whole and node.memory_mib > node.cpus * kind.mem_per_cpu_mib:
            yield f"{node} is above the ratio"
        asked = 0
        if "mem" in options:
            asked = mib(options["mem"]) or min(other.memory_mib for other in cluster.types.values()
                                               if other.partitions == kind.partitions)
        elif "mem-per-gpu" in options and "gpus-per-socket" in options and "gpus" not in options:
            asked = mib(options["mem-per-gpu"]) * int(options["sockets-per-node"])
        elif "Warning: This release of Slurm spreads CPUs" in part.stderr:
            asked = 0
        elif "mem-per-gpu" in options and node.cpus < kind.cpus:
            asked = mib(options["mem-per-gpu"]) * node.gpus
        if node.memory_mib < min(asked, cap or asked):
            yield f"{node} has less than the {asked} MiB asked, without a warning"
    # In total, since 22.05's srun lays tasks out without regard to the job's -c.
    tasks = len(part.nodes) if "overcommit" in options else part.tasks
    asked = mib(options.get("mem-per-cpu", "0")) * int(options.get("cpus-per-task", 1)) * tasks
    # The cores of --core-spec take their memory with them, as do those left that make no task.
    if cap and spare:
        cap -= (spare + (kind.cpus - spare) % int(part.fields["CPUs/Task"])) * kind.mem_per_cpu_mib
    # Whole MiB for each CPU may fall just short of a node.
    if part.memory_mib < (min(asked, cap * len(part.nodes) - part.cpus) if cap else asked):
        yield f"the job has less than the {asked} MiB asked, without a warning"


def least_totals(cluster: Cluster, plan: dict, part: Grant) -> dict:
    """The lowest that figures which are not exact may turn out."""
    # Another spread of the tasks may round fewer nodes up to whole cores.
    threads = cluster.types[part.nodes[0].type].threads_per_core
    cpus = plan["cpus"] - (plan["nodes"] - 1) * (threads - 1)
    cpus -= cpus % threads
    memory_mib = plan["memory_mib"] * cpus // plan["cpus"]
    # With or without the plugin, 22.05 takes a node's last few CPUs for a task of a job with --mem.
    if cluster.release < (23, 2) and not plan["nodes_fixed"] and "mem" in options_of(part.job.args):
        cpus -= len(part.nodes) * (plan["cpus_per_task"] - 1)
    return {**plan, "cpus": cpus, "memory_mib": memory_mib}


def differences(cluster: Cluster, preview: dict, part: Grant) -> Iterator[str]:
    plan = preview["plan"]
    may_stray = "other_nodes_possible" in codes(preview)
    # Other totals that are not exact are those of the fewest nodes.
    in_doubt = may_stray or codes(preview) & {"slurm_decides", "slurm_may_refuse", "nodes_differ"}
    granted = {"nodes": len(part.nodes), "cpus": part.cpus, "memory_mib": part.memory_mib}
    if not may_stray and not {node.type for node in part.nodes} <= set(plan["node_types"]):
        yield f"node type {part.node_type}, previewed {plan['node_types']}"
    if part.partition not in plan["partitions"].split(","):
        yield f"partition {part.partition}, previewed {plan['partitions']}"
    # The cores of --core-spec are charged and not held.
    if int(part.fields["NumCPUs"]) != part.cpus and "core-spec" not in options_of(part.job.args):
        yield f"charged for {part.fields['NumCPUs']} CPUs, but holds {part.cpus}"
    least = least_totals(cluster, plan, part)
    for key, value in granted.items():
        certain = plan["nodes_fixed" if key == "nodes" else "exact"]
        if key == "memory_mib" and (part.cpus, len(part.nodes)) == (plan["cpus"], plan["nodes"]):
            certain |= not in_doubt and part.gpus == plan["gpus"]
        at_least = key == "nodes" or not in_doubt
        if certain and value != plan[key] or at_least and value < least[key]:
            yield f"{key} {value}, previewed {plan[key]}"
    if plan["exact"] and len(part.nodes) == 1 and plan["nodes"] == 1:
        if part.nodes[0].memory_mib != plan["memory_per_node_mib"]:
            yield f"memory a node, previewed {plan['memory_per_node_mib']}"
    elif plan["mem_per_cpu_mib"] is None and "mem" in options_of(list(part.job.args)):
        if {node.memory_mib for node in part.nodes} != {plan["memory_per_node_mib"]}:
            yield f"memory a node, previewed {plan['memory_per_node_mib']}"


def faults(cluster: Cluster, preview: dict, grant: Grant) -> list[str]:
    """Empty where Slurm did as the preview said. grant.job.args is a list."""
    if preview["status"] != "planned":
        if grant.accepted:
            return [f"previewed as {preview['status']}, but accepted"]
        if preview["status"] == "refused" and "resplan: " not in grant.stderr:
            return [f"previewed as refused by the policy, but sbatch said: {grant.stderr}"]
        return []
    if not grant.accepted and "slurm_may_refuse" in codes(preview):
        as_typed = [*grant.job.args, "-A", AS_TYPED, "-p", preview["plan"]["partitions"]]
        if "mem" not in " ".join(as_typed):
            as_typed.append("--mem-per-cpu=1")
        if cluster.sbatch([*as_typed, "--test-only"]).returncode != 0:
            return []
    if not grant.accepted:
        return [f"refused: {grant.stderr.strip()}"]
    if not grant.ran:
        return [f"never ran: {grant.fields.get('Reason')}"]
    found = []
    for part in grant.parts:
        found += differences(cluster, preview, part)
        found += broken_rules(cluster, list(grant.job.args), part, announced_cap(preview, part))
        if preview["plan"]["nodes_fixed"] and part.srun_status == 0 and \
                tasks_asked(options_of(list(grant.job.args)), part) and \
                part.tasks != preview["plan"]["tasks"]:
            found.append(f"{part.tasks} tasks ran, previewed {preview['plan']['tasks']}")
    return found


def describe(grant: Grant, found: list[str]) -> str:
    got = " ".join(f"{node.name}:{node.cpus}c/{node.memory_mib}M/{node.gpus}g/{node.tasks}t"
                   for node in grant.nodes)
    return f"{' '.join(grant.job.args)} => {got}\n    " + "\n    ".join(dict.fromkeys(found))
