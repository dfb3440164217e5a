# SPDX-License-Identifier: GPL-2.0-or-later
"""Random job scripts. Their headers are those of ordinary jobs."""

from random import Random

from .scripts import Script, step_lines

STEPS_PER_JOB = 6
NESTED_SHARE = 0.12


def draw_tasks(random: Random) -> list[str]:
    nodes, each = random.choice([1, 1, 2, 2, 3]), random.choice([1, 2, 2, 4, 7])
    return random.choice([
        [], [], ["-n1"], ["-n1"], ["-N1", "-n1"], [f"-N{nodes}"],
        [f"-n{random.choice([2, 3, 4, 8, 12, 30])}"],
        [f"-N{nodes}", f"-n{nodes * each}"],
        [f"-N{nodes}", f"-n{nodes * each + 1}"],
        [f"-N{nodes}", f"--ntasks-per-node={each}"],
        [f"-N{nodes}", f"--ntasks-per-node={each}"],
        [f"-N{nodes}", f"-n{nodes * each}", f"--ntasks-per-node={each}"],
        [f"--ntasks-per-node={each}"], ["-N1-2", f"-n{2 * each}"],
    ])


def draw_header(random: Random) -> str:
    words = draw_tasks(random)
    if random.random() < 0.5:
        words.append(f"-c{random.choice([1, 2, 2, 3, 4, 4, 8])}")
    memory = [f"--mem={random.choice('500M 4G 8G 16G 32G 50G 64G 100G 180G 400G 0'.split())}",
              f"--mem-per-cpu={random.choice('1G 3G 4000 5G 8G 10G 20G 50G 100000'.split())}"]
    if random.random() < 0.25:
        # Without the plugin, only a job that names the GPU partition runs.
        count = random.choice([1, 1, 2, 2, 4])
        forms = [f"--gres=gpu:{count}", f"--gres=gpu:{count}", f"--gpus-per-node={count}",
                 f"--gpus={count}"]
        if any(word.startswith("-n") for word in words):
            forms.append("--gpus-per-task=1")
        words += ["--partition=gpu_standard", random.choice(forms)]
        if not any(word.startswith("-c") for word in words) and random.random() < 0.25:
            words.append(f"--cpus-per-gpu={random.choice([2, 4, 8])}")
        memory.append(f"--mem-per-gpu={random.choice('4G 16G 40G 80G'.split())}")
    if random.random() < 0.88:
        words.append(random.choice(memory))
    if random.random() < 0.07:
        words.append("--exclusive")
    if random.random() < 0.08:
        words.append(random.choice(["--hint=nomultithread", "--threads-per-core=1",
                                    "--ntasks-per-core=1"]))
    return " ".join(words) or "--time=10"


def gets_spare_threads(header: str) -> bool:
    """On cores of two threads, Slurm rounds CPUs up to whole cores and gives --mem-per-cpu for the
    spare threads too. So without the plugin such a job has more memory than it asked for, by an
    amount that depends on where it lands."""
    asked = Script(header).asked
    idles_threads = "--hint=" in header or "-per-core=" in header
    return bool(asked.mem_per_cpu) and ((asked.cpus_per_task or 1) % 2 == 1 or idles_threads)


def draw_script(random: Random, has_threads: bool, may_nest: bool = True) -> Script:
    header = draw_header(random)
    while has_threads and gets_spare_threads(header):
        header = draw_header(random)
    lines = step_lines(header)
    steps = tuple(random.sample(lines, min(len(lines), STEPS_PER_JOB)))
    nests = may_nest and random.random() < NESTED_SHARE
    return Script(header, steps, draw_script(random, has_threads, False) if nests else None)
