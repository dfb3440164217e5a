# SPDX-License-Identifier: GPL-2.0-or-later
"""As many jobs run on a node at once as the preview says fit."""

import pytest

from cluster import Cluster

POLICY = """version: 1
clusters:
  farm:
    node_types:
      standard:
        mem_per_cpu: 512M
        cpus: 4
        nodes: 1
        resources: {maya: 1}
        partitions: [render]
      small_memory:
        role: by_request
        mem_per_cpu: 512M
        cpus: 4
        memory: 1G
        nodes: 1
        partitions: {render: small}
      gpu:
        mem_per_cpu: 512M
        cpus: 4
        nodes: 1
        gpus: 2
        partitions: {render: gpu}
"""


@pytest.fixture(scope="module")
def farm():
    with Cluster(POLICY) as cluster:
        yield cluster


@pytest.mark.parametrize("options, jobs, limit", [
    ("-n1", 4, "cpus"),
    ("--mem=1000", 2, "cpus"),
    ("-c3", 1, "cpus"),
    ("--exclusive", 1, "whole_node"),
    ("--gres=maya:1", 1, "resource"),
    ("--gres=gpu:1", 2, "gpus"),
    ("-p small -n1", 2, "memory"),
])
def test_a_node_runs_as_many_as_the_preview_says(farm, options, jobs, limit):
    plan = farm.resplan(options)["plan"]
    assert (plan["jobs_per_node"], plan["packing"]["limit"]) == (jobs, limit)
    try:
        *fitting, extra = [farm.submit(options, "sleep 300") for _ in range(jobs + 1)]
        farm.wait(fitting, "RUNNING")
        farm.wait_until(lambda: farm.job(extra)["Reason"] != "None" or
                        farm.job(extra)["JobState"] != "PENDING", "Slurm to try one more")
        assert farm.job(extra)["JobState"] == "PENDING"
        assert len({farm.job(job)["NodeList"] for job in fitting}) == 1

        # It waited only for room.
        farm.run(["scancel", str(fitting[0])], check=True)
        farm.wait(extra, "RUNNING")
    finally:
        farm.cancel_all()
