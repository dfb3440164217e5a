# SPDX-License-Identifier: GPL-2.0-or-later
"""The emitted settings on a real slurmdbd and slurmctld. `make test-shares` measures the split."""

import os

import pytest

from cluster import RESPLAN
from cluster.shares import (BIOLOGIST, IN_BOTH, PHYSICIST, apply_accounts, shares_cluster,
                            two_groups_policy)

pytestmark = pytest.mark.skipif(os.getuid() != 0, reason="only root can submit as several users")

# What a site has before: one of the groups, with an account below it and a user who has a QOS list
# of their own; a QOS with the name of a level; and an account that is no group.
SITE = f"""add qos name=urgent priority=5000 maxwall=60
add qos name=debug
add account name=staff fairshare=7
add account name=physics fairshare=3
add user name=games account=physics fairshare=9 qos=debug defaultqos=debug
add account name=optics parent=physics fairshare=parent
add user name=lp account=optics fairshare=parent
add user name={IN_BOTH} account=staff
"""


def database(cluster):
    return sorted(cluster.output(
        "sacctmgr -nP show assoc format=account,user,share,priority,qos,defaultqos").splitlines()
        + cluster.output("sacctmgr -nP show qos format=name,priority,maxwall").splitlines()
        + cluster.output("sacctmgr -nP show user format=user,defaultaccount").splitlines())


@pytest.fixture(scope="module")
def campus():
    def found_site(cluster):
        cluster.run("sacctmgr -i", input=SITE, check=True)

    with shares_cluster(two_groups_policy(), found_site) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def waiting(campus):
    """Biology holds every CPU. The jobs that wait are returned in the order that is promised."""
    def submit(user, account, options):
        return campus.submit(f"--account={account} {options} --time=10", "exec sleep 600", user)

    campus.wait(submit(BIOLOGIST, "biology", "-N4 -n160"), "RUNNING")
    # Submitted last first, so that age cannot be what orders them.
    return [submit(*job) for job in [
        (BIOLOGIST, "biology", "--qos=background"),
        (IN_BOTH, "biology", "--qos=urgent --array=1-50"),
        (PHYSICIST, "physics", "--qos=background -c8"),
        ("lp", "optics", "-c8"),
        ("games", "physics", "--qos=urgent -c8"),
    ]][::-1]


def test_what_the_site_had_is_kept(campus):
    rows = database(campus)
    assert f"staff|{IN_BOTH}|1||normal|" in rows and "staff||7||normal|" in rows
    assert f"{IN_BOTH}|staff" in rows
    assert "physics||60|8|background,normal,regular,urgent|regular" in rows
    assert "urgent|3|01:00:00" in rows
    assert "physics|games|parent|8|background,debug,regular,urgent|regular" in rows


def test_applying_them_again_changes_nothing(campus, waiting):
    before = database(campus), campus.queue()
    apply_accounts(campus)
    assert (database(campus), campus.queue()) == before


def test_the_group_comes_first_and_then_the_level_across_users(campus, waiting):
    priorities = [int(campus.job(job)["Priority"]) for job in waiting]
    assert priorities == sorted(set(priorities), reverse=True)


def test_a_user_cannot_draw_on_a_group_of_others(campus):
    assert "Invalid account" in campus.sbatch("--account=physics", user=BIOLOGIST).stderr


def test_the_standing_is_read_from_slurm(campus, waiting):
    answer = campus.resplan("shares")
    keys = ("name", "entitled_cpus", "used_cpus", "borrowed_cpus", "owed_cpus", "waiting_jobs")
    assert [[group[key] for key in keys] for group in answer["groups"]] == [
        ["physics", 96, 0, 0, 24, 3], ["biology", 64, 160, 96, 0, 51]]
    assert answer["groups"][1]["waiting_by_level"] == {"urgent": 50, "regular": 0, "background": 1}
    assert answer["notes"] == []


def test_the_commands_in_the_help_save_what_from_reads(campus, waiting):
    usage = campus.output([RESPLAN, "shares", "--help"])
    commands = usage.partition("Save it with:\n")[2].partition("\n\n")[0]
    answer = campus.resplan("shares --from -", campus.output(["sh", "-ec", commands]))
    assert [group["waiting_jobs"] for group in answer["groups"]] == [3, 51]


def test_a_user_who_is_added_later_is_warned_of_until_they_are_applied_again(campus):
    def codes():
        return [note["code"] for note in campus.resplan("shares")["notes"]]

    campus.output("sacctmgr -i add user name=man account=biology")
    campus.wait_until(lambda: codes() == ["users_ranked_apart"], "the warning")
    apply_accounts(campus)
    campus.wait_until(lambda: codes() == [], "the warning to go")
