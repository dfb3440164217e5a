# SPDX-License-Identifier: GPL-2.0-or-later
"""A site's own apps and names in Chromium: mappings, aliases, and what their authors are told."""

import copy
import json
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from apps import DYNAMIC_FORM, OTHER_FORM, own_fields_form
from cluster import RESPLAN
from page import READ_PREVIEW, RELEASES
from portal import SOURCE, write_manuals_app


def test_the_manuals_app_keeps_its_tasks_with_resplan_and_without(page):
    page.open()
    write_manuals_app(page.app, SOURCE)
    page.load()
    assert "author" not in page.shows(Tasks="8", CPUs="8", Memory="40G")["text"]
    natives = [json.loads(page.post()["native"])]
    page.command.unlink()
    natives.append(page.launch())
    for native in natives:
        assert {word for word in native if "task" in word} == {"--ntasks=8"}


@pytest.mark.parametrize("release", RELEASES)
def test_a_copy_of_the_first_example_still_works(page, release):
    """Sites have made their apps from it, so first_example must not follow the example."""
    page.open()
    shutil.copytree(Path(__file__).with_name("first_example"), page.app, dirs_exist_ok=True)
    shutil.copytree(SOURCE / "resplan", page.app.with_name("resplan"), dirs_exist_ok=True)
    page.load(release)
    page.type(queue="windfall", cores="2", mem_per_core="10", hours="1.5")
    assert "author" not in page.shows("Use 4 cores", Memory="64G")["text"]
    page.click("#resplan-preview button")
    page.shows(CPUs="4", Memory="20G")
    assert set(page.launch()) == {"--partition=windfall", "--nodes=1", "--ntasks=1",
                                  "--cpus-per-task=4", "--mem-per-cpu=5G", "--time=1:30:00"}
    assert "Memory: 20G" in page.card()


@pytest.mark.parametrize("name, field, figure", [
    ("bc_num_slots", "nodes", "Nodes"), ("bc_num_slots", "cores", "CPUs"),
    ("bc_num_nodes", "nodes", "Nodes")])
def test_slots_and_nodes_mean_what_the_app_maps_them_to(page, name, field, figure):
    page.open(form={"cluster": "puma", "form": [name, "resplan"], "attributes": {
        name: {"widget": "number_field", "value": 3},
        "resplan": {"widget": "hidden_field", "data": {f"field_{field}": name}}}})
    assert "author" not in page.shows(**{figure: "3"})["text"]
    assert "-N" not in page.launch() and f"{figure}: 3" in page.card()


def test_another_app_sends_only_its_mapped_fields(page):
    page.open("3.1", OTHER_FORM)
    page.shows("on Ocelote", Memory="6G")
    page.click("[type=radio][value='']")
    page.click("[type=checkbox]")
    page.shows(GPUs="1", Memory="8G")
    urls = page.run("return performance.getEntriesByType('resource').map(({ name }) => name)")
    queries = [parse_qs(urlsplit(url).query, keep_blank_values=True) for url in urls if "?" in url]
    assert queries[0] == {"cluster": ["ocelote"], "cores": ["1"], "mem_per_core": ["2"],
                          "gpus": ["0"], "node_type": ["standard"]}


def test_advice_is_a_button_only_where_the_fields_can_take_it(page):
    page.open("4.0", OTHER_FORM)
    page.click("[type=radio][value=high_memory]")
    page.type(n="5", gb="12")
    assert page.shows("takes 10 CPUs", CPUs="5")["buttons"] == []
    page.type(n="4")
    page.shows("Use standard nodes, 8 cores, 6G per core")
    page.click("#resplan-preview button")
    page.shows(**{"Node type": "standard", "CPUs": "8", "Memory": "48G"})


def test_an_alias_is_read_and_advice_is_given_in_it(page):
    page.open(form=DYNAMIC_FORM, settings="aliases: {node_type: {hugemem: high_memory, any: "
                                          "standard}}")
    page.type(kind="hugemem")
    page.shows(**{"Node type": "high_memory"})
    form = copy.deepcopy(OTHER_FORM)
    form["attributes"]["kind"].update(value="big", options=[["S", "small"], ["B", "big"]])
    page.open(form=form, settings="aliases: {node_type: {big: high_memory, small: standard}}")
    page.type(n="4", gb="12")
    page.shows("8 cores, 6G per core")
    page.click("#resplan-preview button")
    page.shows(**{"Node type": "standard", "CPUs": "8"})


