# SPDX-License-Identifier: GPL-2.0-or-later
"""The preview equals the allocation, for seeded requests of every shape."""

from collections import Counter

import pytest

from differential.mixed import run_cluster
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
