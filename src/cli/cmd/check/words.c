/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for mismatches of node types, partitions and probing requests. */
#include "cli/cmd/check/audit.h"
#include "cli/print/options.h"
#include "cli/util/names.h"

#include <inttypes.h>

void say(struct mismatch_words *words, enum note_level level, const char *code, const char *format,
         ...)
{
    va_list arguments;
    va_start(arguments, format);
    *words =
        (struct mismatch_words){level, code, format, .text = string_vprintf(format, arguments)};
    va_end(arguments);
}

void say_fix(struct mismatch_words *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    words->fix = string_vprintf(format, arguments);
    va_end(arguments);
}

static const char *typed(const struct request *request)
{
    struct string_list options = options_of(request);
    return string_list_join(&options, " ");
}

static const char *refusal_of(const struct plan *plan)
{
    struct remarks remarks = {0};
    return remarks_add_note(&remarks, &plan->notes.items[0])->text;
}

static void advise_on_probe(struct mismatch_words *words, const struct mismatch *probe)
{
    const struct partition *partition = probe->partition;
    const struct live_node *node = probe->node;
    const struct node_type *type = probe->type;
    if (!type || !partition_holds(partition, type))
        say_fix(words,
                "%s has nodes such as %s (%s, %s, %s), and the policy gives it no type for "
                "them. List all its types under the cluster's 'partitions', as resplan init "
                "does.",
                partition->name, node->name, count_phrase(node->cpus, "CPU"),
                size_phrase(node->memory_mib), count_phrase(node->gpus, "GPU"));
    else if (type->cpus == node->cpus && type->memory_mib < probe->actual)
        say_fix(words,
                "In the type %s on line %d, write 'memory: %s', or give nodes such as %s a "
                "type of their own.",
                type->name, type->line, size_phrase(node->memory_mib), node->name);
    else if (partition_lists_types(partition))
        say_fix(words,
                "Run resplan init --merge, or make the type %s (line %d) and the partition "
                "(line %d) say what Slurm has.",
                type->name, type->line, partition->line);
    else if (type != partition->owner)
        say_fix(words,
                "Make the type %s (line %d) say what Slurm has. If it does, list the types of "
                "%s under the cluster's 'partitions', as resplan init does.",
                type->name, type->line, partition->name);
    else
        say_fix(words, "Make the type %s (line %d) say what Slurm has; resplan init shows that.",
                type->name, type->line);
}