def test_a_cluster_is_the_one_that_its_file_in_clusters_d_names(page):
    (page.clusters / "main.yml").write_text("v2: {job: {adapter: slurm, cluster: elgato}}")
    page.open(form={**DYNAMIC_FORM, "cluster": ["main", "puma"]})
    page.shows("on El Gato", Memory="4G")
    page.launch()
    assert "on El Gato" in page.card()


def test_the_built_in_policy_blocks_no_job(page, tmp_path):
    command = tmp_path / "resplan"
    command.write_text(f'#!/bin/sh\nRESPLAN_POLICY= exec "{RESPLAN}" "$@"\n')
    command.chmod(0o755)
    page.open(command=command)
    page.type(cores="128", queue="day")
    page.shows("built-in one and may be wrong")
    assert {"--cpus-per-task=128", "--partition=day"} <= set(page.launch())
    page.type(queue="")
    page.shows("It does not stop Launch")
    assert "--cpus-per-task=128" in json.loads(page.post()["native"])


@pytest.mark.parametrize("data, words", [
    ({"field_cores": "m"}, "field_cores names 'm', which is not on the page"),
    ({"feild_qos": "n"}, "feild_qos is not a key"),
    ({"field_core": "n"}, "'core' is not a field. Did you mean cores?"),
    ({"choices": "qeue"}, "there is no field_qeue"),
    ({"field_queue": "kind"}, "Map it with field_queue: auto_queues")])
def test_a_mistake_in_the_marker_is_shown_to_the_author(page, data, words):
    page.open(form=DYNAMIC_FORM, **data)
    assert "For the app's author" in page.shows(words)["text"]


def test_the_author_is_told_of_each_of_ondemands_fields_that_the_job_would_not_follow(page):
    meanings = {"bc_num_nodes": "nodes", "bc_num_slots": "nodes", "auto_cores": "tasks",
                "auto_queues": "queue", "bc_queue": "queue", "auto_batch_clusters": "cluster",
                "auto_qos": "qos", "cluster": "cluster"}
    form = own_fields_form(**dict.fromkeys(list(meanings)[:-1], "2"))
    page.open(form={**form, "cluster": ["puma", "ocelote"]}, fixed_qos="long")
    text = page.shows(CPUs="1")["text"]
    assert [name for name, field in meanings.items() if f"field_{field}: {name}." not in text] == []


@pytest.mark.parametrize("account", ["bc_account", "auto_accounts", "auto_groups"])
def test_ondemands_own_account_qos_and_hours_count_without_a_mapping(page, account):
    page.open(form=own_fields_form(**{account: "lab"}, auto_qos="long", bc_num_hours="3"),
              keys="exempt: {accounts: staff, qos: test}")
    assert "author" not in page.shows(**{"CPU-hours": "3"})["text"]
    page.type(auto_qos="test")
    page.shows("exempts the QOS test")
    page.type(auto_qos="long", n="95", **{account: "staff"})
    page.shows("exempts the account staff")
    assert sorted(page.launch()) == ["--account=staff", "--cpus-per-task=95", "--nodes=1",
                                     "--ntasks=1", "--qos=long", "--time=3:00:00"]


def test_advice_names_no_field_that_the_user_cannot_change(page):
    page.open("4.2", {**OTHER_FORM, "cluster": "elgato"}, fixed_cluster="elgato")
    page.click("[type=radio][value='']")
    page.click("[type=checkbox]")
    assert "another cluster" not in page.shows("El Gato has no GPUs")["text"]
    page.open()
    page.type(cluster="elgato", gpus="1")
    page.shows("another cluster")


def test_launch_tells_the_author_of_two_mappings_that_differ(page):
    page.open(form=DYNAMIC_FORM, field_cores="bc_num_hours")
    page.type(bc_num_hours="3")
    page.shows(CPUs="3")
    assert "give resplan different fields" in page.launch()


def test_a_form_without_the_marker_is_left_alone(page):
    page.browser.get_log("browser")
    page.open(form={**OTHER_FORM, "form": ["n"]})
    assert page.run(READ_PREVIEW)["text"] == "" and page.browser.get_log("browser") == []
