/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A draft as a commented policy file. */
#include "cli/cmd/init/draft.h"
#include "cli/util/phrase.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define COMMENT_COLUMNS 96
#define CLUSTER_INDENT 4
#define TYPE_INDENT 6
#define KEY_INDENT 8

struct writer {
    const struct draft *draft;
    struct string text;
    struct remarks *remarks;
};

/* A comment that is also a note. */
PRINTF_LIKE(4)
static void remark(struct writer *writer, int indent, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vprintf(format, arguments);
    va_end(arguments);
    bool guess = strcmp(code, "guessed") == 0;
    remarks_add(writer->remarks, guess ? LEVEL_ADVICE : LEVEL_WARNING, code, "%s", text);

    size_t line_start = writer->text.length;
    string_add(&writer->text, "%*s# %s", indent, "", guess ? "Guessed:" : "Left out:");
    char *rest;
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (writer->text.length - line_start + strlen(word) >= COMMENT_COLUMNS) {
            line_start = writer->text.length + 1;
            string_add(&writer->text, "\n%*s#  ", indent, "");
        }
        string_add(&writer->text, " %s", word);
    }
    string_add(&writer->text, "\n");
}

/* Quoted where YAML would read it as something else. */
static void write_name(struct writer *writer, const char *before, const char *name,
                       const char *after)
{
    const char *quote = isalnum((unsigned char)*name) && strcasecmp(name, "null") != 0 ? "" : "\"";
    string_add(&writer->text, "%s%s%s%s%s", before, quote, name, quote, after);
}

static void write_key(struct writer *writer, const char *key)
{
    string_add(&writer->text, "%*s%s: ", KEY_INDENT, "", key);
}

static void write_value(struct writer *writer, const char *key, const char *value)
{
    write_key(writer, key);
    write_name(writer, "", value, "\n");
}

static void write_size(struct writer *writer, const struct kind *kind)
{
    const struct live_node *node = kind->sample;
    int64_t memory_mib = kind->least_memory_mib;
    bool exact = node->cpus * kind->mem_per_cpu_mib == memory_mib;
    if (!exact)
        remark(writer, KEY_INDENT, "guessed", "the ratio of %s is %s over %s, rounded down.",
               kind->name, size_phrase(memory_mib), count_phrase(node->cpus, "CPU"));
    write_value(writer, "mem_per_cpu", size_phrase(kind->mem_per_cpu_mib));
    write_value(writer, "cpus", number_phrase(node->cpus));
    if (node->threads_per_core > 1)
        write_value(writer, "threads_per_core", number_phrase(node->threads_per_core));
    if (kind->most_memory_mib > memory_mib)
        remark(writer, KEY_INDENT, "guessed",
               "nodes with %s to %s are all of the type %s, which counts on the least.",
               size_phrase(memory_mib), size_phrase(kind->most_memory_mib), kind->name);
    if (!exact)
        write_value(writer, "memory", size_phrase(memory_mib));
    write_value(writer, "nodes", number_phrase(kind->nodes.count));
}

/* The keys of an object as a list, or with their counts as a map. */
static void write_table(struct writer *writer, const char *key, json_t *table, bool counts)
{
    if (json_object_size(table) == 0)
        return;
    write_key(writer, key);
    const char *before = counts ? "{" : "[";
    const char *name;
    json_t *count;
    json_object_foreach(table, name, count) {
        write_name(writer, before, name, "");
        if (counts)
            string_add(&writer->text, ": %" PRId64, (int64_t)json_integer_value(count));
        before = ", ";
    }
    string_add(&writer->text, "%s", counts ? "}\n" : "]\n");
}

static void write_twins(struct writer *writer, const struct kind *kind)
{
    const struct draft *draft = writer->draft;
    remark(writer, KEY_INDENT, "guessed", "the twins of %s are matched to queues by name.",
           kind->name);
    string_add(&writer->text, "%*spartitions:\n", KEY_INDENT, "");
    for (size_t i = 0; i < draft->partition_count; i++) {
        const struct draft_partition *twin = &draft->partitions[i];
        if (twin->leader != kind || !twin->queue)
            continue;
        string_add(&writer->text, "%*s", KEY_INDENT + 2, "");
        write_name(writer, "", twin->queue->live->name, ": ");
        write_name(writer, "", twin->live->name, "\n");
    }
}

