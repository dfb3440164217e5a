# SPDX-License-Identifier: GPL-2.0-or-later
"""Holds the live preview against real slurmctld and slurmdbd, under random limits.

    python3 -m differential.limits [REQUESTS [SEED]]

Each lane has a partition, accounts and QOS of its own, so lanes run side by side. Slurm's verdict
is read from what it does: sbatch fails; the job runs; it runs once the lane's other jobs are
cancelled; or it does not run even then. docs/evidence.md has the figures.
"""

import json
import os
import pwd
import random
import re
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Iterable, Optional

from cluster import ORDINARY_USER, RESPLAN, Cluster, start_accounting

LANES = 20
WAVES = 5  # of requests, for each cluster
USER = ORDINARY_USER if os.getuid() == 0 else pwd.getpwuid(os.getuid()).pw_name
# The nodes are so large that no job waits for room.
POLICY = f"""version: 1
default_cluster: main
clusters:
  main:
    default_partition: lane0
    node_types:
      standard:
        role: standard
        mem_per_cpu: 4G
        cpus: 960
        memory: 3840G
        nodes: 3
        gpus: 64
        gpu_models: [volta]
        partitions: [{", ".join(f"lane{lane}" for lane in range(LANES))}]
"""
WEIGHTS = ["CPU=1.0,Mem=0.25G", "CPU=2,GRES/gpu=10", "CPU=0.5,Mem=0.3G,GRES/gpu=4,Node=1",
           "CPU=1,GRES/gpu:volta=7"]
SIZES = {"cpu": (4, 40), "mem": (16_000, 160_000), "gres/gpu": (0, 4), "node": (1, 2),
         "billing": (5, 60)}
SHARED_LIMITS = ["GrpTRES", "GrpTRESMins", "GrpTRESMins", "GrpTRESRunMins", "GrpJobs", "GrpWall",
                 "GrpSubmitJobs", "MaxWall", "MaxTRESPerJob", "MaxTRESPerNode", "MaxTRESMinsPerJob"]
ASSOCIATION_LIMITS = [*SHARED_LIMITS, "MaxJobs", "MaxSubmitJobs"]
QOS_LIMITS = [*SHARED_LIMITS, "MaxTRESPerUser", "MaxTRESPerUser", "MaxTRESPerAccount",
              "MaxJobsPerUser", "MaxJobsPerAccount", "MaxSubmitJobsPerUser", "MinTRESPerJob"]
FLAGS = ["DenyOnLimit", "OverPartQOS", "PartitionTimeLimit", "PartitionMaxNodes", "UsageFactorSafe"]


def draw_limit(rng: random.Random, name: str) -> str:
    if "Wall" in name:
        return f"{name}={rng.randint(100, 600)}"
    if "Jobs" in name:
        return f"{name}={rng.randint(2, 5) if 'Submit' in name else rng.randint(1, 2)}"
    if name == "MinTRESPerJob":
        return f"{name}=cpu={rng.randint(2, 6)}"
    tres = rng.choice(["cpu", *(key for key in SIZES if key != "node" or "Node" not in name)])
    count = rng.randint(*SIZES[tres])
    return f"{name}={tres}={count * rng.randint(100, 400) if 'Mins' in name else count}"


def draw_limits(rng: random.Random, names: list[str]) -> list[str]:
    return [draw_limit(rng, name) for name in sorted(set(rng.sample(names, rng.randint(0, 2))))]


def draw_qos(rng: random.Random) -> list[str]:
    flags = [flag for flag in FLAGS if rng.random() < 0.2]
    return [*draw_limits(rng, QOS_LIMITS), f"UsageFactor={rng.choice([1, 1, 1, 2, 0.5, 0])}",
            *([f"Flags={','.join(flags)}"] if flags else []),
            *([f"LimitFactor={rng.choice([0.5, 2])}"] if rng.random() < 0.1 else [])]


