# SPDX-License-Identifier: GPL-2.0-or-later
"""The manual pages keep up with the command and the policy."""

import re

import pytest

# A map with an unknown key is refused with the list of those that it may have.
POLICY_MAPS = {
    "top level": "{version: 1, %s}",
    "choices": "{version: 1, clusters: {}, choices: {%s}}",
    "exempt": "{version: 1, clusters: {}, exempt: {%s}}",
    "cluster": "{version: 1, clusters: {main: {%s}}}",
    "shares": "{version: 1, clusters: {main: {node_types: {standard: {mem_per_cpu: 4G, cpus: 8, "
              "nodes: 1, partitions: batch}}, shares: {%s}}}}",
    "node type": "{version: 1, clusters: {main: {node_types: {standard: {%s}}}}}",
}


def bold_words(repo_root, page):
    text = (repo_root / "man" / f"{page}.scd").read_text()
    return set(re.findall(r"\*([\w-]+)\*", text))


def test_every_command_and_option_is_in_the_page(resplan, repo_root):
    usage = resplan("--help").stdout
    commands = set(re.findall(r"^  ([a-z]+) ", usage.partition("\nCommands")[2], re.MULTILINE))
    options = set(re.findall(r"^  (--?\w+)", usage, re.MULTILINE))
    assert "check" in commands and "--json" in options
    assert (commands | options) - bold_words(repo_root, "resplan.1") == set()


@pytest.mark.parametrize("place", POLICY_MAPS)
def test_every_key_of_the_policy_is_in_the_page(resplan, repo_root, place):
    resplan.write("policy.yaml", POLICY_MAPS[place] % "qqqqqqqq: 1")
    listed = resplan.prose("check policy.yaml").rpartition("one of")[2]
    keys = set(re.findall(r"\w+", listed))
    assert len(keys) > 3 and "..." not in listed
    assert keys - bold_words(repo_root, "resplan.yaml.5") == set()


def test_every_code_of_check_is_in_the_page(repo_root):
    source = "".join(path.read_text() for path in (repo_root / "src/cli/cmd/check").glob("*.c"))
    before = r'LEVEL_\w+,|word_flag\(words, mismatch,|\{"[A-Z]\w+",'
    codes = set(re.findall(rf'(?:{before})\s+"([a-z_]+)"', source))
    assert {"would_refuse", "exclusive_partition", "min_nodes", "cpu_limit"} <= codes
    assert codes - bold_words(repo_root, "resplan.1") == set()
