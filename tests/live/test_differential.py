# SPDX-License-Identifier: GPL-2.0-or-later
"""The preview equals the allocation, for seeded requests of every shape."""

from collections import Counter

import pytest

from cluster import Job, run_jobs
from differential.mixed import run_cluster
from differential.random_sites import drafted_cluster
from differential.run import SITES, run_site

REQUESTS = 120
SEED = 1


@pytest.mark.parametrize("site", SITES)
def test_preview_equals_allocation(site):
    tally = Counter()
    report = list(run_site(site, REQUESTS, SEED, tally))
    assert not report, "\n".join(report)
    assert tally["planned"] > tally["refused"] + tally["invalid"]


@pytest.mark.parametrize("index", range(2))
def test_no_job_is_turned_away_on_a_random_mixed_cluster(index):
    tally = Counter()
    report = list(run_cluster(f"{SEED}/{index}", 25, tally))
    assert not report, "\n".join(report)
    assert tally["planned"] > tally["did not run"]


def test_a_job_of_whole_nodes_keeps_those_that_have_its_memory():
    types = {name: {"cpus": 16, "mem_per_cpu": ratio, "nodes": 2, "partitions": ["day", "week"]}
             for name, ratio in (("lean", "4000M"), ("rich", "8000M"))}
    with drafted_cluster(types, {"day": "", "week": "OverSubscribe=EXCLUSIVE"}) as cluster:
        grants = run_jobs(cluster, [Job("-p day --exclusive --mem-per-cpu=8000"),
                                    Job("-p week --mem-per-cpu=8000")])
    assert [grant.memory_mib for grant in grants] == [16 * 8000] * 2


@pytest.mark.parametrize("limit, options", [
    ("MaxCPUsPerNode=20", "-n71 --mem=0"), ("MaxMemPerNode=30000", "-n60 --mem-per-cpu=4100")])
def test_a_job_that_needs_most_of_a_limited_partition_runs(limit, options):
    types = {name: {"cpus": cpus, "mem_per_cpu": "4000M", "nodes": nodes, "partitions": ["day"]}
             for name, cpus, nodes in (("small", 16, 2), ("large", 24, 3))}
    with drafted_cluster(types, {"day": limit}) as cluster:
        [grant] = run_jobs(cluster, [Job(options)], patience=4)
    assert grant.ran, grant.stderr
