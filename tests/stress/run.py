# SPDX-License-Identifier: GPL-2.0-or-later
"""Submits jobs from several clients while the policy is rewritten, with the plugin under a
sanitizer in a real slurmctld. Exits 1 if a job is lost or wrongly planned, the sanitizer reports
on the plugin, resplan status miscounts, or the plugin's memory grows.

Usage: run.py address|thread SUBMISSIONS SANITIZER_LIBRARY
"""

import itertools
import math
import os
import re
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from typing import Optional

from cluster import BUILD, Cluster
from cluster.config import loopback_environment

CLIENTS = 4
WARM_UP = 200
JOBS_A_QUESTION = 7
RELOAD_SECONDS_MAX = 2.0
PLUGIN = "job_submit_resplan.so"
OPTIONS = {
    # Slurm leaks at exit by design; the heap profile tells the plugin's memory from Slurm's.
    "ASAN_OPTIONS": "detect_leaks=0:symbolize=0:quarantine_size_mb=64",
    "TSAN_OPTIONS": "ignore_noninstrumented_modules=1:report_signal_unsafe=0:detect_deadlocks=0:"
                    "die_after_fork=0:report_thread_leaks=0",
}
LAST_LINE = "    mode: enforce\n"


def policy(ratio_gib: int) -> str:
    """Without its last line this is a valid policy that changes no job."""
    return f"""version: 1
mode: warn
exempt: {{users: [daemon, bin]}}
clusters:
  main:
    node_types:
      standard: {{mem_per_cpu: {ratio_gib}G, cpus: 64, nodes: 1, partitions: [batch]}}
{LAST_LINE}"""


@dataclass(frozen=True)
class Submission:
    job_id: Optional[int]
    memory_gib: int
    start: float
    end: float


@dataclass(frozen=True)
class Edit:
    ratio_gib: int
    finished: float


