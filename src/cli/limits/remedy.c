/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looks for a request that Slurm's limits let through. */
#include "cli/limits/judge.h"
#include "cli/util/memory.h"
#include "core/syntax/gres.h"

#include <inttypes.h>
#include <string.h>

#define GIB 1024
#define KNOBS_MAX 10

struct remedy_search {
    const struct facts *facts;
    const struct cluster *cluster;
    const struct request *typed;
    const char *licenses;
    struct suggestion *found;
    bool partly_seen;      /* of the request that was tried last */
    const char **gpu_list; /* the request's one list of GPUs, where that is all it has */
    int64_t gpus;
    bool time_may_follow; /* it has no time limit, and will be given one if need be */
};

/* A figure of the request that can be lowered in steps. */
struct knob {
    int64_t *value;
    int64_t typed;
    int64_t step;
};

static void write_gpus(const struct remedy_search *search)
{
    const char *model = request_gpu_model(search->typed);
    *search->gpu_list =
        string_printf("gpu:%s%s%" PRId64, model ? model : "", model ? ":" : "", search->gpus);
}

static bool passes(struct remedy_search *search)
{
    struct request *request = &search->found->request;
    struct plan *plan = search->cluster ? &search->found->plan : NULL;
    if (request->min_nodes != search->typed->min_nodes)
        request->max_nodes = request->min_nodes;
    else
        request->max_nodes = search->typed->max_nodes;
    if (search->gpu_list)
        write_gpus(search);
    if (is_set(request->ntasks) && request->ntasks < request->min_nodes)
        return false;
    if (plan) {
        plan_request(search->cluster, request, plan);
        if (plan->status != PLAN_PLANNED)
            return false;
    }
    struct live_job job =
        plan ? live_job_as_planned(search->cluster, request, plan) : live_job_as_typed(request);
    job.licenses = search->licenses;
    struct forecast forecast = judge(search->facts, &job);
    search->partly_seen = false;
    if (forecast.waits_for_decay)
        return false;
    bool only_hidden = true;
    for (size_t i = 0; i < forecast.obstacle_count; i++) {
        search->partly_seen |= forecast.obstacles[i].kind == HIDDEN_PARENTS;
        only_hidden &= obstacle_is_hidden(&forecast.obstacles[i]);
    }
    if (forecast.verdict != VERDICT_UNKNOWN)
        return forecast.verdict < VERDICT_NEVER;
    /* Hidden limits are no reason to keep quiet about the ones that are shown. */
    return forecast.qos && (search->time_may_follow || only_hidden);
}

static void find_gpus(struct remedy_search *search)
{
    struct request *request = &search->found->request;
    const char **list = request->gres_per_node ? &request->gres_per_node : &request->gres_per_job;
    search->gpus = gres_count(*list, GRES_GPU);
    if (search->gpus > 1 && !strchr(*list, ',') && !is_set(request->ntasks_per_gpu))
        search->gpu_list = list;
}

/* In the order in which they are kept: the job's shape, then its memory, then its time. */
static size_t list_knobs(struct remedy_search *search, struct knob *knobs)
{
    struct request *request = &search->found->request;
    bool laid_out = request->nodelist || request->gres_per_job ||
                    (is_set(request->ntasks) && is_set(request->ntasks_per_node));
    int64_t *const values[KNOBS_MAX] = {
        laid_out ? NULL : &request->ntasks,
        laid_out ? NULL : &request->min_nodes,
        laid_out ? NULL : &request->ntasks_per_node,
        search->gpu_list ? &search->gpus : NULL,
        &request->cpus_per_task,
        &request->cpus_per_gpu,
        &request->mem_mib,
        &request->mem_per_cpu_mib,
        &request->mem_per_gpu_mib,
        &request->time_minutes,
    };
    size_t count = 0;
    for (size_t i = 0; i < KNOBS_MAX; i++) {
        int64_t *value = values[i];
        bool is_size = value == &request->mem_mib || value == &request->mem_per_cpu_mib ||
                       value == &request->mem_per_gpu_mib;
        int64_t step = is_size ? GIB : 1;
        if (value && *value > step)
            knobs[count++] = (struct knob){value, *value, step};
    }
    return count;
}

/* Leaves the knob at the highest value that it finds to pass. Its lowest is known to. */
static void turn_up(struct remedy_search *search, const struct knob *knob)
{
    *knob->value = knob->typed;
    if (passes(search))
        return;
    int64_t good = 1;
    for (int64_t bad = divide_up(knob->typed, knob->step); bad - good > 1;) {
        int64_t middle = good + (bad - good) / 2;
        *knob->value = middle * knob->step;
        *(passes(search) ? &good : &bad) = middle;
    }
    *knob->value = good * knob->step;
}

/* Lowering one figure at a time would miss a job that is too large in two ways. So they go to their
 * lowest, from the last, until the job passes; then each comes back as far as it can. */
static bool shrink(struct remedy_search *search)
{
    struct knob knobs[KNOBS_MAX];
    find_gpus(search);
    size_t count = list_knobs(search, knobs);
    size_t first = count;
    int64_t *minutes = &search->found->request.time_minutes;
    search->time_may_follow = !is_set(*minutes);
    do {
        if (first == 0)
            return false;
        first--;
        *knobs[first].value = knobs[first].step;
    } while (!passes(search));
    for (size_t i = first; i < count; i++)
        turn_up(search, &knobs[i]);
    search->time_may_follow = false;
    if (!is_set(*minutes) && !passes(search))
        turn_up(search, &(struct knob){minutes, TIME_UNLIMITED, 1});
    return passes(search);
}

static struct remedy find_other_name(struct remedy_search *search)
{
    const struct accounts *accounts = &search->facts->accounts;
    struct request *request = &search->found->request;
    for (size_t i = 0; i < accounts->qos_count && facts_enforce(search->facts, "qos"); i++) {
        request->qos = accounts->qos[i].name;
        if (passes(search))
            return (struct remedy){.option = "qos", .name = request->qos};
    }
    request->qos = search->typed->qos;
    for (size_t i = 0; i < accounts->association_count; i++) {
        request->account = accounts->associations[i].account;
        if (accounts->associations[i].of_user && passes(search))
            return (struct remedy){.option = "account", .name = request->account};
    }
    return (struct remedy){0};
}

struct remedy remedy_find(const struct facts *facts, const struct cluster *cluster,
                          const struct request *request, const char *licenses,
                          const struct forecast *forecast)
{
    struct remedy_search search = {facts, cluster, request, licenses,
                                   .found = allocate(1, sizeof(*search.found))};
    search.found->request = *request;
    struct remedy remedy = find_other_name(&search);
    remedy.partly_seen = search.partly_seen;
    search.found->request = *request;
    if (!forecast->stopped_by_fill && shrink(&search))
        remedy.less = search.found;
    remedy.less_partly_seen = search.partly_seen;
    remedy.planned = cluster != NULL;
    return remedy;
}
