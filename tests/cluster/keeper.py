# SPDX-License-Identifier: GPL-2.0-or-later
"""The process that owns a cluster's daemons and folder, so that neither outlives the tests.

Run as a program, it starts the daemons that it is asked for on standard input. When that closes,
which the kernel sees to however the parent ends, it kills all it started and removes the folder.
It is a subreaper, so slurmstepd and jobs stay its descendants although they detach themselves.
"""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Mapping, Sequence

PR_SET_CHILD_SUBREAPER = 36
# Clients such as srun are not the keeper's descendants. It knows them by this variable.
MARK = "THROWAWAY_CLUSTER"


class Keeper:
    """The parent's handle on a keeper process."""

    def __init__(self, folder: Path) -> None:
        self._lock = threading.Lock()
        self._process = subprocess.Popen(
            [sys.executable, "-I", __file__, folder], stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, text=True, start_new_session=True, cwd="/")

    def spawn(self, argv: Sequence[str], env: Mapping[str, str], output: Path) -> int:
        """Starts a daemon and returns its process id."""
        assert self._process.stdin and self._process.stdout
        with self._lock:
            print(json.dumps([argv, env, str(output)]), file=self._process.stdin, flush=True)
            answer = json.loads(self._process.stdout.readline())
        if isinstance(answer, str):
            raise OSError(f"cannot start {argv[0]}: {answer}")
        return int(answer)

    def close(self) -> None:
        self._process.communicate()


def stat_fields(pid: int) -> list[str]:
    """What follows the name in /proc/PID/stat: state, parent and so on. Empty once it is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()
    except OSError:
        return []


def is_running(pid: int) -> bool:
    return stat_fields(pid)[:1] not in ([], ["Z"])


def is_marked(pid: int, folder: str) -> bool:
    try:
        return f"{MARK}={folder}".encode() in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
    except OSError:
        return False


def kill_everything(folder: str) -> None:
    """Kills children, then the orphans that this makes children, until there are none."""
    me = str(os.getpid())
    while ours := [pid for pid in map(int, filter(str.isdigit, os.listdir("/proc")))
                   if stat_fields(pid)[1:2] == [me] or is_marked(pid, folder)]:
        for pid in ours:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.01)


def reap(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def serve(folder: str) -> None:
    for line in sys.stdin:
        argv, env, output = json.loads(line)
        answer: object
        try:
            with open(output, "ab") as log:
                answer = subprocess.Popen(argv, env=env, cwd=folder, stdin=subprocess.DEVNULL,
                                          stdout=log, stderr=log, start_new_session=True).pid
        except OSError as error:
            answer = str(error)
        print(json.dumps(answer), flush=True)


def main(folder: str) -> None:
    endings = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGCHLD, reap)
    for ending in endings:
        signal.signal(ending, lambda *_: sys.exit(1))
    try:
        serve(folder)
    finally:
        signal.pthread_sigmask(signal.SIG_BLOCK, endings)
        kill_everything(folder)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
