# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan status, and the policy that the controller gives a host with no file."""

import json
import os
import re
import shutil
import signal

import pytest
from editing import IN_FORCE, after_logging, policy, put_in_force

from cluster import ORDINARY_USER, RESPLAN, ROOT, Cluster, Job, run_jobs, start_accounting

KEPT = "The last good policy stays in force"
QUESTION = "sbatch --test-only --array=resplan-status --wrap=true"
SECRETS = policy(keys="""# the door code is 1234
exempt: {users: [bin, sys], accounts: [staff]}""") + """\
    title: "A \\"quoted\\" \\\\ größer: title"
    exempt: {users: [bin, games]}
    shares:
      groups: {physics: {share: 60, users: [lp]}, biology: {share: 40}}
"""
BY_PARTITION = """\
version: 1
clusters:
  main:
    default_partition: batch
    partitions:
      trial: {types: [standard], mode: warn}
    node_types:
      standard: {mem_per_cpu: 5G, cpus: 64, nodes: 1, partitions: [batch]}
"""
SMALLER_THAN_ITS_NODE = """\
version: 1
clusters:
  main:
    default_partition: batch
    partitions:
      batch: {types: [standard]}
    node_types:
      standard: {mem_per_cpu: 5G, cpus: 16, nodes: 1}
"""


def run(cluster, args, user=None, **env):
    """From a copy of the command, since the checkout may be private."""
    if not (cluster.dir / "resplan").exists():
        shutil.copy(RESPLAN, cluster.dir)
    return cluster.run([cluster.dir / "resplan", *args.split()], user, env=env)


def ask(cluster, args="status", user=None, exits=0, **env):
    result = run(cluster, f"--json {args}", user, **env)
    assert (result.returncode, result.stderr) == (exits, ""), result.stdout
    return json.loads(result.stdout)


def notes(answer):
    return {note["code"]: note for note in answer["notes"]}


def no_file(cluster):
    """The environment of a host that has slurm.conf and no policy."""
    (cluster.dir / "login").mkdir(exist_ok=True)
    return {"SLURM_CONF": str(shutil.copy(cluster.conf_path, cluster.dir / "login"))}


def metrics(result):
    samples = [line.rsplit(" ", 1) for line in result.stdout.splitlines() if line[0] != "#"]
    for name, _ in samples:
        assert re.fullmatch(r'\w+\{(\w+="[^"]*",?)*\}', name)
        assert f"# TYPE {name.split('{')[0]} " in result.stdout
    return {name: int(value) for name, value in samples}


def assert_leaves_no_trace(cluster, action):
    first = cluster.submit("--hold -t1 -p outside")
    # slurmctld logs an error of its own, for want of an earlier one, as it first writes this file.
    cluster.wait_until((cluster.dir / "state" / "job_state").exists, "the jobs to be saved")
    start = len(cluster.log())
    action()
    assert cluster.submit("--hold -t1 -p outside") == first + 1
    cluster.wait_until(lambda: f"JobId={first + 1} " in cluster.log(), "the log")
    assert not re.search("resplan:|error|[Ii]nvalid|will_run", cluster.log()[start:])


def test_it_counts_jobs_in_all_three_forms(puma):
    before = ask(puma)["plugin"]["jobs"]["enforce"]
    for args in ("-n1", "-n1 --mem=50G", "-n1 --mem-per-cpu=30G", "-n1 --mem=5000G", "-p outside"):
        puma.sbatch(f"--hold {args}")
    puma.cancel_all()
    answer = ask(puma, user=ORDINARY_USER)
    plugin, jobs = answer["plugin"], answer["plugin"]["jobs"]["enforce"]
    assert {key: jobs[key] - before[key] for key in jobs} == {
        "planned": 3, "raised": 1, "redirected": 1, "refused": 1, "left_to_slurm": 0}
    assert (answer["status"], answer["cluster"], answer["notes"]) == ("ok", "puma", [])
    assert (plugin["mode"], plugin["failed_reload"]) == ("enforce", None)
    assert plugin["policy_hash"] == answer["policy_hash"]
    assert plugin["version"] in run(puma, "--version").stdout
    text = run(puma, "status").stdout
    assert f"{jobs['planned']} planned ({jobs['raised']} raised" in text
    assert text.startswith("OK:") and plugin["policy_hash"] in text
    found = metrics(run(puma, "status --prometheus"))
    assert found['resplan_up{cluster="puma"}'] == 1
    for key, count in jobs.items():
        assert found[f'resplan_jobs_{key}_total{{cluster="puma",mode="enforce"}}'] == count


