# SPDX-License-Identifier: GPL-2.0-or-later
"""A Lua plugin that records what sbatch, srun and salloc send to the controller."""

import pytest

from cluster import Cluster

# It refuses each job, so that none runs, unless the job's comment asks it to see every component.
RECORDER = """
local fields = {"num_tasks", "min_nodes", "max_nodes", "cpus_per_task", "ntasks_per_node",
                "min_mem_per_node", "min_mem_per_cpu", "time_limit", "shared", "partition",
                "features"}

function slurm_job_submit(job)
    local record = io.open(job.work_dir .. "/sent", "a")
    for _, name in ipairs(fields) do
        local value = job[name]
        if type(value) == "number" then value = string.format("%.0f", value) end
        if value ~= nil then record:write(name, "=", value, "\\31") end
    end
    record:write("\\30")
    record:close()
    return job.comment == "whole" and slurm.SUCCESS or slurm.ERROR
end

function slurm_job_modify() return slurm.SUCCESS end
"""


@pytest.fixture(scope="module")
def recorder():
    with Cluster(plugins="lua", lua=RECORDER, nodes={"high_memory": 1, "gpu": 1}) as cluster:
        (cluster.work_dir / "hosts").write_text("# two nodes\nn1\nn2\n")
        yield cluster


def as_request(record):
    sent = dict(item.split("=", 1) for item in record.split("\x1f") if item)

    def number(name, unset):
        value = int(sent.get(name, unset))
        return None if value >= unset else value

    short, long, wide = 0xFFFE, 0xFFFFFFFE, 2**62
    return {
        "ntasks": number("num_tasks", long), "min_nodes": number("min_nodes", long),
        "max_nodes": number("max_nodes", long), "cpus_per_task": number("cpus_per_task", short),
        "ntasks_per_node": number("ntasks_per_node", short),
        "mem_mib": number("min_mem_per_node", wide),
        "mem_per_cpu_mib": number("min_mem_per_cpu", wide),
        "time_minutes": number("time_limit", long), "exclusive": sent["shared"] == "0",
        "partition": sent.get("partition") or None, "constraint": sent.get("features") or None,
    }


def send(cluster, argv, env=None):
    """The command's result, and a record for each component that reached the controller."""
    record = cluster.work_dir / "sent"
    record.write_text("")
    record.chmod(0o666)
    result = cluster.run(argv, env=env)
    return result, record.read_text().split("\x1e")[:-1]
