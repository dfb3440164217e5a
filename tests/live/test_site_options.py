# SPDX-License-Identifier: GPL-2.0-or-later
"""The options of a real SPANK plugin, from sbatch --help and from the policy."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from cluster import RESPLAN, SHIPPED_POLICY, Cluster, Job, run_job

LISTED = """
sbatch_options: {container-image: value, writable: flag, display: optional_value, notes: value}
"""
DIRECTIVES = "#SBATCH --cpus-per-task=4 --mem=40G\n#SBATCH --container-image=/images/tools.sqsh"


def add_plugin(cluster):
    library = cluster.dir / "site.so"
    prefix = os.environ.get("SLURM_PREFIX")
    subprocess.run(["cc", *([f"-I{prefix}/include"] if prefix else []), "-shared", "-fPIC", "-o",
                    library, Path(__file__).with_name("site_plugin.c")], check=True)
    (cluster.dir / "plugstack.conf").write_text(f"required {library}\n")


@pytest.fixture(scope="module")
def site():
    with Cluster(nodes={"standard": 1, "high_memory": 1, "gpu": 1},
                 before_slurm=add_plugin) as cluster:
        (cluster.work_dir / "listed.yaml").write_text(SHIPPED_POLICY.read_text() + LISTED)
        (cluster.work_dir / "job.sh").write_text(f"#!/bin/sh\n{DIRECTIVES}\ntrue\n")
        (cluster.work_dir / "plain.sh").write_text("#!/bin/sh\ntrue\n")
        yield cluster


def test_a_script_with_the_sites_option_gets_what_was_previewed(site):
    grant = run_job(site, Job(directives=DIRECTIVES, srun=None))
    for args in ("--live job.sh", "--policy listed.yaml job.sh"):
        plan = site.resplan(args)["plan"]
        assert (plan["cpus"], plan["memory_mib"]) == (grant.cpus, grant.memory_mib) == (8, 40960)


@pytest.mark.parametrize("args, status", [
    ("job.sh", 0), ("/dev/stdin", 0), ("", 0), ("--offline job.sh", 2), ("--json job.sh", 2)])
def test_sbatch_is_asked_only_where_the_preview_is_live(site, args, status):
    script = (site.work_dir / "job.sh").read_text()
    assert site.run([RESPLAN, *args.split()], input=script).returncode == status


@pytest.mark.parametrize("args", [
    "--container-image x -n3", "--container-image plain.sh -n3", "--container-im=x -n3",
    "--writable -n3", "--writable=1 -n3", "--display -n3", "--display=all -n3", "-n3 --display",
    "--notes=2 -n3", "--not-an-option -n3", "--container-imag3=x"])
@pytest.mark.parametrize("source", ["--live", "--policy=listed.yaml"])
def test_they_are_read_as_sbatch_reads_them(site, source, args):
    accepted = site.run(f"sbatch --test-only {args} plain.sh").returncode == 0
    request = site.resplan(f"{source} {args} plain.sh")["request"]
    assert (request and (request["ntasks"], request["min_nodes"])) == ((3, None) if accepted
                                                                       else None)


@pytest.mark.parametrize("client, accepted", [("srun", True), ("salloc", False)])
def test_each_command_is_asked_for_its_own(site, client, accepted):
    assert (site.run(f"{client} --trace true").returncode == 0) == accepted
    assert (site.resplan(f"{client} --live --trace true")["status"] == "planned") == accepted


def test_fix_does_not_take_one_for_a_slip(site):
    (site.work_dir / "notes.sh").write_text("#!/bin/sh\n#SBATCH --notes=2\n")
    assert site.resplan("fix notes.sh")["diff"] == ""
    offline = json.loads(site.output([RESPLAN, "fix", "--json", "--offline", "notes.sh"]))
    assert "+#SBATCH --nodes=2" in offline["diff"]
