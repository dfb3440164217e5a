# SPDX-License-Identifier: GPL-2.0-or-later
"""The preview endpoint under Puma, with Rack::Lint in front of it."""

import json
import subprocess
from urllib.parse import urlencode

import pytest

from cluster import RESPLAN
from portal import PREVIEW, Server, environment


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), environment()) as running:
        yield running


@pytest.mark.parametrize("fields, status", [
    ({}, "planned"),
    ({"cluster": "El Gato", "mem_per_core": "2,5", "gpus": ""}, "planned"),
    ({"cores": "95"}, "refused"),
    ({"cores": "<b>é&\"'"}, "invalid"),
    ({"--policy": "absent.yaml"}, "invalid"),
    ({"-M": "ocelote"}, "invalid"),
])
def test_it_answers_as_the_command_does(server, fields, status):
    response, answer = server.request(f"{PREVIEW}?{urlencode(fields)}")
    words = [f"{key}={value}" for key, value in fields.items()]
    printed = subprocess.run([RESPLAN, "form", "--", *words], env=environment(),
                             capture_output=True)
    assert (response.status, answer["status"], answer) == (200, status, json.loads(printed.stdout))
    assert [response.getheader(name) for name in (
        "content-type", "cache-control", "x-content-type-options")] == [
        "application/json", "no-store", "nosniff"]


@pytest.mark.parametrize("value", ["%00", "%ff%fe", "%", "%zz", "1%0a2"])
def test_odd_bytes_are_a_bad_value(server, value):
    _, answer = server.request(f"{PREVIEW}?cores={value}")
    assert (answer["status"], answer["notes"][0]["field"]) == ("invalid", "cores")


@pytest.mark.parametrize("method, target, status", [
    ("HEAD", PREVIEW, 200),
    ("POST", PREVIEW, 405),
    ("DELETE", PREVIEW, 405),
    ("GET", "/pun/sys/resplan/config.ru", 404),
    ("GET", f"{PREVIEW}?cores={'1' * 9000}", 414),
    ("GET", f"{PREVIEW}?cluster=other", 503),
], ids=["HEAD", "POST", "DELETE", "another path", "a long query", "no answer"])
def test_other_requests(server, method, target, status):
    response, answer = server.request(target, method)
    assert response.status == status
    assert answer is None if method == "HEAD" else answer["status"] == "error"
