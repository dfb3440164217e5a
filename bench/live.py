# SPDX-License-Identifier: GPL-2.0-or-later
"""Times the live preview on a real slurmctld and slurmdbd of a large site's size.

Exits 1 if it takes too long, or asks Slurm for what the job does not need.
"""

import json
import shlex
import shutil
import sys
from typing import Any

from cluster import RESPLAN, Cluster, start_accounting
from cluster.accounting import DATABASE
from preview import medians_ms, verdict

MS_MAX = 1000
ROUNDS = 5
NODES = 5000
RACK = 40  # nodes on a line of slurm.conf, which each of Slurm's commands parses
PARTITION_NODES = 4000  # of those, in the job's partition
ACCOUNTS = 2000
USERS_EACH = 9  # which, with the accounts' own, makes 20,000 associations
QOS = 200
JOB = "-A group7 -q qos7 -t 60 -n1 --mem=50G"
# Each with whether its answer depends on the nodes of other partitions.
COMMANDS = {f"--live {JOB}": False, f"--live {JOB} -C rack7": True, "limits": False}

Row = dict[str, Any]


def sql(cluster: Cluster, statements: str) -> str:
    return cluster.run(["mariadb", "--no-defaults", f"--socket={cluster.dir}/mariadb/socket",
                        "--skip-ssl", "--skip-column-names", DATABASE],
                       input=statements, check=True).stdout


def insert(cluster: Cluster, table: str, rows: list[Row]) -> None:
    """Leaves out the columns that this release of Slurm lacks."""
    known = [line.split()[0] for line in sql(cluster, f"SHOW COLUMNS FROM {table}").splitlines()]
    columns = [column for column in rows[0] if column in known]
    values = ",".join("(1," + ",".join(repr(row[key]) for key in columns) + ")" for row in rows)
    sql(cluster, f"SET sql_mode=''; INSERT INTO {table} (creation_time,{','.join(columns)}) "
                 f"VALUES {values}")


def associations(root_id: int, left: int) -> list[Row]:
    """Older releases keep the tree as nested ranges, from `left` on, and newer ones as paths."""
    rows = []
    for number in range(ACCOUNTS):
        name, own_id = f"group{number}", 100 + len(rows)
        rows.append({"id_assoc": own_id, "acct": name, "user": "", "is_def": 0,
                     "parent_acct": "root", "id_parent": root_id, "lineage": f"/{name}/",
                     "lft": left, "rgt": left + 2 * USERS_EACH + 1,
                     "grp_tres": "1=2000", "grp_tres_mins": "1=6000000"})
        for index in range(USERS_EACH):
            user = f"member{number}_{index}"
            rows.append({"id_assoc": 100 + len(rows), "acct": name, "user": user, "is_def": 1,
                         "parent_acct": "", "id_parent": own_id, "lineage": f"/{name}/0-{user}/",
                         "lft": left + 2 * index + 1, "rgt": left + 2 * index + 2,
                         "grp_tres": "", "grp_tres_mins": ""})
        left += 2 * USERS_EACH + 2
    return rows


def fill_database(cluster: Cluster) -> None:
    """Writes the tables itself, since sacctmgr adds associations one at a time."""
    cluster.stop_daemon("slurmdbd")
    table = f"{cluster.name}_assoc_table"
    is_root = "acct='root' AND user=''"
    ranged = sql(cluster, f"SHOW COLUMNS FROM {table} LIKE 'rgt'")
    root_id, right = map(int, sql(
        cluster, f"SELECT id_assoc, {'rgt' if ranged else 0} FROM {table} WHERE {is_root}").split())
    rows = associations(root_id, right)
    insert(cluster, table, rows)
    if ranged:
        sql(cluster, f"UPDATE {table} SET rgt=rgt+{2 * len(rows)} WHERE {is_root}")
    insert(cluster, "acct_table", [{"name": row["acct"]} for row in rows if not row["user"]])
    insert(cluster, "user_table", [{"name": row["user"]} for row in rows if row["user"]])
    insert(cluster, "qos_table", [{"name": f"qos{number}", "max_tres_pu": "1=500"}
                                  for number in range(QOS)])
    cluster.start_daemon("slurmdbd", ["slurmdbd", "-D"])
    cluster.wait_until(lambda: cluster.run("sacctmgr show cluster").returncode == 0, "slurmdbd")
    user = cluster.output("id -un").strip()
    cluster.output(f"sacctmgr --immediate add user {user} Account=group7 QOS=normal,qos7")


