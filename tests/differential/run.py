# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs a number of draws on the sites below. As a program: [REQUESTS [SEED [SITE...]]]."""

import random
import re
import sys
from collections import Counter
from typing import Iterable

from cluster import ROOT, SHIPPED_POLICY, Cluster

from .draws import Drawer
from .verdict import AS_TYPED, compare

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


def run_site(site: str, requests: int, seed: int, tally: Counter) -> Iterable[str]:
    count = requests * SITES[site][2] // 100
    with small_cluster(site) as cluster:
        drawer = Drawer(cluster, f"{site} {seed}")
        for start in range(0, count, BATCH):
            batch = [drawer.draw() for _ in range(min(BATCH, count - start))]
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
