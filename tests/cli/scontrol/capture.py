# SPDX-License-Identifier: GPL-2.0-or-later
"""Saves scontrol's view of a partly busy throwaway cluster, as RELEASE.txt in this folder.

    scripts/in-release 24.11 sh -c 'make && PYTHONPATH=tests python3 tests/cli/scontrol/capture.py'
"""

import re
from pathlib import Path

from cluster import ROOT, Cluster, config

COMMANDS = ("show config", "-a -o show partitions", "-a -d -o show nodes")


def without_this_machine(text, cluster):
    text = re.sub(r"(?m)^(PluginDir +=).*", r"\1 /usr/lib/slurm", text)
    text = re.sub(r" OS=.*?  ?RealMemory=", " OS=Linux 6.1.0 #1 SMP  RealMemory=", text)
    text = re.sub(rf"\b{re.escape(config.host_name())}\b", "localhost", text)
    return text.replace(str(cluster.dir), "/etc/slurm")


def main():
    nodes = {"standard": 4, "large": 1, "huge": 1, "v100": 2, "a100": 1}
    with Cluster(ROOT / "etc/examples/mixed.yaml", nodes=nodes) as cluster:
        cluster.output(["scontrol", "update", "nodename=standard2", "state=drain",
                        "reason=fan CPUTot=1 State=IDLE"])
        cluster.output(["scontrol", "update", "nodename=standard4", "comment=was State=DOWN"])
        cluster.output("scontrol create reservation starttime=now duration=60 nodes=standard3 "
                       "user=daemon")
        jobs = ("-n1 -c2 --gres=gpu:v100:1", "-n1 -c4 -w standard1 --gres=maya:1")
        cluster.wait([cluster.submit(job, "sleep 900") for job in jobs], "RUNNING")
        cluster.wait_until(lambda: "RESERVED" in cluster.output("scontrol show node standard3"),
                           "the reservation to begin")
        text = "".join(cluster.output(f"scontrol {command}") for command in COMMANDS)
        name = "{}.{:02}.txt".format(*cluster.release)
        Path(__file__).with_name(name).write_text(without_this_machine(text, cluster))


if __name__ == "__main__":
    main()
