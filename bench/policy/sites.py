# SPDX-License-Identifier: GPL-2.0-or-later
"""The two clusters of the benchmark, and the four ways to run each.

All four ways have the same nodes, default memory and scheduler. They differ only in what happens to
a job that asks for more memory than the ratio.
"""

from typing import NamedTuple

from cluster import Cluster, NodeType
from cluster.nodes import Site, read_site

RATIO_MIB = 4096
POLICIES = {
    "like": f"""version: 1
clusters:
  like:
    defaults: {{mem_per_cpu: {RATIO_MIB}M}}
    partitions:
      cpu: {{types: [plain], mem_per_cpu: {RATIO_MIB}M}}
    node_types:
      plain: {{cpus: 64, mem_per_cpu: 4G, nodes: 12, node_names: "plain[1-12]"}}
""",
    "mixed": f"""version: 1
clusters:
  mixed:
    defaults: {{mem_per_cpu: {RATIO_MIB}M}}
    partitions:
      cpu: {{types: [plain, fat], mem_per_cpu: {RATIO_MIB}M}}
      gpu: {{types: [gpu], mem_per_cpu: {RATIO_MIB}M}}
    node_types:
      plain: {{cpus: 64, mem_per_cpu: 4G, nodes: 6, node_names: "plain[1-6]"}}
      fat: {{cpus: 64, mem_per_cpu: 8G, nodes: 2, node_names: "fat[1-2]"}}
      gpu: {{cpus: 32, mem_per_cpu: 4G, gpus: 4, nodes: 4, node_names: "gpu[1-4]"}}
"""}
SITES = {name: read_site(policy, name) for name, policy in POLICIES.items()}

# Backfill alone starts jobs, in order of arrival: the main scheduler would race it. Each pass
# takes the whole queue without yielding, and the log says when it begins and ends.
SCHEDULER = [
    "SchedulerType=sched/backfill", "PriorityType=priority/basic", "DebugFlags=Backfill",
    "SchedulerParameters=sched_interval=-1,bf_interval=1,bf_max_time=3600,bf_window=10080,"
    "bf_max_job_test=10000,bf_yield_interval=10000000"]


class Way(NamedTuple):
    name: str
    plugins: str = ""
    conf: tuple[str, ...] = ()
    partition_options: str = ""


STOCK = Way("stock")
MAX_MEM = Way("MaxMemPerCPU", conf=(f"MaxMemPerCPU={RATIO_MIB}",))
WEIGHTS = Way("billing weights", conf=("PriorityFlags=MAX_TRES",),
              partition_options=f"TRESBillingWeights=CPU=1,Mem={1024 / RATIO_MIB}G")
ENFORCED = Way("resplan", plugins="resplan")
WAYS = (STOCK, MAX_MEM, WEIGHTS, ENFORCED)


def partitions_of(site: Site) -> list[str]:
    return sorted({name for kind in site.types.values() for name in kind.partitions})


def types_in(site: Site, partition: str) -> list[NodeType]:
    return [kind for kind in site.types.values() if partition in kind.partitions]


def make_cluster(name: str, way: Way) -> Cluster:
    site = SITES[name]
    return Cluster(
        POLICIES[name], nodes={kind.name: kind.policy_nodes for kind in site.types.values()},
        plugins=way.plugins, extra_conf=[*SCHEDULER, f"DefMemPerCPU={RATIO_MIB}", *way.conf],
        partitions=dict.fromkeys(partitions_of(site), way.partition_options))
