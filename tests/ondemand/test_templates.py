# SPDX-License-Identifier: GPL-2.0-or-later
"""The adapter, through the example app's templates as Ruby's ERB and YAML render them."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from cluster import ROOT, SHIPPED_POLICY
from portal import PATIENCE_SECONDS, SOURCE, environment, program, write_manuals_app

BLANK = dict.fromkeys(("cluster", "hours", "cores", "memory", "mem_per_core", "gpus", "node_type",
                       "account", "queue", "resplan"), "")
TYPED = {"cluster": "puma", "hours": "3", "cores": "2", "mem_per_core": "4", "gpus": "1",
         "queue": "windfall"}
WITHOUT_RESPLAN = ["--nodes=1", "--ntasks=1", "--cpus-per-task=2", "--mem-per-cpu=4G",
                   "--gres=gpu:1", "--time=3:00:00", "--partition=windfall"]
UNCHECKED = "This job was launched without a preview"
SESSIONS = "ondemand/data/sys/dashboard/batch_connect"
HOSTILE = ["--exclusive", "x --exclusive", "x\n  - --exclusive", '", "--exclusive', "x\0y",
           "<%= 1 %>", "<img src=x>", "'; touch made; '", "$(touch made)", "\u2028: {"]


@pytest.fixture
def render(tmp_path):
    def run(*launches, app=SOURCE / "example", env=None, output="output", **variables):
        requests = [{"values": {**BLANK, **values}, "staged_root": f"{tmp_path}/{output}/{number}"}
                    for number, values in enumerate(launches)]
        result = subprocess.run(
            [program("ruby"), Path(__file__).with_name("render.rb"), app], cwd=tmp_path,
            input=json.dumps(requests), env=env or environment(**variables), capture_output=True,
            text=True, timeout=PATIENCE_SECONDS, umask=0o022)
        assert result.returncode == 0, result.stderr
        return {**json.loads(result.stdout), "log": result.stderr}

    return run


def write(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def words_of(card):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", card)).split())


def test_a_form_can_take_its_limits_from_the_sites_policy_but_not_the_built_in(render, tmp_path):
    write(tmp_path / "form.yml.erb", """<% require ENV["RESPLAN_ADAPTER"] -%>
{cluster: a, form: [x], attributes: {x: <%= Resplan.limits("puma", "ocelote").to_json %>}}""")
    policy = SHIPPED_POLICY.read_text().replace("cpus: 48", "cpus: 100").replace("windfall", "free")
    path = write(tmp_path / "policy.yaml", policy)
    limits = render(app=tmp_path, RESPLAN_POLICY=path)["fields"]["x"]
    assert [limits[name]["max"] for name in ("cores", "mem_per_core", "gpus")] == [100, 4100, 4]
    assert [each["value"] for each in limits["queue"]["options"]] == [
        "standard", "free", "high_priority"]
    assert render(app=tmp_path, RESPLAN_POLICY="")["fields"]["x"] == {}


def test_the_examples_form_is_the_same_without_resplan_so_that_it_may_be_cached(render):
    assert render()["fields"] == render(RESPLAN_COMMAND="/nonexistent")["fields"]


def test_launch_gives_the_arguments_and_leaves_a_card(render, tmp_path):
    values = {"cluster": "el_gato", "cores": "2", "mem_per_core": "8", "hours": "2"}
    launch, = render(values)["launches"]
    assert launch["native"] == [
        "--nodes=1", "--ntasks=1", "--cpus-per-task=2", "--mem-per-cpu=8G", "--time=2:00:00"]
    assert words_of(launch["card"]).startswith(
        "What your job gets on El Gato Node type: standard CPUs: 4 Memory: 16G CPU-hours: 8 A CPU")
    assert (tmp_path / "output" / "0").stat().st_mode & 0o777 == 0o700


def folder_modes(top):
    return {path.stat().st_mode & 0o777 for path in (top, *top.rglob("*")) if path.is_dir()}


def test_every_folder_that_the_card_needs_is_private(render, tmp_path):
    render(TYPED, output=f"{SESSIONS}/sys/jupyter/output")
    assert folder_modes(tmp_path / "ondemand") == {0o700}


def test_the_manual_repairs_folders_that_others_can_read(tmp_path):
    (tmp_path / SESSIONS / "sys/jupyter/output").mkdir(parents=True)
    subprocess.run(["chmod", "-R", "755", tmp_path / "ondemand"], check=True)
    repair, = re.findall(r"^find .*", (ROOT / "docs" / "ondemand.md").read_text(), re.MULTILINE)
    subprocess.run(["sh", "-c", repair], env={**os.environ, "HOME": str(tmp_path)}, check=True)
    assert folder_modes(tmp_path / SESSIONS) == {0o700}


def test_a_refusal_and_a_bad_value_are_form_errors(render, tmp_path):
    assert render({"cores": "95"}, {"hours": "soon"})["launches"] == [
        {"class": "Resplan::Refusal", "error": "This job cannot run on Puma.\n95 cores is more "
         "than the 94 CPUs of a standard node. Use 94 cores or less."},
        {"class": "Resplan::Refusal", "error": "Check the form.\nRun time: 'soon' is not a number "
         "of hours or a time, such as 1.5, 1:30, 30m or 2d."}]
    assert not (tmp_path / "output").exists()


@pytest.mark.parametrize("keys, words", [
    ("mode: warn", "only warns"), ("exempt: {accounts: staff}", "exempts the account staff")])
def test_what_the_plugin_leaves_alone_is_not_refused(render, tmp_path, keys, words):
    policy = write(tmp_path / "policy.yaml", f"{SHIPPED_POLICY.read_text()}{keys}\n")
    launch, = render({"cores": "95", "account": "staff"}, RESPLAN_POLICY=policy)["launches"]
    assert launch["native"][-2:] == ["--cpus-per-task=95", "--account=staff"]
    assert words in words_of(launch["card"])


def test_hostile_text_in_any_field_is_an_error_that_names_it(render, tmp_path):
    titles = {"cores": "Cores", "mem_per_core": "Memory per core", "account": "Account",
              "queue": "Queue", "node_type": "Node type"}
    cases = [(field, text) for field in titles for text in HOSTILE]
    launches = render(*({field: text} for field, text in cases))["launches"]
    for (field, text), launch in zip(cases, launches, strict=True):
        assert launch.get("error", "").startswith(f"Check the form.\n{titles[field]}: "), text
    assert not (tmp_path / "made").exists()


def test_without_resplan_hostile_text_stays_in_its_argument(render):
    launches = render(*({"account": text} for text in HOSTILE), RESPLAN_COMMAND="/nonexistent")
    assert [launch["native"][2:] for launch in launches["launches"]] == [
        [f"--account={text}"] for text in HOSTILE]


def test_markup_stays_text_on_the_card(render, tmp_path):
    title = "<b>*P*</b> [a](b) `c` www.example.org"
    policy = SHIPPED_POLICY.read_text().replace("title: Puma", f"title: '{title}'")
    launch, = render({}, RESPLAN_POLICY=write(tmp_path / "policy.yaml", policy))["launches"]
    assert title in words_of(launch["card"])
    assert set(re.findall(r"<(\w+)", launch["card"])) == {"p", "strong", "ul", "li"}


@pytest.mark.parametrize("script, logged", [
    (None, "No such file"),
    ("kill -SEGV $$", "no preview"),
    ("echo 'not JSON'", "not JSON"),
    ("echo '[]'", "no preview"),
    ("""echo '{"status": "invalid", "notes": []}'""", "gave no answer for a form"),
    ("exec yes", "no preview"),
], ids=["missing", "crashes", "prints text", "prints a list", "too old", "never stops printing"])
def test_launch_works_when_resplan_does_not(render, tmp_path, script, logged):
    command = tmp_path / "a resplan"
    if script:
        write(command, f"#!/bin/sh\nulimit -c 0\n{script}\n")
    result = render(TYPED, RESPLAN_COMMAND=command)
    launch, = result["launches"]
    assert launch["native"] == WITHOUT_RESPLAN and UNCHECKED in words_of(launch["card"])
    assert logged in result["log"]


@pytest.mark.parametrize("values, advice", [
    ({"node_type": "high_memory"}, "leave Node type blank"),
    ({"memory": "500M"}, "give Total memory in GB as a whole number"),
    ({"hours": "1:30"}, "give Run time in hours as a whole number"),
    ({"hours": "0"}, "give Run time in hours as a whole number above 0"),
    ({"cores": "00", "memory": "0"}, "Cores as a whole number above 0 with no unit; give Total"),
    ({"memory": "8", "mem_per_core": "4"}, "leave Total memory or Memory per core blank")])
def test_without_resplan_no_choice_is_dropped_or_misread(render, values, advice):
    assert advice in render(values, RESPLAN_COMMAND="/nonexistent")["launches"][0]["error"]


@pytest.mark.parametrize("down", [{}, {"RESPLAN_COMMAND": "/nonexistent"}], ids=["up", "down"])
def test_pasted_spaces_are_dropped_with_resplan_and_without(render, down):
    values = {name: f" \u00a0{text}\u200b\t" for name, text in TYPED.items() if name != "cluster"}
    launch, = render({**values, "account": " lab\ufeff ", "memory": "\u200b"}, **down)["launches"]
    assert sorted(launch["native"]) == sorted([*WITHOUT_RESPLAN, "--account=lab"])


def test_a_slow_resplan_is_ended_with_its_children(render, tmp_path):
    # The child holds the pipe of the log, so render() would not return while it lived.
    script = f'#!/bin/sh\ncase "$*" in *cores=*) sleep {2 * PATIENCE_SECONDS} & wait;; esac\n'
    result = render(TYPED, RESPLAN_COMMAND=write(tmp_path / "slow", script))
    assert result["launches"][0]["native"] == WITHOUT_RESPLAN and "took over 2 s" in result["log"]


def test_launch_works_with_a_broken_policy_or_another_cluster(render, tmp_path):
    broken = render(TYPED, RESPLAN_POLICY=write(tmp_path / "policy.yaml", "version: ["))
    other = render({**TYPED, "cluster": "other"})
    assert [each["launches"][0]["native"] for each in (broken, other)] == [WITHOUT_RESPLAN] * 2
    assert "policy.yaml:" in broken["log"] and "'other' is not in" in other["log"]


def test_launch_works_without_the_adapter(render, tmp_path):
    result = render(TYPED, RESPLAN_ADAPTER=tmp_path / "absent")
    assert result["launches"][0]["native"] == WITHOUT_RESPLAN


def test_launch_works_where_the_card_cannot_be_written(render, tmp_path):
    (tmp_path / "output").touch()
    result = render(TYPED)
    assert "--mem-per-cpu=4G" in result["launches"][0]["native"]
    assert "no session card" in result["log"]


def test_an_app_opts_in_with_the_lines_in_the_manual_and_keeps_its_tasks(render, tmp_path):
    launches = []
    for apps in (SOURCE, tmp_path / "absent"):
        write_manuals_app(tmp_path, apps)
        launches += render({"auto_cores": "8", "bc_num_hours": "2"}, app=tmp_path)["launches"]
    assert "Tasks: 8 CPUs: 8 Memory: 40G CPU-hours: 16" in words_of(launches[0]["card"])
    for launch in launches:
        assert {word for word in launch["native"] if "task" in word} == {"--ntasks=8"}


def test_launch_stops_a_job_that_is_not_the_previewed_one(render):
    shown = "puma: --nodes=1 --ntasks=1 --cpus-per-task=2"
    same, other, unseen = render(*({"cores": cores, "resplan": marker} for cores, marker in (
        ("2", shown), ("3", shown), ("3", "not previewed"))))["launches"]
    assert "native" in same and "native" in unseen
    assert "--cpus-per-task=3" in other["error"] and "tell the app's author" in other["error"]


def test_the_built_in_policy_stops_no_job_and_names_none_of_its_queues(render):
    large, bad = render({"cores": "128", "gpus": "8"}, {"cores": "x"},
                        RESPLAN_POLICY="")["launches"]
    assert large["native"] == ["--nodes=1", "--ntasks=1", "--cpus-per-task=128", "--gres=gpu:8"]
    assert "Cores: 'x'" in bad["error"]


@pytest.mark.parametrize("node_type", ["high_memory", "hugemem"])
def test_under_the_built_in_policy_a_node_type_is_left_to_the_app(render, tmp_path, node_type):
    write(tmp_path / "form.yml.erb", "{cluster: a, form: []}")
    write(tmp_path / "info.md.erb", "")
    write(tmp_path / "submit.yml.erb", """<% require ENV["RESPLAN_ADAPTER"] -%>
