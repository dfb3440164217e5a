# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the probe on a Dask worker. Its argument is the worker's settings, as JSON."""

import json
import subprocess
import sys

from dask.distributed import Client
from dask_jobqueue import SLURMCluster

with SLURMCluster(n_workers=1, processes=1, walltime="5", **json.loads(sys.argv[1]),
                  scheduler_options={"host": "127.0.0.1", "dashboard": False}) as cluster:
    with Client(cluster) as client:
        client.wait_for_workers(1, timeout=50)
        client.submit(subprocess.check_call, ["probe", "work"]).result()
