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

With no script and no *--wrap*, it reads a script from standard input, unless
that is a terminal or stays silent for 0.2 seconds (5 without options). For a
slow pipe, name _/dev/stdin_. In a _while read_ loop, add _</dev/null_.

Where there is a slurm.conf, it also asks the cluster whether a name, a limit,
maintenance, drained nodes, a licence or a dependency would hold the job, and
what it is charged. It names the options that it did not check. If the
controller does not answer in two seconds, the answer is from the policy alone,
and says so.

# OPTIONS

Beside all of sbatch's, and never abbreviated:

*-M* _name_[,_name_]
	The cluster. A list, or *all*, compares several, and exits 1 only if all refuse.

*--policy* _file_
	The policy; see *resplan.yaml*(5).

*--json*
	Print one JSON object, whatever the outcome.

*--directives*
	Print only the #SBATCH lines that ask for what is granted. They replace the
	script's lines for partition, constraint, nodes, tasks, CPUs, memory, GRES and time.

*--offline*
	Do not ask the cluster for its limits.

*--live*
	Ask it even with *--json*, *--directives* or several clusters.

*--strict*
	Exit 1 if there is a warning, or if the controller was asked for its policy
	and gave none. The job is judged as if the queue were empty, so a limit that
	other jobs have filled exits 0. So does a partition that is down.

*--help*, *--version*
	Print the usage, or the version.

# COMMANDS

Each has its own *--help*. A script in the current folder named _sbatch_, _srun_,
_salloc_, _fix_, _why_, _limits_ or _status_ comes before the command of that name.
One named like another command needs a path, as in *resplan ./table*.

*sbatch*, *srun*, *salloc* [_options_] [_script or command_]
	Preview that line, by that command's own options, variables and rules.

*fix* [*--job* _jobid_] _script_ [*--write*]
	Show as a diff the corrections that have one right answer or, with *--job*,
	*review*'s advice for that job. With *--write*, save them. _patch -p0_ takes the diff.

*why* [_jobid_]
	Say why a job waits or failed, what it asked for, what it was granted and by
	which rule. With no id, explain all your pending jobs, like ones together.

*limits*
	Show your accounts and QOS, each limit with what is in use, and what is left
	of each budget.

*table*
	Show the memory a CPU and the size of each kind of node.

*pool* [_sbatch options_] [_script_]
	Show what is free now, or how many such jobs there is room for.

*review* _jobid_... [*--headroom* _percent_] [*--interval* _seconds_]
	Show the memory, CPUs, time and GPUs that jobs used, and the #SBATCH lines
	for next time. With *--interval* 0, every sample counts as a true peak.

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

*check* [_file_] [*--live*|*--from* _saved_] [*--strict*]
	Read a policy as the plugin would, and name the line and the fix of a fault.
	With *--live*, also hold it against the running cluster; see CHECKS. For
	_mode: bill_, that gives the lines that slurm.conf lacks, and fails until Slurm
	has them.

*replay* [*--since* _time_] [*--until* _time_] [*--assume* mem|mem-per-cpu] [*--scontrol* _file_]
	Plan past jobs as if the policy had been enforced, and recommend for each
	partition whether to enforce, bill or leave it alone. It shows the CPUs and
	GPUs that stood stranded, the load before and after, the change in each
	account's bill, and the jobs that a limit would stop. With *--from*, limits are
	not checked, and *--scontrol* gives the nodes and billing weights.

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
	List words for the installed Bash completion. *--help* leaves it out.

# SAVED OUTPUT

Slurm's commands are given *-M*, unless it names the local cluster.
*--from* _file_ reads saved output instead; - is standard input.
*init*, *check*, *pool* and *replay --scontrol* take the output of:

```
scontrol show config
scontrol -a -o show partitions
scontrol -a -d -o show nodes
```

*review* and *replay* take that of the sacct command in their *--help*. Other
output of _sacct -P_ serves too, as does CSV, with these columns in any order:

- Both need JobID, Partition, and ElapsedRaw or Elapsed.
- *review* needs State, AllocTRES, NTasks and MaxRSS.
- *replay* needs Account, and ReqTRES or all of ReqCPUS, ReqMem and ReqNodes.

The other columns of that command make the answer more exact. Up to ten lines may precede the header. JSON, padded columns and dates that a
spreadsheet has respelled are not read. The cluster is that of *-M*, or of the
first record. Files may be joined and may overlap. Save years month by month,
since sacct holds a whole period in memory.

sacct escapes nothing, so a job's name can make a record ambiguous. Such a
record is left out with a warning. A name can also imitate a record, so give
sacct a _--delimiter_ of punctuation that users cannot guess, without any of
"=:.-+\_/". A live run does that itself.

# NOTES

These are the codes of the notes in *--json*. Each note's text explains it.

## The rules

- Changes: *cpus_raised*, *redirected*, *default_memory*, *default_cpus*,
  *nodes_floored*, *nodes_pinned*, *whole_node*, *whole_node_steps*, *whole_cores*, *not_raised*,
  *spread_job_dropped*.
