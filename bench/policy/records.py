# SPDX-License-Identifier: GPL-2.0-or-later
"""A run as sacct's records, and what `resplan replay` makes of them.

No slurmdbd runs, since it would record the driver's seconds. The times here are the ticks', and the
requests, allocations and nodes are slurmctld's.
"""

import json
import subprocess
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from cluster import RESPLAN, ClusterError, clean_environment

from .figures import Outcome
from .sites import POLICIES
from .ticks import HOUR_SECONDS, Ran

SCONTROL_COMMANDS = ("scontrol show config", "scontrol -a -o show partitions",
                     "scontrol -a -d -o show nodes")
MIDNIGHT = datetime(2026, 1, 5)


def moment(hour: int) -> str:
    return (MIDNIGHT + timedelta(hours=hour)).isoformat()


def record(cluster: str, place: int, ran: Ran, has_options: bool) -> dict[str, object]:
    """sacct has a job's options if they were on its command line, and not if in its script."""
    gpus = sum(node.gpus for node in ran.nodes)
    gres = f",gres/gpu={gpus}" if gpus else ""
    memory_mib = sum(node.memory_mib for node in ran.nodes)
    return {
        "JobID": place + 1, "Cluster": cluster, "Partition": ran.job.partition,
        "Account": ran.job.partition,  # replay gives bills by account.
        "State": "COMPLETED", "ReqTRES": ran.asked_tres + gres,
        "AllocTRES": f"billing={ran.billing},cpu={ran.cpus}{gres},mem={memory_mib}M,"
                     f"node={len(ran.nodes)}",
        "NodeList": ",".join(node.name for node in ran.nodes),
        "Submit": moment(ran.job.arrival_hour), "Start": moment(ran.start_hour),
        "End": moment(ran.end_hour), "ElapsedRaw": ran.job.run_hours * HOUR_SECONDS,
        "TimelimitRaw": ran.job.limit_hours * 60,
        "SubmitLine": f"sbatch {ran.job.options} job.sh" if has_options else "sbatch job.sh"}


def save(folder: Path, cluster: str, scontrol: str, stock: Outcome, has_options: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "resplan.yaml").write_text(POLICIES[cluster])
    (folder / "scontrol.txt").write_text(scontrol)
    records = [record(cluster, place, ran, has_options) for place, ran in sorted(stock.items())]
    rows = [records[0].keys(), *(fields.values() for fields in records)]
    (folder / "sacct.txt").write_text("".join("|".join(map(str, row)) + "\n" for row in rows))


def replay(folder: Path, *options: str) -> Any:
    """replay's JSON answer to what was saved."""
    result = subprocess.run(
        [RESPLAN, "replay", "--json", "--policy=resplan.yaml", "--scontrol=scontrol.txt",
         "--from=sacct.txt", *options],
        cwd=folder, capture_output=True, text=True, env=clean_environment())
    if result.returncode != 0:
        raise ClusterError(f"resplan replay failed in {folder}:\n{result.stdout}{result.stderr}")
    return json.loads(result.stdout)
