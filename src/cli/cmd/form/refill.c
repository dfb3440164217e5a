/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/form/refill.h"

#include "cli/cmd/form/job.h"
#include "cli/util/json.h"

#include <string.h>

static bool differs(const struct form *a, const struct form *b, enum field field)
{
    if (is_set(a->of[field].number))
        return a->of[field].number != b->of[field].number;
    return strcmp(a->of[field].text, b->of[field].text) != 0;
}

/* The suggested request, word for word. */
static struct form as_suggested(const struct form *form, const struct cluster *cluster,
                                const struct suggestion *suggestion)
{
    const struct request *request = &suggestion->request;

    struct form filled = *form;
    form_set_number(&filled, FIELD_CORES, request->cpus_per_task);
    if (form_text(form, FIELD_TASKS))
        form_set_number(&filled, FIELD_TASKS, request->ntasks);
    form_set_number(&filled, FIELD_MEMORY, request->mem_mib);
    form_set_number(&filled, FIELD_MEM_PER_CORE, request->mem_per_cpu_mib);
    /* The same as a blank, which a form may not allow. */
    if (!is_set(request->mem_mib) && !is_set(request->mem_per_cpu_mib))
        form_set_number(&filled, FIELD_MEM_PER_CORE, suggestion->plan.ratio_mib);
    if (partition_lists_types(suggestion->plan.partition)) {
        const char *type = form_text(form, FIELD_NODE_TYPE);
        if (form_text(form, FIELD_QUEUE))
            form_set_text(&filled, FIELD_QUEUE, suggestion->plan.partitions);
        if (type && form_find_type(cluster, type) != suggestion->plan.type)
            form_set_text(&filled, FIELD_NODE_TYPE, NULL);
    } else if (suggestion->plan.type == cluster->standard) {
        if (form_text(form, FIELD_NODE_TYPE))
            form_set_text(&filled, FIELD_NODE_TYPE, cluster->standard->name);
        if (form_text(form, FIELD_QUEUE))
            form_set_text(&filled, FIELD_QUEUE, suggestion->plan.partitions);
    }
    return filled;
}

/* What it is granted, for a form that has no field for the total memory. */
static struct form as_granted(struct form filled, const struct plan *plan)
{
    form_set_number(&filled, FIELD_CORES, plan->cpus_per_task);
    form_set_number(&filled, FIELD_MEMORY, UNSET);
    form_set_number(&filled, FIELD_MEM_PER_CORE, plan->ratio_mib);
    return filled;
}

static bool has_fields_for(const struct form *form, const struct form *filled)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (!form->of[field].given && differs(form, filled, field))
            return false;
    }
    return true;
}

static bool gets(const struct form *form, const struct site *site, const struct cluster *cluster,
                 const struct plan *promised)
{
    struct form_job job;
    struct form_fault fault;
    if (!form_job_plan(&job, form, site, cluster, &fault))
        return false;
    const struct plan *plan =
        job.answer->enforced == OUTCOME_PLANNED ? &job.answer->parts[0].plan : NULL;
    return plan && plan->type == promised->type && plan->partition == promised->partition &&
           plan->total.cpus == promised->total.cpus &&
           plan->total.memory_mib >= promised->total.memory_mib;
}

json_t *form_refill_json(const struct form *form, const struct site *site,
                         const struct cluster *cluster, const struct suggestion *suggestion)
{
    struct form suggested = as_suggested(form, cluster, suggestion);
    struct form granted = as_granted(suggested, &suggestion->plan);
    const struct form *filled = &suggested;
    if (!has_fields_for(form, &suggested) && has_fields_for(form, &granted))
        filled = &granted;
    if (!gets(filled, site, cluster, &suggestion->plan))
        return json_null();
    json_t *changes = json_object();
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (differs(form, filled, field))
            put(changes, field_name(field), string_json(filled->of[field].text));
    }
    return changes;
}
