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
from portal import PATIENCE_SECONDS, SOURCE, environment, program

BLANK = dict.fromkeys(
    ("cluster", "hours", "cores", "mem_per_core", "gpus", "node_type", "account", "queue"), "")
TYPED = {"cluster": "puma", "hours": "1,5", "cores": "2", "mem_per_core": "2.5", "gpus": "1",
         "queue": "windfall"}
WITHOUT_RESPLAN = ["--nodes=1", "--ntasks=1", "--cpus-per-task=2", "--mem-per-cpu=2560",
                   "--gres=gpu:1", "--time=90", "--partition=windfall"]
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


def test_the_form_takes_its_limits_from_the_policy(render, tmp_path):
    policy = SHIPPED_POLICY.read_text().replace("cpus: 48", "cpus: 100").replace("windfall", "free")
    fields = render(RESPLAN_POLICY=write(tmp_path / "policy.yaml", policy))["fields"]
    assert [fields[name]["max"] for name in ("cores", "mem_per_core", "gpus")] == [100, 4100, 4]
    assert [value for _, value in fields["queue"]["options"]] == [
        "standard", "free", "high_priority"]
    assert ["high-memory", "high_memory"] in fields["node_type"]["options"]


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
        {"class": "Resplan::Refusal", "error": "Check the form.\nHours: 'soon' is not a number of "
         "hours above 0 and up to 100000, such as 1.5."}]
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
    assert result["launches"] == [{"native": WITHOUT_RESPLAN, "card": ""}]
    assert result["fields"]["cores"]["max"] is None and logged in result["log"]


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
    result = render(TYPED, app=shutil.copytree(SOURCE / "example", tmp_path / "app"))
    assert result["launches"][0]["native"] == WITHOUT_RESPLAN


def test_launch_works_where_the_card_cannot_be_written(render, tmp_path):
    (tmp_path / "output").touch()
    result = render(TYPED)
    assert "--mem-per-cpu=2560M" in result["launches"][0]["native"]
    assert "no session card" in result["log"]


def test_an_app_opts_in_with_the_lines_in_the_manual(render, tmp_path):
    manual = (ROOT / "docs" / "ondemand.md").read_text()
    marker, submit, info = re.findall(r"```(?:yaml|erb)\n(.*?)```", manual, re.DOTALL)
    write(tmp_path / "form.yml.erb", f"cluster: puma\nform: [resplan]\nattributes:\n{marker}")
    write(tmp_path / "info.md.erb", info)
    launches = []
    for apps in (SOURCE, tmp_path / "absent"):
        write(tmp_path / "submit.yml.erb", submit.replace("/var/www/ood/apps/sys", str(apps)))
        launches += render({"num_cores": "3", "bc_num_hours": "2"}, app=tmp_path)["launches"]
    assert "CPUs: 3 Memory: 15G CPU-hours: 6" in words_of(launches[0]["card"])
    assert launches[1]["native"] == ["--cpus-per-task=3"]


def make(goal, **variables):
    words = [f"{name}={value}" for name, value in variables.items()]
    subprocess.run(["make", goal, f"BUILD={os.environ.get('RESPLAN_BUILD', 'build')}", *words],
                   cwd=ROOT, env=environment(), check=True, capture_output=True)


def test_the_installed_example_finds_the_installed_command(render, tmp_path):
    make("install-ondemand", PREFIX=tmp_path / "usr", OOD_ROOT=tmp_path / "ood")
    app = shutil.copytree(tmp_path / "usr/share/resplan/ondemand-example",
                          tmp_path / "ood/apps/sys/jupyter")
    env = {**environment(), "PATH": "/nonexistent"}
    del env["RESPLAN_COMMAND"]
    assert "CPUs: 2" in words_of(render(TYPED, app=app, env=env)["launches"][0]["card"])
    assert os.access(app / "template" / "script.sh", os.X_OK)


def test_uninstall_removes_what_was_staged_and_nothing_else(tmp_path):
    make("install-ondemand", DESTDIR=tmp_path, PREFIX="/opt/site")
    ood = tmp_path / "var/www/ood"
    assert os.readlink(ood / "apps/sys/resplan/bin/resplan") == "/opt/site/bin/resplan"
    assert (ood / "public/resplan.js").exists() and (ood / "apps/sys/resplan/config.ru").exists()
    (ood / "apps/sys/resplan/notes").touch()
    for goal in ("uninstall-ondemand", "uninstall-cli"):
        make(goal, DESTDIR=tmp_path, PREFIX="/opt/site")
    assert [path.name for path in tmp_path.rglob("*") if not path.is_dir()] == ["notes"]