class Editor(threading.Thread):
    """Writes good policies in the ways that admins do, and breaks the file between them."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(daemon=True)
        self.path = cluster.policy_path
        self.edits = [Edit(5, 0.0)]
        self.faults = 0
        self.done = threading.Event()

    def rename(self, text: str) -> None:
        self.path.with_suffix(".new").write_text(text)
        self.path.with_suffix(".new").replace(self.path)

    def write_slowly(self, text: str) -> None:
        with self.path.open("wb", buffering=0) as file:
            file.write(text.removesuffix(LAST_LINE).encode())
            time.sleep(0.3)
            file.write(LAST_LINE.encode())

    def good(self, ratio_gib: int, slowly: bool) -> None:
        (self.write_slowly if slowly else self.rename)(policy(ratio_gib))
        self.edits.append(Edit(ratio_gib, time.time()))
        time.sleep(RELOAD_SECONDS_MAX + 0.2)

    def run(self) -> None:
        for step, ratio_gib in enumerate(itertools.cycle((2, 3, 4, 5))):
            if self.done.is_set():
                return
            self.good(ratio_gib, slowly=step % 2 == 0)
            if step % 3 == 2:
                if self.faults % 2:
                    self.path.unlink()
                else:
                    self.path.write_text(policy(1)[:-30])
                self.faults += 1
                time.sleep(RELOAD_SECONDS_MAX)

    def ratios_allowed(self, job: Submission) -> set[int]:
        ends = [edit.finished + RELOAD_SECONDS_MAX for edit in self.edits[1:]] + [math.inf]
        return {edit.ratio_gib for edit, end in zip(self.edits, ends)
                if edit.finished <= job.end and job.start <= end}


def jobs_counted(cluster: Cluster) -> dict[str, int]:
    """With no file of its own to compare, it does not wait for a reload."""
    plugin = cluster.resplan("status", env={"RESPLAN_POLICY": os.devnull})["plugin"]
    assert plugin["modes"] == {"batch": "enforce"}, plugin
    return plugin["jobs"]["enforce"]


def submit(cluster: Cluster, count: int) -> list[Submission]:
    def one(number: int) -> Submission:
        memory_gib = 60 + number // CLIENTS % 15 * 4
        if number % JOBS_A_QUESTION == 0:
            jobs_counted(cluster)
        start = time.time()
        result = cluster.sbatch(f"--hold -n1 --mem={memory_gib}G")
        job_id = int(result.stdout) if result.returncode == 0 else None
        return Submission(job_id, memory_gib, start, time.time())

    with ThreadPoolExecutor(CLIENTS) as clients:
        return list(clients.map(one, range(count)))


def heap_bytes(cluster: Cluster) -> tuple[int, int]:
    """What is live of all that was allocated from within the plugin, and of everything."""
    start = len(cluster.console())
    cluster.submit("--hold --job-name=heap")
    blocks = re.findall(r"(\d+) byte\(s\) .*\n((?: +#.*\n)+)", cluster.console()[start:])
    return (sum(int(size) for size, stack in blocks if PLUGIN in stack),
            sum(int(size) for size, _ in blocks))


def check(what: str, found: object, good: bool) -> bool:
    print(f"{what:<44}{found}{'' if good else '  FAILED'}")
    return good


def check_jobs(cluster: Cluster, editor: Editor, jobs: list[Submission]) -> list[bool]:
    lines = cluster.output("squeue --noheader --format='%i %C %m'").splitlines()
    queued = {int(job_id): (int(cpus), memory) for job_id, cpus, memory in map(str.split, lines)}
    lost = len(jobs) - len({job.job_id for job in jobs} & queued.keys())
    wrong = 0
    for job in jobs:
        allowed = {(math.ceil(job.memory_gib / ratio), f"{job.memory_gib}G")
                   for ratio in editor.ratios_allowed(job)}
        wrong += job.job_id in queued and queued[job.job_id] not in allowed
    time.sleep(1)  # for the last lines to be written
    logged = cluster.log().count("resplan: rewrote ") - WARM_UP
    return [check("jobs lost", lost, lost == 0), check("jobs wrongly planned", wrong, wrong == 0),
            check("rewrites logged", logged, logged == len(jobs))]


def check_counts(cluster: Cluster, before: dict[str, int], jobs: int) -> bool:
    added = [count - before[key] for key, count in jobs_counted(cluster).items()]
    return check("jobs counted, by kind", added, added == [jobs, jobs, 0, 0, 0])


def check_reloads(cluster: Cluster, editor: Editor) -> list[bool]:
    log = cluster.log()
    taken = [datetime.fromisoformat(stamp).timestamp()
             for stamp in re.findall(r"\[(\S+)\] resplan: .* is in force", log)[1:]]
    delays = [at - edit.finished for at, edit in zip(taken, editor.edits[1:])]
    faults = log.count("The last good policy stays in force")
    return [
        check("good edits taken", f"{len(taken)} of {len(editor.edits) - 1}",
              len(taken) == len(editor.edits) - 1),
        check("seconds to take effect, median and most",
              f"{statistics.median(delays):.2f}, {max(delays):.2f}",
              max(delays) <= RELOAD_SECONDS_MAX),
        check("broken or deleted files logged", f"{faults} of {editor.faults}",
              faults == editor.faults)]


def check_sanitizer(cluster: Cluster) -> bool:
    """AddressSanitizer and UBSan end the controller, which `Cluster` notices."""
    cluster.check_daemons()
    reports = re.findall(r"WARNING: ThreadSanitizer.*?SUMMARY[^\n]*", cluster.console(), re.S)
    ours = [report for report in reports if PLUGIN in report]
    for report in ours[:3]:
        print(report)
    return check("sanitizer reports on the plugin", len(ours), not ours)


def main() -> int:
    sanitizer, count, library = sys.argv[1], int(sys.argv[2]), sys.argv[3]
    profiled = sanitizer == "address"
    preloaded = loopback_environment().get("LD_PRELOAD", "")
    # ThreadSanitizer cannot work with the address randomization of some kernels.
    with Cluster(policy(5), plugins="heap,resplan" if profiled else "resplan",
                 plugin_dirs=[BUILD / "stress" / sanitizer],
                 wrapper=["setarch", "-R", "env", f"LD_PRELOAD={library} {preloaded}"],
                 controller_env=OPTIONS) as cluster:
        print(f"{cluster.output('sbatch --version').strip()}, {sanitizer} sanitizer: "
              f"{count} submissions from {CLIENTS} clients", flush=True)
        submit(cluster, WARM_UP)
        before = heap_bytes(cluster) if profiled else None
        counted = jobs_counted(cluster)
        editor = Editor(cluster)
        editor.start()
        jobs = submit(cluster, count)
        editor.done.set()
        editor.join()
        editor.good(6, slowly=False)
        results = [*check_jobs(cluster, editor, jobs), *check_reloads(cluster, editor),
                   check_counts(cluster, counted, len(jobs)), check_sanitizer(cluster)]
        if before:
            after = heap_bytes(cluster)
            results.append(check("the plugin's live bytes, before and after",
                                 f"{before[0]}, {after[0]}", 0 < after[0] <= before[0]))
            print(f"{'the whole controller':<44}{before[1]}, {after[1]}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
