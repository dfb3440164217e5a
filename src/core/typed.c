/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/typed.h"

#include <ctype.h>
#include <inttypes.h>

#define AT(member) offsetof(struct request, member)

const struct typed_field typed_fields[] = {
    {"ntasks", TYPED_COUNT, AT(ntasks)},
    {"min-nodes", TYPED_COUNT, AT(min_nodes)},
    {"max-nodes", TYPED_COUNT, AT(max_nodes)},
    {"cpus-per-task", TYPED_COUNT, AT(cpus_per_task)},
    {"ntasks-per-node", TYPED_COUNT, AT(ntasks_per_node)},
    {"ntasks-per-socket", TYPED_COUNT, AT(ntasks_per_socket)},
    {"ntasks-per-core", TYPED_COUNT, AT(ntasks_per_core)},
    {"ntasks-per-gpu", TYPED_COUNT, AT(ntasks_per_gpu)},
    {"mincpus", TYPED_COUNT, AT(min_cpus_per_node)},
    {"sockets-per-node", TYPED_COUNT, AT(sockets_per_node)},
    {"cores-per-socket", TYPED_COUNT, AT(cores_per_socket)},
    {"threads-per-core", TYPED_COUNT, AT(threads_per_core)},
    {"cpus-per-gpu", TYPED_COUNT, AT(cpus_per_gpu)},
    {"plane", TYPED_COUNT, AT(plane_size)},
    {"core-spec", TYPED_COUNT, AT(spare_cores)},
    {"mem", TYPED_COUNT, AT(mem_mib)},
    {"mem-per-cpu", TYPED_COUNT, AT(mem_per_cpu_mib)},
    {"mem-per-gpu", TYPED_COUNT, AT(mem_per_gpu_mib)},
    {"exclusive", TYPED_FLAG, AT(exclusive)},
    {"overcommit", TYPED_FLAG, AT(overcommit)},
    {"arbitrary", TYPED_FLAG, AT(tasks_listed)},
    {"spread-job", TYPED_FLAG, AT(spread_job)},
    {"multithread", TYPED_FLAG, AT(multithread)},
    {"first-by-cpu", TYPED_FLAG, AT(first_has_memory_by_cpu)},
    {"origin", TYPED_CHOICE, AT(origin)},
    {"launch", TYPED_CHOICE, AT(launch)},
    {"gres", TYPED_TEXT, AT(gres_per_node)},
    {"gres-per-job", TYPED_TEXT, AT(gres_per_job)},
    {"gres-per-task", TYPED_TEXT, AT(gres_per_task)},
    {"gres-per-socket", TYPED_TEXT, AT(gres_per_socket)},
    {"partition", TYPED_TEXT, AT(partition)},
    {"constraint", TYPED_TEXT, AT(constraint)},
    {"prefer", TYPED_TEXT, AT(prefer)},
    {"nodelist", TYPED_TEXT, AT(nodelist)},
    {"exclude", TYPED_TEXT, AT(excluded_nodes)},
    {"reservation", TYPED_TEXT, AT(reservation)},
    {"account", TYPED_TEXT, AT(account)},
    {"qos", TYPED_TEXT, AT(qos)},
    {0},
};

static void add_escaped(struct text *text, const char *word, const char *value)
{
    text_printf(text, " %s=", word);
    for (; *value && !text->truncated; value++) {
        if (isalnum(*value & 0xFF) || strchr("_-.,:/=&*[]()", *value))
            text_add_bytes(text, value, 1);
        else
            text_printf(text, "%%%02X", (unsigned)(*value & 0xFF));
    }
}

static void add_field(struct text *text, const struct typed_field *field, const void *at)
{
    if (field->kind == TYPED_COUNT && is_set(*(const int64_t *)at))
        text_printf(text, " %s=%" PRId64, field->word, *(const int64_t *)at);
    else if (field->kind == TYPED_FLAG && *(const bool *)at)
        text_printf(text, " %s=1", field->word);
    else if (field->kind == TYPED_CHOICE && *(const unsigned *)at)
        text_printf(text, " %s=%u", field->word, *(const unsigned *)at);
    else if (field->kind == TYPED_TEXT && *(const char *const *)at)
        add_escaped(text, field->word, *(const char *const *)at);
}

void typed_write(const struct request *request, struct text *text)
{
    const struct text before = *text;
    text_add(text, TYPED_START);
    for (const struct typed_field *field = typed_fields; field->word; field++)
        add_field(text, field, (const char *)request + field->offset);
    text_add(text, TYPED_END);
    if (text->truncated) {
        *text = before;
        text->buffer[text->length] = '\0';
    }
}
