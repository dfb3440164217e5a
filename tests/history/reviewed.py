# SPDX-License-Identifier: GPL-2.0-or-later
"""Made-up jobs and steps for review. Each ran for an hour unless it says otherwise."""

from typing import Any, Optional

from .records import Record, answer, sacct

NOW = 1_800_000_000
ONE = {"SubmitLine": "sbatch -n1 job.sh"}


def job(cpus: int = 20, gib: int = 100, nodes: int = 1, state: str = "COMPLETED", busy: int = 1,
        id: str = "7", **more: object) -> Record:
    return {"JobID": id, "State": state, "Partition": "standard", "ElapsedRaw": 3600,
            "TotalCPU": f"{busy:02}:00:00", "AllocTRES": f"cpu={cpus},mem={gib}G,node={nodes}",
            "NTasks": "", "NodeList": "", "MaxRSS": "", "TRESUsageInTot": "", "JobName": "",
            "Timelimit": "", "Start": NOW, "SubmitLine": "sbatch job.sh", "End": NOW + 3600, **more}


def step(gib: int, name: str = "batch", tasks: int = 1, nodes: int = 1, total: Optional[int] = None,
         when: tuple[int, int] = (0, 3600), on: str = "n1", id: str = "7",
         **more: object) -> Record:
    return {**job(nodes=nodes), "JobID": f"{id}.{name}", "NTasks": tasks, "NodeList": on,
            "MaxRSS": f"{gib}G" if gib else "", "Start": NOW + when[0], "End": NOW + when[1],
            "TRESUsageInTot": f"cpu=1-00:00:00,mem={total or gib * tasks}G", **more}


def review(resplan: Any, records: list[Record], args: str = "") -> Any:
    [result] = answer(resplan, f"review {args}", sacct(*records))["jobs"]
    return result
