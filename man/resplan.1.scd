resplan(1) "resplan"

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

resplan - show the CPUs and memory that a Slurm job will get

# SYNOPSIS

*resplan* [_sbatch options_] [_script_ [_arguments_]]

*resplan* _command_ [_options_]

# DESCRIPTION

On a cluster with a fixed amount of memory for each CPU, a job's CPUs decide its
memory. Put *resplan* where you would type *sbatch*(1). It reads the same
options, variables and script, and shows what the job will be granted and why.
It submits nothing.

Where there is a slurm.conf, it also asks the cluster whether a name, a limit,
maintenance, drained nodes, a licence or a dependency would hold the job, and
what it is charged. It names the options that it did not check. If the
controller does not answer in two seconds, the answer is from the policy alone,
and says so.

# OPTIONS

Beside all of sbatch's:

*-M* _name_[,_name_]
	The cluster. A list, or *all*, compares several.

*--policy* _file_
	The policy; see *resplan.yaml*(5).

*--json*
	Print one JSON object, whatever the outcome.

*--directives*
	Print only the #SBATCH lines that ask for what is granted.

*--offline*
	Do not ask the cluster for its limits.

*--live*
	Ask it even with *--json*, *--directives* or several clusters.

*--strict*
	Exit 1 if there is a warning, or if the controller was asked for its policy
	and gave none. The job is judged as if the queue were empty, so a limit that
	other jobs have filled exits 0.

*--help*, *--version*
	Print the usage, or the version.

# COMMANDS

Each has its own *--help*. A script in the current folder named _sbatch_, _srun_,
_salloc_, _fix_, _why_, _limits_ or _status_ comes before the command of that name.
One named like another command needs a path, as in *resplan ./table*.

*sbatch*, *srun*, *salloc* [_options_] [_script or command_]
	Preview that line, by that command's own options and rules.

*fix* [*--job* _jobid_] _script_ [*--write*]
	Show as a diff the corrections that have one right answer or, with *--job*,
	*review*'s advice for that job. With *--write*, save them.

*why* [_jobid_]
	Say why a job waits or failed, what it asked for, what it was granted and by
	which rule. With no id, explain all your pending jobs, like ones together.

*limits*
	Show your accounts and QOS, each limit with what is in use, and what is left
	of each budget. It says where limits are not enforced, where a budget comes
	back by itself, and where PrivateData may hide some.

*table*
	Show the memory a CPU and the size of each kind of node.

*pool* [_sbatch options_] [_script_]
	Show what is free now, or how many such jobs there is room for.

*review* _jobid_... [*--headroom* _percent_] [*--interval* _seconds_]
	Show the memory, CPUs, time and GPUs that jobs used, and the #SBATCH lines
	for next time. An array is sized for its largest job. What the records cannot
	show stays as it was asked for.

*review* [*-u*|*--user* _names_] [*-A*|*--account* _names_] [*--since* _time_]
	List your jobs of the last 7 days, a line each, with their efficiency and the
	CPU-hours that better requests would save. Those of the named users or
	accounts come with the most wasteful first.

## For admins

*init* [_file_] [*--merge*]
	Write a policy from the running cluster. If _file_ exists, show what has
	changed in the cluster, write nothing, and exit 3. With *--merge*, take that
	into _file_, or into the policy beside slurm.conf, keeping your choices and
	comments.

*check* [_file_] [*--live*]
	Read a policy as the plugin would, and name the line and the fix of a fault.
	With *--live*, also hold it against the running cluster.

*replay* [*--since* _time_] [*--until* _time_] [*--assume* mem|mem-per-cpu]
	Plan past jobs as if the policy had been enforced, and show how many would
	be raised, redirected or refused, and the change in CPU-hours by account.
	This and *review* run *sacct*(1), or read its saved output with *--from*
	_file_.

*status* [*--prometheus*]
	Show whether the plugin is loaded, its mode and policy, its last failed
	reload and its counts of jobs. Exit 1 if something needs mending.

*shares* [*--emit* [*--part* _sacctmgr_|_slurm.conf_]]
	Show the CPUs that each group is entitled to, uses, has borrowed or is owed,
	and its waiting jobs. With *--emit*, print instead the sacctmgr input and the
	slurm.conf lines that make Slurm keep the policy's shares. It changes nothing.

*form* _key_=_value_...
	Preview the fields of an Open OnDemand form as JSON, with the sbatch
	arguments that ask for them. *resplan form --help* lists the fields.

*words* _kind_
	List the words that a shell completes. *--help* leaves it out.

# ENVIRONMENT

*RESPLAN_POLICY*
	The policy, unless *--policy* is given. Without either, it is
	_resplan.yaml_ beside slurm.conf, or else the controller's, or else a
	built-in example, with a note that says so.

*SLURM_CONF*
	Where slurm.conf is. Otherwise it is looked for in _/etc/slurm_,
	_/etc/slurm-llnl_, _/usr/local/etc_ and _/run/slurm/conf_.

*SLURM_CLUSTERS*, *SLURM_CLUSTER_NAME*
	The cluster, unless *-M* is given. Otherwise it is the ClusterName in
	slurm.conf, or else the policy's default.

*RESPLAN_TIMEOUT*
	For how many seconds one of Slurm's commands may stay silent.

*NO_COLOR*
	Turns colour off.

# EXIT STATUS

*0*
	The job gets what is shown, or the policy leaves it alone.

*1*
	The policy or Slurm refuses it, or it would wait for ever.

*2*
	sbatch would refuse the input, or the usage is wrong.

*3*
	resplan could not work, for instance because the policy has a fault.

# EXAMPLES

```
resplan -c 8                # how much memory do 8 CPUs get?
resplan --mem=50G           # how many CPUs is 50G?
resplan job.sh              # what will this script get?
resplan -M all --mem=200G   # how do the clusters compare?
resplan why                 # why do my jobs wait?
resplan why 1234            # why did this job fail?
resplan fix --job 1234 a.sh # what should its script ask for?
resplan limits              # how much of my budget is left?
```

# SEE ALSO

*sbatch*(1), *resplan.yaml*(5), *job_submit_resplan*(8)
