# SPDX-License-Identifier: GPL-2.0-or-later
"""Two clusters that are the same but for the plugin, and running jobs on both.

Each is split by a feature into lanes that run one job at a time. So every job meets idle nodes: its
two runs differ only by the plugin, and a run by hand repeats one from a batch.
"""

import re
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Iterator, Sequence

from cluster import ROOT, SHIPPED_POLICY, Cluster, ClusterError
from cluster.nodes import make_nodes, read_site

from .outcome import Outcome, read_outcome
from .scripts import Script

SITES = {"puma": SHIPPED_POLICY, "mixed": ROOT / "etc/examples/mixed.yaml"}
LANES = 3
LANE_NODES = 3  # of each type
PENDING_SECONDS = 15
RUNNING_SECONDS = 300


@dataclass(frozen=True)
class Twins:
    stock: Cluster
    governed: Cluster
    lanes: int


def stock_partitions(policy: str) -> dict[str, str]:
    """What a site would set without the plugin: DefMemPerCPU at each partition's lowest ratio."""
    types = sorted(read_site(policy, None).types.values(), key=lambda kind: -kind.mem_per_cpu_mib)
    return {name: f"DefMemPerCPU={kind.mem_per_cpu_mib}"
            for kind in types for name in kind.partitions}


@contextmanager
def start_twins(site: str, lanes: int = LANES) -> Iterator[Twins]:
    policy = re.sub(r"\bnodes: \d+", f"nodes: {LANE_NODES}", SITES[site].read_text())
    policy = policy.replace("high_memory:", "himem:")  # Open MPI refuses a _ in a node's name
    counts = dict.fromkeys(read_site(policy, None).types, lanes * LANE_NODES)
    features = {name: [f"lane{index % lanes}"]
                for index, name in enumerate(make_nodes(read_site(policy, None), counts, {}))}
    with ExitStack() as stack:
        stock, governed = (
            stack.enter_context(Cluster(
                policy, nodes=counts, features=features, extra_conf=["MinJobAge=10"],
                plugins=plugins, partitions=partitions))
            for plugins, partitions in ((None, stock_partitions(policy)), ("resplan", {})))
        yield Twins(stock, governed, lanes)


def wait_for_job(cluster: Cluster, job_id: str, folder: Path) -> None:
    """Until its nodes are idle again. One that does not start on its idle lane is cancelled."""
    start = time.monotonic()
    while True:
        # Looking for a file costs much less than asking Slurm.
        for _ in range(50):
            time.sleep(0.02)
            if (folder / "done").exists():
                break
        state = cluster.run(["squeue", "-h", "-o%T", "-j", job_id, "-tPD,CF,R,CG"]).stdout.strip()
        cluster.check_daemons()
        if not state:
            return
        if time.monotonic() - start > RUNNING_SECONDS:
            raise ClusterError(f"job {job_id} is still {state}:\n{(folder / 'job.sh').read_text()}")
        if time.monotonic() - start > PENDING_SECONDS and state == "PENDING":
            cluster.run(["scancel", "--state=PENDING", job_id])


def write_script(script: Script, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "job.sh").write_text(script.render()[0])
    if script.inner:
        write_script(script.inner, folder / "inner")


def preview(cluster: Cluster, outcome: Outcome, folder: Path, env: dict[str, str]) -> None:
    (folder / "mpi.sh").write_text(f"{(folder / 'job.sh').read_text()}\nmpirun ./program\n")
    outcome.notes, outcome.mpirun_notes = (
        cluster.resplan([folder / name], env=env)["notes"] for name in ("job.sh", "mpi.sh"))


def run_script(cluster: Cluster, script: Script, lane: int) -> Outcome:
    folder = Path(tempfile.mkdtemp(prefix="job-", dir=cluster.work_dir))
    write_script(script, folder)
    env = {"PATH": f"{Path(__file__).with_name('bin')}:{cluster.env['PATH']}",
           "REAL_SRUN": str(shutil.which("srun", path=cluster.env["PATH"])),
           "SBATCH_CONSTRAINT": f"lane{lane}"}
    result = cluster.run(["sbatch", "--parsable", "-D", folder, folder / "job.sh"], env=env)
    (folder / "id").write_text(result.stdout)
    (folder / "notice").write_text(result.stderr)
    if job_id := result.stdout.strip():
        wait_for_job(cluster, job_id, folder)
    if (folder / "inner/id").exists() and (job_id := (folder / "inner/id").read_text().strip()):
        cluster.run(["scontrol", "release", job_id], check=True)
        wait_for_job(cluster, job_id, folder / "inner")
    outcome = read_outcome(cluster, script, folder)
    if cluster.plugins:
        preview(cluster, outcome, folder, {})
        if outcome.inner:
            outer = {name: value for name, value in outcome.variables.items()
                     if name == "SLURM_CPUS_PER_TASK"}
            preview(cluster, outcome.inner, folder / "inner", outer)
    return outcome


def run_both(twins: Twins, scripts: Sequence[Script]) -> Iterator[tuple[Outcome, Outcome]]:
    """The outcomes without the plugin and with it, in order."""
    def outcomes(cluster: Cluster) -> Iterator[Outcome]:
        free: SimpleQueue[int] = SimpleQueue()
        for lane in range(twins.lanes):
            free.put(lane)

        def run(script: Script) -> Outcome:
            lane = free.get()
            try:
                return run_script(cluster, script, lane)
            finally:
                free.put(lane)

        pool = ThreadPoolExecutor(twins.lanes)
        stack.callback(pool.shutdown, cancel_futures=True)
        return pool.map(run, scripts)

    with ExitStack() as stack:
        yield from zip(outcomes(twins.stock), outcomes(twins.governed))
