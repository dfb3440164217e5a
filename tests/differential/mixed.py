# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs random requests on random mixed clusters. As a program: [CLUSTERS [SEED [FIRST]]].

Whatever goes wrong is tried again from an exempt account, and is a fault only if Slurm alone does
better.
"""

import random
import re
import sys
from collections import Counter
from typing import Iterator

from cluster import Cluster, Grant, Job, run_jobs

from .control import fails_alike
from .draws import Drawer
from .random_sites import random_cluster
from .verdict import AS_TYPED, announced_cap, broken_rules, codes, describe, options_of

REQUESTS = 40  # on each cluster
SLACK = 1.1
# What the preview says where a job may hold more memory than its CPUs come with.
UNPAID = re.compile("may land on a|as many as fit|keeps its CPUs")
IN_DOUBT = {"slurm_decides", "slurm_may_refuse", "nodes_differ", "node_may_be_leaner", "not_raised",
            "beyond_limit"}


def worked(grant: Grant) -> bool:
    return grant.ran and all(part.srun_status in (0, None) for part in grant.parts)


def faults_in_part(cluster: Cluster, preview: dict, part: Grant, may_cap: bool) -> Iterator[str]:
    plan, args = preview["plan"], list(part.job.args)
    if part.partition not in options_of(args).get("partition", "day").split(","):
        yield f"moved to {part.partition}"
    granted = {"cpus": int(part.fields["NumCPUs"]), "memory_mib": part.memory_mib}
    for key, value in granted.items():
        if plan["exact"] and value != plan[key]:
            yield f"{key} {value}, previewed {plan[key]}"
    if not codes(preview) & IN_DOUBT and len(part.nodes) != plan["nodes"] and plan["nodes_fixed"]:
        yield f"{len(part.nodes)} nodes, previewed {plan['nodes']}"
    settings = re.search(rf"PartitionName={part.partition} .*", cluster.conf_path.read_text())[0]
    args += ["--exclusive"] * ("OverSubscribe=EXCLUSIVE" in settings)
    cap = announced_cap(preview, part) if may_cap else None
    yield from (fault for fault in broken_rules(cluster, args, part, cap)
                if "above the ratio" not in fault)
    limit = re.search(r"MaxCPUsPerNode=(\d+)", settings)
    excused = any(UNPAID.search(note["text"]) for note in preview["notes"])
    for node in part.nodes:
        kind = cluster.types[node.type]
        most = min(kind.cpus, int(limit[1])) if limit else kind.cpus
        # A job that outgrows the nodes it names pays by those.
        if node.name not in options_of(args).get("nodelist", node.name).split(","):
            continue
        if node.memory_mib > SLACK * node.cpus * kind.mem_per_cpu_mib and node.cpus < most \
                and not excused:
            yield f"{node} is above its ratio, without a word"


def faults(cluster: Cluster, preview: dict, grant: Grant, stock: Grant) -> list[str]:
    if not worked(grant):
        what = grant.srun_stderr if grant.ran else grant.fields.get("Reason") or grant.stderr
        return [f"works without the plugin, but: {what.strip()}"] if worked(stock) else []
    if preview["status"] != "planned":
        return [f"previewed as {preview['status']}, but it ran"]
    refused_as_typed = bool(stock.stderr) and not stock.accepted
    found = [fault for part in grant.parts
             for fault in faults_in_part(cluster, preview, part, refused_as_typed)]
    # What Slurm alone gets wrong, such as a count of tasks, it may get wrong here too.
    broken = broken_rules(cluster, list(grant.job.args), stock, None) if worked(stock) else []
    own = {fault.split(" ", 1)[1] for fault in broken if "above the ratio" not in fault}
    return [fault for fault in found if fault.split(" ", 1)[1] not in own]


def compare(cluster: Cluster, drawn: list[list[str]], tally: Counter) -> list[str]:
    previews = [cluster.resplan(args) for args in drawn]
    jobs = [Job(args, srun=None if {"gpus", "gpus-per-socket"} <= set(options_of(args))
                else "--immediate=15") for args in drawn]
    doubtful = []
    for preview, grant in zip(previews, run_jobs(cluster, jobs, patience=3)):
        tally[preview["status"] if worked(grant) else "did not run"] += 1
        tally["exact"] += worked(grant) and bool(preview["plan"]) and preview["plan"]["exact"]
        if not worked(grant) or faults(cluster, preview, grant, Grant(grant.job, "")):
            doubtful.append((preview, grant))
    as_typed = [Job([*grant.job.args, "-A", AS_TYPED], srun=grant.job.srun)
                for _, grant in doubtful]
    report = []
    for (preview, grant), stock in zip(doubtful, run_jobs(cluster, as_typed, patience=3)):
        found = faults(cluster, preview, grant, stock)
        if found and grant.srun_status and fails_alike(cluster, grant, stock.job.args):
            tally["failed as typed too"] += 1
        elif found:
            tally["disagreements"] += 1
            report.append(describe(grant, found))
    return report


def run_cluster(seed: str, requests: int, tally: Counter) -> list[str]:
    with random_cluster(seed) as cluster:
        drawer = Drawer(cluster, random.Random(seed).randrange(10 ** 9))
        report = compare(cluster, [drawer.draw().args for _ in range(requests)], tally)
    return report and [f"Cluster {seed}:", *report]


def main(clusters: str = "25", seed: str = "", first: str = "0") -> int:
    seed = seed or str(random.SystemRandom().randrange(10 ** 9))
    print(f"Seed {seed}", flush=True)
    tally: Counter = Counter(disagreements=0)
    for index in range(int(first), int(first) + int(clusters)):
        for text in run_cluster(f"{seed}/{index}", REQUESTS, tally):
            print(text, flush=True)
    print(", ".join(f"{count} {what}" for what, count in tally.most_common()))
    return 1 if tally["disagreements"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
