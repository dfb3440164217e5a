# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan shares: the settings that it emits, and its reading of saved output."""

import json
import re

import pytest

from cluster import ROOT

EXAMPLE = ROOT / "etc" / "examples" / "two-groups.yaml"
SHARES = f"shares --policy {EXAMPLE}"
TREE = """root|||1000
 root|root|1|0
 biology||40|750
  biology|user3|parent|750
 physics||60|250
  physics|user1|parent|200
  optics||parent|50
   optics|user4|parent|50
 staff||1|0
  staff|user5|1|0
"""
BORROWING = (["biology|regular|R|8|None"] * 15 + ["physics|urgent|R|40|None"]
             + ["physics|urgent|PD|40|Resources"] + ["physics|background|PD|8|Priority"] * 12
             + ["biology|regular|PD|8|Priority"] * 30)


def saved(jobs=(), tree=TREE, cpus="160/0/0/160", config=""):
    return (f"{config}\nCPUS(A/I/O/T)\n{cpus}\nAccount|User|RawShares|RawUsage\n{tree}"
            "ACCOUNT|QOS|ST|CPUS|REASON\n" + "".join(f"{job}\n" for job in jobs))


def answer(resplan, args, text="", status=0):
    result = resplan(f"{args} --json", input=text)
    assert (result.returncode, result.stderr) == (status, ""), result.stdout
    return json.loads(result.stdout)


def with_shares(resplan, section):
    head = EXAMPLE.read_text().partition("    shares:")[0]
    resplan.write("policy.yaml", f"{head}    shares: {json.dumps(section)}\n")
    return "shares --policy policy.yaml"


def test_the_parts_are_the_same_alone_together_and_in_json(resplan):
    both = answer(resplan, f"{SHARES} --emit")
    parts = [resplan(f"{SHARES} --emit --part {part}").stdout
             for part in ("sacctmgr", "slurm.conf")]
    assert [part.splitlines() for part in parts] == [both["sacctmgr"], both["slurm_conf"]]
    assert resplan(f"{SHARES} --emit").stdout.partition("\n")[2] == "\n".join(parts)
    assert "sacctmgr" not in answer(resplan, f"{SHARES} --emit --part slurm.conf")


@pytest.mark.parametrize("minutes, printed", [(1, "00:01:00"), (90, "01:30:00"),
                                              (1440, "1-00:00:00"), (10141, "7-01:01:00")])
def test_the_half_life_is_written_as_slurm_prints_it(resplan, minutes, printed):
    command = with_shares(resplan, {"groups": {"a": {"share": 1}, "b": {"share": 1}},
                                    "half_life_minutes": minutes})
    assert f"PriorityDecayHalfLife={printed}" in answer(resplan, f"{command} --emit")["slurm_conf"]


def test_no_level_bridges_the_precedence_of_two_groups(resplan):
    groups = {"a": {"share": 1}, "b": {"share": 5}, "c": {"share": 1}}
    command = with_shares(resplan, {"groups": groups, "levels": list("wxyz")})
    text = resplan(f"{command} --emit").stdout
    group = {name: int(value) for name, value in
             re.findall(r"modify account where name=(\w) .* priority=(\d+)", text)}
    level = [int(value) for value in re.findall(r"modify qos .* priority=(\d+)", text)]
    priorities = [group[name] + value for name in "bac" for value in level]
    assert len(priorities) == 12 and priorities == sorted(set(priorities), reverse=True)


def test_the_longest_names_are_emitted_whole(resplan):
    users = [f"u{number:063}" for number in range(25)]
    levels = [f"q{number:063}" for number in range(16)]
    command = with_shares(resplan, {"groups": {"a": {"share": 1, "users": users},
                                               "b": {"share": 1}}, "levels": levels})
    text = resplan(f"{command} --emit").stdout
    assert ",".join(re.findall(r"add user name=(\S+)", text)) == ",".join(users)
    assert set(re.findall(r"qos\+=(\S+)", text)) == {",".join(levels)}


def test_without_levels_no_qos_is_touched(resplan):
    command = with_shares(resplan, {"groups": {"a": {"share": 1}, "b": {"share": 1}}})
    text = resplan(f"{command} --emit --part sacctmgr").stdout
    assert "fairshare=1" in text and "qos" not in text


