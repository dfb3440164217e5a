# SPDX-License-Identifier: GPL-2.0-or-later
"""Times `resplan replay` on a million generated records, which take 300 MB of $TMPDIR.

Exits 1 if a target is missed.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from cluster import RESPLAN, SHIPPED_POLICY, clean_environment
from preview import verdict

MILLION = 1_000_000
SECONDS_MAX = 10
MEGABYTES_MAX = 200  # within what a login node allows a user
DISTINCT = 100_000
HEADER = ("JobID|Cluster|Partition|Account|User|QOS|Reservation|ReqTRES|AllocTRES|"
          "NodeList|TimelimitRaw|Constraints|Start|SubmitLine|End|AdminComment|ElapsedRaw\n")
FIRST_START = 1_767_225_600  # of 2026
YEAR = 365 * 86400


class Result(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def moment(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def draw_record(draw: random.Random) -> str:
    """All but the id. Half of the command lines have options to read."""
    nodes = draw.choice([1] * 8 + [2, 4])
    cpus = draw.choice([1, 1, 1, 2, 4, 8, 16, 40, 94])
    gib = draw.choice([1, 4, 5 * cpus, 5 * cpus, 16, 50, 200, 600, 4000])
    gpus = draw.random() < 0.1
    number = draw.randrange(MILLION)
    options = f"-N{nodes} -c{cpus} --mem={gib}G --time=4:00:00"
    line = draw.choices([
        f"sbatch align.sh sample_{number}.fastq",
        f"sbatch --parsable --job-name=run_{number} {options} -o logs/%j.out job.sh",
        f"sbatch {options} --wrap=zcat {number}.gz | sort | uniq -c",
        f"srun {options} -J shell_{number} --pty bash"], [50, 35, 10, 5])[0]
    tres = (f"billing={nodes * cpus},cpu={nodes * cpus},{'gres/gpu=4,' * gpus}"
            f"mem={nodes * gib}G,node={nodes}")
    partition = "gpu_standard" if gpus else draw.choice(["standard"] * 4 + ["windfall"])
    comment = "" if draw.random() < 0.8 else (
        f"resplan: asked cpus={nodes} mem={nodes * gib}G partition={partition} granted "
        f"cpus={nodes * cpus} mem={nodes * gib}G nodes={nodes} partition={partition} type=standard")
    constraint = "intel|amd" if draw.random() < 0.05 else ""
    prefix, first = ("g", draw.randrange(12)) if gpus else ("n", draw.randrange(297))
    hosts = f"{prefix}{first}" if nodes == 1 else f"{prefix}[{first}-{first + nodes - 1}]"
    start, seconds = FIRST_START + draw.randrange(YEAR), draw.randrange(86400)
    return (f"|puma|{partition}|group{draw.randrange(500)}|user{draw.randrange(3000)}|normal||"
            f"{tres}|{tres}|{hosts}|1440|{constraint}|{moment(start)}|{line}|"
            f"{moment(start + seconds)}|{comment}|{seconds}\n")


def generate(path: Path, count: int) -> None:
    draw = random.Random(1)
    records = [draw_record(draw) for _ in range(DISTINCT)]
    with path.open("w") as file:
        file.write(HEADER)
        for first in range(1, count, DISTINCT):
            file.write("".join(f"{job}{rest}" for job, rest in enumerate(records, first)))


def replay(path: Path, count: int) -> Result:
    argv = [str(RESPLAN), "replay", "--json", f"--policy={SHIPPED_POLICY}", f"--from={path}"]
    with tempfile.TemporaryFile() as answer:
        start = time.perf_counter()
        process = subprocess.Popen(argv, stdout=answer, stderr=answer, env=clean_environment())
        # ru_maxrss would count this Python's memory, which the child had until its exec.
        kilobytes = 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            status = Path(f"/proc/{process.pid}/status").read_text()
            kilobytes = max([kilobytes, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        answer.seek(0)
        text = answer.read().decode()
    if process.returncode != 0 or json.loads(text)["total"]["jobs"] != count:
        sys.exit(f"resplan did not replay all {count} records:\n{text[:2000]}")
    return Result(seconds, ended[2].ru_utime + ended[2].ru_stime, kilobytes * 1.024 / 1000)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sacct.txt"
        generate(path, MILLION)
        result = replay(path, MILLION)
    # Other work on the machine stretches the clock's time, but hardly the CPU time.
    fast, small = result.cpu_seconds <= SECONDS_MAX, result.megabytes <= MEGABYTES_MAX
    print(f"resplan replay on {MILLION:,} records took {result.seconds:.1f} s\n"
          f"  CPU time     {result.cpu_seconds:6.1f} s   {verdict(fast)}\n"
          f"  peak memory  {result.megabytes:6.1f} MB  {verdict(small)}")
    return 0 if fast and small else 1


if __name__ == "__main__":
    sys.exit(main())
