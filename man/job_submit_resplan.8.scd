job_submit_resplan(8) "resplan"

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

job_submit_resplan - Slurm plugin that keeps a job's memory in step with its CPUs

# SYNOPSIS

In slurm.conf:

```
JobSubmitPlugins=resplan
```

# DESCRIPTION

slurmctld calls this plugin for each job that is submitted or updated. It gives
a job the CPUs that its memory needs and the memory that its CPUs pay for, sends
it to the right type of node, and refuses one that no node could hold.
*resplan*(1) shows the result beforehand.

The user gets a short notice if the CPUs, node count, partition or node type
changed. A rewrite leaves one line in slurmctld's log, and a record in the job's
AdminComment.

Slurm must allocate memory as well as CPUs, as with select/cons_tres and
CR_Core_Memory. *MaxMemPerCPU* must be unset.

# THE POLICY

The plugin reads *resplan.yaml*(5) from the folder of slurm.conf, and takes the
cluster that has Slurm's ClusterName. To try a policy without changing any job,
set *mode: warn* in it.

An edit takes effect within two seconds, with no restart. A broken or missing
file is logged, and the last good policy stays in force; a copy in
*StateSaveLocation* carries it across restarts. Where there has never been a
good one, slurmctld does not start, and its log gives the file and line.

# STATUS

*resplan status* asks the plugin for its version, mode, policy hash, last failed
reload and counts of jobs. The question is a job that Slurm would refuse anyway,
with *--array=resplan-status*. It takes no job id and leaves no line in the log.

The answer holds the policy, for hosts that have no copy, but not its comments,
exempt users or shares. Unless the file is readable by others, only root and
*SlurmUser* get it. They alone get the text of a failed reload.

# UPGRADING SLURM

Slurm loads only a plugin that was built for its own version, down to the last
number, and slurmctld does not start without a plugin that slurm.conf lists.
Rebuild the plugin for every upgrade, before you restart slurmctld.

# SEE ALSO

*resplan*(1), *resplan.yaml*(5), *slurm.conf*(5), *slurmctld*(8)