static void word_type(struct mismatch_words *words, const struct audit *audit,
                      const struct mismatch *mismatch)
{
    const struct cluster *cluster = audit->cluster;
    const struct node_type *type = mismatch->type;
    const struct live_node *node = mismatch->node;
    const char *nodes =
        mismatch->names.count > 0 ? short_list_phrase(&mismatch->names, "node") : NULL;
    const char *name = mismatch->name;
    const char *key = mismatch->key;
    int64_t stated = mismatch->stated;
    int64_t actual = mismatch->actual;
    switch (mismatch->kind) {
    case TYPE_CPUS:
        say(words, LEVEL_ERROR, "node_cpus",
            "The type %s has %s with %s a core, unlike %s: %s has %" PRId64 " with %" PRId64 ".",
            type->name, count_phrase(type->cpus, "CPU"),
            count_phrase(type->threads_per_core, "thread"), nodes, node->name, node->cpus,
            node->threads_per_core);
        say_fix(words,
                "In the type on line %d, write 'cpus: %" PRId64 "' and 'threads_per_core: %" PRId64
                "'.",
                type->line, node->cpus, node->threads_per_core);
        break;
    case TYPE_RATIO:
        say(words, LEVEL_ERROR, "ratio_too_high",
            "The type %s promises %" PRId64 " x %s = %s a node, but jobs can have only %s "
            "of %s, so the largest would never start there.",
            type->name, type->cpus, size_phrase(type->mem_per_cpu_mib),
            size_phrase(type->cpus * type->mem_per_cpu_mib), size_phrase(actual), nodes);
        say_fix(words,
                "In the type on line %d, write 'mem_per_cpu: %s', or keep the ratio and write "
                "'memory: %s'.",
                type->line, size_phrase(divide_down(actual, node->cpus)), size_phrase(actual));
        break;
    case TYPE_MEMORY:
        say(words, LEVEL_ERROR, "node_memory",
            "The type %s has %s a node, but jobs can have only %s of %s.", type->name,
            size_phrase(type->memory_mib), size_phrase(actual), nodes);
        say_fix(words, "In the type on line %d, write 'memory: %s'.", type->line,
                size_phrase(actual));
        break;
    case TYPE_GRES:
        say(words, LEVEL_ERROR, "node_gres",
            "The type %s has %" PRId64 " of the GRES %s, but its nodes have at most %" PRId64 ".",
            type->name, stated, name, actual);
        if (actual > 0)
            say_fix(words, "In the type on line %d, write '%s: %" PRId64 "'.", type->line, key,
                    actual);
        else
            say_fix(words, "Remove '%s' from the type on line %d, or set the nodes' Gres.", key,
                    type->line);
        break;
    case TYPE_GPU_MODEL:
        say(words, actual ? LEVEL_WARNING : LEVEL_ERROR, "gpu_model",
            "The type %s has %s of model %s, but its nodes have at most %" PRId64 ".", type->name,
            count_phrase(stated, "GPU"), name, actual);
        say_fix(words,
                "In the type on line %d, give 'gpus' as a count for each model, such as "
                "{a100: 4}. %s has Gres=%s.",
                type->line, node->name, node->gres ? node->gres : "(null)");
        break;
    case TYPE_LACKS_FEATURE:
        say(words, LEVEL_ERROR, "missing_feature",
            "The feature %s selects the type %s, but is missing from %s.", type->feature,
            type->name, nodes);
        say_fix(
            words,
            "Add %s to their Features in slurm.conf, or correct 'feature' in the type on line %d.",
            type->feature, type->line);
        break;
    case TYPE_STRAY_FEATURE:
        say(words, LEVEL_WARNING, "stray_feature",
            "The feature %s selects the type %s, but is also on %s, so jobs planned for that "
            "type can land there.",
            type->feature, type->name, nodes);
        say_fix(words, "In the type on line %d, name a feature that only its nodes have.",
                type->line);
        break;
    case TYPE_FEATURES:
        say(words, LEVEL_WARNING, "node_features",
            "Nodes of the type %s %s the feature %s, unlike the policy, so a job that "
            "asks for it is planned for the wrong nodes.",
            type->name, actual ? "have" : "lack", name);
        say_fix(words, "%s 'features' in the type on line %d" OR_MERGE ".",
                actual ? "Add it to" : "Take it out of", type->line);
        break;
    case TYPE_UNNAMED_NODES:
        say(words, LEVEL_WARNING, "node_names",
            "The node_names of the type %s lack %s, so a job that names one can be "
            "planned for other nodes.",
            type->name, nodes);
        say_fix(words, "Correct 'node_names' in the type on line %d" OR_MERGE ".", type->line);
        break;
    case TYPE_NAMES_TOO_MANY:
        say(words, LEVEL_WARNING, "node_names",
            "The type %s names %s, but its partitions have %" PRId64 " of them.", type->name,
            count_phrase(stated, "node"), actual);
        say_fix(words, "Correct 'node_names' in the type on line %d" OR_MERGE ".", type->line);
        break;
    case TYPE_COUNT:
        say(words, LEVEL_WARNING, "node_count", "The type %s has %s, but Slurm has %" PRId64 ".",
            type->name, count_phrase(type->nodes, "node"), actual);
        say_fix(words, "In the type on line %d, write 'nodes: %" PRId64 "'.", type->line, actual);
        break;
    case TYPE_UNLIKE_NODES:
        say(words, LEVEL_WARNING, "untyped_nodes",
            "No type describes %s, yet jobs planned for the type %s can land there. That type has "
            "%s, "
            "%s and %s; %s, in %s, has %" PRId64 ", %s and %" PRId64 ".",
            nodes, type->name, count_phrase(type->cpus, "CPU"), size_phrase(type->memory_mib),
            count_phrase(type->gpus, "GPU"), node->name, node->partitions, node->cpus,
            size_phrase(node->memory_mib), node->gpus);
        say_fix(words, "Give such nodes a type of their own%s.",
                type_is_listed(cluster, type)
                    ? OR_MERGE
                    : ", with a feature, or take them out of the governed partitions");
        break;
    case TYPE_NO_NODES:
        say(words, LEVEL_ERROR, "no_nodes", "No node is of the type %s%s%s.", type->name,
            type->feature ? ": none in its partitions has its size or the feature " : "",
            type->feature ? type->feature : "");
        say_fix(words, "Put its nodes into its partitions, or remove the type on line %d.",
                type->line);
        break;
    default:
        break;
    }
}

