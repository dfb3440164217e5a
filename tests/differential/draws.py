# SPDX-License-Identifier: GPL-2.0-or-later
"""Random requests for any cluster: the ordinary options of docs/rules.md, combined as people do.

Layouts and GPU options have about the weights that they have in public job scripts. Memory is
named more often than there, and is more often above the ratio, since that is what gets planned.
"""

import random

from cluster import Cluster

UNUSUAL_PERCENT = 6
LAYOUTS = {"": 20, "nodes": 14, "ntasks": 15, "nodes ntasks": 22, "nodes ntasks-per-node": 23,
           "ntasks-per-node": 2, "ntasks ntasks-per-node": 2, "nodes ntasks ntasks-per-node": 3}
GPU_OPTIONS = {"gres": 70, "gpus": 12, "gpus-per-node": 10, "gpus-per-task": 8}
UNUSUAL = [
    "--nodes=1 --ntasks=4 --ntasks-per-socket=2", "--ntasks=8 --ntasks-per-socket=4",
    "--ntasks=4 --overcommit", "--nodes=2 --ntasks=9 --overcommit", "--ntasks=3 --spread-job",
    "--ntasks=2 --core-spec=2", "--nodes=2 --ntasks=6 --distribution=plane=4",
    "--nodes=2 --constraint=cpu_a*2", "--ntasks=1 --mincpus=5", "--nodes=2 --ntasks=4 --mincpus=7"]
UNUSUAL_WITH_GPUS = [
    "--gpus=2 --ntasks-per-gpu=2", "--gpus-per-socket=1 --sockets-per-node=1",
    "--gres=gpu:1 --ntasks=4 --cpus-per-gpu=2"]


