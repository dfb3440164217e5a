# SPDX-License-Identifier: GPL-2.0-or-later
"""A form whose widgets hide fields and disable options launches what its preview showed."""

import json
import os
import random
import subprocess

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.expected_conditions import staleness_of

from apps import DYNAMIC_FORM
from cluster import RESPLAN
from page import RELEASES, until
from portal import environment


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
    relaunch = page.browser.find_element(By.ID, "relaunch")
    relaunch.click()
    assert until(lambda: staleness_of(relaunch)(None)) and page.result() == native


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


def test_preview_and_launch_agree_in_random_states(page):
    """Both must be what resplan says of the fields that the user can see."""
    seed = int(os.environ.get("SEED") or 16)
    draw = random.Random(seed)
    choices = {"cluster": ["puma", "ocelote"], "kind": ["any", "standard", "hugemem", "gpu", "gpu"],
               "n": ["1", "3", "20", "40"], "gb": ["", "2.5", "50", "300", "900"],
               "ngpu": ["0", "1", "3"], "bc_num_hours": ["", "1", "12"],
               "auto_queues": ["windfall", "himem_windfall"]}
    launched = []
    for release in RELEASES:
        page.open(release, DYNAMIC_FORM)
        for _ in range(12):
            page.set(**{name: draw.choice(choices[name])
                        for name in draw.sample(sorted(choices), 4)})
            seen = page.run("return Object.fromEntries([...document.querySelectorAll('[name]')]"
                            ".filter((c) => c.offsetParent).map((c) => [c.name, c.value]))")
            words = [f"{key[6:]}={seen.get(f'batch_connect_session_context[{name}]', '')}"
                     .replace("hugemem", "high_memory")
                     for key, name in DYNAMIC_FORM["attributes"]["resplan"]["data"].items()]
            answer = json.loads(subprocess.run([RESPLAN, "form", *words], env=environment(),
                                               capture_output=True).stdout)
            figures = {each["label"]: each["value"] for each in answer["display"]["figures"]}
            preview = page.shows(answer["display"]["title"], **figures)
            launch = page.post()
            assert preview["figures"] == launch["figures"] == figures, (seed, words, launch)
            launched.append(answer["status"] == "planned")
            if launched[-1]:
                assert json.loads(launch["native"])[-len(answer["native"]):] == answer["native"]
            else:
                assert answer["display"]["messages"][0]["text"] in launch["error"]
    assert launched.count(True) > 12 and False in launched
