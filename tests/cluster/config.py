# SPDX-License-Identifier: GPL-2.0-or-later
"""The text of the throwaway cluster's configuration files."""

import os
import pwd
import socket
from pathlib import Path
from typing import Iterable, Mapping, Sequence

from .nodes import Node, NodeType, Site

UNGOVERNED_PARTITION = "outside"


def host_name_is_loopback() -> bool:
    try:
        return socket.gethostbyname(socket.gethostname()) == "127.0.0.1"
    except OSError:
        return False


def host_name() -> str:
    return socket.gethostname().split(".")[0] if host_name_is_loopback() else "localhost"


def loopback_environment() -> dict[str, str]:
    """Slurm listens either everywhere or on the host name's address, so that must be 127.0.0.1.

    Where it is not, as on most desktops and in containers, nss_wrapper gives Slurm another name.
    """
    if host_name_is_loopback():
        return {}
    return {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTNAME": host_name(),
            "NSS_WRAPPER_DISABLE_DEEPBIND": "1"}  # which the sanitizers cannot work with


def settings(name: str, folder: Path, port: int) -> dict[str, str]:
    user = pwd.getpwuid(os.getuid()).pw_name
    return {
        "ClusterName": name,
        "SlurmctldHost": f"{host_name()}(127.0.0.1)",
        "SlurmctldPort": str(port),
        "CommunicationParameters": "NoInAddrAny,NoCtldInAddrAny",
        "SlurmUser": user,
        "SlurmdUser": user,
        "AuthType": "auth/munge",
        "AuthInfo": f"socket={folder}/munge.socket",
        "StateSaveLocation": f"{folder}/state",
        "SlurmctldPidFile": f"{folder}/slurmctld.pid",
        "SlurmdPidFile": f"{folder}/spool/%n.pid",
        "SlurmdSpoolDir": f"{folder}/spool/%n",
        "SlurmctldLogFile": f"{folder}/log/slurmctld.log",
        "SlurmdLogFile": f"{folder}/log/%n.log",
        "SlurmdParameters": "config_overrides",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/none",
        "MpiDefault": "none",
        "MailProg": "/bin/true",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0,sched_interval=1,"
                               "bf_interval=1,default_queue_depth=1000",
        # The end of an epilog is the one event that runs the scheduler at once, not on its tick.
        "Epilog": "/bin/true",
        "ScronParameters": "enable",
        "ReturnToService": "2",
        "KillWait": "1",
        "MessageTimeout": "60",  # a busy test machine is not a dead controller
        "MinJobAge": "3600",
        "MaxJobCount": "100000",
    }


def counted_resources(kind: NodeType) -> list[str]:
    gpus = [f"gpu:{kind.gpu_model}:{kind.gpus}"] if kind.gpus else []
    return gpus + [f"{name}:{count}" for name, count in kind.resources.items()]


def node_line(node: Node, port: int) -> str:
    kind = node.type
    cores = kind.cpus // kind.threads_per_core
    sockets = 2 if cores % 2 == 0 else 1
    gres = ",".join(counted_resources(kind))
    # Where types share a partition, Slurm fills the lightest nodes first.
    weight = 1 if kind.standard else kind.memory_mib
    return (f"NodeName={node.name} NodeAddr=127.0.0.1 NodeHostname=localhost Port={port} "
            f"CPUs={kind.cpus} Sockets={sockets} CoresPerSocket={cores // sockets} "
            f"ThreadsPerCore={kind.threads_per_core} RealMemory={kind.memory_mib} "
            f"Weight={weight} Features={','.join(node.features)}"
            + (f" Gres={gres}" if gres else ""))


def partition_lines(site: Site, nodes: Sequence[Node], extra: Mapping[str, str]) -> list[str]:
    """`extra` holds more options for a partition; a new name is made over the standard nodes."""
    members: dict[str, list[str]] = {
        name: [] for kind in site.types.values() for name in kind.partitions}
    for node in nodes:
        for name in node.type.partitions:
            members[name].append(node.name)
    for name in (UNGOVERNED_PARTITION, site.default_partition, *extra):
        members.setdefault(name, [node.name for node in nodes if node.type.standard])
    lines = []
    for name, names in members.items():
        options = extra.get(name, "")
        if "Nodes=" not in [word[:6] for word in options.split()]:
            options += f' Nodes="{",".join(names)}"'
        if name == site.default_partition:
            options += " Default=YES"
        lines.append(f"PartitionName={name} {options.strip()}")
    return lines


def gres_types(nodes: Iterable[Node]) -> str:
    return ",".join(sorted({"gpu"}.union(*(node.type.resources for node in nodes))))


def gres_conf(nodes: Iterable[Node], devices: Path) -> str:
    lines = []
    for node in nodes:
        kind = node.type
        if kind.gpus:
            files = ",".join(f"{devices}/gpu{index}" for index in range(kind.gpus))
            lines.append(f"NodeName={node.name} Name=gpu Type={kind.gpu_model} File={files}\n")
        for name, count in kind.resources.items():
            lines.append(f"NodeName={node.name} Name={name} Count={count} Flags=CountOnly\n")
    return "".join(lines)


def cgroup_conf(release: tuple[int, ...]) -> str:
    # Older releases cannot disable the plugin, but v1 does nothing until something uses it.
    return f"CgroupPlugin={'disabled' if release >= (24, 5) else 'cgroup/v1'}\n"
