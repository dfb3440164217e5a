# SPDX-License-Identifier: GPL-2.0-or-later
"""How the command behaves on terminals, in pipes and in hooks."""

import contextlib
import json
import os
import pty
import re

import pytest


def on_terminal(resplan, args, env):
    leader, follower = pty.openpty()
    resplan(args, env={"TERM": "xterm", **env}, stdout=follower)
    os.close(follower)
    output = b""
    with contextlib.suppress(OSError):  # how Linux ends a terminal's output
        while chunk := os.read(leader, 4096):
            output += chunk
    os.close(leader)
    return output.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("args, env, coloured", [
    ("--mem=50G", {}, True),
    ("--mem=50G", {"NO_COLOR": ""}, True),
    ("--mem=50G", {"NO_COLOR": "1"}, False),
    ("--mem=50G", {"TERM": "dumb"}, False),
    ("--mem=50G --json", {}, False),
    ("--mem=50G --directives", {}, False),
])
def test_colour_is_all_that_a_terminal_adds(resplan, args, env, coloured):
    shown = on_terminal(resplan, args, env)
    assert ("\033" in shown) == coloured
    assert re.sub("\033\\[[0-9;]*m", "", shown) == resplan(args).stdout


@pytest.mark.parametrize("form", ["", "--json", "--directives", "-M all"])
@pytest.mark.parametrize("directive", [
    "-p {}", "-p standard,{}", "-M {}", "--{}", "--mem={}", "-C {} --mem-per-cpu=6G -J {}",
    "--gres=gpu:{}:1", "-p himem_standard,{} --mem=10G",
])
def test_control_characters_are_never_printed_raw(resplan, form, directive):
    raw = "a\033[2J\a\x9b\u202e\x7fb"
    name = f"job{raw}.sh"
    resplan.write(name, f"#!/bin/sh\n#SBATCH {directive.replace('{}', raw)}\n")
    result = resplan([*form.split(), name])
    printed = (result.stdout + result.stderr).replace("\n", "")
    assert printed and printed.isprintable()


def test_json_survives_bytes_that_are_not_utf8(resplan):
    result = resplan(["--json", "-p", b"caf\xe9"])
    assert json.loads(result.stdout)["request"]["partition"] == "caf\\xe9"


@pytest.mark.parametrize("directives, lenient, strict", [
    (["--mem=50G"], 0, 0),
    (["-N1 -n40 --mem=205G"], 0, 0),
    (["--mem=16"], 0, 1),
    (["-n20 --mem-per-cpu=200G"], 0, 1),
    (["-n1 --mem-per-cpu=3009G"], 0, 1),
    (["--mem=9000G"], 1, 1),
    (["--mem=2.5G"], 2, 2),
])
def test_strict_fails_on_warnings_alone(resplan, directives, lenient, strict):
    resplan.script(*directives)
    assert resplan("job.sh").returncode == lenient
    assert resplan("--strict job.sh").returncode == strict


@pytest.mark.parametrize("args", ["-n1", "-n1 --json", "table", "--help"])
def test_a_full_disk_is_noticed(resplan, args):
    with open("/dev/full", "w") as full:
        result = resplan(args, stdout=full)
    assert result.returncode == 3
    assert "cannot write" in result.stderr


def test_every_command_has_help_within_80_columns(resplan):
    listing = resplan("--help").stdout.partition("\nCommands")[2]
    commands = re.findall(r"^  (\w+) ", listing, re.M)
    assert {"table", "check"} <= set(commands)
    for command in ["", *commands]:
        result = resplan(f"{command} --help")
        assert result.returncode == 0
        assert result.stdout.startswith(f"Usage: resplan {command}")
        assert max(map(len, result.stdout.splitlines())) <= 80


def test_help_lists_a_researchers_commands_before_an_admins(resplan):
    first, second = (set(re.findall(r"^  (\w+) ", listing, re.M))
                     for listing in resplan("--help").stdout.split("\nCommands")[1:])
    assert {"fix", "why", "review"} <= first and {"init", "check", "replay"} <= second
    assert set(resplan("words commands").stdout.split()) - first - second == {"words"}


@pytest.mark.parametrize("command", ["", "table"])
def test_help_is_also_a_word(resplan, command):
    assert resplan(f"help {command}").stdout == resplan(f"{command} --help").stdout != ""


def test_the_examples_in_the_help_work(resplan):
    resplan.script("-n1")
    examples = re.findall(r"^  resplan (.*?)  ", resplan("--help").stdout, re.M)
    assert len(examples) >= 4
    for example in examples:
        assert resplan.json(example)["status"] == "planned"


def test_version(resplan):
    assert re.fullmatch(r"resplan \d+\.\d+\.\d+\n", resplan("--version").stdout)


@pytest.mark.parametrize("args, words", [
    ("table --bogus", "--bogus is not an option of 'table'"),
    ("table -xy", "-x is not an option"),
    ("table --policy", "--policy needs a value"),
    ("table extra", "'extra' is one argument too many"),
    ("fix a.sh b.sh", "'b.sh' is one argument too many"),
    ("fix 1234 a.sh", "resplan fix --job 1234 SCRIPT"),
    ("check a b", "'b' is one argument too many"),
])
def test_wrong_usage_is_named(resplan, args, words):
    result = resplan(args)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr
    assert words in resplan.json(args, status=2)["notes"][0]["text"]


@pytest.mark.parametrize("args", ["tabel", "-n1 table"])
def test_a_slip_for_a_command_is_pointed_out(resplan, args):
    assert resplan.notes(args, status=2)["command_meant"]["text"].endswith("resplan table")


def test_with_nothing_to_read_it_says_what_to_type(resplan):
    result = resplan("")
    assert (result.returncode, result.stdout) == (2, "")
    assert "resplan --help" in result.stderr


def test_a_script_may_have_the_name_of_a_command(resplan):
    resplan.write("table", "#!/bin/sh\n#SBATCH -c3\n")
    assert resplan.json("./table")["plan"]["cpus"] == 3


def test_wide_characters_take_two_columns_when_a_line_is_wrapped(resplan):
    name = "\u8a08\u7b97" * 8
    resplan.write(name, "#!/bin/sh\n#SBATCH --mem=5\n")
    first = next(line for line in resplan([name], env={"LC_ALL": "C"}).stdout.splitlines()
                 if name in line)
    assert 70 < len(first) + len(name) <= 80


def test_a_bare_job_id_is_pointed_to_why(resplan):
    result = resplan("1234")
    assert result.returncode == 2 and "resplan why 1234" in result.stdout + result.stderr
