# SPDX-License-Identifier: GPL-2.0-or-later
"""The example app in Chromium: what the preview shows, where, and when."""

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

from cluster import RESPLAN, ROOT
from page import HOLD_REPLIES, READ_PREVIEW, RELEASES, SET_FIELDS, until


@pytest.mark.parametrize("release", RELEASES)
def test_the_preview_follows_typing_and_one_click_takes_its_advice(page, release):
    page.browser.get_log("browser")
    page.open(release)
    page.shows("on Puma", CPUs="1", Memory="5G")
    page.type(cores="2", mem_per_core="10", hours="4")
    preview = page.shows("expect a longer wait", **{"Memory": "64G", "CPU-hours": "8"})
    assert preview["figures"]["Node type"] == "high_memory"
    assert preview["buttons"] == ["Use 4 cores, 5G per core"]
    page.click("#resplan-preview[aria-live=polite] button")
    assert page.shows(**{"Node type": "standard", "CPUs": "4", "Memory": "20G"})["buttons"] == []
    assert page.field("mem_per_core").get_property("value") == "5"
    assert page.browser.get_log("browser") == [], "an error, or a breach of the CSP"


def test_a_refusal_marks_its_field_and_comes_back_at_launch(page):
    page.open()
    page.type(cluster="elgato", cores="17")
    assert page.shows("Use 16 cores or less")["figures"] == {}
    assert page.field("cores").get_attribute("aria-invalid") == "true"
    assert "Use 16 cores or less" in page.launch()
    page.shows("Use 16 cores or less")
    page.type(cores="16")
    page.shows(CPUs="16", Memory="64G")
    assert "is-invalid" not in page.field("cores").get_attribute("class")


def test_a_gpu_type_without_gpus_is_warned_of(page):
    page.open()
    page.shows(CPUs="1")
    page.type(node_type="gpu")
    page.shows("asks for no GPU, so it gets none")


def test_standard_nodes_are_what_the_job_gets_or_the_field_says_why_not(page):
    page.open()
    page.type(cores="2", mem_per_core="10")
    page.shows(**{"Node type": "high_memory"})
    page.type(node_type="standard")
    page.shows(**{"Node type": "standard", "CPUs": "4", "Memory": "20G"})
    page.type(gpus="1")
    page.shows("Node type: standard nodes have no GPUs")
    assert page.complaint("node_type")


def test_the_lists_are_the_clusters_and_come_once_resplan_is_back(page):
    def options(name):
        return [option.get_property("value") for option in Select(page.field(name)).options]

    page.open(command="/nonexistent")
    page.type(queue="windfall")
    page.shows("Preview unavailable")
    page.command.unlink()
    page.command.symlink_to(RESPLAN)
    page.type(cluster="elgato")
    page.shows("on El Gato", **{"CPU-hours": "free"})
    assert options("node_type") == ["", "standard"]
    assert options("queue") == ["", "standard", "windfall", "high_priority"]
    assert "--partition=windfall" in page.launch()


def test_the_example_works_where_partitions_list_types(page, tmp_path):
    policy = tmp_path / "policy.yaml"
    policy.write_text((ROOT / "etc/examples/partitions.yaml").read_text().replace("campus", "puma"))
    page.open(policy=policy)
    page.shows(CPUs="1")
    page.type(node_type="fat", memory="64")
    page.shows(CPUs="2", Memory="64G")
    assert "--partition=bigmem" in page.launch()


@pytest.mark.parametrize("width, height, release", [
    (1280, 800, "4.2"), (375, 667, "3.1"), (375, 340, "4.0")])
def test_the_result_stays_in_view_and_covers_no_field_in_use(page, width, height, release):
    page.resize(width, height)
    page.open(release)
    page.type(cores="2", mem_per_core="10")
    page.shows("Use 4 cores")
    for name in ("hours", "mem_per_core", "account"):
        page.run("scrollTo({top: 0, behavior: 'instant'}); arguments[0].focus()", page.field(name))
        assert until(lambda: 0 <= page.box(":focus")["top"] and
                     page.box(":focus")["bottom"] <= page.box("#resplan-preview")["top"]), name
        button = page.box("#resplan-preview button")
        assert button["bottom"] <= page.box("#resplan-preview")["bottom"] <= height + 1, name
        assert button["height"] >= 44
    assert page.run("return document.documentElement.scrollWidth") <= width


def test_markup_stays_text(page):
    markup = "--x\"'><img src=x onerror=alert(1)>"
    page.open()
    page.type(account=markup)
    page.shows(f"Group: '{markup}' is not a name")
    assert page.run("return document.images.length") == 0
    page.run("arguments[0].form.noValidate = true", page.field("account"))
    assert markup in page.launch() and page.run("return document.images.length") == 0


@pytest.mark.parametrize("keys, words", [
    ("mode: warn", "If it were enforced, the job would get 1 CPU and 5G"),
    ("exempt: {accounts: staff}", "exempts the account staff")])
def test_nothing_is_promised_to_a_job_that_is_left_alone(page, keys, words):
    page.open(keys=keys)
    page.type(account="staff")
    preview = page.shows(words)
    assert preview["text"].startswith("Slurm decides") and preview["figures"] == {}


def test_values_that_change_without_an_event_are_noticed(page):
    page.open()
    page.shows(CPUs="1")
    page.run("arguments[0].value = 3", page.field("cores"))
    page.shows(CPUs="3")
    page.run("jQuery(arguments[0]).val('ocelote').trigger('change')", page.field("cluster"))
    page.shows("on Ocelote", Memory="18G")


def test_a_late_reply_is_dropped_and_old_figures_do_not_stay(page):
    page.open()
    page.shows(CPUs="1")
    page.run(HOLD_REPLIES)
    assert page.run(f"{SET_FIELDS}{READ_PREVIEW}", [["cores", "2"]])["busy"]
    for count, cores in enumerate("23", 1):
        page.set(cores=cores)
        assert until(lambda: page.run("return held.length") == count)
    assert page.shows("Working out")["figures"] == {}
    page.run("held[1].release()")
    page.shows(CPUs="3")
    page.run("held[0].release(); return new Promise((resolve) => setTimeout(resolve))")
    assert page.run(READ_PREVIEW)["figures"]["CPUs"] == "3"


def test_without_resplan_the_preview_is_unavailable_and_launch_works(page):
    page.open()
    page.shows(CPUs="1")
    page.command.unlink()
    page.type(cores="2")
    assert page.shows("may leave out some of your choices")["figures"] == {}
    assert "--cpus-per-task=2" in page.launch()
    assert "without a preview" in page.card()
    page.shows("Preview unavailable")
    page.command.symlink_to(RESPLAN)
    page.type(cores="3")
    page.shows(CPUs="3")


def test_without_the_scripts_modules_the_form_says_so_and_launches(page):
    page.browser.execute_cdp_cmd("Network.enable", {})
    page.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*/public/resplan/*"]})
    try:
        page.open()
        page.shows("Preview unavailable")
        page.type(cores="2")
        assert "--cpus-per-task=2" in page.launch()
    finally:
        page.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})


def test_saved_settings_show_the_marker_as_the_jobs_options(page):
    page.open()
    page.type(cores="2")
    page.shows(CPUs="2")
    native = page.launch()
    rows = page.browser.find_elements(By.CSS_SELECTOR, "#saved div")
    assert rows[-1].get_property("textContent") == f"Slurm options: puma: {' '.join(native)}"