def test_a_job_for_a_node_that_the_policy_lacks_runs_and_is_counted_apart(main):
    put_in_force(main, SMALLER_THAN_ITS_NODE)
    before = ask(main)["plugin"]["jobs"]["enforce"]
    [grant] = run_jobs(main, [Job("-n1 --mem=200G", user=ORDINARY_USER)])
    assert (grant.ran, grant.cpus, grant.memory_mib) == (True, 1, 200 * 1024)
    assert "more than the 80G" in grant.stderr
    jobs = ask(main)["plugin"]["jobs"]["enforce"]
    assert jobs == {**before, "left_to_slurm": before["left_to_slurm"] + 1}
    assert f"{jobs['left_to_slurm']} left to Slurm" in " ".join(run(main, "status").stdout.split())
    assert metrics(run(main, "status --prometheus"))[
        'resplan_jobs_left_to_slurm_total{cluster="main",mode="enforce"}'] == jobs["left_to_slurm"]


def test_such_a_job_can_be_moved_but_no_update_makes_one(main):
    put_in_force(main, SMALLER_THAN_ITS_NODE)
    for args, fields, passes in [("--mem=200G", "Partition=batch", True),
                                 ("--mem=50G", "MinMemoryNode=204800", False)]:
        job = main.submit(f"--hold -p outside -n1 {args}" if passes else f"--hold -n1 {args}",
                          user=ORDINARY_USER)
        result = main.run(f"scontrol update JobId={job} {fields}", ORDINARY_USER)
        assert (result.returncode == 0, main.job(job)["Partition"]) == (passes, "batch")


@pytest.mark.parametrize("mode", ["enforce", "warn"])
def test_the_question_is_no_job(main, mode):
    put_in_force(main, policy(keys=f"mode: {mode}"))
    before = ask(main)
    assert before["plugin"]["mode"] == mode
    assert_leaves_no_trace(main, lambda: ask(main, SBATCH_ARRAY_INX="1", SBATCH_MEM_PER_NODE="x",
                                             SLURM_CLUSTERS="mars", SBATCH_DEBUG="2"))
    assert ask(main) == before


def test_modes_and_counts_by_partition(main):
    put_in_force(main, BY_PARTITION)
    before = ask(main)["plugin"]["jobs"]
    main.sbatch("--test-only -p trial -n1 --mem=50G")
    plugin = ask(main)["plugin"]
    assert (plugin["mode"], plugin["modes"]) == ("mixed", {"batch": "enforce", "trial": "warn"})
    assert plugin["jobs"]["enforce"] == before["enforce"]
    assert plugin["jobs"]["warn"]["raised"] == before["warn"]["raised"] + 1
    assert "enforces in batch; only warns in trial" in run(main, "status").stdout


def test_a_stale_copy_is_noticed(main):
    copy = main.work_dir / "copy.yaml"
    copy.write_text(policy())
    assert ask(main, RESPLAN_POLICY=str(copy))["notes"] == []
    main.policy_path.write_text(policy(keys="mode: warn"))
    assert ask(main)["status"] == "ok"  # it waits for the reload
    assert "policy_differs" in notes(ask(main, exits=1, RESPLAN_POLICY=str(copy)))
    assert metrics(run(main, f"status --prometheus --policy {copy}"))[
        'resplan_policy_differs{cluster="main"}'] == 1
    checked = notes(ask(main, "check --live", RESPLAN_POLICY=str(copy)))
    assert checked["policy_differs"]["level"] == "warning"
    assert notes(ask(main, f"check --live {copy}"))["policy_differs"]["level"] == "advice"
    assert "policy_differs" not in notes(ask(main, "check --live"))


