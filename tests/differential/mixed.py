# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs random requests on random mixed clusters. As a program: [CLUSTERS [SEED [FIRST]]]."""

import random
import sys
from collections import Counter

from .draws import Drawer
from .random_sites import random_cluster
from .verdict import compare

REQUESTS = 40  # on each cluster


def run_cluster(seed: str, requests: int, tally: Counter) -> list[str]:
    with random_cluster(seed) as cluster:
        drawer = Drawer(cluster, seed)
        report = compare(cluster, [drawer.draw() for _ in range(requests)], tally, mixed=True)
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
