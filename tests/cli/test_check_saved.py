# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan check of a policy against a cluster's saved output."""

import pytest

from drafts import draft
from scontrol_text import MIXED_POLICY, RELEASES, cluster_text, nodes, saved


@pytest.mark.parametrize("release", RELEASES)
def test_warnings_fail_only_with_strict(resplan, release):
    command = f"check --from {saved(release)} {MIXED_POLICY}"
    assert set(resplan.notes(command)) == {
        "node_count", "one_type_a_job", "plugin_not_checked", "ungoverned_partition",
        "update_access"}
    assert resplan.json(f"{command} --strict", status=1)["status"] == "mismatch"
    assert "Fix: In the type on line 12, write 'nodes: 4'." in resplan.prose(command)


@pytest.mark.parametrize("old, new, code", [
    ("select/cons_tres", "select/linear", "select_type"),
    ("CR_CORE_MEMORY", "CR_SOCKET_MEMORY", "whole_sockets"),
    ("State=UP", "State=UP SelectTypeParameters=CR_CORE", "memory_not_consumable"),
    ("= resplan", "= lua,resplan_old", "plugin_not_listed"),
])
def test_a_setting_is_an_error(resplan, old, new, code):
    text = cluster_text(nodes("a", 2, "batch"))
    draft(resplan, text)
    resplan.write("saved", text.replace(old, new))
    assert resplan.notes("check new.yaml --from saved", status=1)[code]["level"] == "error"


def test_a_policy_of_other_clusters_is_a_mismatch(resplan):
    resplan.write("saved", cluster_text(nodes("a", 2, "batch")))
    note = resplan.notes("check --from saved", status=1)["cluster_name"]
    assert note["level"] == "error" and "no cluster of that name" in note["text"]
