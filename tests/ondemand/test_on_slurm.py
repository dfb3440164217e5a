# SPDX-License-Identifier: GPL-2.0-or-later
"""The page beside a real Slurm that enforces limits."""

import getpass
import json
import re

import pytest

from apps import own_fields_form
from cluster import Cluster, run_jobs, start_accounting

ACCOUNTS = f"""add account lab
add account spent GrpTRESMins=cpu=0
add user {getpass.getuser()} Account=lab,spent DefaultAccount=lab
quit
"""


@pytest.fixture(scope="module")
def puma():
    with Cluster(name="puma", nodes={"standard": 1, "high_memory": 1, "gpu": 1},
                 before_slurm=start_accounting, partitions={"high_priority": "MaxTime=120"},
                 extra_conf=["AccountingStorageEnforce=limits,safe"]) as cluster:
        cluster.run("sacctmgr --immediate", input=ACCOUNTS, check=True)
        cluster.wait_until(lambda: cluster.sbatch("-A lab --test-only").returncode == 0,
                           "the account")
        yield cluster


def test_the_job_gets_what_the_preview_showed(page, puma):
    forms = [({"cores": "3", "mem_per_core": "2.5"}, "15G"),
             ({"cores": "2", "mem_per_core": "100"}, "224G"),
             ({"mem_per_core": "16", "gpus": "2", "queue": "windfall"}, "20G"),
             ({"cores": "2", "node_type": "high_memory"}, "64G"),
             ({"memory": "50 GB", "hours": "30m"}, "50G"),
             ({"cores": "2", "mem_per_core": "10", "node_type": "standard"}, "20G")]
    shown, natives = [], []
    for values, memory in forms:
        page.open()
        page.shows(CPUs="1")
        page.type(**values)
        figures = page.shows("free" if "queue" in values else "", Memory=memory)["figures"]
        shown.append((figures["Node type"].lower().replace("-", "_"), int(figures["CPUs"]),
                      figures["Memory"], int(figures.get("GPUs", 0)), 1))
        natives.append(page.launch())
        assert f"Memory: {memory}" in page.card()
    grants = run_jobs(puma, natives)
    assert [(grant.node_type, grant.cpus, f"{grant.memory_mib / 1024:g}G", grant.gpus, grant.tasks)
            for grant in grants] == shown
    # The badge on OnDemand's card adds up the counts in this field.
    for grant in grants:
        counts = re.findall(r"gpu\D*(\d+)", grant.fields.get("TresPerNode", ""))
        assert sum(map(int, counts)) == grant.gpus


@pytest.mark.parametrize("values, words", [
    ({"queue": "high_priority"}, "high_priority has a limit of 2:00:00"),
    ({"account": "spent"}, r"GrpTRESMins.*With the account \w+, the job is within the limits")],
    ids=["a limit", "an empty budget"])
def test_live_facts_come_at_launch_if_the_site_wants_and_never_while_typing(page, puma, values,
                                                                            words):
    def requests():
        """The controller's counts by kind, but for this question's own and its daemons'."""
        counts = re.findall(r"(REQUEST_\w+) .*? count:(\d+)", puma.output(["sdiag"]))
        return [pair for pair in counts if not re.search("STATS|COMPLETE|PING", pair[0])]

    job = {"conf": puma.env["SLURM_CONF"]}
    (page.clusters / "elgato.yml").write_text(json.dumps({"v2": {"job": job}}))
    before = requests()
    page.open(settings="live: true")
    page.shows(CPUs="1")
    page.type(cluster="elgato", hours="3", **values)
    page.shows("on Puma", **{"CPU-hours": "3"})
    page.settings.write_text("live: false")
    assert "--time=3:00:00" in page.post()["native"]
    assert requests() == before
    page.settings.write_text("live: true")
    error = page.launch()
    assert re.search(words, error, re.DOTALL) and "--" not in error and requests() != before


def test_launch_asks_the_cluster_about_the_account_in_ondemands_own_field(page, puma):
    job = {"conf": puma.env["SLURM_CONF"]}
    (page.clusters / "puma.yml").write_text(json.dumps({"v2": {"job": job}}))
    form = own_fields_form(auto_accounts="spent", bc_num_hours="3")
    form["attributes"]["resplan"]["data"].update(fixed_cluster="puma", fixed_queue="high_priority")
    page.open(form=form, settings="live: true")
    page.shows(CPUs="1")
    assert "limit of 2:00:00" in page.post()["error"]
    page.type(bc_num_hours="1")
    page.shows(CPUs="1")
    error = page.post()["error"]
    assert "GrpTRESMins" in error and "your default QOS" in error
    page.type(auto_accounts="lab")
    assert "--account=lab" in page.launch()
