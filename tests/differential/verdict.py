# SPDX-License-Identifier: GPL-2.0-or-later
"""Holds what a job got against its preview, and against docs/rules.md.

The second goes by the options and the nodes, so it does not share the planner's faults.
"""

import re
import shlex
from collections import Counter
from typing import Iterable, Iterator, Optional, Union

import yaml

from cluster import Cluster, Grant, Job, NodeGrant, run_jobs
from cluster.jobs import expand_hosts

MIB_PER_UNIT = {"": 1, "M": 1, "G": 1024, "T": 1024 * 1024}
AS_TYPED = "as_typed"  # an exempt account
SHORT_OPTIONS = {"n": "ntasks", "N": "nodes", "c": "cpus-per-task", "O": "overcommit"}
UNUSUAL_OPTIONS = {"ntasks-per-socket", "ntasks-per-gpu", "gpus-per-socket", "overcommit",
                   "spread-job", "core-spec", "thread-spec", "mincpus"}
SLACK = 1.1  # how much leaner than a job its node may be, where a partition mixes nodes


def options_of(args: Iterable[str]) -> dict[str, str]:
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


def codes(preview: dict) -> set[str]:
    return {note["code"] for note in preview["notes"]}


def is_unusual(options: dict[str, str]) -> bool:
    gpus = int(options.get("gpus", options.get("gres", "1")).split(":")[-1])
    return bool(UNUSUAL_OPTIONS & set(options) or "*" in options.get("constraint", "") or
                re.match("plane|arbitrary", options.get("distribution", "")) or
                "gpus" in options and gpus < int(options.get("nodes", "1").split("-")[0]) or
                "cpus-per-gpu" in options and
                int(options.get("ntasks", 1)) > gpus * int(options["cpus-per-gpu"]))


def setting(cluster: Cluster, partition: str, key: str) -> Optional[str]:
    found = re.search(rf"PartitionName={partition} .*\b{key}=(\w+)", cluster.conf_path.read_text())
    return found and found[1]


def pays(cluster: Cluster, preview: dict, part: Grant, node: NodeGrant, mixed: bool) -> bool:
    """Whether the job's CPUs on the node pay for its memory, or are all that it can have."""
    kind = cluster.types[node.type]
    ratio, most = kind.mem_per_cpu_mib, kind.cpus
    most -= int(options_of(part.job.args).get("core-spec", 0)) * kind.threads_per_core
    if mixed:
        candidates = [cluster.types[name] for name in cluster.types
                      if set(cluster.types[name].partitions) &
                      set(preview["plan"]["partitions"].split(","))]
        if "node_may_be_leaner" in codes(preview):
            ratio = max(each.mem_per_cpu_mib for each in candidates)
        ratio *= SLACK
        most = min(most, int(setting(cluster, part.partition, "MaxCPUsPerNode") or most))
        # Where it cannot be given the node itself, each task gets the same whole cores.
        if any("as many as fit" in note["text"] for note in preview["notes"]):
            most = min(most, *(each.cpus for each in candidates)) // 2
    return node.memory_mib <= node.cpus * ratio or node.cpus >= most


def above_ratio(cluster: Cluster, preview: dict, grant: Grant, mixed: bool) -> Iterator[str]:
    if "not_raised" not in codes(preview):
        yield from (f"{node} is above the ratio" for part in grant.parts for node in part.nodes
                    if not pays(cluster, preview, part, node, mixed))


def tasks_asked(cluster: Cluster, options: dict[str, str], part: Grant) -> Optional[int]:
    """How many tasks srun starts without the plugin, where the options settle that."""
    if "ntasks" in options:
        return int(options["ntasks"])
    if "ntasks-per-node" in options:
        return int(options["ntasks-per-node"]) * len(part.nodes)
    # With -c and no task count, srun fills whatever CPUs the job holds: a node, or a core.
    whole = ("exclusive" in options or
             setting(cluster, part.partition, "OverSubscribe") == "EXCLUSIVE")
    threads = max(cluster.types[node.type].threads_per_core for node in part.nodes)
    if "cpus-per-task" in options and (whole or int(options["cpus-per-task"]) < threads):
        return None
    return len(part.nodes)


def losses(cluster: Cluster, part: Grant) -> Iterator[str]:
    options = options_of(part.job.args)
    if part.srun_status != 0:
        yield f"srun failed: {part.srun_stderr.strip()}"
    elif tasks_asked(cluster, options, part) not in (None, part.tasks):
        yield f"{part.tasks} tasks ran, not {tasks_asked(cluster, options, part)}"
    capped = re.search(r"Warning: The job asks for \S+ (on a node|a CPU) but gets (\w+)",
                       part.stderr)
    cpus = int(options.get("cpus-per-task", 1)) * part.tasks
    asked = mib(options.get("mem-per-cpu", "0")) * cpus
    if capped:
        # Whole MiB for each CPU may fall just short of a node.
        asked = min(asked, mib(capped[2]) * cpus if capped[1] == "a CPU" else
                    mib(capped[2]) * len(part.nodes) - part.cpus)
    if part.memory_mib < asked:
        yield f"the job has less than the {asked} MiB asked, without a warning"
    for node in part.nodes:
        asked = mib(options.get("mem", "0"))
        # A job that is given a whole node holds GPUs that it did not ask for.
        if node.cpus < cluster.types[node.type].cpus:
            asked += mib(options.get("mem-per-gpu", "0")) * node.gpus
        if node.memory_mib < asked:
            yield f"{node} has less than the {asked} MiB asked"


