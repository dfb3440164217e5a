# SPDX-License-Identifier: GPL-2.0-or-later
"""Two clusters that are the same but for the plugin, and running jobs on both.

Each is split by a feature into lanes that run one job at a time. So every job meets idle nodes: its
two runs differ only by the plugin, and a run by hand repeats one from a batch.
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Iterator, Optional, Sequence, Union

from cluster import ROOT, SHIPPED_POLICY, Cluster, ClusterError
from cluster.nodes import Site, make_nodes, read_site

from .outcome import Outcome, read, read_outcome
from .scripts import Script

SITES = {"puma": SHIPPED_POLICY, "mixed": ROOT / "etc/examples/mixed.yaml"}
LANES = 8
LANE_NODES = 3  # of each type, unless the policy has fewer
PENDING_SECONDS = 15
RUNNING_SECONDS = 300
# The usual tracker reads all of /proc several times for each step.
QUICK_TRACKING = ("ProctrackType=proctrack/pgid",)


@dataclass(frozen=True)
class Twins:
    stock: Cluster
    governed: Cluster
    whole_policy: Path  # as it was before its node counts became those of a lane
    free_lanes: dict[Cluster, "SimpleQueue[int]"]
    workers: int  # that keep the lanes of both busy


def stock_partitions(site: Site) -> dict[str, str]:
    """What a site would set without the plugin: DefMemPerCPU at each partition's lowest ratio."""
    types = sorted(site.types.values(), key=lambda kind: -kind.mem_per_cpu_mib)
    return {name: f"DefMemPerCPU={kind.mem_per_cpu_mib}"
            for kind in types for name in kind.partitions}


@contextmanager
def start_twins(source: Union[str, Path], lanes: int = LANES, name: Optional[str] = None,
                extra_conf: Sequence[str] = ()) -> Iterator[Twins]:
    """`source` is one of SITES or a policy file, and `name` is one of its clusters."""
    path = source if isinstance(source, Path) else SITES[source]
    policy = re.sub(r"\bnodes: (\d+)", lambda found: f"nodes: {min(int(found[1]), LANE_NODES)}",
                    path.read_text())
    if source in SITES:
        policy = policy.replace("high_memory:", "himem:")  # Open MPI refuses a _ in a node's name
    site = read_site(policy, name)
    counts = {key: lanes * min(kind.policy_nodes, LANE_NODES) for key, kind in site.types.items()}
    features = {node: [f"lane{index % lanes}"]
                for index, node in enumerate(make_nodes(site, counts, {}))}
    with ExitStack() as stack:
        stock, governed = (
            stack.enter_context(Cluster(
                policy, name, nodes=counts, features=features, plugins=plugins,
                extra_conf=["MinJobAge=10", *extra_conf], partitions=partitions))
            for plugins, partitions in ((None, stock_partitions(site)), ("resplan", {})))
        free: dict[Cluster, SimpleQueue[int]] = {stock: SimpleQueue(), governed: SimpleQueue()}
        for queue in free.values():
            for lane in range(lanes):
                queue.put(lane)
        yield Twins(stock, governed, path.resolve(), free, 2 * lanes)


def wait_for_job(cluster: Cluster, job_id: str, folder: Path) -> None:
    """Until its nodes are idle again. One that does not start on its idle lane is cancelled."""
    start = time.monotonic()
    while True:
        # Looking for a file costs much less than asking Slurm.
        for _ in range(40):
            done = (folder / "done").exists()
            time.sleep(0.1)
            if done:
                break
        state = cluster.run(["squeue", "-h", "-o%T", "-j", job_id, "-tPD,CF,R,CG"]).stdout.strip()
        if not state:
            return
        if time.monotonic() - start > PENDING_SECONDS:
            cluster.check_daemons()
            if state == "PENDING":
                cluster.run(["scancel", "--state=PENDING", job_id])
        if time.monotonic() - start > RUNNING_SECONDS:
            raise ClusterError(f"job {job_id} is still {state}:\n{(folder / 'job.sh').read_text()}")


def write_script(script: Script, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "job.sh").write_text(script.render()[0])
    if script.inner:
        write_script(script.inner, folder / "inner")


def typed_words(script: Script) -> list[str]:
    """What follows srun or salloc."""
    options = shlex.split(script.header)
    return options + (["bash"] if "--pty" in options else ["sh", "job.sh"])


