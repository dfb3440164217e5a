# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan init and check --live against real clusters."""

import subprocess

import pytest
import yaml

from cluster import RESPLAN, ROOT, Cluster, Job, config, run_jobs
from cluster.accounting import start_accounting

POLICY = """\
version: 1
clusters:
  lab:
    node_types:
      standard: {mem_per_cpu: 2G, cpus: 8, nodes: 2, partitions: [batch, long]}
      shared: {mem_per_cpu: 8G, cpus: 8, nodes: 1, feature: roomy}
      big: {mem_per_cpu: 32G, cpus: 8, nodes: 1, partitions: {batch: big_batch, long: big_long}}
      gpu: {mem_per_cpu: 4G, cpus: 8, nodes: 1, gpus: 2, gpu_models: [a40], partitions: [gpu]}
"""
SHARED_LINE = "      shared: {mem_per_cpu: 8G, cpus: 8, nodes: 1, feature: roomy}\n"


@pytest.fixture(scope="module")
def lab():
    with Cluster(POLICY) as cluster:
        yield cluster


def findings(cluster, policy=POLICY):
    """The errors and warnings by code, having checked that the exit status follows the errors.
    It leaves out the warning that a shared type can get."""
    path = cluster.work_dir / "checked.yaml"
    path.write_text(policy)
    answer = cluster.resplan(["check", "--live", path])
    failed = any(note["level"] == "error" for note in answer["notes"])
    assert answer["status"] == ("mismatch" if failed else "ok"), answer
    assert cluster.run([RESPLAN, "check", "--live", path]).returncode == int(failed)
    found = {}
    for note in answer["notes"]:
        if note["level"] != "advice" and note["code"] != "one_type_a_job":
            found.setdefault(note["code"], []).append(
                f"{note['level']}: {note['text']} {note['fix']}")
    return {code: "\n".join(lines) for code, lines in found.items()}


def assert_finds(found, expected):
    assert set(found) == set(expected), found
    for code, phrases in expected.items():
        for phrase in phrases:
            assert phrase in found[code]


def test_a_policy_that_fits_gets_no_warning_and_runs_a_job_on_two_types(lab):
    assert findings(lab) == {}
    assert {note["level"] for note in lab.resplan("check --live")["notes"]} <= {"advice"}
    assert lab.sbatch("--test-only -N3").returncode == 0


WRONG_POLICIES = {
    "cluster name": ("lab:", "lav:", {"cluster_name": ["error", "line 3, rename lav to lab"]}),
    "default partition": ("[batch, long]", "[long, batch]",
                          {"default_partition": ["error", "'default_partition: batch'"]}),
    "misspelt partition": ("big_long", "big_lung",
                           {"missing_partition": ["error", "big_lung", "line 7, write big_long"]}),
    "absent partition": ("[gpu]", "[gpu, visual]",
                         {"missing_partition": ["error", "Add PartitionName=visual"]}),
    "feature": ("roomy", "hi_mem", {"missing_feature": ["error", "node shared1", "Add hi_mem"],
                                    "would_refuse": ["--constraint=hi_mem"]}),
    "CPUs": ("32G, cpus: 8", "32G, cpus: 6, memory: 256G",
             {"node_cpus": ["error", "'cpus: 8'"], "would_refuse": ["--cpus-per-task=8"]}),
    "threads": ("32G,", "32G, threads_per_core: 2,",
                {"node_cpus": ["error", "'threads_per_core: 1'"]}),
    "ratio": ("2G, cpus", "2.25G, cpus",
              {"ratio_too_high": ["error", "8 x 2.25G = 18G", "'mem_per_cpu: 2G'"],
               "would_refuse": ["--mem-per-cpu=2304M"]}),
    "too much memory": ("32G,", "32G, memory: 260G,", {"node_memory": ["error", "'memory: 256G'"]}),
    "far too little memory": ("32G,", "16G,", {"would_refuse": ["error", "'memory: 256G'"]}),
    "GPU count": ("gpus: 2", "gpus: 4", {"node_gres": ["error", "'gpus: 2'"]}),
    "GPU model": ("a40", "h100", {"gpu_model": ["error", "h100"]}),
    "resource": ("32G,", "32G, resources: {maya: 1},", {"node_gres": ["error", "Remove 'maya'"]}),
    "node count": ("nodes: 2", "nodes: 9", {"node_count": ["warning", "'nodes: 2'"]}),
    "nodes of no type": (SHARED_LINE, "", {"untyped_nodes": ["warning", "node shared1", "64G"],
                                           "would_refuse": ["shared1"], "would_move": ["shared1"]}),
    "type without nodes": (
        SHARED_LINE, SHARED_LINE + "      new: {mem_per_cpu: 9G, cpus: 96, nodes: 1, feature: z}\n",
        {"no_nodes": ["error", "type new", "line 7"]}),
    "queue without a shared type": (
        "[batch, long]", "[batch, long, outside]",
        {"type_not_in_partition": ["error", "type shared", "partition outside"]}),
}


