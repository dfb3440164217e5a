# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan form: a web form's fields as sbatch's arguments, a preview and limits."""

import json
import random
import shlex

import pytest

from cluster import ROOT, SHIPPED_POLICY

ONE_TASK = "--nodes=1 --ntasks=1"
FEATURES = ROOT / "etc" / "examples" / "features.yaml"
PARTITIONS = ROOT / "etc" / "examples" / "partitions.yaml"
MIXED = ROOT / "etc" / "examples" / "mixed.yaml"


@pytest.fixture
def form(resplan):
    resplan.env = {**resplan.env, "RESPLAN_POLICY": str(SHIPPED_POLICY)}

    def run(fields, status=0, policy=SHIPPED_POLICY):
        words = (shlex.split(fields) if isinstance(fields, str)
                 else [f"{key}={value}" for key, value in fields.items()])
        result = resplan(["form", *words], env={"RESPLAN_POLICY": str(policy)})
        assert result.stderr == "" and status in (None, result.returncode), result.stdout
        return json.loads(result.stdout)

    return run


def texts(answer):
    return " ".join(message["text"] for message in answer["display"]["messages"])


def figures(answer):
    return {figure["label"]: figure["value"] for figure in answer["display"]["figures"]}


@pytest.mark.parametrize("fields, native", [
    ("", ONE_TASK),
    ("cluster= cores= nodes= mem_per_core= memory= gpus= hours= queue= node_type=", ONE_TASK),
    ("'cores= 4 ' 'memory= '", f"{ONE_TASK} --cpus-per-task=4"),
    ("cores=010 gpus=0", f"{ONE_TASK} --cpus-per-task=10"),
    ("cores=4.0", f"{ONE_TASK} --cpus-per-task=4"),
    ("nodes=3 cores=2", "--nodes=3 --ntasks=3 --cpus-per-task=2"),
    ("mem_per_core=2.5", f"{ONE_TASK} --mem-per-cpu=2560M"),
    ("mem_per_core=2,5", f"{ONE_TASK} --mem-per-cpu=2560M"),
    ("mem_per_core=0,125", f"{ONE_TASK} --mem-per-cpu=128M"),
    ("memory=.0001", f"{ONE_TASK} --mem=1M"),
    ("memory=50", f"{ONE_TASK} --mem=50G"),
    ("'memory=1,5 GB'", f"{ONE_TASK} --mem=1536M"),
    ("memory=500M", f"{ONE_TASK} --mem=500M"),
    ("gpus=2", f"{ONE_TASK} --gres=gpu:2"),
    ("hours=0.1", f"{ONE_TASK} --time=0:06:00"),
    ("hours=1,5", f"{ONE_TASK} --time=1:30:00"),
    ("hours=1.00000001", f"{ONE_TASK} --time=1:01:00"),
    ("hours=240", f"{ONE_TASK} --time=10-00:00:00"),
    *((f"'hours={text}'", f"{ONE_TASK} --time={time}") for text, time in [
        ("30m", "0:30:00"), ("30 Mins", "0:30:00"), ("1:30", "1:30:00"), ("1:30:01", "1:31:00"),
        ("1h30", "1:30:00"), ("1 hour 30 minutes", "1:30:00"), ("1,5h", "1:30:00"),
        ("2d", "2-00:00:00"), ("0.5 days", "12:00:00"), ("1d 12h", "1-12:00:00"),
        ("2-12:00", "2-12:00:00"), ("48:00:00", "2-00:00:00"), ("90s", "0:02:00")]),
    ("memory=1T", f"{ONE_TASK} --mem=1024G"),
    ("tasks=8", "--ntasks=8"),
    ("tasks=8 nodes=2 cores=3", "--nodes=2 --ntasks=8 --cpus-per-task=3"),
    ("tasks_per_node=8", "--nodes=1 --ntasks-per-node=8"),
    ("node_type=any", ONE_TASK),
    ("node_type=standard cores=2 mem_per_core=10", f"{ONE_TASK} --cpus-per-task=2 --mem=20G"),
    ("queue=windfall", f"--partition=windfall {ONE_TASK}"),
    ("queue=not_governed", f"--partition=not_governed {ONE_TASK}"),
    ("node_type=standard", ONE_TASK),
    ("node_type=gpu queue=windfall", f"--partition=gpu_windfall {ONE_TASK}"),
    ("node_type=high_memory", f"--partition=himem_standard --constraint=hi_mem {ONE_TASK}"),
    ("node_type=High-Memory", f"--partition=himem_standard --constraint=hi_mem {ONE_TASK}"),
    ("node_type=hi_mem", f"--partition=himem_standard --constraint=hi_mem {ONE_TASK}"),
    ("account=lab qos=long reservation=r", f"{ONE_TASK} --account=lab --qos=long --reservation=r"),
])
def test_fields_become_arguments_whose_preview_it_prints(form, resplan, fields, native):
    answer = form(fields)
    assert answer["native"] == native.split()
    for note in answer["notes"]:
        note.get("suggestion", {}).pop("fields", None)
    usual = resplan.json(native)
    assert {key: answer[key] for key in usual} == usual


