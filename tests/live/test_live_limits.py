# SPDX-License-Identifier: GPL-2.0-or-later
"""The live preview, `why` and `pool` beside real slurmctld and slurmdbd that enforce limits."""

import json
import os
import shutil
import signal

import pytest

from cluster import RESPLAN, Cluster, start_accounting
from differential.limits import USER, compare

ACCOUNTS = f"""add account lab GrpTRES=cpu=50 GrpTRESMins=cpu=60000
add qos short MaxWall=60 MaxTRESPerUser=cpu=20 Flags=DenyOnLimit UsageFactor=2
add qos closed
add user {USER} Account=lab QOS=normal,short
quit
"""
JOB = "-A lab -t 60"
SLEEP = "exec sleep 600"


@pytest.fixture(scope="module")
def running():
    with Cluster(name="puma", nodes={"standard": 2, "high_memory": 1, "gpu": 1},
                 before_slurm=start_accounting,
                 extra_conf=["AccountingStorageEnforce=limits,qos,safe"],
                 partitions={"standard": "MaxTime=2-0 TRESBillingWeights=CPU=1,Mem=0.25G",
                             "windfall": "State=DRAIN"}) as cluster:
        cluster.run("sacctmgr --immediate", input=ACCOUNTS, check=True)
        shutil.copy(RESPLAN, cluster.dir)
        cluster.wait_until(lambda: cluster.sbatch("-A lab --test-only", user=USER).returncode == 0,
                           "the account")
        yield cluster


@pytest.fixture
def site(running):
    yield running
    running.cancel_all()


def run(cluster, words, seconds="60"):
    return cluster.run(f"{cluster.dir}/resplan {words}", USER, env={"RESPLAN_TIMEOUT": seconds})


def text(cluster, words, status=0, **options):
    """What it prints, unwrapped."""
    result = run(cluster, words, **options)
    assert result.returncode == status, result
    assert len(result.stdout.splitlines()) <= 24, result.stdout
    return " ".join(result.stdout.split())


def answer(cluster, words, **options):
    return json.loads(run(cluster, words, **options).stdout)


def wait_for_reason(cluster, job, reason):
    cluster.wait_until(lambda: cluster.job(job)["Reason"] == reason, reason, 30)


@pytest.mark.parametrize("options, words", [
    ("-p standrd", "no partition 'standrd'. Did you mean standard?"),
    ("-A lba", "no account 'lba' for partition standard. Did you mean lab?"),
    ("-q shrot", "no QOS 'shrot'. Did you mean short?"),
    ("-q closed", "may not use QOS closed in account lab. Choose from: normal, short."),
    ("-C himem", "no feature 'himem'. Did you mean hi_mem?"),
    ("--gres=gpu:volt:1", "no GPU model 'volt'. Did you mean volta?"),
    ("-w gpu7", "no node 'gpu7'. Did you mean gpu1?"),
    ("--reservation=class", "no reservation 'class'."),
    ("-p windfall", "Partition windfall takes no jobs now"),
    ("-q short -t 90", "QOS short has a limit of 1:00:00 for a job (MaxWall)"),
])
def test_what_slurm_refuses_is_refused(site, options, words):
    said = text(site, f"{JOB} {options}", 1)
    assert said.startswith("Slurm will refuse this job.") and words in said
    assert "left as it is" not in said
    assert site.sbatch(f"{JOB} {options}", user=USER).returncode != 0


