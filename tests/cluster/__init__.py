# SPDX-License-Identifier: GPL-2.0-or-later
"""A throwaway Slurm cluster of real daemons and pretend nodes. tests/README.md shows its use."""

from .accounting import start_accounting
from .checkout import BUILD, RESPLAN, ROOT, SHIPPED_POLICY, clean_environment
from .cluster import ORDINARY_USER, Cluster, ClusterError
from .jobs import Grant, Job, NodeGrant, run_job, run_jobs
from .nodes import Node, NodeType

__all__ = [
    "BUILD", "ORDINARY_USER", "RESPLAN", "ROOT", "SHIPPED_POLICY", "Cluster", "ClusterError",
    "Grant", "Job", "Node", "NodeGrant", "NodeType", "clean_environment", "run_job", "run_jobs",
    "start_accounting",
]
