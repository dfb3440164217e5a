# SPDX-License-Identifier: GPL-2.0-or-later
"""Holds resplan's corrected lines, and what `resplan fix` saves, to the real sbatch."""

import json

from cluster import RESPLAN, Cluster

# The controller refuses each job in these words, so none runs and no account need exist.
REACHED = "the job reached the controller"
LUA = f"""
function slurm_job_submit() slurm.log_user("{REACHED}") return slurm.ERROR end
function slurm_job_modify() return slurm.SUCCESS end
"""


def judging_cluster() -> Cluster:
    return Cluster(plugins="lua", lua=LUA, nodes={"standard": 1, "high_memory": 1, "gpu": 1})


def complaint(cluster: Cluster, script: bytes) -> str:
    """What sbatch has against the script; nothing if it sends it on."""
    (cluster.work_dir / "tried.sh").write_bytes(script)
    said = cluster.run("sbatch tried.sh").stderr
    return "" if REACHED in said else said or "nothing was sent"


def check_script(cluster: Cluster, script: bytes) -> tuple[int, bool, list[str]]:
    """How many lines were suggested, whether `fix` changed the script, and what is wrong."""
    def resplan(*args: str) -> dict:
        return json.loads(cluster.run([RESPLAN, *args, "--json", "job.sh"]).stdout)

    path = cluster.work_dir / "job.sh"
    path.write_bytes(script)
    answer = resplan()
    lines = script.replace(b"\r\n", b"\n").split(b"\n")
    errors = {note.get("line") for note in answer["notes"]
              if note["level"] == "error" and answer["status"] == "invalid"
              or note["code"] == "ambiguous_option"}
    fixes = {(note["line"], note["fix"]) for note in answer["notes"]
             if note.get("fix", "").startswith("#SBATCH")}
    wrong = []
    for number, fix in fixes:
        # In its script, but without the other lines that some sbatch refuses.
        kept = [fix.encode() if at == number else b"" if at in errors and b"#" in text else text
                for at, text in enumerate(lines, 1)]
        if said := complaint(cluster, b"\n".join([b"#!/bin/sh", *kept])):
            wrong.append(f"sbatch refuses {fix!r}: {said}")

    fixed = resplan("fix", "--write")
    said = complaint(cluster, path.read_bytes())
    if (fixed["status"] == "invalid") != bool(said):
        wrong.append(f"fix says {fixed['status']}, and sbatch says {said!r}")
    if said and answer["status"] != "invalid":
        wrong.append("fix broke the script")
    if fixed["written"] and resplan("fix")["diff"]:
        wrong.append("a second fix changes it again")
    return len(fixes), fixed["written"], wrong