@pytest.mark.parametrize("old, new, expected", WRONG_POLICIES.values(), ids=WRONG_POLICIES)
def test_names_what_the_policy_has_wrong(lab, old, new, expected):
    assert old in POLICY
    assert_finds(findings(lab, POLICY.replace(old, new, 1)), expected)


CHANGES = {
    "weight": ("nodename=shared1 weight=1", "nodename=shared1 weight=99",
               {"node_weight": ["warning", "type shared", "Weight=2"]}),
    "feature taken away": (
        "nodename=shared1 activefeatures=odd availablefeatures=odd",
        "nodename=shared1 availablefeatures=roomy,odd activefeatures=roomy,odd",
        {"missing_feature": ["error", "roomy"], "would_refuse": ["--constraint=roomy"]}),
    "partition's MaxMemPerCPU": (
        "partitionname=long maxmempercpu=2048", "partitionname=long maxmempernode=0",
        {"max_mem_per_cpu": ["error", "MaxMemPerCPU=2048 is set on the partition long"]}),
    "partition's MaxMemPerNode": (
        "partitionname=gpu maxmempernode=1000", "partitionname=gpu maxmempernode=0",
        {"max_mem_per_node": ["error", "'gpu: {limits: {mem_per_node: 1000M}}'"],
         "would_refuse": ["--partition=gpu"]}),
    "whole nodes": (
        "partitionname=gpu oversubscribe=exclusive", "partitionname=gpu oversubscribe=no",
        {"exclusive_partition": ["error", "partition gpu", "OverSubscribe=EXCLUSIVE"]}),
    "target admits fewer accounts": (
        "partitionname=big_long allowaccounts=physics", "partitionname=big_long allowaccounts=ALL",
        {"redirect_access": ["error", "from long (AllowAccounts=ALL) to big_long "
                             "(AllowAccounts=physics)", "Set AllowAccounts=ALL"]}),
    "target admits more groups": (
        "partitionname=long allowgroups=root", "partitionname=long allowgroups=ALL",
        {"redirect_access": ["warning", "to big_long", "long to gpu", "Set AllowGroups=root"]}),
}


@pytest.mark.parametrize("change, undo, expected", CHANGES.values(), ids=CHANGES)
def test_names_what_the_cluster_has_wrong(lab, change, undo, expected):
    lab.output(f"scontrol update {change}")
    try:
        assert_finds(findings(lab), expected)
    finally:
        lab.output(f"scontrol update {undo}")
    assert findings(lab) == {}


def test_names_a_target_that_admits_other_qos():
    with Cluster(POLICY, before_slurm=start_accounting) as cluster:
        cluster.output("sacctmgr --immediate add qos rush")
        deny = "scontrol update partitionname=big_batch denyqos=rush"
        cluster.wait_until(lambda: cluster.run(deny).returncode == 0, "slurmctld to know the QOS")
        assert_finds(findings(cluster), {"redirect_access": [
            "error", "from batch (AllowQos=ALL) to big_batch (DenyQos=rush)"]})


def test_admin_comment_is_left_to_jobstats_where_its_records_are_seen():
    def chosen():
        return yaml.load(cluster.resplan("init -")["text"], yaml.BaseLoader)["admin_comment"]

    def finish_a_job_with(comment):
        job = cluster.output(["sbatch", "--parsable", "--hold", "--wrap=true"]).strip()
        cluster.output(["scontrol", "update", f"jobid={job}", f"admincomment={comment}"])
        cluster.output(["scontrol", "release", job])
        cluster.wait_until(lambda: comment in cluster.output("sacct -aXnP -o admincomment"),
                           "the comment to reach the database")

    with Cluster(POLICY, before_slurm=start_accounting) as cluster:
        finish_a_job_with("moved-for-JS1:rack")
        assert (chosen(), findings(cluster)) == ("if_empty", {})
        finish_a_job_with("JS1:Short")
        assert chosen() == "off"
        for choice in ("", "admin_comment: text\n"):
            assert_finds(findings(cluster, POLICY + choice),
                         {"jobstats": ["warning", "JS1:", "'admin_comment: off'"]})
        assert findings(cluster, POLICY + "admin_comment: off\n") == {}


