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
from preview import medians_ms, verdict

NODES = 10_000
MS_MAX = 500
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
        path = Path(folder) / "nodes"
        path.write_text(many_nodes(NODES))
        start = [str(RESPLAN), "pool", f"--policy={ROOT}/etc/examples/mixed.yaml", "-Mmixed",
                 f"--from={path}"]
        commands = [start + question.split() for question in QUESTIONS]
        times = medians_ms(commands, clean_environment(), rounds=7)
    print(f"resplan pool on {NODES:,} nodes")
    for question, ms in zip(QUESTIONS, times):
        print(f"  {question or '(no options)':30}{ms:7.0f} ms  {verdict(ms <= MS_MAX)}")
    return 0 if max(times) <= MS_MAX else 1


if __name__ == "__main__":
    sys.exit(main())
