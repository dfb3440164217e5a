# SPDX-License-Identifier: GPL-2.0-or-later
"""Which policy and which cluster a command uses, and the commands that show them."""

import pytest


def policy(ratio, name="lab"):
    return f"""version: 1
clusters:
  {name}:
    node_types:
      standard: {{mem_per_cpu: {ratio}, cpus: 8, nodes: 2, partitions: [batch]}}
"""


@pytest.mark.parametrize("args, env, gib", [
    ("--policy option.yaml", {"RESPLAN_POLICY": "variable.yaml"}, 1),
    ("", {"RESPLAN_POLICY": "variable.yaml"}, 2),
    ("", {"RESPLAN_POLICY": ""}, 3),
])
def test_the_policy_is_the_option_else_the_variable_else_beside_slurm_conf(resplan, args, env, gib):
    resplan.write("option.yaml", policy("1G"))
    resplan.write("variable.yaml", policy("2G"))
    resplan.write("etc/resplan.yaml", policy("3G"))
    env = {"SLURM_CONF": str(resplan.write("etc/slurm.conf", "ClusterName=lab\n")), **env}
    assert resplan.json(f"{args} -n1", env=env)["plan"]["memory_mib"] == gib * 1024
    assert resplan(f"{args} -n1", env=env).stderr == ""


@pytest.mark.parametrize("args", ["-n1", "-n1 --directives", "-M all -n1", "table", "check"])
def test_it_owns_up_to_the_built_in_policy(resplan, args):
    assert "built-in policy" in resplan(args).stderr
    assert "built_in_policy" in resplan.notes(args.replace("--directives", ""))


@pytest.mark.parametrize("fault", ["broken", "dangling"])
def test_a_bad_site_policy_is_not_replaced_by_the_built_in_one(resplan, fault):
    conf = resplan.write("etc/slurm.conf", "ClusterName=puma\n")
    if fault == "broken":
        resplan.write("etc/resplan.yaml", "version: [")
    else:
        (conf.parent / "resplan.yaml").symlink_to("absent.yaml")
    answer = resplan.json("-n1", status=3, env={"SLURM_CONF": str(conf)})
    assert "resplan.yaml" in answer["notes"][0]["text"]


@pytest.mark.parametrize("args, env, conf, cluster", [
    ("", {}, "", "puma"),
    ("", {}, "ClusterName=ocelote\n", "ocelote"),
    ("", {}, "#ClusterName=elgato\r\n  clustername = Ocelote # old\r\n", "ocelote"),
    ("", {}, 'SlurmUser=slurm ClusterName="ocelote"', "ocelote"),
    ("", {}, "Include more.conf\n", "elgato"),
    ("", {}, "Include slurm.conf\nInclude slurm.conf\nClusterName=ocelote\n", "ocelote"),
    ("", {"SLURM_CLUSTER_NAME": "elgato"}, "ClusterName=ocelote\n", "elgato"),
    ("", {"SBATCH_CLUSTERS": "ocelote", "SLURM_CLUSTER_NAME": "elgato"}, "", "ocelote"),
    ("-M 'El Gato'", {"SLURM_CLUSTER_NAME": "puma"}, "ClusterName=ocelote\n", "elgato"),
])
def test_the_cluster_is_the_option_else_the_environment_else_slurm_conf(
        resplan, args, env, conf, cluster):
    resplan.write("etc/more.conf", "ClusterName=elgato\n")
    env = {"SLURM_CONF": str(resplan.write("etc/slurm.conf", conf)), **env}
    assert resplan.json(f"{args} -n1", env=env)["cluster"] == cluster


@pytest.mark.parametrize("args, env, origin", [
    ("-M mars", {}, "-M"),
    ("-M puma,mars", {}, "-M"),
    ("", {"SLURM_CLUSTER_NAME": "mars"}, "SLURM_CLUSTER_NAME"),
    ("", {"SLURM_CONF": "slurm.conf"}, "slurm.conf"),
])
def test_it_never_answers_for_a_cluster_outside_the_policy(resplan, args, env, origin):
    resplan.write("slurm.conf", "ClusterName=mars\n")
    text = resplan.json(f"{args} -n1", status=3, env=env)["notes"][0]["text"]
    assert f"'mars' (from {origin})" in text
    assert "puma, ocelote, elgato" in text


def test_table_shows_ratios_and_sizes(resplan):
    text = resplan.prose("table")
    assert "high_memory 32G 94 3008G - 5 -C hi_mem" in text
    assert "gpu 8G 28 224G 2 60 --gres=gpu:1" in text
    assert "El Gato (-M elgato)" in text


def test_table_shows_a_fractional_ratio_exactly(resplan):
    resplan.write("lab.yaml", policy("3840M"))
    assert "standard 3.75G 8 30G - 2 -p batch" in resplan.prose("table --policy lab.yaml")


@pytest.mark.parametrize("args", ["table -M elgato", "-M elgato table", "-Melgato table"])
def test_table_as_json_for_one_cluster(resplan, args):
    (cluster,) = resplan.json(args)["clusters"]
    assert cluster["free_partitions"] == ["windfall"]
    assert cluster["node_types"] == [{
        "name": "standard", "mem_per_cpu_mib": 4096, "cpus": 16, "threads_per_core": 1,
        "memory_mib": 65536, "nodes": 118, "gpus": 0, "gpu_models": {},
        "resources": {}, "feature": None,
        "partitions": ["high_priority", "standard", "windfall"]}]


def test_check_accepts_every_policy_that_is_shipped(resplan, repo_root):
    for path in repo_root.glob("etc/**/*.yaml"):
        assert resplan.json(f"check {path}")["status"] == "ok"
    assert "OK:" in resplan(f"check {repo_root}/etc/resplan.yaml").stdout


def test_check_names_the_file_line_and_key_of_a_fault(resplan):
    resplan.write("lab.yaml", policy("5"))
    result = resplan("check lab.yaml")
    assert (result.returncode, result.stdout) == (3, "")
    assert "lab.yaml:5:" in result.stderr and "mem_per_cpu" in result.stderr
    assert resplan.json("check lab.yaml", status=3)["status"] == "error"


def test_check_can_require_a_cluster(resplan):
    resplan.write("lab.yaml", policy("5G"))
    assert resplan.json("check lab.yaml -M lab")["clusters"] == ["lab"]
    assert "unknown_cluster" in resplan.notes("check lab.yaml -M puma", status=3)


@pytest.mark.parametrize("args", ["-n1", "table", "status", "status --prometheus"])
def test_without_a_slurm_conf_no_command_of_slurm_is_run(resplan, args):
    resplan.write("bin/sbatch", "#!/bin/sh\n: >ran\n").chmod(0o755)
    env = {"PATH": str(resplan.folder / "bin")}
    assert resplan(args, env=env).returncode == (3 if "status" in args else 0)
    assert not (resplan.folder / "ran").exists()
    resplan(args, env={**env, "SLURM_CONF": str(resplan.write("slurm.conf", "ClusterName=puma"))})
    assert (resplan.folder / "ran").exists()


def test_it_says_why_the_controller_gave_no_policy(resplan):
    env = {"PATH": "/absent", "SLURM_CONF": str(resplan.write("slurm.conf", "ClusterName=puma"))}
    text = resplan.prose("-n1", env=env)
    assert "built-in policy" in text and "gave no policy. Cannot run sbatch" in text


@pytest.mark.parametrize("args", ["--prometheus", "-M all", "-M a,b"])
def test_status_is_of_one_cluster_in_one_form(resplan, args):
    assert "usage" in resplan.notes(f"status {args}", status=2)
