/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan shares: how groups split the cluster, and the settings that make Slurm do it. Slurm's own
 * fair share keeps the split, and the plugin has no part in it. settings.c works out what to tell
 * Slurm, use.c reads what each group has now, and this file prints both. */
#include "cli/cmd/shares/shares.h"
#include "cli/cmd/command.h"
#include "cli/print/remark_output.h"
#include "cli/site/site.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>

#define BAR_CELLS 10

static int64_t percent(int64_t part, int64_t whole)
{
    return divide_down(part * 100 + whole / 2, whole);
}

/* UNSET before any group has used anything. */
static int64_t past_use_percent(const struct cluster_use *use, const struct shares *shares,
                                size_t index)
{
    int64_t total = 0;
    for (size_t i = 0; i < shares->group_count; i++)
        total += use->groups[i].past_use;
    return total > 0 ? percent(use->groups[index].past_use, total) : UNSET;
}

static int64_t used_cpus(const struct cluster_use *use, const struct shares *shares)
{
    int64_t cpus = use->others.used_cpus;
    for (size_t i = 0; i < shares->group_count; i++)
        cpus += use->groups[i].used_cpus;
    return cpus;
}

static void add_use_cells(struct grid *grid, const struct group_use *group, int64_t cpus)
{
    grid_cell(grid, "%" PRId64, group->used_cpus);
    grid_cell(grid, "%s", bar_phrase(count_min(group->used_cpus, cpus), cpus, BAR_CELLS));
    grid_cell(grid, "%" PRId64, group->waiting_jobs);
}

static void add_group_row(struct grid *grid, const struct cluster_use *use,
                          const struct shares *shares, size_t index)
{
    const struct group_use *group = &use->groups[index];
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "%s", shares->groups[index].name);
    grid_cell(grid, "%" PRId64 "%%", percent(shares->groups[index].share, shares->total));
    int64_t past = past_use_percent(use, shares, index);
    grid_cell(grid, "%s%s", number_phrase(past), is_set(past) ? "%" : "");
    grid_cell(grid, "%" PRId64, group->entitled_cpus);
    add_use_cells(grid, group, use->cpus);
    if (group_borrowed_cpus(group) > 0)
        grid_cell(grid, "borrows %" PRId64, group_borrowed_cpus(group));
    else if (group_owed_cpus(group) > 0)
        grid_cell(grid, "owed %" PRId64, group_owed_cpus(group));
}

static void print_groups(const struct cluster_use *use, const struct shares *shares)
{
    struct grid *grid = grid_create("lrrrrlrl");
    grid_headings(grid, "group|share|lately|entitled|in use| |waiting");
    for (size_t i = 0; i < shares->group_count; i++)
        add_group_row(grid, use, shares, i);
    if (use->others.running_jobs + use->others.waiting_jobs > 0) {
        grid_row(grid, STYLE_PLAIN);
        grid_cell(grid, "(others)");
        for (int i = 0; i < 3; i++)
            grid_cell(grid, "-");
        add_use_cells(grid, &use->others, use->cpus);
    }
    grid_print(grid);
}

static void print_levels(const char *name, const struct group_use *group,
                         const struct name_list *levels)
{
    struct string text = {0};
    int64_t rest = group->waiting_jobs;
    for (size_t i = 0; i < levels->count; i++) {
        int64_t jobs = group->waiting_by_level[i];
        if (jobs > 0)
            string_join(&text, ", ", "%" PRId64 " %s", jobs, levels->names[i]);
        rest -= jobs;
    }
    if (text.length > 0 && rest > 0)
        string_add(&text, ", %" PRId64 " in another QOS", rest);
    const char *list = string_end(&text);
    if (*list)
        print_paragraph(stdout, STYLE_PLAIN, "Waiting in %s: %s.", name, list);
}

static void cluster_use_print(const struct cluster_use *use, const struct cluster *cluster)
{
    const struct shares *shares = cluster->shares;
    print_paragraph(stdout, STYLE_BOLD, "%s now: %" PRId64 " of %s in use", cluster->title,
                    used_cpus(use, shares), count_phrase(use->cpus, "CPU"));
    putchar('\n');
    print_groups(use, shares);
    putchar('\n');
    for (size_t i = 0; i < shares->group_count; i++)
        print_levels(shares->groups[i].name, &use->groups[i], &shares->levels);
    print_paragraph(stdout, STYLE_FAINT,
                    "'lately' is a group's part of recent use. The group that is furthest below "
                    "its share there starts its jobs first. No running job is stopped.");
    remarks_print_all(stdout, &use->warnings, NULL);
}

static json_t *add_use(json_t *object, const struct group_use *group)
{
    put(object, "used_cpus", count_json(group->used_cpus));
    put(object, "running_jobs", count_json(group->running_jobs));
    put(object, "waiting_jobs", count_json(group->waiting_jobs));
    return object;
}

