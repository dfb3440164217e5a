# SPDX-License-Identifier: GPL-2.0-or-later
"""Random requests of every shape, for any cluster."""

import random
from dataclasses import dataclass, field

from cluster import Cluster


@dataclass
class Draw:
    """sbatch's options by long name. True stands for an option without a value."""

    options: dict = field(default_factory=dict)

    @property
    def args(self) -> list[str]:
        return [f"--{name}" if value is True else f"--{name}={value}"
                for name, value in self.options.items()]

    @property
    def has_gpus(self) -> bool:
        return any("gpu" in name for name in self.options) or "gpu" in self.options.get("gres", "")

    def add(self, **options) -> None:
        self.options.update({name.replace("_", "-"): value for name, value in options.items()})


class Drawer:
    def __init__(self, cluster: Cluster, seed: int, site: str = "") -> None:
        self.cluster = cluster
        self.random = random.Random(f"{site or cluster.name} {seed}")
        self.types = list(cluster.types.values())
        self.standard = next(kind for kind in self.types if kind.standard)
        self.gpu_types = [kind for kind in self.types if kind.gpus]

    def pick(self, *values):
        return self.random.choice(values)

    def sometimes(self, percent: int) -> bool:
        return self.random.randrange(100) < percent

    def draw(self) -> Draw:
        draw = Draw()
        if self.gpu_types and self.sometimes(30):
            kind = self.pick(*self.gpu_types)
            self.pick(self.gpus_by_node, self.gpus_by_node, self.gpus_by_job, self.gpus_by_job,
                      self.gpus_by_task, self.gpus_by_socket, self.tasks_by_gpu,
                      self.odd_gpus)(draw, kind)
        else:
            kind = self.standard if self.sometimes(80) else self.pick(*self.types)
            self.pick(self.one_task, self.free_tasks, self.free_tasks, self.fixed_nodes,
                      self.fixed_nodes, self.node_range, self.tasks_per_node, self.named_nodes,
                      self.overcommitted, self.many_tasks)(draw, kind)
            self.add_extras(draw, kind)
        self.add_memory(draw, kind)
        self.add_place(draw, kind)
        if self.sometimes(7):
            draw.add(exclusive=self.pick(True, True, "user"))
        if self.sometimes(3):
            draw.add(array="0-1")
        return draw

    # Tasks and nodes

    def add_cpus(self, draw):
        if self.sometimes(45):
            draw.add(cpus_per_task=self.pick(1, 2, 2, 3, 4, 7, 12))

    def one_task(self, draw, kind):
        if self.sometimes(50):
            draw.add(ntasks=1)
        if self.sometimes(30):
            draw.add(nodes=self.pick(1, 1, 2))
        self.add_cpus(draw)

    def free_tasks(self, draw, kind):
        draw.add(ntasks=self.pick(2, 3, 4, 5, 8, 14, 20))
        self.add_cpus(draw)

    def many_tasks(self, draw, kind):
        draw.add(ntasks=self.random.randint(kind.cpus // 2, kind.cpus * 2 + 12))

    def fixed_nodes(self, draw, kind):
        nodes = self.pick(1, 1, 2, 2, 3)
        draw.add(nodes=nodes, ntasks=nodes + self.pick(0, 1, 2, 3, 7, 18, 29))
        self.add_cpus(draw)

    def node_range(self, draw, kind):
        draw.add(nodes=self.pick("1-2", "2-3", "1-3"))
        if self.sometimes(60):
            draw.add(ntasks=self.pick(3, 4, 8, 11))
        elif self.sometimes(50):
            draw.add(ntasks_per_node=self.pick(1, 2, 3))
        self.add_cpus(draw)

    def tasks_per_node(self, draw, kind):
        each, nodes = self.pick(1, 2, 3, 4, 8), self.pick(1, 2, 3)
        draw.add(ntasks_per_node=each)
        if self.sometimes(60):
            draw.add(nodes=nodes)
        if self.sometimes(40):
            draw.add(ntasks=nodes * each - self.pick(0, 0, each - 1, each // 2))
        self.add_cpus(draw)

    def named_nodes(self, draw, kind):
        names = self.cluster.nodes_of(kind.name)[:self.pick(1, 2)]
        draw.add(nodelist=",".join(names))
        if self.sometimes(70):
            draw.add(ntasks=self.pick(2, 3, 4, 9))
        self.add_cpus(draw)

    def overcommitted(self, draw, kind):
        draw.add(overcommit=True, ntasks=self.pick(2, 4, 9))
        if self.sometimes(50):
            draw.add(nodes=self.pick(1, 2))
        self.add_cpus(draw)

    def add_extras(self, draw, kind):
        if self.sometimes(8):
            draw.add(mincpus=self.pick(2, 5, 14))
        if self.sometimes(35 if kind.threads_per_core > 1 else 3):
            draw.add(**self.pick({"hint": "nomultithread"}, {"threads_per_core": 1},
                                 {"hint": "multithread"}, {"ntasks_per_core": 1}))
        tasks, nodes = draw.options.get("ntasks", 0), draw.options.get("nodes")
        if isinstance(nodes, int) and tasks > 4 * (nodes - 1) and self.sometimes(10):
            draw.add(distribution="plane=4")
        elif self.sometimes(4):
            draw.add(**self.pick({"distribution": "cyclic"}, {"spread_job": True}))
        if tasks <= 8 and self.sometimes(4):
            draw.add(**self.pick({"core_spec": 2}, {"ntasks_per_socket": self.pick(1, 2)}))
        if kind.resources and self.sometimes(5):
            draw.add(gres=f"{next(iter(kind.resources))}:1")

    # GPUs

    def gpus(self, kind, count):
        return f"{kind.gpu_model}:{count}" if self.sometimes(35) else str(count)

    def add_gpu_cpus(self, draw):
        if self.sometimes(30):
            draw.add(cpus_per_gpu=self.pick(1, 2, 3, 6))
        else:
            self.add_cpus(draw)

    def gpus_by_node(self, draw, kind):
        gpus = self.gpus(kind, self.random.randint(1, kind.gpus))
        draw.add(**self.pick({"gres": f"gpu:{gpus}"}, {"gpus_per_node": gpus}))
        draw.add(**self.pick({}, {"ntasks": 1}, {"ntasks": 3}, {"nodes": 1, "ntasks": 4},
                             {"nodes": 2}, {"nodes": 2, "ntasks_per_node": 2}))
        self.add_gpu_cpus(draw)

    def gpus_by_job(self, draw, kind):
        count = self.random.randint(1, kind.gpus + 2)
        nodes = -(-count // kind.gpus)
        draw.add(gpus=self.gpus(kind, count))
        draw.add(**self.pick({}, {}, {"ntasks": nodes}, {"ntasks": count + 1}, {"nodes": nodes},
                             {"nodes": nodes, "ntasks": 5}))
        self.add_gpu_cpus(draw)

    def gpus_by_task(self, draw, kind):
        draw.add(gpus_per_task=self.gpus(kind, self.pick(1, 1, 2)))
        draw.add(**self.pick({"ntasks": 1}, {"ntasks": 2}, {"ntasks": 3},
                             {"nodes": 2, "ntasks": 3}, {"nodes": 1, "ntasks": 2}))
        self.add_gpu_cpus(draw)

    def gpus_by_socket(self, draw, kind):
        draw.add(gpus_per_socket=self.gpus(kind, 1), sockets_per_node=self.pick(1, 2),
                 ntasks=self.pick(1, 2))
        self.add_gpu_cpus(draw)

    def odd_gpus(self, draw, kind):
        draw.add(**self.pick(
            {"gpus_per_task": 1, "gpus_per_node": 2, "nodes": self.pick(1, 2)},
            {"gpus_per_task": 1, "nodes": 2, "ntasks": 3, "overcommit": True},
            {"gpus_per_task": 1, "nodes": 1, "ntasks": 2, "overcommit": True},
            {"gpus_per_socket": 1, "sockets_per_node": 2, "gpus": 4, "distribution": "cyclic"}))

    def tasks_by_gpu(self, draw, kind):
        count = self.random.randint(1, kind.gpus)
        draw.add(ntasks_per_gpu=self.pick(1, 2, 3))
        draw.add(**self.pick({"gpus": count}, {"gres": f"gpu:{count}"},
                             {"ntasks": count * draw.options["ntasks-per-gpu"]}))

    # Memory and place

    def add_memory(self, draw, kind):
        ratio, whole = kind.mem_per_cpu_mib, kind.memory_mib
        with_gpus = draw.has_gpus
        form = self.pick("none", "node", "node", "node", "cpu", "cpu",
                         *(["gpu", "gpu"] if with_gpus else ["node", "cpu"]))
        if form == "node":
            draw.add(mem=self.pick(0, 1000, ratio, ratio + 1, 10 * ratio, 10 * ratio,
                                   whole // 2 + 1, whole, whole + 1, self.random.randint(1, whole),
                                   self.random.randint(1, whole // 4), 3 * whole))
        elif form == "cpu":
            draw.add(mem_per_cpu=self.pick(0, 100, ratio, ratio + 1, 2 * ratio, 8 * ratio,
                                           20 * ratio, self.random.randint(1, 30 * ratio)))
        elif form == "gpu":
            draw.add(mem_per_gpu=self.pick(1000, ratio, 3 * ratio + 1, 8 * ratio,
                                           whole // kind.gpus, whole // 2))

    def add_place(self, draw, kind):
        queues = self.standard.partitions
        needs_naming = not kind.standard and not draw.has_gpus
        if needs_naming and kind.feature and (kind.partitions == queues or self.sometimes(50)):
            draw.add(constraint=kind.feature)
        if (needs_naming and "constraint" not in draw.options) or self.sometimes(15):
            draw.add(partition=self.pick(*kind.partitions))
        elif self.sometimes(25):
            draw.add(partition=self.pick(*queues, ",".join(queues),
                                         f"{queues[0]},{self.types[-1].partitions[0]}"))
        if "nodelist" in draw.options:
            # Slurm refuses a node that is not of the type that the rest of the request asks for.
            if needs_naming and kind.feature:
                draw.add(constraint=kind.feature)
        elif self.sometimes(15):
            self.add_constraint(draw)

    def add_constraint(self, draw):
        # Every node has cpu_a, and one of odd and even.
        expression = self.pick("cpu_a", "odd|even", "(odd|even)&cpu_a", "(cpu_a&odd)|(cpu_a&even)",
                               "[cpu_a|odd]", "cpu_a,cpu_a")
        # From 24.11 a count beside a task count can keep a job waiting, with or without the plugin.
        counting = {"ntasks", "constraint", "gpus", "gpus-per-task", "hint", "threads-per-core"}
        if draw.options.get("nodes") == 2 and not counting & set(draw.options):
            draw.add(constraint=self.pick("cpu_a*2", "[odd*1&even*1]"))
            return
        if "constraint" in draw.options:
            grouped = "(odd|even)" if "|" in expression else "cpu_a"
            draw.add(constraint=f"{grouped}&{draw.options['constraint']}")
        else:
            draw.add(**{self.pick("constraint", "constraint", "prefer"): expression})