@pytest.mark.parametrize("options, words, fix, slurms", [
    ("--mem=300G", "Account lab has a limit of 50 CPUs at once (GrpTRES), and this job takes 60 "
     "CPUs. It asked for 1 CPU; the rest come with its memory.", "--mem=250G", "AssocGrpCpuLimit"),
    ("-t 3-0", "Partition standard has a limit of 2-00:00:00", "--time=2-00:00:00",
     "PartitionTimeLimit"),
    ("-c40 -t 2-0", "(GrpTRESMins), and this job takes 1920 CPU-hours.", "--time=",
     "AssocGrpCPUMinutesLimit"),
])
def test_a_job_that_waits_for_ever_gets_one_that_runs(site, options, words, fix, slurms):
    said = text(site, f"{JOB} {options}", 1)
    assert said.startswith("This job will wait for ever.") and words in said
    held = site.submit(f"{JOB} {options}", user=USER)
    wait_for_reason(site, held, slurms)
    why = text(site, f"why {held}")
    assert "will wait for ever" in why and slurms in why and words in why
    offered = said.rpartition("#SBATCH ")[2].split()[0]
    assert offered.startswith(fix)
    site.wait(site.submit(f"{JOB} {options} {offered}", SLEEP, USER), "RUNNING")


@pytest.mark.parametrize("job", ["-A lab -c2", "-A lab -c40"])
def test_a_budget_holds_a_job_that_nothing_gives_a_time_limit(site, job):
    wait_for_reason(site, site.submit(job, user=USER), "AssocGrpCPUMinutesLimit")
    assert answer(site, f"--json --live {job}")["live"]["verdict"] == "unknown"
    assert "Give --time." in text(site, job)


def test_a_job_waits_for_the_users_others_and_pool_has_no_room_for_it(site):
    job = f"{JOB} -q short --mem=60G"
    assert answer(site, f"pool --json {job}")["fit"]["jobs"] == 1
    first = site.submit(job, SLEEP, USER)
    site.wait(first, "RUNNING")
    assert "It waits for your other jobs." in text(site, job)
    assert run(site, f"--strict {job}").returncode == 0
    assert answer(site, f"pool --json {job}")["fit"]["jobs"] == 0
    assert answer(site, f"pool --json --offline {job}")["fit"]["jobs"] > 1
    second = site.submit(job, SLEEP, USER)
    wait_for_reason(site, second, "QOSMaxCpuPerUserLimit")
    assert "Running jobs hold 12 CPUs" in text(site, f"why {second}")
    site.run(f"scancel {first}")
    site.wait(second, "RUNNING")


def test_pool_takes_a_cluster_alone_for_no_job(site):
    assert "fit" not in answer(site, "pool --json -M puma")


def test_the_charge_of_an_array_is_set_against_the_budget(site):
    live = answer(site, f"--json --live {JOB} -q short --mem=20G --array=1-200")
    assert live["live"]["billing_minutes"] == (4 + 5) * 60 * 200 * 2
    assert live["live"]["budget"]["charge_minutes"] == 4 * 60 * 200 * 2
    assert "budget_runs_out" in [note["code"] for note in live["notes"]]


def test_programs_get_the_offline_answer_unless_they_ask(site):
    job, fields = f"{JOB} --mem=300G", "account=lab hours=1 memory=300"
    assert "wait for ever" not in text(site, f"--offline {job}")
    assert "did you mean standard?" in text(site, "--offline -p standrd")
    for offline, live in [(f"--json {job}", f"--json --live {job}"),
                          (f"form {fields}", f"form --live {fields}")]:
        assert answer(site, offline)["status"] == "planned" and "live" not in answer(site, offline)
        refused = answer(site, live)
        assert (refused["status"], refused["live"]["verdict"]) == ("refused", "never")
    assert any("wait for ever" in line["text"] for line in refused["display"]["messages"])
    assert float(refused["notes"][-1]["suggestion"]["fields"]["memory"]) == 250
    assert run(site, f"--live --offline {job}").returncode == 2


@pytest.mark.parametrize("daemon, code", [("slurmctld", "offline"), ("slurmdbd", "limits_unknown")])
def test_a_silent_daemon_leaves_the_limits_unknown(site, daemon, code):
    os.kill(site.pids[daemon], signal.SIGSTOP)
    try:
        found = answer(site, f"--json --live {JOB} --mem=300G", seconds="")
    finally:
        os.kill(site.pids[daemon], signal.SIGCONT)
    assert (found["status"], found["live"]["verdict"]) == ("planned", "unknown")
    assert found["notes"][-1]["code"] == code