- Warnings: *step_suffers*, *step_too_large*, *step_keeps_cpus*,
  *srun_needs_task_count*, *memory_capped*, *beyond_limit*, *strands_gpus*,
  *no_gpu_asked*. Warnings or errors: *unusual_option*, *too_many_cpus_per_gpu*.
- Advice: *node_may_be_leaner*, *nodes_differ*, *left_to_slurm*, *slurm_decides*,
  *steps_may_suffer*.
- Left alone: *warn_mode*, and *job_step* for an srun inside a job.
- Bill mode: *bill_mode*, *memory_billed*, *memory_not_billed*, *weights_assumed*,
  *charge_may_differ*, *all_memory*, *no_node_known*.

## Suggestions

Each has been planned, and draws no warning. Only *one_task* changes the tasks.

- *standard_nodes*: they could hold this high-memory job.
- *one_task*: rounding up tasks costs CPUs, and the script has no srun or mpirun.
- *near_miss*: up to 10% less memory saves 20% of the CPUs, or avoids a move.
- *other_clusters_ratio*: --mem-per-cpu is another cluster's ratio.
- *probably_total*: --mem-per-cpu is over four times the standard ratio, and the
  total exceeds a standard node.

## Scripts

- Errors in options: *unknown_option*, *ambiguous_option*, *missing_option*,
  *conflicting_options*, *inconsistent_options*, *bad_value*, *missing_value*,
  *unexpected_value*, *bad_node_file*.
- In typing, which are warnings where sbatch lets them pass: *space_in_option*,
  *missing_dash*, *stray_word*, *stray_colon*, *unmatched_quote*,
  *typographic_character*, *shell_variable*.
- In the file: *no_interpreter*, *byte_order_mark*, *dos_line_ends*,
  *unreadable_script*, *empty_script*, *binary_script*, *utf16_script*,
  *script_with_wrap*.