def draw_partition(rng: random.Random, lane: int) -> str:
    options = [(0.4, f"MaxTime={rng.randint(200, 600)}"), (0.2, "MaxNodes=1"),
               (0.7, f"DefaultTime={rng.randint(10, 200)}"), (0.3, f"QOS=part{lane}"),
               (0.6, f"TRESBillingWeights={rng.choice(WEIGHTS)}"), (0.1, f"DenyQos=other{lane}"),
               (0.1, f"AllowAccounts=group{lane}")]
    return " ".join(option for chance, option in options if rng.random() < chance)


def draw_accounts(rng: random.Random, lane: int) -> list[str]:
    """Commands for sacctmgr: a department, a group in it, the user in both, and three QOS."""
    def limits() -> str:
        return " ".join(draw_limits(rng, ASSOCIATION_LIMITS))

    qos = f"QOS=usual{lane},other{lane},dear DefaultQOS=usual{lane}"
    return [*(f"add qos {name}{lane} {' '.join(draw_qos(rng))}"
              for name in ("usual", "other", "part")),
            f"add account department{lane} {limits()}",
            f"add account group{lane} Parent=department{lane} {limits()}",
            f"add user {USER} Account=group{lane},department{lane} {qos} {limits()}"]


def draw_request(rng: random.Random, lane: int) -> list[str]:
    def typo(name: str) -> str:
        return name[1:] if rng.random() < 0.015 else name

    account = rng.choice(["group", "group", "group", "department"])
    request = [f"--partition={typo(f'lane{lane}')}", f"--account={typo(f'{account}{lane}')}",
               *rng.choice(["-n1", "-n1", "-n1", "-N1 -n3", "-N2 -n2"]).split(),
               f"--cpus-per-task={rng.choice([1, 1, 2, 4, 6])}"]
    options = [(0.6, rng.choice([f"--mem={rng.randint(1, 64)}G",
                                 f"--mem-per-cpu={rng.randint(1, 6)}G"])),
               (0.9, f"--time={rng.randint(5, rng.choice([100, 500]))}"),
               (0.25, f"--gres={rng.choice(['gpu', 'gpu:' + typo('volta')])}:"
                      f"{rng.randint(1, 2)}"),
               (0.4, f"--qos={typo(rng.choice(['usual', *['other'] * 8, 'part']) + str(lane))}"),
               (0.1, f"--array=1-{rng.randint(2, 3)}"),
               (0.05, f"--constraint={rng.choice(['cpu_a', 'cpu_z'])}")]
    return request + [option for chance, option in options if rng.random() < chance]


@dataclass
class Trial:
    lane: int
    request: list[str]
    answer: Any = None
    job: Optional[int] = None
    verdict: str = "refused"  # Slurm's
    said: str = ""            # its error or its reason
    faults: list[str] = field(default_factory=list)


