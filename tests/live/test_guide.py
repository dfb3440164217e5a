# SPDX-License-Identifier: GPL-2.0-or-later
"""The output in docs/guide.md is what a user of such a cluster sees.

The examples of ended jobs are left out, since those jobs run for minutes."""

import re
import shutil

import pytest

from cluster import RESPLAN, ROOT, Cluster, start_accounting
from differential.limits import USER

GUIDE = (ROOT / "docs" / "guide.md").read_text()
EXAMPLES = dict(re.findall(r"^\$ resplan ([^\n]*)\n(.*?)^```", GUIDE, re.M | re.S))
SCRIPTS = {
    "align.sh": re.findall(r"^```sh\n(#!.*?)^```", GUIDE, re.M | re.S)[0],
    "fit.sh": "#!/bin/bash\n#SBATCH --mem=2.5G\nmodule load R\n#SBATCH -c 4\nRscript fit.R\n",
}
ACCOUNTS = f"""add account lab GrpTRES=cpu=50 GrpTRESMins=cpu=600000
add user {USER} Account=lab
quit
"""
CONF = ["AccountingStorageEnforce=limits,qos,safe", "PriorityType=priority/multifactor"]


@pytest.fixture(scope="module")
def site():
    def prepare(cluster):
        start_accounting(cluster)
        cluster.run("sacctmgr --immediate", input=ACCOUNTS, check=True)
        shutil.copy(RESPLAN, cluster.dir)

    with Cluster(name="puma", nodes={"standard": 1, "high_memory": 0, "gpu": 0},
                 before_slurm=prepare, extra_conf=CONF) as cluster:
        for name, text in SCRIPTS.items():
            (cluster.work_dir / name).write_text(text)
        yield cluster


def assert_as_shown(cluster, words):
    """The job's id may differ, and an example that ends in dots shows only the beginning."""
    result = cluster.run(f"{cluster.dir}/resplan {words}", USER, env={"RESPLAN_TIMEOUT": "60"})
    printed, shown = (re.sub(r"^Job \d+", "Job", text)
                      for text in (result.stdout + result.stderr, EXAMPLES[words]))
    if shown.endswith("...\n"):
        printed = printed[:len(shown) - len("...\n")] + "...\n"
    assert printed == shown


@pytest.mark.parametrize("words", ["align.sh", "--mem=300G --time=1:00:00", "fit.sh"])
def test_a_preview(site, words):
    assert_as_shown(site, words)


def test_the_second_job_waits(site):
    options = "--mem=200G --time=4:00:00"
    site.wait(site.submit(options, "sleep 600", USER), "RUNNING")
    second = site.submit(options, "sleep 600", USER)
    site.wait_until(lambda: site.job(second)["Reason"] == "AssocGrpCpuLimit", "the limit")
    assert_as_shown(site, "why")