static void word_partition(struct mismatch_words *words, const struct audit *audit,
                           const struct mismatch *mismatch)
{
    const struct cluster *cluster = audit->cluster;
    const struct node_type *type = mismatch->type;
    const struct partition *partition = mismatch->partition;
    const struct live_partition *live = mismatch->live;
    const char *name = mismatch->name;
    int64_t stated = mismatch->stated;
    int64_t actual = mismatch->actual;
    switch (mismatch->kind) {
    case PARTITION_MISSING:
        say(words, LEVEL_ERROR, "missing_partition",
            "The policy has a partition %s, and Slurm has none.", partition->name);
        if (name)
            say_fix(words, "On line %d, write %s, if that is meant.", partition->line, name);
        else
            say_fix(words, "Add PartitionName=%s to slurm.conf, or remove it from line %d.",
                    partition->name, partition->line);
        break;
    case PARTITION_DEFAULT:
        say(words, live ? LEVEL_ERROR : LEVEL_WARNING, "default_partition",
            "Previews take %s for the default partition, but Slurm%s%s.",
            cluster->default_partition, live ? "'s is " : " has none", live ? live->name : "");
        if (live)
            say_fix(words, "In the cluster on line %d, write 'default_partition: %s'.",
                    cluster->line, live->name);
        else
            say_fix(words, "Add Default=YES to the partition %s in slurm.conf.",
                    cluster->default_partition);
        break;
    case PARTITION_LACKS_TYPE:
        say(words, mismatch->grave ? LEVEL_ERROR : LEVEL_WARNING, "type_not_in_partition",
            "No node of the type %s is in the partition %s, so jobs planned for it cannot "
            "run there.",
            type->name, partition->name);
        say_fix(words, "Add its nodes there in slurm.conf, or take %s.",
                partition_lists_types(partition) ? "it out of the partition's types"
                                                 : "the partition out of the policy");
        break;
    case PARTITION_COUNT:
        say(words, LEVEL_WARNING, "node_count",
            "The partition %s has %s of the type %s, but the policy counts %" PRId64 ".",
            partition->name, count_phrase(actual, "node"), type->name, stated);
        say_fix(words, "Write its types (line %d) as a map, with '%s: %" PRId64 "'" OR_MERGE ".",
                partition->line, type->name, actual);
        break;
    case PARTITION_UNLISTED_TYPE:
        say(words, LEVEL_WARNING, "unlisted_type",
            "The partition %s has %s of the type %s, which the policy does not list "
            "there, so no job is planned for them.",
            partition->name, count_phrase(actual, "node"), type->name);
        say_fix(words, "Add %s to its types on line %d" OR_MERGE ".", type->name, partition->line);
        break;
    case PARTITION_WEIGHT:
        say(words, LEVEL_WARNING, "node_weight",
            "Nodes of the type %s have no higher Weight than the others in the "
            "partition %s, so jobs that do not need them land on them.",
            type->name, partition->name);
        say_fix(words, "Give those nodes Weight=%" PRId64 " or more in slurm.conf.", actual + 1);
        break;
    case PARTITION_HIDES_NODES:
        say(words, LEVEL_WARNING, "hidden_nodes",
            "Slurm hides cloud nodes that are powered down, and shows %" PRId64 " of the %" PRId64
            " in the partition %s. The others were not checked.",
            actual, live->total_nodes, live->name);
        say_fix(words, SHOW_CLOUD_REMEDY);
        break;
    case PARTITION_UNGOVERNED:
        say(words, LEVEL_ADVICE, "ungoverned_partition",
            "The policy does not name %s, so jobs there use its nodes at any ratio.",
            short_list_phrase(&mismatch->names, "partition"));
        say_fix(words, "If that is meant, list each under the cluster's 'ungoverned'. "
                       "If not, add each to the policy" OR_MERGE ".");
        break;
    default:
        break;
    }
}

static void word_probe(struct mismatch_words *words, const struct mismatch *mismatch)
{
    const struct request *request = &mismatch->tried->request;
    const struct plan *plan = &mismatch->tried->plan;
    switch (mismatch->kind) {
    case PROBE_ONE_TYPE:
        say(words, LEVEL_WARNING, "one_type_a_job",
            "Slurm accepts %s, which would no longer run there: in a partition that a type "
            "names, a job gets one type, and a named node does not choose it.",
            typed(request));
        say_fix(words,
                "If users need that, list the types of %s under the cluster's 'partitions', as "
                "resplan init does.",
                request->partition);
        break;
    case PROBE_PASSED_ON:
        say(words, LEVEL_ERROR, "would_refuse",
            "Slurm accepts %s, which the plugin would pass on at any ratio, and offline "
            "previews refuse, saying: \"%s\"",
            typed(request), refusal_of(plan));
        advise_on_probe(words, mismatch);
        break;
    case PROBE_REFUSED:
        say(words, LEVEL_ERROR, "would_refuse",
            "Slurm accepts %s, and the policy would refuse it, saying: \"%s\"", typed(request),
            refusal_of(plan));
        advise_on_probe(words, mismatch);
        break;
    case PROBE_MOVED:
        say(words, LEVEL_ERROR, "would_move",
            "Slurm runs %s where it is, and the policy would move it to %s.", typed(request),
            plan->partitions);
        advise_on_probe(words, mismatch);
        break;
    case PROBE_SPOILT:
        say(words, LEVEL_ERROR, "would_refuse",
            "Slurm accepts %s, but not the %s that the policy would make of it.", typed(request),
            typed(&plan->job));
        advise_on_probe(words, mismatch);
        break;
    case PROBE_LIST:
        say(words, LEVEL_ERROR, "would_move",
            "Slurm runs %s in either partition, and the policy would leave it %s.", typed(request),
            plan->status == PLAN_PLANNED ? plan->partitions : "neither");
        say_fix(words,
                "List the types of both under the cluster's 'partitions', as resplan init does.");
        break;
    default:
        break;
    }
}

void word_policy_mismatch(struct mismatch_words *words, const struct audit *audit,
                          const struct mismatch *mismatch)
{
    word_type(words, audit, mismatch);
    word_partition(words, audit, mismatch);
    if (mismatch->tried)
        word_probe(words, mismatch);
}
