# SPDX-License-Identifier: GPL-2.0-or-later
"""The preview warns of an output path exactly where this release of Slurm fails the job for it."""

import json

import pytest

from cluster import ORDINARY_USER, RESPLAN

PATHS = [
    "-o open/%x_%j.out", "-o /dev/null", "-D open -o here.out", "-o open/%u/%j.out",
    "-o open/logs/%j.out", "-o /dev/null -e open/errors/deep/%j.err", "-o open/%j/out",
    "-D open/absent", "-o open", "-o open/new/", "-o open/file/%j.out", "-o open/file",
    "-o shut/%j.out", "-o shut/logs/%j.out",
]


@pytest.fixture
def folder(running):
    """Holds a folder that anyone may write in, and one that the user may not."""
    top = running.work_dir / "paths"
    for name in ("shut", "open", f"open/{ORDINARY_USER}"):
        (top / name).mkdir(parents=True)
        (top / name).chmod(0o555 if name == "shut" else 0o777)
    (top / "open/file").touch(0o444)
    return top


def test_it_warns_of_the_paths_that_fail(running, folder):
    def run(command, options):
        words = ["env", "-C", str(folder), *command, *options.split(), "--wrap=true"]
        return running.output(words, ORDINARY_USER)

    warned = {options for options in PATHS
              for note in json.loads(run([str(RESPLAN), "--json"], options))["notes"]
              if note["code"] == "output_will_fail"}
    jobs = {options: int(run(["sbatch", "--parsable"], options)) for options in PATHS}
    running.wait(jobs.values())
    failed = {options for options, job in jobs.items()
              if running.job(job)["JobState"] != "COMPLETED"}
    assert warned == failed and "-o shut/%j.out" in failed and PATHS[0] not in failed


def test_runtime_is_refused_where_sbatch_lacks_it(running):
    lacks = "unrecognized option" in running.sbatch("--test-only --runtime=none").stderr
    assert (running.resplan("--runtime=none")["status"] == "invalid") == lacks
