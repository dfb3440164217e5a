/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each note has a code for programs, a level, and a sentence. In a sentence, {limit} stands for the
 * note's field of that name, and {limit CPU} for the same as a count of that noun. A field whose
 * name ends in _mib is written as a size. {type node} is "standard node", or for a note without a
 * type, "node in partition day". */
#include "core/note.h"

#include "core/count.h"

#include <string.h>

struct wording {
    const char *code;
    enum note_level level;
    bool announced;
    enum note_subject subject;
    const char *sentence;
};

// clang-format off
#define EXPLAINS(code, sentence) {code, LEVEL_CHANGE, false, SUBJECT_NONE, sentence}
#define ADVISES(code, sentence) {code, LEVEL_ADVICE, false, SUBJECT_NONE, sentence}
#define CHANGES(code, sentence) {code, LEVEL_CHANGE, true, SUBJECT_NONE, sentence}
#define WARNS(code, sentence) {code, LEVEL_WARNING, true, SUBJECT_NONE, sentence}
#define REFUSES(code, subject, sentence) {code, LEVEL_ERROR, true, subject, sentence}

static const struct wording wordings[NOTE_CODE_COUNT] = {
    [NOTE_UNMANAGED] = ADVISES("unmanaged",
        "The policy does not name the partition {name}, so the job is left as it is."),
    [NOTE_EXEMPT] = ADVISES("exempt",
        "The policy exempts the {unit} {name}, so the job is left as it is."),

    [NOTE_REDIRECT_PER_CPU] = CHANGES("redirected",
        "{asked_mib} a CPU is above the {limit_mib} of {type nodes}."),
    [NOTE_REDIRECT_PER_NODE] = CHANGES("redirected",
        "{asked_mib} is above the {limit_mib} of a {type node}."),
    [NOTE_OVERFLOWED] = CHANGES("redirected",
        "The nodes of {name} cannot run the job."),
    [NOTE_PARTITION_CHANGED] = CHANGES("partition_changed",
        "The job needs {type nodes}, which are in {name}."),
    [NOTE_PARTITIONS_DROPPED] = CHANGES("partitions_dropped",
        "Of the job's partitions, only some lead to {type nodes}, so it keeps {name}."),
    [NOTE_PREFER_REQUIRED] = CHANGES("prefer_required",
        "--prefer={name} is made a requirement, since {type nodes} have a ratio of their own."),
    [NOTE_STAYS_NAMED_NODES] = EXPLAINS("not_redirected",
        "The job stays on {type nodes} because {name} says where it runs."),
    [NOTE_STAYS_NO_FIT] = EXPLAINS("not_redirected",
        "The job is not sent to {name}: it does not fit on the nodes there."),
    [NOTE_RESERVATION_DECIDES] = ADVISES("reservation_decides",
        "If the reservation has a partition of its own, the job runs there. Add --partition to "
        "get the CPUs and memory of that partition's nodes."),
    [NOTE_BEYOND_LIMIT] = WARNS("beyond_limit",
        "The job is beyond its partition's {name} of {limit}. Unless its QOS lifts the limit, Slurm "
        "may refuse it or hold it for ever."),
    [NOTE_LEFT_TO_SLURM] = ADVISES("left_to_slurm",
        "The job goes to Slurm as typed, in case the policy lacks a node that can run it."),
    [NOTE_FEATURE_ADDED] = EXPLAINS("feature_added",
        "The feature {name} is added to the constraint, to keep the job on {type nodes}."),
    [NOTE_STEERED] = EXPLAINS("feature_added",
        "The constraint becomes {name}, to keep the job off nodes with less than its {given_mib} a "
        "CPU."),
    [NOTE_MAY_STRAY] = ADVISES("other_nodes_possible",
        "While {type nodes} are busy, Slurm may run the job on other nodes of its partition."),
    [NOTE_MAY_BE_LEANER] = ADVISES("node_may_be_leaner",
        "The job has {given_mib} a CPU, and may land on a {type node}, which has {limit_mib}. There "
        "it holds memory that other CPUs would use."),
    [NOTE_NODES_DIFFER] = ADVISES("nodes_differ",
        "The totals are those of a {type node}. The job may land on one that gives other totals."),

    [NOTE_DEFAULT_MEMORY] = EXPLAINS("default_memory",
        "Each CPU of a {type node} comes with {each_mib}."),
    [NOTE_SITE_MEMORY] = EXPLAINS("default_memory",
        "The partition's default memory is {each_mib} a {unit}."),
    [NOTE_SITE_CPUS] = EXPLAINS("default_cpus",
        "The partition's default is {each CPU} a GPU."),
    [NOTE_WHOLE_NODES_ONLY] = EXPLAINS("whole_node",
        "Every job in {name} gets whole nodes."),
    [NOTE_WHOLE_CORES] = EXPLAINS("whole_cores",
        "A CPU here is a thread, and Slurm gives whole cores of {each thread}, so the {asked CPU} "
        "asked would be {given} in any case."),
    [NOTE_SLURM_DECIDES] = ADVISES("slurm_decides",
        "What {name} gives depends on Slurm's release and settings, so the totals may differ."),
    [NOTE_RAISED_FOR_NODE] = CHANGES("cpus_raised",
        "{asked_mib} on a {type node} takes {given CPU} at {each_mib} each, so each {unit} gets "
        "{each CPU}."),
    [NOTE_RAISED_FOR_UNIT] = CHANGES("cpus_raised",
        "A CPU of a {type node} comes with {each_mib}, so a {unit} that needs {asked_mib} gets "
        "{each CPU}."),
    [NOTE_TASKS_ALIKE] = CHANGES("cpus_raised",
        "All {unit}s get as many, so that makes {given CPU} on the node."),
    [NOTE_EVEN_PLACES] = CHANGES("cpus_raised",
        "So that every node pays for its memory, each holds the CPUs of {each task}."),
    [NOTE_NODES_PINNED] = CHANGES("nodes_pinned",
        "The job is kept to {nodes node}, since {name} counts on every node it lands on. It may "
        "wait longer for that much room."),
    [NOTE_NODES_FLOORED] = CHANGES("nodes_floored",
        "Each node gets at least {each task}, since {name} counts on every node that the job lands "
        "on."),
    [NOTE_WHOLE_NODE_ASKED] = CHANGES("whole_node",
        "{name}=0 asks for all of a node's memory, which comes with all its {limit CPU}."),
    [NOTE_WHOLE_NODE_NEEDED] = CHANGES("whole_node",
        "{name} would take {asked CPU} on a node, and a {type node} has {limit}, so the job gets the "
        "whole node."),
    [NOTE_PAYS_ALL_IT_CAN] = CHANGES("cpus_raised",
        "{name} would take {asked CPU} on a node, and a {type node} can give {limit}, so the job gets "
        "as many as fit."),
    [NOTE_KEEPS_ITS_NODES] = EXPLAINS("not_raised",
        "The job keeps its CPUs, since with more it might not find its nodes."),
    [NOTE_MEMORY_FILLED] = EXPLAINS("memory_filled",
        "Memory is raised from {asked_mib} to {given_mib} a {unit}, which is what the CPUs come with."),
    [NOTE_MEMORY_FOLLOWS_RAISE] = EXPLAINS("memory_filled",
        "The raised CPUs bring {given_mib} a {unit}, so the job gets that and not {asked_mib}."),
    [NOTE_MEMORY_NOT_FILLED] = ADVISES("memory_not_filled",
        "The job pays for {each_mib} a CPU, but --mem gives it {asked_mib} on each node. Leave --mem "
        "out to get all of it."),
    [NOTE_MEMORY_RESTATED] = EXPLAINS("restated",
        "--mem-per-gpu is taken as --mem={given_mib}, since Slurm would count more than a node has."),
    [NOTE_WHOLE_NODE_STEPS] = CHANGES("whole_node_steps",
        "A task that srun starts gets {each CPU} and {given_mib} of it, where {asked_mib} was asked."),
    [NOTE_SPREAD_JOB_DROPPED] = CHANGES("spread_job_dropped",
        "--spread-job is dropped: beside a total of GPUs, it crashes this release of Slurm."),

    [NOTE_UNUSUAL] = WARNS("unusual_option",
        "With {name}, the CPUs are sized for the worst layout, and Slurm or srun may not take the "
        "raised job. Use {instead} instead."),
    [NOTE_CAPPED_AT_NODE] = WARNS("memory_capped",
        "The job asks for {asked_mib} on a node but gets {limit_mib}, which is all that a {type node} "
        "has. Ask for less, or use more nodes."),
    [NOTE_CAPPED_AT_RATIO] = WARNS("memory_capped",
        "The job asks for {asked_mib} a CPU but gets {limit_mib}, the most on {type nodes}. For more "
        "memory, raise --cpus-per-task."),
    [NOTE_IDLE_PLACES] = WARNS("idle_cpus",
        "--ntasks-per-node={each} holds CPUs for {given task} and --ntasks starts {asked}, so some "
        "CPUs are paid for and idle."),
    [NOTE_ALL_GPUS_HELD] = WARNS("all_gpus_held",
        "A whole node includes all its {gpus GPU}. To avoid that, use a number of tasks a node that "
        "divides {limit}, or ask for less memory."),
    [NOTE_STRANDS_GPUS] = WARNS("strands_gpus",
        "The job leaves {given CPU} and {given_mib} for the node's other {gpus GPU}, too little to use "
        "them. An even share is {each CPU} and {each_mib} a GPU: ask for less, or use more GPUs."),
    [NOTE_ASKS_NO_GPU] = WARNS("no_gpu_asked",
        "The job runs on GPU nodes and asks for no GPU, so it gets none. Add --gres=gpu:1, or use "
        "another partition."),
    [NOTE_MANY_CPUS_A_GPU] = WARNS("too_many_cpus_per_gpu",
        "The job gets {given CPU} for {gpus GPU}, and {name} is meant for at most {limit} a GPU, "
        "which come with {limit_mib}. Ask for less, or use more GPUs."),
    [NOTE_STEPS_MAY_SUFFER] = WARNS("steps_may_suffer",
        "An srun with its own -c, --exact or --mem-per-cpu may get less memory, or fail. Give it "
        "-c{each} and no memory option."),
    [NOTE_STEPS_SHARE_MEMORY] = WARNS("steps_may_suffer",
        "The job has --mem={given_mib} in place of --mem-per-cpu. An srun with its own --mem-per-cpu "
        "may fail, and steps that run side by side each need a --mem."),
    [NOTE_STEP_KEEPS_CPUS] = WARNS("step_keeps_cpus",
        "srun may keep its own --cpus-per-task={asked} and give a task only {given_mib}. Use "
        "--cpus-per-task={each} --mem-per-cpu={each_mib} instead."),
    [NOTE_SRUN_NEEDS_COUNT] = WARNS("srun_needs_task_count",
        "srun may fill the raised CPUs with copies of a command. Give it --ntasks={nodes}."),
    [NOTE_COMPONENTS_MIX_MEMORY] = WARNS("components_mix_memory",
        "This component has --mem and the first has memory by the CPU, and srun fails on seeing "
        "both. Give the first component --mem too, or give this one's srun --mem={given_mib}."),

    [NOTE_NO_FIT] = REFUSES("too_many_nodes", SUBJECT_NODES,
        "None of the partition's node types can run the job. Ask for less, or use another partition."),
    [NOTE_NO_GPUS] = REFUSES("no_gpus", SUBJECT_GRES,
        "{name} has no GPUs. Leave out the GPU options, or use another cluster."),
    [NOTE_TOO_MANY_GPUS] = REFUSES("too_many_gpus", SUBJECT_GRES,
        "The job needs {asked GPU} on one node, and a {type node} has {limit}. Ask for at most "
        "{limit} a node, as in --gres=gpu:{limit}."),
    [NOTE_TOO_MANY_OF_MODEL] = REFUSES("too_many_gpus", SUBJECT_GRES,
        "The job needs {asked GPU} on one node, and a {type node} has {limit} of the model that it "
        "names. Ask for at most {limit} a node, or for another model."),
    [NOTE_TOO_MANY_RESOURCES] = REFUSES("too_many_resources", SUBJECT_GRES,
        "The job needs {asked} {name} on one node, and a {type node} has {limit}. Ask for no more "
        "than that."),
    [NOTE_TOO_MUCH_MEMORY] = REFUSES("too_much_memory", SUBJECT_MEMORY,
        "--mem={asked_mib} is more than the {limit_mib} of a {type node}. Use --mem={limit_mib} or "
        "less; it counts for each node."),
    [NOTE_TOO_MUCH_GPU_MEMORY] = REFUSES("too_much_memory", SUBJECT_MEMORY,
        "--mem-per-gpu={asked_mib} for {gpus GPU} is more than the {limit_mib} of a {type node}. Use "
        "--mem-per-gpu={each_mib} or less."),
    [NOTE_EXCLUSIVE_BEYOND_LIMIT] = REFUSES("too_many_cpus", SUBJECT_CPUS,
        "--exclusive takes all {asked CPU} of a {type node}, and the MaxCPUsPerNode of {name} allows "
        "{limit CPU}. Leave it out."),
    [NOTE_TASK_TOO_WIDE] = REFUSES("too_many_cpus", SUBJECT_CPUS,
        "{name}={asked} is more than the {limit CPU} of a {type node}. Use {name}={limit} or less."),
    [NOTE_TOO_MANY_CPUS] = REFUSES("too_many_cpus", SUBJECT_CPUS,
        "The job needs {asked CPU} on one node, and a {type node} has {limit}. Use {name}={each} or "
        "less."),
    [NOTE_BEYOND_CPU_LIMIT] = REFUSES("too_many_cpus", SUBJECT_CPUS,
        "The job needs {asked CPU} on one node, and the MaxCPUsPerNode of {name} allows {limit CPU}. "
        "Ask for at most that many a node."),
    [NOTE_TOO_MANY_TASKS] = REFUSES("too_few_nodes", SUBJECT_CPUS,
        "The job does not fit on {nodes node}: a {type node} has room for {each} of its {asked} "
        "{unit}s. Use --nodes={given}, or at most {limit} {unit}s."),
    [NOTE_TOO_MANY_NODES] = REFUSES("too_many_nodes", SUBJECT_NODES,
        "The job needs {asked} {type nodes}, and can have {limit}. Keep it to --nodes={limit}, which "
        "is {given CPU}."),
    [NOTE_TOO_MUCH_CPU_MEMORY] = REFUSES("too_much_memory", SUBJECT_MEMORY,
        "--mem-per-cpu={asked_mib} for {asked CPU} on a node is more than the {limit_mib} of a "
        "{type node}. Use --mem-per-cpu={each_mib} or less."),

    [NOTE_TYPE_HAS_NO_GPUS] = REFUSES("no_gpus", SUBJECT_GRES,
        "{name} asks for {type nodes}, which have no GPUs. Leave out either that or the GPUs."),
    [NOTE_TYPE_LACKS_MODEL] = REFUSES("wrong_gpu_model", SUBJECT_GRES,
        "{name} asks for {type nodes}, which have other GPUs. Leave out either that or the GPU "
        "model."),
    [NOTE_PARTITION_LACKS_GPUS] = REFUSES("no_gpus", SUBJECT_GRES,
        "No {type node} has the GPUs that the job asks for. Use a partition that has them, such as "
        "{name}."),
    [NOTE_UNREACHABLE] = REFUSES("wrong_partition", SUBJECT_PARTITION,
        "The job needs {type nodes}, which its partition does not lead to. Use --partition={name}."),
    [NOTE_COUNTED_CONSTRAINT] = REFUSES("counted_constraint", SUBJECT_FEATURE,
        "The job needs {type nodes}, and Slurm cannot keep it on them while its constraint has a "
        "* count. Leave the count out, as in --constraint={name}."),
    [NOTE_TOO_LONG] = REFUSES("too_long", SUBJECT_FEATURE,
        "{name} would be longer than the limit of {limit} bytes. Shorten it."),
    [NOTE_TWO_MEMORY_OPTIONS] = REFUSES("two_memory_options", SUBJECT_MEMORY,
        "--mem, --mem-per-cpu and --mem-per-gpu exclude each other. Keep one."),
    [NOTE_GPU_OPTION_WITHOUT_GPUS] = REFUSES("no_gpus_asked", SUBJECT_GRES,
        "{name} needs GPUs. Add --gres=gpu:1, or leave it out."),
    [NOTE_ZERO_GPU_MEMORY] = REFUSES("zero_gpu_memory", SUBJECT_MEMORY,
        "--mem-per-gpu=0 asks for no memory. Give a size, or use --mem=0 for the whole node."),
    [NOTE_ABOVE_RATIO] = REFUSES("above_ratio", SUBJECT_MEMORY,
        "--mem-per-cpu={asked_mib} is above the {limit_mib} of {type nodes}. Use "
        "--mem-per-cpu={limit_mib}; with {name}={each} that is as much memory."),
    [NOTE_UNUSUAL_DOES_NOT_FIT] = REFUSES("unusual_option", SUBJECT_CPUS,
        "With {name}, the job's memory takes {each CPU} a {unit}, and that does not fit on its "
        "{type nodes}. Use {instead} instead."),
    [NOTE_TOO_MANY_CPUS_A_GPU] = REFUSES("too_many_cpus_per_gpu", SUBJECT_CPUS,
        "The job would get {given CPU} for {gpus GPU}, and {name} allows {limit} a GPU, which come "
        "with {limit_mib}. Ask for less, or use more GPUs."),
    [NOTE_NEEDS_TASK_COUNT] = REFUSES("needs_task_count", SUBJECT_TASKS,
        "The job's memory takes {each CPU} a task, and srun would fill them with copies of the "
        "command at {asked CPU} each. Add --ntasks={nodes}, or use --cpus-per-task={each}."),
};

