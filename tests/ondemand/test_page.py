# SPDX-License-Identifier: GPL-2.0-or-later
"""The site script in Chromium, on a page with OnDemand's markup and a strict CSP.

One file, so that one browser serves all of these tests.
"""

import copy
import json
import os
import random
import re
import shutil
import subprocess
import time
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.expected_conditions import staleness_of
from selenium.webdriver.support.ui import Select

from cluster import RESPLAN, ROOT, SHIPPED_POLICY, Cluster, run_jobs
from portal import PATIENCE_SECONDS, SOURCE, Server, environment, start_browser

RELEASES = ["3.1", "4.0", "4.2"]
READ_PREVIEW = """
const all = (selector) => [...document.querySelectorAll(`#resplan-preview ${selector}`)];
return {
  text: all("").map((region) => region.innerText).join(""),
  figures: Object.fromEntries(all("dt").map((dt) => [dt.textContent, dt.nextSibling.textContent])),
  busy: all("").some((region) => region.getAttribute("aria-busy") === "true"),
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
            "field_gpus": "gpu", "field_node_type": "kind"}}}}
# One with dynamic widgets. Each cluster has its own option for the queue windfall.
DYNAMIC_FORM = {
    "cluster": ["puma", "ocelote"],
    "form": ["kind", "n", "gb", "ngpu", "bc_num_hours", "auto_queues", "resplan"],
    "attributes": {
        "kind": {"widget": "select", "options": [
            ["Any", "any", {"data-hide-ngpu": "true"}],
            ["Standard", "standard", {"data-hide-ngpu": "true"}],
            ["Huge", "hugemem", {"data-hide-ngpu": "true", "data-hide-gb": "true"}],
            ["GPU", "gpu"]]},
        "n": {"widget": "number_field", "label": "Number of CPUs", "value": 1, "required": True},
        "gb": {"widget": "number_field", "label": "RAM", "step": "any"},
        "ngpu": {"widget": "number_field", "value": 1, "min": 0, "max": 4, "required": True},
        "bc_num_hours": {"widget": "number_field", "label": "Hours", "value": 1},
        "auto_queues": {"widget": "select", "options": [
            [queue, queue, {f"data-option-for-cluster-{other}": "false"}]
            for other in ("puma", "ocelote") for queue in ("windfall", "himem_windfall")]},
        "resplan": {"widget": "hidden_field", "data": {
            "field_cluster": "cluster", "field_node_type": "kind", "field_cores": "n",
            "field_memory": "gb", "field_gpus": "ngpu", "field_hours": "bc_num_hours",
            "field_queue": "auto_queues"}}}}
SETTINGS = "aliases: {node_type: {hugemem: high_memory}}\n"
# Sets fields as a user's choice does, and then posts the form as Launch does.
SET_FIELDS = """
for (const [id, value] of arguments[0]) {
  const control = document.getElementById(`batch_connect_session_context_${id}`);
  if (control.options) {
    control.selectedIndex = [...control.options].findIndex((o) => o.value === value && !o.disabled);
  } else control.value = value;
  for (const name of ["change", "input"]) control.dispatchEvent(new Event(name, { bubbles: true }));
}
"""
POST_FORM = """
const form = document.querySelector("input[name=commit]").form;
return fetch("", { method: "POST", body: new URLSearchParams(new FormData(form)) })
  .then((reply) => reply.text()).then((html) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    const text = (selector) => page.querySelector(selector)?.textContent;
    const figures = [...page.querySelectorAll("#card li")].map((li) => li.textContent.split(": "));
    return { error: text("#error"), native: text("#native"), figures: Object.fromEntries(figures) };
  });
