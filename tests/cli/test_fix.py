# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan fix: what it mends, what it leaves, and how it saves."""

import subprocess

import pytest
from test_manners import on_terminal

BODY = "echo “a –b” --memory=2.5G\t\n#SBATCH --memory=1G\n"


def job(*lines):
    return "\n".join(["#!/bin/bash", *lines, "true", ""])


@pytest.mark.parametrize("typed, mended", [
    ("#SBATCH --memory=2.5G\t# “café” – why", "#SBATCH --mem=2560M\t# “café” – why"),
    ("#SBATCH –n 4 -o a–b.txt", "#SBATCH -n 4 -o a–b.txt"),
    ("#SBATCH –job-name='a b'", "#SBATCH --job-name='a b'"),
    ("#SBATCH –output=a–b.txt", "#SBATCH --output=a–b.txt"),
    ("#SBATCH -J “my job”", '#SBATCH -J "my job"'),
    ("#SBATCH -p\u00a0standard\u00a0-n\u00a04", "#SBATCH -p standard -n 4"),
    ("#SBATCH --mem = 10 GB", "#SBATCH --mem=10GB"),
    ("#SBATCH --time=2 hours", "#SBATCH --time=2:00:00"),
    ("#SBATCH --ntasks-per-ode=4", "#SBATCH --ntasks-per-node=4"),
    ("#SBATCH -qos=lab", "#SBATCH --qos=lab"),
    ("#SBATCH -p=standard", "#SBATCH --partition=standard"),
    ("#SBATCH --hold=yes", "#SBATCH --hold"),
    ("#SBACTH --mem=4GiB", "#SBATCH --mem=4G"),
    ("  #SBATCH --mem-per-gpu=4G\n  #SBATCH --gpus=1",
     "#SBATCH --mem-per-gpu=4G\n#SBATCH --gpus=1"),
])
def test_what_has_one_right_answer_is_mended(resplan, typed, mended):
    path = resplan.write("job.sh", job(typed) + BODY)
    answer = resplan.json("fix --write job.sh")
    assert path.read_text() == job(mended) + BODY
    assert answer["written"] and answer["mended"][-1]["fix"] in mended.replace("\t", " ")
    assert [note["code"] for note in answer["notes"]] == ["late_directive"]


@pytest.mark.parametrize("typed, status", [
    ("#SBATCH --account=<PI GROUP>", 2), ("#SBATCH -J my job", 2), ("#SBATCH -J it's", 2),
    ("#SBATCH --mem-per-pu=1G", 2), ("#SBATCH --ncpus=4", 2), ("#SBATCH --container-name=x", 2),
    ("#SBATCH --mem=2.5", 2), ("#SBATCH --mem=1,500G", 2), ("#SBATCH --mem=4GB/core", 2),
    ("#SBATCH --mem=16 good", 2), ("#SBATCH --hold=no", 2), ("#SBATCH --hint=nmultithread", 2),
    ("#SBATCH --account= your account", 2), ("#SBATCH --mem=16", 0), ("#SBATCH --mem=0G", 0),
    ("# SBATCH -n2", 0), ("#BATCH -n2", 0), ("#SBACTH -n2\n#SBATCH -n3", 0),
    ("#SBATCH --comment='== run 3 =='", 0),
])
def test_a_guess_is_left_and_named(resplan, typed, status):
    path = resplan.write("job.sh", job(typed))
    answer = resplan.json("fix --write job.sh", status)
    assert (path.read_text(), answer["written"], answer["diff"]) == (job(typed), False, "")
    assert answer["notes"][0]["line"] == 2
    assert "no one right answer" in resplan.prose("fix job.sh")


def test_two_lines_that_conflict_are_not_both_turned_on(resplan):
    resplan.write("job.sh", job("#SBACTH --mem=1G", "#SBACTH --mem-per-cpu=1G"))
    answer = resplan.json("fix job.sh")
    assert [[note["line"] for note in answer[key]] for key in ("mended", "notes")] == [[2], [3]]


FAULTY = job("#SBATCH --memory=4G", *["# caf\udce9"] * 9, "#SBATCH -t 2h")
SOUND = job("#SBATCH --mem=4G", *["# caf\udce9"] * 9, "#SBATCH --time=2:00:00")
DATA = "# data\n" * 20000
FILES = {
    "two hunks": (FAULTY, SOUND),
    "BOM and CRLF": ("\ufeff" + FAULTY.replace("\n", "\r\n"), SOUND),
    "CR": (FAULTY.replace("\n", "\r"), SOUND),
    "blank lines on top": ("\n\n " + FAULTY, SOUND),
    "no last line end": (FAULTY[:-6], SOUND[:-6]),
    "a CR in a command": (FAULTY + "echo a\rb\r\n", SOUND + "echo a\rb\n"),
    "a long body": (FAULTY + DATA, SOUND + DATA),
    "more faults than are shown": (job(*["#SBATCH –n1"] * 150), job(*["#SBATCH -n1"] * 150)),
}


@pytest.mark.parametrize("case, name", [*((case, "job.sh") for case in FILES),
                                        ("two hunks", 'jobs/my "é"\tjob')])
def test_patch_makes_of_the_diff_what_write_saves(resplan, case, name):
    before, after = (text.encode("utf-8", "surrogateescape") for text in FILES[case])
    path = resplan.write(name, "")
    path.write_bytes(before)
    with open(resplan.folder / "diff", "wb") as diff:
        assert resplan(["fix", name], stdout=diff).returncode == 0
    assert path.read_bytes() == before
    subprocess.run(["patch", "-p0", "--batch", "--fuzz=0", "-i", "diff"], cwd=resplan.folder,
                   check=True)
    assert path.read_bytes() == after
    path.write_bytes(before)
    resplan(["fix", "--write", name], stdout=subprocess.DEVNULL)
    assert path.read_bytes() == after
    assert "nothing to mend" in resplan.prose(["fix", name])


def test_write_refuses_a_pipe(resplan):
    assert "not a plain file" in resplan.prose("fix --write /dev/stdin", input=job("#SBATCH -t 2h"))


@pytest.mark.parametrize("args, status, code", [
    ("", 2, "usage"), ("absent.sh", 2, "unreadable_script"),
    ("--policy absent.yaml job.sh", 3, "bad_policy")])
def test_what_it_cannot_read_is_named(resplan, args, status, code):
    resplan.script("-n1")
    assert list(resplan.notes(f"fix {args}", status)) == [code]


def test_variables_do_not_bear_on_it(resplan):
    resplan.script("--mem=4G")
    assert resplan.json("fix job.sh", env={"SBATCH_MEM_PER_NODE": "x"})["notes"] == []


def test_a_terminal_gets_no_control_characters_of_the_scripts(resplan):
    resplan.script("-t 2h # \033[2J")
    shown = on_terminal(resplan, "fix job.sh", {"NO_COLOR": "1"})
    assert "2:00:00" in shown and "\033" not in shown
