# SPDX-License-Identifier: GPL-2.0-or-later
"""Fixtures for all the tests."""

import pytest

from cluster import RESPLAN, ROOT, clean_environment


@pytest.fixture(scope="session")
def repo_root():
    return ROOT


@pytest.fixture(scope="session")
def resplan_binary():
    assert RESPLAN.exists(), f"{RESPLAN} is not built; run make"
    return RESPLAN


@pytest.fixture
def clean_env(tmp_path):
    """An environment in which resplan finds no options and no slurm.conf, not even the system's."""
    return {**clean_environment(), "SLURM_CONF": str(tmp_path / "absent" / "slurm.conf")}