def test_names_settings_that_defeat_the_plan():
    conf = ["MaxMemPerCPU=2048", "DefCpuPerGPU=2", "SelectTypeParameters=CR_Core"]
    with Cluster(POLICY, plugins=None, extra_conf=conf,
                 partitions={"gpu": "DefMemPerGPU=100"}) as cluster:
        assert_finds(findings(cluster), {
            "plugin_not_listed": ["error", "JobSubmitPlugins=resplan"],
            "max_mem_per_cpu": ["error", "MaxMemPerCPU=2048 is set in slurm.conf"],
            "def_cpu_per_gpu": ["error", "cpus_per_gpu: 2"],
            "def_mem_per_gpu": ["error", "mem_per_gpu: 100M"],
            "memory_not_consumable": ["warning", "CR_Core_Memory"],
        })


def test_reads_the_release_of_the_plugin_that_slurm_would_load(tmp_path):
    plugin = tmp_path / "job_submit_resplan.so"
    with Cluster(POLICY, plugin_dirs=[tmp_path]) as cluster:
        major, minor, micro = cluster.release
        source = (f"const unsigned plugin_version = {major << 16 | minor << 8 | micro + 1};"
                  "__attribute__((constructor)) static void loaded(void) { __builtin_trap(); }")
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-o", plugin, "-"], input=source,
                       text=True, check=True)
        assert_finds(findings(cluster), {"plugin_release": [
            "error", f"built for Slurm {major}.{minor:02}.{micro + 1}",
            f"controller is {major}.{minor:02}.{micro}"]})
        plugin.write_bytes(plugin.read_bytes()[:2000])
        assert_finds(findings(cluster), {"plugin_unreadable": ["error"]})
        plugin.unlink()
        cluster.extra_conf = [f"PluginDir={cluster.output([ROOT / 'scripts/slurm-plugin-dir'])}"]
        cluster.plugins = None
        cluster.write_conf()
        cluster.restart_controller()
        assert "plugin_not_found" in findings(cluster)


def test_naming_the_local_cluster_needs_no_slurmdbd(lab):
    assert lab.resplan("check --live -M LAB")["status"] == "ok"


def test_a_controller_that_is_down_is_exit_3():
    with Cluster(POLICY, extra_conf=["MessageTimeout=1"]) as cluster:
        cluster.stop_controller()
        result = cluster.run([RESPLAN, "check", "--live"])
        assert (result.returncode, result.stdout) == (3, "")
        assert "Slurm is out of reach" in result.stderr


@pytest.mark.parametrize("name", ["puma", "ocelote", "elgato", "features", "mixed"])
def test_init_finds_the_policy_that_a_cluster_was_made_from(name, request):
    cluster = request.getfixturevalue(name)
    text = cluster.output([RESPLAN, "init"])
    assert findings(cluster, text) == {}
    types = yaml.safe_load(text)["clusters"][cluster.name]["node_types"]
    table = cluster.resplan(["table", "--policy", cluster.work_dir / "checked.yaml"])
    assert len(types) == len(cluster.types)
    assert ({(kind["cpus"], kind["threads_per_core"], kind["memory_mib"], kind["gpus"])
             for kind in table["clusters"][0]["node_types"]}
            == {(kind.cpus, kind.threads_per_core, kind.memory_mib, kind.gpus)
                for kind in cluster.types.values()})


def enforce_a_new_policy(cluster):
    cluster.policy_path.unlink()
    cluster.output([RESPLAN, "init", cluster.policy_path])
    cluster.plugins = "resplan"
    cluster.write_conf()
    cluster.restart_controller()


def assert_runs_as_previewed(cluster, jobs):
    """`jobs` has the CPUs that each must get."""
    plans = [cluster.resplan(job)["plan"] for job in jobs]
    grants = run_jobs(cluster, [Job(job, srun=None) for job in jobs])
    assert [grant.stderr for grant in grants if not grant.ran] == []
    granted = [(int(grant.fields["NumCPUs"]), grant.memory_mib) for grant in grants]
    assert granted == [(plan["cpus"], plan["memory_mib"]) for plan in plans]
    assert [cpus for cpus, _ in granted] == list(jobs.values())
    return grants


