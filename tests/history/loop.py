# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs jobs of known appetite, follows review's advice, and runs them again. Slurm kills a job that
takes more memory than it has, and each process that ends well prints a line that starts "done"."""

from typing import Any, Mapping, NamedTuple

from cluster import Cluster

from .jobs import submit_script, wait_for_accounting


class Job(NamedTuple):
    tasks: str  # the directives for tasks and CPUs, which stay unless the advice has its own
    rest: str  # those that the advice replaces
    body: str
    done: list[str]
    follows: str = "next"
    array: str = ""


def advised(job: Job, review: Any) -> Job:
    options = review[job.follows]["options"]
    has_tasks = any(option.startswith("--ntasks=") for option in options)
    return job._replace(tasks="" if has_tasks else job.tasks, rest=" ".join(options))


def run(cluster: Cluster, jobs: Mapping[str, Job]) -> dict[str, Any]:
    """The review of each job, once all its processes have ended well."""
    ids = {name: submit_script(cluster, name, f"-A reviewed -o done-%A-%a.out --open-mode=append "
                               f"{job.array} {job.tasks} {job.rest}", job.body)
           for name, job in jobs.items()}

    hurried = set()

    def all_ended() -> bool:
        # A requeued job would wait two minutes. slurmd refuses one that starts again in the second
        # in which its credential was revoked.
        for line in cluster.output("squeue -h -t PENDING -o '%i %r'").splitlines():
            if line.endswith(" BeginTime") and line not in hurried:
                cluster.output(f"scontrol update jobid={line.split()[0]} starttime=now+2")
                hurried.add(line)
        return not cluster.queue()

    cluster.wait_until(all_ended, "the jobs to end")
    wait_for_accounting(cluster)
    reviews = {}
    for name, job_id in ids.items():
        output = "".join(path.read_text() for path in cluster.work_dir.glob(f"done-{job_id}-*"))
        done = sorted(line[5:] for line in output.splitlines() if line.startswith("done "))
        [reviews[name]] = cluster.resplan(f"review {job_id}")["jobs"]
        assert (reviews[name]["state"], done) == ("COMPLETED", jobs[name].done), (
            f"{name}: {jobs[name]}\n{output}{cluster.output(f'sacct -D -j {job_id}')}")
    return reviews


def close_loop(cluster: Cluster, jobs: Mapping[str, Job]) -> dict[str, Any]:
    """The first reviews. Each job ran again on fewer CPUs, and on those that were foretold unless
    its tasks were unknown."""
    first = run(cluster, jobs)
    second = run(cluster, {name: advised(job, first[name]) for name, job in jobs.items()})
    for name, job in jobs.items():
        advice, held = first[name][job.follows], second[name]["held"]
        assert advice["cpus"] <= held["cpus"] < first[name]["held"]["cpus"], name
        assert held["cpus"] == advice["cpus"] or advised(job, first[name]).tasks, name
        assert held["time_minutes"] == advice["time_minutes"] < 120, name
    return first
