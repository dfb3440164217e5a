# SPDX-License-Identifier: GPL-2.0-or-later
"""The next visit, the Back button and saved settings bring back the values that the user gave."""

import copy
import json

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

from apps import DYNAMIC_FORM
from page import RELEASES, until

SAVED = "batch_connect_session_prefill_template"


def launch_with_the_count_hidden(page, release, **ngpu):
    form = copy.deepcopy(DYNAMIC_FORM)
    form["attributes"]["ngpu"].update(required=None, **ngpu)
    page.open(release, form)
    page.type(kind="gpu", ngpu="2")
    page.type(kind="any")
    assert not any("gpu" in word for word in page.launch())


@pytest.mark.parametrize("release, widget", [
    ("4.2", {}), ("3.1", {"widget": "select", "options": [[each, each] for each in "012"]})],
    ids=["a number", "a list"])
def test_a_field_that_was_hidden_at_launch_has_its_value_on_later_visits(page, release, widget):
    launch_with_the_count_hidden(page, release, **widget)
    page.load(release)
    assert not any("gpu" in word for word in page.launch())
    page.load(release)
    page.type(kind="gpu")
    page.shows(GPUs="2")
    assert "--gres=gpu:2" in page.launch()


def test_another_browser_asks_for_the_count_of_gpus_that_was_lost(page):
    launch_with_the_count_hidden(page, "4.2")
    page.forget()
    page.load()
    page.type(kind="gpu")
    assert page.shows("Ngpu: ")["figures"] == {} and page.complaint("ngpu")
    page.type(ngpu="1")
    assert "--gres=gpu:1" in page.launch()


def go_back(page):
    page.browser.back()
    page.wait_for_script()
    assert page.run("return performance.getEntriesByType('navigation')[0].type") == "back_forward"


@pytest.mark.parametrize("release", RELEASES)
def test_back_keeps_the_lists(page, release):
    page.open(release)
    page.shows(CPUs="1")
    page.type(cluster="ocelote", cores="2", queue="windfall", node_type="high_memory")
    page.shows("free", Memory="82G")
    native = page.launch()
    go_back(page)
    page.shows("free", Memory="82G")
    assert page.launch() == native


def test_back_keeps_number_fields_even_with_no_launch(page):
    page.open("4.0", DYNAMIC_FORM)
    page.type(kind="gpu", n="3", ngpu="2")
    page.shows(CPUs="3", GPUs="2")
    page.browser.get(f"{page.server.url}/trial/dynamic.js")
    go_back(page)
    page.shows(CPUs="3", GPUs="2")


@pytest.mark.parametrize("picked", [True, False], ids=["saved settings", "an app's own script"])
def test_values_for_another_cluster_keep_their_node_type(page, picked):
    page.open()
    page.shows(CPUs="1")
    page.type(node_type="high_memory", queue="windfall")
    page.shows("free", Memory="32G")
    native = json.loads(page.post()["native"])
    page.load()
    page.shows(CPUs="1")
    page.type(node_type="", queue="", cluster="elgato")
    page.shows("on El Gato", Memory="4G")
    if picked:
        Select(page.browser.find_element(By.ID, SAVED)).select_by_index(1)
    else:
        page.run(f"jQuery('#{SAVED}').prop('selectedIndex', 1).trigger('change')")
    assert page.browser.find_element(By.ID, "invalid").text == ""
    page.shows("on Puma", Memory="32G")
    assert until(lambda: page.field("node_type").tag_name == "select")
    assert page.launch() == native
