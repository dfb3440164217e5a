/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads `scontrol show` config, partitions, nodes and reservations into a snapshot. A record starts
 * with its name's key, and goes on over indented lines; any other line may be a setting of the
 * configuration. So one parser takes each of those outputs, and a saved file with all of them. */
#include "cli/slurm/fields.h"
#include "cli/slurm/release.h"
#include "cli/slurm/snapshot.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "core/syntax/gres.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

/* A node's fields as they are printed. */
struct printed_node {
    const char *name;
    const char *state;
    const char *features;
    const char *active_features;
    const char *partitions;
    const char *gres;
    const char *gres_used;
    int64_t cpus;
    int64_t effective_cpus;
    int64_t allocated_cpus;
    int64_t sockets;
    int64_t cores_per_socket;
    int64_t threads_per_core;
    int64_t memory_mib;
    int64_t reserved_memory_mib;
    int64_t allocated_memory_mib;
    int64_t weight;
};

#define NODE(member) offsetof(struct printed_node, member)
static const struct record_field node_fields[] = {
    {"NodeName", NODE(name), AS_TEXT},
    {"State", NODE(state), AS_TEXT},
    {"AvailableFeatures", NODE(features), AS_TEXT},
    {"ActiveFeatures", NODE(active_features), AS_TEXT},
    {"Partitions", NODE(partitions), AS_TEXT},
    {"Gres", NODE(gres), AS_TEXT},
    {"GresUsed", NODE(gres_used), AS_TEXT},
    {"CPUTot", NODE(cpus), AS_NUMBER},
    {"CPUEfctv", NODE(effective_cpus), AS_NUMBER},
    {"CPUAlloc", NODE(allocated_cpus), AS_NUMBER},
    {"Sockets", NODE(sockets), AS_NUMBER},
    {"CoresPerSocket", NODE(cores_per_socket), AS_NUMBER},
    {"ThreadsPerCore", NODE(threads_per_core), AS_NUMBER},
    {"RealMemory", NODE(memory_mib), AS_NUMBER},
    {"MemSpecLimit", NODE(reserved_memory_mib), AS_NUMBER},
    {"AllocMem", NODE(allocated_memory_mib), AS_NUMBER},
    {"Weight", NODE(weight), AS_NUMBER},
    {0},
};

#define SETTINGS(type)                                                                             \
    {"MaxMemPerCPU", offsetof(type, settings.max_mem_per_cpu_mib), AS_NUMBER},                     \
        {"MaxMemPerNode", offsetof(type, settings.max_mem_per_node_mib), AS_NUMBER},               \
        {"DefMemPerCPU", offsetof(type, settings.def_mem_per_cpu_mib), AS_NUMBER},                 \
        {"DefMemPerNode", offsetof(type, settings.def_mem_per_node_mib), AS_NUMBER},               \
        {"JobDefaults", offsetof(type, settings.job_defaults), AS_TEXT},                           \
    {                                                                                              \
        "SelectTypeParameters", offsetof(type, settings.select_parameters), AS_TEXT                \
    }

#define PARTITION(member) offsetof(struct live_partition, member)
static const struct record_field partition_fields[] = {
    {"PartitionName", PARTITION(name), AS_TEXT},
    {"Default", PARTITION(is_default), AS_YES},
    {"ReqResv", PARTITION(needs_reservation), AS_YES},
    {"RootOnly", PARTITION(root_only), AS_YES},
    {"QoS", PARTITION(own_qos), AS_TEXT},
    {"State", PARTITION(state), AS_TEXT},
    {"Alternate", PARTITION(alternate), AS_TEXT},
    {"TRESBillingWeights", PARTITION(billing_text), AS_TEXT},
    {"TRESBillingWeights", PARTITION(billing_weights), AS_TRES},
    {"MaxTime", PARTITION(max_time), AS_TEXT},
    {"MaxTime", PARTITION(max_minutes), AS_MINUTES},
    {"DefaultTime", PARTITION(default_minutes), AS_MINUTES},
    {"OverSubscribe", PARTITION(oversubscribe), AS_TEXT},
    {"Exclusive", PARTITION(exclusive), AS_TEXT},
    {"MaxCPUsPerNode", PARTITION(max_cpus_per_node), AS_NUMBER},
    {"MaxCPUsPerSocket", PARTITION(max_cpus_per_socket), AS_NUMBER},
    {"MinNodes", PARTITION(min_nodes), AS_NUMBER},
    {"MaxNodes", PARTITION(max_nodes), AS_NUMBER},
    {"TotalCPUs", PARTITION(total_cpus), AS_NUMBER},
    {"TotalNodes", PARTITION(total_nodes), AS_NUMBER},
    {"Nodes", PARTITION(nodes), AS_TEXT},
    {"AllowAccounts", PARTITION(accounts.allowed), AS_ALLOWED},
    {"DenyAccounts", PARTITION(accounts.denied), AS_TEXT},
    {"AllowQos", PARTITION(qos.allowed), AS_ALLOWED},
    {"DenyQos", PARTITION(qos.denied), AS_TEXT},
    {"AllowGroups", PARTITION(groups.allowed), AS_ALLOWED},
    SETTINGS(struct live_partition),
    {0},
};