static void write_list(struct writer *writer, const struct kind *kind)
{
    const struct draft *draft = writer->draft;
    if (kind->role == ROLE_GPU || kind->role == ROLE_HIGH_MEMORY)
        remark(writer, KEY_INDENT, "guessed", "jobs of every queue that need %s go to %s.",
               kind->name, kind->primary->live->name);
    write_key(writer, "partitions");
    write_name(writer, "[", kind->primary->live->name, "");
    for (size_t i = 0; i < draft->partition_count; i++) {
        const struct draft_partition *partition = &draft->partitions[i];
        if (partition->leader == kind && !partition->left_out && partition != kind->primary)
            write_name(writer, ", ", partition->live->name, "");
    }
    string_add(&writer->text, "]\n");
}

static void write_type(struct writer *writer, const struct kind *kind)
{
    const struct kind *standard = writer->draft->standard;
    if (kind == standard && writer->draft->kind_count > 1)
        remark(writer, TYPE_INDENT, "guessed",
               "ordinary jobs are for the commonest nodes of the partition %s.",
               kind->primary->live->name);
    string_add(&writer->text, "%*s", TYPE_INDENT, "");
    write_name(writer, "", kind->name, ":");
    string_add(&writer->text, "  # %s\n", short_list_phrase(&kind->nodes, "node"));
    write_size(writer, kind);
    if (kind->gpus > 0)
        write_value(writer, "gpus", number_phrase(kind->gpus));
    write_table(writer, "gpu_models", kind->models, false);
    write_table(writer, "resources", kind->resources, true);
    if (kind->feature && kind != standard)
        write_value(writer, "feature", kind->feature);
    if (kind->role == ROLE_BY_REQUEST) {
        remark(writer, KEY_INDENT, "guessed", "no job is redirected to %s, since %s.", kind->name,
               kind->role_reason ? kind->role_reason
                                 : "it offers little more memory than standard, if any");
        write_value(writer, "role", "by_request");
    }
    if (kind->twinned)
        write_twins(writer, kind);
    else if (kind->host == kind)
        write_list(writer, kind);
    else
        write_value(writer, "partitions_of", kind->host->name);
}

static void write_omissions(struct writer *writer)
{
    const struct draft *draft = writer->draft;
    for (const struct kind *kind = draft->kinds; kind < draft->kinds + draft->kind_count; kind++) {
        if (!kind->host)
            remark(writer, CLUSTER_INDENT, "nodes_left_out", "%s, with %s and %s: %s.",
                   short_list_phrase(&kind->nodes, "node"), count_phrase(kind->sample->cpus, "CPU"),
                   size_phrase(kind->least_memory_mib), kind->left_out);
    }
    for (size_t i = 0; i < draft->partition_count; i++) {
        const struct draft_partition *partition = &draft->partitions[i];
        if (partition->left_out)
            remark(writer, CLUSTER_INDENT, "partition_left_out",
                   "the partition %s, since %s. Its jobs are left alone.", partition->live->name,
                   partition->left_out);
    }
}

static const char preamble[] =
    "# resplan's policy, written by `resplan init` from the running cluster.\n"
    "# Read each comment that starts with Guessed or Left out, then run: resplan check --live "
    "FILE\n"
    "# It goes beside slurm.conf, as resplan.yaml. G is 1024 MiB. See resplan.yaml(5).\n"
    "version: 1\n"
    "# mode: warn  # only log and tell users what would change; enforcing is the default\n"
    "admin_comment: if_empty  # record a rewrite only where no other tool has written\n"
    "\n"
    "choices:\n"
    "  large_mem_per_cpu: redirect  # to high-memory nodes; or add_cpus\n"
    "  above_ratio: add_cpus        # or cap, or refuse\n"
    "  spare_memory: fill           # up to the ratio; or keep what was asked\n"
    "\n"
    "clusters:\n";

char *draft_write(const struct draft *draft, struct remarks *remarks)
{
    struct writer writer = {.draft = draft, .remarks = remarks};
    string_add(&writer.text, "%s", preamble);
    write_name(&writer, "  ", draft->snapshot->config.cluster_name, ":  # ClusterName\n");
    const struct live_partition *home = snapshot_default_partition(draft->snapshot);
    if (home && policy_is_name(home->name))
        write_name(&writer, "    default_partition: ", home->name, "\n");
    string_add(&writer.text, "    # free_partitions: [NAME]  # those that you do not charge for\n");
    write_omissions(&writer);
    string_add(&writer.text, "    node_types:\n");
    write_type(&writer, draft->standard);
    /* Guests come last, since a GPU job that names no model gets the first type that fits. */
    const struct kind *end = draft->kinds + draft->kind_count;
    for (const struct kind *kind = draft->kinds; kind < end; kind++) {
        if (kind->host == kind && kind != draft->standard)
            write_type(&writer, kind);
    }
    for (const struct kind *kind = draft->kinds; kind < end; kind++) {
        if (kind->host && kind->host != kind)
            write_type(&writer, kind);
    }
    return string_end(&writer.text);
}