class Site:
    """One cluster with random settings and limits."""

    def __init__(self, rng: random.Random, lanes: int) -> None:
        self.rng, self.lanes = rng, range(lanes)
        self.partitions = {f"lane{lane}": draw_partition(rng, lane) for lane in self.lanes}
        self.accounts = {lane: draw_accounts(rng, lane) for lane in self.lanes}
        self.settings = [
            "AccountingStorageEnforce=associations,limits,qos" + rng.choice([",safe", ",safe", ""]),
            f"EnforcePartLimits={rng.choice(['NO', 'NO', 'ALL'])}",
            *(["PriorityFlags=MAX_TRES"] if rng.random() < 0.4 else [])]
        self.cluster = Cluster(
            POLICY, before_slurm=start_accounting, extra_conf=[
                *self.settings, "AccountingStorageTRES=gres/gpu,gres/gpu:volta",
                "PriorityType=priority/multifactor", "PriorityCalcPeriod=60",
                # A budget that decays would free a job later than this can wait.
                "PriorityDecayHalfLife=0", "PriorityUsageResetPeriod=NONE"])

    def set_limits(self) -> None:
        """Not before the controller is up, since slurmdbd learns of GPUs from it."""
        cluster = self.cluster
        commands = ["add qos dear UsageFactor=2000"]
        for lane in self.lanes:
            commands += self.accounts[lane]
        result = cluster.run("sacctmgr --immediate", input="\n".join([*commands, "quit\n"]))
        assert result.returncode == 0 and not result.stderr.strip(), result.stderr
        last = f"Account=group{self.lanes[-1]} UserName={USER}("
        cluster.wait_until(lambda: last in cluster.output("scontrol -o show assoc_mgr flags=assoc"),
                           "the controller to learn of the accounts")
        for name, options in self.partitions.items():
            if options:
                cluster.output(f"scontrol update PartitionName={name} {options}")
        self.resplan = shutil.copy(RESPLAN, cluster.dir)

    def submit(self, request: list[str], body: str = "exec sleep 600") -> tuple[Optional[int], str]:
        result = self.cluster.sbatch(request, body, USER)
        return (int(result.stdout) if result.returncode == 0 else None), result.stderr.strip()

    def cycles(self) -> int:
        return int(re.findall(r"Total cycles: *(\d+)", self.cluster.output("sdiag"))[0])

    def settle(self) -> dict[int, list[tuple[str, str]]]:
        """The state and reason of each job's tasks, once the scheduler has seen them all."""
        def jobs() -> dict[int, list[tuple[str, str]]]:
            found: dict[int, list[tuple[str, str]]] = {}
            for line in self.cluster.output("squeue -ahr -o '%F %T %r'").splitlines():
                job, state, reason = line.split(" ", 2)
                found.setdefault(int(job), []).append((state, reason))
            return found

        start = self.cycles()
        self.cluster.wait_until(
            lambda: "PENDING" not in str(jobs()) or self.cycles() >= start + 2, "the scheduler")
        return jobs()

    def cancel(self, jobs: Iterable[Optional[int]]) -> None:
        if ids := [job for job in jobs if job]:
            self.cluster.run(["scancel", "--full", "--signal=KILL", *map(str, ids)])
            self.cluster.run(["scancel", *map(str, ids)])
            self.cluster.wait(ids)

    def start_others(self, requests: list[list[str]]) -> list[int]:
        """Returns those that run, and cancels the rest."""
        ids = [job for job, _ in map(self.submit, requests) if job]
        states = self.settle()
        running = [job for job in ids if runs(states, job)]
        self.cancel(set(ids) - set(running))
        return running

    def spend(self) -> None:
        """Uses up part of the budgets, with a few seconds at a high UsageFactor."""
        self.cancel(self.start_others([
            [f"-plane{lane}", f"-Agroup{lane}", "-qdear", "-t1", "-c4"] for lane in self.lanes]))

    def preview(self, trial: Trial) -> None:
        result = self.cluster.run([self.resplan, "--json", "--live", *trial.request], USER,
                                  env={"RESPLAN_TIMEOUT": "60"})
        trial.answer = json.loads(result.stdout)
        if result.returncode != (trial.answer["live"]["verdict"] in ("never", "refused")):
            trial.faults.append(f"exit status {result.returncode}")

    def check_charge(self, trial: Trial, tasks: list[tuple[str, str]]) -> bool:
        """Slurm sets aside a running job's whole charge, as its association's GrpTRESRunMins."""
        live = trial.answer["live"]
        if live["billing_minutes"] is None:
            return False
        rows = self.cluster.output(
            f"scontrol -o show assoc_mgr flags=assoc accounts={live['account']} users={USER}")
        held = re.findall(rf"UserName={USER}\(.* GrpTRESRunMins=(\S+)", rows)[0]
        minutes = {name: int(used) for name, used in re.findall(r"([^,=]+)=\w+\((\d+)\)", held)}
        share = sum(state == "RUNNING" for state, _ in tasks) / len(tasks)
        charges = [("billing", live["billing_minutes"])]
        if live["budget"]:
            charges.append((live["budget"]["tres"], live["budget"]["charge_minutes"]))
        for tres, charge in charges:
            if abs(charge * share - minutes[tres]) >= 1:
                trial.faults.append(f"charged {charge * share} {tres} minutes, not {minutes[tres]}")
        return True

    def check_advice(self, trials: list[Trial], counts: Counter[str]) -> None:
        """A request that is offered as within the limits must run, on an empty lane."""
        offered = {}
        for trial in trials:
            for note in trial.answer["notes"]:
                if note["code"] == "within_limits" and "suggestion" in note:
                    names = [word for word in trial.request if re.match("--(acc|qos|arr)", word)]
                    offered[trial.lane] = self.submit([*names, *note["suggestion"]["options"]])
        states = self.settle()
        for lane, (job, error) in offered.items():
            counts["advice run"] += 1
            if not runs(states, job):
                trials[lane].faults.append(f"the advice does not run: {states.get(job) or error}")
        self.cancel(job for job, _ in offered.values())

    def wave(self, counts: Counter[str]) -> list[Trial]:
        rng = self.rng
        others = self.start_others([
            [f"-plane{lane}", f"-Agroup{lane}", f"-q{rng.choice(['usual', 'other'])}{lane}",
             f"-t{rng.randint(20, 100)}", f"-c{rng.randint(2, 12)}"]
            for lane in self.lanes for _ in range(rng.randint(0, 3))])
        trials = [Trial(lane, draw_request(rng, lane)) for lane in self.lanes]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.preview, trials))
        for trial in trials:
            trial.job, trial.said = self.submit(trial.request)
        beside_others = self.settle()
        self.cancel(others)
        alone = self.settle()
        for trial in trials:
            if trial.job:
                trial.said = str(beside_others.get(trial.job))
                trial.verdict = ("starts" if runs(beside_others, trial.job) else
                                 "waits" if runs(alone, trial.job) else "never")
            ours = trial.answer["live"]["verdict"]
            counts[trial.verdict] += 1
            counts["unknown"] += ours == "unknown"
            if ours not in (trial.verdict, "unknown"):
                trial.faults.append(f"previewed as {ours}")
            if runs(alone, trial.job):
                counts["charges"] += self.check_charge(trial, alone[trial.job])
        self.cancel(trial.job for trial in trials)
        self.check_advice(trials, counts)
        return trials

    def describe(self, trial: Trial) -> str:
        return "\n    ".join([
            f"{'; '.join(trial.faults)}: {' '.join(trial.request)}",
            f"Slurm: {trial.verdict}: {trial.said!r}",
            *(note["text"] for note in trial.answer["notes"] if note["level"] != "change"),
            " ".join(self.settings), self.partitions[f"lane{trial.lane}"],
            *self.accounts[trial.lane]])


def runs(states: dict[int, list[tuple[str, str]]], job: Optional[int]) -> bool:
    return any(state == "RUNNING" for state, _ in states.get(job or 0, []))


def compare(requests: int, seed: int) -> tuple[Counter[str], list[str]]:
    """The counts of Slurm's verdicts and of what was checked, and each disagreement."""
    rng = random.Random(seed)
    counts: Counter[str] = Counter()
    faults = []
    while requests > 0:
        site = Site(rng, min(LANES, requests))
        with site.cluster:
            site.set_limits()
            site.spend()
            for _ in range(WAVES):
                if requests > 0:
                    faults += [site.describe(trial) for trial in site.wave(counts) if trial.faults]
                    requests -= len(site.lanes)
    return counts, faults


def main() -> int:
    requests = int(sys.argv[1]) if len(sys.argv) > 1 else 300
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else random.SystemRandom().randrange(10**6)
    print(f"{requests} requests, seed {seed}", flush=True)
    counts, faults = compare(requests, seed)
    print(*faults, sep="\n")
    print(", ".join(f"{name} {count}" for name, count in sorted(counts.items())))
    print(f"{len(faults)} disagreements")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
