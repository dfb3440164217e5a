# SPDX-License-Identifier: GPL-2.0-or-later
"""The throwaway cluster itself, without the plugin: what other tests read from it is true."""

import http.client
import json
import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from cluster import (BUILD, ORDINARY_USER, ROOT, Cluster, ClusterError, Job, config, run_job,
                     run_jobs)
from cluster.keeper import is_marked, is_running, stat_fields

POLICY = """
version: 1
clusters:
  tiny:
    node_types:
      standard: {mem_per_cpu: 2G, cpus: 8, nodes: 2, partitions: [cpu], resources: {maya: 1}}
      smt: {mem_per_cpu: 1G, cpus: 16, threads_per_core: 2, nodes: 1, partitions: [smt]}
      gpu: {mem_per_cpu: 2G, cpus: 8, gpus: 4, gpu_models: [a100], nodes: 2, partitions: [gpu]}
"""
ONE_NODE = {"standard": 1, "smt": 0, "gpu": 0}

# Options, and for each node: type, CPUs, MiB, GPUs, tasks.
GRANTS = {
    "one task": ("-n1 --mem=100", [("standard", 1, 100, 0, 1)]),
    "memory for each CPU": ("-N1 -n2 -c3 --mem-per-cpu=1G", [("standard", 6, 6144, 0, 2)]),
    "unlike nodes": ("-N2 -n3 --mem-per-cpu=1G",
                     [("standard", 1, 1024, 0, 1), ("standard", 2, 2048, 0, 2)]),
    "like nodes": ("-N2 --ntasks-per-node=2 --mem=1G", [("standard", 2, 1024, 0, 2)] * 2),
    "a whole node": ("-n1 --exclusive --mem=0", [("standard", 8, 16384, 0, 1)]),
    "a counted resource is no GPU": ("--gres=maya:1 --mem=1G", [("standard", 1, 1024, 0, 1)]),
    "GPUs": ("-p gpu --gres=gpu:2 --mem=1G", [("gpu", 1, 1024, 2, 1)]),
    "GPUs of a model": ("-p gpu -n1 --gpus=a100:3 --mem-per-gpu=1G", [("gpu", 1, 3072, 3, 1)]),
    "GPUs on two nodes": ("-p gpu -N2 --gpus-per-node=1 --mem=1G", [("gpu", 1, 1024, 1, 1)] * 2),
    "threads round up to cores": ("-p smt -n1 -c3 --mem=1G", [("smt", 4, 1024, 0, 1)]),
    "one thread a core": ("-p smt -n1 -c3 --threads-per-core=1 --mem=1G",
                          [("smt", 6, 1024, 0, 1)]),
}

# Prints the cluster's folder once a job with a step is running, and waits to be ended.
OWNER = f"""
import time
from cluster import Cluster
with Cluster({POLICY!r}, nodes={ONE_NODE!r}, plugins=None) as cluster:
    cluster.submit("--mem=100", "srun sh -c 'touch started; exec sleep 600'")
    cluster.wait_until((cluster.work_dir / "started").exists, "the step")
    print(cluster.dir, flush=True)
    time.sleep(600)
"""


@pytest.fixture(scope="module")
def tiny():
    with Cluster(POLICY, plugins=None) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def grants(tiny):
    return dict(zip(GRANTS, run_jobs(tiny, [args for args, _ in GRANTS.values()])))


def all_processes():
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def descendants(pid):
    parents = {each: stat_fields(each)[1:2] for each in all_processes()}
    found = [pid]
    for ancestor in found:
        found += [each for each, parent in parents.items() if parent == [str(ancestor)]]
    return found[1:]


def listening_addresses(pids):
    """In the hexadecimal of /proc/net, where 127.0.0.1 is 0100007F."""
    sockets = {os.path.realpath(fd).rpartition("/")[2]
               for pid in pids for fd in Path(f"/proc/{pid}/fd").glob("*")}
    rows = [line.split() for table in Path("/proc/net").glob("tcp*")
            for line in table.read_text().splitlines()[1:]]
    return [row[1].split(":")[0] for row in rows
            if row[3] == "0A" and f"socket:[{row[9]}]" in sockets]


@pytest.mark.parametrize("case", GRANTS)
def test_a_grant_is_read_from_the_job_that_ran(grants, case):
    grant = grants[case]
    assert (grant.ran, grant.srun_status) == (True, 0), grant
    assert sorted((node.type, node.cpus, node.memory_mib, node.gpus, node.tasks)
                  for node in grant.nodes) == GRANTS[case][1]


def test_arrays_and_heterogeneous_jobs_have_parts(tiny):
    array, hetjob = run_jobs(tiny, [
        Job("--array=1-3 --mem=100", body="echo $SLURM_ARRAY_TASK_ID"),
        Job(directives="#SBATCH -n1 --mem=100\n#SBATCH hetjob\n#SBATCH -p gpu -n1 -c2 --mem=200")])
    assert [part.output for part in array.parts] == ["1\n", "2\n", "3\n"]
    assert [(part.partition, part.cpus, part.memory_mib) for part in hetjob.parts] == [
        ("cpu", 1, 100), ("gpu", 2, 200)]


def test_refused_stuck_and_failing_jobs_are_told_apart(tiny):
    refused, stuck, failing = run_jobs(
        tiny, ["-p nowhere", "--hold", Job("-n1 --mem=100", srun="-n9")], patience=3)
    assert not refused.accepted and "partition" in refused.stderr
    assert stuck.accepted and not stuck.ran and stuck.fields["Reason"].startswith("JobHeld")
    assert failing.ran and failing.srun_status != 0 and failing.tasks == 0
    assert stuck.job_id not in tiny.queue()


