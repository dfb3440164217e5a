/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/note.h"

#include "core/count.h"

#include <string.h>

/* A template's slots: {2} is the third figure, {2 size} the same as memory, {2 CPU} as a count of
 * that noun; {type} is the node type and {name} the note's name. A note about lines of the
 * script starts with them. */
struct wording {
    const char *code;
    enum note_level level;
    bool announced;
    enum note_subject subject;
    const char *template;
};

#define EXPLAINS(code, template)                                                                   \
    {                                                                                              \
        code, LEVEL_CHANGE, false, SUBJECT_NONE, template                                          \
    }
#define ADVISES(code, template)                                                                    \
    {                                                                                              \
        code, LEVEL_ADVICE, false, SUBJECT_NONE, template                                          \
    }
#define CHANGES(code, template)                                                                    \
    {                                                                                              \
        code, LEVEL_CHANGE, true, SUBJECT_NONE, template                                           \
    }
#define WARNS(code, template)                                                                      \
    {                                                                                              \
        code, LEVEL_WARNING, true, SUBJECT_NONE, template                                          \
    }
#define REFUSES(code, subject, template)                                                           \
    {                                                                                              \
        code, LEVEL_ERROR, true, subject, template                                                 \
    }

// clang-format off
static const struct wording wordings[NOTE_CODE_COUNT] = {
    [NOTE_UNMANAGED] = ADVISES("unmanaged",
        "The policy does not name the partition {name}, so the job is left as it is."),
    [NOTE_EXEMPT_USER] = ADVISES("exempt",
        "The policy exempts the user {name}, so the job is left as it is."),
    [NOTE_EXEMPT_ACCOUNT] = ADVISES("exempt",
        "The policy exempts the account {name}, so the job is left as it is."),
    [NOTE_EXEMPT_QOS] = ADVISES("exempt",
        "The policy exempts the QOS {name}, so the job is left as it is."),
    [NOTE_EXEMPT_RESERVATION] = ADVISES("exempt",
        "The policy exempts the reservation {name}, so the job is left as it is."),

    [NOTE_REDIRECT_PER_CPU] = CHANGES("redirected",
        "{0 size} a CPU is above the {1 size} of {type} nodes."),
    [NOTE_REDIRECT_PER_NODE] = CHANGES("redirected",
        "{0 size} is above the {1 size} of a {type} node."),
    [NOTE_PARTITION_CHANGED] = CHANGES("partition_changed",
        "The job needs {type} nodes, which are in {name}."),
    [NOTE_PARTITIONS_DROPPED] = CHANGES("partitions_dropped",
        "A job is planned for one node type, here {type}, so of its partitions it keeps {name}."),
    [NOTE_FEATURE_ADDED] = EXPLAINS("feature_added",
        "The feature {name} is added to the constraint, to keep the job on {type} nodes."),
    [NOTE_PREFER_REQUIRED] = CHANGES("prefer_required",
        "--prefer={name} is made a requirement, since {type} nodes have a ratio of their own."),
    [NOTE_MAY_STRAY] = ADVISES("other_nodes_possible",
        "While {type} nodes are busy, Slurm may run the job on other nodes of its partition."),
    [NOTE_STEERED] = EXPLAINS("feature_added",
        "The constraint becomes {name}, to keep the job off nodes with less than its {0 size} a CPU."),
    [NOTE_MAY_BE_LEANER] = ADVISES("node_may_be_leaner",
        "The job has {0 size} a CPU, and may land on a {type} node, which has {1 size}. There it "
        "holds memory that other CPUs would use."),
    [NOTE_NODES_DIFFER] = ADVISES("nodes_differ",
        "The totals are those of a {type} node. The job may land on one that gives other totals."),
    [NOTE_OVERFLOWED] = CHANGES("redirected",
        "The nodes of {name} cannot run the job."),
    [NOTE_BEYOND_LIMIT] = WARNS("beyond_limit",
        "The job is beyond its partition's {name} of {0}. Unless its QOS lifts the limit, Slurm "
        "may refuse it or hold it for ever."),
    [NOTE_LEFT_TO_SLURM] = ADVISES("left_to_slurm",
        "Slurm gets the job as typed, and can run it only on a node that the policy does not know."),
    [NOTE_COUNT_MAY_WAIT] = ADVISES("counted_constraint",
        "From Slurm 24.11, a job with --ntasks and a * count in its constraint can wait for ever. "
        "Use --nodes and --ntasks-per-node instead."),
    [NOTE_STAYS_NAMED_NODES] = EXPLAINS("not_redirected",
        "The job stays on {type} nodes because {name} says where it runs."),
    [NOTE_STAYS_NO_FIT] = EXPLAINS("not_redirected",
        "The job is not sent to {type} nodes: it does not fit on {0 node} of {1 CPU}."),
    [NOTE_RESERVATION_DECIDES] = ADVISES("reservation_decides",
        "If the reservation has a partition of its own, the job runs there. Add --partition to "
        "get the CPUs and memory of that partition's nodes."),
    [NOTE_RESERVATION_OVERRIDDEN] = CHANGES("partition_assumed",
        "The job is planned for {name}. If the reservation is elsewhere, add --partition."),

    [NOTE_DEFAULT_MEMORY] = EXPLAINS("default_memory",
        "Each CPU of a {type} node comes with {0 size}."),
    [NOTE_SITE_MEMORY] = EXPLAINS("default_memory",
        "The partition's default memory is {0 size} a {name}."),
    [NOTE_SITE_CPUS] = EXPLAINS("default_cpus",
        "The partition's default is {0 CPU} a GPU."),
    [NOTE_WHOLE_NODES_ONLY] = EXPLAINS("whole_node",
        "Every job in {name} gets whole nodes."),
    [NOTE_MEMORY_FILLED] = EXPLAINS("memory_filled",
        "Memory is raised from {0 size} to {1 size} a {name}, which is what the CPUs come with."),
    [NOTE_MEMORY_FOLLOWS_RAISE] = EXPLAINS("memory_filled",
        "The raised CPUs bring {1 size} a {name}, so the job gets that and not {0 size}."),
    [NOTE_WHOLE_CORES] = EXPLAINS("whole_cores",
        "A CPU here is a thread, and Slurm gives whole cores of {0 thread}, so the {1 CPU} asked "
        "would be {2} in any case."),
    [NOTE_TASKS_ALIKE] = CHANGES("cpus_raised",
        "All {name}s get as many, so that makes {0 CPU} on the node."),
    [NOTE_MEMORY_NOT_FILLED] = ADVISES("memory_not_filled",
        "The job pays for {0 size} a CPU, but --mem gives it {1 size} on each node. Leave --mem out "
        "to get all of it."),
    [NOTE_CPUS_RESTATED] = EXPLAINS("restated",
        "With --gpus-per-task, --cpus-per-gpu is taken as --cpus-per-task={0}."),
    [NOTE_MEMORY_RESTATED] = EXPLAINS("restated",
        "Beside {name}, --mem-per-gpu is taken as --mem={0 size}."),
    [NOTE_MEMORY_BY_CPU] = WARNS("memory_by_cpu",
        "This release of Slurm spreads CPUs without regard to GPUs, so --mem-per-gpu is taken as "
        "--mem-per-cpu={0 size}, and a node with more of the GPUs may get less than they ask for. "
        "Use --gpus-per-node in place of --gpus."),
    [NOTE_RAISED_FOR_MEMORY] = CHANGES("cpus_raised",
        "{0 size} on a {type} node takes {1 CPU} at {2 size} each, so each {name} gets {4 CPU}."),
    [NOTE_RAISED_FOR_TASK] = CHANGES("cpus_raised",
        "A CPU of a {type} node comes with {0 size}, so a {name} that needs {1 size} gets "
        "{2 CPU}."),
    [NOTE_RAISED_FOR_GPU] = CHANGES("cpus_raised",
        "A CPU of a {type} node comes with {0 size}, so {1 size} a GPU takes {2 CPU} a {name}."),
    [NOTE_RAISED_FOR_MINCPUS] = CHANGES("cpus_raised",
        "--mincpus={0} is met by giving each {name} {4 CPU}."),
    [NOTE_RAISED_FOR_TASKS] = CHANGES("cpus_raised",
        "Each task needs a CPU, so each GPU gets {4 CPU}."),
    [NOTE_OVERCOMMIT_DROPPED] = CHANGES("overcommit_dropped",
        "The tasks get CPUs of their own, since --overcommit does not hold beside GRES, "
        "--exclusive or --core-spec."),
    [NOTE_NODES_PINNED] = CHANGES("nodes_pinned",
        "The job is kept to {0 node}, since {name} counts on every node it lands on. It may "
        "wait longer for that much room."),
    [NOTE_NODES_FLOORED] = CHANGES("nodes_floored",
        "Each node gets at least {0 task}, since {name} counts on every node that the job lands on."),
    [NOTE_SPREAD_JOB_DROPPED] = CHANGES("spread_job_dropped",
        "--spread-job is dropped: beside a total of GPUs, it crashes this release of Slurm."),
    [NOTE_SPREAD_JOB_TOO_THIN] = CHANGES("spread_job_dropped",
        "--spread-job is dropped: this release of Slurm could add a node, and leave another too "
        "few CPUs for its memory."),
    [NOTE_SLURM_DECIDES] = ADVISES("slurm_decides",
        "What {name} gives depends on Slurm's release and settings, so the totals may differ."),
    [NOTE_SLURM_MAY_REFUSE] = ADVISES("slurm_may_refuse",
        "Slurm may itself refuse {name}, or give other totals: that depends on its release and the "
        "nodes' sockets."),
    [NOTE_GPUS_SPREAD] = CHANGES("nodes_pinned",
        "The job is kept to {0 node} of {1 GPU}, since --ntasks-per-gpu needs an even spread."),
    [NOTE_GPU_FOR_EACH_NODE] = CHANGES("gpus_raised",
        "The tasks need {0 node}, and the job gets a GPU on each."),
    [NOTE_GPUS_GATHERED] = CHANGES("nodes_pinned",
        "The job is kept to {0 node}, since on more Slurm can part its CPUs from its "
        "GPUs. It may wait longer for that much room."),
    [NOTE_EVEN_PLACES] = CHANGES("cpus_raised",
        "So that every node pays for its memory, each holds the CPUs of {0 task}."),
    [NOTE_WHOLE_NODE_ASKED] = CHANGES("whole_node",
        "{name} asks for all of a node's memory, which comes with all its {0 CPU}."),
    [NOTE_WHOLE_NODE_NEEDED] = CHANGES("whole_node",
        "{name} would take {0 CPU} on a node, and a {type} node has {1}, so the job gets the "
        "whole node."),
    [NOTE_PAYS_ALL_IT_CAN] = CHANGES("cpus_raised",
        "{name} would take {0 CPU} on a node, and a {type} node can give {1}, so the job gets as "
        "many as fit."),
    [NOTE_KEEPS_ITS_NODES] = EXPLAINS("not_raised",
        "The job keeps its CPUs, since with more it might not find its nodes."),
    [NOTE_WHOLE_NODE_STEPS] = CHANGES("whole_node_steps",
        "A task that srun starts gets {0 CPU} and {1 size} of it, where {2 size} was asked."),
    [NOTE_ALL_GPUS_HELD] = WARNS("all_gpus_held",
        "A whole node includes all its {0 GPU}. To avoid that, use a number of tasks a node that "
        "divides {1}, or ask for less memory."),
    [NOTE_STRANDS_GPUS] = WARNS("strands_gpus",
        "The job leaves {0 CPU} and {1 size} for the node's other {2 GPU}, too little to use them. "
        "An even share is {3 CPU} and {4 size} a GPU: ask for less, or use more GPUs."),
    [NOTE_ASKS_NO_GPU] = WARNS("no_gpu_asked",
        "The job runs on GPU nodes and asks for no GPU, so it gets none. Add --gres=gpu:1, or use "
        "another partition."),
    [NOTE_MANY_CPUS_A_GPU] = WARNS("too_many_cpus_per_gpu",
        "The job gets {0 CPU} for {1 GPU}, and {name} is meant for at most {2} a GPU, which come "
        "with {3 size}. Ask for less, or use more GPUs."),
    [NOTE_CAPPED_AT_NODE] = WARNS("memory_capped",
        "The job asks for {0 size} on a node but gets {1 size}, which is all that a {type} node "
        "has. Ask for less, or use more nodes."),
    [NOTE_CAPPED_AT_RATIO] = WARNS("memory_capped",
        "The job asks for {0 size} a CPU but gets {1 size}, the most on {type} nodes. For more "
        "memory, raise --cpus-per-task."),
    [NOTE_IDLE_PLACES] = WARNS("idle_cpus",
        "--ntasks-per-node={0} holds CPUs for {1 task} and --ntasks starts {2}, so some CPUs are "
        "paid for and idle."),
    [NOTE_SRUN_NEEDS_COUNT] = WARNS("srun_needs_task_count",
        "srun may fill the raised CPUs with copies of a command. Give it --ntasks={0}."),
    [NOTE_STEP_KEEPS_CPUS] = WARNS("step_keeps_cpus",
        "srun may keep its own --cpus-per-task={0} and give a task only {1 size}. Use "
        "--cpus-per-task={2} --mem-per-cpu={3 size} instead."),
    [NOTE_STEP_GETS_LESS] = WARNS("step_suffers",
        "srun would get {0 CPU} and {1 size} of the raised job, not the {2 CPU} and {3 size} that "
        "were asked. Give it --cpus-per-task={4}."),
    [NOTE_STEP_RUNS_COPIES] = WARNS("step_suffers",
        "srun would start {0 task} on the raised CPUs, not {1}. Give it --ntasks={1}."),
    [NOTE_STEP_MULTIPLIES_MEMORY] = WARNS("step_suffers",
        "srun would count --mem-per-cpu={0 size} for each of the raised CPUs, and fail or wait. "
        "Leave that option out: the step gets its memory from the job."),
    [NOTE_STEP_TOO_WIDE] = WARNS("step_suffers",
        "srun would give each task the job's raised {0 CPU}, and fail or wait. Give it "
        "--cpus-per-task={1}."),
    [NOTE_LAUNCHER_GETS_MORE] = WARNS("step_suffers",
        "mpirun would start {0 rank} on the raised CPUs, not {1}. Give it -n {1}."),
    [NOTE_PLANE_MAY_NOT_FIT] = WARNS("plane_may_not_fit",
        "Slurm can put a plane on a node with too few free CPUs for the raised tasks, and srun "
        "then fails. Use --ntasks-per-node in place of --distribution=plane."),
    [NOTE_COMPONENTS_MIX_MEMORY] = WARNS("components_mix_memory",
        "This component has --mem and the first has memory by the CPU, and srun fails on seeing "
        "both. Give the first component --mem too, or give this one's srun --mem={0 size}."),

    [NOTE_TOO_MUCH_MEMORY] = REFUSES("too_much_memory", SUBJECT_MEMORY,
        "--mem={0 size} is more than the {1 size} of a {type} node. Use --mem={1 size} or less; "
        "it counts for each node."),
    [NOTE_TOO_MUCH_GPU_MEMORY] = REFUSES("too_much_memory", SUBJECT_MEMORY,
        "--mem-per-gpu={0 size} for {1 GPU} is more than the {2 size} of a {type} node. Use "
        "--mem-per-gpu={3 size} or less."),
    [NOTE_TOO_MUCH_CPU_MEMORY] = REFUSES("too_much_memory", SUBJECT_MEMORY,
        "--mem-per-cpu={0 size} for {1 CPU} on a node is more than the {2 size} of a {type} node. "
        "Use --mem-per-cpu={3 size} or less."),
    [NOTE_ABOVE_RATIO] = REFUSES("above_ratio", SUBJECT_MEMORY,
        "--mem-per-cpu={0 size} is above the {1 size} of {type} nodes. Use --mem-per-cpu={1 size}; "
        "with --cpus-per-{name}={2} that is as much memory."),
    [NOTE_TASK_TOO_WIDE] = REFUSES("too_many_cpus", SUBJECT_CPUS,
        "{name}={0} is more than the {1 CPU} of a {type} node. Use {name}={1} or less."),
    [NOTE_TOO_MANY_CPUS] = REFUSES("too_many_cpus", SUBJECT_CPUS,
        "The job needs {0 CPU} on one node, and a {type} node has {1}. Use {name}={2} or less."),
    [NOTE_BEYOND_CPU_LIMIT] = REFUSES("too_many_cpus", SUBJECT_CPUS,
        "The job needs {0 CPU} on one node, and the MaxCPUsPerNode of {name} allows {1 CPU}. Ask "
        "for at most that many a node."),
    [NOTE_EXCLUSIVE_BEYOND_LIMIT] = REFUSES("too_many_cpus", SUBJECT_CPUS,
        "--exclusive takes all {0 CPU} of a {type} node, and the MaxCPUsPerNode of {name} allows "
        "{1 CPU}. Leave it out."),
    [NOTE_TOO_MANY_TASKS] = REFUSES("too_few_nodes", SUBJECT_CPUS,
        "The job does not fit on {0 node}: a {type} node has room for {1} of its {2} {name}s. "
        "Use --nodes={3}, or at most {4} {name}s."),
    [NOTE_LISTED_TOO_OFTEN] = REFUSES("too_few_nodes", SUBJECT_CPUS,
        "The list of nodes puts {0 task} on one, and a {type} node has room for {1} of them. Name "
        "each node at most {1 time}."),
    [NOTE_TOO_MANY_GPUS] = REFUSES("too_many_gpus", SUBJECT_GRES,
        "The job needs {0 GPU} on one node, and a {type} node has {1}. Ask for at most {1} a "
        "node, as in --gres=gpu:{1}."),
    [NOTE_TOO_MANY_OF_MODEL] = REFUSES("too_many_gpus", SUBJECT_GRES,
        "The job needs {0 GPU} on one node, and a {type} node has {1} of the model that it names. "
        "Ask for at most {1} a node, or for another model."),
    [NOTE_TOO_MANY_CPUS_A_GPU] = REFUSES("too_many_cpus_per_gpu", SUBJECT_CPUS,
        "The job would get {0 CPU} for {1 GPU}, and {name} allows {2} a GPU, which come with "
        "{3 size}. Ask for less, or use more GPUs."),
    [NOTE_TOO_MANY_RESOURCES] = REFUSES("too_many_resources", SUBJECT_GRES,
        "The job needs {0} {name} on one node, and a {type} node has {1}. Ask for no more than "
        "that."),
    [NOTE_TOO_MANY_NODES] = REFUSES("too_many_nodes", SUBJECT_NODES,
        "The job needs {0} {type} nodes, and the cluster has {1}. Keep it to --nodes={1}, which "
        "is {2 CPU}."),
    [NOTE_NO_GPUS] = REFUSES("no_gpus", SUBJECT_GRES,
        "{name} has no GPUs. Leave out the GPU options, or use another cluster."),
    [NOTE_TYPE_HAS_NO_GPUS] = REFUSES("no_gpus", SUBJECT_GRES,
        "{name} asks for {type} nodes, which have no GPUs. Leave out either that or the GPUs."),
    [NOTE_TYPE_LACKS_MODEL] = REFUSES("wrong_gpu_model", SUBJECT_GRES,
        "{name} asks for {type} nodes, which have other GPUs. Leave out either that or the GPU "
        "model."),
    [NOTE_PARTITION_LACKS_GPUS] = REFUSES("no_gpus", SUBJECT_GRES,
        "No {type} node has the GPUs that the job asks for. Use a partition that has them, such as "
        "{name}."),
    [NOTE_UNREACHABLE] = REFUSES("wrong_partition", SUBJECT_PARTITION,
        "The job needs {type} nodes, which its partition does not lead to. Use "
        "--partition={name}."),
    [NOTE_COUNTED_CONSTRAINT] = REFUSES("counted_constraint", SUBJECT_FEATURE,
        "The job needs {type} nodes, and Slurm cannot keep it on them while its constraint has a "
        "* count. Leave the count out, as in --constraint={name}."),
    [NOTE_TOO_LONG] = REFUSES("too_long", SUBJECT_FEATURE,
        "{name} would be longer than the limit of {0} bytes. Shorten it."),
    [NOTE_TWO_MEMORY_OPTIONS] = REFUSES("two_memory_options", SUBJECT_MEMORY,
        "--mem, --mem-per-cpu and --mem-per-gpu exclude each other. Keep one."),
    [NOTE_GPU_OPTION_WITHOUT_GPUS] = REFUSES("no_gpus_asked", SUBJECT_GRES,
        "{name} needs GPUs. Add --gres=gpu:1, or leave it out."),
    [NOTE_ZERO_GPU_MEMORY] = REFUSES("zero_gpu_memory", SUBJECT_MEMORY,
        "--mem-per-gpu=0 asks for no memory. Give a size, or use --mem=0 for the whole node."),
    [NOTE_OVERCOMMIT_WOULD_PEND] = REFUSES("overcommit_would_pend", SUBJECT_TASKS,
        "This release of Slurm never starts an exclusive job whose tasks fit only by --overcommit. "
        "Leave out --exclusive."),
    [NOTE_NEEDS_TASK_COUNT] = REFUSES("needs_task_count", SUBJECT_TASKS,
        "The job's memory takes {0 CPU} a task, and srun would fill them with copies of the "
        "command at {1 CPU} each. Add --ntasks={2}, or use --cpus-per-task={0}."),
};
// clang-format on