STANDINGS = {  # physics: in use, borrowed, owed, waiting
    "nothing queued is owed nothing": ([], (0, 0, 0, 0)),
    "owed up to its share": (BORROWING, (40, 0, 56, 13)),
    "owed no more than it waits for": (["physics|regular|PD|8|Priority"], (0, 0, 8, 1)),
    "held jobs are owed nothing": (["physics|regular|PD|8|JobHeldUser"], (0, 0, 0, 1)),
    "beyond its share": (["physics|regular|R|100|None"], (100, 4, 0, 0)),
    "an account below it counts": (["optics|normal|R|8|None"], (8, 0, 0, 0)),
    "the next account does not": (["staff|normal|R|8|None"], (0, 0, 0, 0)),
}


@pytest.mark.parametrize("case", STANDINGS)
def test_a_groups_standing(resplan, case):
    jobs, expected = STANDINGS[case]
    physics = answer(resplan, f"{SHARES} --from -", saved(jobs))["groups"][0]
    keys = ("used_cpus", "borrowed_cpus", "owed_cpus", "waiting_jobs")
    assert tuple(physics[key] for key in keys) == expected


@pytest.mark.parametrize("cpus, entitled", [("60/40/60/160", [33, 34, 33]), ("0/0/8/8", [0, 0, 0])])
def test_entitlements_add_up_to_the_cpus_in_service(resplan, cpus, entitled):
    command = with_shares(resplan, {"groups": {name: {"share": 7} for name in "abc"}})
    groups = answer(resplan, f"{command} --from -", saved(cpus=cpus))["groups"]
    assert [group["entitled_cpus"] for group in groups] == entitled
    assert resplan(f"{command} --from -", input=saved(cpus=cpus)).returncode == 0


@pytest.mark.parametrize("text, codes", [
    (saved(config="PriorityFlags = NO_NORMAL_ALL"), []),
    (saved(config="AccountingStorageEnforce = associations,limits,qos"), []),
    (saved(config="PriorityWeightFairShare = 10000"), ["settings_differ"]),
    (saved(config="PriorityFlags = NO_FAIR_TREE,NO_NORMAL_ALL"), ["settings_differ"]),
    (saved(tree=TREE.replace("biology", "botany")), ["account_missing"]),
    (saved(tree=TREE.replace("||60|", "||50|")), ["share_differs"]),
    (saved(tree=TREE.replace("user1|parent", "user1|1")), ["users_ranked_apart"]),
    (saved(tree=TREE.replace("user4|parent", "user4|1")), ["accounts_ranked_apart"]),
    (saved(tree=TREE.replace("optics||parent", "optics||1")), ["accounts_ranked_apart"]),
    (saved(tree=TREE.replace(" biology", "  biology")), ["account_nested"]),
])
def test_it_warns_where_slurm_has_other_settings(resplan, text, codes):
    assert [note["code"] for note in answer(resplan, f"{SHARES} --from -", text)["notes"]] == codes


def test_the_example_in_the_manual_is_what_it_prints_even_from_crlf(resplan):
    manual = (ROOT / "docs" / "shares.md").read_text()
    printed = re.search(r"^\$ resplan shares\n(.*?)```", manual, re.M | re.S)[1]
    text = "\ufeff" + saved(BORROWING).replace("\n", "\r\n")
    assert resplan(f"{SHARES} --from -", input=text).stdout == printed


@pytest.mark.parametrize("args, text, status, words", [
    ("shares", "", 3, "puma has no shares in the built-in policy"),
    (f"{SHARES} --part sacctmgr", "", 2, "--part goes with --emit"),
    (f"{SHARES} --emit --part conf", "", 2, "sacctmgr or slurm.conf"),
    (f"{SHARES} --emit --from -", "", 2, "takes no --from"),
    (f"{SHARES} --from -", "", 3, "The output of sinfo"),
    (f"{SHARES} --from -", saved().partition("ACCOUNT")[0], 3, "The output of squeue"),
    (f"{SHARES} --from -", saved() + saved().lstrip(), 3, "repeated or out of order"),
    (f"{SHARES} --from -", saved(["physics|urgent"]), 3, ":16: this is not a row"),
    (f"{SHARES} --from -", saved(["physics|urgent|R|-8|None"]), 3, "'-8' is not a number"),
], ids=lambda value: str(value)[-24:])
def test_a_fault_is_named(resplan, args, text, status, words):
    assert words in answer(resplan, args, text, status)["notes"][0]["text"]


def test_the_emitted_flags_keep_max_tres_where_a_partition_bills(resplan):
    resplan.write("bills.yaml", EXAMPLE.read_text() + "mode: bill\n")
    for policy, more in (EXAMPLE, ""), ("bills.yaml", ",MAX_TRES"):
        assert f"PriorityFlags=NO_NORMAL_ASSOC,NO_NORMAL_QOS{more}" in answer(
            resplan, f"shares --policy {policy} --emit")["slurm_conf"]
