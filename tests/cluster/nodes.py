# SPDX-License-Identifier: GPL-2.0-or-later
"""The nodes and partitions that a policy file describes.

This reads the YAML by itself, so that a fault in resplan's loader cannot shape the cluster that
is to expose it. It expects a valid policy.
"""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Mapping, Optional

import yaml

DEFAULT_NODE_LIMIT = 4
MIB_PER_UNIT = {"M": 1, "G": 1024, "T": 1024 * 1024}


@dataclass(frozen=True)
class NodeType:
    name: str
    standard: bool
    cpus: int
    threads_per_core: int
    mem_per_cpu_mib: int
    memory_mib: int
    policy_nodes: int
    gpus: int
    gpu_model: str
    resources: Mapping[str, int]
    feature: Optional[str]
    partitions: tuple[str, ...]


@dataclass(frozen=True)
class Node:
    name: str
    type: NodeType
    features: tuple[str, ...]


@dataclass(frozen=True)
class Site:
    name: str
    default_partition: str
    types: Mapping[str, NodeType]


def size_mib(text: str) -> int:
    match = re.fullmatch(r"([\d.]+) *([MGT])I?B?", text.upper())
    if not match:
        raise ValueError(f"{text!r} is not a size such as 5G")
    return int(Fraction(match[1]) * MIB_PER_UNIT[match[2]])


def as_list(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    return [value] if isinstance(value, str) else list(value)


def standard_type_name(types: Mapping[str, Any]) -> str:
    by_role = [name for name, keys in types.items() if keys.get("role") == "standard"]
    return by_role[0] if by_role else "standard" if "standard" in types else next(iter(types))


def read_type(name: str, cluster: Mapping[str, Any]) -> NodeType:
    types = cluster["node_types"]
    keys = types[name]
    standard = standard_type_name(types)
    host = keys if "partitions" in keys else types[keys.get("partitions_of", standard)]
    listed_in = [partition for partition, entry in cluster.get("partitions", {}).items()
                 if name in entry.get("types", [])]
    cpus, ratio = int(keys["cpus"]), size_mib(keys["mem_per_cpu"])
    return NodeType(
        name=name,
        standard=name == standard,
        cpus=cpus,
        threads_per_core=int(keys.get("threads_per_core", 1)),
        mem_per_cpu_mib=ratio,
        memory_mib=size_mib(keys["memory"]) if "memory" in keys else cpus * ratio,
        policy_nodes=int(keys.get("nodes", DEFAULT_NODE_LIMIT)),
        gpus=int(keys.get("gpus", 0)),
        gpu_model=(as_list(keys.get("gpu_models", [])) or ["volta"])[0],
        resources={key: int(count) for key, count in keys.get("resources", {}).items()},
        feature=keys.get("feature"),
        partitions=tuple(dict.fromkeys(as_list(host.get("partitions", listed_in)))),
    )


def read_site(text: str, name: Optional[str]) -> Site:
    """The cluster `name` of a policy, or its default cluster."""
    policy = yaml.load(text, yaml.BaseLoader)  # every scalar stays a string
    name = name or policy.get("default_cluster") or next(iter(policy["clusters"]))
    cluster = policy["clusters"][name]
    types = {key: read_type(key, cluster) for key in cluster["node_types"]}
    first_queue = types[standard_type_name(cluster["node_types"])].partitions[0]
    return Site(name, cluster.get("default_partition", first_queue), types)


def make_nodes(site: Site, counts: Mapping[str, int],
               features: Mapping[str, list[str]]) -> dict[str, Node]:
    """Nodes standard1, standard2 and so on. `features` adds to a node or to a whole type."""
    if unknown := set(counts) - set(site.types):
        raise ValueError(f"{site.name} has no node type {', '.join(sorted(unknown))}")
    nodes = {}
    for kind in site.types.values():
        stem = kind.name + "-" if kind.name[-1].isdigit() else kind.name
        count = counts.get(kind.name, min(kind.policy_nodes, DEFAULT_NODE_LIMIT))
        for index in range(1, count + 1):
            name = f"{stem}{index}"
            own = [kind.feature] if kind.feature else []
            own += ["cpu_a", "odd" if index % 2 else "even"]
            own += features.get(kind.name, []) + features.get(name, [])
            nodes[name] = Node(name, kind, tuple(own))
    return nodes