#define FIELD(name) {#name, offsetof(struct note, name)}

static const struct slot {
    const char *name;
    size_t offset;
} fields[] = {
    FIELD(type), FIELD(name), FIELD(unit), FIELD(instead),
    FIELD(asked), FIELD(given), FIELD(limit), FIELD(each), FIELD(nodes), FIELD(gpus),
    FIELD(asked_mib), FIELD(given_mib), FIELD(limit_mib), FIELD(each_mib),
};
// clang-format on

void notes_add(struct notes *notes, struct note note)
{
    if (notes->count < NOTES_MAX)
        notes->items[notes->count++] = note;
}

bool notes_refuse(struct notes *notes, struct note refusal)
{
    notes->count = 0;
    notes_add(notes, refusal);
    return false;
}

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

const char *note_code_name(const struct note *note)
{
    return wordings[note->code].code;
}

/* `noun` is " node" or " nodes", up to a closing brace. */
static void add_type(const struct note *note, const char *noun, struct text *text)
{
    bool after_a = text->length >= 3 && memcmp(text->buffer + text->length - 3, " a ", 3) == 0;
    if (note->type && after_a && strchr("aeio", note->type[0])) {
        text->length--;
        text_add(text, "n ");
    }
    int length = (int)strcspn(noun, "}");
    if (note->type)
        text_printf(text, "%s%.*s", note->type, length, noun);
    else
        text_printf(text, "%.*s in partition %s", length - 1, noun + 1, note->partition);
}

