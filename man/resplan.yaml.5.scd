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

Jobs in a partition that the policy does not name are left alone.

# TOP LEVEL

*version*
	Required, and always 1.

*clusters*
	Each cluster under its ClusterName, ignoring case, \_ and -. Required.

*default_cluster*
	The cluster that *resplan* answers for when nothing else names one. By
	default, the first.

*sbatch_options*
	The options that the site's SPANK plugins add to sbatch, srun and salloc, so
	that a preview accepts them. Each name maps to _flag_, _value_ or
	_optional_value_.

# TOP LEVEL OR IN A CLUSTER

A cluster's own value wins, for each choice and each exempt list separately. The
first value listed is the default.

*mode*
	_enforce_; _warn_ to change and refuse nothing, and only tell users and
	the log what enforcing would do; or _bill_ to pass jobs and updates on in
	silence, and let Slurm's TRESBillingWeights charge for their memory.

*admin_comment*
	How a planned job is recorded in its AdminComment: _if_empty_, _text_,
	_json_ or _off_. Use _off_ beside jobstats.

*exempt*
	Jobs that are left alone, by lists of *users* (names or uids), *accounts*,
	*qos* and *reservations*. Case is ignored in accounts and QOS.

*choices*
	*large_mem_per_cpu*
		For --mem-per-cpu above the standard ratio: _redirect_ or _add_cpus_.

	*above_ratio*
		For --mem-per-cpu above the ratio of the type that the job gets:
		_add_cpus_, _cap_ or _refuse_.

	*spare_memory*
		_keep_ the memory that a job asked for, or _fill_ it up to the ratio.

	*notices*
		What users are told at submission: _all_, _warnings_ or only _refusals_.

	*updates*
		For an ordinary user's update of a job's resources: _replan_, _refuse_ or
		_refuse_all_.

# A CLUSTER

*node_types*
	Each node type under a name of your choice. Required.

*partitions*
	Each partition under its name in Slurm; see below.

*defaults*, *limits*, *one_task_per_core*
	As in a partition, for all that do not give their own.

*title*
	The name shown to people, up to 64 bytes.

*default_partition*
	Slurm's default partition. By default, the standard type's first, or else
	the first listed. It may be ungoverned, unless it looks like a typo of a
	governed one.

*free_partitions*
	Partitions that are not charged.

*ungoverned*
	Partitions that *resplan init --merge* must not add.

*shares*
	How groups split the cluster; see below.

# A PARTITION

*types*
	A list of the node types of which it has all the nodes, or a map to how many
	it has of each. A count never refuses a job. Required, unless a node type
	names the partition.

*mem_per_cpu*
	The ratio that its jobs pay by. By default, that of its median CPU.

*overflow*
	Partitions to which a job may be moved for its memory, GRES or size.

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

Only *resplan shares* reads this section. Groups and levels have lower-case
names that start with a letter, and no group is called root.

*groups*
	2 to 1,000 Slurm accounts. Each has a *share*, from 1 to 1,000,000 in
	proportion to the others', and may list *users* to add to it. Required.

*levels*
	Up to 16 QOS names, highest first, that order the jobs within a group.

*default_level*
	For a job that names none. By default, the middle one, or the lower of two.

*half_life_minutes*
	How soon past use is forgotten, up to a year. By default, 10.

*period_minutes*
	How often Slurm ranks the groups, up to 60. By default, 1.

# A NODE TYPE

*cpus*
	CPUs that jobs can have of a node, as in CPUEfctv. Required.

*mem_per_cpu*
	The ratio, a size. Required.

*memory*
	RealMemory less MemSpecLimit, of its largest node. By default, cpus times
	mem_per_cpu.

*threads_per_core*
	By default, 1. It is also 1 where CPUs= counts cores, and under CR_CPU_Memory.

*cores*
	Under CR_CPU_Memory, the most CPUs that --hint=nomultithread allows.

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

Jobs are redirected between such types by their roles.

*role*
	_standard_, _high_memory_, _gpu_, or _by_request_ for a type that gets only
	the jobs that name it. By default, the one standard type is that called
	standard, or else the first. A type with GPUs is _gpu_, and one with more memory
	or a higher ratio is _high_memory_.

*partitions*
	The partitions that hold these nodes. The standard type has a list. Another
	has a list, whose first takes redirected jobs, or a map from each standard
	partition to its twin. A twin of free partitions alone is free. Only one type
	may name a partition.

*partitions_of*
	Another type, whose partitions hold these nodes too. With neither key, they
	are in the standard type's. Such a type needs a *feature*, unless GPUs tell
	its nodes apart.

# VALUES AND LIMITS

A size needs a unit: K, M, G or T, in powers of 1024. 5G, 5 GB and 5GiB are the
same. It must come to whole MiB, as 3.75G does. A name is 1 to 64 letters, digits
and "\_.-"; GPU models and *features* may also have "+:=/@". A list of one name
needs no brackets. Numbers are plain digits. For an exempt user whose name has
other characters, write the uid.

A node may have 65,533 CPUs, 64 threads a core, 1024T, 1,024 GPUs and a billion
of another GRES. A type may have a million nodes. Types times the partitions that
they name may come to four million.

The file is UTF-8, or UTF-16 with a BOM. Anchors, aliases and merge keys work. It
may have 2 MiB, 256 bytes in a value, 16 levels, 1,000 anchors, 10,000 aliases,
and 200,000 values with aliases written out. The plugin refuses a pipe or device,
which could stall the controller; *resplan check* takes one.

# SEE ALSO

*resplan*(1), *job_submit_resplan*(8), *slurm.conf*(5)

Example policies are installed in _share/resplan/examples_. _docs/policy.md_
explains how to write one.