enum note_level note_level(const struct note *note)
{
    return wordings[note->code].level;
}

enum note_subject note_subject(const struct note *note)
{
    return wordings[note->code].subject;
}

bool note_is_announced(const struct note *note)
{
    return wordings[note->code].announced;
}

const char *note_level_name(enum note_level level)
{
    static const char *const names[] = {
        [LEVEL_CHANGE] = "change",
        [LEVEL_WARNING] = "warning",
        [LEVEL_ADVICE] = "advice",
        [LEVEL_ERROR] = "error",
    };
    return names[level];
}

const char *note_code_name(const struct note *note)
{
    return wordings[note->code].code;
}

void node_name_describe(const char *name, struct text *text)
{
    const char *word = name;
    for (;;) {
        size_t length = strcspn(word, "_");
        bool is_gpu = length == 3 && memcmp(word, "gpu", 3) == 0;
        text_add_bytes(text, is_gpu ? "GPU" : word, length);
        if (word[length] == '\0')
            return;
        text_add_bytes(text, "-", 1);
        word += length + 1;
    }
}

/* A user's name can be of any length, and must leave room for the fix that follows it. */
static void add_name(const struct note *note, struct text *text)
{
    const size_t longest = 128;
    text_add_safe(text, note->name, note->name_length < longest ? note->name_length : longest);
    if (note->name_length > longest)
        text_add(text, "...");
}

