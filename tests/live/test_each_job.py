# SPDX-License-Identifier: GPL-2.0-or-later
"""Each job is planned by itself, under the policy and the default partition of the moment."""

import re

import pytest
from editing import after_logging, cpus_for_20g, policy, put_in_force

from cluster import ORDINARY_USER, Job, run_jobs

FIELDS = ("NumCPUs", "CPUs/Task", "MinCPUsNode", "MinMemoryNode", "MinMemoryCPU", "Partition",
          "Features", "TresPerTask", "CpusPerTres", "MemPerTres", "AdminComment")
VARIABLES = re.compile("CPUS_PER|MEM_PER|TRES_PER|NTASKS|NPROCS|RESPLAN")


def outcome(grant):
    return (grant.stderr, grant.cpus, grant.memory_mib, grant.tasks, grant.srun_stderr,
            {key: grant.fields.get(key) for key in FIELDS},
            {key: value for key, value in grant.env.items() if VARIABLES.search(key)})


def test_each_job_is_logged_with_its_own_name_and_owner(main):
    after_logging(main, "name=third", lambda: [
        cpus_for_20g(main, "-J first"), cpus_for_20g(main, "-J second"),
        cpus_for_20g(main, "-J third", ORDINARY_USER)])
    lines = re.findall(r"rewrote uid=(\d+) .* name=(first|second|third)", main.log())
    uids = [main.output("id -u", user).strip() for user in (None, None, ORDINARY_USER)]
    assert lines == list(zip(uids, ("first", "second", "third")))


def test_each_job_has_its_own_environment_put_right(main):
    inherited = {"SLURM_MEM_PER_NODE": "1", "SLURM_RESPLAN_SET": "SRUN_CPUS_PER_TASK=9,",
                 "SRUN_CPUS_PER_TASK": "9"}
    grants = run_jobs(main, [Job("-n2", env=env) for env in ({}, inherited, {})])
    assert grants[0].tasks == 2 and not inherited.keys() & grants[1].env.keys()
    assert outcome(grants[0]) == outcome(grants[1]) == outcome(grants[2])


def test_an_edit_of_the_policy_reaches_the_next_job(main):
    assert [cpus_for_20g(main), cpus_for_20g(main)] == [4, 4]
    put_in_force(main, policy("4G"))
    assert [cpus_for_20g(main), cpus_for_20g(main)] == [5, 5]


def test_one_users_exemption_is_not_anothers(main):
    put_in_force(main, policy(keys=f"exempt: {{users: {ORDINARY_USER}}}"))
    assert [cpus_for_20g(main, user=user) for user in (ORDINARY_USER, None) * 2] == [1, 4, 1, 4]


@pytest.mark.parametrize("name", ["batc", "batch2", "b" * 80])
def test_a_new_default_partition_reaches_the_next_job(main, name):
    assert cpus_for_20g(main) == 4
    main.output(f"scontrol create PartitionName={name} Nodes=ALL Default=YES")
    try:
        assert [cpus_for_20g(main), cpus_for_20g(main)] == [1, 1]
    finally:
        main.output("scontrol update PartitionName=batch Default=YES")
    assert cpus_for_20g(main) == 4


def test_a_long_list_of_partitions_is_planned(main):
    partitions = ",".join(["batch"] * 170)  # and Slurm takes 1,024 bytes
    assert [cpus_for_20g(main, f"-p {partitions}") for _ in range(2)] == [4, 4]
