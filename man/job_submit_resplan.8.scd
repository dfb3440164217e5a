job_submit_resplan(8) "resplan"

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

job_submit_resplan - Slurm plugin that keeps a job's memory in step with its CPUs

# DESCRIPTION

With *JobSubmitPlugins=resplan* in slurm.conf, slurmctld calls this plugin for
each job that is submitted or updated. It gives a job the CPUs that its memory
needs, and sends it to the right type of node. *resplan*(1) shows the result
beforehand.

Slurm must allocate memory as well as CPUs, as with select/cons_tres and
CR_Core_Memory. *MaxMemPerCPU* must be unset. *Rebuild the plugin at every upgrade
of Slurm*, or slurmctld will not start.

# THE POLICY

The plugin reads *resplan.yaml*(5) from the folder of slurm.conf, and takes the
cluster that has Slurm's ClusterName. A thread reads the file once it has not
changed for one second.

Each good file is copied, byte for byte, to _resplan.last-good.yaml_ in
*StateSaveLocation*. Later releases can read it. A failed write is logged, and
tried again every ten seconds. A backup controller writes the copy only while in control.

A restart or reconfigure waits five seconds at most for the file. It then starts
from the copy, and takes up the file when it can. A shutdown waits half a second
at most.

A load waits half a second at most to look up exempt users' names. The rest become
exempt once they are found. An unknown name is logged, and tried again every ten
seconds. A uid needs no lookup.

# THE LOG AND THE RECORD

In a log line, CPUs and memory are the job's totals, and _nodes=2+_ is a count
that Slurm may raise. There is no job id yet. *--test-only* and updates leave
lines too, but a job that only gets its default memory does not. Control
characters are written as \\xNN.

The record in AdminComment has the log's words from _asked_ to the type, and then:

```
least-cpus=13 rewritten=yes typed ntasks=1 mem=51200 end
```

_least-cpus_ is the count before Slurm rounds up to cores or nodes. After _typed_
come the options as the plugin got them, with memory in MiB; _src/core/typed.c_
lists them. Bytes that are unsafe in JSON or *sacct -P* are written as %XX. If the
record would reach 1,024 bytes, all options are left out. Records that end at the
type are read too. An update does not change the record.

With *admin_comment: text* or *json*, the record follows existing text after "; ".
A JSON object gains the member _resplan_, and an array gains a string.

# ENVIRONMENT OF A RAISED JOB

*SLURM_CPUS_PER_TASK*, *SLURM_TRES_PER_TASK*, *SLURM_CPUS_PER_GPU*
	Have the raised count, where they apply.

*SRUN_CPUS_PER_TASK*
	The same, from Slurm 23.11. Before that, it would squeeze mpirun's daemons into
	one task's CPUs.

*SLURM_NPROCS*
	The tasks that srun would have started, if the job has no count. It overrides a
	step's --ntasks-per-node. SLURM_NTASKS stays unset, since programs such as
	PyTorch Lightning take it to mean that srun started them.

*SLURM_RESPLAN_SET*
	Lists what was set. A job submitted from inside this one, to any partition,
	loses those values unless the script changed them. It also loses the outer
	SLURM_MEM_PER\_\* variables, since srun fails on two kinds, and
	SLURM_CPUS_PER_GPU if its steps inherit a raised -c.

# UPDATES

A user's update of a pending batch job is planned from the job as it stands. An
update of an array applies to all its tasks, so repeat any updates of single
tasks afterwards. A job in an ungoverned partition may be changed freely, but a
move into a governed one is planned.

An update that only lowers memory passes as typed. From Slurm 26.05 it does so in
a running job, and under *updates: refuse*. If the job has memory by the CPU and
lacks -N1, a lower MinMemoryNode is one within what a task holds.

These updates are refused:

- GRES, features, named nodes, NumCPUs, sockets, cores or threads, or a list of
  reservations.
- Giving up a running job's nodes.
- Resources together with time, priority or nice. Slurm could fail halfway, so use
  two updates.
- One that needs whole nodes, another --cpus-per-gpu, or other tasks on each node.
  Slurm keeps these for operators, or the job's environment fixes them.
- One whose plan has a warning, or that leaves the job too large for any node.
- Any to the resources of a heterogeneous job, or one from srun or salloc. Its
  steps would not follow.

A job's stored environment cannot be changed, so srun would not follow these
either. They are refused too:

- MinMemoryCPU that raises CPUs, in a job of several tasks a node with neither -c
  nor a raise.
- Other CPUs a task in a job submitted with -c, except on 22.05, 23.02, 24.11.1
  to 24.11.7, and from 26.05.5.
- On 22.05 and 23.02: fewer CPUs, or more for MinMemoryCPU, in a job that was given
  SRUN_CPUS_PER_TASK; and NumTasks, in a job that has a task count.

For exempt jobs:

- Any update of an exempt user's job passes. So does one of the resources of a
  job in an exempt account, even its default one.
- An exempt QOS or reservation frees no update, since Slurm shows the plugin only
  one member of a list.
- A job may move into an exempt account, QOS or reservation. It may not move out.

On an untested release, or with *updates: refuse_all*, the plugin cannot read the
job. An exempt account then frees no update. If some QOS is exempt, every move to
one that is not is refused, and likewise for accounts and reservations.

# STATUS

*resplan status* asks the plugin by an *sbatch --test-only* of a job named
_resplan-status_. Slurm refuses it before it takes an id, and the refusal carries
the answer. Earlier plugins see that job: let it pass, or set SBATCH_ACCOUNT,
SBATCH_PARTITION or SBATCH_QOS.

A job can count as both raised and redirected. An array counts once, as does each
*--test-only* and each component of a heterogeneous job. Updates and jobs that are
left alone do not count. Counts start again with slurmctld, and from Slurm 23.11 at
each reconfigure.

With *--json*, _status_ is _ok_ or _fault_, and the _notes_ are _plugin_not_listed_,
_reload_failed_, _policy_differs_ and _policy_unreadable_. _cluster_ and _loaded_
describe the controller, and _policy_ and _policy_hash_ this host's file. _plugin_
has these keys, with times in seconds since 1970:

- _version_, _policy_hash_, _policy_loaded_at_ and _started_at_.
- _mode_, which may be _mixed_, and _modes_ by partition.
- _failed_reload_, with _at_, _line_, _text_ and _mended_.
- _jobs_ by mode, with _planned_, _raised_, _redirected_, _refused_ and
  _left_to_slurm_.

# WHAT USERS CAN READ

The answer also holds the policy, up to 2 MiB, for hosts that have no copy. It
lacks comments, exempt users and shares. Unless the file is readable by others,
only root and *SlurmUser* get it. They alone get the text of a failed reload, which
can quote the file.

If *PrivateData* in slurm.conf has _accounts_, _users_ or _usage_, other users do
not get the exempt accounts and QOS. With _reservations_, they do not get the
exempt reservations. The plugin cannot see slurmdbd.conf's PrivateData. A preview
still learns whether its own job is exempt, or has the note _exemption_unknown_.

# SEE ALSO

*resplan*(1), *resplan.yaml*(5), *slurm.conf*(5), *slurmctld*(8)
