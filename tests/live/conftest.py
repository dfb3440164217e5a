# SPDX-License-Identifier: GPL-2.0-or-later
"""Clusters that test files share. Each starts when first used.

A test leaves these as it found them. One that edits the policy, restarts a daemon or drains a node
starts a Cluster of its own.
"""

import pytest

from cluster import ROOT, SHIPPED_POLICY, Cluster

EXAMPLES = ROOT / "etc" / "examples"


def shared_cluster(policy, name=None):
    @pytest.fixture(scope="session")
    def fixture():
        with Cluster(policy, name) as cluster:
            yield cluster

    return fixture


puma = shared_cluster(SHIPPED_POLICY, "puma")
ocelote = shared_cluster(SHIPPED_POLICY, "ocelote")
elgato = shared_cluster(SHIPPED_POLICY, "elgato")
features = shared_cluster(EXAMPLES / "features.yaml")
mixed = shared_cluster(EXAMPLES / "mixed.yaml")
