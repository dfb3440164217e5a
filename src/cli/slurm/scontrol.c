/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads `scontrol show` config, partitions and nodes into a snapshot. */
#include "cli/slurm/snapshot.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "core/syntax/gres.h"

#include <stdlib.h>
#include <string.h>

/* Above any node, and low enough that no sum over a cluster overflows. */
#define NUMBER_MAX (INT64_C(1) << 36)
#define BLANKS " \t"
#define NO_CONSUME ":no_consume"

struct field {
    const char *key;
    size_t offset;
    bool number; /* an int64_t; else a string */
};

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
static const struct field node_fields[] = {
    {"NodeName", NODE(name), false},
    {"State", NODE(state), false},
    {"AvailableFeatures", NODE(features), false},
    {"ActiveFeatures", NODE(active_features), false},
    {"Partitions", NODE(partitions), false},
    {"Gres", NODE(gres), false},
    {"GresUsed", NODE(gres_used), false},
    {"CPUTot", NODE(cpus), true},
    {"CPUEfctv", NODE(effective_cpus), true},
    {"CPUAlloc", NODE(allocated_cpus), true},
    {"Sockets", NODE(sockets), true},
    {"CoresPerSocket", NODE(cores_per_socket), true},
    {"ThreadsPerCore", NODE(threads_per_core), true},
    {"RealMemory", NODE(memory_mib), true},
    {"MemSpecLimit", NODE(reserved_memory_mib), true},
    {"AllocMem", NODE(allocated_memory_mib), true},
    {"Weight", NODE(weight), true},
    {0},
};

#define SETTINGS(type)                                                                             \
    {"MaxMemPerCPU", offsetof(type, settings.max_mem_per_cpu_mib), true},                          \
        {"MaxMemPerNode", offsetof(type, settings.max_mem_per_node_mib), true},                    \
        {"DefMemPerCPU", offsetof(type, settings.def_mem_per_cpu_mib), true},                      \
        {"DefMemPerNode", offsetof(type, settings.def_mem_per_node_mib), true},                    \
        {"JobDefaults", offsetof(type, settings.job_defaults), false},                             \
    {                                                                                              \
        "SelectTypeParameters", offsetof(type, settings.select_parameters), false                  \
    }

#define PARTITION(member) offsetof(struct live_partition, member)
static const struct field partition_fields[] = {
    {"PartitionName", PARTITION(name), false},
    {"Default", PARTITION(is_default), false},
    {"State", PARTITION(state), false},
    {"Alternate", PARTITION(alternate), false},
    {"TRESBillingWeights", PARTITION(billing_weights), false},
    {"MaxTime", PARTITION(max_time), false},
    {"OverSubscribe", PARTITION(oversubscribe), false},
    {"Exclusive", PARTITION(exclusive), false},
    {"MaxCPUsPerNode", PARTITION(max_cpus_per_node), true},
    {"MaxCPUsPerSocket", PARTITION(max_cpus_per_socket), true},
    {"MinNodes", PARTITION(min_nodes), true},
    {"MaxNodes", PARTITION(max_nodes), true},
    {"TotalNodes", PARTITION(total_nodes), true},
    {"Nodes", PARTITION(nodes), false},
    {"AllowAccounts", PARTITION(accounts.allowed), false},
    {"DenyAccounts", PARTITION(accounts.denied), false},
    {"AllowQos", PARTITION(qos.allowed), false},
    {"DenyQos", PARTITION(qos.denied), false},
    {"AllowGroups", PARTITION(groups.allowed), false},
    SETTINGS(struct live_partition),
    {0},
};

#define CONFIG(member) offsetof(struct live_config, member)
static const struct field config_fields[] = {
    {"ClusterName", CONFIG(cluster_name), false},
    {"SLURM_VERSION", CONFIG(version), false},
    {"PluginDir", CONFIG(plugin_dirs), false},
    {"JobSubmitPlugins", CONFIG(submit_plugins), false},
    {"CliFilterPlugins", CONFIG(cli_filter_plugins), false},
    {"EnforcePartLimits", CONFIG(enforce_part_limits), false},
    {"AccountingStorageEnforce", CONFIG(accounting_enforce), false},
    {"PriorityFlags", CONFIG(priority_flags), false},
    {"PrivateData", CONFIG(private_data), false},
    {"ResumeProgram", CONFIG(resume_program), false},
    {"SelectType", CONFIG(select_type), false},
    SETTINGS(struct live_config),
    {0},
};