"""


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return value


class Page:
    def __init__(self, browser, server, folder):
        self.browser, self.server = browser, server
        self.app, self.command, self.policy, self.settings, self.clusters = (
            folder / name for name in ("app", "command", "policy.yaml", "settings.yml", "clusters"))
        self.run = browser.execute_script

    def open(self, release="4.2", form=None, keys="", settings=SETTINGS, policy=SHIPPED_POLICY,
             command=RESPLAN, **data):
        """`data` is added to the form's marker, after submit.yml.erb has been made from that."""
        shutil.copytree(SOURCE / "example", self.app, dirs_exist_ok=True)
        if form:
            self.write_app(copy.deepcopy(form), data)
        self.policy.write_text(f"{policy.read_text()}{keys}\n")
        self.settings.write_text(settings)
        self.command.unlink(missing_ok=True)
        self.command.symlink_to(command)
        self.browser.get(f"{self.server.url}/?release={release}")

    def write_app(self, form, data):
        marker = form["attributes"]["resplan"]["data"]
        fields = "".join(f"{key[6:]}: {value if key.startswith('field') else repr(value)}, "
                         for key, value in marker.items())
        (self.app / "submit.yml.erb").write_text(
            '<% require ENV["RESPLAN_ADAPTER"] -%>\nscript:\n'
            f"  native: <%= Resplan.launch(staged_root, {fields}resplan: resplan).to_json %>")
        marker.update(data)
        (self.app / "form.yml.erb").write_text(yaml.safe_dump(form))

    def field(self, name, more=""):
        return self.browser.find_element(
            By.CSS_SELECTOR, f"h3 ~ form [name='batch_connect_session_context[{name}]']{more}")

    def type(self, **values):
        for name, value in values.items():
            field = self.field(name)
            self.run("arguments[0].scrollIntoView({behavior: 'instant'})", field)
            if field.tag_name == "select":
                Select(field).select_by_value(value)
            else:
                field.send_keys(Keys.CONTROL, "a", Keys.NULL, value or Keys.DELETE)

    def shows(self, words="", **figures):
        """Waits for the preview to have those words and figures, and returns it."""
        def matches():
            return (words in preview["text"] and figures.items() <= preview["figures"].items()
                    and not preview["busy"])

        preview = {}
        until(lambda: preview.update(self.run(READ_PREVIEW)) or matches())
        assert matches(), preview
        return preview

    def click(self, selector):
        element = self.browser.find_element(By.CSS_SELECTOR, selector)
        self.run("arguments[0].scrollIntoView({behavior: 'instant'})", element)
        element.click()

    def complaint(self, name):
        """What the browser says at the field, instead of launching."""
        return self.field(name).get_property("validationMessage")

    def launch(self):
        """The text of the error, or the arguments for sbatch."""
        self.click("input[name=commit]")
        return self.result()

    def result(self):
        result, = until(lambda: self.browser.find_elements(By.CSS_SELECTOR, "#error, #native"))
        return json.loads(result.text) if result.get_attribute("id") == "native" else result.text


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "clusters").mkdir()
    env = environment(RESPLAN_TRIAL_APP=folder / "app", RESPLAN_COMMAND=folder / "command",
                      RESPLAN_POLICY=folder / "policy.yaml", OOD_CLUSTERS=folder / "clusters",
                      RESPLAN_SETTINGS=folder / "settings.yml")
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


@pytest.fixture(scope="module")
def puma():
    with Cluster(name="puma", nodes={"standard": 1, "high_memory": 1, "gpu": 1}) as cluster:
        yield cluster


def test_the_job_gets_what_the_preview_showed(page, puma):
    forms = [({"cores": "3", "mem_per_core": "2.5"}, "15G"),
             ({"cores": "2", "mem_per_core": "100"}, "224G"),
             ({"mem_per_core": "16", "gpus": "2", "queue": "windfall"}, "20G"),
             ({"cores": "2", "node_type": "high_memory"}, "64G"),
             ({"memory": "50 GB", "hours": "30m"}, "50G"),
             ({"cores": "2", "mem_per_core": "10", "node_type": "standard"}, "20G")]
    shown, natives = [], []
    for values, memory in forms:
        page.open()
        page.shows(CPUs="1")
        page.type(**values)
        figures = page.shows("free" if "queue" in values else "", Memory=memory)["figures"]
        shown.append((figures["Node type"].lower().replace("-", "_"), int(figures["CPUs"]),
                      figures["Memory"], int(figures.get("GPUs", 0)), 1))
        natives.append(page.launch())
        assert f"Memory: {memory}" in page.browser.find_element(By.ID, "card").text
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


