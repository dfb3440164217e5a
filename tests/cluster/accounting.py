# SPDX-License-Identifier: GPL-2.0-or-later
"""A real slurmdbd on a MariaDB of its own, in the throwaway cluster's folder."""

import os
import pwd
import secrets
import shutil

from . import config
from .cluster import Cluster, ClusterError, is_listening

DATABASE = "slurm_acct_db"


def start_accounting(cluster: Cluster) -> None:
    """Gives a cluster sacct, sacctmgr and sshare: `Cluster(before_slurm=start_accounting)`.

    The cluster is registered and has no accounts but root. Nothing is enforced or sampled unless
    `extra_conf` says so. The daemons are named mariadbd and slurmdbd.
    """
    for program in ("mariadbd", "mariadb-install-db", "slurmdbd"):
        if not shutil.which(program, path=cluster.env["PATH"]):
            raise ClusterError(f"{program} is missing; run: scripts/packages install live")
    password = secrets.token_hex(16)
    database_port, port = cluster.ports.take(), cluster.ports.take()
    _start_database(cluster, database_port, password)
    _start_slurmdbd(cluster, port, database_port, password)
    cluster.extra_conf[:0] = [
        "AccountingStorageType=accounting_storage/slurmdbd", "AccountingStorageHost=127.0.0.1",
        f"AccountingStoragePort={port}", f"AccountingStoragePass={cluster.munge_socket}"]
    cluster.write_conf()
    cluster.output(["sacctmgr", "--immediate", "add", "cluster", cluster.name])


def _user() -> str:
    return pwd.getpwuid(os.getuid()).pw_name


def _start_database(cluster: Cluster, port: int, password: str) -> None:
    folder = cluster.dir / "mariadb"
    folder.mkdir(0o700)
    # Nothing here outlives the test, so nothing needs to reach the disk.
    options = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}",
               f"--user={_user()}", "--skip-name-resolve", "--innodb-log-file-size=8M",
               "--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync",
               "--innodb-file-per-table=0", "--innodb-use-native-aio=0", "--debug-no-sync"]
    # slurmdbd stores procedures, which need the system tables.
    cluster.output(["mariadb-install-db", *options, "--skip-test-db"])
    (folder / "init.sql").write_text(
        f"CREATE USER slurm@'127.0.0.1' IDENTIFIED BY '{password}';\n"
        f"GRANT ALL ON {DATABASE}.* TO slurm@'127.0.0.1';\n")
    cluster.start_daemon("mariadbd", [
        "mariadbd", *options, "--bind-address=127.0.0.1", f"--port={port}", "--skip-ssl",
        f"--socket={folder}/socket", f"--pid-file={folder}/pid", f"--init-file={folder}/init.sql"])
    cluster.wait_until(lambda: "ready for connections" in cluster.console("mariadbd"), "MariaDB")


def _start_slurmdbd(cluster: Cluster, port: int, database_port: int, password: str) -> None:
    settings = {
        "DbdHost": config.host_name(), "DbdAddr": "127.0.0.1", "DbdPort": port,
        "CommunicationParameters": "NoInAddrAny",
        "SlurmUser": _user(), "AuthType": "auth/munge",
        "AuthInfo": f"socket={cluster.munge_socket}",
        "PidFile": cluster.dir / "slurmdbd.pid", "LogFile": cluster.dir / "log" / "slurmdbd.log",
        "MessageTimeout": 60,
        "StorageType": "accounting_storage/mysql", "StorageHost": "127.0.0.1",
        "StoragePort": database_port, "StorageUser": "slurm", "StoragePass": password,
        "StorageLoc": DATABASE,
    }
    # slurmdbd looks beside $SLURM_CONF, and refuses a file that others can read.
    path = cluster.dir / "slurmdbd.conf"
    path.touch(0o600)
    path.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    cluster.start_daemon("slurmdbd", ["slurmdbd", "-D"])
    cluster.wait_until(lambda: is_listening(port), "slurmdbd to listen")
