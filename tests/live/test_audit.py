# SPDX-License-Identifier: GPL-2.0-or-later
"""The log line and the record of a rewrite, and warn mode, which leaves the line alone."""

import json
import os
import re
import signal

import pytest
from editing import policy, put_in_force

from cluster import ORDINARY_USER, Cluster, Job, run_job, run_jobs

FIGURES = ("asked cpus=1 mem=20G partition=batch "
           "granted cpus=4 mem=20G nodes=1 partition=batch type=standard")
RECORD = f"{FIGURES} least-cpus=4 rewritten=yes typed mem=20480 end"
# A site's own plugin, which runs first and keeps the job's --comment as its AdminComment.
SITE_LUA = """
function slurm_job_submit(job)
    if job.comment then job.admin_comment = job.comment end
    return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
"""


@pytest.fixture(scope="module")
def running():
    with Cluster(policy(), plugins="lua,resplan", lua=SITE_LUA) as cluster:
        yield cluster


def under(cluster, keys):
    put_in_force(cluster, policy(keys=keys))
    return cluster


def lines_logged(cluster, args):
    start = len(cluster.log())
    cluster.sbatch(["--hold", *args])
    return re.findall(r"\] resplan: (.*)", cluster.log()[start:])


def test_no_line_is_lost_when_the_controller_is_killed():
    with Cluster(policy()) as cluster:
        for number in range(4):
            cluster.submit(f"--hold -J last{number} --mem=20G")
        cluster.stop_controller(signal.SIGKILL)
        assert cluster.log().count(f"{FIGURES} name=last") == 4


def admin_comment(cluster, *args):
    return cluster.job(cluster.submit(["--hold", *args])).get("AdminComment")


@pytest.mark.parametrize("args, line", [
    ("--mem=20G", f"rewrote uid=UID {FIGURES} name=sbatch"),
    ("-N1 -c2 --mem-per-cpu=1G", "rewrote uid=UID asked cpus=2 mem=2G nodes=1 partition=batch "
     "granted cpus=2 mem=10G nodes=1 partition=batch type=standard name=sbatch"),
    ("--mem=999G", "refused uid=UID --mem=999G is more than the 320G of a standard node. Use "
     "--mem=320G or less; it counts for each node. name=sbatch"),
    ("-c4 --mem=20G", None), ("-c4", None), ("-p outside --mem=20G", None),
])
def test_a_rewrite_or_refusal_leaves_one_line(running, args, line):
    expected = [line.replace("UID", str(os.getuid()))] if line else []
    assert lines_logged(under(running, "choices: {spare_memory: fill}"), args.split()) == expected


def test_what_a_user_typed_stays_text(running):
    args = ["--mem=20G", '--partition=batch,"|\n%n', "--job-name=%s%n\n[forged] \x1b[2J"]
    [line] = lines_logged(under(running, ""), args)
    assert "asked cpus=1 mem=20G partition=batch,????n granted" in line
    assert line.endswith(r" name=%s%n\x0a[forged] \x1b[2J")


@pytest.mark.parametrize("kept, expected", [
    ("", f"resplan: {RECORD}"),
    ("billed to 7", f"billed to 7; resplan: {RECORD}"),
    ("[reviewed]", f"[reviewed]; resplan: {RECORD}"),
    ("{", f"{{; resplan: {RECORD}"),
    ('{"a": {"b": 1}}', {"a": {"b": 1}, "resplan": RECORD}),
    (" { } ", {"resplan": RECORD}),
    ("[1]", [1, f"resplan: {RECORD}"]),
])
def test_the_record_joins_what_the_site_keeps(running, kept, expected):
    comment = admin_comment(under(running, "admin_comment: text"), "--mem=20G", f"--comment={kept}")
    assert (comment if isinstance(expected, str) else json.loads(comment)) == expected


@pytest.mark.parametrize("args, words", [
    ("--mem=5G", "rewritten=no typed mem=5120 end"),
    ("--ntasks=1 --mem=5G", "rewritten=no typed ntasks=1 mem=5120 end"),
    ("-n2 --mem-per-cpu=1G -p batch", "typed ntasks=2 mem-per-cpu=1024 partition=batch end"),
    ("", "rewritten=no typed end")])
