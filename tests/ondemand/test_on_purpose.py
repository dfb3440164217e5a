# SPDX-License-Identifier: GPL-2.0-or-later
"""No tap or key launches a job that the user has not been shown."""

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from page import HOLD_REPLIES, until

# Counts clicks, and launches in place of making them. The page's clock moves only when told to.
WATCH = """
Object.assign(window, { clicks: 0, launches: [], now: Date.now() });
Date.now = () => window.now;
addEventListener("click", () => window.clicks++, true);
addEventListener("submit", (event) => {
  if (!event.defaultPrevented) launches.push([...new FormData(event.target).values()].pop());
  event.preventDefault();
});
"""
ADVICE = "#resplan-preview button"


def press(page, *keys):
    ActionChains(page.browser).send_keys(*keys).perform()


def launches(page):
    return page.run("return launches")


def answer(page, query):
    """Lets the reply to that query through."""
    assert until(lambda: page.run(
        "const replies = held.filter(({ url }) => url.includes(arguments[0]));"
        "replies.forEach(({ release }) => release()); return replies.length", query))


@pytest.fixture
def held(page):
    """The example with 2 cores, where replies wait for answer()."""
    page.open()
    page.type(cores="2")
    page.shows(CPUs="2")
    page.run(WATCH + HOLD_REPLIES)
    return page


@pytest.mark.parametrize("release, launch_top, slow", [
    ("4.2", 667, False), ("4.0", 580, False), ("3.1", 667, True)])
def test_a_second_tap_on_the_advice_launches_nothing(page, release, launch_top, slow):
    page.resize(375, 667)
    page.open(release)
    page.type(cores="2", mem_per_core="10")
    page.shows("Use 4 cores")
    page.run(WATCH + HOLD_REPLIES)
    # With a footer of this height, a form that shrank would bring Launch to where the button was.
    page.run("document.body.style.paddingBottom = '40px'; document.activeElement.blur()")
    page.run("scrollBy({top: arguments[0], behavior: 'instant'})",
             page.box("[name=commit]")["top"] - launch_top)
    button = page.box(ADVICE)
    page.tap(100, button["bottom"] - 1)
    assert until(lambda: page.values("cores") == ["4"])
    if slow:
        page.run("window.now += 1000")
        page.shows("Working out")
    else:
        answer(page, "cores=4")
        page.shows(CPUs="4")
    for count, y in enumerate((button["top"] + 4, button["top"] + 24, button["bottom"] - 1), 2):
        page.tap(100, y)
        assert until(lambda: page.run("return clicks") == count)
    answer(page, "cores=4")
    page.shows(CPUs="4")
    assert launches(page) == []
    assert page.box("[name=commit]")["top"] >= launch_top - 1
    if launch_top < 667:
        page.tap(100, launch_top + 20)
        assert "--cpus-per-task=4" in until(lambda: launches(page))[0]


@pytest.mark.parametrize("slow", [False, True])
def test_tab_stops_at_a_preview_that_is_refreshing(held, slow):
    held.type(mem_per_core="10")
    answer(held, "mem_per_core=10")
    held.shows("Use 4 cores")
    held.type(account="lab")
    if slow:
        held.run("window.now += 1000")
        held.shows("Working out")
    press(held, Keys.TAB, Keys.ENTER)
    answer(held, "account=lab")
    held.shows("Use 4 cores")
    assert launches(held) == [] and held.values("cores") == ["2"]
    press(held, Keys.ENTER)
    assert launches(held) == [] and held.values("cores") == ["4"]


def test_enter_waits_for_the_preview_and_then_launches_once(held):
    held.type(cores="3")
    press(held, Keys.ENTER, Keys.ENTER)
    assert launches(held) == []
    answer(held, "cores=3")
    held.shows(CPUs="3")
    launch, = launches(held)
    assert "--cpus-per-task=3" in launch


def test_typing_on_takes_back_a_launch_that_waits(held):
    held.type(cores="3")
    press(held, Keys.ENTER, "0")
    answer(held, "cores=30")
    held.shows(CPUs="30")
    assert launches(held) == []


@pytest.mark.parametrize("name, value, words, early", [
    ("mem_per_core", "10", "is above the 5G", False),
    ("mem_per_core", "10", "is above the 5G", True),
    ("memory", "3000", "is above the 470G", False),
    ("mem_per_core", "2000", "Ask for less", False)],
    ids=["a redirect", "one that came just before Enter", "one for the total", "a warning"])
def test_enter_launches_past_nothing_that_was_not_there_to_read(held, name, value, words, early):
    held.type(**{name: value})
    if early:
        answer(held, f"{name}={value}")
        held.shows(words)
    press(held, Keys.ENTER)
    answer(held, f"{name}={value}")
    assert launches(held) == [] and words in held.shows("Not launched")["text"]
    press(held, Keys.ENTER)
    assert launches(held) == []
    held.run("window.now += 1000")
    held.type(account="lab")
    press(held, Keys.ENTER)
    answer(held, "account=lab")
    assert "--account=lab" in until(lambda: launches(held))[0]


def test_a_click_on_launch_waits_too_and_stops_if_the_preview_has_just_failed(page):
    page.open()
    page.shows(CPUs="1")
    page.command.unlink()
    page.run(f"{WATCH} arguments[0].value = 2; document.querySelector('[name=commit]').click()",
             page.field("cores"))
    assert launches(page) == [] and "unavailable" in page.shows("Not launched")["text"]
    page.click("[name=commit]")
    assert launches(page) == ["not previewed"]