#define RESERVATION(member) offsetof(struct reservation, member)
static const struct record_field reservation_fields[] = {
    {"ReservationName", RESERVATION(name), AS_TEXT},
    {"PartitionName", RESERVATION(partition), AS_TEXT},
    {"Users", RESERVATION(users), AS_TEXT},
    {"Accounts", RESERVATION(accounts), AS_TEXT},
    {"Groups", RESERVATION(groups), AS_TEXT},
    {"Nodes", RESERVATION(nodes), AS_TEXT},
    {"CoreIDs", RESERVATION(cores), AS_TEXT},
    {"Flags", RESERVATION(flags), AS_TEXT},
    {"StartTime", RESERVATION(start), AS_MOMENT},
    {"EndTime", RESERVATION(end), AS_MOMENT},
    {0},
};

#define CONFIG(member) offsetof(struct live_config, member)
static const struct record_field config_fields[] = {
    {"ClusterName", CONFIG(cluster_name), AS_TEXT},
    {"SLURM_VERSION", CONFIG(version), AS_TEXT},
    {"PluginDir", CONFIG(plugin_dirs), AS_TEXT},
    {"JobSubmitPlugins", CONFIG(submit_plugins), AS_TEXT},
    {"CliFilterPlugins", CONFIG(cli_filter_plugins), AS_TEXT},
    {"EnforcePartLimits", CONFIG(enforce_part_limits), AS_TEXT},
    {"AccountingStorageEnforce", CONFIG(accounting_enforce), AS_TEXT},
    {"PriorityType", CONFIG(priority_type), AS_TEXT},
    {"PriorityWeightFairShare", CONFIG(fair_share_weight), AS_NUMBER},
    {"PriorityFlags", CONFIG(priority_flags), AS_TEXT},
    {"PriorityDecayHalfLife", CONFIG(decay_half_life), AS_TEXT},
    {"PriorityUsageResetPeriod", CONFIG(usage_reset_period), AS_TEXT},
    {"PrivateData", CONFIG(private_data), AS_TEXT},
    {"ResumeProgram", CONFIG(resume_program), AS_TEXT},
    {"SelectType", CONFIG(select_type), AS_TEXT},
    {"AccountingStorageType", CONFIG(accounting_type), AS_TEXT},
    {"SchedulerParameters", CONFIG(scheduler_parameters), AS_TEXT},
    {"SlurmUser", CONFIG(slurm_user), AS_TEXT},
    {"MaxArraySize", CONFIG(max_array_size), AS_NUMBER},
    SETTINGS(struct live_config),
    {0},
};

struct scontrol_parser {
    struct snapshot *snapshot;
    struct slurm_stream *stream;
    const struct record_field *fields; /* of the record that is open, or NULL */
    union {
        struct printed_node node;
        struct live_partition partition;
        struct reservation reservation;
    } record;
};

/* "shard:3(2/8,0/8,1/8)" shows the use of each GPU. */
static int64_t count_shared_gpus(const char *used)
{
    int64_t count = 0;
    while (used && (used = strpbrk(used, "(,"))) {
        char *rest;
        count += strtoll(++used, &rest, 10) > 0 && *rest == '/';
    }
    return count;
}

static bool has_flag(const char *state, const char *flag)
{
    for (const char *at = state; (at = strstr(at, flag)); at++) {
        if (at == state || at[-1] == '+')
            return true;
    }
    return false;
}

static enum node_state state_of(const char *state)
{
    static const struct {
        const char *flag;
        enum node_state state;
    } flags[] = {
        {"DOWN", NODE_DOWN},        {"NOT_RESPONDING", NODE_DOWN}, {"UNKNOWN", NODE_DOWN},
        {"INVALID_REG", NODE_DOWN}, {"ERROR", NODE_DOWN},          {"DRAIN", NODE_DRAINED},
        {"FAIL", NODE_DRAINED},     {"REBOOT", NODE_DRAINED},      {"POWERING_DOWN", NODE_DRAINED},
        {"MAINT", NODE_RESERVED},   {"RESERVED", NODE_RESERVED},   {"BLOCKED", NODE_RESERVED},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(flags); i++) {
        if (has_flag(state, flags[i].flag))
            return flags[i].state;
    }
    return strchr(state, '*') ? NODE_DOWN : NODE_USABLE;
}