def test_a_failed_reload_is_told_and_its_text_only_to_root(main):
    after_logging(main, KEPT, lambda: main.policy_path.write_text(policy(keys="hunter2: 1")))
    for _ in range(2):
        answer = ask(main, exits=1, **no_file(main))
        assert "hunter2" in notes(answer)["reload_failed"]["text"]
        public = ask(main, user=ORDINARY_USER, exits=1, **no_file(main))["plugin"]["failed_reload"]
        assert (public["line"], public["text"], public["mended"]) == (2, None, False)
        assert "hunter2" not in main.run(QUESTION, ORDINARY_USER).stderr
        main.restart_controller()
    put_in_force(main, policy())
    assert ask(main)["plugin"]["failed_reload"]["mended"]


def test_a_host_with_no_file_previews_what_slurm_grants_and_learns_no_secret(main):
    put_in_force(main, SECRETS)
    said = main.run(QUESTION, ORDINARY_USER).stderr
    assert "mem_per_cpu" in said and not re.search(r"door|\b(bin|sys|games|lp)\b|physics", said)
    for user, args, cpus in [(ORDINARY_USER, "", 4), ("bin", "", 1), ("sys", "-A staff", 1)]:
        answer = ask(main, f"-n1 --mem=20G {args}", user, **no_file(main))
        assert answer["policy"] == "the controller's policy"
        assert (answer["plan"] or {"cpus": 1})["cpus"] == cpus
        assert run_jobs(main, [Job(f"-n1 --mem=20G {args}", user=user)])[0].cpus == cpus


def test_names_that_slurm_hides_are_left_out_but_for_the_one_that_is_asked_about():
    lists = "exempt: {users: bin, accounts: [staff, spies], qos: bench, reservations: [maint]}"
    text = policy(keys=lists) + "    exempt:\n      qos:\n        - burst\n        - rush\n"
    accounting = {"staff", "spies", "bench", "burst", "rush"}

    def names(args="", user=ORDINARY_USER):
        said = cluster.run(f"{QUESTION} {args}", user).stderr
        assert "mem_per_cpu" in said
        return {name for name in [*accounting, "maint"] if name in said}

    with Cluster(text) as cluster:
        for private, shown in [("jobs", accounting | {"maint"}), ("reservations", accounting),
                               ("accounts", {"maint"}), ("usage", {"maint"}),
                               ("users,reservations", set())]:
            cluster.extra_conf = [f"PrivateData={private}"]
            cluster.write_conf()
            cluster.run("scontrol reconfigure", check=True)
            cluster.wait_until(lambda: names() == shown, f"the names for {private}", 20)
        assert names(user=None) == accounting | {"maint"}
        assert names("-A staff --qos=rush --reservation=maint") == {"staff", "rush", "maint"}
        assert names("-A lab --qos=bench --reservation=maint,class") == set()
        for args, unknown in [("-A lab", False), ("--reservation=maint,class", True)]:
            answer = ask(cluster, f"--offline -n1 --mem=20G {args}", ORDINARY_USER,
                         **no_file(cluster))
            assert ("exemption_unknown" in notes(answer)) == unknown
        assert ask(cluster, "--reservation=maint --mem=20G --offline", ORDINARY_USER,
                   **no_file(cluster))["status"] == "unmanaged"
        for user, env, cpus in [(ORDINARY_USER, {}, 4), ("bin", {}, 1),
                                (ORDINARY_USER, {"SBATCH_ACCOUNT": "lab"}, 4),
                                (ORDINARY_USER, {"SBATCH_ACCOUNT": "staff"}, 1)]:
            answer = ask(cluster, "-n1 --mem=20G", user, **env, **no_file(cluster))
            assert answer["policy"] == "the controller's policy"
            assert (answer["plan"] or {"cpus": 1})["cpus"] == cpus
            [grant] = run_jobs(cluster, [Job("-n1 --mem=20G", user=user, env=env, srun=None)])
            assert grant.cpus == cpus


@pytest.mark.parametrize("path", sorted(ROOT.glob("etc/**/*.yaml")), ids=lambda path: path.name)
def test_the_policy_that_is_sent_means_the_same(main, path):
    put_in_force(main, path.read_text().replace("\nclusters:\n", policy().removeprefix(
        "version: 1\n")))
    sent, own = ask(main, "table -M all", **no_file(main)), ask(main, "table -M all")
    assert len(own["clusters"]) > 1 and sent["clusters"] == own["clusters"]