/* A user's string can be of any length, and must leave room for the fix that follows it. */
static void add_string(const char *string, struct text *text)
{
    const size_t longest = 128;
    size_t length = strnlen(string, longest);
    text_add_safe(text, string, length);
    text_add(text, string[length] ? "..." : "");
}

/* `slot` points past the opening brace. */
static void fill_slot(const struct note *note, const char *slot, struct text *text)
{
    size_t length = strcspn(slot, " }");
    const struct slot *field = fields;
    while (field < fields + ARRAY_LENGTH(fields) - 1 &&
           (strncmp(field->name, slot, length) != 0 || field->name[length]))
        field++;
    const void *value = (const char *)note + field->offset;
    if (field->offset == offsetof(struct note, type)) {
        add_type(note, slot + length, text);
    } else if (field->offset < offsetof(struct note, asked)) {
        add_string(*(const char *const *)value, text);
    } else if (field->offset >= offsetof(struct note, asked_mib)) {
        text_add_size(text, *(const int64_t *)value);
    } else {
        text_add_number(text, *(const int64_t *)value);
        text_add_bytes(text, slot + length, strcspn(slot + length, "}"));
        text_add(text, slot[length] == ' ' && *(const int64_t *)value != 1 ? "s" : "");
    }
}

void note_describe(const struct note *note, struct text *text)
{
    const char *at = wordings[note->code].sentence;
    for (const char *open; (open = strchr(at, '{')); at = strchr(open, '}') + 1) {
        text_add_bytes(text, at, (size_t)(open - at));
        fill_slot(note, open + 1, text);
    }
    text_add(text, at);
}