@pytest.mark.parametrize("policy, node_type", [
    *((policy, "high_memory") for policy in (SHIPPED_POLICY, FEATURES)),
    *((MIXED, name) for name in ("standard", "large", "huge", "v100", "a100"))])
def test_every_node_type_can_be_chosen(form, policy, node_type):
    assert form(f"node_type={node_type}", policy=policy)["plan"]["node_type"] == node_type


@pytest.mark.parametrize("name", ["el_gato", "El Gato", "el-gato", "elgato"])
def test_a_cluster_has_many_spellings(form, name):
    answer = form({"cluster": name, "cores": 2})
    assert (answer["cluster"], answer["plan"]["memory_mib"]) == ("elgato", 8192)


def test_a_cluster_outside_the_policy_gets_no_answer(form):
    answer = form("cluster=other cores=x", 3)
    assert (answer["native"], answer["notes"][0]["field"]) == (None, "cluster")


@pytest.mark.parametrize("field, value, cause", [
    *(("cores", value, "whole number") for value in (
        "-1", "1.5", "four", "1e2", "4 --exclusive", "\x1b[2J")),
    *(("cores", value, "A node of Puma has up to 94 cores.") for value in ("65534", "9" * 30)),
    *((field, "0,0", "more than 0") for field in ("cores", "memory", "mem_per_core", "hours")),
    ("nodes", "1-2", "whole number"),
    ("nodes", "70000", "up to 300 nodes"),
    ("gpus", "-1", "whole number"),
    ("gpus", "70000", "up to 4 GPUs"),
    *(("memory", value, "size in GB") for value in ("-5", ".", "1,2,3", "nan", "5 GB each")),
    ("memory", "9" * 30, "up to 3008G"),
    ("memory", "1,000", "thousands"),
    *(("hours", value, "number of hours") for value in (
        "1-2", "1:3", "1:60", "1:", ":30", "1:30:00:00", "30m 1h", "1h 1h", "1 30", "h", "5ms",
        "2 months", "1.5:30", "1s 1")),
    *(("hours", value, "too much") for value in ("100001", "9" * 30, f"{'9' * 30}:00")),
    *(("queue", value, "not a name") for value in (
        "--exclusive", "-x", "a b", "a\n--wrap=b", "<b>", "'\"", "$(id)")),
    ("account", "--uid=0", "not a name"),
    ("queue", "q" * 256, "longer than 255"),
    ("node_type", "huge", "standard, high_memory, gpu"),
])
def test_a_bad_value_names_its_field(form, field, value, cause):
    answer = form({field: value}, 2)
    note, message = answer["notes"][0], answer["display"]["messages"][0]
    assert (answer["status"], answer["native"]) == ("invalid", None)
    assert note["field"] == message["field"] == field
    assert note["text"].startswith(f"{field}: ") and cause in note["text"]
    assert note["text"].isprintable() and answer["limits"]["cores"]["max"] == 94


def test_every_bad_field_is_named(form):
    answer = form("cores=70000 hours=x memory=1 mem_per_core=1 node_type=huge", 2)
    for each in (answer["notes"], answer["display"]["messages"]):
        assert [note["field"] for note in each] == ["cores", "hours", "memory", "node_type"]


@pytest.mark.parametrize("unseen", "\u00a0\u00ad\u2009\u200b\u200e\u202c\u202f\u2060\u3000\ufeff")
def test_pasted_spaces_do_not_count(form, unseen):
    fields = {"cluster": "puma", "cores": "2", "memory": "50 GB", "hours": "1h 30m", "gpus": "",
              "queue": "windfall", "node_type": "standard", "account": "lab"}
    pasted = {key: f"{unseen}{text.replace(' ', unseen)}{unseen}" for key, text in fields.items()}
    assert form(pasted) == form(fields)


