# SPDX-License-Identifier: GPL-2.0-or-later
"""srun, salloc, scrontab, slurmrestd and job_submit/lua, read from jobs that ran."""

import http.client
import json
import re
import shutil
import socket

import pytest

from cluster import Cluster, run_jobs
from cluster.jobs import wait_for_all_that_can_run
from steps import CLUSTER_VARIABLES, G, Step, read_job, read_step, script_body, task_command

# Options, and the job's CPUs and memory and its step.
INTERACTIVE = {
    "default memory": ("-n2", 2, 10 * G, Step(2, 10 * G)),
    "a whole node": ("-n2 --exclusive", 94, 470 * G, Step(2, 470 * G)),
    "memory by the node": ("--mem=50G", 10, 50 * G, Step(1, 50 * G)),
    "-c with a task count": ("-n1 -c2 --mem=50G", 10, 50 * G, Step(1, 50 * G)),
    "-c with no room for a copy": ("-c4 --mem=32G", 7, 35 * G, Step(1, 35 * G)),
    "one task by the CPU": ("-N1 -n1 --mem-per-cpu=64GB", 2, 64 * G, Step(1, 64 * G)),
    "one task with its own -c": ("-n1 -c2 --mem-per-cpu=50G", 4, 128 * G, Step(1, 128 * G)),
    "two nodes": ("-N2 -n4 --mem=50G", 20, 100 * G, Step(4, 100 * G)),
    "redirected": ("-n1 --mem-per-cpu=20G", 1, 32 * G, Step(1, 32 * G)),
    "raised by the CPU": ("-n2 --mem-per-cpu=100G", 8, 256 * G, Step(2, 256 * G)),
}

# Fields as v0.0.40 and later name them, and the job's CPUs and memory; None where it is refused.
REST = {
    "nothing": ({}, (1, 5 * G)),
    "memory by the node": ({"memory_per_node": 50 * G}, (10, 50 * G)),
    "memory by the CPU": ({"tasks": 2, "memory_per_cpu": 100 * G}, (8, 256 * G)),
    "all the memory": ({"memory_per_node": 0}, (94, 470 * G)),
    "too few CPUs a node": ({"tasks": 1, "cpus_per_task": 4, "minimum_cpus_per_node": 1,
                             "memory_per_node": 50 * G}, (10, 50 * G)),
    "too much memory": ({"memory_per_node": 4000 * G}, None),
    "absurd memory": ({"memory_per_node": 2**62}, None),
    "absurd tasks": ({"tasks": 2**31 - 1, "cpus_per_task": 30000}, None),
    "no environment": ({"memory_per_node": 50 * G, "environment": None}, None),
}
# v0.0.38 goes through sbatch's options, so it cannot say these.
RAW_REST = {
    "too few CPUs in all": ({"minimum_cpus": 1, "maximum_cpus": 1, "memory_per_node": 50 * G},
                            (10, 50 * G)),
    "a limit below a whole node": ({"tasks": 4, "maximum_nodes": 1, "maximum_cpus": 4,
                                    "memory_per_node": 470 * G}, (94, 470 * G)),
    "zero for unset": ({"tasks": 0, "minimum_cpus": 0, "minimum_cpus_per_node": 0,
                        "memory_per_node": 50 * G}, (10, 50 * G)),
    "CPUs of a task twice": ({"cpus_per_task": 2, "tres_per_task": "cpu=1",
                              "memory_per_node": 50 * G}, (10, 50 * G)),
    "a port as salloc has": ({"allocation_node_port": 1, "cpus_per_task": 2,
                              "memory_per_node": 50 * G}, (10, 50 * G)),
    "two kinds of memory": ({"tres_per_node": "gres/gpu:1", "memory_per_node": G,
                             "memory_per_tres": "gres/gpu:400000"}, None),
    "memory for another resource": ({"memory_per_tres": "gres/other:400000"}, (1, 5 * G)),
}
REST_GPU = {"gpus": 1, "memory_per_node": G, "memory_per_gpu": 400000}

ONE_NODE = {"standard": 1, "high_memory": 0, "gpu": 0}
# Spares a test the wait for a crontab's next minute.
START_NOW = """
function slurm_job_submit(job) job.begin_time = os.time() return slurm.SUCCESS end
function slurm_job_modify() return slurm.SUCCESS end
"""
LUA = """
function slurm_job_submit(job)
    if job.name == "sized" then job.min_mem_per_node = 51200 end
    slurm.log_user("lua saw %d CPUs", job.min_cpus)
    return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
"""


