# SPDX-License-Identifier: GPL-2.0-or-later
"""The preview under a policy that only warns, or that exempts the job."""

import os
import pwd

import pytest

from cluster import SHIPPED_POLICY

ME = pwd.getpwuid(os.getuid())


def use(resplan, keys):
    path = resplan.write("policy.yaml", f"{SHIPPED_POLICY.read_text()}{keys}\n")
    resplan.env = {**resplan.env, "RESPLAN_POLICY": str(path)}


@pytest.mark.parametrize("args, status", [
    ("--mem=50G", 0), ("--mem=5000G", 1), ("-n1 --mem=50G : -n1 --mem=1G", 0)])
def test_warn_mode_promises_nothing_and_shows_what_enforcing_gives(resplan, args, status):
    use(resplan, "mode: enforce")
    enforced = resplan.json(args, status)
    use(resplan, "mode: warn")
    answer = resplan.json(args)
    assert (answer["status"], answer["plan"]) == ("unmanaged", None)
    assert [note["code"] for note in answer["notes"]] == ["warn_mode"]
    assert answer["if_enforced"] == {
        key: enforced[key] for key in ("status", "plan", "notes", "components") if key in enforced}


@pytest.mark.parametrize("args", ["--mem=50G", "--mem=5000G", "-M all -c2", "--directives -c2"])
def test_every_text_says_that_the_policy_only_warns(resplan, args):
    use(resplan, "mode: warn")
    text = resplan.prose(args)
    assert "policy only warns" in text and "granted" not in text


def test_strict_stops_a_job_that_enforcing_would_refuse(resplan):
    use(resplan, "mode: warn")
    assert [resplan(f"--strict --mem={size}").returncode for size in ("50G", "5000G")] == [0, 1]


@pytest.mark.parametrize("exempt, args, reason", [
    (f"users: {ME.pw_name}", "", f"user {ME.pw_name}"),
    (f"users: [no-such-user, {ME.pw_uid}]", "", f"user {ME.pw_uid}"),
    ("users: 40123", "--uid=40123", "user 40123"),
    (f"users: {ME.pw_name}", "--uid=40123", None),
    ("users: 40123", "", None),
    ("accounts: staff", "-A Staff", "account Staff"),
    ("qos: test", "--qos=test", "QOS test"),
    ("qos: test", "--qos=test,normal", None),
    ("reservations: maint", "--reservation=maint", "reservation maint"),
])
def test_an_exempt_job_is_unmanaged_with_the_reason(resplan, exempt, args, reason):
    use(resplan, f"exempt: {{{exempt}}}")
    answer = resplan.json(f"--mem=50G {args}")
    assert answer["status"] == ("unmanaged" if reason else "planned")
    assert not reason or f"exempts the {reason}," in answer["notes"][0]["text"]
