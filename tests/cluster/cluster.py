# SPDX-License-Identifier: GPL-2.0-or-later
"""Starting, using and stopping the throwaway cluster."""

import json
import os
import pwd
import re
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Iterable, Mapping, Optional, Sequence, TypeVar, Union

from . import config
from .checkout import BUILD, RESPLAN, ROOT, SHIPPED_POLICY, clean_environment
from .keeper import MARK, Keeper, is_running
from .nodes import make_nodes, read_site
from .ports import Ports

T = TypeVar("T")
Args = Union[str, Sequence[Union[str, Path]]]  # a string is split as a shell would split it
Result = subprocess.CompletedProcess[str]

TIMEOUT_SECONDS = 120.0
POLL_SECONDS = 0.05
# Every Debian has this account. Slurm gives "nobody" a meaning of its own.
ORDINARY_USER = "daemon"


class ClusterError(RuntimeError):
    """The cluster did not do what a test needs in order to go on."""


def words(args: Args) -> list[str]:
    return shlex.split(args) if isinstance(args, str) else [str(word) for word in args]


class Cluster:
    """Real munged, slurmctld and slurmd for one cluster of a policy. Use it in a `with`.

    policy          a policy file, or a policy's text; it is copied to `policy_path`
    name            which of its clusters; the policy's default unless given
    nodes           nodes by type; a type that is left out has those of the policy, up to 4
    plugins         JobSubmitPlugins, or None
    extra_conf      lines for slurm.conf; one that repeats a setting of ours replaces it
    lua             the text of job_submit.lua
    partitions      more options by partition; a new name is made over the standard nodes
    features        more features, by node type or by node
    wrapper         a command to run slurmctld under, such as valgrind
    controller_env  more variables for slurmctld alone, such as LD_PRELOAD
    plugin_dirs     folders searched before the built plugin and Slurm's own
    before_slurm    called once munged is up and the files are written: the place to start slurmdbd
    """

    def __init__(self, policy: Union[Path, str] = SHIPPED_POLICY, name: Optional[str] = None, *,
                 nodes: Optional[Mapping[str, int]] = None, plugins: Optional[str] = "resplan",
                 extra_conf: Sequence[str] = (), lua: Optional[str] = None,
                 partitions: Optional[Mapping[str, str]] = None,
                 features: Optional[Mapping[str, list[str]]] = None, wrapper: Args = (),
                 controller_env: Optional[Mapping[str, str]] = None,
                 plugin_dirs: Sequence[Union[Path, str]] = (),
                 before_slurm: Optional[Callable[["Cluster"], None]] = None) -> None:
        is_text = isinstance(policy, str) and "\n" in policy
        self._policy_text = str(policy) if is_text else Path(policy).read_text(encoding="utf-8")
        self._site = read_site(self._policy_text, name)
        self.name = self._site.name
        self.types = self._site.types
        self.nodes = make_nodes(self._site, nodes or {}, features or {})
        self.node_type = {node.name: node.type.name for node in self.nodes.values()}
        self.plugins = plugins
        self.extra_conf = list(extra_conf)
        self.wrapper = words(wrapper)
        self.controller_env = dict(controller_env or {})
        self.pids: dict[str, int] = {}  # by daemon: munged, slurmctld, a node's name
        self._lua = lua
        self._partitions = partitions or {}
        self._plugin_dirs = list(plugin_dirs)
        self._before_slurm = before_slurm

    def __enter__(self) -> "Cluster":
        self.dir = Path(tempfile.mkdtemp(prefix="resplan-"))
        self._keeper = Keeper(self.dir)
        self.ports = Ports()
        try:
            self._lay_out()
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._keeper.close()
        self.ports.close()

    # Commands

    def run(self, argv: Args, user: Optional[str] = None, input: Optional[str] = None, *,
            env: Optional[Mapping[str, str]] = None, check: bool = False,
            timeout: float = TIMEOUT_SECONDS) -> Result:
        """Runs a command in `work_dir`, with `env` added. Only root can name another `user`."""
        identity: dict[str, Any] = {}
        variables = dict(self.env)
        if user is not None:
            account = pwd.getpwnam(user)
            if account.pw_uid != os.getuid():
                if os.getuid() != 0:
                    raise ClusterError(f"only root can run a command as {user}")
                identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
                variables.update(USER=user, LOGNAME=user, HOME=str(self.work_dir))
        result: Result = subprocess.run(
            words(argv), input=input or "", env={**variables, **(env or {})}, cwd=self.work_dir,
            capture_output=True, encoding="utf-8", errors="replace", timeout=timeout, **identity)
        if check and result.returncode != 0:
            raise ClusterError(f"{shlex.join(result.args)} exited with {result.returncode}:\n"
                               f"{result.stdout}{result.stderr}")
        return result

    def output(self, argv: Args, user: Optional[str] = None) -> str:
        """The standard output of a command that must succeed."""
        return self.run(argv, user, check=True).stdout

    def resplan(self, args: Args, input: Optional[str] = None,
                env: Optional[Mapping[str, str]] = None) -> Any:
        """resplan's JSON answer on this cluster, whatever its status."""
        argv = words(args)
        place = 1 if argv and re.fullmatch("[a-z]+", argv[0]) else 0  # after a subcommand
        result = self.run([RESPLAN, *argv[:place], "--json", *argv[place:]], input=input, env=env)
        try:
            return json.loads(result.stdout)
        except ValueError:
            raise ClusterError(f"resplan printed no JSON: {result}") from None

    def sbatch(self, args: Args, body: str = "true", user: Optional[str] = None,
               env: Optional[Mapping[str, str]] = None) -> Result:
        """Submits a script, which may be refused. A body without #! runs under /bin/sh."""
        script = body if body.startswith("#!") else f"#!/bin/sh\n{body}\n"
        return self.run(["sbatch", "--parsable", *words(args)], user, script, env=env)

    def submit(self, args: Args, body: str = "true", user: Optional[str] = None) -> int:
        """Submits a script that must be accepted, and returns the job's id."""
        result = self.sbatch(args, body, user)
        if result.returncode != 0:
            raise ClusterError(f"sbatch {args} was refused: {result.stderr}")
        return int(result.stdout.split(";")[0])

    def job(self, job_id: Union[int, str]) -> dict[str, str]:
        """The fields of `scontrol show job`. They are what was asked until the job starts."""
        return job_fields(self.output(["scontrol", "show", "job", str(job_id)]))

    def job_output(self, job_id: int) -> str:
        return (self.work_dir / f"slurm-{job_id}.out").read_text(errors="replace")

    def queue(self) -> dict[int, str]:
        """The state of each job that has not ended. An array counts once."""
        lines = self.output("squeue --all --noheader --format='%F %T'").splitlines()
        return {int(job_id): state for job_id, state in map(str.split, lines)}

    def wait(self, job_ids: Union[int, Iterable[int], None] = None, state: Optional[str] = None,
             timeout: float = TIMEOUT_SECONDS) -> None:
        """Waits until those jobs, or all, have ended; or until they are in a state like RUNNING."""
        wanted = None if job_ids is None else [job_ids] if isinstance(job_ids, int) else [*job_ids]

        def reached() -> bool:
            queue = self.queue()
            return all(queue.get(job) == state for job in (queue if wanted is None else wanted))

        self.wait_until(reached, f"jobs {wanted or ''} to be {state or 'over'}", timeout)

    def cancel_all(self) -> None:
        if queue := self.queue():
            self.run(["scancel", *map(str, queue)])
        self.wait()

    def wait_until(self, condition: Callable[[], Optional[T]], what: str,
                   timeout: float = TIMEOUT_SECONDS) -> T:
        """Polls for a true value and returns it. Fails at once if a daemon has died."""
        deadline = time.monotonic() + timeout
        asked = time.monotonic()
        while not (value := condition()):
            self.check_daemons()
            if time.monotonic() > deadline:
                raise ClusterError(f"waited {timeout:g} s for {what}\n{self._tail('slurmctld')}")
            # squeue reads every job, so with thousands of them polling could starve the jobs.
            time.sleep(min(1.0, max(POLL_SECONDS, 4 * (time.monotonic() - asked))))
            asked = time.monotonic()
        return value

    def nodes_of(self, type_name: str) -> list[str]:
        return [name for name, kind in self.node_type.items() if kind == type_name]

    # Daemons

    def log(self, daemon: str = "slurmctld") -> str:
        """All that a daemon has logged, across restarts."""
        return self._read(f"{daemon}.log")

    def console(self, daemon: str = "slurmctld") -> str:
        """All that a daemon has printed, which is where sanitizers and valgrind report."""
        return self._read(f"{daemon}.out")

    def start_daemon(self, name: str, argv: Args, env: Optional[Mapping[str, str]] = None) -> None:
        """Starts a program that stays in the foreground. It ends with the cluster."""
        variables = {**self.env, **(env or {})}
        if env and "LD_PRELOAD" in env and "LD_PRELOAD" in self.env:
            variables["LD_PRELOAD"] += " " + self.env["LD_PRELOAD"]
        self.pids[name] = self._keeper.spawn(words(argv), variables,
                                             self.dir / "log" / f"{name}.out")

    def stop_daemon(self, name: str, how: signal.Signals = signal.SIGTERM) -> None:
        pid = self.pids.pop(name)
        if is_running(pid):
            os.kill(pid, how)
        self.wait_until(lambda: not is_running(pid), f"{name} to stop")

    def check_daemons(self) -> None:
        for name, pid in list(self.pids.items()):
            if not is_running(pid):
                del self.pids[name]
                raise ClusterError(f"{name} has died:\n{self._tail(name)}")

    def start_controller(self, *flags: str) -> None:
        """Raises ClusterError, with the end of its log, if slurmctld does not come up."""
        self.start_daemon("slurmctld", [*self.wrapper, "slurmctld", "-D", *flags],
                          self.controller_env)
        # A Slurm command would sleep for a second after each refused connection.
        self.wait_until(lambda: is_listening(self._controller_port), "slurmctld to listen")
        self.wait_until(lambda: self.run("scontrol ping").stdout.count("is UP"), "slurmctld")

    def stop_controller(self, how: signal.Signals = signal.SIGTERM) -> None:
        self.stop_daemon("slurmctld", how)

    def restart_controller(self) -> None:
        self.stop_controller()
        self.start_controller()
        self._wait_for_nodes()

    def start_restd(self) -> Path:
        """Starts slurmrestd, unless it is running, on a Unix socket, which it returns.

        It will not run as root, so under root it and the jobs sent through it are ORDINARY_USER's.
        """
        path = self.work_dir / "restd.socket"
        if "slurmrestd" in self.pids:
            return path
        # Its other plugins refuse to load without slurmdbd.
        api = "slurmctld" if self.release >= (23, 11) else "v0.0.38"
        argv = ["slurmrestd", "-a", "rest_auth/local", "-s", api, f"unix:{path}"]
        if os.getuid() == 0:
            account = pwd.getpwnam(ORDINARY_USER)
            self.start_daemon("slurmrestd", ["setpriv", f"--reuid={account.pw_uid}",
                                             f"--regid={account.pw_gid}", "--clear-groups", *argv])
        else:
            # Our only user is SlurmUser. 26.05 has no such option and stops, saying so.
            self.start_daemon("slurmrestd", argv, {"SLURMRESTD_SECURITY": "disable_user_check"})
        self.wait_until(lambda: accepts(path), "slurmrestd to listen")
        return path

    def write_conf(self) -> None:
        """Writes slurm.conf again, after a change to `plugins` or `extra_conf`."""
        nodes = list(self.nodes.values())
        settings = config.settings(self.name, self.dir, self._controller_port)
        settings["GresTypes"] = config.gres_types(nodes)
        folders = [*self._plugin_dirs, self.dir / "plugins", self._slurm_plugin_dir()]
        settings["PluginDir"] = ":".join(map(str, folders))
        if self.plugins:
            settings["JobSubmitPlugins"] = self.plugins
        replaced = {line.partition("=")[0].strip().lower() for line in self.extra_conf}
        lines = [f"{key}={value}" for key, value in settings.items() if key.lower() not in replaced]
        lines += [config.node_line(node, self._node_ports[node.name]) for node in nodes]
        lines += config.partition_lines(self._site, nodes, self._partitions)
        self.conf_path.write_text("\n".join([*lines, *self.extra_conf, ""]))

    def _slurm_plugin_dir(self) -> str:
        return self.output([ROOT / "scripts" / "slurm-plugin-dir"]).strip()

    def _lay_out(self) -> None:
        self.conf_path = self.dir / "slurm.conf"
        self.policy_path = self.dir / "resplan.yaml"
        self.work_dir = self.dir / "work"
        self.env = {**clean_environment(), "SLURM_CONF": str(self.conf_path), MARK: str(self.dir)}
        for program in ("munged", "slurmctld", "slurmd", "sbatch"):
            if not shutil.which(program, path=self.env["PATH"]):
                raise ClusterError(f"{program} is missing; run: scripts/packages install cluster")
        # Other users' commands read slurm.conf and each PluginDir, and the checkout may be private.
        os.umask(0o022)
        for name in ("state", "spool", "log", "dev", "plugins", "work"):
            (self.dir / name).mkdir()
        for plugin in BUILD.glob("*.so"):
            shutil.copyfile(plugin, self.dir / "plugins" / plugin.name)
        self.dir.chmod(0o755)
        self.work_dir.chmod(0o1777)
        if renaming := config.loopback_environment():
            self.env.update(renaming)
            if (trial := self.run("hostname")).stdout.strip() != config.host_name():
                raise ClusterError("Slurm would not listen on 127.0.0.1 here without nss_wrapper; "
                                   f"run: scripts/packages install cluster\n{trial.stderr}")
        self._controller_port = self.ports.take()
        self._node_ports = {name: self.ports.take() for name in self.nodes}
        self.write_conf()
        self.release = tuple(map(int, re.findall(r"\d+", self.output("slurmd -V"))[:3]))
        self.policy_path.write_text(self._policy_text, encoding="utf-8")
        (self.dir / "cgroup.conf").write_text(config.cgroup_conf(self.release))
        (self.dir / "gres.conf").write_text(config.gres_conf(self.nodes.values(), self.dir / "dev"))
        for index in range(max(kind.gpus for kind in self.types.values())):
            (self.dir / "dev" / f"gpu{index}").symlink_to(os.devnull)
        if self._lua is not None:
            (self.dir / "job_submit.lua").write_text(self._lua)

    def _start(self) -> None:
        key = self.dir / "munge.key"
        key.touch(0o600)
        key.write_bytes(os.urandom(128))
        self.munge_socket = self.dir / "munge.socket"
        self.start_daemon("munged", [
            "munged", "--foreground", "--force", f"--key-file={key}",
            f"--socket={self.munge_socket}", f"--pid-file={self.dir}/munge.pid",
            f"--seed-file={self.dir}/munge.seed"])
        self.wait_until(self.munge_socket.exists, "munged to listen")
        if self._before_slurm:
            self._before_slurm(self)
        self.start_controller()
        if "Duplicated NodeHostName" in self.log():
            raise ClusterError("this Slurm runs one node a host; "
                               "configure it with --enable-multiple-slurmd")
        for name in self.nodes:
            (self.dir / "spool" / name).mkdir()
            self.start_daemon(name, ["slurmd", "-D", "-N", name])
        self._wait_for_nodes()

    def _wait_for_nodes(self) -> None:
        def all_registered() -> bool:
            states = self.output("sinfo --all --Node --noheader --format=%T")
            return not re.search(r"unk|\*", states)

        self.wait_until(all_registered, "the nodes to register")

    def _read(self, name: str) -> str:
        path = self.dir / "log" / name
        return path.read_text(errors="replace") if path.exists() else ""

    def _tail(self, daemon: str) -> str:
        return "\n".join((self.console(daemon) or self.log(daemon)).splitlines()[-60:])


def is_listening(port: int) -> bool:
    return f":{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()


def accepts(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as client:
        return client.connect_ex(str(path)) == 0


def job_fields(text: str) -> dict[str, str]:
    """The first record of `scontrol show job`. A key that repeats keeps its first value."""
    fields: dict[str, str] = {}
    for line in text.strip().split("\n\n")[0].splitlines():
        key, _, rest = line.strip().partition("=")
        if key.endswith("Comment"):  # free text, on a line of its own
            fields[key] = rest.strip()
            continue
        for key, value in re.findall(r"(\S+?)=(.*?)(?= +[A-Z][\w:/]*=| *$)", line):
            fields.setdefault(key, value)
    return fields