@pytest.mark.parametrize("case", INTERACTIVE)
@pytest.mark.parametrize("command", ["srun", "salloc"])
def test_an_interactive_job_gets_what_was_previewed(puma, command, case):
    args, cpus, memory_mib, step = INTERACTIVE[case]
    body = script_body(puma)
    if command == "srun":
        body = f'[ "$SLURM_PROCID" != 0 ] || {body.replace("srun ", "")}'
    result = puma.run([command, *args.split(), "sh", "-c", body], check=True)
    assert (*read_job(puma, result.stdout), read_step(result.stdout)) == (cpus, memory_mib, step)
    plan = puma.resplan(args)["plan"]
    assert (plan["cpus"], plan["memory_mib"]) == (cpus, memory_mib)
    assert ("resplan: " in result.stderr) == ("--mem" in args)
    lowered = command == "salloc" and "--mem-per-cpu" in args and case != "redirected"
    assert ("Warning" in result.stderr) == lowered


def test_a_bare_shell_on_a_terminal_is_granted_and_runs_once(puma):
    line = "-c4 --mem=64G --pty /bin/bash -i"
    puma.run(["script", "-qec", f"srun {line}", "/dev/null"], check=True,
             input="echo $SLURM_JOB_CPUS_PER_NODE >>shell.out; exit\n")
    assert (puma.work_dir / "shell.out").read_text() == "13\n"
    assert puma.resplan(f"srun {line}")["plan"]["cpus"] == 13


def test_salloc_is_granted_with_a_line_on_what_to_give_srun(puma):
    body = f"srun --ntasks=1 {task_command(puma)} step"
    result = puma.run(f"salloc -c4 --mem=64G {body}", check=True)
    assert read_step(result.stdout) == Step(1, 65 * G)
    assert re.findall("Warning: .*", result.stderr) == [
        "Warning: srun may fill the raised CPUs with copies of a command. Give it --ntasks=1."]


@pytest.mark.parametrize("command", ["echo copy", "--pty echo copy", "sh -c 'echo copy'"])
def test_srun_is_refused_only_where_it_would_run_copies(puma, command):
    result = puma.run(["script", "-qec", f"srun -c4 --mem=64G {command}", "/dev/null"])
    follows = puma.release >= (25, 5)
    assert result.stdout.count("copy\n") == follows
    assert ("Add --ntasks=1" in result.stdout) != follows
    assert (puma.resplan(f"srun -c4 --mem=64G {command}")["status"] == "planned") == follows


def test_srun_with_the_typed_cpus_runs_one_copy_inside_salloc(puma):
    output = puma.output(f"salloc -c4 --mem=32G srun -c4 {task_command(puma)} step")
    assert read_step(output) == Step(1, 35 * G)


@pytest.mark.parametrize("command, tasks", [
    ("srun -N1 -n2 -c2 --mem-per-cpu=50G", 2),
    ("salloc -n4 -c2 --mem-per-cpu=50G srun --exact -n1", 1)])
def test_a_step_that_may_fall_short_is_warned_of_with_a_request_that_works(puma, command, tasks):
    warned = puma.run(f"{command} true", check=True).stderr
    fix = re.search(r"Warning: .* Use (\S+) (\S+) instead", warned)
    mended = re.sub(r"-c2 --mem-per-cpu=\S+", " ".join(fix.groups()), command)
    # Before 23.11, srun does not take -c from salloc.
    mended += f" {fix[1]}" if puma.release < (23, 11) else ""
    result = puma.run(f"{mended} {task_command(puma)} step", check=True)
    assert read_step(result.stdout) == Step(tasks, tasks * 128 * G)
    assert "Warning" not in result.stderr


