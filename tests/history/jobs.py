# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the jobs. As a program, it saves what sacct prints of them for the tests without Slurm:

    scripts/in-release 24.11 env PYTHONPATH=tests python3 -m history.jobs
"""

import os
import pwd
import re
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from cluster import RESPLAN, Cluster, start_accounting

FOLDER = Path(__file__).parent
POLICY = FOLDER / "policy.yaml"
# Holds so many MiB, for long enough to be sampled once a second on a busy machine.
HOLD = """#!/usr/bin/python3 -IS
import sys, time
held = b"x" * (int(sys.argv[1]) << 20)
time.sleep(int(sys.argv[2]) if sys.argv[2:] else 3)
"""
AWKWARD_NAMES = ["a|b|1|", "two\nlines|x\n\n7", "||", "caf\u00e9 \x1b[2J %s"]
# By name: the directives and the commands of a script.
REVIEWED = {
    "single": ("-c8", "./hold 130"),
    "tasks": ("-N1 -n4 --mem=1600M", "srun ./hold 60"),
    "nodes": ("-N2 --ntasks-per-node=2 --mem=800M", "srun ./hold 60"),
    "in-turn": ("-n1 --mem=800M", "srun ./hold 130; srun ./hold 60"),
    "at-once": ("-N1 -n2 --mem=800M", "step='srun --overlap -n1 --mem=400M ./hold 130 4'\n"
                                      "$step & $step; wait"),
    "array": ("--array=1-3 -c4", "./hold $((SLURM_ARRAY_TASK_ID * 60))"),
    "killed": ("--mem=100M", "./hold 130 60"),
    "high-memory": ("-c2 --mem-per-cpu=800M", "./hold 60"),
    "gpu": ("--gres=gpu:1 -c4", "./hold 60"),
    "brief": ("-c2", "true"),
    **{name: ("--mem=300M", "./hold 60") for name in AWKWARD_NAMES},
}
# Submitted while the policy only warns, then again once it is enforced.
REPLAYED = {
    "fits": "-c2 --mem=200M",
    "no-memory": "-n3",
    "raised": "-n1 --mem=950M",
    "two-nodes": "-N2 -n4 --mem=750M",
    "redirected": "-n2 --mem-per-cpu=300M",
    "refused": "-p gpu --gres=gpu:1 -c2 -C fast|new --mem=850M",
    "left-alone": "-p outside --mem=900M",
}


def documented_command(cluster: Cluster, name: str) -> str:
    """The sacct command that `resplan NAME --help` gives for --from, for all of today's jobs."""
    text = cluster.output([RESPLAN, name, "--help"]).replace("\\\n", "")
    return re.sub(r" -[jSE] \S+", "", text[text.index("sacct -P"):])


def submit_script(cluster: Cluster, name: str, directives: str, body: str) -> int:
    (cluster.work_dir / "job.sh").write_text(f"#!/bin/sh\n#SBATCH {directives}\n{body}\n")
    return int(cluster.output(["sbatch", "--parsable", f"--job-name={name}", "job.sh"]))


def wait_for_accounting(cluster: Cluster) -> None:
    cluster.wait()

    def all_recorded() -> bool:
        return ("DBD Agent queue size: 0" in cluster.output("sdiag")
                and "Unknown" not in cluster.output("sacct -P -n --format=End"))

    cluster.wait_until(all_recorded, "slurmdbd to hear of every end")


def set_mode(cluster: Cluster, mode: str) -> None:
    before = cluster.log().count(" is in force ")
    cluster.policy_path.write_text(f"{POLICY.read_text()}mode: {mode}\n")
    cluster.wait_until(lambda: cluster.log().count(" is in force ") > before, "the policy")


def start_with_accounts(cluster: Cluster) -> None:
    start_accounting(cluster)
    cluster.output("sacctmgr --immediate add account physics,art,reviewed")
    user = pwd.getpwuid(os.getuid()).pw_name
    cluster.output(f"sacctmgr --immediate add user {user} account=physics,art,reviewed")


@contextmanager
def measuring_cluster() -> Iterator[Cluster]:
    """One that samples memory each second, and kills a job that takes too much."""
    conf = ["JobAcctGatherType=jobacct_gather/linux", "JobAcctGatherFrequency=task=1",
            "JobAcctGatherParams=OverMemoryKill", "AccountingStorageTRES=gres/gpu"]
    # A node that is larger than the policy says lets a job run that enforcing would refuse.
    roomy = POLICY.read_text().replace("gpus: 2,", "gpus: 2, memory: 900M,")
    with Cluster(roomy, extra_conf=conf, features={"gpu": ["fast"], "standard": ["new"]},
                 before_slurm=start_with_accounts) as cluster:
        (cluster.work_dir / "hold").write_text(HOLD)
        (cluster.work_dir / "hold").chmod(0o755)
        set_mode(cluster, "enforce")
        yield cluster


@contextmanager
def history() -> Iterator[tuple[Cluster, dict[str, int]]]:
    """A cluster whose jobs have ended, and their ids by name. Those of REPLAYED ran as typed."""
    with measuring_cluster() as cluster:
        ids = {name: submit_script(cluster, name, f"-A reviewed {directives}", body)
               for name, (directives, body) in REVIEWED.items()}
        set_mode(cluster, "warn")
        for name, args in REPLAYED.items():
            ids[name] = cluster.submit(f"-J {name} -A physics {args} --wrap='sleep 1'")
        ids["directives"] = submit_script(cluster, "directives", "-A art --mem=450M", "sleep 1")
        set_mode(cluster, "enforce")
        wait_for_accounting(cluster)
        yield cluster, ids


def main() -> None:
    with history() as (cluster, _):
        for name in ("review", "replay"):
            path = FOLDER / "{}-{}.{:02}.txt".format(name, *cluster.release)
            path.write_text(cluster.output(documented_command(cluster, name)))


if __name__ == "__main__":
    main()
