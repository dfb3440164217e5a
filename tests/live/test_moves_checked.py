# SPDX-License-Identifier: GPL-2.0-or-later
"""check --live on where jobs are moved to, and on partitions that are left out on purpose."""

import pytest
from editing import policy

from cluster import Cluster

POLICY = policy() + "      big: {mem_per_cpu: 32G, cpus: 8, nodes: 1, partitions: [large]}\n"


@pytest.fixture(scope="module")
def lab():
    with Cluster(POLICY, extra_conf=["EnforcePartLimits=ALL"]) as cluster:
        yield cluster


def notes(cluster, *args):
    return {note["code"]: note for note in cluster.resplan(["check", "--live", *args])["notes"]}


@pytest.mark.parametrize("source, target, shorter", [
    ("2-00:00:00", "23:00:00", True),
    ("UNLIMITED", "1-00:00:00", True),
    ("2-00:00:00", "2-00:00:00", False),
    ("2-00:00:00", "UNLIMITED", False),
])
def test_a_move_to_a_shorter_max_time_is_warned_of(lab, source, target, shorter):
    lab.output(f"scontrol update PartitionName=batch MaxTime={source}")
    lab.output(f"scontrol update PartitionName=large MaxTime={target}")
    found = notes(lab).get("redirect_time")
    assert (lab.sbatch("--test-only -t2-0 --mem-per-cpu=30G").returncode != 0) == shorter
    assert bool(found) == shorter
    if shorter:
        assert f"batch (MaxTime={source}) to large (MaxTime={target})" in found["text"]


def test_a_partition_listed_as_ungoverned_is_not_remarked_on(lab):
    draft = lab.work_dir / "draft.yaml"
    draft.write_text(POLICY + "    ungoverned: [outside]\n")
    assert "outside" in notes(lab)["ungoverned_partition"]["text"]
    assert "ungoverned_partition" not in notes(lab, draft)