script: {native: <%= (Resplan.launch(nil, node_type: node_type) || ["own"]).to_json %>}""")
    result = render({"node_type": node_type}, app=tmp_path, RESPLAN_POLICY="")
    assert result["launches"][0]["native"] == ["own"] and "needs the site's policy" in result["log"]


def test_a_cluster_is_the_one_that_clusters_d_or_an_alias_names(render, tmp_path):
    own = tmp_path / "own"
    bare = tmp_path / "bare"
    for folder, name in ((own, "elgato"), (bare, "ocelote")):
        folder.mkdir()
        write(folder / "slurm.conf", f"ClusterName={name}\n")
    write(own / "resplan.yaml", SHIPPED_POLICY.read_text().replace("El Gato", "Its own"))
    shutil.copy(SHIPPED_POLICY, tmp_path / "resplan.yaml")
    jobs = {"named": {"cluster": "ocelote"}, "own": {"conf": f"{own}/slurm.conf"},
            "bare": {"conf": f"{bare}/slurm.conf"}, "puma": {"conf": "/on/another/host"}}
    for name, job in jobs.items():
        write(tmp_path / f"{name}.yml", json.dumps({"v2": {"job": job}}))
    settings = write(tmp_path / "settings", "\ufeffaliases:\r\n  cluster: {old: elgato}\r\n")
    env = environment(OOD_CLUSTERS=tmp_path, RESPLAN_SETTINGS=settings,
                      SLURM_CONF=write(tmp_path / "slurm.conf", "ClusterName=puma\n"))
    del env["RESPLAN_POLICY"]
    cards = [words_of(launch["card"]) for launch in render(
        *({"cluster": name} for name in (*jobs, "old")), env=env)["launches"]]
    assert [re.search("on (.*) Node type", card)[1] for card in cards] == [
        "Ocelote", "Its own", "Ocelote", "Puma", "El Gato"]
    assert not any("built-in" in card for card in cards)


@pytest.mark.parametrize("text", ["live: maybe", "alias: {}", "aliases: {queue: a}", "[", "- a"])
def test_a_mistake_in_the_settings_is_logged_and_stops_no_job(render, tmp_path, text):
    result = render(TYPED, RESPLAN_SETTINGS=write(tmp_path / "settings.yml", text))
    assert result["launches"][0]["native"] == WITHOUT_RESPLAN and "settings.yml" in result["log"]


def make(goal, **variables):
    words = [f"{name}={value}" for name, value in variables.items()]
    subprocess.run(["make", goal, f"BUILD={os.environ.get('RESPLAN_BUILD', 'build')}", *words],
                   cwd=ROOT, env=environment(), check=True, capture_output=True)


def test_the_installed_example_finds_the_installed_command_from_a_users_folder(render, tmp_path):
    make("install-ondemand", PREFIX=tmp_path / "usr", OOD_ROOT=tmp_path / "ood")
    app = shutil.copytree(tmp_path / "usr/share/resplan/ondemand-example",
                          tmp_path / "home/ondemand/dev/jupyter")
    env = {**environment(), "PATH": "/nonexistent"}
    del env["RESPLAN_COMMAND"], env["RESPLAN_ADAPTER"]
    assert "CPUs: 2" in words_of(render(TYPED, app=app, env=env)["launches"][0]["card"])
    assert os.access(app / "template" / "script.sh", os.X_OK)


def test_uninstall_removes_what_was_staged_and_nothing_else(tmp_path):
    make("install-ondemand", DESTDIR=tmp_path, PREFIX="/opt/site")
    ood = tmp_path / "var/www/ood"
    assert os.readlink(ood / "apps/sys/resplan/bin/resplan") == "/opt/site/bin/resplan"
    for name in ("public/resplan.js", "public/resplan/preview.js", "apps/sys/resplan/config.ru"):
        assert (ood / name).exists()
    (ood / "apps/sys/resplan/notes").touch()
    for goal in ("uninstall-ondemand", "uninstall-cli"):
        make(goal, DESTDIR=tmp_path, PREFIX="/opt/site")
    assert [path.name for path in tmp_path.rglob("*") if not path.is_dir()] == ["notes"]
