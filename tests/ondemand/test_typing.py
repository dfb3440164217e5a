# SPDX-License-Identifier: GPL-2.0-or-later
"""What a user types is read as it was meant, or refused at its field."""

import json

import pytest
from selenium.webdriver.common.by import By

from apps import DYNAMIC_FORM


def test_sizes_and_times_are_read_as_typed_and_shown_as_read(page):
    page.open()
    for hours, memory, readings, options in [
            ("1:30", "500M", ["1 hour 30 minutes", "500 MB"], ["--mem=500M", "--time=1:30:00"]),
            ("2d", "1,5", ["2 days", "1.5 GB"], ["--mem=1536M", "--time=2-00:00:00"])]:
        page.type(hours=hours, memory=memory)
        page.shows(f"raised from {options[0][6:]}")
        assert [each.text for each in page.browser.find_elements(
            By.CLASS_NAME, "resplan-reading")] == [f"Read as {each}" for each in readings]
        assert json.loads(page.post()["native"])[-2:] == options


def test_a_bad_value_stops_launch_at_its_field_in_the_forms_own_words(page):
    page.open()
    page.type(memory="lots")
    page.shows("Total memory: 'lots' is not a size")
    assert page.complaint("memory").startswith("Total memory: 'lots'")
    page.type(memory="50 GB", cores="70000")
    page.shows("Cores: '70000' is too much. A node of Puma has up to 94 cores.")
    page.type(cores="1")
    assert page.complaint("memory") == page.complaint("cores") == ""
    page.shows(CPUs="10", Memory="50G")


def test_a_sites_number_field_drops_no_key_and_keeps_its_own_rules(page):
    page.open(form=DYNAMIC_FORM)
    for name, label, text in [("gb", "RAM", "1,5"), ("gb", "RAM", "500M"), ("gb", "RAM", "1e"),
                              ("bc_num_hours", "Hours", "1:30")]:
        page.type(**{name: text})
        assert page.shows(f"{label}: '{text}' is not a plain number")["figures"] == {}
        assert page.complaint(name)
        page.type(**{name: "2"})
    page.type(kind="gpu", ngpu="5")
    assert "4" in page.shows("Ngpu: ")["text"] and page.complaint("ngpu")
    page.type(ngpu="4", gb="7.5")
    page.shows(GPUs="4", CPUs="2")
    assert "--mem=7680M" in page.launch()


@pytest.mark.parametrize("blank", ["", " "])
def test_a_blank_required_field_gets_no_figures(page, blank):
    page.open()
    page.shows(CPUs="1")
    page.type(cores=blank)
    assert page.shows("Cores: ")["figures"] == {} and page.complaint("cores")


def test_what_an_apps_own_script_refuses_stays_refused(page):
    page.open()
    page.shows(CPUs="1")
    page.run("arguments[0].setCustomValidity('Ask your PI first.')", page.field("gpus"))
    page.shows("GPUs: Ask your PI first.")
    page.type(cores="2")
    assert page.complaint("gpus") == "Ask your PI first."
    page.run("arguments[0].setCustomValidity('')", page.field("gpus"))
    page.shows(CPUs="2")


def test_pasted_spaces_reach_neither_resplan_nor_ondemands_own_options(page):
    page.open(form=DYNAMIC_FORM)
    page.set(n="\u200b2\u00a0", bc_num_hours="\u202f3\u2060")
    page.shows(**{"CPUs": "2", "CPU-hours": "free"})
    assert [word for word in page.launch() if "time" in word] == ["--time=3:00:00"] * 2


def test_every_bad_field_is_named_whoever_finds_it(page):
    page.open()
    page.set(hours="soon", cores="", memory="lots")
    text = page.shows("'lots'")["text"]
    assert all(f"{label}: " in text for label in ("Run time", "Cores", "Total memory"))
    assert all(page.complaint(name) for name in ("hours", "cores", "memory"))


def test_counts_bring_up_the_number_pad_and_sizes_keep_their_letters(page):
    page.open()
    assert [page.field(name).get_property("inputMode") for name in (
        "cores", "gpus", "memory", "hours")] == ["numeric", "numeric", "", ""]
