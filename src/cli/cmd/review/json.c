/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/json.h"
#include "cli/cmd/review/advice.h"
#include "cli/history/hours.h"
#include "cli/print/remark_output.h"

static json_t *proposal_json(const struct proposal *proposal)
{
    if (proposal->options.count == 0)
        return json_null();
    json_t *object = json_object();
    put(object, "options", string_list_json(&proposal->options));
    put(object, "node_type", string_json(proposal->type ? proposal->type->name : NULL));
    put(object, "cpus", count_json(proposal->cpus));
    put(object, "memory_mib", count_json(proposal->memory_mib));
    put(object, "time_minutes", count_json(proposal->time_minutes));
    put(object, "cpu_hours_saved", cpu_hours_json(proposal->saved_cpu_seconds));
    return object;
}

static json_t *held_json(const struct summary *summary)
{
    json_t *object = json_object();
    put(object, "nodes", count_json(summary->largest->nodes));
    put(object, "cpus", count_json(summary->largest->cpus));
    put(object, "memory_mib", count_json(summary->largest->memory_mib));
    put(object, "gpus", count_json(summary->largest->gpus));
    put(object, "time_minutes", count_json(summary->largest->limit_minutes));
    put(object, "cpu_hours", cpu_hours_json(summary->held_cpu_seconds));
    return object;
}

static json_t *used_json(const struct summary *summary)
{
    int64_t centicpus = summary->used_centicpus;
    json_t *object = json_object();
    put(object, "cpus", is_set(centicpus) ? json_real((double)centicpus / 100) : json_null());
    put(object, "peak_node_mib", count_json(summary->largest->peak_node_mib));
    put(object, "median_node_mib", count_json(summary->median_mib));
    put(object, "least_node_mib", count_json(summary->least_mib));
    put(object, "seconds", count_json(summary->longest_seconds));
    put(object, "gpu_percent", count_json(summary->most.gpu_percent));
    put(object, "gpu_memory_mib", count_json(summary->most.gpu_mib));
    return object;
}

static json_t *efficiency_json(struct efficiency efficiency)
{
    json_t *object = json_object();
    put(object, "cpus", count_json(efficiency.cpus));
    put(object, "memory", count_json(efficiency.memory));
    put(object, "time", count_json(efficiency.time));
    return object;
}

static json_t *runs_json(const struct summary *summary)
{
    json_t *object = json_object();
    put(object, "ended", count_json(summary->ended));
    put(object, "completed", count_json(summary->completed));
    put(object, "out_of_memory", count_json(summary->out_of_memory));
    put(object, "sampled", count_json(summary->sampled));
    put(object, "requeued", count_json(summary->requeued));
    put(object, "largest", string_json(summary->largest->id));
    return object;
}

json_t *review_json(const struct review *review)
{
    static const char *const results[] = {
        [REVIEW_ADVISED] = "advised",       [REVIEW_KEEP] = "keep",
        [REVIEW_NO_SAMPLES] = "no_samples", [REVIEW_NOT_ENDED] = "not_ended",
        [REVIEW_NO_FIT] = "no_fit",
    };
    const struct summary *summary = &review->summary;
    json_t *object = json_object();
    put(object, "job", string_json(review->job->id));
    put(object, "name", string_json(review->job->name));
    put(object, "user", string_json(review->job->user));
    put(object, "state", string_json(summary->state));
    put(object, "result", string_json(results[review->kind]));
    put(object, "runs", runs_json(summary));
    put(object, "held", summary->ended ? held_json(summary) : json_null());
    put(object, "used", summary->ended ? used_json(summary) : json_null());
    put(object, "efficiency",
        summary->ended ? efficiency_json(review_efficiency(review)) : json_null());
    put(object, "time_minutes", count_json(review->time_minutes));
    put(object, "next", proposal_json(&review->next));
    put(object, "on_standard", proposal_json(&review->on_standard));
    put(object, "if_one_task", proposal_json(&review->if_one_task));
    remarks_add_to_json(&review->remarks, UNSET, object);
    return object;
}