- Warnings: *late_directive*, *ignored_directive*, *ignored_option*, *overridden*,
  *mac_line_ends*, *memory_without_unit* (below 100), *zero_memory*,
  *stray_equals*, *nodes_lowered*, *bad_array*, *tilde_in_path*,
  *output_will_fail* (by this host's files), *release_dependent*.
- Advice: *option_after_script*, *idle_input*.
- Sizes: *script_too_large* (16 MiB, four times Slurm's default),
  *value_too_long* (128 KiB, as in Linux), *too_many_components* (128, as in
  Slurm), *more_findings* (100). Lines are corrected in the first 64 KiB, and
  200 at a time.

## The live check

- Names: *unknown_partition*, *unknown_account*, *unknown_qos*, *unknown_feature*,
  *unknown_gpu_model*, *unknown_node*, *unknown_reservation*, *unknown_license*.
- Places: *not_allowed*, *partition_closed*, *alternate*, *no_nodes*, *nodes_down*,
  *nodes_reserved*; *larger_node* if Slurm has a node that the policy lacks.
- Holds: *bad_dependency*, *told_to_wait*, *over_limit*, *over_budget*,
  *budget_runs_out*; *within_limits* suggests a smaller request.
- Not known: *not_checked* (options such as --begin), *limits_unknown*, *offline*.

## why and limits

- The job: *pending*, *ended*, *requeued*, *array*.
- Why no rule is named: *not_recorded*, *options_unknown*, *job_differs*,
  *plan_differs*, *bill_mode*.
- Limits: *no_accounting*, *no_account*, *no_limits*, *not_enforced*,
  *qos_comes_first*, *budget_decays*, *budget_resets*, *usage_not_counted*,
  *accounts_hidden*, *partitions_hidden*, *database_silent*.

# CHECKS

*check --live* compares the policy with Slurm. In each partition that enforces or
warns it also plans probing requests, and submits none: each shape of node (one
CPU, all CPUs, half its memory, the whole node, a node by name, each GRES, all
GPUs of each model), a task on all the nodes, and each pair of partitions. They
keep within the partition's limits, and are not held against a QOS or an account.
Where the policy bills, the checks of rewriting are left out, and a cluster that
only bills needs no plugin.

An error means that jobs would fail, or differ from their preview or their
intended charge, and gives exit status 1. A warning does so only with *--strict*.
With *--json*, _status_ is _ok_ or _mismatch_, _probes_ is their number, _modes_
has each partition's mode, and each of the _notes_ has a _level_, _code_, _text_
and _fix_. _slurm_conf_ lists what billing lacks: each _setting_, and the
_partition_ on whose line it goes, or null.

Below, E is an error, W a warning and A advice. The checks marked + ask
*sacctmgr*(1), and are not made from saved output.

## The policy against Slurm

- E, of probes: *would_refuse*, *would_move*.
- E: *cluster_name*, *missing_partition*, *missing_feature*, *no_nodes*,
  *node_cpus*, *node_memory*, *node_gres*, *ratio_too_high*, *max_cpus_per_node*,
  *max_mem_per_node*, *min_nodes*, *exclusive_partition*, *one_task_per_core*.
- E or W: *gpu_model*, *default_partition*, *type_not_in_partition*,
  *def_cpu_per_gpu*, *def_mem_per_gpu*.
- W: *node_count*, *node_names*, *node_features*, *stray_feature*,
  *untyped_nodes*, *unlisted_type*, *hidden_nodes*, *node_weight*,
  *one_type_a_job*, *def_mem_per_cpu*, *def_mem_per_node*, *max_nodes*.
- A: *ungoverned_partition*; and for what could not be checked,
  *policy_not_compared*, *plugin_not_checked*, *accounts_not_checked*.

## Moves to a twin, an overflow or an Alternate

- *redirect_access* (W): a twin or overflow admits other accounts, QOS or groups,
  by the partitions' own lists. E if it shuts out jobs that could have stayed.
- *redirect_time* (W): it has a shorter MaxTime.
- *redirect_closed* (W): the target is drained, inactive or down.
- *redirect_association* (W+): a user has no association for the target.
- *alternate_ratio* (E): an Alternate allows less memory for a CPU than the jobs
  may have. Slurm applies it after the plugin.

## Charges and limits

- *billing_weights* (E): a billed partition's TRESBillingWeights do not price the
  ratio's memory as one CPU. *no_cpu_weight* (E): they give a CPU no price.
- *priority_type*, *priority_flags* (E): billing needs priority/multifactor, and
  MAX_TRES or MAX_TRES_GRES.
- *max_tres_lowers* (W): MAX_TRES would end the adding of a partition's weights.
- *default_memory_billed* (W): with no default memory, a job that asks for none
  pays for a node's.
- *charge_unused* (W): there is no accounting database. A if neither fair share
  nor a limit counts the charge.
- *cpu_budget* (W+): a GrpTRESMins counts CPUs, not billing.
- *free_billed* (W): a free partition has weights other than 0, or none, and
  admits all QOS, or (+) one whose UsageFactor is not 0.
- *cpu_limit* (W+): a QOS or an account allows fewer CPUs than its memory limit
  needs, or, where it has none, than a node's memory does.
- *fill_billed* (W), *fill_limited* (W+): the memory that _spare_memory: fill_
  adds is billed, or limited.

## Slurm's settings and the plugin

- *max_mem_per_cpu* (E): it is set, and Slurm applies it after the plugin. W where
  the policy bills.
- *default_memory_raises* (W): Slurm's default memory raises a bare -n1.
- *select_type*, *whole_sockets* (E): every job gets whole nodes or sockets.
- *memory_not_consumable* (W): Slurm does not count memory. E if a partition's own
  SelectTypeParameters does not.
- *max_cpus_per_socket* (W): a raised job can exceed it.
- *oversubscribed* (W): the ratio leaves no memory for OverSubscribe=FORCE.
- *jobstats* (W): sacct shows its records, and _admin_comment_ is not _off_.
- *cli_filter* (W): one can change a job inside sbatch, unseen by previews.
- *plugin_not_listed* (E), *plugin_not_found* (W): JobSubmitPlugins lacks it, or
  this host's PluginDir does.
- *plugin_release*, *plugin_unreadable* (E): its file is for another release, or
  damaged. The file is read, never loaded.
- *plugin_order* (W), *other_plugin* (A): one that can set a job's resources runs
  after resplan, or before it and unseen by previews and probes.
- *faulty_release* (W): Slurm 24.11.0 to 24.11.3 refuse -N2 -n4 -c2 with memory by
  the CPU, and a raise can lead there.
- *update_access* (A): on an untested release, every update of resources is refused.
- *policy_differs*, *policy_unreadable*, *reload_failed* (W): as in *status*. A if
  you name a file other than this host's own, which may be a draft.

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
	slurm.conf, or else the controller's, or else the policy's default.

*RESPLAN_TIMEOUT*
	For how many seconds one of Slurm's commands may stay silent, from 1 to
	86400. Otherwise it is 2 for the live check and *limits*, 120 for a period of
	sacct, and 20 for the rest.

*NO_COLOR*
	Turns colour off, as does TERM=dumb. It is used only on a terminal.

# EXIT STATUS

*0*
	The job gets what is shown, or the policy leaves it alone.

*1*
	The policy or Slurm refuses it, or it would wait for ever.

*2*
	sbatch would refuse the input, or the usage is wrong.

*3*
	resplan could not work: the policy has a fault, Slurm did not answer, or the
	cluster or job was not found. The text of 2 and 3 goes to standard error.

# EXAMPLES

```
resplan -c 8                # how much memory do 8 CPUs get?
resplan --mem=50G           # how many CPUs is 50G?
resplan job.sh              # what will this script get?
resplan -M all --mem=200G   # how do the clusters compare?
resplan fix --job 1234 a.sh # what should its script ask for?
git ls-files -z '*.slurm' | xargs -0 -r -n1 resplan --strict
```

# SEE ALSO

*sbatch*(1), *resplan.yaml*(5), *job_submit_resplan*(8)
