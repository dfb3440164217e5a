# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the probe in each task of a submitit job. Its argument is the job's settings, as JSON."""

import json
import subprocess
import sys

import submitit


def work() -> None:
    subprocess.run(["probe", str(submitit.JobEnvironment().global_rank)], check=True)


executor = submitit.SlurmExecutor(folder="logs")
executor.update_parameters(time=5, **json.loads(sys.argv[1]))
executor.submit(work).results()
