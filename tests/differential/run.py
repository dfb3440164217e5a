# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs a number of draws on the sites below. As a program: [REQUESTS [SEED [SITE...]]]."""

import random
import re
import shlex
import sys
from collections import Counter
from dataclasses import replace
from typing import Iterable, Union

from cluster import ROOT, SHIPPED_POLICY, Cluster, Grant, Job, run_jobs

from .draws import Drawer
from .verdict import AS_TYPED, describe, faults, options_of

EXAMPLES = ROOT / "etc" / "examples"
NODES = 4
BATCH = 25

# Each site's share of the requests, in percent.
SITES = {
    "puma": (SHIPPED_POLICY, "puma", 30),
    "ocelote": (SHIPPED_POLICY, "ocelote", 15),
    "elgato": (SHIPPED_POLICY, "elgato", 5),
    "features": (EXAMPLES / "features.yaml", None, 8),
    "all_features": (EXAMPLES / "features.yaml", None, 7),
    "mixed": (EXAMPLES / "mixed.yaml", None, 35),
}


def small_cluster(site: str) -> Cluster:
    """The site with no more nodes in its policy than the throwaway cluster has."""
    policy, name, _ = SITES[site]
    text = re.sub(r"\bnodes: (\d+)", lambda match: f"nodes: {min(int(match[1]), NODES)}",
                  policy.read_text())
    if site == "all_features":
        text = text.replace("mem_per_cpu: 5G\n", "mem_per_cpu: 5G\n        feature: plain\n", 1)
    return Cluster(f"{text}exempt: {{accounts: {AS_TYPED}}}\n", name,
                   extra_conf=["AllowSpecResourcesUsage=yes"])


def occupy_the_rest(cluster: Cluster, grant: Grant) -> None:
    """Leaves free on the job's nodes only the CPUs and GPUs that it had."""
    jobs = []
    for node in grant.nodes:
        kind = cluster.types[node.type]
        gpus = f"--gres=gpu:{kind.gpus - node.gpus}" if kind.gpus > node.gpus else ""
        if kind.cpus > node.cpus:
            jobs.append(cluster.submit(f"-A {AS_TYPED} -p {grant.partition} -w {node.name} --mem=1 "
                                       f"-c{kind.cpus - node.cpus} {gpus}", "sleep 600"))
    cluster.wait(jobs, "RUNNING")


def fails_as_typed(cluster: Cluster, preview: dict, grant: Grant, found: list[str]) -> bool:
    """Whether a job of an inexact plan pends, or its srun fails, from an exempt account too."""
    if len(found) > 1 or not found[0].startswith(("never ran", "srun failed")) or \
            preview["plan"]["exact"]:
        return False
    args = [*grant.job.args, "-A", AS_TYPED, "-p", preview["plan"]["partitions"]]
    if "mem" not in " ".join(args):
        args.append("--mem-per-cpu=1")

    def fails_alike(*more: str) -> bool:
        [stock] = run_jobs(cluster, [replace(grant.job, args=[*args, *more])], patience=4)
        return stock.accepted and (stock.ran, stock.srun_status) == (grant.ran, grant.srun_status)

    if fails_alike():
        return True
    if not grant.ran:
        return False
    # It may take nodes that have no more free than the job got.
    occupy_the_rest(cluster, grant)
    alike = fails_alike("-w", ",".join(node.name for node in grant.nodes))
    cluster.cancel_all()
    return alike


def compare(cluster: Cluster, requests: Iterable[Union[str, list[str]]],
            tally: Counter) -> list[str]:
    """Runs the requests together, so that most of them meet partly busy nodes."""
    requests = [shlex.split(args) if isinstance(args, str) else args for args in requests]
    previews = [cluster.resplan(args) for args in requests]
    report = []
    # A step that can never start would otherwise wait for ever.
    # With or without the plugin, srun fails on inheriting an arbitrary distribution.
    jobs = [Job(args, srun="--immediate=15" + " -m block" * ("arbitrary" in args))
            for args in requests]
    # And it fails on a total of GPUs beside a count for each socket.
    jobs = [Job(job.args, srun=None) if {"gpus", "gpus-per-socket"} <= set(options_of(job.args))
            else job for job in jobs]
    for preview, grant in zip(previews, run_jobs(cluster, jobs, patience=4)):
        tally[preview["status"]] += 1
        tally["inexact"] += preview["status"] == "planned" and not preview["plan"]["exact"]
        found = faults(cluster, preview, grant)
        if found and fails_as_typed(cluster, preview, grant, found):
            tally["failed as typed too"] += 1
        elif found:
            tally["disagreements"] += 1
            report.append(describe(grant, found))
    return report


def run_site(site: str, requests: int, seed: int, tally: Counter) -> Iterable[str]:
    count = requests * SITES[site][2] // 100
    with small_cluster(site) as cluster:
        drawer = Drawer(cluster, seed)
        for start in range(0, count, BATCH):
            batch = [drawer.draw().args for _ in range(min(BATCH, count - start))]
            yield from (f"{site}: {text}" for text in compare(cluster, batch, tally))


def main(requests: str = "2000", seed: str = "", *sites: str) -> int:
    seed = seed or str(random.SystemRandom().randrange(10 ** 9))
    print(f"Seed {seed}", flush=True)
    tally: Counter = Counter(disagreements=0)
    for site in sites or SITES:
        for text in run_site(site, int(requests), int(seed), tally):
            print(text, flush=True)
    print(", ".join(f"{count} {what}" for what, count in tally.most_common()))
    return 1 if tally["disagreements"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
