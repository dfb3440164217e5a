# SPDX-License-Identifier: GPL-2.0-or-later
"""A throwaway cluster that runs on the output of `resplan shares --emit`, as it is printed."""

from typing import Callable, Optional

from .accounting import start_accounting
from .checkout import RESPLAN, ROOT
from .cluster import Cluster, Result

# Accounts that every Debian has, for the example's users.
PHYSICIST, IN_BOTH, BIOLOGIST = "daemon", "bin", "sys"


def two_groups_policy() -> str:
    text = (ROOT / "etc" / "examples" / "two-groups.yaml").read_text()
    return text.replace("user1", PHYSICIST).replace("user2", IN_BOTH).replace("user3", BIOLOGIST)


def emitted(cluster: Cluster, part: str) -> str:
    return cluster.output([RESPLAN, "shares", "--emit", "--part", part])


def apply_accounts(cluster: Cluster) -> Result:
    """sacctmgr's status is 1 if any line had nothing to do, so the caller judges the result."""
    return cluster.run("sacctmgr -i", input=emitted(cluster, "sacctmgr"))


def shares_cluster(policy: str, before: Optional[Callable[[Cluster], None]] = None,
                   after: Optional[Callable[[Cluster], None]] = None) -> Cluster:
    """`before` and `after` run around the applying of the settings, with slurmdbd alone up."""
    def prepare(cluster: Cluster) -> None:
        start_accounting(cluster)
        if before:
            before(cluster)
        apply_accounts(cluster)
        cluster.extra_conf += emitted(cluster, "slurm.conf").splitlines()
        if after:
            after(cluster)
        cluster.write_conf()

    return Cluster(policy, before_slurm=prepare)