@pytest.mark.parametrize("fields, field, named, left", [
    ("mem_per_core=2000 cores=2", "nodes", "more nodes", "Ask for less."),
    ("node_type=gpu gpus=0", "queue", "another queue", "Add 1 GPU."),
    ("node_type=gpu queue=", "gpus", "1 GPU", "none. Use another queue."),
])
def test_advice_names_only_fields_that_the_form_has(form, fields, field, named, left):
    lacking, having = (form(words, None) for words in (fields, f"{fields} {field}="))
    assert named not in texts(lacking) and left in texts(lacking)
    message, = [each for each in having["display"]["messages"] if named in each["text"]]
    assert message["without"][field] in texts(lacking)


@pytest.mark.parametrize("words, cause", [
    ("core=4", "Did you mean cores?"),
    ("cores", "not KEY=VALUE"),
    ("cores=1 cores=2", "given twice"),
    ("memory=1 mem_per_core=1", "Leave one of them blank"),
    ("queue=elsewhere node_type=gpu", "does not lead to gpu nodes"),
    ("node_type=standard gpus=1", "standard nodes have no GPUs"),
    ("node_type=standard memory=900", "470G in all, so this job would go to high_memory nodes"),
    ("--exclusive", "not an option"),
])
def test_wrong_usage_is_json_too(form, words, cause):
    assert cause in form(words, 2)["notes"][0]["text"]


@pytest.mark.parametrize("fields, field, words", [
    ("cores=95", "cores", "Use 94 cores or less."),
    ("memory=4000", "memory", "Use 3008G of memory or less;"),
    ("nodes=301", "nodes", "Keep it to 300 nodes,"),
    ("gpus=5", "gpus", "as in 4 GPUs."),
    ("tasks=200 nodes=1", "tasks", "at most 94 tasks"),
    ("node_type=high_memory gpus=1", "gpus", "The chosen nodes have no GPUs."),
    ("cluster=elgato gpus=1", "gpus", "El Gato has no GPUs."),
])
def test_a_refusal_speaks_of_fields_and_not_of_options(form, fields, field, words):
    answer = form(fields, 1)
    assert answer["display"]["messages"][0]["field"] == field
    assert words in texts(answer) and "--" not in texts(answer) and not figures(answer)


@pytest.mark.parametrize("fields, shown", [
    ("cores=2 mem_per_core=10 hours=4",
     {"Node type": "high_memory", "CPUs": "2", "Memory": "64G", "CPU-hours": "8"}),
    ("nodes=2 memory=50 gpus=1",
     {"Node type": "gpu", "Nodes": "2", "CPUs": "20", "Memory": "100G", "GPUs": "2"}),
    ("queue=windfall hours=1",
     {"Node type": "standard", "CPUs": "1", "Memory": "5G", "CPU-hours": "free"}),
    ("tasks=8", {"Node type": "standard", "Tasks": "8", "CPUs": "8", "Memory": "40G"}),
    ("queue=not_governed", {}),
])
def test_the_figures_to_show(form, fields, shown):
    assert figures(form(fields)) == shown


@pytest.mark.parametrize("fields, policy, changes, action", [
    ("cores=2 mem_per_core=10", SHIPPED_POLICY, {"cores": "4", "mem_per_core": "5"},
     "Use 4 cores, 5G per core"),
    ("cores=4 mem_per_core=6", SHIPPED_POLICY, {"mem_per_core": "5"}, "Use 5G per core"),
    ("memory=5.3", SHIPPED_POLICY, {"memory": "5"}, "Use 5G of memory"),
    ("memory=4", MIXED, None, None),
    ("memory=8", MIXED, {"memory": "7.5"}, "Use 7.5G of memory"),
    ("memory=20 node_type=high_memory", SHIPPED_POLICY, {"node_type": "standard"},
     "Use standard nodes"),
    ("memory=20 queue=himem_windfall", SHIPPED_POLICY, {"queue": "windfall"},
     "Use the queue windfall"),
    ("cores=20 mem_per_core=200 memory=", SHIPPED_POLICY, {"mem_per_core": "", "memory": "200"},
     "Use 200G of memory"),
    ("cores=20 mem_per_core=200", SHIPPED_POLICY, {"cores": "40", "mem_per_core": "5"},
     "Use 40 cores, 5G per core"),
])
def test_advice_comes_as_values_for_the_fields_that_the_form_has(form, fields, policy, changes,
                                                                 action):
    messages = form(fields, policy=policy)["display"]["messages"]
    first = next((message for message in messages if "fields" in message), {})
    assert (first.get("fields"), first.get("action")) == (changes, action)