def test_from_no_policy_to_enforcing_and_on_to_a_larger_cluster():
    everything = "Nodes=standard[1-2],shared1,big1,gpu1"
    with Cluster(POLICY, plugins=None, partitions={"all": everything}) as cluster:
        enforce_a_new_policy(cluster)
        cluster.output([RESPLAN, "check", "--live"])
        grants = assert_runs_as_previewed(cluster, {
            "-n1 --mem=10G": 5, "-n1 --mem=32G": 4, "-n1 -p all --mem=96G": 3,
            "-n1 -p all --gres=gpu:a40:1 --mem=8G": 2})
        assert [(grant.partition, grant.node_type) for grant in grants] == [
            ("batch", "standard"), ("batch", "shared"), ("all", "big"), ("all", "gpu")]

        assert cluster.resplan("-n1 --mem=96G")["status"] == "refused"
        cluster.output("scontrol update partitionname=batch nodes=standard[1-2],shared1,big1")
        cluster.output("scontrol create partitionname=new nodes=shared1 maxcpuspernode=6")
        cluster.output([RESPLAN, "init", "--merge"])
        cluster.wait_until(lambda: "using 3 proc" in cluster.sbatch("--test-only --mem=96G").stderr,
                           "the plugin to reload")
        assert_runs_as_previewed(cluster, {"-n1 --mem=96G": 3, "-n1 -p new --mem=64G": 6})


def test_jobs_pay_by_the_sites_ratio_once_the_plugin_takes_over():
    with Cluster(POLICY, plugins=None, extra_conf=["MaxMemPerCPU=1024"]) as cluster:
        enforce_a_new_policy(cluster)
        cluster.extra_conf.remove("MaxMemPerCPU=1024")
        cluster.write_conf()
        cluster.restart_controller()
        assert findings(cluster, cluster.policy_path.read_text()) == {}
        assert_runs_as_previewed(cluster, {"-n1 --mem=4G": 4, "-n1 -p big_batch --mem=6G": 6})


THREADS_POLICY = """\
version: 1
clusters:
  lab:
    node_types:
      standard: {mem_per_cpu: 1G, cpus: 16, threads_per_core: 2, nodes: 1, partitions: [threads]}
      cores: {mem_per_cpu: 1G, cpus: 16, threads_per_core: 2, nodes: 1, partitions: [cores]}
"""


@pytest.mark.parametrize("select, cpus", [("CR_Core_Memory", 4), ("CR_CPU_Memory", 3)])
def test_init_counts_cpus_as_slurm_does(select, cpus, monkeypatch):
    line = config.node_line
    monkeypatch.setattr(config, "node_line", lambda node, port: line(node, port).replace(
        "CPUs=16", "CPUs=8" if node.type.name == "cores" else "CPUs=16"))
    with Cluster(THREADS_POLICY, plugins=None,
                 extra_conf=[f"SelectTypeParameters={select}"]) as cluster:
        enforce_a_new_policy(cluster)
        assert_runs_as_previewed(cluster, {
            "-n3": cpus, "-n1 --mem=3G": cpus, "-p cores -n3": 3, "-p cores -n1 --mem=6G": 3})


def test_init_counts_powered_down_cloud_nodes_or_says_that_slurm_hides_them():
    conf = ["SuspendProgram=/bin/true", "ResumeProgram=/bin/true", "SuspendTime=3600",
            "NodeName=cloud[1-3] CPUs=4 RealMemory=4096 State=CLOUD",
            "PartitionName=burst Nodes=standard1,cloud[1-3]"]
    with Cluster(THREADS_POLICY, plugins=None, extra_conf=conf) as cluster:
        answer = cluster.resplan("init -")
        hidden = cluster.release < (23, 2)
        assert ("hidden_nodes" in [note["code"] for note in answer["notes"]]) == hidden
        if hidden:
            cluster.extra_conf.append("PrivateData=cloud")
            cluster.write_conf()
            cluster.restart_controller()
            answer = cluster.resplan("init -")
        types = yaml.safe_load(answer["text"])["clusters"]["lab"]["node_types"]
        assert types["c4_4g"]["node_names"] == "cloud[1-3]"
