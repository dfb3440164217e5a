# SPDX-License-Identifier: GPL-2.0-or-later
"""Random clusters whose partitions mix nodes, under the policy that `resplan init` writes."""

import random
from contextlib import contextmanager
from typing import ContextManager, Iterator

import yaml

from cluster import RESPLAN, Cluster

from .verdict import AS_TYPED

PARTITIONS = ("day", "week", "scavenge")
IN_FORCE = " is in force "
# The plugin needs a policy to start with, and init a running cluster.
PLACEHOLDER = """version: 1
clusters: {site: {node_types: {none: {cpus: 1, mem_per_cpu: 1G, partitions: none}}}}
"""


def draw_types(chance: random.Random) -> dict:
    """In the words of a policy, except that several types may name one partition."""
    steerable = chance.random() < 0.6
    types = {}
    for name in "abcde"[:chance.randint(3, 5)]:
        gpus = name in "ce" and chance.choice([0, 2, 4])
        others = [other for other in PARTITIONS[1:] if name == "a" or chance.random() < 0.6]
        types[name] = {
            "cpus": chance.choice([8, 16, 24, 32, 48, 64]),
            "mem_per_cpu": f"{chance.choice([1900, 3900, 4096, 5800, 8000, 31000])}M",
            "threads_per_core": chance.choice([1, 1, 1, 2]),
            "nodes": chance.randint(1, 4),
            "partitions": [PARTITIONS[0], *others],
            **({"feature": f"is_{name}"} if steerable else {}),
            **({"gpus": gpus, "gpu_models": [f"model{name}"]} if gpus else {})}
    return types


def draw_settings(chance: random.Random) -> str:
    defaults = ["", "DefMemPerCPU=1000", "DefMemPerCPU=1000", "DefMemPerCPU=4000",
                "DefMemPerNode=8000", "DefMemPerCPU=1000 DefCpuPerGPU=3 DefMemPerGPU=12000"]
    limits = ["", "", "", "", "MaxCPUsPerNode=20", "MinNodes=2", "MaxNodes=2",
              "MaxMemPerNode=100000", "OverSubscribe=EXCLUSIVE"]
    return f"{chance.choice(defaults)} {chance.choice(limits)}"


@contextmanager
def drafted_cluster(types: dict, settings: dict[str, str],
                    select: str = "CR_Core_Memory") -> Iterator[Cluster]:
    site = {"version": 1, "clusters": {"site": {"node_types": types}}}
    with Cluster(yaml.safe_dump(site), extra_conf=[f"SelectTypeParameters={select}"],
                 partitions=settings,
                 before_slurm=lambda new: new.policy_path.write_text(PLACEHOLDER)) as cluster:
        policy = yaml.safe_load(cluster.output([RESPLAN, "init"]))
        for keys in (policy, policy["clusters"]["site"]):
            keys.pop("mode", None)
        policy["exempt"] = {"accounts": AS_TYPED}
        loads = cluster.log().count(IN_FORCE)
        cluster.policy_path.write_text(yaml.safe_dump(policy, sort_keys=False,
                                                      default_flow_style=None))
        cluster.wait_until(lambda: cluster.log().count(IN_FORCE) > loads, "init's policy")
        yield cluster


def random_cluster(seed: str) -> ContextManager[Cluster]:
    chance = random.Random(seed)
    types = draw_types(chance)
    select = chance.choice(["CR_Core_Memory"] * 4 +
                           ["CR_CPU_Memory", "CR_Core_Memory,CR_ONE_TASK_PER_CORE"])
    return drafted_cluster(types, {name: draw_settings(chance) for name in PARTITIONS}, select)
