# SPDX-License-Identifier: GPL-2.0-or-later
"""In any state of a form, the preview and Launch are what resplan says of the visible fields.

SEED= picks other states.
"""

import json
import os
import random
import subprocess

import pytest

from apps import DYNAMIC_FORM
from cluster import RESPLAN
from page import RELEASES
from portal import environment

SEED = int(os.environ.get("SEED") or 16)
STATES_A_RELEASE = 16
# A list's values are drawn from the options that it has enabled at the time.
DYNAMIC_TEXTS = {"n": ["1", "3", "20", "40"], "gb": ["", "2.5", "50", "300", "900"],
                 "ngpu": ["0", "1", "3"], "bc_num_hours": ["", "1", "12"]}
EXAMPLE_TEXTS = {"cores": ["1", "2", " 7 ", "16", "60"], "gpus": ["", "0", "0", "1"],
                 "memory": ["", "", "", "500M", "1,5", "50 GB", "1T", "lots"],
                 "mem_per_core": ["", "", "", "", "2,5", "10"], "account": ["", "lab"],
                 "hours": ["1", "1,5", "30m", "1:30", "2d"]}
READ_MAPPED = """
const marker = document.querySelector("[name$='[resplan]']");
return [...marker.attributes].filter(({ name }) => name.startsWith("data-field-")).map((each) => {
  const control = document.getElementById(`batch_connect_session_context_${each.value}`);
  return {
    field: each.name.slice("data-field-".length).replaceAll("-", "_"),
    id: each.value,
    value: control.value,
    visible: control.offsetParent !== null,
    options: [...control.options || []].filter((o) => !o.disabled).map((o) => o.value),
  };
});
"""


def change_some(page, draw, texts):
    """One at a time, since a choice may hide a field or disable another list's options."""
    for _ in range(4):
        control = draw.choice([each for each in page.run(READ_MAPPED) if each["visible"]])
        page.set(**{control["id"]: draw.choice(control["options"] or texts[control["id"]])})
        if control["id"] == "cluster":
            page.shows()  # The example's lists come with the answer.


def answer_for(controls):
    words = [f"{each['field']}={each['value'].replace('hugemem', 'high_memory')}"
             for each in controls if each["visible"]]
    return json.loads(subprocess.run([RESPLAN, "form", *words], env=environment(),
                                     capture_output=True).stdout)


def check_agreement(page, answer):
    display = answer["display"]
    figures = {each["label"]: each["value"] for each in display["figures"]}
    preview = page.shows(display["title"], **figures)
    launch = page.post()
    assert preview["figures"] == launch["figures"] == figures
    if answer["status"] == "planned":
        assert json.loads(launch["native"])[-len(answer["native"]):] == answer["native"]
    else:
        assert launch["native"] is None and display["messages"][0]["text"] in launch["error"]


@pytest.mark.parametrize("form, texts", [(DYNAMIC_FORM, DYNAMIC_TEXTS), (None, EXAMPLE_TEXTS)],
                         ids=["dynamic widgets", "the example"])
def test_preview_and_launch_agree(page, form, texts):
    draw = random.Random(SEED)
    states = []
    for release in RELEASES:
        page.open(release, form)
        page.shows(CPUs="1")
        for _ in range(STATES_A_RELEASE):
            change_some(page, draw, texts)
            controls = page.run(READ_MAPPED)
            print(f"SEED={SEED}", release, {each["id"]: each["value"] for each in controls})
            answer = answer_for(controls)
            check_agreement(page, answer)
            states.append((answer, controls))
    launched = [(answer, controls) for answer, controls in states if answer["status"] == "planned"]
    assert 0 < len(launched) < len(states)
    assert len({answer["cluster"] for answer, _ in states}) > 1
    if form:
        assert any(each["value"] not in ("", "0") and not each["visible"]
                   for _, controls in launched for each in controls)