static void add_node(struct scontrol_parser *parser, const struct printed_node *printed)
{
    if (!printed->name || !printed->state || printed->cpus < 1 || !is_set(printed->memory_mib)) {
        slurm_reject(parser->stream,
                     "the node '%.100s' lacks its State, CPUTot or RealMemory; was the output cut "
                     "short?",
                     printed->name ? printed->name : "");
        return;
    }
    if (has_flag(printed->state, "FUTURE"))
        return;
    int64_t cores =
        count_times(value_or(printed->sockets, 0), value_or(printed->cores_per_socket, 0));
    struct live_node node = {
        .name = printed->name,
        .state = state_of(printed->state),
        .cpus = value_or(printed->effective_cpus, printed->cpus),
        .cores = divide_down(value_or(printed->effective_cpus, printed->cpus),
                             cores < printed->cpus ? printed->threads_per_core : 1),
        .threads_per_core = cores < printed->cpus ? count_max(printed->threads_per_core, 1) : 1,
        .memory_mib = count_max(printed->memory_mib - value_or(printed->reserved_memory_mib, 0), 0),
        .weight = value_or(printed->weight, 1),
        .features = printed->features,
        .active_features = printed->active_features,
        .partitions = printed->partitions,
        .gres = gres_list_plain(printed->gres, false),
        .gres_used = gres_list_plain(printed->gres_used, false),
        .lasting_gres = gres_list_plain(printed->gres, true),
        .shared_gpus = count_shared_gpus(printed->gres_used),
    };
    node.gpus = count_min(live_gres_count(node.gres, GRES_GPU, NULL), FIELD_NUMBER_MAX);
    node.free_cpus = count_max(node.cpus - value_or(printed->allocated_cpus, 0), 0);
    node.free_memory_mib =
        count_max(node.memory_mib - value_or(printed->allocated_memory_mib, 0), 0);
    struct snapshot *snapshot = parser->snapshot;
    snapshot->nodes = array_grow(snapshot->nodes, snapshot->node_count, sizeof(node));
    snapshot->nodes[snapshot->node_count++] = node;
}

static void close_record(struct scontrol_parser *parser)
{
    struct snapshot *to = parser->snapshot;
    if (parser->fields == node_fields) {
        add_node(parser, &parser->record.node);
    } else if (parser->fields == partition_fields && parser->record.partition.name) {
        to->partitions = array_grow(to->partitions, to->partition_count, sizeof(*to->partitions));
        to->partitions[to->partition_count++] = parser->record.partition;
    } else if (parser->fields == reservation_fields && parser->record.reservation.name) {
        to->reservations =
            array_grow(to->reservations, to->reservation_count, sizeof(*to->reservations));
        to->reservations[to->reservation_count++] = parser->record.reservation;
    }
    parser->fields = NULL;
}

/* Free text comes last in a record, and may look like any field. */
static bool is_free_text(const char *key)
{
    return strcmp(key, "Reason") == 0 || strcmp(key, "Comment") == 0 || strcmp(key, "Extra") == 0;
}

static void read_record_line(struct scontrol_parser *parser, char *line)
{
    for (char *rest = line + strspn(line, BLANKS); *rest && parser->fields;) {
        char *key = rest;
        rest = strchrnul(key, ' ');
        if (*rest)
            *rest++ = '\0';
        char *equals = strchr(key, '=');
        if (!equals)
            continue;
        *equals = '\0';
        if (is_free_text(key))
            close_record(parser);
        else
            fields_set(parser->fields, &parser->record, key, equals + 1, parser->stream);
    }
}

