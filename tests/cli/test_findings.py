# SPDX-License-Identifier: GPL-2.0-or-later
"""What resplan says about a script and a command line, beyond the plan."""

import json
import os
import pty
import subprocess

import pytest

MIB = 1024 * 1024


@pytest.fixture
def ask(resplan_binary, clean_env, tmp_path):
    """The JSON answer. `script` is the text or the bytes of job.sh, which is then named last."""
    def run(*args, script=None, env=None, **streams):
        if script is not None:
            data = script if isinstance(script, bytes) else script.encode()
            (tmp_path / "job.sh").write_bytes(data)
            args += ("job.sh",)
        result = subprocess.run(
            [resplan_binary, "--json", *args], env={**clean_env, **(env or {})}, cwd=tmp_path,
            capture_output=True, timeout=60, **(streams or {"stdin": subprocess.DEVNULL}))
        answer = json.loads(result.stdout)
        assert (result.returncode == 2) == (answer["status"] == "invalid")
        return answer

    return run


def job(*lines):
    return "\n".join(["#!/bin/bash", *lines, "true", ""])


def findings(answer, *keys):
    return [tuple(note.get(key) for key in keys) for note in answer["notes"] if "source" in note]


REFUSED = [
    ("--memory=4G", "unknown_option", "--mem=4G"),
    ("--cpus_per_task 4  # four", "unknown_option", "--cpus-per-task 4  # four"),
    ("--Nodes=2", "unknown_option", "--nodes=2"),
    ("--walltime=10", "unknown_option", "--time=10"),
    ("--image=x y", "unknown_option", None),
    ("--cpus=4", "ambiguous_option", None),
    ("--mem=2.5G", "bad_value", "--mem=2560M"),
    ("--mem=2,5G", "bad_value", "--mem=2560M"),
    ("--mem=4GiB", "bad_value", "--mem=4G"),
    ("--mem=4gigs", "bad_value", "--mem=4G"),
    ("--mem=99999999999999T", "bad_value", None),
    ("--time=1.5h", "bad_value", "--time=1:30:00"),
    ("--time=1:02:00:00", "bad_value", "--time=1-02:00:00"),
    ("--time=99999999999", "bad_value", None),
    ("-n=2", "bad_value", "--ntasks=2"),
    ("--hint=nomultithreads", "bad_value", "--hint=nomultithread"),
    ("--mem = 10g", "space_in_option", "--mem=10g"),
    ("--mem= 10g", "space_in_option", "--mem=10g"),
    ("--mem=10 GB", "space_in_option", "--mem=10GB"),
    ("--job-name = x", "space_in_option", "--job-name=x"),
    ("--gres=gpu: 1", "space_in_option", "--gres=gpu:1"),
    ("--mail-type=BEGIN, END", "space_in_option", "--mail-type=BEGIN,END"),
    ("--exclusive user", "space_in_option", "--exclusive=user"),
    ("–mem=4G", "typographic_character", "--mem=4G"),
    ("–-nodes=1", "typographic_character", "--nodes=1"),
    ("–n 4", "typographic_character", "-n 4"),
    ("--mem\u00a04G", "typographic_character", "--mem=4G"),
    ("--mem=4G\u200b", "typographic_character", "--mem=4G"),
    ("--time=“10”", "typographic_character", "--time=10"),
    ("--job-name=“my job”", "typographic_character", '--job-name="my job"'),
    ("-mem=4G", "missing_dash", "--mem=4G"),
    ("mem=4G", "missing_dash", "--mem=4G"),
    ("--mem=4G total", "stray_word", "--mem=4G # total"),
    ("--account=<PI GROUP>", "stray_word", None),
    ("--requeue please", "stray_word", "--requeue # please"),
    ("--time=1month", "bad_value", None),
    ('--jobname="it\'s"', "unknown_option", '--job-name="it\'s"'),
    ("-n 4\u00a0--mem=4G", "typographic_character", "-n 4 --mem=4G"),
    ("--ntasks", "missing_value", None),
    ("--ntasks=", "missing_value", None),
    ("--hold=yes", "unexpected_value", "--hold"),
    ("--mem=${MEMORY}", "shell_variable", None),
    ("-J 'x", "unmatched_quote", "-J 'x'"),
    ("--mem=1G --mem-per-cpu=1G", "conflicting_options", None),
    ("--mem-per-gpu=1G", "missing_option", None),
    ("-N2 --gpus=1", "inconsistent_options", None),
]