struct parser {
    struct snapshot *snapshot;
    struct slurm_stream *stream;
    const struct field *fields; /* of the record that is open, or NULL */
    void *record;
    struct printed_node node;
    struct live_partition partition;
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void clear_fields(const struct field *fields, void *record)
{
    for (const struct field *field = fields; field->key; field++) {
        void *slot = (char *)record + field->offset;
        if (field->number)
            *(int64_t *)slot = UNSET;
        else
            *(const char **)slot = NULL;
    }
}

static int64_t read_number(struct parser *parser, const char *key, const char *value)
{
    char *rest;
    int64_t number = strtoll(value, &rest, 10);
    if (!*rest && number >= 0 && number <= NUMBER_MAX)
        return number;
    if (strcmp(value, "UNLIMITED") != 0 && strcmp(value, "N/A") != 0)
        slurm_reject(parser->stream, "%s is '%.50s', not a number that scontrol prints", key,
                     value);
    return UNSET;
}

static void set_field(struct parser *parser, const struct field *fields, void *record,
                      const char *key, const char *value)
{
    const struct field *field = fields;
    while (field->key && strcmp(field->key, key) != 0)
        field++;
    if (!field->key || !*value || strcmp(value, "(null)") == 0 ||
        (starts_with(key, "Allow") && strcmp(value, "ALL") == 0))
        return;
    void *slot = (char *)record + field->offset;
    if (field->number)
        *(int64_t *)slot = read_number(parser, key, value);
    else
        *(const char **)slot = string_safe(value);
}

/* The entries that are never used up, or else the others. Drops what gres.h does not know:
 * "(S:0-1)", "(IDX:0,2)", the model "(null)" and the mark itself. */
static const char *plain_gres(const char *list, bool lasting)
{
    if (!list)
        return NULL;
    char *plain = allocate(strlen(list) + 1, 1);
    char *entry = plain;
    char *end = plain;
    for (const char *at = list;; at++) {
        if (starts_with(at, ":("))
            at++;
        if (*at == '(') {
            at = strchrnul(at, ')');
            if (*at)
                continue;
        }
        *end = '\0';
        if (*at != ',' && *at) {
            *end++ = *at;
            continue;
        }
        char *mark = strstr(entry, NO_CONSUME);
        if (mark) {
            end -= strlen(NO_CONSUME);
            memmove(mark, mark + strlen(NO_CONSUME), (size_t)(end - mark));
        }
        if ((mark != NULL) != lasting)
            end = entry;
        else if (end > entry)
            *end++ = ',';
        entry = end;
        if (!*at)
            break;
    }
    *(end > plain ? end - 1 : end) = '\0';
    return plain;
}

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

static void add_node(struct parser *parser, const struct printed_node *printed)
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
        .cloud = has_flag(printed->state, "CLOUD"),
        .powered_down = has_flag(printed->state, "POWERED_DOWN"),
        .reserved_memory_mib = value_or(printed->reserved_memory_mib, 0),
        .cpus = value_or(printed->effective_cpus, printed->cpus),
        .cores = divide_down(value_or(printed->effective_cpus, printed->cpus),
                             cores < printed->cpus ? printed->threads_per_core : 1),
        .threads_per_core = cores < printed->cpus ? count_max(printed->threads_per_core, 1) : 1,
        .memory_mib = count_max(printed->memory_mib - value_or(printed->reserved_memory_mib, 0), 0),
        .weight = value_or(printed->weight, 1),
        .features = printed->features,
        .active_features = printed->active_features,
        .partitions = printed->partitions,
        .gres = plain_gres(printed->gres, false),
        .gres_used = plain_gres(printed->gres_used, false),
        .lasting_gres = plain_gres(printed->gres, true),
        .shared_gpus = count_shared_gpus(printed->gres_used),
    };
    node.reserved_cpus = count_max(printed->cpus - node.cpus, 0);
    node.gpus = count_min(live_gres_count(node.gres, GRES_GPU, NULL), NUMBER_MAX);
    node.free_cpus = count_max(node.cpus - value_or(printed->allocated_cpus, 0), 0);
    node.free_memory_mib =
        count_max(node.memory_mib - value_or(printed->allocated_memory_mib, 0), 0);
    struct snapshot *snapshot = parser->snapshot;
    snapshot->nodes = array_grow(snapshot->nodes, snapshot->node_count, sizeof(node));
    snapshot->nodes[snapshot->node_count++] = node;
}