static json_t *group_json(const struct cluster_use *use, const struct shares *shares, size_t index)
{
    const struct group_use *group = &use->groups[index];
    json_t *object = json_object();
    put(object, "name", string_json(shares->groups[index].name));
    put(object, "share", count_json(shares->groups[index].share));
    put(object, "share_percent", count_json(percent(shares->groups[index].share, shares->total)));
    put(object, "lately_percent", count_json(past_use_percent(use, shares, index)));
    put(object, "entitled_cpus", count_json(group->entitled_cpus));
    put(object, "borrowed_cpus", count_json(group_borrowed_cpus(group)));
    put(object, "owed_cpus", count_json(group_owed_cpus(group)));
    add_use(object, group);
    json_t *levels = json_object();
    for (size_t i = 0; i < shares->levels.count; i++)
        put(levels, shares->levels.names[i], count_json(group->waiting_by_level[i]));
    put(object, "waiting_by_level", levels);
    return object;
}

static void cluster_use_add_to_json(const struct cluster_use *use, const struct shares *shares,
                                    json_t *object)
{
    put(object, "cpus", count_json(use->cpus));
    put(object, "used_cpus", count_json(used_cpus(use, shares)));
    json_t *groups = json_array();
    for (size_t i = 0; i < shares->group_count; i++)
        append(groups, group_json(use, shares, i));
    put(object, "groups", groups);
    put(object, "others", add_use(json_object(), &use->others));
    remarks_add_to_json(&use->warnings, UNSET, object);
}

static void emit(const struct cluster *cluster, const char *part, json_t *object)
{
    bool sacctmgr = !part || strcmp(part, "sacctmgr") == 0;
    bool conf = !part || strcmp(part, "slurm.conf") == 0;
    struct string_list sacctmgr_lines = shares_sacctmgr_lines(cluster);
    struct string_list conf_lines = shares_conf_lines(cluster);
    if (object) {
        if (sacctmgr)
            put(object, "sacctmgr", string_list_json(&sacctmgr_lines));
        if (conf)
            put(object, "slurm_conf", string_list_json(&conf_lines));
        return;
    }
    if (!part)
        puts("# Input for `sacctmgr -i`, alone with --part sacctmgr. Apply it first.");
    if (sacctmgr)
        print_lines(&sacctmgr_lines);
    if (!part)
        putchar('\n');
    if (conf)
        print_lines(&conf_lines);
}

static bool run(struct call *call)
{
    const char *part = call_option(call, "part");
    bool emits = call_option(call, "emit");
    struct slurm_source source = {.from = call_option(call, "from")};
    if (part && !emits)
        return call_misused(call, "--part goes with --emit.");
    if (part && strcmp(part, "sacctmgr") != 0 && strcmp(part, "slurm.conf") != 0)
        return call_misused(call, "--part is sacctmgr or slurm.conf.");
    if (emits && source.from)
        return call_misused(call, "--emit reads the policy alone, and takes no --from.");

    struct site site;
    if (!site_open(&site, call->policy, &call->failure))
        return false;
    const struct cluster *cluster = site_cluster(&site, call->clusters, &call->failure);
    if (!cluster)
        return false;
    if (!cluster->shares)
        return fail(&call->failure, OUTCOME_ERROR, "no_shares",
                    "%s has no shares in %s. Add a 'shares' section to that cluster; see "
                    "resplan.yaml(5).",
                    cluster->name, site.source);
    source.cluster = call->clusters ? cluster->name : NULL;
    struct cluster_use use;
    if (!emits && !cluster_use_read(&use, cluster->shares, &source, &call->failure))
        return false;

    json_t *object = NULL;
    if (call->json)
        object = json_pack("{s:s, s:s, s:[]}", "status", outcome_name(OUTCOME_OK), "cluster",
                           cluster->name, "notes");
    if (emits)
        emit(cluster, part, object);
    else if (object)
        cluster_use_add_to_json(&use, cluster->shares, object);
    else
        cluster_use_print(&use, cluster);
    if (object) {
        site_add_to_json(&site, object);
        print_json(object);
    }
    return true;
}

const struct command shares_command = {
    .name = "shares",
    .summary = "show how groups split the cluster, or print Slurm's settings for it",
    .help = "Usage: resplan shares [-M NAME] [--policy FILE] [--from SAVED] [--json]\n"
            "       resplan shares --emit [--part PART] [-M NAME] [--policy FILE] [--json]\n"
            "\n"
            "Shows each group of the policy's `shares` section: the CPUs that it is entitled\n"
            "to, uses, has borrowed or is owed, and its waiting jobs. It changes nothing.\n"
            "\n"
            "  --emit         print the settings that make Slurm keep these shares\n"
            "  --part PART    only those for sacctmgr, or only those for slurm.conf\n"
            "  --from SAVED   read saved output, from standard input for -. Save it with:\n"
            "                   scontrol show config; sinfo -a -o %C\n"
            "                   sshare -a -P -o Account,User,RawShares,RawUsage\n"
            "                   squeue -a -r -t PD,R -o '%a|%q|%t|%C|%r'\n"
            "\n"
            "Examples:\n"
            "  resplan shares --emit --part sacctmgr | sacctmgr -i\n"
            "  resplan shares --emit --part slurm.conf\n",
    .options = {"emit", "part=", "from="},
    .run = run,
};
