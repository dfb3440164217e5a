# SPDX-License-Identifier: GPL-2.0-or-later
"""make test-clients: real MPI and workflow tools, without the plugin and with it.

Each runs ./probe as its work. With the plugin the same probes must run, each in a step with no
fewer CPUs and no less memory. The settings are those of docs/workflows.md.

No node has this machine's name, so Open MPI starts even the first node's ranks through srun.
"""

import json
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cluster.jobs import read_nodes
from cluster.nodes import size_mib
from harm.twins import start_twins
from history.jobs import measuring_cluster
from history.loop import Job, close_loop
from history.records import notes

HERE = Path(__file__).parent
PYTHON = Path(os.environ["CLIENTS_ENV"], "bin/python")
# All the nodes are this machine, whose one interface is loopback, and it has few cores.
MPI_ENV = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_oob_tcp_if_include": "lo", "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_mpi_yield_when_idle": "1",
    "UCX_TLS": "self,posix",  # over TCP, MPICH can hang in MPI_Finalize
}
MPIRUN = {"openmpi": "mpirun.openmpi --bind-to none", "mpich": "mpirun.mpich -iface lo"}


@pytest.fixture(scope="module")
def twins():
    with start_twins("puma", lanes=1) as running:
        yield running


def read_probe(cluster, text):
    """The CPUs and MiB of the probe's step, or of the script's node if it is in no step.
    A launcher's step, from 23.11, has no limit but the job's."""
    job, in_step, step = text.partition("StepId=")
    nodes = read_nodes(cluster, job, {})
    if not in_step:
        return nodes[0].cpus, nodes[0].memory_mib
    if " TRES=(null)" in step:
        return sum(node.cpus for node in nodes), sum(node.memory_mib for node in nodes)
    cpus, memory = re.search(r" TRES=cpu=(\d+),\S*mem=([\d.]+[MGT])", step).groups()
    return int(cpus), size_mib(memory)


def run_client(cluster, argv, script, env):
    folder = Path(tempfile.mkdtemp(dir=cluster.work_dir))
    env = {"PROBE_FOLDER": str(folder), "PATH": f"{HERE}:{cluster.env['PATH']}",
           "HOME": str(folder), "TMPDIR": str(folder), "USER": "root", **env}
    result = cluster.run(["env", "-C", folder, "timeout", "60", *argv], input=script, env=env)
    cluster.cancel_all()
    logs = [path.read_text() for path in folder.rglob("*") if path.suffix in (".out", ".err")]
    side = "with" if cluster.plugins else "without"
    assert result.returncode == 0, "\n".join(
        [f"It fails {side} the plugin.", result.stdout, result.stderr, *logs])
    return {path.stem: read_probe(cluster, path.read_text()) for path in folder.glob("*.probe")}


def check(twins, argv, script="", env={}):
    with ThreadPoolExecutor() as pool:
        stock, governed = pool.map(lambda cluster: run_client(cluster, argv, script, env),
                                   (twins.stock, twins.governed))
    assert stock, "no probe ran without the plugin"
    assert sorted(governed) == sorted(stock), "other work ran"
    less = {name: f"{old} -> {governed[name]}" for name, old in sorted(stock.items())
            if governed[name][0] < old[0] or governed[name][1] < old[1]}
    assert not less, "(CPUs, MiB) fell"


@pytest.fixture(scope="module", params=MPIRUN)
def mpirun(request, tmp_path_factory):
    program = tmp_path_factory.mktemp("mpi") / "ranks"
    subprocess.run([f"mpicc.{request.param}", "-o", program, HERE / "ranks.c"], check=True)
    return f"{MPIRUN[request.param]} {program}"


@pytest.mark.parametrize("header", [
    "-N1 -n4",
    "-N1 -n4 --mem=50G",
    "-N1 -n2 --mem-per-cpu=50G",
    "-N1 --mincpus=4",
    "-N2 -n4 --ntasks-per-node=2 -c2 --mem=50G",
    "-N2 --ntasks-per-node=2 --mem-per-cpu=10G",
    "-N2 --ntasks-per-node=4 -p gpu_standard --gres=gpu:4 --mem-per-cpu=10G",
])
def test_mpirun(twins, mpirun, header):
    check(twins, ["sbatch", "--wait", *header.split()], f"#!/bin/sh\n{mpirun}\n", MPI_ENV)


def test_mpirun_keeps_its_ranks_after_a_review(mpirun):
    with measuring_cluster() as cluster:
        probe = cluster.work_dir / "probe"
        probe.write_text("#!/bin/sh\n./hold 20 && echo done $1\n")
        probe.chmod(0o755)
        variables = " ".join(f"{name}={value}" for name, value in MPI_ENV.items())
        job = Job("", "--mem=2000M --time=2:00:00", f"env PATH=$PWD:$PATH {variables} {mpirun}",
                  [f"{rank}-of-4" for rank in range(4)])
        reviews = close_loop(cluster, {"one-node": job._replace(tasks="-N1 -n4"),
                                       "two-nodes": job._replace(tasks="-N2 --ntasks-per-node=2")})
    assert "MPI launcher" in notes(reviews["two-nodes"])["tasks_assumed"]


@pytest.mark.parametrize("memory", ["mem_mb=50000", "mem_mb_per_cpu=100000"])
def test_snakemake(twins, memory):
    check(twins, ["snakemake", "--slurm", "--jobs=1", "--max-status-checks-per-second=1",
                  "--snakefile", HERE / "Snakefile", "--default-resources", "runtime=5", memory])


@pytest.mark.parametrize("settings", [
    {"cpus_per_task": 2, "mem": "50G"},
    {"nodes": 2, "ntasks_per_node": 2, "mem_per_cpu": "50G"},
    {"partition": "gpu_standard", "gpus_per_node": 2, "ntasks_per_node": 2, "cpus_per_task": 4,
     "mem": "100G"},
], ids=str)
def test_submitit(twins, settings):
    check(twins, [PYTHON, HERE / "with_submitit.py", json.dumps(settings)])


@pytest.mark.parametrize("memory", ["8GiB", "50GiB"])
def test_dask_jobqueue(twins, memory):
    check(twins, [PYTHON, HERE / "with_dask.py", json.dumps({"cores": 2, "memory": memory})])


@pytest.mark.parametrize("memory", ["4000", "10000"])
def test_batchtools(twins, memory):
    check(twins, ["Rscript", HERE / "with_batchtools.R", memory],
          env={"RESPLAN_NOTICES": "refusals"})
