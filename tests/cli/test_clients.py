# SPDX-License-Identifier: GPL-2.0-or-later
"""resplan sbatch, srun and salloc, and the site's own options, where no Slurm is needed."""

import pytest

from cluster import SHIPPED_POLICY

SCRIPT = "#!/bin/sh\n#SBATCH -c3\n"


@pytest.mark.parametrize("word", ["sbatch", "srun", "salloc", "fix", "why", "status",
                                  "limits"])
def test_a_script_named_like_a_later_command_is_still_previewed(resplan, word):
    resplan.write(word, SCRIPT)
    for args in (word, f"{word} argument", f"-M puma --strict {word}"):
        assert resplan.json(args)["plan"]["cpus"] == 3


@pytest.mark.parametrize("name, text", [("srun", "a log\n"), ("srun/job.sh", SCRIPT)])
def test_what_is_no_script_does_not_hide_a_command(resplan, name, text):
    resplan.write(name, text)
    assert resplan.json("srun -c2")["plan"]["cpus"] == 2


def test_resplan_sbatch_is_resplan(resplan):
    resplan.write("srun", SCRIPT)
    assert resplan("sbatch --mem=50G srun").stdout == resplan("--mem=50G srun").stdout != ""
    assert resplan.json("sbatch", input=SCRIPT)["plan"]["cpus"] == 3


@pytest.mark.parametrize("client", ["srun", "salloc"])
def test_neither_the_command_nor_standard_input_is_a_script(resplan, client):
    resplan.write("job.sh", SCRIPT)
    assert resplan.json(f"{client} job.sh")["plan"]["cpus"] == 1
    assert "1 CPU, 5G" in resplan(client, input=SCRIPT).stdout


@pytest.mark.parametrize("line, warned", [
    ("sbatch -c2 --mem=50G", False), ("salloc -c2 --mem=50G", True),
    ("salloc -n1 -c2 --mem=50G", False), ("srun -c2 --mem=50G --pty /bin/zsh -l", False)])
def test_a_raise_is_granted_where_no_copies_start_at_once(resplan, line, warned):
    assert ("srun_needs_task_count" in resplan.notes(line)) == warned


@pytest.mark.parametrize("options, told", [("-c2", True), ("-n1 -c2", False)])
def test_without_slurm_the_refusal_of_older_releases_is_told(resplan, options, told):
    answer = resplan.json(f"srun {options} --mem=50G hostname", env={"PATH": "/nonexistent"})
    assert ("Before Slurm 25.05 this job is refused" in str(answer["notes"])) == told


def test_own_options_may_stand_before_the_command(resplan):
    assert resplan.json("--offline -M ocelote srun --pty bash")["cluster"] == "ocelote"


def test_a_refusal_names_the_command(resplan):
    assert resplan.prose("salloc --pty bash") == (
        "salloc would refuse this. Error: command line: --pty is an option of srun, not of "
        "salloc. Remove it.")


@pytest.mark.parametrize("args, env, step", [
    ("srun -n1 true", {"SLURM_JOB_ID": "7"}, True), ("srun --jobid=7 true", {}, True),
    ("salloc -n1", {"SLURM_JOB_ID": "7"}, False)])
def test_srun_in_a_job_is_a_step(resplan, args, env, step):
    assert resplan.json(args, env=env)["status"] == ("unmanaged" if step else "planned")
    assert resplan(args, env=env).stdout.startswith("A step") == step


def listing(resplan, options):
    resplan.write("site.yaml", f"{SHIPPED_POLICY.read_text()}\nsbatch_options: {options}\n")


def test_the_policy_lists_the_sites_options(resplan):
    listing(resplan, "{container-image: value, --writable: flag}")
    resplan.script("--cpus-per-task=4 --mem=40G", "--container-image /images/tools.sqsh --writable")
    assert "sbatch_options" in resplan.notes("job.sh", status=2)["unknown_option"]["text"]
    assert resplan.json("--policy site.yaml job.sh")["plan"]["cpus"] == 8
    slip = resplan.notes("--policy site.yaml --writeable", status=2)
    assert slip["unknown_option"]["fix"] == "--writable"


@pytest.mark.parametrize("options, said", [
    ("[image]", "container-image: value"), ("{image: yes}", "flag, value, optional_value"),
    ("{image=: value}", "is not a name")])
def test_a_faulty_list_is_explained(resplan, options, said):
    listing(resplan, options)
    assert said in resplan.prose("--policy site.yaml -n1")


@pytest.mark.parametrize("option", ["output", "error", "chdir"])
def test_a_tilde_is_not_the_home_folder(resplan, option):
    resplan.script(f"--{option}=~/logs")
    [note] = [note for note in resplan.json("job.sh", env={"HOME": "/home/ada"})["notes"]
              if note["level"] == "warning"]
    assert (note["code"], note["fix"]) == ("tilde_in_path", f"#SBATCH --{option}=/home/ada/logs")


def test_runtime_is_an_option_but_no_time_limit(resplan):
    no_slurm = {"PATH": "/nonexistent"}
    assert resplan.json("--runtime=oci", env=no_slurm)["status"] == "planned"
    notes = resplan.json("--runtime=2:00:00", env=no_slurm)["notes"]
    assert "--time=2:00:00" in [note.get("fix") for note in notes]