@pytest.mark.parametrize("typed, code, fix", REFUSED)
def test_a_refusal_names_its_place_and_a_line_that_works(ask, typed, code, fix):
    answer = ask(script=job("# a comment", f"#SBATCH {typed}"))
    assert findings(answer, "level", "source", "line", "code", "fix") == [
        ("error", "job.sh", 3, code, fix and f"#SBATCH {fix}")]
    if fix:
        assert findings(ask(script=job(f"#SBATCH {fix}"))) == []


WARNED = [
    (" #SBATCH -n2", "ignored_directive", "#SBATCH -n2"),
    ("# SBATCH -n2", "ignored_directive", "#SBATCH -n2"),
    ("#SBACTH -n2", "ignored_directive", "#SBATCH -n2"),
    ("#sbatch -n2", "ignored_directive", "#SBATCH -n2"),
    ("#!SBATCH -n2", "ignored_directive", "#SBATCH -n2"),
    ("#SBACTH --mem=2.5G", "ignored_directive", "#SBATCH --mem=2560M"),
    ("#BATCH -P batch", "ignored_directive", None),
    ("# SBATCH --mem-per-cpu=1G\n#SBATCH --mem=1G", "ignored_directive", None),
    ("SBATCH -n2", "ignored_directive", "#SBATCH -n2"),
    ("#SBATCH --mem=16", "memory_without_unit", "#SBATCH --mem=16G"),
    ("#SBATCH --mem-per-cpu 4", "memory_without_unit", "#SBATCH --mem-per-cpu=4G"),
    ("#SBATCH --mem=0G", "zero_memory", "#SBATCH --mem=512M"),
    ("#SBATCH -p “standard”", "typographic_character", "#SBATCH --partition=standard"),
    ("#SBATCH -p=standard", "stray_equals", "#SBATCH --partition=standard"),
    ("#SBATCH -partition=standard", "missing_dash", "#SBATCH --partition=standard"),
    ("#SBATCH --res=x", "ambiguous_option", "#SBATCH --reservation=x"),
    ("#SBATCH -o $HOME/out", "shell_variable", None),
    ("#SBATCH --account\n#SBATCH -n2", "missing_value", None),
    ("#SBATCH -n2\n#SBATCH -n3", "overridden", None),
    ("#SBATCH --mem=1G\n#PBS -l mem=2gb", "overridden", None),
    ("#SBATCH -N4 -n1", "nodes_lowered", None),
    ("#SBATCH --array=5-1", "bad_array", None),
    ("#SBATCH --wrap=true", "ignored_option", None),
    ("#SBATCH --exclusive -s", "release_dependent", None),
    ("#PBS -l pmem=2gb", "ignored_option", None),
]


@pytest.mark.parametrize("typed, code, fix", WARNED)
def test_what_sbatch_passes_over_in_silence_is_a_warning(ask, typed, code, fix):
    answer = ask(script=job(typed))
    assert answer["status"] != "invalid"
    assert findings(answer, "level", "line", "code", "fix") == [("warning", 2, code, fix)]


@pytest.mark.parametrize("lines", [
    "##SBATCH --memory=1", "# #SBATCH -n2", "# sbatch -n2 job.sh", "# SBATCH options follow",
    "#SBATCH --mem=0", "#SBATCH --mem=500", "#SBATCH --mem=16M", "#SBATCH -J “x”",
    "#SBATCH --mem=1G\n#SBATCH --mem=1024", "sbatch -n2 next.sh",
    "cat >next.sh <<'END'\n#!/bin/sh\n#SBATCH -n2\nEND",
])
def test_what_is_meant_draws_no_comment(ask, lines):
    assert findings(ask(script=job(lines))) == []


def test_a_directive_after_a_command_names_that_command(ask):
    answer = ask(script=job("module load x", "cat <<END", "END", "#SBATCH -n2"))
    [(line, code, text)] = findings(answer, "line", "code", "text")
    assert (line, code, answer["request"]["ntasks"]) == (5, "late_directive", None)
    assert "line 2" in text


@pytest.mark.parametrize("count, ending", [
    (2, "goes for line 4."), (6, "goes for lines 4, 5, 6, 7, 8."), (14, "12, 13 and 3 more.")])
def test_like_warnings_are_one(ask, count, ending):
    script = job("module load x", *(f"#SBATCH -n{number + 1}" for number in range(count)))
    [(line, text)] = findings(ask(script=script), "line", "text")
    assert line == 3 and text.endswith(ending)


