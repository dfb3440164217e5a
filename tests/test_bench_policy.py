# SPDX-License-Identifier: GPL-2.0-or-later
"""The arithmetic of `make bench-policy`, on a day of three jobs."""

import pytest

from cluster import NodeGrant
from policy import figures
from policy.day import Job, gpus_of
from policy.sites import SITES
from policy.ticks import Ran


def ran(start_hour, run_hours, typed_cpus, cpus, gib):
    """With one GPU of a node that has 32 CPUs, 128G and 4 GPUs. It arrived at hour 0."""
    return Ran(Job("", "gpu", typed_cpus, 0, run_hours, run_hours), start_hour,
               [NodeGrant("gpu1", "gpu", cpus, gib * 1024, 1, 0)], cpus, "")


STOCK = {0: ran(0, 3, 2, 2, 100), 1: ran(1, 1, 10, 10, 26), 2: ran(3, 2, 32, 32, 8)}
ENFORCED = {0: ran(0, 3, 2, 25, 100), 1: ran(3, 1, 10, 10, 26)}  # The third was refused.


def test_what_is_stranded_within_the_day():
    # Hours 0 and 2: 30 idle CPUs, and 28G for 7. Hour 1: 20 CPUs and 2 GPUs idle, and 2G for none.
    # Hour 3: 3 idle GPUs and no idle CPU. Hour 4 is past the day.
    assert figures.stranded(STOCK, SITES["mixed"].types, 4) == (23 + 20 + 23, 2, 3)


def test_added_cpus_are_load_and_bill_but_not_work():
    assert figures.cpus_by_hour(STOCK, ENFORCED, 4) == [25, 35, 25, 32]
    assert figures.bill_change(STOCK, ENFORCED) == (75 + 10) / (6 + 10) - 1
    assert figures.finished_cpu_hours(ENFORCED, 3) == 6
    assert figures.wait_hours(ENFORCED) == [0, 3]


@pytest.mark.parametrize("header, gpus", [
    ("--mem=4G", 0), ("--gres=gpu", 2), ("--gres=gpu:3", 6), ("--gpus=3", 3),
    ("--gpus-per-node=4", 8), ("--nodes=2 --ntasks-per-node=3 --gpus-per-task=1", 6)])
def test_the_gpus_of_a_job_on_two_nodes(header, gpus):
    assert gpus_of(header, 2) == gpus
