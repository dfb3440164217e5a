# SPDX-License-Identifier: GPL-2.0-or-later
"""The site script in Chromium, on a page with OnDemand's markup and a strict CSP.

One file, so that one browser serves all of these tests.
"""

import json
import shutil
import time
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

from cluster import RESPLAN, SHIPPED_POLICY, Cluster, run_jobs
from portal import PATIENCE_SECONDS, SOURCE, Server, environment, start_browser

RELEASES = ["3.1", "4.0", "4.2"]
READ_PREVIEW = """
const all = (selector) => [...document.querySelectorAll(`#resplan-preview ${selector}`)];
return {
  text: all("").map((region) => region.innerText).join(""),
  figures: Object.fromEntries(all("dt").map((dt) => [dt.textContent, dt.nextSibling.textContent])),
  buttons: all("button").map((button) => button.textContent),
};
"""
# Holds back each reply until the test lets it through, even that of a request that was aborted.
HOLD_REPLIES = """
const fetchNow = window.fetch;
window.held = [];
window.fetch = (url) => new Promise((resolve) => fetchNow(url).then((reply) => reply.json()).then(
  (answer) => window.held.push({ url, release: () => resolve({ ok: true, json: () => answer }) })));
"""
# An app that was not written for resplan: other names, other widgets and one cluster.
OTHER_FORM = {
    "cluster": "ocelote",
    "form": ["secret", "n", "gb", "gpu", "kind", "resplan"],
    "attributes": {
        "secret": {"value": "hunter2"},
        "n": {"widget": "number_field", "value": 1, "max": 8},
        "gb": {"widget": "select", "options": [[size, size] for size in ("2", "6", "12")]},
        "gpu": {"widget": "check_box"},
        "kind": {"widget": "radio_button", "value": "standard",
                 "options": [["Standard", "standard"], ["Large", "high_memory"], ["Any", ""]]},
        "resplan": {"widget": "hidden_field", "data": {
            "fixed_cluster": "ocelote", "field_cores": "n", "field_mem_per_core": "gb",
            "field_gpus": "gpu", "field_node_type": "kind", "field_hours": "absent"}}}}


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return value


class Page:
    def __init__(self, browser, server, folder):
        self.browser, self.server = browser, server
        self.app, self.command, self.policy = (
            folder / name for name in ("app", "command", "policy.yaml"))
        self.run = browser.execute_script

    def open(self, release="4.2", form=None, keys=""):
        shutil.copytree(SOURCE / "example", self.app, dirs_exist_ok=True)
        if form:
            (self.app / "form.yml.erb").write_text(yaml.safe_dump(form))
        self.policy.write_text(f"{SHIPPED_POLICY.read_text()}{keys}\n")
        self.command.unlink(missing_ok=True)
        self.command.symlink_to(RESPLAN)
        self.browser.get(f"{self.server.url}/?release={release}")

    def field(self, name, more=""):
        return self.browser.find_element(
            By.CSS_SELECTOR, f"[name='batch_connect_session_context[{name}]']{more}")

    def type(self, **values):
        for name, value in values.items():
            field = self.field(name)
            if field.tag_name == "select":
                Select(field).select_by_value(value)
            else:
                field.send_keys(Keys.CONTROL, "a", Keys.NULL, value or Keys.DELETE)

    def shows(self, words="", **figures):
        """Waits for the preview to have those words and figures, and returns it."""
        def matches():
            return words in preview["text"] and figures.items() <= preview["figures"].items()

        preview = {}
        until(lambda: preview.update(self.run(READ_PREVIEW)) or matches())
        assert matches(), preview
        return preview

    def click(self, selector):
        self.browser.find_element(By.CSS_SELECTOR, selector).click()

    def launch(self):
        """The text of the error, or the arguments for sbatch."""
        self.click("input[name=commit]")
        result, = until(lambda: self.browser.find_elements(By.CSS_SELECTOR, "#error, #native"))
        return json.loads(result.text) if result.get_attribute("id") == "native" else result.text


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "resplan").symlink_to(SOURCE / "resplan")
    env = environment(RESPLAN_TRIAL_APP=folder / "app", RESPLAN_COMMAND=folder / "command",
                      RESPLAN_POLICY=folder / "policy.yaml")
    with Server(folder, env) as server, start_browser(folder / "profile") as browser:
        yield Page(browser, server, folder)


@pytest.mark.parametrize("release", RELEASES)
def test_the_preview_follows_typing_and_one_click_takes_its_advice(page, release):
    page.browser.get_log("browser")
    page.open(release)
    page.shows("on Puma", CPUs="1", Memory="5G")
    page.type(cores="2", mem_per_core="10", hours="4")
    preview = page.shows("expect a longer wait", **{"Memory": "64G", "CPU-hours": "8"})
    assert preview["figures"]["Node type"] == "high-memory"
    assert preview["buttons"] == ["Use 4 cores, 5G per core"]
    page.click("#resplan-preview[aria-live=polite] button")
    assert page.shows(**{"Node type": "standard", "CPUs": "4", "Memory": "20G"})["buttons"] == []
    assert page.field("mem_per_core").get_property("value") == "5"
    assert page.browser.get_log("browser") == [], "an error, or a breach of the CSP"


def test_the_job_gets_what_the_preview_showed(page):
    forms = [({"cores": "3", "mem_per_core": "2.5"}, "15G"),
             ({"cores": "2", "mem_per_core": "100"}, "224G"),
             ({"mem_per_core": "16", "gpus": "2", "queue": "windfall"}, "20G"),
             ({"cores": "2", "node_type": "high_memory"}, "64G")]
    shown, natives = [], []
    for values, memory in forms:
        page.open()
        page.type(**values)
        figures = page.shows("free" if "queue" in values else "", Memory=memory)["figures"]
        shown.append((figures["Node type"].lower().replace("-", "_"), int(figures["CPUs"]),
                      figures["Memory"], int(figures.get("GPUs", 0)), 1))
        natives.append(page.launch())
        assert f"Memory: {memory}" in page.browser.find_element(By.ID, "card").text
    with Cluster(name="puma", nodes={"standard": 1, "high_memory": 1, "gpu": 1}) as puma:
        grants = run_jobs(puma, natives)
    assert [(grant.node_type, grant.cpus, f"{grant.memory_mib / 1024:g}G", grant.gpus, grant.tasks)
            for grant in grants] == shown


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


def test_text_that_is_no_number_does_not_pass_for_a_blank(page):
    page.open()
    page.type(mem_per_core="1e")
    page.shows("Memory per core: '?' is not a size")


def test_markup_stays_text(page):
    markup = "--x\"'><img src=x onerror=alert(1)>"
    page.open()
    page.type(account=markup)
    page.shows(f"Account: '{markup}' is not a name")
    assert page.run("return document.images.length") == 0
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
    for count, cores in enumerate("23", 1):
        page.type(cores=cores)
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
    assert page.shows("Preview unavailable")["figures"] == {}
    assert "--cpus-per-task=2" in page.launch()
    page.shows("Preview unavailable")
    page.command.symlink_to(RESPLAN)
    page.type(cores="3")
    page.shows(CPUs="3")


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


def test_a_form_without_the_marker_is_left_alone(page):
    page.browser.get_log("browser")
    page.open(form={**OTHER_FORM, "form": ["n"]})
    assert page.run(READ_PREVIEW)["text"] == "" and page.browser.get_log("browser") == []
