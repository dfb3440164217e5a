# SPDX-License-Identifier: GPL-2.0-or-later
"""A form whose widgets hide fields and disable options launches what its preview showed."""

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from apps import DYNAMIC_FORM
from page import RELEASES


@pytest.mark.parametrize("release", RELEASES)
def test_a_hidden_field_counts_for_neither_preview_nor_launch(page, release):
    page.open(release, DYNAMIC_FORM)
    page.type(kind="gpu", ngpu="2")
    page.shows(GPUs="2")
    page.type(kind="any")
    assert "GPUs" not in page.shows(**{"Node type": "standard"})["figures"]
    native = page.launch()
    assert not any("gpu" in word for word in native)
    assert page.run("return document.querySelectorAll('#resplan-preview').length") == 1
    assert page.run("return document.querySelector('#session #resplan-preview')") is None
    page.run("document.querySelector('#native').remove()")  # Only the next page has a result.
    page.click("#relaunch")
    assert page.result() == native


def test_a_hidden_field_stops_no_launch_and_counts_if_the_app_says_so(page):
    page.open(form=DYNAMIC_FORM)
    page.type(kind="gpu", ngpu="")
    page.type(kind="any")
    page.shows(CPUs="1")
    assert "--cpus-per-task=1" in page.launch()
    page.open(form=DYNAMIC_FORM, keep_hidden="gpus")
    page.shows(GPUs="1")
    assert "--gres=gpu:1" in page.launch()


def test_advice_takes_this_clusters_option_and_a_second_enter_launches_nothing(page):
    page.open(form=DYNAMIC_FORM)
    page.set(auto_queues="himem_windfall", gb="20")
    page.shows("Use the queue windfall")
    page.run("addEventListener('submit', (e) => { window.launched = true; e.preventDefault(); })")
    page.browser.find_element(By.CSS_SELECTOR, "#resplan-preview button").send_keys(Keys.ENTER)
    page.shows(**{"Node type": "standard", "CPU-hours": "free"})
    assert page.field("auto_queues").get_property("selectedIndex") == 2
    assert page.browser.switch_to.active_element.get_attribute("id") == "resplan-preview"
    ActionChains(page.browser).send_keys(Keys.ENTER).perform()
    assert page.run("return window.launched") is None
