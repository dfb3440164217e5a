# SPDX-License-Identifier: GPL-2.0-or-later
"""A live preview gives the error first, and the price once."""

import pytest

from cluster import RESPLAN, Cluster

WEIGHTS = "MaxTime=1-0 TRESBillingWeights=CPU=2"


@pytest.fixture(scope="module")
def weighted():
    with Cluster(name="puma", nodes={"standard": 1, "high_memory": 1, "gpu": 1},
                 partitions={"standard": WEIGHTS, "windfall": WEIGHTS}) as cluster:
        yield cluster


@pytest.mark.parametrize("options", ["-t60", "", "-t60 -a1-5", "-t60 -p windfall"])
def test_slurms_charge_stands_in_place_of_the_policys_cost(weighted, options):
    text = weighted.output(f"{RESPLAN} -c4 {options}")
    assert text.count("Charge:") == 1
    assert not [words for words in ("CPU-hour", "Cost:", "free") if words in text]


def test_the_error_and_its_fix_come_before_the_plan(weighted):
    text = weighted.run(f"{RESPLAN} -c4 -t 2-0").stdout
    assert text.splitlines()[1].startswith("Error:") and text.count("Error:") == 1
    assert text.index("#SBATCH --time=1-00:00:00") < text.index("Puma, standard node")