@pytest.mark.parametrize("host_name", ["the machine's", "a stand-in"])
def test_daemons_and_srun_listen_on_loopback_only(monkeypatch, host_name):
    if host_name == "a stand-in":
        monkeypatch.setattr(config, "host_name_is_loopback", lambda: False)
    with Cluster(POLICY, nodes=ONE_NODE, plugins=None) as cluster:
        assert host_name != "a stand-in" or cluster.output("hostname") == "localhost\n"
        cluster.submit("--mem=100", "srun sh -c 'touch started; exec sleep 600'")
        cluster.wait_until((cluster.work_dir / "started").exists, "the step")
        keeper = int(stat_fields(cluster.pids["slurmctld"])[1])
        addresses = listening_addresses(descendants(keeper))
    assert len(addresses) > 2, "slurmctld, slurmd and srun all listen"
    assert set(addresses) == {"0100007F"}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL],
                         ids=lambda ending: ending.name)
def test_nothing_outlives_an_owner_that_is_ended(ending):
    # A shell starts a command in the background with SIGINT ignored.
    prelude = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen([sys.executable, "-c", prelude + OWNER], cwd=ROOT / "tests", text=True,
                          stdout=subprocess.PIPE, start_new_session=True) as owner:
        folder = owner.stdout.readline().strip()
        assert folder, "the cluster did not start"
        started = descendants(owner.pid)
        names = {Path(f"/proc/{pid}/comm").read_text().strip() for pid in started}
        os.killpg(owner.pid, ending)
    assert names >= {"munged", "slurmctld", "slurmd", "slurmstepd", "srun"}

    def leftovers():
        return [pid for pid in all_processes()
                if is_running(pid) and (pid in started or is_marked(pid, folder))]

    deadline = time.monotonic() + 60
    while leftovers() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert leftovers() == []
    assert not Path(folder).exists()


def test_a_controller_that_cannot_start_says_why_and_leaves_nothing():
    cluster = Cluster(POLICY, nodes=ONE_NODE, plugins="absent")
    with pytest.raises(ClusterError, match="job_submit/absent"), cluster:
        pass
    assert not cluster.dir.exists()
    assert not any(map(is_running, cluster.pids.values()))


def test_jobs_run_after_a_restart_and_through_lua():
    lua = ("function slurm_job_submit(job) job.comment = 'seen' return slurm.SUCCESS end\n"
           "function slurm_job_modify() return slurm.SUCCESS end\n")
    with Cluster(POLICY, nodes=ONE_NODE, plugins="lua", lua=lua) as cluster:
        cluster.restart_controller()
        grant = run_job(cluster, "--mem=100")
    assert (grant.tasks, grant.fields["Comment"]) == (1, "seen")


def test_an_ordinary_user_can_run_a_cluster():
    program = (f"from cluster import *\nwith Cluster({POLICY!r}, plugins=None) as cluster:\n"
               "    grant = run_job(cluster, Job('-N2 --mem=100', body='id -u'))\n"
               "print(grant.tasks, grant.output, end='')")
    uid, identity = os.getuid(), {}
    if uid == 0:
        account = pwd.getpwnam(ORDINARY_USER)
        uid = account.pw_uid
        identity = {"user": uid, "group": account.pw_gid, "extra_groups": []}
    # The checkout may be in a folder that only root can read.
    with tempfile.TemporaryDirectory() as copy:
        for folder in ("tests/cluster", "scripts"):
            shutil.copytree(ROOT / folder, Path(copy, folder))
        subprocess.run(["chmod", "-R", "a+rX", copy], check=True)
        result = subprocess.run([sys.executable, "-c", program], cwd=Path(copy, "tests"),
                                capture_output=True, text=True, **identity)
    assert result.stdout == f"2 {uid}\n", result.stderr


def test_other_users_can_submit_under_a_private_build_and_umask(tmp_path, monkeypatch):
    private = tmp_path / "build"
    private.mkdir(0o700)
    shutil.copy(BUILD / "job_submit_resplan.so", private)
    monkeypatch.setattr("cluster.cluster.BUILD", private)
    umask = os.umask(0o077)
    try:
        with Cluster(POLICY) as cluster:
            job = cluster.job(cluster.submit("--hold -n1", user=ORDINARY_USER))
    finally:
        os.umask(umask)
    assert job["UserId"].startswith(f"{ORDINARY_USER}(")


def test_slurmrestd_answers_on_a_unix_socket(tiny):
    connection = http.client.HTTPConnection("localhost")
    connection.sock = socket.socket(socket.AF_UNIX)
    connection.sock.settimeout(60)
    connection.sock.connect(str(tiny.start_restd()))

    def get(path):
        connection.request("GET", path)
        return json.load(connection.getresponse())

    paths = [path for path in get("/openapi/v3")["paths"] if path.rstrip("/").endswith("/nodes")]
    nodes = get(max(paths))["nodes"]
    connection.close()
    assert {node["name"] for node in nodes} == set(tiny.nodes)
    assert listening_addresses([tiny.pids["slurmrestd"]]) == []


def test_scrontab_makes_a_job(tiny):
    assert re.search(r"ScronParameters += enable", tiny.output("scontrol show config"))
    if tiny.release < (23, 2) and not shutil.which("scrontab", path=tiny.env["PATH"]):
        pytest.skip("Debian 12 does not package scrontab; make test-releases covers it")
    tiny.run("scrontab -", input="#SCRON -J yearly --mem=100\n@yearly true\n", check=True)
    names = tiny.output("squeue --noheader --format=%j").split()
    tiny.run("scrontab -r", check=True)
    assert names == ["yearly"]