def test_scrontab_jobs_are_planned_or_refused():
    with Cluster(name="puma", nodes=ONE_NODE, plugins="lua,resplan", lua=START_NOW) as cluster:
        if cluster.release < (23, 2) and not shutil.which("scrontab", path=cluster.env["PATH"]):
            pytest.skip("Debian 12 does not package scrontab; make test-releases covers it")
        refused = cluster.run("scrontab -", input="#SCRON --mem=4000G\n@yearly true\n")
        # scrontab shows the code of a refusal, but not its words.
        assert refused.returncode != 0 and "Memory required by task" in refused.stdout

        script, output = cluster.work_dir / "cron.sh", cluster.work_dir / "cron.out"
        # The job's environment is that of a login, which knows nothing of this cluster.
        exports = "".join(f"export {key}='{value}'\n" for key, value in cluster.env.items()
                          if key in CLUSTER_VARIABLES)
        script.write_text(f"{exports}{script_body(cluster)}echo done\n")
        cluster.run("scrontab -", input=f"#SCRON -c2 --mem=50G -o {output}\n@yearly sh {script}\n",
                    check=True)
        cluster.wait_until(lambda: output.exists() and "done\n" in output.read_text(), "the job")
        text = output.read_text()
    assert (*read_job(cluster, text), read_step(text)) == (10, 50 * G, Step(1, 50 * G))


def call_restd(cluster, method, path, body=None):
    connection = http.client.HTTPConnection("localhost")
    with socket.socket(socket.AF_UNIX) as connection.sock:
        connection.sock.settimeout(60)
        connection.sock.connect(str(cluster.start_restd()))
        connection.request(method, path, body and json.dumps(body),
                           {"Content-Type": "application/json"})
        return json.load(connection.getresponse())


def rest_request(cluster, fields):
    script = f"#!/bin/sh\n{script_body(cluster)}"
    variables = {key: value for key, value in cluster.env.items()
                 if key in CLUSTER_VARIABLES}
    job = {"current_working_directory": str(cluster.work_dir), "environment": variables, **fields}
    if job["environment"] is None:
        del job["environment"]
    elif cluster.release >= (23, 11):
        job["environment"] = [f"{key}={value}" for key, value in variables.items()]
    return {"job": {**job, "script": script}} if cluster.release >= (23, 11) else {
        "job": job, "script": script}


@pytest.fixture(scope="module")
def rest_answers(puma):
    paths = call_restd(puma, "GET", "/openapi/v3")["paths"]
    path = max(path for path in paths if path.endswith("/job/submit"))
    cases = {**REST, **RAW_REST} if puma.release >= (23, 11) else {
        **REST, "two kinds of memory": (REST_GPU, None)}
    answers = {name: (call_restd(puma, "POST", path, rest_request(puma, fields)), expected)
               for name, (fields, expected) in cases.items()}
    wait_for_all_that_can_run(puma, {answer.get("job_id") for answer, _ in answers.values()}, 10)
    puma.cancel_all()
    return answers


def test_rest_jobs_are_planned_or_refused(puma, rest_answers):
    def outcome(answer):
        if not answer.get("job_id"):
            return None
        output = puma.job_output(answer["job_id"])
        assert "srun:" not in output and read_step(output).tasks in (1, 2, 4), output
        return read_job(puma, output)

    assert {name: outcome(answer) for name, (answer, _) in rest_answers.items()} == {
        name: expected for name, (_, expected) in rest_answers.items()}
    puma.check_daemons()


def test_rest_gets_the_notice(rest_answers):
    answer, _ = rest_answers["memory by the node"]
    assert "resplan: 10 CPUs and 50G" in answer["job_submit_user_msg"]
    assert not rest_answers["nothing"][0].get("job_submit_user_msg")


# Lua's message replaces any before it, and what it changes afterwards is not planned.
@pytest.mark.parametrize("plugins, messages, sized_cpus", [
    ("lua,resplan", ["lua saw 1 CPUs", "resplan: 10 CPUs"], 10),
    ("resplan,lua", ["lua saw 10 CPUs"], 1)])
def test_beside_lua_the_later_plugin_decides(plugins, messages, sized_cpus):
    with Cluster(name="puma", nodes=ONE_NODE, plugins=plugins, lua=LUA) as cluster:
        grant, sized = run_jobs(cluster, ["-n1 --mem=50G", "-n1 -J sized"])
    assert re.findall(r"(?:lua saw|resplan:) \d+ CPUs", grant.stderr) == messages
    assert (grant.cpus, grant.memory_mib) == (10, 50 * G)
    assert (sized.cpus, sized.memory_mib) == (sized_cpus, 50 * G)
