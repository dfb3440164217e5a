# SPDX-License-Identifier: GPL-2.0-or-later
"""How a file of real jobs becomes scripts."""

from pathlib import Path
from random import Random

import pytest

from cluster import SHIPPED_POLICY
from cluster.nodes import read_site
from harm.real import BadFile, draw_lines, make_script, read_jobs
from harm.scripts import Script, Step

SITE = read_site(SHIPPED_POLICY.read_text(), None)
JOBS = read_jobs(Path(__file__).with_name("jobs.jsonl"))


def test_a_wide_job_is_scaled_down_and_its_variables_are_filled_in():
    assert make_script(JOBS[3], SITE) == Script(
        "--nodes=3 --ntasks=6 --ntasks-per-node=2 --mem=30G",
        (Step("srun --ntasks=$ntasks"), Step("mpiexec -ppn 1")),
        preamble=("ntasks=6", "export OMP_NUM_THREADS=1"))


def test_a_job_with_gpus_names_their_partition():
    assert make_script(JOBS[4], SITE) == Script(
        "--ntasks=2 --gres=gpu:1 --partition=gpu_standard", (Step("srun --exact --ntasks=1", 2),))


def test_a_seed_fixes_the_order_of_the_distinct_jobs():
    first, again, other = (list(draw_lines({0: JOBS[1], **JOBS}, SITE, Random(seed)))
                           for seed in (1, 1, 2))
    assert first == again != other
    assert sorted(first) == sorted(JOBS)


@pytest.mark.parametrize("line, words", [
    ('{"client": "sbatch"}', "the key 'options' is missing"),
    ('{"client": "qsub", "options": []}', "the client 'qsub'"),
    ('{"client": "srun", "options": ["--mem=1G; date"]}', "is more than figures"),
    ('{"client": "srun", "options": ["--ntasks=$(date)"]}', "is more than figures"),
    ("sbatch -n1", "Expecting value")])
def test_a_bad_line_is_named(tmp_path, line, words):
    (tmp_path / "jobs").write_text(line)
    with pytest.raises(BadFile, match=f"jobs:1: .*{words}"):
        read_jobs(tmp_path / "jobs")