class Drawer:
    def __init__(self, cluster: Cluster, seed: str) -> None:
        self.cluster = cluster
        self.settings = cluster.conf_path.read_text()
        self.random = random.Random(seed)
        self.types = list(cluster.types.values())
        self.standard = next(kind for kind in self.types if kind.standard)
        self.gpu_types = [kind for kind in self.types if kind.gpus]

    def pick(self, *values):
        return self.random.choice(values)

    def weighted(self, weights: dict):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def sometimes(self, percent: int) -> bool:
        return self.random.randrange(100) < percent

    def draw(self) -> list[str]:
        """sbatch's options, each one word in its long form."""
        gpus = bool(self.gpu_types) and self.sometimes(35)
        kind = (self.pick(*self.gpu_types) if gpus else
                self.standard if self.sometimes(85) else self.pick(*self.types))
        if self.sometimes(UNUSUAL_PERCENT):
            words = self.pick(*(UNUSUAL_WITH_GPUS if gpus else UNUSUAL)).split()
            return words + as_words(self.memory(kind, gpus))
        options = self.layout(kind, gpus)
        options.update({**self.extras(kind), **self.memory(kind, gpus),
                        **self.place(kind, gpus, options)})
        self.leave_out_faults_of_slurm(options, kind)
        return as_words(options)

    def leave_out_faults_of_slurm(self, options: dict, kind) -> None:
        """Each of these goes wrong without the plugin too."""
        # 22.05 shares a lone --ntasks-per-node out among the nodes of MinNodes.
        if "MinNodes" in self.settings and "ntasks-per-node" in options and "ntasks" not in options:
            options.setdefault("nodes", 1)
        # 22.05 holds --mem=0 for ever where a node has more than the limit.
        if "MaxMemPerNode" in self.settings and options.get("mem") == 0:
            del options["mem"]
        # From 24.11, srun fills the job's threads with tasks, and then has no cores for them.
        if "cpus-per-task" in options and not {"ntasks", "ntasks-per-node"} & set(options):
            options.pop("ntasks-per-core", None)
        # On 26.05, srun finds a node busy if its threads go singly and some are to idle.
        if self.cluster.release >= (25, 5) and "CR_CPU" in self.settings:
            options.pop("hint", None)
            options.pop("threads-per-core", None)
        # Slurm counts --cpus-per-gpu for every GPU of a whole node, and refuses the job.
        if options.get("cpus-per-gpu", 0) * kind.gpus > kind.cpus:
            options.pop("exclusive", None)
        # 26.05 can hold a whole node's job for ever, although some nodes are within the limit.
        if "MaxMemPerNode" in self.settings and "mem-per-cpu" in options:
            options.pop("exclusive", None)

    def layout(self, kind, gpus: bool) -> dict:
        """Tasks and CPUs that fit the type's nodes, as a script that is in use has them."""
        names = self.weighted(LAYOUTS).split()
        nodes = self.weighted({1: 75, 2: 18, 3: 7}) if names else 1
        each = self.pick(1, 1, 1, 2, 4, *([] if gpus else [3, 8, kind.cpus // 2, kind.cpus]))
        each = each if set(names) - {"nodes"} else 1
        uneven = nodes > 1 and each > 1 and self.sometimes(20)
        figures = {"nodes": nodes, "ntasks": nodes * each - uneven, "ntasks-per-node": each}
        options = {name: figures[name] for name in names}
        if "nodes" in names and "ntasks-per-node" not in names and self.sometimes(3):
            options["nodes"] = f"{max(nodes - 1, 1)}-{max(nodes, 2)}"
            options.update({"ntasks": max(figures["ntasks"], 2)} if "ntasks" in names else {})
        if self.sometimes(50):
            options["cpus-per-task"] = min(self.pick(1, 1, 2, 3, 4, 4, 6, 8, 10, 16),
                                           kind.cpus // each)
        return {**options, **self.gpus(kind, options, nodes, each)} if gpus else options

    def gpus(self, kind, options: dict, nodes: int, tasks_a_node: int) -> dict:
        name = self.weighted(GPU_OPTIONS)
        count = self.pick(1, 1, self.random.randint(1, kind.gpus))
        # sbatch wants a count of tasks beside --gpus-per-task.
        if name == "gpus-per-task" and (tasks_a_node > kind.gpus or
                                        not {"ntasks", "ntasks-per-node"} & set(options)):
            name = "gres"
        figure = {"gpus": count * nodes, "gpus-per-task": 1}.get(name, count)
        model = f"{kind.gpu_model}:" * self.sometimes(30)
        drawn = {name: f"{'gpu:' * (name == 'gres')}{model}{figure}"}
        if "cpus-per-task" not in options and self.sometimes(12):
            drawn["cpus-per-gpu"] = max(self.pick(2, 4, 6), options.get("ntasks", tasks_a_node))
        return drawn

    def extras(self, kind) -> dict:
        options = {}
        if self.sometimes(20 if kind.threads_per_core > 1 else 4):
            options.update(self.pick(
                {"hint": "nomultithread"}, {"hint": "nomultithread"}, {"hint": "multithread"},
                {"threads-per-core": 1}, {"ntasks-per-core": 1}))
        if self.sometimes(8):
            options["exclusive"] = None
        if self.sometimes(1):
            options["distribution"] = self.pick("cyclic", "block:block")
        if self.sometimes(3):
            options["array"] = "0-1"
        return options

    def memory(self, kind, gpus: bool) -> dict:
        ratio, whole = kind.mem_per_cpu_mib, kind.memory_mib
        name = self.weighted({"": 20, "mem": 55, "mem-per-cpu": 25, "mem-per-gpu": 8 * gpus})
        round_gib = f"{self.pick(1, 2, 4, 8, 10, 16, 20, 32, 50, 64, 100, 128, 200)}G"
        sizes = {
            "mem": [*[round_gib] * 8, 0, ratio + 1, whole, whole + 1,
                    self.random.randint(1, whole), self.random.randint(1, whole)],
            "mem-per-cpu": [500, "2G", "4G", "8G", "10G", "16G", ratio, ratio + 1, round_gib],
            "mem-per-gpu": ["8G", "16G", "32G", "40G", whole // max(kind.gpus, 1)]}
        return {name: self.pick(*sizes[name])} if name else {}

    def place(self, kind, gpus: bool, layout: dict) -> dict:
        options = {}
        queues = self.standard.partitions
        needs_naming = not kind.standard and not gpus
        if needs_naming and kind.feature and (kind.partitions == queues or self.sometimes(50)):
            options["constraint"] = kind.feature
        elif self.sometimes(8):
            # Every node has cpu_a.
            options["constraint"] = self.pick("cpu_a", "cpu_a|odd")
        if needs_naming or self.sometimes(30):
            options["partition"] = self.pick(*kind.partitions)
        elif self.sometimes(20):
            options["partition"] = self.pick(*queues, ",".join(queues))
        names = self.cluster.nodes_of(kind.name)
        if self.sometimes(4) and layout.get("nodes") == 1:
            options.update(nodelist=names[0], partition=kind.partitions[0])
        elif self.sometimes(3) and len(names) > 3:
            options["exclude"] = names[0]
        return options


def as_words(options: dict) -> list[str]:
    return [f"--{name}" if value is None else f"--{name}={value}"
            for name, value in options.items()]
