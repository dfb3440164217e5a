/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/limits/trial.h"

#include "cli/util/memory.h"

struct job_trial trial_of(const struct facts *facts, const struct live_job *job)
{
    struct job_trial trial = {facts, job, .forecast = forecast_unknown()};
    trial.forecast.verdict = VERDICT_STARTS;
    return trial;
}

enum verdict trial_penalty(const struct job_trial *trial)
{
    return list_has(trial->facts->snapshot.config.enforce_part_limits, "NO") ? VERDICT_NEVER
                                                                             : VERDICT_REFUSED;
}

void trial_object(struct job_trial *trial, struct obstacle obstacle)
{
    struct forecast *forecast = &trial->forecast;
    if (obstacle.verdict == VERDICT_REFUSED && trial->job->queued)
        obstacle.verdict = VERDICT_NEVER;
    if (obstacle.verdict > forecast->verdict)
        forecast->verdict = obstacle.verdict;
    obstacle.partition = forecast->partition;
    obstacle.account = forecast->account;
    obstacle.qos = trial->qos;
    forecast->obstacles =
        array_grow(forecast->obstacles, forecast->obstacle_count, sizeof(obstacle));
    forecast->obstacles[forecast->obstacle_count++] = obstacle;
}

int64_t trial_billing(const struct job_trial *trial, const struct amounts *amounts)
{
    return live_job_billing(trial->job, amounts, &trial->partition->billing_weights,
                            trial->facts->snapshot.config.priority_flags);
}

int64_t trial_array_minutes(const struct job_trial *trial)
{
    int64_t minutes = count_times(trial->minutes, value_or(trial->job->request->array_size, 1));
    return trial->time_is_open || minutes == INT64_MAX ? UNSET : minutes;
}
