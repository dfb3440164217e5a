# SPDX-License-Identifier: GPL-2.0-or-later
"""What docs/install.md says of configless Slurm, where only the plugin hands the policy out."""

import json
import os
import re

import pytest

from cluster import RESPLAN, Cluster, run_job

pytestmark = pytest.mark.skipif(os.getuid() != 0, reason="a node with its own /run needs root")

POLICY = """\
version: 1
clusters:
  other:
    node_types:
      standard: {mem_per_cpu: 2G, cpus: 64, nodes: 1, partitions: [batch]}
  main:
    node_types:
      standard: {mem_per_cpu: 10G, cpus: 64, nodes: 1, partitions: [batch]}
"""
JOB = ["-n1", "--mem=50G"]

# A configless slurmd writes to /run, and looks there for munge until it has fetched slurm.conf.
AS_OWN_HOST = """\
mount -t tmpfs tmpfs /run
[ ! -d /etc/slurm ] || mount -t tmpfs tmpfs /etc/slurm
mkdir /run/munge
ln -s "$0" /run/munge/munge.socket.2
exec env -u SLURM_CONF "$@"
"""


def on_new_host(cluster, *argv):
    return ["unshare", "--mount", "--propagation=private", "sh", "-ec", AS_OWN_HOST,
            cluster.munge_socket, *argv]


def server(cluster):
    return "127.0.0.1:" + re.search(r"SlurmctldPort=(\d+)", cluster.conf_path.read_text())[1]


@pytest.fixture(scope="module")
def main():
    """Its one node has only what the controller sent it."""
    with Cluster(POLICY, "main", extra_conf=["SlurmctldParameters=enable_configless"]) as cluster:
        [node] = cluster.nodes
        cluster.stop_daemon(node)
        cluster.start_daemon(node, on_new_host(cluster, "slurmd", "-D", "-N", node,
                                               f"--conf-server={server(cluster)}"))
        cluster.wait_until(lambda: cluster.log(node).count("slurmd started") == 2, "slurmd")
        yield cluster


def on_node(cluster, *argv):
    [node] = cluster.nodes
    return cluster.run(["nsenter", "--mount", "--root", "--wd", f"--target={cluster.pids[node]}",
                        "env", "-u", "SLURM_CONF", *argv])


def test_a_node_is_sent_slurm_conf_but_not_the_policy(main):
    sent = on_node(main, "ls", "/run/slurm/conf/").stdout.split()
    assert "slurm.conf" in sent and "resplan.yaml" not in sent


def test_without_a_copy_of_the_policy_a_node_takes_the_controllers(main):
    answer = json.loads(on_node(main, RESPLAN, "--json", *JOB).stdout)
    assert (answer["policy"], answer["plan"]["cpus"]) == ("the controller's policy", 5)


def test_so_does_a_host_with_no_daemon_and_it_learns_its_cluster(main):
    def on_host(*args):
        argv = on_new_host(main, f"SLURM_CONF_SERVER={server(main)}", RESPLAN, "--json", *args)
        return json.loads(main.run(argv, check=True).stdout)

    answer = on_host(*JOB)
    assert (answer["cluster"], answer["plan"]["cpus"]) == ("main", 5)
    assert on_host("status")["loaded"]


def test_with_a_copy_a_node_previews_what_its_cluster_grants(main):
    result = on_node(main, f"RESPLAN_POLICY={main.policy_path}", RESPLAN, "--json", *JOB)
    assert json.loads(result.stdout)["plan"]["cpus"] == run_job(main, " ".join(JOB)).cpus == 5


@pytest.mark.parametrize("variables, answers_for", [
    ([], "other"),
    (["SLURM_CLUSTER_NAME=main"], "main"),
])
def test_a_host_with_no_daemon_and_a_copy_has_to_name_its_cluster(main, variables, answers_for):
    def on_host(*argv):
        return main.run(on_new_host(main, f"SLURM_CONF_SERVER={server(main)}",
                                    f"RESPLAN_POLICY={main.policy_path}", *variables, *argv),
                        check=True)

    assert "5 CPUs" in on_host("sbatch", "--test-only", *JOB, "--wrap=true").stderr
    assert json.loads(on_host(RESPLAN, "--json", *JOB).stdout)["cluster"] == answers_for


# A site's own plugin, which runs first and wants each job to name something.
INSISTING = """
function slurm_job_submit(job)
    if job.account == "closed" or not (job.account or job.partition or job.qos) then
        slurm.log_user("Name your account, partition or QOS")
        return slurm.ERROR
    end
    return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
"""


@pytest.fixture(scope="module")
def insisting():
    with Cluster(POLICY, "main", plugins="lua,resplan", lua=INSISTING,
                 extra_conf=["SlurmctldParameters=enable_configless"]) as cluster:
        yield cluster


def on_login_host(cluster, *args):
    return cluster.run(on_new_host(cluster, f"SLURM_CONF_SERVER={server(cluster)}",
                                   "RESPLAN_TIMEOUT=60", RESPLAN, *args))


@pytest.mark.parametrize("args", [
    "--json --mem=50G -A lab", "--json --mem=50G -p batch", "--json --mem=50G --qos=normal",
    "--json {script}", "form --live memory=50 account=lab",
])
def test_the_question_names_what_the_job_names(insisting, args):
    script = insisting.work_dir / "job.sh"
    script.write_text("#!/bin/sh\n#SBATCH --mem=50G -A lab\ntrue\n")
    answer = json.loads(on_login_host(insisting, *args.format(script=script).split()).stdout)
    assert (answer["policy"], answer["plan"]["cpus"]) == ("the controller's policy", 5)


def test_why_asks_in_the_name_of_its_job(insisting):
    job = insisting.submit([*JOB, "--hold", "-p", "batch"])
    answer = json.loads(on_login_host(insisting, "why", "--json", str(job)).stdout)
    assert (answer["policy"], answer["plan"]["cpus"]) == ("the controller's policy", 5)


def test_strict_does_not_pass_a_figure_from_the_built_in_policy(insisting):
    assert on_login_host(insisting, "--strict", "--offline", *JOB, "-A", "lab").returncode == 0
    args = ["--offline", *JOB, "-A", "closed"]
    assert on_login_host(insisting, *args).returncode == 0
    result = on_login_host(insisting, "--strict", *args)
    assert result.returncode == 1 and "The controller gave no policy" in result.stderr
