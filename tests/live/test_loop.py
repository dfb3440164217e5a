# SPDX-License-Identifier: GPL-2.0-or-later
"""A researcher's loop on real Slurm: a script is killed for memory, and is mended until it runs."""

from history.jobs import measuring_cluster, wait_for_accounting

from cluster import RESPLAN

# It waits to be killed only while its memory is too small.
SCRIPT = """#!/bin/sh
#SBATCH --ntasks=1
#SBATCH --mem=100M
./hold 130 $((SLURM_MEM_PER_NODE > 130 ? 3 : 60)) && echo done
"""


def test_a_script_that_is_killed_for_memory_is_explained_mended_and_runs():
    with measuring_cluster() as cluster:
        def run():
            job = int(cluster.output("sbatch --parsable job.sh"))
            wait_for_accounting(cluster)
            return job, " ".join(cluster.output([RESPLAN, "why", str(job)]).split())

        script = cluster.work_dir / "job.sh"
        script.write_text(SCRIPT)
        killed, said = run()
        assert "It ran out of memory" in said and f"`resplan review {killed}`" in said
        assert "done" not in cluster.job_output(killed)

        cluster.output([RESPLAN, "fix", "--job", str(killed), "--write", "job.sh"])
        assert "--mem=100M" not in script.read_text()
        mended, said = run()
        assert "completed" in said and "Ended:" not in said
        assert cluster.job_output(mended) == "done\n"
