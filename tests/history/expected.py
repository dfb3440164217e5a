# SPDX-License-Identifier: GPL-2.0-or-later
"""What review and replay must make of the jobs, whether sacct's output is live or saved."""

from typing import Any

from .jobs import AWKWARD_NAMES

# By name: the MiB that the job's processes held on its busiest node, and then what is advised:
# tasks (None where the job's own lines stay), node type, CPUs and MiB.
ADVICE = {
    "single": (130, 1, "standard", 2, 200),
    "tasks": (240, 4, "standard", 4, 400),
    "nodes": (120, 4, "standard", 4, 400),
    "in-turn": (130, 1, "standard", 2, 200),
    "at-once": (260, None, "standard", 4, 400),
    "array": (180, 1, "standard", 3, 300),
    "killed": (100, 1, "standard", 2, 200),
    "high-memory": (60, 1, "standard", 1, 100),
    "gpu": (60, 1, "gpu", 1, 100),
    **{name: (60, 1, "standard", 1, 100) for name in AWKWARD_NAMES},
}
# Without the options as typed, their records would be the same had
# mpirun started a rank on each CPU.
IF_ONE_TASK = ("single", "array", "high-memory", "gpu")
OVERHEAD_MIB = 70  # the shell, srun and each task's Python


def shown(name: str) -> str:
    return name.replace("\n", r"\x0a").replace("\x1b", r"\x1b")


def check_advice(answer: Any, name: str, typed: bool = False) -> None:
    """`typed` is whether the plugin's records have the options, which the saved ones do not."""
    [job] = [job for job in answer["jobs"] if job["name"] == shown(name)]
    held_mib, tasks, *granted = ADVICE[name]
    assert held_mib <= job["used"]["peak_node_mib"] <= held_mib + OVERHEAD_MIB
    in_doubt = name in IF_ONE_TASK and not typed
    advice = job["if_one_task" if in_doubt else "next"]
    assert bool(job["if_one_task"]) == in_doubt
    tasks = 2 if typed and name == "at-once" else tasks
    assert [option for option in advice["options"] if option.startswith("--ntasks=")] == (
        [f"--ntasks={tasks}"] if tasks else [])
    assert [advice[key] for key in ("node_type", "cpus", "memory_mib")] == granted
    codes = {note["code"] for note in job["notes"]}
    assert ("out_of_memory" in codes) == (name == "killed")
    assert ("fits_standard" in codes) == (name == "high-memory")
    assert not [option for option in advice["options"] if option.startswith(("--gres", "--gpus"))]


def check_replay(answer: Any, typed: bool = False) -> None:
    accounts = {account["account"]: account for account in answer["accounts"]}
    verdicts = ("unchanged", "raised", "redirected", "refused", "unmanaged")
    assert {name: [account[key] for key in verdicts] for name, account in accounts.items()} == {
        "physics": [2, 2, 1, 1, 1], "art": [0, 1, 0, 0, 0], "reviewed": [6, 8, 2, 0, 0]}
    # These ran under the same policy, so it would change nothing.
    assert accounts["reviewed"]["cpu_hours_change"] == 0
    assert sorted((job["held_cpus"], job["planned_cpus"]) for job in answer["worst"]) == [
        (1, 5), (1, 10), (4, 16)]
    assert [answer["requests"][key] for key in ("from_command_line", "from_plugin", "lacking")] == (
        [7, 16, 1] if typed else [7, 10, 7])
    assert "unreadable_records" not in {note["code"] for note in answer["notes"]}
