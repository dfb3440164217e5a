# SPDX-License-Identifier: GPL-2.0-or-later
"""Requests, and the allocation that each must get under the shipped policy."""

from typing import NamedTuple, Optional


class Case(NamedTuple):
    cluster: str
    options: str
    node_type: str  # "refused" for a request that gets nothing
    partition: Optional[str] = None
    cpus: Optional[int] = None
    memory_gib: Optional[int] = None
    note: str = ""

    def __str__(self) -> str:
        return f"{self.cluster} {self.options}"


CASES = [
    Case("puma", "-n4", "standard", "standard", 4, 20, "CPUs decide memory"),
    Case("puma", "-N1 -n1 -c30", "standard", "standard", 30, 150),
    Case("puma", "-n1 --mem=50G", "standard", "standard", 10, 50, "memory decides CPUs"),
    Case("puma", "-N1 -n1 --mem=200gb", "standard", "standard", 40, 200),
    Case("puma", "--mem=5G", "standard", "standard", 1, 5),
    Case("puma", "--mem=5121M", "standard", "standard", 2, 10, "1 MiB over rounds up"),
    Case("puma", "-n1 --mem=51G", "standard", "standard", 11, 55),
    Case("puma", "-c4 --mem=50G", "standard", "standard", 10, 50),
    Case("puma", "-c20 --mem=50G", "standard", "standard", 20, 100, "CPUs are never lowered"),
    Case("puma", "-N1 -n4 --mem=50G", "standard", "standard", 12, 60, "3 CPUs a task"),
    Case("puma", "-n4 --mem=50G", "standard", "standard", 12, 60, "narrowed to one node"),
    Case("puma", "-n14 --mem=64gb", "standard", "standard", 14, 70, "narrowed to one node"),
    Case("puma", "-N2 --ntasks-per-node=3 --mem=50G", "standard", "standard", 24, 120,
         "--mem is per node"),
    Case("puma", "-N1 -n4 --mem=470G", "standard", "standard", 94, 470, "whole node"),
    Case("puma", "-N1 -n1 --mem=0", "standard", "standard", 94, 470, "whole node"),
    Case("puma", "-N1 -n1 --exclusive", "standard", "standard", 94, 470, "whole node"),
    Case("puma", "-n2 --mem-per-cpu=2G", "standard", "standard", 2, 10, "filled"),
    Case("puma", "-n2 --mem-per-cpu=5gb", "standard", "standard", 2, 10),
    Case("puma", "-n1 --mem-per-cpu=6gb", "high_memory", "himem_standard", 1, 32,
         "an Ocelote script on Puma"),
    Case("puma", "-p windfall -n2 --mem-per-cpu=10G", "high_memory", "himem_windfall", 2, 64,
         "stays windfall"),
    Case("puma", "-n1 --mem=471G", "high_memory", "himem_standard", 15, 480),
    Case("puma", "--mem=1000G", "high_memory", "himem_standard", 32, 1024),
    Case("puma", "-n4 -C hi_mem", "high_memory", "himem_standard", 4, 128),
    Case("puma", "-p standard -N1 -n94 --mem-per-cpu=32gb -C hi_mem", "high_memory",
         "himem_standard", 94, 3008),
    Case("puma", "-n1 --mem-per-cpu=100G", "high_memory", "himem_standard", 4, 128),
    Case("puma", "-N1 -n94 --mem-per-cpu=100G", "high_memory", "himem_standard", 94, 3008,
         "capped, with a warning"),
    Case("puma", "-p gpu_standard -N1 -n10 --gres=gpu:1", "gpu", "gpu_standard", 10, 50),
    Case("puma", "-p gpu_standard -n1 --gres=gpu:1 --mem-per-cpu=16G", "gpu", "gpu_standard", 4, 20,
         "GPU jobs stay on GPU nodes"),
    Case("puma", "-p gpu_standard --gres=gpu:1 --mem-per-gpu=40G", "gpu", "gpu_standard", 8, 40),
    Case("puma", "-p windfall --gres=gpu:volta:2 --mem=30G", "gpu", "gpu_windfall", 6, 30),
    Case("puma", "-N1 -n30 --mem-per-cpu=100G", "high_memory", "himem_standard", 94, 3008,
         "whole node, which holds its 3000G"),
    Case("puma", "-n1 --mem-per-cpu=3009G", "high_memory", "himem_standard", 94, 3008,
         "capped, with a warning"),
    Case("puma", "--mem=3009G", "refused"),
    Case("puma", "-N1 -n95", "refused"),
    Case("puma", "-p gpu_standard --gres=gpu:5", "refused"),
    Case("ocelote", "-n4", "standard", "standard", 4, 24),
    Case("ocelote", "--mem=50G", "standard", "standard", 9, 54),
    Case("ocelote", "-n1 --mem-per-cpu=6gb", "standard", "standard", 1, 6),
    Case("ocelote", "--mem=169G", "high_memory", "himem_standard", 5, 205),
    Case("ocelote", "-n2 --mem-per-cpu=41gb -C hi_mem", "high_memory", "himem_standard", 2, 82),
    Case("ocelote", "-n1 --mem-per-cpu=100G", "high_memory", "himem_standard", 3, 123,
         "no ratio above 41G exists"),
    Case("ocelote", "-p gpu_standard -n2 --gres=gpu:1", "gpu", "gpu_standard", 2, 16),
    Case("ocelote", "-p gpu_standard -n1 --gres=gpu:2 --mem=50G", "gpu", "gpu_standard", 7, 56),
    Case("ocelote", "-N1 -n40", "refused", note="CPUs alone never redirect"),
    Case("ocelote", "-N2 --mem-per-cpu=10G", "standard", "standard", 4, 24,
         "there is only one high-memory node"),
    Case("elgato", "-n4", "standard", "standard", 4, 16),
    Case("elgato", "--mem=50G", "standard", "standard", 13, 52),
    Case("elgato", "-n1 --mem-per-cpu=8G", "standard", "standard", 2, 8, "no high-memory nodes"),
    Case("elgato", "--mem=65G", "refused"),
    Case("elgato", "--gres=gpu:1", "refused"),
]
