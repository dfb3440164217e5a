-- SPDX-License-Identifier: GPL-2.0-or-later
-- The least job_submit.lua that does for the benchmark's jobs what the plugin does: the same
-- fields, variables, notice, log line and record. bench/plugin.py puts `clusters` before it.

-- Lua is not told the release. This flag came with 23.11 too.
local srun_inherits_cpus = slurm.GRES_ONE_TASK_PER_SHARING ~= nil

local function gib(mib)
    return string.format("%dG", math.floor(mib / 1024))
end

-- Leaves the record on the job, and returns the figures at its start.
local function record(job, partition, node, asked, cpus, granted)
    local memory = job.min_mem_per_node
    local figures = string.format(
        "asked cpus=%d mem=%s partition=%s granted cpus=%d mem=%s nodes=1 partition=%s type=%s",
        asked, memory and gib(memory) or "default", partition, cpus, gib(granted),
        partition, node.name)
    local typed = string.format(" ntasks=%d", job.num_tasks)
    if job.cpus_per_task ~= slurm.NO_VAL16 then
        typed = string.format("%s cpus-per-task=%d", typed, job.cpus_per_task)
    end
    if job.pn_min_cpus ~= slurm.NO_VAL16 then
        typed = string.format("%s mincpus=%d", typed, job.pn_min_cpus)
    end
    if memory then
        typed = string.format("%s mem=%d", typed, memory)
    end
    if job.account then
        typed = typed .. " account=" .. job.account
    end
    job.admin_comment = string.format("resplan: %s least-cpus=%d rewritten=%s typed%s end",
                                      figures, cpus, cpus > asked and "yes" or "no", typed)
    return figures
end

function slurm_job_submit(job, partitions, uid)
    local partition = job.partition or "standard"
    local node = clusters.main[partition]
    local memory = job.min_mem_per_node
    if not node then
        return slurm.SUCCESS
    end
    if not memory then
        local tasks = job.num_tasks
        record(job, partition, node, tasks, tasks, tasks * node.mem_per_cpu)
        job.min_mem_per_cpu = node.mem_per_cpu
        return slurm.SUCCESS
    end
    if memory > node.cpus * node.mem_per_cpu then
        slurm.log_user("resplan: --mem is more than a node has.")
        return slurm.ERROR
    end
    local asked = job.cpus_per_task == slurm.NO_VAL16 and 1 or job.cpus_per_task
    local cpus = math.ceil(memory / node.mem_per_cpu)
    if cpus <= asked then
        record(job, partition, node, asked, asked, memory)
        return slurm.SUCCESS
    end

    local granted = cpus * node.mem_per_cpu
    local figures = record(job, partition, node, asked, cpus, granted)
    job.cpus_per_task = cpus
    job.min_cpus = cpus
    job.pn_min_cpus = cpus
    job.min_mem_per_node = granted
    local environment = job.environment
    local added = ""
    local function tell(name, value)
        if not environment[name] then
            added = string.format("%s%s=%d,", added, name, value)
        end
        environment[name] = tostring(value)
    end
    tell("SLURM_CPUS_PER_TASK", cpus)
    if srun_inherits_cpus then
        tell("SRUN_CPUS_PER_TASK", cpus)
    end
    if added ~= "" then
        environment.SLURM_RESPLAN_SET = added
    end

    slurm.log_info("resplan: rewrote uid=%d %s name=%s", job.user_id, figures, job.name)
    slurm.log_user("resplan: %d CPUs and %s on 1 %s node, partition %s. %s on a %s node takes " ..
                   "%d CPUs at %s each, so each task gets %d CPUs.", cpus, gib(granted), node.name,
                   partition, gib(memory), node.name, cpus, gib(node.mem_per_cpu), cpus)
    return slurm.SUCCESS
end

function slurm_job_modify(job, job_record, partitions, uid)
    return slurm.SUCCESS
end
