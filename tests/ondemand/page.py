# SPDX-License-Identifier: GPL-2.0-or-later
"""Drives the trial page, which has OnDemand's markup and a strict CSP, as a user would."""

import copy
import json
import shutil
import time

import yaml
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

from cluster import RESPLAN, SHIPPED_POLICY
from portal import PATIENCE_SECONDS, SOURCE

RELEASES = ["3.1", "4.0", "4.2"]
SETTINGS = "aliases: {node_type: {hugemem: high_memory}}\n"
READ_PREVIEW = """
const all = (selector) => [...document.querySelectorAll(`#resplan-preview ${selector}`)];
return {
  text: all("").map((region) => region.innerText).join(""),
  figures: Object.fromEntries(all("dt").map((dt) => [dt.textContent, dt.nextSibling.textContent])),
  busy: all("").some((region) => region.getAttribute("aria-busy") === "true"),
  buttons: all("button").map((button) => button.textContent),
};
"""
SET_FIELDS = """
for (const [id, value] of arguments[0]) {
  const control = document.getElementById(`batch_connect_session_context_${id}`);
  if (control.options) {
    control.selectedIndex = [...control.options].findIndex((o) => o.value === value && !o.disabled);
  } else control.value = value;
  for (const name of ["change", "input"]) control.dispatchEvent(new Event(name, { bubbles: true }));
}
"""
# Holds back each reply until the test lets it through, even that of a request that was aborted.
HOLD_REPLIES = """
const fetchNow = window.fetch;
window.held = [];
window.fetch = (url) => new Promise((resolve) => fetchNow(url).then((reply) => reply.json()).then(
  (answer) => window.held.push({ url, release: () => resolve({ ok: true, json: () => answer }) })));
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
        self.load(release)

    def load(self, release="4.2"):
        self.browser.get(f"{self.server.url}/?release={release}")
        self.wait_for_script()

    def forget(self):
        """As if the user came with another browser."""
        self.browser.execute_cdp_cmd("Storage.clearDataForOrigin", {
            "origin": self.server.url, "storageTypes": "local_storage"})

    def resize(self, width, height):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500})

    def box(self, selector):
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect()",
                        selector)

    def tap(self, x, y):
        for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent",
                                         {"type": kind, "touchPoints": points})

    def values(self, *names):
        return [self.field(name).get_property("value") for name in names]

    def wait_for_script(self):
        assert until(lambda: self.run(
            "return document.readyState === 'complete' && !document.querySelector('[inert]')"))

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

    def set(self, **values):
        """All at once, with the events of a user's choice."""
        self.run(SET_FIELDS, list(values.items()))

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

    def post(self):
        """What Launch would give, without leaving the page: error, or native and figures."""
        return self.run(POST_FORM)

    def card(self):
        return self.browser.find_element(By.ID, "card").text

    def result(self):
        result, = until(lambda: self.browser.find_elements(By.CSS_SELECTOR, "#error, #native"))
        self.wait_for_script()
        return json.loads(result.text) if result.get_attribute("id") == "native" else result.text