def test_all_faults_come_in_one_run_and_a_fix_mends_its_whole_line(ask):
    script = "\ufeff" + job("#SBATCH --memory=2.5G --jobname x", "# SBATCH -n2", "#SBATCH -t 2h")
    whole = "#SBATCH --mem=2560M --job-name x"
    assert sorted(findings(ask(script=script.replace("\n", "\r\n")), "line", "code", "fix")) == [
        (1, "byte_order_mark", "#!/bin/bash"), (1, "dos_line_ends", None),
        (2, "bad_value", whole), (2, "unknown_option", whole), (2, "unknown_option", whole),
        (3, "ignored_directive", "#SBATCH -n2"), (4, "bad_value", "#SBATCH --time=2:00:00")]


FILES = {
    "empty_script": b" \n",
    "no_interpreter": b"#SBATCH -n2\n",
    "binary_script": b"\x7fELF\x02\x01\x00\x00",
    "utf16_script": job().encode("utf-16"),
    "mac_line_ends": job("#SBATCH -n2").replace("\n", "\r"),
    "script_too_large": job("#" * 16 * MIB),
    "value_too_long": job("#SBATCH -p " + "x" * MIB),
    "too_many_components": job(*["#SBATCH hetjob"] * 128),
}


@pytest.mark.parametrize("code", FILES)
def test_a_fault_of_the_whole_file_is_named(ask, code):
    assert findings(ask(script=FILES[code]), "code") == [(code,)]


def test_a_script_of_the_size_that_slurm_takes_is_read(ask):
    answer = ask(script=job(*["#SBATCH -n1"] * (4 * MIB // 12), "#SBATCH -c2"))
    assert answer["request"]["cpus_per_task"] == 2


def test_a_refusal_is_not_lost_behind_many_warnings(ask):
    many = [f"#SBATCH -o $HOME/{number}" for number in range(500)]
    found = findings(ask(script=job(*many, "#SBATCH --mem=x")), "code")
    assert len(found) == 101 and ("bad_value",) in found and ("more_findings",) in found


def test_control_characters_are_spelt_out(ask):
    [(text, fix)] = findings(ask(script=job("#SBATCH \x1b[2J\x07")), "text", "fix")
    assert "\\x1b[2j\\x07" in text.lower() and fix.isprintable()


@pytest.mark.parametrize("args, code, fix", [
    (["--mem", "=", "10g"], "space_in_option", "--mem=10g"),
    (["–mem=4G"], "typographic_character", "--mem=4G"),
    (["--stirct"], "unknown_option", "--strict"),
    (["--wrap", "echo", "hello"], "script_with_wrap", None),
    (["absent.sh"], "unreadable_script", None),
    (["-F", "absent"], "bad_node_file", None),
])
def test_a_fault_of_the_command_line_is_named(ask, args, code, fix):
    assert findings(ask(*args), "code", "fix") == [(code, fix)]


def test_an_option_after_the_script_is_the_scripts(ask, tmp_path):
    (tmp_path / "run.sh").write_text(job())
    answer = ask("run.sh", "--mem=4G")
    assert answer["request"]["mem_mib"] is None
    assert findings(answer, "code") == [("option_after_script",)]


def test_a_faulty_variable_is_named(ask):
    assert findings(ask("-n1", env={"SBATCH_MEM_PER_NODE": "1.5G"}), "source", "fix") == [
        ("SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_NODE=1536M")]


def test_a_script_is_read_from_a_pipe_or_a_redirection(ask, tmp_path):
    script = tmp_path / "in.sh"
    script.write_text(job("#SBATCH -n3"))
    assert ask(input=script.read_bytes())["request"]["ntasks"] == 3
    with script.open() as stdin:
        assert ask("-c2", stdin=stdin)["request"]["ntasks"] == 3


@pytest.mark.parametrize("open_pair, expected", [
    (os.pipe, [("idle_input",)]), (lambda: pty.openpty()[::-1], [])], ids=["pipe", "terminal"])
def test_options_alone_do_not_wait_for_an_idle_input(ask, open_pair, expected):
    stdin, other_end = open_pair()
    try:
        answer = ask("-n1", "--mem=50G", stdin=stdin)
    finally:
        os.close(stdin)
        os.close(other_end)
    assert answer["plan"]["cpus"] == 10
    assert findings(answer, "code") == expected
