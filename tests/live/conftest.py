# SPDX-License-Identifier: GPL-2.0-or-later
"""Clusters that test files share. Each starts when first used.

A test leaves these as it found them. One that edits the policy, restarts a daemon or drains a node
uses `main`, of which each file has its own, or starts a Cluster.
"""

import pytest
from editing import policy, put_in_force

from cluster import ROOT, SHIPPED_POLICY, Cluster

EXAMPLES = ROOT / "etc" / "examples"


def shared_cluster(path, name=None):
    @pytest.fixture(scope="session")
    def fixture():
        with Cluster(path, name) as cluster:
            yield cluster

    return fixture


puma = shared_cluster(SHIPPED_POLICY, "puma")
ocelote = shared_cluster(SHIPPED_POLICY, "ocelote")
elgato = shared_cluster(SHIPPED_POLICY, "elgato")
features = shared_cluster(EXAMPLES / "features.yaml")
mixed = shared_cluster(EXAMPLES / "mixed.yaml")


@pytest.fixture(scope="module")
def running():
    with Cluster(policy()) as cluster:
        yield cluster


@pytest.fixture
def main(running):
    """One node, under editing.policy() as the test starts."""
    put_in_force(running, policy())
    return running