def test_every_planned_job_has_its_options_recorded(running, args, words):
    assert admin_comment(under(running, ""), *args.split()).endswith(words)


def test_a_job_that_is_not_planned_has_no_record(running):
    assert admin_comment(under(running, ""), "-p", "outside", "--mem=20G") is None


def test_options_cannot_break_the_record_or_make_it_long(running):
    under(running, "admin_comment: json")
    record = json.loads(admin_comment(running, '--account=a"|;\\ %n'))["resplan"]
    assert record.endswith(" typed account=a%22%7C%3B%5C%20%25n end")
    record = json.loads(admin_comment(running, "--account=" + "|" * 400))["resplan"]
    assert record.endswith(" rewritten=no")


def test_the_record_can_be_json_or_off(running):
    comment = admin_comment(under(running, "admin_comment: json"), "--mem=20G")
    assert json.loads(comment) == {"resplan": RECORD}
    assert admin_comment(under(running, "admin_comment: off"), "--mem=20G", "--comment=x") == "x"


@pytest.mark.parametrize("keys", ["", "admin_comment: if_empty"])
def test_by_default_the_record_keeps_out_of_another_tools_comment(running, keys):
    under(running, keys)
    tag = "00000000-0000-4000-8000-000000000001"
    assert admin_comment(running, "--mem=20G", f"--comment={tag}") == tag
    assert admin_comment(running, "--mem=20G") == f"resplan: {RECORD}"


@pytest.mark.parametrize("site, job, told", [
    ("all", None, (True, True)), ("warnings", None, (False, True)),
    ("refusals", None, (False, False)), ("all", "refusals", (False, False)),
    ("all", "Warnings", (False, True)), ("refusals", "all", (True, True)),
    ("warnings", "nonsense", (False, True))])
def test_notices_can_be_silenced_and_refusals_cannot(running, site, job, told):
    under(running, f"choices: {{notices: {site}}}")
    env = {"RESPLAN_NOTICES": job} if job else {}
    said = running.sbatch("--hold --mem-per-cpu=999G", env=env).stderr
    assert ("64 CPUs and 320G" in said, "resplan: Warning: " in said) == told
    assert any(told) or said == ""
    assert "is more than the 320G" in running.sbatch("--quiet --mem=999G", env=env).stderr


def test_sbatch_quiet_silences_the_notice(running):
    assert under(running, "").sbatch("--hold --quiet --mem=20G").stderr == ""


def test_warn_mode_changes_nothing_and_says_what_it_would(running):
    inherited = {"SLURM_MEM_PER_GPU": "1"}  # which enforcing drops
    raised, plain = run_jobs(under(running, "mode: warn"),
                             [Job("-n1 --mem=20G", env=inherited, srun=None), "-n1 --mem=5G"])
    assert (raised.cpus, raised.memory_mib) == (1, 20480)
    assert inherited.items() <= raised.env.items() and "AdminComment" not in raised.fields
    assert "as typed" in raised.stderr and "4 CPUs and 20G" in raised.stderr
    assert f"would rewrite uid={os.getuid()} {FIGURES}" in running.log()
    assert plain.stderr == ""


def test_warn_mode_refuses_nothing(running):
    put_in_force(running, policy("1G", "mode: warn"))
    grant = run_job(running, "-n1 --mem=100G")
    assert grant.memory_mib == 102400 and "it will be refused" in grant.stderr
    assert f"would refuse uid={os.getuid()} --mem=100G is more than" in running.log()


def test_warn_mode_lets_an_update_through(running):
    under(running, "mode: warn")
    job = running.submit("--hold -n1 --mem=5G", user=ORDINARY_USER)
    told = running.run(f"scontrol update job {job} MinMemoryNode=30720", ORDINARY_USER, check=True)
    assert f"an update of job {job}: Once the memory policy is enforced" in running.log()
    assert ("planned again or refused" in told.stderr + told.stdout) == (running.release >= (23, 2))
    fields = running.job(job)
    assert (fields["MinMemoryNode"], fields["NumCPUs"]) == ("30G", "1")


def test_the_log_warns_of_an_exemption_that_anyone_can_claim(running):
    assert "exempt.qos: any user can name" in under(running, "exempt: {qos: test}").log()