static void close_record(struct parser *parser)
{
    struct snapshot *snapshot = parser->snapshot;
    if (parser->fields == node_fields) {
        add_node(parser, &parser->node);
    } else if (parser->fields && parser->partition.name) {
        snapshot->partitions =
            array_grow(snapshot->partitions, snapshot->partition_count, sizeof(parser->partition));
        snapshot->partitions[snapshot->partition_count++] = parser->partition;
    }
    parser->fields = NULL;
}

static void open_record(struct parser *parser, const struct field *fields, void *record)
{
    close_record(parser);
    parser->fields = fields;
    parser->record = record;
    clear_fields(fields, record);
}

/* Free text comes last in a record, and may look like any field. */
static bool is_free_text(const char *key)
{
    return strcmp(key, "Reason") == 0 || strcmp(key, "Comment") == 0 || strcmp(key, "Extra") == 0;
}

static void read_record_line(struct parser *parser, char *line)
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
            set_field(parser, parser->fields, parser->record, key, equals + 1);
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

static void read_config_line(struct parser *parser, char *line)
{
    char *value = config_line_split(line);
    if (value)
        set_field(parser, config_fields, &parser->snapshot->config, line, value);
}

static void read_line(struct parser *parser, char *line)
{
    if (starts_with(line, "NodeName="))
        open_record(parser, node_fields, &parser->node);
    else if (starts_with(line, "PartitionName="))
        open_record(parser, partition_fields, &parser->partition);
    else if (strspn(line, BLANKS) == 0)
        close_record(parser);
    if (parser->fields)
        read_record_line(parser, line);
    else
        read_config_line(parser, line);
}

static bool read_output(struct snapshot *snapshot, const struct slurm_source *source,
                        const char *const *argv, struct failure *failure)
{
    struct parser parser = {.snapshot = snapshot, .stream = slurm_open(source, argv, failure)};
    if (!parser.stream)
        return false;
    for (char *line; (line = slurm_line(parser.stream));)
        read_line(&parser, line);
    close_record(&parser);
    return slurm_close(parser.stream, failure);
}

/* -a adds hidden partitions, and -d the GRES in use. */
static const struct part {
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
};

static bool has_parts(const struct snapshot *snapshot, const struct slurm_source *source,
                      unsigned needed, struct failure *failure)
{
    unsigned found = (snapshot->config.cluster_name ? SNAPSHOT_CONFIG : 0) |
                     (snapshot->partition_count ? SNAPSHOT_PARTITIONS : 0) |
                     (snapshot->node_count ? SNAPSHOT_NODES : 0);
    for (const struct part *part = parts; part < parts + ARRAY_LENGTH(parts); part++) {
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

/* Under CR_CPU a job is charged, and given memory, for the threads that it asks for, not for whole
 * cores. */
static void count_single_threads(struct snapshot *snapshot)
{
    const char *parameters = snapshot->config.settings.select_parameters;
    bool by_thread = list_has(parameters, "CR_CPU") || list_has(parameters, "CR_CPU_MEMORY");
    for (size_t i = 0; by_thread && i < snapshot->node_count; i++)
        snapshot->nodes[i].threads_per_core = 1;
}

bool snapshot_take(struct snapshot *snapshot, const struct slurm_source *source, unsigned wanted,
                   unsigned needed, struct failure *failure)
{
    *snapshot = (struct snapshot){0};
    clear_fields(config_fields, &snapshot->config);
    bool read = true;
    for (size_t i = 0; read && i < ARRAY_LENGTH(parts); i++) {
        if (source->from ? i == 0 : (parts[i].bit & wanted) != 0)
            read = read_output(snapshot, source, parts[i].argv, failure);
    }
    count_single_threads(snapshot);
    return read && has_parts(snapshot, source, needed, failure);
}
