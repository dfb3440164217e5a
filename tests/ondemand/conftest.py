# SPDX-License-Identifier: GPL-2.0-or-later
"""One server and one browser for all the tests of the page."""

import pytest

from portal import Server, environment, start_browser

pytest.register_assert_rewrite("page")


@pytest.fixture(scope="session")
def shared_page(tmp_path_factory):
    from page import Page

    folder = tmp_path_factory.mktemp("page")
    (folder / "clusters").mkdir()
    env = environment(RESPLAN_TRIAL_APP=folder / "app", RESPLAN_COMMAND=folder / "command",
                      RESPLAN_POLICY=folder / "policy.yaml", OOD_CLUSTERS=folder / "clusters",
                      RESPLAN_SETTINGS=folder / "settings.yml")
    with Server(folder, env) as server, start_browser(folder / "profile") as browser:
        yield Page(browser, server, folder)


@pytest.fixture
def page(shared_page):
    yield shared_page
    shared_page.browser.get("about:blank")
    shared_page.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    shared_page.forget()
    for path in shared_page.clusters.iterdir():
        path.unlink()
