/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/releases.h"

#include <stddef.h>

/* Releases as slurm_release() gives them: 241104 is 24.11.4. `end` is the first without. */
struct span {
    int64_t first;
    int64_t end;
};

#define STILL INT64_MAX

static const struct span quirks[QUIRK_COUNT][2] = {
    /* With --mem, free CPUs that are too few for a task are counted as if they held one. */
    [QUIRK_SHORT_OF_CPUS] = {{0, 230205}},
    /* Places of --ntasks-per-node that no task fills are slots for mpirun. */
    [QUIRK_PLACES_ARE_SLOTS] = {{0, 230200}},
    /* -n5 --ntasks-per-node=2 gets CPUs for five tasks, where the others give them for six. */
    [QUIRK_TRIMS_PLACES] = {{241101, 251100}},
    /* A node gets the CPUs of --mincpus even if its tasks have fewer. */
    [QUIRK_MINCPUS_ADDS_CPUS] = {{0, 241100}},
    /* srun takes -c from SRUN_CPUS_PER_TASK, not from the job's SLURM_CPUS_PER_TASK. */
    [QUIRK_SRUN_IGNORES_JOB_CPUS] = {{0, 231100}},
    /* An srun that asks for a job divides the CPUs that it gets by the -c that it was typed with.
     */
    [QUIRK_SRUN_KEEPS_TYPED_CPUS] = {{0, 250500}},
    /* As a job starts, a SLURM_NTASKS in its environment is not brought up to date. */
    [QUIRK_STALE_NTASKS] = {{0, 231100}},
    /* SLURM_TRES_PER_TASK keeps the CPUs that the job was submitted with, whatever an update says.
     */
    [QUIRK_STALE_TRES_PER_TASK] = {{231100, 241101}, {250500, 260505}},
    /* slurmctld crashes on --spread-job beside a total of GPUs. */
    [QUIRK_SPREAD_JOB_CRASHES] = {{240500, 250500}},
    /* --spread-job takes one more node of each higher Weight, beyond any limit of the job's. */
    [QUIRK_SPREAD_JOB_ADDS_NODES] = {{250500, STILL}},
    /* A GRES is spelt gres:gpu, not gres/gpu. */
    [QUIRK_GRES_COLON] = {{0, 231100}},
    /* --cpus-per-gpu holds for the job, but a node may have fewer CPUs than its GPUs ask for. */
    [QUIRK_GPU_CPUS_NOT_BY_NODE] = {{231100, 241101}},
    /* The same, but only from three nodes on, and each node has the CPUs of one GPU. */
    [QUIRK_GPU_CPUS_STRAY] = {{0, 231100}},
    /* An exclusive job never starts if its tasks fit only by --overcommit. */
    [QUIRK_OVERCOMMIT_PENDS] = {{241100, STILL}},
    /* DefCpuPerGPU never holds beside --ntasks-per-gpu. On 22.05 some nodes of a job get some of
     * it. Not known from 23.02 to 24.05. */
    [QUIRK_GPU_TASKS_SKIP_DEFAULT] = {{241100, STILL}},
    /* --exclusive=user or =mcs counts all of a node's CPUs against MaxCPUsPerNode. */
    [QUIRK_OWNER_TAKES_NODE] = {{0, 240500}},
    /* -N1 --gpus=4 pends for ever if nodes of a lower Weight have fewer. Not known for 25.05 and
     * 25.11. */
    [QUIRK_ONE_NODE_GPUS_PEND] = {{250500, STILL}},
    /* -N2 -n4 -c2 is refused wherever the job's memory is by the CPU. */
    [QUIRK_REFUSES_WIDE_TASKS] = {{241100, 241104}},
    /* An update can lower the memory of a job that is running. */
    [QUIRK_RUNNING_JOBS_SHRINK] = {{260500, STILL}},
    /* An account in AllowAccounts or DenyAccounts does not stand for those below it. */
    [QUIRK_ACCOUNTS_NOT_INHERITED] = {{0, 230200}},

    /* The rest are of sbatch, srun and salloc. */

    /* --nodelist raises --nodes, and --ntasks-per-node is turned into a count of tasks. */
    [QUIRK_OLD_NODE_COUNTS] = {{0, 230200}},
    /* Repeated names are dropped from a list of nodes even where they place tasks. */
    [QUIRK_DROPS_REPEATED_NODES] = {{0, 231100}},
    /* srun ignores --ntasks-per-node unless it is the tasks over the nodes. */
    [QUIRK_DROPS_TASKS_PER_NODE] = {{0, 240500}},
    /* srun and salloc refuse the B of --signal. */
    [QUIRK_BATCH_SIGNAL_ONLY_IN_SBATCH] = {{0, 250500}},
    /* --hint is ignored beside --cores-per-socket or --sockets-per-node. */
    [QUIRK_LAYOUT_DISPLACES_HINT] = {{251100, STILL}},
    /* cli/sbatch/warnings.c has the options that these refuse. */
    [QUIRK_REFUSES_SHARED_EXCLUSIVE] = {{230200, STILL}},
    [QUIRK_REFUSES_TASKS_OVER_THREADS] = {{230200, STILL}},
    [QUIRK_REFUSES_NODES_WITH_ARBITRARY] = {{231104, STILL}},
    [QUIRK_REFUSES_GPU_CPUS_WITHOUT_GPUS] = {{230200, STILL}},
    [QUIRK_REFUSES_GPUS_WITHOUT_TASKS] = {{230200, STILL}},
    [QUIRK_REFUSES_USER_ENV_VALUE] = {{250500, STILL}},
    [QUIRK_REFUSES_GPUS_TWICE] = {{260500, STILL}},
    [QUIRK_REFUSES_PART_SEGMENT] = {{260500, STILL}},
};

bool release_has(int64_t release, enum quirk quirk)
{
    release = value_or(release, STILL - 1);
    for (size_t i = 0; i < ARRAY_LENGTH(quirks[quirk]); i++) {
        if (release >= quirks[quirk][i].first && release < quirks[quirk][i].end)
            return true;
    }
    return false;
}

int64_t release_first_with(enum quirk quirk)
{
    return quirks[quirk][0].first;
}

/* Only those on which the tests of updates have run. */
bool release_can_copy_jobs(int64_t release)
{
    static const int64_t tested[] = {2205, 2302, 2311, 2405, 2411, 2505, 2511, 2605};
    for (size_t i = 0; i < ARRAY_LENGTH(tested); i++) {
        if (release / 100 == tested[i])
            return true;
    }
    return false;
}

const char *release_describe_updates(int64_t release)
{
    return release_can_copy_jobs(release)
               ? "To judge a user's update of a job's resources, the plugin reads the job through "
                 "copy_job_record_to_job_desc, which is no official interface of Slurm. With "
                 "'updates: refuse_all' it never does, and refuses every such update."
               : "The plugin cannot read a job on this Slurm release, so it refuses every update "
                 "of a job's resources by a user, in ungoverned partitions and exempt accounts "
                 "too.";
}