def make_large(cluster: Cluster) -> None:
    """The nodes are powered down, so that they need no slurmd and the controller calls none."""
    start_accounting(cluster)
    fill_database(cluster)
    kind, port = cluster.types["standard"], cluster.ports.take()
    cluster.extra_conf += [
        f"NodeName=n[{first}-{first + RACK - 1}] NodeAddr=127.0.0.1 NodeHostname=localhost "
        f"Port={port} State=CLOUD CPUs={kind.cpus} RealMemory={kind.memory_mib} "
        f"Features=rack{first // RACK}" for first in range(0, NODES, RACK)]
    cluster.extra_conf += ["SuspendProgram=/bin/true", "ResumeProgram=/bin/true",
                           "SuspendTime=86400"]
    if cluster.release < (23, 2):
        cluster.extra_conf.append("PrivateData=cloud")  # which shows them
    cluster.write_conf()


def check_size(cluster: Cluster) -> None:
    nodes = cluster.output("scontrol -o show nodes").count("NodeName=")
    cache = "\n" + cluster.output("scontrol -o show assoc_mgr flags=assoc,qos")
    held, qos = cache.count("\nClusterName="), cache.count("\nQOS=")
    print(f"{cluster.output('sbatch --version').strip()}: {nodes:,} nodes, {held:,} associations, "
          f"{qos} QOS\n")
    if nodes < NODES or held < ACCOUNTS * (1 + USERS_EACH) or qos < QOS:
        sys.exit("The controller does not show all that it was given.")


def path_of(cluster: Cluster, program: str) -> str:
    return shutil.which(program, path=cluster.env["PATH"]) or sys.exit(f"{program} is missing")


def answers_read(cluster: Cluster, words: str) -> dict[str, str]:
    """What each of Slurm's commands prints for resplan. Exits unless resplan's answer is whole."""
    folder, log = cluster.dir / "logging", cluster.dir / "asked"
    folder.mkdir(exist_ok=True)
    log.write_text("")
    for name in ("scontrol", "sacctmgr"):
        real = path_of(cluster, name)
        (folder / name).write_text(f'#!/bin/sh\necho "{name} $*" >>{log}\nexec {real} "$@"\n')
        (folder / name).chmod(0o755)
    answer = cluster.resplan(words, env={"PATH": f"{folder}:{cluster.env['PATH']}"})
    whole = (any(qos["limits"] for qos in answer.get("qos", [])) if words == "limits"
             else (answer.get("live") or {}).get("verdict") == "starts")
    if not whole:
        sys.exit(f"resplan {words} did not give a whole answer:\n{json.dumps(answer, indent=1)}")
    return {line: cluster.output(line.split()) for line in log.read_text().splitlines()}


def measure(cluster: Cluster, words: str, needs_all_nodes: bool) -> bool:
    read = answers_read(cluster, words)
    ms, = medians_ms([[str(RESPLAN), *shlex.split(words)]], cluster.env, ROUNDS)
    print(f"resplan {words}: {ms:.0f} ms  {verdict(ms <= MS_MAX)}")
    met = ms <= MS_MAX
    last_node = f"NodeName=n{NODES - 1} "
    for line, printed in sorted(read.items()):
        needless = "member" in printed or (last_node in printed and not needs_all_nodes)
        program, *arguments = line.split()
        alone, = medians_ms([[path_of(cluster, program), *arguments]], cluster.env, 1)
        print(f"{alone:7.0f} ms{len(printed) / 1000:7,.0f} kB  {line[:56]}"
              f"{'  NOT NEEDED' * needless}")
        met &= not needless
    return met


def main() -> int:
    with Cluster(name="puma", nodes={"standard": 1, "high_memory": 1, "gpu": 1},
                 partitions={"standard": f"Nodes=standard1,n[0-{PARTITION_NODES - 1}]",
                             "windfall": f"Nodes=n[0-{NODES - 1}]"},
                 extra_conf=["AccountingStorageEnforce=limits,qos,safe"],
                 before_slurm=make_large) as cluster:
        check_size(cluster)
        cluster.env["RESPLAN_TIMEOUT"] = "60"  # or giving up would pass for speed
        return 0 if all([measure(cluster, *command) for command in COMMANDS.items()]) else 1


if __name__ == "__main__":
    sys.exit(main())
