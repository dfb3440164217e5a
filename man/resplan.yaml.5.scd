resplan.yaml(5) "resplan"

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

resplan.yaml - what a CPU is worth in memory on each kind of Slurm node

# DESCRIPTION

The policy of *resplan*(1) and *job_submit_resplan*(8). It is one YAML document,
kept beside slurm.conf. *resplan init* writes a first one, and with *--merge*
brings it up to date. After an edit, run *resplan check*. The smallest policy:

```
version: 1
clusters:
  main:
    partitions:
      batch: {types: [standard]}
    node_types:
      standard: {cpus: 64, mem_per_cpu: 4G}
```

A size needs a unit: K, M, G or T, in powers of 1024. Jobs in a partition that
the policy does not name are left alone.

# TOP LEVEL

*version*
	Required, and always 1.

*clusters*
	Each cluster under its ClusterName. Required.

*default_cluster*
	The cluster that *resplan* answers for when nothing else names one. By
	default, the first.

*sbatch_options*
	The options that the site's SPANK plugins add to sbatch, srun and salloc, so
	that a preview accepts them. Each name maps to _flag_, _value_ or
	_optional_value_.

# TOP LEVEL OR IN A CLUSTER

A cluster's own value wins. The first value listed is the default.

*mode*
	_enforce_; _warn_ to change and refuse nothing, and only tell users and
	the log what enforcing would do; or _bill_ to pass jobs and updates on in
	silence, and let Slurm's TRESBillingWeights charge for their memory. A
	cluster that only bills needs no plugin.

*admin_comment*
	How a planned job is recorded in its AdminComment: _if_empty_, _text_,
	_json_ or _off_. Use _off_ beside jobstats.

*exempt*
	Jobs that are left alone, by lists of *users* (names or uids), *accounts*,
	*qos* and *reservations*.

*choices*
	*large_mem_per_cpu*
		For a standard job whose --mem-per-cpu is above the standard ratio:
		_redirect_ it to high-memory nodes, or _add_cpus_ while a standard node
		can hold it.

	*above_ratio*
		For --mem-per-cpu above the ratio of the type that the job gets:
		_add_cpus_, _cap_ or _refuse_.

	*spare_memory*
		For memory that a job's CPUs pay for but that it did not ask for: _keep_
		what was asked, or _fill_ up to the ratio.

	*notices*
		What users are told at submission: _all_, _warnings_ or only _refusals_.

	*updates*
		For an ordinary user's update of a job's resources: _replan_, _refuse_, or
		_refuse_all_, which never reads the job and so covers ungoverned jobs too.

# A CLUSTER

*node_types*
	Each node type under a name of your choice. Required.

*partitions*
	Each partition under its name in Slurm; see below.

*defaults*, *limits*, *one_task_per_core*
	As in a partition, for all that do not give their own.

*title*
	The name shown to people.

*default_partition*
	Slurm's default partition. By default, the standard type's first, or else
	the first listed.

*free_partitions*
	Partitions that are not charged.

*ungoverned*
	Partitions that *resplan init --merge* must not add.

*shares*
	How groups split the cluster; see below.

# A PARTITION

A job may land on any of its types that can run it.

*types*
	A list of the node types of which it has all the nodes, or a map to how many
	it has of each. Required, unless a node type names the partition.

*mem_per_cpu*
	The ratio that its jobs pay by. By default, that of its median CPU.

*overflow*
	Partitions to which a job too large for these nodes may be moved.

*mode*
	By default, the cluster's. A job with a list of partitions is enforced if
	one of them is, and else warned if one warns.

*whole_nodes*, *one_task_per_core*
	_true_ for OverSubscribe=EXCLUSIVE, and for CR_ONE_TASK_PER_CORE.

*defaults*
	*mem_per_cpu* or *mem_per_node*, *mem_per_gpu* and *cpus_per_gpu*: Slurm's
	DefMemPerCPU, DefMemPerNode, DefMemPerGPU and DefCpuPerGPU.

*limits*
	*cpus_per_node*, *mem_per_node*, *min_nodes* and *max_nodes*: Slurm's
	MaxCPUsPerNode, MaxMemPerNode, MinNodes and MaxNodes. *cpus_per_gpu* is
	resplan's own ceiling, and *above_cpus_per_gpu* is _warn_ or _refuse_.

# SHARES

The plugin does nothing with this section. *resplan shares --emit* turns it into
settings for Slurm's fair-share.

*groups*
	Two or more Slurm accounts. Each has a *share*, a whole number in proportion
	to the others', and may list *users* to add to it. Required.

*levels*
	QOS names, highest first, that order the jobs within a group.

*default_level*
	For a job that names none. By default, the middle one.

*half_life_minutes*
	How soon past use is forgotten. By default, 10.

*period_minutes*
	How often Slurm ranks the groups. By default, 1.

# A NODE TYPE

*cpus*
	CPUs that jobs can have of a node, as Slurm counts them. Required.

*mem_per_cpu*
	The ratio, a size. Required.

*memory*
	What jobs can have of its largest node. By default, cpus times mem_per_cpu.

*threads_per_core*
	How many of those CPUs a core is. By default, 1.

*cores*
	Its cores, where Slurm hands out their threads one by one (CR_CPU_Memory).

*gpus*, *gpu_models*
	GPUs a node by model, such as {a100: 4}; or a number, and a list of models.

*resources*
	Other counted GRES of a node, such as {shard: 8}.

*node_names*, *nodes*
	Host lists that name its nodes, and how many there are.

*features*
	Every Slurm feature that any of its nodes has.

*feature*
	One that all its nodes have and no others, by which jobs are steered.

# TYPES THAT NAME THEIR PARTITIONS

Where each partition holds one kind of node, a type may name its partitions.
Jobs are then redirected between types by their roles.

*role*
	_standard_, _high_memory_, _gpu_, or _by_request_ for a type that gets only
	the jobs that name it. By default it is inferred from the type's name,
	memory and GPUs. A cluster has exactly one standard type.

*partitions*
	The partitions that hold these nodes. The standard type has a list. Another
	has a list, or a map from each standard partition to its twin.

*partitions_of*
	Another type, whose partitions hold these nodes too. With neither key, they
	are in the standard type's.

# SEE ALSO

*resplan*(1), *job_submit_resplan*(8), *slurm.conf*(5)

Example policies are installed in _share/resplan/examples_. The full reference
is _docs/policy.md_ in resplan's documentation.