/* "Key    = value" */
char *config_line_split(char *line)
{
    char *key_end = line + strcspn(line, BLANKS "=");
    char *value = key_end + strspn(key_end, BLANKS);
    if (*value++ != '=')
        return NULL;
    *key_end = '\0';
    value += strspn(value, BLANKS);
    for (char *end = value + strlen(value); end > value && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return value;
}

static void read_line(struct scontrol_parser *parser, char *line)
{
    const struct record_field *opened =
        text_starts_with(line, "NodeName=")          ? node_fields
        : text_starts_with(line, "PartitionName=")   ? partition_fields
        : text_starts_with(line, "ReservationName=") ? reservation_fields
                                                     : NULL;
    if (strspn(line, BLANKS) == 0)
        close_record(parser);
    if (opened) {
        parser->fields = opened;
        memset(&parser->record, 0, sizeof(parser->record));
        fields_unset(opened, &parser->record);
    }
    if (parser->fields) {
        read_record_line(parser, line);
        return;
    }
    const char *value = config_line_split(line);
    if (value)
        fields_set(config_fields, &parser->snapshot->config, line, value, parser->stream);
}

/* Under CR_CPU a job is charged, and given memory, for the threads that it asks for, not for whole
 * cores. */
static void count_single_threads(struct snapshot *snapshot)
{
    const char *parameters = snapshot->config.settings.select_parameters;
    bool by_thread = list_has(parameters, "CR_CPU") || list_has(parameters, "CR_CPU_MEMORY");
    for (size_t i = 0; by_thread && i < snapshot->node_count; i++)
        snapshot->nodes[i].threads_per_core = 1;
}

struct snapshot snapshot_empty(void)
{
    struct snapshot snapshot = {.config.release = UNSET};
    fields_unset(config_fields, &snapshot.config);
    return snapshot;
}

bool snapshot_read(struct snapshot *snapshot, struct slurm_stream *stream, struct failure *failure)
{
    if (!stream)
        return false;
    struct snapshot grown = *snapshot;
    struct scontrol_parser parser = {.snapshot = &grown, .stream = stream};
    for (char *line; (line = slurm_line(stream));)
        read_line(&parser, line);
    close_record(&parser);
    if (!slurm_close(stream, failure))
        return false;
    if (grown.config.version)
        grown.config.release = slurm_read_release(grown.config.version);
    count_single_threads(&grown);
    *snapshot = grown;
    return true;
}

/* -a adds hidden partitions, and -d the GRES in use. */
static const struct snapshot_part {
    unsigned bit;
    const char *noun;
    const char *typed;
    const char *argv[7];
} parts[] = {
    {SNAPSHOT_CONFIG, "ClusterName", "scontrol show config", {"scontrol", "show", "config"}},
    {SNAPSHOT_PARTITIONS,
     "partitions",
     "scontrol -a -o show partitions",
     {"scontrol", "-a", "-o", "show", "partitions"}},
    {SNAPSHOT_NODES,
     "nodes",
     "scontrol -a -d -o show nodes",
     {"scontrol", "-a", "-d", "-o", "show", "nodes"}},
    {SNAPSHOT_RESERVATIONS,
     "reservations",
     "scontrol -o show reservations",
     {"scontrol", "-o", "show", "reservations"}},
};

struct slurm_stream *snapshot_ask(const struct slurm_source *source, unsigned bit,
                                  struct failure *failure)
{
    const struct snapshot_part *part = parts;
    while (part->bit != bit)
        part++;
    return slurm_open(source, part->argv, failure);
}

static bool has_parts(const struct snapshot *snapshot, const struct slurm_source *source,
                      unsigned needed, struct failure *failure)
{
    unsigned found = (snapshot->config.cluster_name ? SNAPSHOT_CONFIG : 0) |
                     (snapshot->partition_count ? SNAPSHOT_PARTITIONS : 0) |
                     (snapshot->node_count ? SNAPSHOT_NODES : 0);
    for (const struct snapshot_part *part = parts; part < parts + ARRAY_LENGTH(parts); part++) {
        if (!(part->bit & needed & ~found))
            continue;
        if (part->bit == SNAPSHOT_NODES && snapshot_hides_cloud(snapshot))
            return fail(failure, OUTCOME_ERROR, source->from ? "bad_input" : "slurm_failed",
                        "'%s' shows no nodes: this Slurm hides powered-down cloud nodes. %s",
                        part->typed, SHOW_CLOUD_REMEDY);
        if (!source->from)
            return fail(failure, OUTCOME_ERROR, "slurm_failed", "'%s' shows no %s.", part->typed,
                        part->noun);
        return fail(failure, OUTCOME_ERROR, "bad_input",
                    "%.500s has no %s. It must hold the output of: %s",
                    strcmp(source->from, "-") == 0 ? "Standard input" : source->from, part->noun,
                    part->typed);
    }
    return true;
}

bool snapshot_take(struct snapshot *snapshot, const struct slurm_source *source, unsigned wanted,
                   unsigned needed, struct failure *failure)
{
    *snapshot = snapshot_empty();
    bool read = true;
    for (size_t i = 0; read && i < ARRAY_LENGTH(parts); i++) {
        if (source->from ? i == 0 : (parts[i].bit & wanted) != 0)
            read = snapshot_read(snapshot, snapshot_ask(source, parts[i].bit, failure), failure);
    }
    return read && has_parts(snapshot, source, needed, failure);
}