def test_a_private_file_is_not_handed_out(main):
    after_logging(main, IN_FORCE, lambda: main.policy_path.chmod(0o640))
    try:
        assert "mem_per_cpu" not in main.run(QUESTION, ORDINARY_USER).stderr
        refusal = ask(main, "-n1", ORDINARY_USER, exits=3, **no_file(main))
        assert "not readable by everyone" in refusal["notes"][0]["text"]
        assert ask(main, user=ORDINARY_USER, **no_file(main))["plugin"]["mode"] == "enforce"
        assert ask(main, "-n1", **no_file(main))["status"] == "planned"
    finally:
        after_logging(main, IN_FORCE, lambda: main.policy_path.chmod(0o644))


def test_a_policy_of_the_largest_size_arrives_and_a_larger_says_why_not(main):
    names = ", ".join(f"a{number:061}" for number in range(32700))
    largest = policy(keys=f"exempt: {{accounts: &all [{names}]}}")
    put_in_force(main, largest + "#" * (2**21 - len(largest)))
    assert ask(main, f"-A a{32699:061}", **no_file(main))["status"] == "unmanaged"
    put_in_force(main, largest + "    exempt: {qos: *all}\n")
    assert "over 2 MiB" in ask(main, "-n1", exits=3, **no_file(main))["notes"][0]["text"]
    assert ask(main)["status"] == "ok"


def test_a_silent_controller_is_given_up(main):
    os.kill(main.pids["slurmctld"], signal.SIGSTOP)
    try:
        answer = ask(main, "-M puma -n1", **no_file(main))
        down = run(main, "status --prometheus", RESPLAN_TIMEOUT="1")
    finally:
        os.kill(main.pids["slurmctld"], signal.SIGCONT)
    assert "no answer in 2 s" in notes(answer)["no_controller_policy"]["text"]
    assert (down.returncode, metrics(down)) == (3, {'resplan_up{cluster="main"}': 0})


def test_without_the_plugin(tmp_path):
    with Cluster(policy(), plugins=None) as cluster:
        assert_leaves_no_trace(cluster, lambda: run(cluster, "status"))
        answer = ask(cluster, exits=1)
        assert (answer["loaded"], list(notes(answer))) == (False, ["plugin_not_listed"])
        assert metrics(run(cluster, "status --prometheus")) == {'resplan_up{cluster="main"}': 0}
        assert "not loaded" in ask(cluster, "-n1", exits=3, **no_file(cluster))["notes"][0]["text"]
        assert "restart slurmctld" in answer["notes"][0]["fix"]
        # Listing the plugin without a sound policy would keep slurmctld from starting.
        draft = tmp_path / "draft.yaml"
        for text, cause in [("version: [", "does not load"),
                            (policy().replace("main:", "other:"), "lacks this cluster")]:
            draft.write_text(text)
            assert cause in ask(cluster, f"status --policy {draft}", exits=1)["notes"][0]["fix"]
        assert "resplan init" in ask(cluster, exits=1, **no_file(cluster))["notes"][0]["fix"]


LUA = """
function slurm_job_submit(job, partitions, uid)
    job.comment = "seen"
    job.partition = "batch"
    slurm.log_user("Welcome")
    if uid ~= 0 and job.account == nil then
        slurm.log_user("Name an account")
        return slurm.ERROR
    end
    return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
"""


def test_beside_other_plugins_and_for_a_user_with_no_account_or_default_partition():
    with Cluster(policy(), plugins="require_timelimit,lua,resplan", lua=LUA,
                 before_slurm=start_accounting,
                 extra_conf=["AccountingStorageEnforce=associations"]) as cluster:
        cluster.output("scontrol update PartitionName=batch Default=NO")
        assert ask(cluster)["loaded"]
        assert "Name an account" in notes(
            ask(cluster, user=ORDINARY_USER, exits=3))["question_refused"]["text"]
        assert "Invalid account" in cluster.sbatch("-t1 -A none", user=ORDINARY_USER).stderr
        assert ask(cluster, user=ORDINARY_USER, SBATCH_ACCOUNT="none")["loaded"]
        # From another cluster, the controller is found through the database.
        elsewhere = no_file(cluster)
        conf = cluster.dir / "login" / "slurm.conf"
        conf.write_text(conf.read_text().replace("ClusterName=main", "ClusterName=other"))
        assert ask(cluster, "status -M main", **elsewhere)["cluster"] == "main"
