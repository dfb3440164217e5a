# SPDX-License-Identifier: GPL-2.0-or-later
"""The trial page and the preview endpoint under a real Rack server, and a browser for them."""

import http.client
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any, Mapping, Optional

from cluster import RESPLAN, ROOT, SHIPPED_POLICY, clean_environment

SOURCE = ROOT / "src" / "ondemand"
PREVIEW = "/pun/sys/resplan/preview"
PATIENCE_SECONDS = 30


def program(name: str) -> str:
    path = shutil.which(name)
    if not path:
        raise RuntimeError(f"{name} is not on PATH; `make test-ondemand` installs it")
    return path


def environment(**variables: object) -> dict[str, str]:
    """One in which the adapter finds the built resplan, the shipped policy and no slurm.conf."""
    return {**clean_environment(), "SLURM_CONF": "/nonexistent/slurm.conf",
            "RESPLAN_COMMAND": str(RESPLAN), "RESPLAN_POLICY": str(SHIPPED_POLICY),
            "RESPLAN_ADAPTER": str(SOURCE / "resplan" / "lib" / "resplan"),
            "RESPLAN_SETTINGS": "/nonexistent/resplan.yml", "OOD_CLUSTERS": "/nonexistent",
            **{name: str(value) for name, value in variables.items()}}


def manuals_blocks(heading: str) -> list[str]:
    """The blocks of code in docs/ondemand.md, from that heading on."""
    section = (ROOT / "docs" / "ondemand.md").read_text().partition(f"# {heading}\n")[2]
    return re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)


def write_manuals_app(folder: Path, apps: Path) -> None:
    """An app of OnDemand's own fields and the manual's lines, with the system apps in `apps`."""
    marker, submit, info = manuals_blocks("Add it to an app")[:3]
    (folder / "manifest.yml").write_text("name: Own")
    (folder / "form.yml.erb").write_text(
        "cluster: puma\nform: [auto_cores, bc_num_hours, resplan]\nattributes:\n"
        "  auto_cores: {widget: number_field, value: 8}\n"
        f"  bc_num_hours: {{widget: number_field, value: 2}}\n{marker}")
    (folder / "submit.yml.erb").write_text(submit.replace("/var/www/ood/apps/sys", str(apps)))
    (folder / "info.md.erb").write_text(info)


class Server:
    """Puma on a free port of the loopback address. Use it in a `with`."""

    def __init__(self, folder: Path, env: Mapping[str, str],
                 config: Path = SOURCE / "trial" / "config.ru") -> None:
        self.log = folder / "puma.log"
        self._env, self._config = env, config

    def __enter__(self) -> "Server":
        with self.log.open("w") as log:
            # setpriv ends it with this process, however that ends.
            self._process = subprocess.Popen(
                [program("setpriv"), "--pdeathsig=KILL", program("puma"), "--quiet",
                 "--environment=none", "--bind=tcp://127.0.0.1:0", self._config],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self._env)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := re.search(r"http://127\.0\.0\.1:(\d+)\n", self.log.read_text())):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.__exit__()
                raise RuntimeError(f"puma did not start:\n{self.log.read_text()}")
            time.sleep(0.02)
        self.port = int(found[1])
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def request(self, target: str,
                method: str = "GET") -> tuple[http.client.HTTPResponse, Optional[Any]]:
        """The response, and its JSON if it has a body."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, target)
            response = connection.getresponse()
            body = response.read()
        finally:
            connection.close()
        return response, json.loads(body) if body else None


def start_browser(profile: Path) -> Any:
    """Headless Chromium that makes no connection of its own, and whose Back always loads the
    page afresh. The caller calls quit()."""
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--disable-dev-shm-usage", "--window-size=1280,1400", f"--user-data-dir={profile}",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server",
                 "--disable-back-forward-cache"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(program("chromedriver")), options=options)
