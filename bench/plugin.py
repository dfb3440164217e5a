# SPDX-License-Identifier: GPL-2.0-or-later
"""Times the plugin inside a real slurmctld, beside an equivalent job_submit.lua.

The hook holds the controller's locks, so every user waits for it. Exits 1 if it takes over 2 ms
for any job, script or policy. Its share of Lua's time is printed, and not judged.
"""

import random
import re
import statistics
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Optional

from cluster import BUILD, Cluster

STARTS = 3  # of each controller: where its pages lie moves a median by a tenth
ROUNDS = 50  # after each start
HOOK_MAX_US = 2000
JOBS = {"unchanged": "-n1 -c10 --mem=50G", "default": "-n4", "raised": "-n1 --mem=50G",
        "raised -c": "-n1 -c2 --mem=50G"}
# The plugin between the two timers, and the number of clusters in its policy.
# Of 100 partitions and 50 types, how many types the job's partition has.
MIXED = {"resplan, 5 of 50 types": 5, "resplan, all 50 types": 50}
CONTENDERS: dict[str, tuple[Optional[str], int]] = {
    "no plugin": (None, 3),
    "resplan, 3 clusters": ("resplan", 3),
    "resplan, 1,000 clusters": ("resplan", 1000),
    **{name: ("resplan", 1) for name in MIXED},
    "Lua, 3 clusters": ("lua", 3),
    "Lua, 1,000 clusters": ("lua", 1000),
}
LARGE_SCRIPT = "srun -n1 -c1 ./work\n" * 200000  # 4 MB, near the most that Slurm takes
# As on a login node with a few modules loaded. The plugin has to search it.
ENVIRONMENT = {f"SITE_VARIABLE_{number}": "/opt/software/bin" for number in range(30)}


def make_cluster(plugin: Optional[str], count: int) -> Cluster:
    names = [*(f"other{number}" for number in range(count - 1)), "main"]
    node = "{mem_per_cpu: 5G, cpus: 94, nodes: 1, partitions: [standard]}"
    policy = "version: 1\nchoices: {spare_memory: fill}\nclusters:\n" + "".join(
        f"  {name}: {{node_types: {{standard: {node}}}}}\n" for name in names)
    lua = "clusters = {\n" + "".join(
        f'{name} = {{standard = {{name = "standard", mem_per_cpu = 5120, cpus = 94}}}},\n'
        for name in names) + "}\n" + Path(__file__).with_suffix(".lua").read_text()
    return Cluster(policy, "main", plugins=",".join(filter(None, ["start", plugin, "stop"])),
                   lua=lua, plugin_dirs=[BUILD / "bench"])


def mixed_policy(width: int) -> str:
    types = {f"t{number}": f"{{cpus: {32 + 2 * number}, mem_per_cpu: {5120 + number % 7 * 512}M, "
                           f"feature: f{number}, node_names: 'n{number}x[1-20]'}}"
             for number in range(50)}
    names = ["standard", *(f"p{number}" for number in range(99))]
    return ("version: 1\nclusters:\n  main:\n    defaults: {mem_per_cpu: 2G}\n    node_types:\n" +
            "".join(f"      {name}: {keys}\n" for name, keys in types.items()) +
            "    partitions:\n" +
            "".join(f"      {name}: {{types: [{', '.join(list(types)[:50 if index else width])}], "
                    "mem_per_cpu: 5G}\n" for index, name in enumerate(names)))


def visible_work(cluster: Cluster, args: str) -> list[object]:
    """What a user and an admin see of a job that runs."""
    start = len(cluster.log())
    result = cluster.sbatch(args, "env | grep -e CPUS_PER_TASK | sort")
    job_id = int(result.stdout)
    cluster.wait(job_id)
    fields = cluster.job(job_id)
    return [re.findall(r"resplan: .*", result.stderr + cluster.log()[start:]),
            [fields.get(key) for key in ("NumCPUs", "CPUs/Task", "MinMemoryNode", "MinMemoryCPU",
                                         "AdminComment")],
            cluster.job_output(job_id)]


def time_us(cluster: Cluster, job: str, number: int, body: str = "true") -> float:
    """With an account of its own, no request is like another."""
    result = cluster.sbatch(f"--hold {JOBS[job]} --account=a{number}", body, env=ENVIRONMENT)
    match = re.search(r"elapsed_ns=(\d+)", result.stderr) or sys.exit(f"no timing in {result}")
    return int(match[1]) / 1000


def medians_us(clusters: dict[str, Cluster]) -> dict[tuple[str, str], float]:
    """Contenders and jobs take turns in a new order each round, so load slows them all alike."""
    times: dict[tuple[str, str], list[float]] = {
        (name, job): [] for name in clusters for job in JOBS}
    order = random.Random(1)
    for _ in range(STARTS):
        for cluster in clusters.values():
            cluster.restart_controller()
        for number in range(ROUNDS):
            for name, job in order.sample(list(times), len(times)):
                times[name, job].append(time_us(clusters[name], job, number))
    return {key: statistics.median(values) for key, values in times.items()}


def print_row(title: str, values: list[float]) -> None:
    print(f"{title:<26}" + "".join(f"{value:15.3f}" for value in values))


def judge(what: str, values: list[float], most: float) -> bool:
    met = max(values) <= most
    print(f"{what}: at most {max(values):.3f}, {'within' if met else 'MISSED: above'} {most:g}")
    return met


def main() -> int:
    with ExitStack() as stack:
        clusters = {name: stack.enter_context(make_cluster(*contender))
                    for name, contender in CONTENDERS.items()}
        for name, width in MIXED.items():
            clusters[name].policy_path.write_text(mixed_policy(width))
        ours, lua = "resplan, 3 clusters", "Lua, 3 clusters"
        print(clusters[ours].output("sbatch --version"))
        for args in JOBS.values():
            work = [visible_work(clusters[name], args) for name in (ours, lua)]
            if work[0] != work[1]:
                sys.exit(f"plugin.lua is not equivalent for {args}:\n{work[0]}\n{work[1]}")
        us = medians_us(clusters)
        large_us = [statistics.median(time_us(clusters[name], "raised", number, LARGE_SCRIPT)
                                      for number in range(15)) for name in (ours, *MIXED)]

    print(f"median of {STARTS * ROUNDS} jobs, us".ljust(26) + "".join(f"{j:>15}" for j in JOBS))
    for name in CONTENDERS:
        print_row(name, [us[name, job] for job in JOBS])
    of_lua = [us[ours, job] / us[lua, job] for job in JOBS]
    growth = [us["resplan, 1,000 clusters", job] / us[ours, job] for job in JOBS]
    print_row("share of Lua", of_lua)
    print_row("1,000 clusters over 3", growth)
    print()
    results = [judge(f"{name}, us", [us[name, job] for job in JOBS], HOOK_MAX_US)
               for name, (plugin, _) in CONTENDERS.items() if plugin == "resplan"]
    results.append(judge("With a script of 4 MB, also with 50 types, us", large_us, HOOK_MAX_US))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