def differences(cluster: Cluster, preview: dict, part: Grant) -> Iterator[str]:
    plan = preview["plan"]
    types = {node.type for node in part.nodes}
    if "other_nodes_possible" not in codes(preview) and types - set(plan["node_types"]) and \
            set(plan["node_types"]) <= set(cluster.types):
        yield f"node type {part.node_type}, previewed {plan['node_types']}"
    if part.partition not in plan["partitions"].split(","):
        yield f"partition {part.partition}, previewed {plan['partitions']}"
    granted = {}
    if plan["exact"]:
        granted.update(cpus=int(part.fields["NumCPUs"]), memory_mib=part.memory_mib)
    if plan["nodes_fixed"]:
        granted.update(nodes=len(part.nodes))
    yield from (f"{key} {value}, previewed {plan[key]}"
                for key, value in granted.items() if value != plan[key])


def nodes_listed(site: dict, partition: str, name: str) -> int:
    types = site["partitions"][partition]["types"]
    if isinstance(types, dict):
        return types.get(name, 0)
    return len(expand_hosts(site["node_types"][name]["node_names"])) * (name in types)


def is_meant_to_run(cluster: Cluster, preview: dict, mixed: bool) -> bool:
    """Slurm decides on a job beyond a limit, and on one with more nodes than a partition lists."""
    if not mixed or "beyond_limit" in codes(preview):
        return not mixed
    plan = preview["plan"]
    site = yaml.safe_load(cluster.policy_path.read_text())["clusters"][cluster.name]
    types = [name for name in plan["node_types"]
             if site["node_types"][name]["cpus"] * plan["nodes"] >= plan["cpus"]]
    return any(plan["nodes"] <= sum(nodes_listed(site, each, name) for name in types)
               for each in plan["partitions"].split(","))


def ordinary_faults(cluster: Cluster, preview: dict, grant: Grant, mixed: bool) -> Iterator[str]:
    if preview["status"] != "planned":
        if grant.ran or grant.accepted and not mixed:
            yield f"previewed as {preview['status']}, but accepted"
        if preview["status"] == "refused" and "resplan: " not in grant.stderr:
            yield f"previewed as refused by the policy, but sbatch said: {grant.stderr}"
    elif not grant.ran and is_meant_to_run(cluster, preview, mixed):
        yield f"never ran: {grant.fields.get('Reason') or grant.stderr.strip()}"
    for part in grant.parts if preview["plan"] else []:
        yield from differences(cluster, preview, part)
        yield from losses(cluster, part)


def unusual_faults(preview: dict, grant: Grant) -> Iterator[str]:
    if preview["status"] == "refused" and "resplan: " not in grant.stderr:
        yield f"refused without a word of why: {grant.stderr}"
    if "cpus_raised" in codes(preview) and grant.accepted and "Warning: " not in grant.stderr:
        yield "raised without a warning"


def describe(grant: Grant, found: Iterable[str]) -> str:
    got = " ".join(f"{node.name}:{node.cpus}c/{node.memory_mib}M/{node.gpus}g/{node.tasks}t"
                   for node in grant.nodes)
    return f"{' '.join(grant.job.args)} => {got}\n    " + "\n    ".join(dict.fromkeys(found))


def turned_away(cluster: Cluster, grants: list[Grant]) -> list[str]:
    """Those of the jobs that did not run, and do from an exempt account."""
    jobs = [Job([*grant.job.args, "-A", AS_TYPED], srun=None) for grant in grants if not grant.ran]
    return [describe(stock, ["runs only without the plugin"])
            for stock in run_jobs(cluster, jobs, patience=3) if stock.ran]


def compare(cluster: Cluster, requests: Iterable[Union[str, list[str]]], tally: Counter,
            mixed: bool = False) -> list[str]:
    """Runs the requests together, so that most meet partly busy nodes, and describes each fault.

    `mixed` is for a policy whose partitions list their types, as `resplan init` writes it.
    """
    requests = [shlex.split(args) if isinstance(args, str) else args for args in requests]
    previews = [cluster.resplan(args) for args in requests]
    # A step that can never start would otherwise wait for ever.
    jobs = [Job(args, srun=None if is_unusual(options_of(args)) else "--immediate=15")
            for args in requests]
    grants = run_jobs(cluster, jobs, patience=4)
    cluster.check_daemons()
    report = []
    for preview, grant in zip(previews, grants):
        unusual = grant.job.srun is None
        tally[preview["status"]] += 1
        tally["unusual"] += unusual
        tally["inexact"] += preview["status"] == "planned" and not preview["plan"]["exact"]
        found = list(unusual_faults(preview, grant) if unusual else
                     ordinary_faults(cluster, preview, grant, mixed))
        if preview["plan"]:
            found += above_ratio(cluster, preview, grant, mixed)
        report += [describe(grant, found)] if found else []
    if mixed:
        report += turned_away(cluster, [grant for grant in grants if grant.job.srun])
    tally["disagreements"] += len(report)
    return report
