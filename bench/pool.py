# SPDX-License-Identifier: GPL-2.0-or-later
"""Times `resplan pool` on saved output of many nodes, which leaves out Slurm's own time.

Exits 1 if a target is missed.
"""

import random
import re
import sys
import tempfile
from pathlib import Path

from cluster import RESPLAN, ROOT, clean_environment
from preview import medians_ms

NODES = 10_000
MS_MAX = 100
QUESTIONS = ("", "--json", "-n1 --mem=50G", "-N4 -n4 --gres=gpu:1")


def many_nodes(count: int) -> str:
    """Copies of real lines, each with its own name and load, and a feature for every rack."""
    saved = (ROOT / "tests/cli/scontrol/24.11.txt").read_text()
    samples = re.findall(r"(?m)^NodeName=\S+ (.*\n)", saved)
    draw = random.Random(1)
    return "".join(
        f"NodeName=n{i} " + draw.choice(samples)
        .replace("CPUAlloc=0", f"CPUAlloc={draw.randrange(33)}")
        .replace("AllocMem=0", f"AllocMem={draw.randrange(190_000)}")
        .replace("AvailableFeatures=", f"AvailableFeatures=rack{i // 40},") for i in range(count))


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        columns = []
        for count in (NODES, 10 * NODES):
            path = Path(folder) / "nodes"
            path.write_text(many_nodes(count))
            start = [str(RESPLAN), "pool", f"--policy={ROOT}/etc/examples/mixed.yaml", "-Mmixed",
                     f"--from={path}"]
            commands = [start + question.split() for question in QUESTIONS]
            columns.append(medians_ms(commands, clean_environment(), rounds=7))
    print(f"{'resplan pool':32}{NODES:>10,} nodes{10 * NODES:>10,} nodes")
    for question, small, large in zip(QUESTIONS, *columns):
        print(f"  {question or '(no options)':30}{small:13.0f} ms{large:13.0f} ms")
    if max(columns[0]) > MS_MAX:
        print(f"Missed: {NODES:,} nodes must take under {MS_MAX} ms.")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