def test_live_facts_come_at_launch_where_the_site_wants_them_and_never_while_typing(page, puma):
    def requests():
        """The controller's counts by kind, but for this question's own and its daemons'."""
        counts = re.findall(r"(REQUEST_\w+) .*? count:(\d+)", puma.output(["sdiag"]))
        return [pair for pair in counts if not re.search("STATS|COMPLETE|PING", pair[0])]

    puma.output("scontrol update PartitionName=high_priority MaxTime=120")
    job = {"conf": puma.env["SLURM_CONF"]}
    (page.clusters / "elgato.yml").write_text(json.dumps({"v2": {"job": job}}))
    try:
        results = []
        for settings in ("live: false", "live: true"):
            before = requests()
            page.open(settings=settings)
            page.shows(CPUs="1")
            page.type(cluster="elgato", queue="high_priority", hours="3")
            page.shows("on Puma", **{"CPU-hours": "3"})
            assert requests() == before
            results.append((page.launch(), requests() == before))
    finally:
        (page.clusters / "elgato.yml").unlink()
    (native, quiet), (error, still_quiet) = results
    assert "--time=3:00:00" in native and quiet and not still_quiet
    assert "MaxTime" in error and "--time" not in error


def test_sizes_and_times_are_read_as_typed_and_shown_as_read(page):
    page.open()
    for hours, memory, readings, options in [
            ("1:30", "500M", ["1 hour 30 minutes", "500 MB"], ["--mem=500M", "--time=1:30:00"]),
            ("2d", "1,5", ["2 days", "1.5 GB"], ["--mem=1536M", "--time=2-00:00:00"])]:
        page.type(hours=hours, memory=memory)
        page.shows(f"raised from {options[0][6:]}")
        assert [each.text for each in page.browser.find_elements(
            By.CLASS_NAME, "resplan-reading")] == [f"Read as {each}" for each in readings]
        assert json.loads(page.run(POST_FORM)["native"])[-2:] == options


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
    assert "4" in page.shows("ngpu: ")["text"] and page.complaint("ngpu")
    page.type(ngpu="4", gb="7.5")
    page.shows(GPUs="4", CPUs="2")
    assert "--mem=7680M" in page.launch()


def test_a_blank_required_field_gets_no_figures(page):
    page.open()
    page.shows(CPUs="1")
    page.type(cores="")
    assert page.shows("Cores: ")["figures"] == {}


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


def test_a_gpu_type_without_gpus_is_warned_of(page):
    page.open()
    page.shows(CPUs="1")
    page.type(node_type="gpu")
    page.shows("asks for no GPU, so it gets none")


def test_advice_takes_this_clusters_option_and_a_second_enter_launches_nothing(page):
    page.open(form=DYNAMIC_FORM)
    page.run(SET_FIELDS, [["auto_queues", "himem_windfall"], ["gb", "20"]])
    page.shows("Use the queue windfall")
    page.run("addEventListener('submit', (e) => { window.launched = true; e.preventDefault(); })")
    page.browser.find_element(By.CSS_SELECTOR, "#resplan-preview button").send_keys(Keys.ENTER)
    page.shows(**{"Node type": "standard", "CPU-hours": "free"})
    assert page.field("auto_queues").get_property("selectedIndex") == 2
    assert page.browser.switch_to.active_element.get_attribute("id") == "resplan-preview"
    ActionChains(page.browser).send_keys(Keys.ENTER).perform()
    assert page.run("return window.launched") is None


