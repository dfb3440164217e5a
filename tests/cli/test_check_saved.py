# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan check of a policy against a cluster's saved output."""

import pytest

from drafts import draft
from scontrol_text import MIXED_POLICY, RELEASES, cluster_text, nodes, saved


@pytest.mark.parametrize("release", RELEASES)
def test_warnings_fail_only_with_strict(resplan, release):
    command = f"check --from {saved(release)} {MIXED_POLICY}"
    assert set(resplan.notes(command)) == {
        "node_count", "one_type_a_job", "plugin_not_checked", "ungoverned_partition"}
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


BILLING = """\
version: 1
clusters:
  lab:
    mode: bill
    node_types:
      standard: {mem_per_cpu: 6G, cpus: 32, nodes: 2}
    partitions:
      batch: {types: standard, defaults: {mem_per_cpu: 1G}}
"""
READY = ("PriorityType = priority/multifactor\nPriorityWeightFairShare = 1\nDefMemPerCPU = 1024\n"
         "AccountingStorageType = accounting_storage/slurmdbd\n")


def billed(resplan, options, flags="MAX_TRES", status=0):
    text = cluster_text(nodes("a", 2, "batch", memory=196608), options={"batch": options})
    resplan.write("saved", f"{READY}PriorityFlags = {flags}\n"
                  + text.replace("JobSubmitPlugins = resplan\n", ""))
    resplan.write("bill.yaml", BILLING)
    answer = resplan.json("check bill.yaml --from saved", status=status)
    return ({note["code"] for note in answer["notes"]},
            [(line["partition"], line["setting"]) for line in answer["slurm_conf"]])


@pytest.mark.parametrize("weights, wanted", [
    ("CPU=1,Mem=0.1666667G", None),
    ("cpu=1.0,mem=0.1667g", None),
    ("CPU=3,Mem=512T", None),
    ("CPU=1,Mem=0.1666G", "CPU=1,Mem=0.1666667G"),
    ("CPU=1,Mem=0.1666667", "CPU=1,Mem=0.1666667G"),
    ("GRES/gpu:a100=9,Mem=1G,CPU=3,License/x=2", "CPU=3,Mem=0.5G,GRES/gpu:a100=9,License/x=2"),
])
def test_billing_needs_weights_that_say_the_ratio_and_no_plugin(resplan, weights, wanted):
    assert billed(resplan, f"TRESBillingWeights={weights}", status=int(bool(wanted))) == (
        ({"billing_weights"}, [("batch", f"TRESBillingWeights={wanted}")]) if wanted
        else (set(), []))


@pytest.mark.parametrize("options, flags, status, codes, lines", [
    ("", "MAX_TRES_GRES", 0, set(), []),
    ("", "", 1, {"priority_flags"}, [(None, "PriorityFlags=MAX_TRES")]),
    ("OverSubscribe=FORCE:4 MaxCPUsPerSocket=4", "MAX_TRES", 0, set(), []),
    ("MaxMemPerCPU=6144", "MAX_TRES", 0, {"max_mem_per_cpu"}, []),
    ("TRESBillingWeights=GRES/gpu=1", "MAX_TRES", 1, {"no_cpu_weight"}, []),
])
def test_billing_and_slurms_other_settings(resplan, options, flags, status, codes, lines):
    options = f"TRESBillingWeights=CPU=3,Mem=0.5G {options}"
    assert billed(resplan, options, flags, status) == (codes, lines)


@pytest.mark.parametrize("default, verdict", [("batch", "Not ready:"), ("other", "Mismatch:")])
def test_the_policy_is_not_blamed_for_an_unlisted_plugin(resplan, default, verdict):
    group = nodes("a", 2, "batch,other")
    draft(resplan, cluster_text(group))
    resplan.write("saved", cluster_text(group, default=default).replace("= resplan", "= (null)"))
    assert resplan.prose("check new.yaml --from saved").startswith(verdict)


def test_listing_the_plugin_is_not_advised_while_it_has_no_policy_to_start_with(resplan):
    resplan.write("saved", cluster_text(nodes("a", 2, "batch")).replace("= resplan", "= (null)"))
    assert set(resplan.notes("check --from saved", status=1)) == {"cluster_name", "built_in_policy"}


@pytest.mark.parametrize("version, noted", [("24.11.5", False), ("99.05.0", True)])
def test_updates_are_remarked_on_only_where_all_are_refused(resplan, version, noted):
    text = cluster_text(nodes("a", 2, "batch"))
    draft(resplan, text)
    resplan.write("saved", f"SLURM_VERSION = {version}\n{text}")
    assert ("update_access" in resplan.notes("check new.yaml --from saved")) == noted


@pytest.mark.parametrize("options, codes", [
    ({}, set()),
    ({"batch": "Alternate=strict"}, {"alternate_ratio"}),
    ({"strict": "Alternate=batch"}, set()),
    ({"strict": "MaxMemPerCPU=6144"}, {"max_mem_per_cpu"}),
])
def test_one_partition_that_enforces_beside_one_that_bills_needs_the_plugin(resplan, options,
                                                                            codes):
    text = cluster_text(nodes("a", 2, "batch,strict", memory=196608), options=options)
    resplan.write("saved", READY + text.replace("= resplan", "= (null)"))
    resplan.write("both.yaml", BILLING + "      strict: {types: standard, mode: enforce, "
                  "defaults: {mem_per_cpu: 1G}}\n    default_partition: batch\n")
    answer = resplan.json("check both.yaml --from saved", status=1)
    assert [line["partition"] for line in answer["slurm_conf"]] == [None, "batch"]
    assert {note["code"] for note in answer["notes"] if note["level"] != "advice"} == codes | {
        "plugin_not_listed", "billing_weights", "priority_flags"}