def test_filling_in_any_advice_gets_what_it_promised(form):
    draw = random.Random(6)
    filled = 0
    for _ in range(120):
        policy = draw.choice([SHIPPED_POLICY, FEATURES, MIXED])
        fields = {"cores": draw.choice(["", 1, 3, 20]), "nodes": draw.choice(["", "", 2]),
                  draw.choice(["memory", "mem_per_core"]): draw.choice([4.1, 5.2, 6, 8, 33, 480])}
        for note in form(fields, None, policy)["notes"]:
            if suggestion := note.get("suggestion"):
                plan = form({**fields, **suggestion["fields"]}, policy=policy)["plan"]
                for key in ("node_type", "partition", "cpus", "memory_mib"):
                    assert plan[key] == suggestion["plan"][key], (fields, note)
                filled += 1
    assert filled > 30


def test_it_says_how_sizes_and_times_were_read_even_beside_a_bad_value(form):
    assert form("memory=500m hours=25,5 cores=x", 2)["display"]["readings"] == {
        "memory": "500 MB", "hours": "1 day 1 hour 30 minutes"}


def test_a_chosen_node_type_is_the_one_granted_or_the_form_says_why_not(form):
    draw = random.Random(16)
    statuses = []
    for policy in (SHIPPED_POLICY, FEATURES, MIXED, PARTITIONS):
        types = [option["value"] for option in form("", policy=policy)["limits"]["node_type"][
            "options"]]
        for _ in range(50):
            fields = {"node_type": draw.choice(types), "gpus": draw.choice([0, 0, 1]),
                      draw.choice(["cores", "tasks"]): draw.choice([1, 3, 20]),
                      draw.choice(["memory", "mem_per_core"]): draw.choice(["", 4, 10, 40, 600])}
            answer = form(fields, None, policy)
            statuses.append(answer["status"])
            if answer["status"] == "planned":
                assert answer["plan"]["node_type"] == fields["node_type"], fields
    assert statuses.count("planned") > 60 and "invalid" in statuses


def test_only_live_runs_a_command_of_slurm(resplan, tmp_path):
    """Even on a host with no policy, which other commands would get from the controller."""
    (tmp_path / "slurm.conf").write_text("ClusterName=puma\n")
    for name in ("scontrol", "sbatch", "srun", "sacctmgr", "sinfo", "squeue"):
        (tmp_path / name).write_text(f"#!/bin/sh\n: >'{tmp_path}/asked'\nexit 1\n")
        (tmp_path / name).chmod(0o755)
    env = {"RESPLAN_POLICY": "", "SLURM_CONF": str(tmp_path / "slurm.conf"), "PATH": str(tmp_path)}
    for words, asks in (("form cores=2", False), ("form --live cores=2", True)):
        assert resplan(words, env=env).returncode == 0
        assert (tmp_path / "asked").exists() == asks


def test_limits_are_those_of_the_cluster(form):
    limits = form("cluster=ocelote")["limits"]
    assert {name: limit.get("max") or [option["value"] for option in limit.get("options", [])]
            for name, limit in limits.items()} == {
        "cluster": ["puma", "ocelote", "elgato"],
        "queue": ["standard", "windfall", "high_priority"],
        "node_type": ["standard", "high_memory", "gpu"], "nodes": 360, "cores": 48,
        "mem_per_core": 1968, "memory": 1968, "gpus": 2, "hours": [], "tasks": [],
        "tasks_per_node": 48}


@pytest.mark.parametrize("keys, fields, words", [
    ("mode: warn", "memory=50", "only warns"),
    ("mode: warn", "memory=50", "If it were enforced, the job would get 10 CPUs and 50G"),
    ("mode: warn", "cores=95", "it would refuse the job: 95 cores"),
    ("exempt: {accounts: staff}", "cores=95 account=staff", "exempts the account staff"),
    ("exempt: {qos: test}", "memory=50 qos=test", "exempts the QOS test"),
])
def test_a_job_that_is_left_alone_is_promised_nothing(form, resplan, keys, fields, words):
    policy = resplan.write("policy.yaml", f"{SHIPPED_POLICY.read_text()}{keys}\n")
    answer = form(fields, policy=policy)
    assert (answer["status"], figures(answer)) == ("unmanaged", {})
    assert words in texts(answer) and answer["native"]


def test_the_page_is_told_of_the_built_in_policy(form):
    assert "built-in" in texts(form("", policy="")) and "built-in" not in texts(form(""))


def test_a_broken_policy_is_an_error(form, resplan):
    assert form("cores=1", 3, resplan.write("policy.yaml", "version: ["))["native"] is None