def test_an_alias_is_read_and_advice_is_given_in_it(page):
    page.open(form=DYNAMIC_FORM, settings="aliases: {node_type: {hugemem: high_memory, any: "
                                          "standard}}")
    page.type(kind="hugemem")
    page.shows(**{"Node type": "high-memory"})
    form = copy.deepcopy(OTHER_FORM)
    form["attributes"]["kind"].update(value="big", options=[["S", "small"], ["B", "big"]])
    page.open(form=form, settings="aliases: {node_type: {big: high_memory, small: standard}}")
    page.type(n="4", gb="12")
    page.shows("8 cores, 6G per core")
    page.click("#resplan-preview button")
    page.shows(**{"Node type": "standard", "CPUs": "8"})


@pytest.mark.parametrize("data, words", [
    ({"field_cores": "m"}, "field_cores names 'm', which is not on the page"),
    ({"feild_qos": "n"}, "feild_qos is not a key"),
    ({"field_core": "n"}, "'core' is not a field. Did you mean cores?"),
    ({"choices": "qeue"}, "there is no field_qeue"),
    ({"field_queue": "kind"}, "Map it with field_queue: auto_queues")])
def test_a_mistake_in_the_marker_is_shown_to_the_author(page, data, words):
    page.open(form=DYNAMIC_FORM, **data)
    assert "For the app's author" in page.shows(words)["text"]


def test_launch_tells_the_author_of_two_mappings_that_differ(page):
    page.open(form=DYNAMIC_FORM, field_cores="bc_num_hours")
    page.type(bc_num_hours="3")
    page.shows(CPUs="3")
    assert "give resplan different fields" in page.launch()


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


@pytest.mark.parametrize("width, height, release", [(1280, 800, "4.2"), (375, 667, "3.1")])
def test_the_result_stays_in_view_and_covers_no_field_in_use(page, width, height, release):
    def box(selector):
        return page.run("return document.querySelector(arguments[0]).getBoundingClientRect()",
                        selector)

    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500})
    try:
        page.open(release)
        page.type(cores="2", mem_per_core="10")
        page.shows("Use 4 cores")
        for name in ("hours", "mem_per_core", "account"):
            page.run("scrollTo({top: 0, behavior: 'instant'}); arguments[0].focus()",
                     page.field(name))
            assert until(lambda: 0 <= box(":focus")["top"] and
                         box(":focus")["bottom"] <= box("#resplan-preview")["top"]), name
            button = box("#resplan-preview button")
            assert button["bottom"] <= height and button["height"] >= 44, name
        assert page.run("return document.documentElement.scrollWidth") <= width
    finally:
        page.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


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
            page.run(SET_FIELDS, [[name, draw.choice(choices[name])]
                                  for name in draw.sample(sorted(choices), 4)])
            seen = page.run("return Object.fromEntries([...document.querySelectorAll('[name]')]"
                            ".filter((c) => c.offsetParent).map((c) => [c.name, c.value]))")
            words = [f"{key[6:]}={seen.get(f'batch_connect_session_context[{name}]', '')}"
                     .replace("hugemem", "high_memory")
                     for key, name in DYNAMIC_FORM["attributes"]["resplan"]["data"].items()]
            answer = json.loads(subprocess.run([RESPLAN, "form", *words], env=environment(),
                                               capture_output=True).stdout)
            figures = {each["label"]: each["value"] for each in answer["display"]["figures"]}
            preview = page.shows(answer["display"]["title"], **figures)
            launch = page.run(POST_FORM)
            assert preview["figures"] == launch["figures"] == figures, (seed, words, launch)
            launched.append(answer["status"] == "planned")
            if launched[-1]:
                assert json.loads(launch["native"])[-len(answer["native"]):] == answer["native"]
            else:
                assert answer["display"]["messages"][0]["text"] in launch["error"]
    assert launched.count(True) > 12 and False in launched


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
        page.run(SET_FIELDS, [["cores", cores]])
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
    assert "without a preview" in page.browser.find_element(By.ID, "card").text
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
