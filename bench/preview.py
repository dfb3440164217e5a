# SPDX-License-Identifier: GPL-2.0-or-later
"""Times a preview beside `sbatch --test-only`, and against the size of the script.

Exits 1 if a target is missed.
"""

import os
import shutil
import statistics
import sys
import time
from typing import Callable, Mapping, Sequence

from cluster import RESPLAN, Cluster, start_accounting

SHARE_OF_SBATCH_MAX = 1 / 3
LIVE_SHARE_OF_SBATCH_MAX = 3
# Time for each byte of the largest script, over that of the smallest. Linear growth gives at
# most 1, since starting up weighs more on the smallest; quadratic growth gives up to 16.
GROWTH_MAX = 1.5
SIZES_KIB = (256, 1024, 4096)

HEADER = "#!/bin/bash\n#SBATCH --job-name=align\n#SBATCH --time=4:00:00\n"
REQUESTS = ("-n1 --mem=50G", "-n2 --mem-per-cpu=10G", "-N1 -n40 --mem=205G")
# Each makes the line of a number, and names the exit status that a script of them must give.
LINES: Mapping[str, tuple[Callable[[int], str], int]] = {
    "commands": (lambda i: f"srun ./step --input sample_{i}.dat\n", 0),
    "comments": (lambda i: f"# note {i} on the method\n", 0),
    "directives": (lambda i: f"#SBATCH --comment=sample_{i}\n", 0),
    "faulty directives": (lambda i: f"#SBATCH --memory={i}G\n", 2),
    "one long line": (lambda i: f"word{i} ", 0),
}


def run_ms(argv: Sequence[str], env: Mapping[str, str], status: int) -> float:
    """From starting the process to its end, with its output thrown away."""
    silence = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
    start = time.perf_counter()
    _, result = os.waitpid(os.posix_spawn(argv[0], list(argv), env, file_actions=silence), 0)
    elapsed = time.perf_counter() - start
    if os.waitstatus_to_exitcode(result) != status:
        sys.exit(f"{' '.join(argv)} did not exit with {status}")
    return elapsed * 1000


def medians_ms(commands: Sequence[Sequence[str]], env: Mapping[str, str], rounds: int,
               status: int = 0) -> list[float]:
    """The commands take turns, so that a busy moment slows them all alike."""
    times = [[run_ms(argv, env, status) for argv in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


def verdict(met: bool) -> str:
    return "ok" if met else "MISSED"


def against_sbatch(cluster: Cluster, title: str, option: str, share_max: float,
                   rounds: int = 200) -> bool:
    sbatch = shutil.which("sbatch", path=cluster.env["PATH"]) or sys.exit("sbatch is not installed")
    script = cluster.work_dir / "job.sh"
    print(f"{title}\n{f'median of {rounds} runs, ms':<26}{'resplan':>9}{'sbatch':>9}{'share':>8}")
    met = True
    for request in REQUESTS:
        script.write_text(f"{HEADER}#SBATCH {request}\nsrun ./align\n")
        ours, theirs = medians_ms(
            [[str(RESPLAN), option, str(script)], [sbatch, "--test-only", str(script)]],
            cluster.env, rounds)
        fast = ours / theirs <= share_max
        print(f"{request:<26}{ours:9.2f}{theirs:9.2f}{ours / theirs:8.2f}  {verdict(fast)}")
        met &= fast
    print()
    return met


def script_text(line: Callable[[int], str], size: int) -> str:
    lines = [HEADER]
    size -= len(HEADER)
    while (size := size - len(line(len(lines)))) >= 0:
        lines.append(line(len(lines)))
    return "".join(lines)


def against_size(cluster: Cluster) -> bool:
    print(f"{'median of 9 runs, ms':<26}" + "".join(f"{f'{kib}K':>9}" for kib in SIZES_KIB) +
          f"{'growth':>8}")
    met = True
    for name, (line, status) in LINES.items():
        commands = []
        for kib in SIZES_KIB:
            script = cluster.work_dir / f"{kib}.sh"
            script.write_text(script_text(line, kib * 1024))
            commands.append([str(RESPLAN), "--offline", str(script)])
        times = medians_ms(commands, cluster.env, 9, status)
        growth = (times[-1] / SIZES_KIB[-1]) / (times[0] / SIZES_KIB[0])
        print(f"{name:<26}" + "".join(f"{ms:9.2f}" for ms in times) +
              f"{growth:8.2f}  {verdict(growth <= GROWTH_MAX)}")
        met &= growth <= GROWTH_MAX
    return met


def give_budget(cluster: Cluster) -> None:
    user = cluster.output("id -un").strip()
    cluster.output("sacctmgr --immediate add account lab GrpTRESMins=cpu=1000000")
    cluster.output(f"sacctmgr --immediate add user {user} Account=lab")
    cluster.env["SBATCH_ACCOUNT"] = "lab"
    cluster.wait_until(lambda: cluster.sbatch("--test-only").returncode == 0, "the account")


def main() -> int:
    with Cluster() as cluster:
        print(f"{cluster.output('sbatch --version').strip()}, {len(cluster.nodes)} idle nodes\n")
        results = [against_sbatch(cluster, "Offline", "--offline", SHARE_OF_SBATCH_MAX),
                   against_size(cluster)]
        print()
        results.append(against_sbatch(cluster, "Live", "--live", LIVE_SHARE_OF_SBATCH_MAX))
    with Cluster(before_slurm=start_accounting,
                 extra_conf=["AccountingStorageEnforce=limits,qos,safe"]) as cluster:
        give_budget(cluster)
        results.append(against_sbatch(cluster, "Live, with limits enforced through slurmdbd",
                                      "--live", LIVE_SHARE_OF_SBATCH_MAX, 30))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
