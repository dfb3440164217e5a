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
a job the CPUs that its memory needs, sends it to the right type of node, and
refuses one that no node could hold. In a partition that lists its types, a job
that is larger than any of them goes on to Slurm as typed, with an explanation.
*resplan*(1) shows the result beforehand.

The user gets a short notice if the CPUs, node count, partition or node type
changed. A rewrite leaves one line in slurmctld's log. Every planned job gets a
record of its options in its AdminComment, if that is empty.

Slurm must allocate memory as well as CPUs, as with select/cons_tres and
CR_Core_Memory. *MaxMemPerCPU* must be unset.

# THE POLICY

The plugin reads *resplan.yaml*(5) from the folder of slurm.conf, and takes the
cluster that has Slurm's ClusterName. To try a policy without changing any job,
set *mode: warn* in it. Jobs in a partition with *mode: bill* pass as typed and
in silence, so a cluster that only bills needs no plugin.

An edit takes effect within two seconds, with no restart. A broken or missing
file is logged, and the last good policy stays in force; a copy in
*StateSaveLocation* carries it across restarts. Where there has never been a
good one, slurmctld does not start, and its log gives the file and line.

A thread looks at the file's status 20 times a second, and reads it once it has
not changed for one second. Nothing else touches the file. A restart or
reconfigure waits five seconds at most for that thread. If the file is still
changing then, or its file system does not answer, the plugin logs that, starts
from the saved copy, and takes up the file when it can. A shutdown waits half a
second at most.

The saved copy is _resplan.last-good.yaml_: the bytes of the last good file,
replaced atomically. Later releases of resplan read it. If it cannot be written,
the plugin logs that, carries on, and tries again every ten seconds. A backup
controller writes it only while in control, from the first job that it is sent.

Exempt users' names become uids when the policy is loaded, in a thread of their
own. A load waits half a second at most for the directory service; after that,
users not known before are exempt once it answers. A name that is not found is
logged once and tried again every ten seconds. A uid needs no directory service.

# THE LOG AND THE RECORD

In a log line, CPUs and memory are the job's totals, and _nodes=2+_ is a count
that Slurm may raise. A job that only gets its default memory is no rewrite. A
job has no id yet when the plugin sees it, and *--test-only* leaves a line too.
Control characters in a job's name are written as \\xNN.

An update that is planned again leaves a line with the same figures, which starts
"planned for uid 1000 an update of job 123:". Slurm may still refuse it, as it
does once the job runs. AdminComment keeps the record of the submission, since
Slurm would refuse an ordinary user's update that changed it.

By default an AdminComment that holds anything is left alone. With
*admin_comment: text* or *json*, the record follows text after "; ", a JSON object
gains the member _resplan_, and a JSON array one more string.

# UPDATES

After an ordinary user's *scontrol update* of its resources, a pending batch job
is planned again, unless the policy has *updates: refuse* or *refuse_all*. An
update that only lowers memory passes as typed. These are refused:

- GRES, features, named nodes, NumCPUs, sockets, cores or threads.
- Resources together with time, priority or nice. Slurm could fail on those after
  it has changed the CPUs and before the memory. Use two updates.
- One that needs whole nodes, another --cpus-per-gpu, or other tasks on each node.
  Slurm keeps these for operators, or the job's environment fixes them.
- One whose plan has a warning. The warning is the reason given.
- One that leaves the job larger than any node in the policy, other than the move
  of a job that is left to Slurm.
- Of a heterogeneous job, or one from srun or salloc. Its steps would not follow.

A job's stored environment cannot be changed, and releases refresh different
parts of it. So these are refused too, since srun would not follow them:

- MinMemoryCPU that raises CPUs, in a job of several tasks a node with neither -c
  nor a raise.
- Other CPUs a task in a job submitted with -c, except on 22.05, 23.02, 24.11.1
  to 24.11.7, and from 26.05.5.
- On 22.05 and 23.02: fewer CPUs, or more for MinMemoryCPU, in a job that was given
  SRUN_CPUS_PER_TASK; and NumTasks, in a job that has a task count.

For exempt jobs:

- Any update of an exempt user's job passes. So does one of the resources of a
  job in an exempt account, its default one included.
- A job in an exempt QOS or reservation is updated as a governed job is, since
  Slurm shows the plugin only one member of a list.
- A move into an exempt account, QOS or reservation passes, and the job keeps its
  resources. A move out of one, to one that is not exempt or to none, is refused:
  submit the job again.

These need the plugin to read the job, which it does not on an untested release
or with *updates: refuse_all*. There, if the policy exempts some QOS, every update
to a QOS that is not exempt is refused. The same goes for accounts and
reservations, and an exempt account frees no update.

# STATUS

*resplan status* asks the plugin for its version, mode, policy hash, last failed
reload and counts of jobs. The question is *sbatch --test-only* with
*--array=resplan-status*, which Slurm refuses with or without the plugin, and the
answer is the text of the refusal. It takes no job id, leaves no line in the log,
and needs no account or partition.

A job is counted as raised if it gets more CPUs, and as redirected if it goes to
other nodes or partitions; it can be both. One that is left to Slurm is counted
as neither planned nor refused. An array counts once, as does each
*--test-only* and each component of a heterogeneous job. Updates, and jobs that
the policy leaves alone, do not count. Counts start again with slurmctld, and
from Slurm 23.11 at each reconfigure.

The answer holds the policy, for hosts that have no copy, but not its comments,
exempt users or shares. Unless the file is readable by others, only root and
*SlurmUser* get it. They alone get the text of a failed reload, which can quote
the file.

Other users are not given the names that Slurm hides. If *PrivateData* in
slurm.conf has _accounts_, _users_ or _usage_, the answer leaves out the exempt
accounts and QOS; if it has _reservations_, the exempt reservations. It still
tells whether the one account, QOS or reservation that the question names is
exempt, as a submission would. The plugin cannot see slurmdbd.conf's PrivateData.

# UPGRADING SLURM

Slurm loads only a plugin that was built for its own version, down to the last
number, and slurmctld does not start without a plugin that slurm.conf lists.
Rebuild the plugin for every upgrade, before you restart slurmctld.

# SEE ALSO

*resplan*(1), *resplan.yaml*(5), *slurm.conf*(5), *slurmctld*(8)
