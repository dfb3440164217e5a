# SPDX-License-Identifier: GPL-2.0-or-later
"""Times a preview on a small cluster without accounting, and that of a very long script.

Exits 1 if a target is missed.
"""

import os
import shutil
import statistics
import sys
import time
from typing import Callable, Mapping, Sequence

from cluster import RESPLAN, Cluster

MS_MAX = 100  # which feels instant
ROUNDS = 30
LONG_SCRIPT_BYTES = 4 * 2**20  # the most that Slurm takes by default
LONG_SCRIPT_MS_MAX = 2000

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


def beside_sbatch(cluster: Cluster) -> bool:
    """sbatch's time is shown for scale, and is no target."""
    sbatch = shutil.which("sbatch", path=cluster.env["PATH"]) or sys.exit("sbatch is not installed")
    script = cluster.work_dir / "job.sh"
    print(f"{f'median of {ROUNDS} runs, ms':<26}{'--offline':>10}{'--live':>10}{'sbatch':>10}")
    met = True
    for request in REQUESTS:
        script.write_text(f"{HEADER}#SBATCH {request}\nsrun ./align\n")
        offline, live, theirs = medians_ms(
            [[str(RESPLAN), "--offline", str(script)], [str(RESPLAN), "--live", str(script)],
             [sbatch, "--test-only", str(script)]], cluster.env, ROUNDS)
        fast = max(offline, live) <= MS_MAX
        print(f"{request:<26}{offline:10.1f}{live:10.1f}{theirs:10.1f}  {verdict(fast)}")
        met &= fast
    return met


def script_text(line: Callable[[int], str], size: int) -> str:
    lines = [HEADER]
    size -= len(HEADER)
    while (size := size - len(line(len(lines)))) >= 0:
        lines.append(line(len(lines)))
    return "".join(lines)


def long_scripts(cluster: Cluster) -> bool:
    print(f"\nA script of {LONG_SCRIPT_BYTES // 2**20} MiB, median of 3 runs, ms")
    script = cluster.work_dir / "long.sh"
    met = True
    for name, (line, status) in LINES.items():
        script.write_text(script_text(line, LONG_SCRIPT_BYTES))
        ms, = medians_ms([[str(RESPLAN), "--offline", str(script)]], cluster.env, 3, status)
        print(f"{name:<26}{ms:10.0f}  {verdict(ms <= LONG_SCRIPT_MS_MAX)}")
        met &= ms <= LONG_SCRIPT_MS_MAX
    return met


def main() -> int:
    with Cluster() as cluster:
        print(f"{cluster.output('sbatch --version').strip()}, {len(cluster.nodes)} idle nodes\n")
        results = [beside_sbatch(cluster), long_scripts(cluster)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
