# SPDX-License-Identifier: GPL-2.0-or-later
"""The preview equals the allocation, for seeded requests of every shape."""

from collections import Counter

import pytest

from differential.run import SITES, run_site

REQUESTS = 120
SEED = 1


@pytest.mark.parametrize("site", SITES)
def test_preview_equals_allocation(site):
    tally = Counter()
    report = list(run_site(site, REQUESTS, SEED, tally))
    assert not report, "\n".join(report)
    assert tally["planned"] > tally["refused"] + tally["invalid"]