def run_interactive(cluster: Cluster, script: Script, folder: Path, lane: int,
                    env: dict[str, str]) -> str:
    """Runs srun or salloc to its end, and returns the job's id if it ran."""
    words = [f"--constraint=lane{lane}", f"--immediate={PENDING_SECONDS}", *typed_words(script)]
    with ExitStack() as stack:
        terminal = subprocess.DEVNULL
        if "--pty" in words:  # a real shell on a terminal, which runs the script as it starts
            (folder / ".bashrc").write_text("exec sh job.sh\n")
            ends = os.openpty()
            for end in ends:
                stack.callback(os.close, end)
            terminal = ends[1]
        status = subprocess.run(
            [script.client, *words], cwd=folder, stdin=terminal, stdout=terminal,
            executable=shutil.which(script.client, path=cluster.env["PATH"]),
            stderr=stack.enter_context(open(folder / "notice", "w")), timeout=RUNNING_SECONDS,
            env={**cluster.env, **env, "HOME": str(folder)}, start_new_session=True).returncode
    if script.client == "srun":
        (folder / "step-3-0.status").write_text(str(status))
    return "".join(re.findall(r"^JobId=(\d+)", read(folder / "record")))


def run_on_lane(cluster: Cluster, script: Script, folder: Path, lane: int) -> None:
    env = {"PATH": f"{Path(__file__).with_name('bin')}:{cluster.env['PATH']}",
           "REAL_SRUN": str(shutil.which("srun", path=cluster.env["PATH"])),
           "SBATCH_CONSTRAINT": f"lane{lane}"}
    if script.client == "sbatch":
        result = cluster.run(["sbatch", "--parsable", "-D", folder, folder / "job.sh"], env=env)
        (folder / "id").write_text(result.stdout)
        (folder / "notice").write_text(result.stderr)
        job_id = result.stdout.strip()
    else:
        job_id = run_interactive(cluster, script, folder, lane, env)
    if job_id:
        wait_for_job(cluster, job_id, folder)
    else:
        cluster.check_daemons()
    if job_id := read(folder / "inner/id").strip():
        cluster.run(["scontrol", "release", job_id], check=True)
        wait_for_job(cluster, job_id, folder / "inner")


def run_script(twins: Twins, cluster: Cluster, script: Script) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="job-", dir=cluster.work_dir) as name:
        write_script(script, Path(name))
        lane = twins.free_lanes[cluster].get()
        try:
            run_on_lane(cluster, script, Path(name), lane)
        finally:
            twins.free_lanes[cluster].put(lane)
        return read_outcome(cluster, script, Path(name))


def preview(cluster: Cluster, script: Script, policy: Path, env: dict[str, str]) -> Any:
    """resplan's answer for a batch script, or for a line of srun or salloc."""
    words = ["--offline", f"--policy={policy}", "-M", cluster.name]
    if script.client != "sbatch":
        return cluster.resplan([script.client, *words, *typed_words(script)])
    with tempfile.NamedTemporaryFile("w", dir=cluster.work_dir, suffix=".sh") as file:
        file.write(script.render()[0])
        file.flush()
        return cluster.resplan([*words, file.name], env=env)


def run_pair(twins: Twins, script: Script) -> tuple[Outcome, Optional[Outcome]]:
    """The outcome without the plugin and, if the job ran, the outcome with it."""
    stock = run_script(twins, twins.stock, script)
    if not stock.finished:
        return stock, None
    cluster = twins.governed
    governed = run_script(twins, cluster, script)
    governed.preview = preview(cluster, script, cluster.policy_path, {})
    if script.inner and governed.inner:
        outer = {name: value for name, value in governed.variables.items()
                 if name == "SLURM_CPUS_PER_TASK"}
        governed.inner.preview = preview(cluster, script.inner, cluster.policy_path, outer)
    return stock, governed


def outgrows_lane(twins: Twins, script: Script, governed: Outcome) -> bool:
    """Whether the job was refused only because a lane has fewer nodes than the site."""
    if governed.accepted or governed.preview["status"] != "refused":
        return False
    answer = preview(twins.governed, script, twins.whole_policy, {})
    return answer["status"] == "planned" and answer["plan"]["nodes"] > LANE_NODES


def run_both(twins: Twins, scripts: Sequence[Script]) -> list[tuple[Outcome, Optional[Outcome]]]:
    with ThreadPoolExecutor(twins.workers) as pool:
        return list(pool.map(lambda script: run_pair(twins, script), scripts))
