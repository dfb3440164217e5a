/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/preview/answer.h"

#include "cli/print/plan_json.h"
#include "cli/print/remark_output.h"
#include "cli/util/json.h"

static void put_charge(json_t *object, const struct charge *charge)
{
    if (!charge->partition)
        return;
    put(object, "charge",
        json_pack("{s:o, s:o, s:b, s:o, s:o, s:o}", "partition", string_json(charge->partition),
                  "weights", string_json(charge->weights), "assumed", charge->assumed, "billing",
                  count_json(charge->units), "billing_without_memory",
                  count_json(charge->units_without_memory), "billing_minutes",
                  count_json(charge->minutes)));
}

static json_t *components_json(const struct answer *answer)
{
    json_t *components = json_array();
    for (size_t i = 0; i < answer->part_count; i++) {
        const struct part *part = &answer->parts[i];
        json_t *object = outcome_json(part_outcome(part));
        put(object, "request", request_to_json(part->request));
        put(object, "plan", plan_to_json(&part->plan));
        put_charge(object, &part->charge);
        remarks_add_to_json(&part->remarks, UNSET, object);
        append(components, object);
    }
    return components;
}

/* Sets "status", "plan", "notes" and "components" as enforcing gives them. */
static void put_enforced(json_t *object, const struct answer *answer)
{
    bool heterogeneous = answer->part_count > 1;
    put(object, "status", string_json(outcome_name(answer->enforced)));
    put(object, "plan",
        answer->enforced == OUTCOME_PLANNED ? plan_to_json(&answer->parts[0].plan) : json_null());
    if (answer->part_count > 0)
        put_charge(object, &answer->parts[0].charge);
    for (size_t i = 0; i < answer->part_count; i++)
        remarks_add_to_json(&answer->parts[i].remarks, heterogeneous ? (int64_t)i : UNSET, object);
    if (heterogeneous)
        put(object, "components", components_json(answer));
}

static void put_only_warned(json_t *object, const struct answer *answer)
{
    struct remarks remarks = {0};
    remarks_add(&remarks, LEVEL_ADVICE, "warn_mode", WARN_MODE_TEXT);
    json_t *enforced = json_object();
    put_enforced(enforced, answer);
    put(object, "plan", json_null());
    remarks_add_to_json(&remarks, UNSET, object);
    put(object, "if_enforced", enforced);
}

/* "live" describes the first part that has the worst verdict. */
static void put_live(json_t *object, const struct answer *answer)
{
    put(object, "status", string_json(outcome_name(answer->outcome)));
    for (size_t i = 0; i < answer->part_count; i++) {
        const struct forecast *forecast = &answer->parts[i].forecast;
        if (forecast->verdict == answer_verdict(answer) && !json_object_get(object, "live"))
            put(object, "live", forecast_json(forecast));
        remarks_add_to_json(&forecast->remarks, answer->part_count > 1 ? (int64_t)i : UNSET,
                            object);
    }
}

json_t *answer_to_json(const struct answer *answer)
{
    const struct submission *submission = answer->submission;
    json_t *object = outcome_json(answer->outcome);
    put(object, "cluster", string_json(answer->cluster ? answer->cluster->name : NULL));
    put(object, "request",
        submission->invalid ? json_null() : request_to_json(&submission->components[0]));
    if (answer->only_warned)
        put_only_warned(object, answer);
    else
        put_enforced(object, answer);
    if (answer->is_live)
        put_live(object, answer);
    remarks_add_to_json(&answer->remarks, UNSET, object);
    return object;
}
