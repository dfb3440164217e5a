# SPDX-License-Identifier: GPL-2.0-or-later
"""The worked cases, read from jobs that ran."""

import pytest

from cases import CASES
from cluster import run_jobs


@pytest.mark.parametrize("name", ["puma", "ocelote", "elgato"])
def test_every_case_is_granted(name, request):
    cluster = request.getfixturevalue(name)
    cases = [case for case in CASES if case.cluster == name]
    expected, granted = {}, {}
    for case, grant in zip(cases, run_jobs(cluster, [case.options for case in cases])):
        if case.node_type == "refused":
            expected[case.options] = (False, True)
            granted[case.options] = (grant.accepted, "resplan: " in grant.stderr)
            continue
        assert grant.ran, f"{case}: {grant.stderr} {grant.fields}"
        expected[case.options] = (case.node_type, case.partition, case.cpus,
                                  case.memory_gib * 1024, 0, "warning" in case.note)
        granted[case.options] = (grant.node_type, grant.partition, grant.cpus, grant.memory_mib,
                                 grant.srun_status, "but gets" in grant.stderr)
    assert granted == expected