def test_why_gives_the_rule_for_a_running_job_and_for_a_forgotten_one(site):
    job = site.submit(f"{JOB} -n2 --mem-per-cpu=10G", SLEEP, USER)
    site.wait(job, "RUNNING")
    preview = answer(site, f"--json {JOB} -n2 --mem-per-cpu=10G")

    def check(state):
        why = answer(site, f"why --json {job}")
        assert (why["state"], why["asked"]["cpus"]) == (state, 2)
        assert why["granted"]["partition"] == preview["plan"]["partition"] == "himem_standard"
        assert why["plan"]["cpus"] == why["granted"]["cpus"] == preview["plan"]["cpus"]
        assert [note for note in why["notes"] if note["code"] != "ended"] == [
            note for note in preview["notes"] if note["level"] == "change"]

    check("running")
    site.cancel_all()
    site.wait_until(lambda: "himem_standard|CANCELLED" in site.output(
        f"sacct -XP -j {job} -o Partition,State"), "the record")
    site.stop_controller()
    for saved in (site.dir / "state").glob("job_state*"):
        saved.unlink()
    site.start_controller("-i")  # from 25.05 it would not start without the file
    assert site.run(f"scontrol show job {job}").returncode != 0
    check("cancelled")


@pytest.mark.parametrize("words, status", [("why 12x", 2), ("why 99999", 3)])
def test_why_needs_a_job_that_exists(site, words, status):
    assert run(site, words).returncode == status


@pytest.mark.skipif(os.getuid() != 0, reason="nothing is hidden from SlurmUser")
def test_what_private_data_hides_is_unknown(site):
    site.extra_conf.append("PrivateData=usage,users,accounts")
    site.write_conf()
    site.restart_controller()
    said = text(site, f"{JOB} --mem=300G")
    assert "are unknown: PrivateData hides them" in said and "none holds" not in said
    said = text(site, f"{JOB} -q short -t 90", 1)
    assert "(MaxWall)" in said and "--qos=normal may help" in said and "as it is" not in said


def test_without_accounting_why_explains_and_another_plugin_leaves_doubt():
    lua = ("function slurm_job_submit(job) job.time_limit = 5 return 0 end\n"
           "function slurm_job_modify() return 0 end\n")
    with Cluster(name="elgato", nodes={"standard": 1}, plugins="lua,resplan", lua=lua,
                 partitions={"standard": "MaxTime=60"}) as cluster:
        shutil.copy(RESPLAN, cluster.dir)
        assert "unless the site's lua plugin changes it" in text(cluster, "-p standard -t 90")
        cluster.wait(cluster.submit("-p standard -t 90", SLEEP), "RUNNING")
        held = cluster.submit("--mem=20G --hold", user=USER)
        said = text(cluster, f"why {held}")
        assert "Its owner holds it." in said and "CPUs 1 5" in said and "takes 5 CPUs" in said


def test_verdict_and_charge_are_slurms_under_random_limits():
    counts, faults = compare(10, seed=1)
    assert not faults, "\n".join(faults)
    assert counts["charges"] and counts["refused"] + counts["never"] and not counts["unknown"]


def test_warn_mode_tells_of_a_limit_that_the_raise_would_cross(site):
    policy = site.dir / "warn.yaml"
    policy.write_text(f"{site.policy_path.read_text()}\nmode: warn\n")
    said = text(site, f"--live --policy {policy} {JOB} -q short --mem=120G")
    assert "Slurm will refuse this job once the policy is enforced. QOS short" in said
    assert site.sbatch(f"{JOB} -q short --mem=120G", user=USER).returncode != 0
    assert "once the" not in text(site, f"--live --policy {policy} {JOB} -q short --mem=100G")