static void fill_slot(const struct note *note, const char *slot, size_t length, struct text *text)
{
    if (*slot == 't') {
        bool after_a = text->length >= 3 && memcmp(text->buffer + text->length - 3, " a ", 3) == 0;
        if (after_a && strchr("aeio", note->node_name[0])) {
            text->length--;
            text_add(text, "n ");
        }
        node_name_describe(note->node_name, text);
        return;
    }
    if (*slot == 'n') {
        add_name(note, text);
        return;
    }
    int64_t figure = note->figures[*slot - '0'];
    if (length > 1 && slot[2] == 's') {
        text_add_size(text, figure);
        return;
    }
    text_add_number(text, figure);
    text_add_bytes(text, slot + 1, length - 1);
    if (length > 1 && figure != 1)
        text_add_bytes(text, "s", 1);
}

void note_describe(const struct note *note, struct text *text)
{
    for (size_t i = 0; i < NOTE_LINES_MAX && note->lines[i]; i++)
        text_printf(text, "%s%d",
                    i > 0            ? ", "
                    : note->lines[1] ? "Lines "
                                     : "Line ",
                    note->lines[i]);
    text_add(text, note->lines[0] ? " of the script: " : "");
    const char *at = wordings[note->code].template;
    for (const char *open; (open = strchr(at, '{'));) {
        const char *close = strchr(open, '}');
        text_add_bytes(text, at, (size_t)(open - at));
        fill_slot(note, open + 1, (size_t)(close - open - 1), text);
        at = close + 1;
    }
    text_add(text, at);
}
