-- SPDX-License-Identifier: GPL-2.0-or-later
-- The least job_submit.lua that does for the benchmark's jobs what the plugin does: the same
-- fields, variables, notice, log line and record. bench/plugin.py puts `clusters` before it.

-- Lua is not told the release. This flag came with 23.11 too.
local srun_inherits_cpus = slurm.GRES_ONE_TASK_PER_SHARING ~= nil

local function gib(mib)
    return string.format("%dG", math.floor(mib / 1024))
end

function slurm_job_submit(job, partitions, uid)
    local partition = job.partition or "standard"
    local node = clusters.main[partition]
    local memory = job.min_mem_per_node
    if not node then
        return slurm.SUCCESS
    end
    if not memory then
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
        return slurm.SUCCESS
    end

    local granted = cpus * node.mem_per_cpu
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

    local record = string.format(
        "asked cpus=%d mem=%s partition=%s granted cpus=%d mem=%s nodes=1 partition=%s type=%s",
        asked, gib(memory), partition, cpus, gib(granted), partition, node.name)
    job.admin_comment = "resplan: " .. record
    slurm.log_info("resplan: rewrote uid=%d %s name=%s", job.user_id, record, job.name)
    slurm.log_user("resplan: %d CPUs and %s on 1 %s node, partition %s. %s on a %s node takes " ..
                   "%d CPUs at %s each, so each task gets %d CPUs.", cpus, gib(granted), node.name,
                   partition, gib(memory), node.name, cpus, gib(node.mem_per_cpu), cpus)
    return slurm.SUCCESS
end

function slurm_job_modify(job, record, partitions, uid)
    return slurm.SUCCESS
end
