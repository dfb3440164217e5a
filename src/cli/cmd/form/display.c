/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts an answer into words for someone who sees a form's fields and none of sbatch's options.
 * The result is the "display" of `resplan form --help`: a title, figures, and messages that may
 * carry a button to fill the form in differently. */
#include "cli/cmd/form/form.h"
#include "cli/print/cost.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"

#include <ctype.h>
#include <string.h>

static const struct field_words {
    const char *title;
    const char *option; /* as notes write it, up to its value; or NULL */
    const char *before; /* `before` and `after` stand around a value */
    const char *after;
    bool counted; /* `after` takes a plural */
    bool in_gb;
} words[FIELD_COUNT] = {
    [FIELD_CLUSTER] = {"Cluster", NULL, "", .after = ""},
    [FIELD_QUEUE] = {"Queue", "--partition=", "the queue ", .after = ""},
    [FIELD_NODE_TYPE] = {"Node type", NULL, "", .after = " nodes"},
    [FIELD_NODES] = {"Nodes", "--nodes=", "", " node", .counted = true},
    [FIELD_TASKS] = {"Tasks", "--ntasks=", "", " task", .counted = true},
    [FIELD_TASKS_PER_NODE] = {"Tasks per node", "--ntasks-per-node=", "",
                              .after = " tasks per node"},
    [FIELD_CORES] = {"Cores", "--cpus-per-task=", "", " core", .counted = true},
    [FIELD_MEM_PER_CORE] = {"Memory per core", "--mem-per-cpu=", "", " per core", .in_gb = true},
    [FIELD_MEMORY] = {"Memory", "--mem=", "", " of memory", .in_gb = true},
    [FIELD_GPUS] = {"GPUs", "--gres=gpu:", "", " GPU", .counted = true},
    [FIELD_HOURS] = {"Run time", "--time=", "a run time of ", .after = ""},
    [FIELD_ACCOUNT] = {"Account", "--account=", "the account ", .after = ""},
    [FIELD_QOS] = {"QOS", "--qos=", "the QOS ", .after = ""},
    [FIELD_RESERVATION] = {"Reservation", "--reservation=", "the reservation ", .after = ""},
};

static void add_value(struct string *text, const struct field_words *field, const char *value,
                      size_t length, const char *unit)
{
    bool plural = field->counted && !(length == 1 && *value == '1');
    string_add(text, "%s%.*s%s%s%s", field->before, (int)length, value, unit, field->after,
               plural ? "s" : "");
}

/* If `prose` starts with an option that has a field, adds the field's words for it. Returns how
 * many bytes of `prose` that replaces. */
static size_t add_option(struct string *text, const char *prose)
{
    for (const struct field_words *field = words; field < words + FIELD_COUNT; field++) {
        size_t name = field->option ? strcspn(field->option, "=") : 0;
        if (!name || strncmp(prose, field->option, name) != 0 || !strchr("= .,", prose[name]))
            continue;
        size_t start = strlen(field->option);
        if (strncmp(prose, field->option, start) != 0) {
            string_add(text, "'%s'", field->title);
            return name;
        }
        size_t length = strcspn(prose + start, " ,;");
        length -= length > 0 && prose[start + length - 1] == '.';
        add_value(text, field, prose + start, length, "");
        return start + length;
    }
    return 0;
}

/* The same for the word "partition", which a form calls a queue. */
static size_t add_queue(struct string *text, const char *prose)
{
    static const char word[] = " partition";
    size_t length = strlen(word);
    if (strncmp(prose, word, length) != 0 ||
        !strchr(" .,'", prose[length + (prose[length] == 's')]))
        return 0;
    string_add(text, " queue");
    return length;
}

/* Rewrites a remark for a form: "--cpus-per-task=4" becomes "4 cores". */
static const char *wording_prose(const char *prose)
{
    struct string text = {0};
    while (*prose) {
        size_t taken = add_option(&text, prose);
        if (taken == 0)
            taken = add_queue(&text, prose);
        if (taken == 0)
            string_add_bytes(&text, prose, ++taken);
        prose += taken;
    }
    return string_end(&text);
}

/* How advice names a field, besides by its option. */
static const struct {
    enum field field;
    const char *phrase;
} mentions[] = {
    {FIELD_CLUSTER, "another cluster"}, {FIELD_QUEUE, "another partition"},
    {FIELD_QUEUE, "a partition"},       {FIELD_QUEUE, "another queue"},
    {FIELD_QUEUE, "the queue "},        {FIELD_NODES, "more nodes"},
    {FIELD_GPUS, "more GPUs"},
};

/* Whether the words name a field that the form lacks, or the field `locked`. */
static bool names_lacking(const char *prose, const struct form *form, enum field locked)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (form->of[field].given && field != locked)
            continue;
        const char *option = words[field].option;
        size_t name = option ? strcspn(option, "=") : 0;
        for (const char *at = prose; name && (at = strstr(at, "--")); at++) {
            if (strncmp(at, option, name) == 0 && strchr("= .,", at[name]))
                return true;
        }
        for (size_t i = 0; i < ARRAY_LENGTH(mentions); i++) {
            if (mentions[i].field == field && strstr(prose, mentions[i].phrase))
                return true;
        }
    }
    return false;
}

static bool is_advice(const char *sentence)
{
    static const char *const openings[] = {"Use ",    "Add ",   "Give ",     "For more ",
                                           "With --", "--qos=", "--account="};
    for (size_t i = 0; i < ARRAY_LENGTH(openings); i++) {
        if (strncmp(sentence, openings[i], strlen(openings[i])) == 0)
            return true;
    }
    return false;
}

/* Leaves out the advice that the user could not follow. Advice is a sentence that opens as such, or
 * what comes after ", or " in any sentence. */
static const char *followable(const char *prose, const struct form *form, enum field locked)
{
    struct string text = {0};
    while (*prose) {
        const char *stop = strstr(prose, ". ");
        size_t length = stop ? (size_t)(stop - prose) : strlen(prose);
        bool has_stop = stop || prose[length - 1] == '.';
        char *first = string_copy(prose, stop ? length : length - has_stop);
        prose += stop ? length + 2 : length;
        char *second = strstr(first, ", or ");
        if (second) {
            *second = '\0';
            second += strlen(", or ");
        }
        if (second && names_lacking(second, form, locked))
            second = NULL;
        if (!is_advice(first) || !names_lacking(first, form, locked))
            string_join(&text, " ", "%s%s%s%s", first, second ? ", or " : "", second ? second : "",
                        has_stop ? "." : "");
        else if (second && strncmp(second, "at ", 3) == 0)
            string_join(&text, " ", "Use %s.", second);
        else if (second)
            string_join(&text, " ", "%c%s.", toupper((unsigned char)*second), second + 1);
    }
    return string_end(&text);
}

/* The label of a button that sets these fields: "Use 4 cores, 5G per core". */
static const char *wording_action(const json_t *fields)
{
    struct string text = {0};
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const char *value = json_string_value(json_object_get(fields, field_name(field)));
        if (!value || !*value)
            continue;
        string_add(&text, "%s", text.length ? ", " : "Use ");
        add_value(&text, &words[field], value, strlen(value), words[field].in_gb ? "G" : "");
    }
    return string_end(&text);
}

static json_t *display_create(const char *title)
{
    return json_pack("{s:o, s:[], s:[]}", "title", string_json(title), "figures", "messages");
}

static void add_figure(json_t *display, const char *label, const char *value)
{
    append(json_object_get(display, "figures"),
           json_pack("{s:s, s:o}", "label", label, "value", string_json(value)));
}

/* Returns the message, which `display` owns. */
static json_t *add_message(json_t *display, enum note_level level, const char *text)
{
    json_t *message =
        json_pack("{s:s, s:o}", "level", note_level_name(level), "text", string_json(text));
    append(json_object_get(display, "messages"), message);
    return message;
}

/* Adds a message in the form's words, unless nothing of it is left: then it returns NULL. Only the
 * page knows which fields are fixed or hidden, so "without" has the text for each such case. */
static json_t *add_prose(json_t *display, enum note_level level, const char *lead,
                         const char *prose, const struct form *form)
{
    const char *kept = followable(prose, form, FIELD_NONE);
    if (!*kept)
        return NULL;
    json_t *message = add_message(display, level, string_printf("%s%s", lead, wording_prose(kept)));
    json_t *without = keep_json(json_object());
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const char *less = followable(prose, form, field);
        if (strcmp(less, kept) != 0)
            put(without, field_name(field),
                string_json(string_printf("%s%s", lead, wording_prose(less))));
    }
    if (json_object_size(without) > 0)
        put(message, "without", json_incref(without));
    return message;
}

static void add_figures(json_t *display, const struct part *part)
{
    const struct plan *plan = &part->plan;
    int64_t minutes = plan_cpu_minutes(plan);
    add_figure(display, "Node type", node_phrase(plan->node_name));
    if (plan->nodes > 1)
        add_figure(display, "Nodes", number_phrase(plan->nodes));
    if (plan->tasks > plan->nodes)
        add_figure(display, "Tasks", number_phrase(plan->tasks));
    add_figure(display, "CPUs", number_phrase(plan->total.cpus));
    add_figure(display, "Memory", size_phrase(plan->total.memory_mib));
    if (plan->total.gpus > 0)
        add_figure(display, "GPUs", number_phrase(plan->total.gpus));
    if (part->billed)
        add_figure(display, "Billing units", number_phrase(part->charge.units));
    else if (is_set(minutes) && !part_is_priced_by_slurm(part))
        add_figure(display, "CPU-hours", minutes ? hours_phrase(minutes) : "free");
}

static enum field field_refused(const struct form *form, const struct plan *plan)
{
    switch (note_subject(&plan->notes.items[0])) {
    case SUBJECT_MEMORY:
        return form_text(form, FIELD_MEMORY) ? FIELD_MEMORY : FIELD_MEM_PER_CORE;
    case SUBJECT_CPUS:
        if (!form->of[FIELD_CORES].given && form_text(form, FIELD_TASKS))
            return FIELD_TASKS;
        if (!form->of[FIELD_CORES].given && form_text(form, FIELD_TASKS_PER_NODE))
            return FIELD_TASKS_PER_NODE;
        return FIELD_CORES;
    case SUBJECT_NODES:
        return FIELD_NODES;
    case SUBJECT_GRES:
        return FIELD_GPUS;
    case SUBJECT_PARTITION:
        return FIELD_QUEUE;
    default:
        return FIELD_NONE;
    }
}

/* Gives the message a button, where the form can be filled in to get the remark's suggestion. */
static void offer(json_t *message, const struct form *form, const struct remark *remark)
{
    json_t *fields = remark->suggestion ? form_refill_json(form, remark->suggestion) : NULL;
    if (json_object_size(fields) > 0) {
        put(message, "action", string_json(wording_action(fields)));
        put(message, "fields", json_incref(fields));
    }
    json_decref(fields);
}

static void add_part(json_t *display, const struct answer *answer, const struct form *form)
{
    const struct part *part = &answer->parts[0];
    if (answer->outcome == OUTCOME_PLANNED)
        add_figures(display, part);
    if (answer->outcome == OUTCOME_PLANNED && !part->plan.exact && !part->plan.nodes_fixed)
        add_message(display, LEVEL_ADVICE,
                    "Slurm may spread the tasks over more nodes, which may change the totals.");
    if (part_shows_own_charge(part))
        add_message(display, LEVEL_ADVICE, string_printf("Charge: %s", charge_phrase(part)));
    for (size_t i = 0; i < part->remarks.count; i++) {
        const struct remark *remark = &part->remarks.items[i];
        json_t *message = add_prose(display, remark->level, "", remark->text, form);
        if (!message)
            continue;
        /* The planner names the feature, which the user has never seen. */
        if (remark->level == LEVEL_ERROR &&
            part->plan.notes.items[0].code == NOTE_TYPE_HAS_NO_GPUS &&
            form_text(form, FIELD_NODE_TYPE))
            put(message, "text",
                string_json("The chosen nodes have no GPUs. Choose another 'Node type', or ask for "
                            "no GPUs."));
        if (remark->level == LEVEL_ERROR)
            put(message, "field", string_json(field_name(field_refused(form, &part->plan))));
        offer(message, form, remark);
    }
}

/* A policy that only warns promises nothing, so this shows no figures. */
static void add_only_warned(json_t *display, const struct answer *answer, const struct form *form)
{
    const struct part *part = &answer->parts[0];
    const struct plan *plan = &part->plan;
    add_message(display, LEVEL_ADVICE, WARN_MODE_TEXT);
    if (answer->enforced == OUTCOME_PLANNED) {
        char *text = string_printf("If it were enforced, the job would get %s and %s on %s.",
                                   count_phrase(plan->total.cpus, "CPU"),
                                   size_phrase(plan->total.memory_mib),
                                   nodes_phrase(plan->nodes, plan->node_name));
        add_message(display, LEVEL_ADVICE, text);
    }
    for (size_t i = 0; i < part->remarks.count; i++) {
        const struct remark *remark = &part->remarks.items[i];
        if (remark->level == LEVEL_ERROR)
            add_prose(display, LEVEL_WARNING,
                      "If it were enforced, it would refuse the job: ", remark->text, form);
        else if (remark->level == LEVEL_WARNING)
            add_prose(display, LEVEL_WARNING, "If it were enforced: ", remark->text, form);
    }
}

static void add_verdict(json_t *display, const struct answer *answer, const struct form *form)
{
    const struct forecast *forecast = &answer->parts[0].forecast;
    const char *verdict = verdict_phrase(forecast->verdict);
    for (size_t i = 0; i < forecast->remarks.count; i++) {
        const struct remark *remark = &forecast->remarks.items[i];
        const char *lead = i == 0 && verdict ? string_printf("%s. ", verdict) : "";
        json_t *message = add_prose(display, remark->level, lead, remark->text, form);
        if (message)
            offer(message, form, remark);
    }
    const char *charge = forecast_charge_text(forecast);
    if (charge && forecast->verdict < VERDICT_NEVER)
        add_message(display, LEVEL_ADVICE, string_printf("Charge: %s", charge));
}

static json_t *display_titled(const struct answer *answer)
{
    if (!answer->cluster)
        return display_create("Check the form");
    const char *lead = "This job cannot run";
    if (answer->outcome == OUTCOME_PLANNED)
        lead = "What your job gets";
    else if (answer->outcome == OUTCOME_UNMANAGED)
        lead = "Slurm decides what your job gets";
    return display_create(string_printf("%s on %s", lead, answer->cluster->title));
}

json_t *display_of_job(const struct answer *answer, const struct form *form)
{
    json_t *display = display_titled(answer);
    if (answer->only_warned)
        add_only_warned(display, answer, form);
    else if (answer->part_count > 0)
        add_part(display, answer, form);
    if (answer->is_live)
        add_verdict(display, answer, form);
    for (size_t i = 0; i < answer->remarks.count; i++)
        add_prose(display, answer->remarks.items[i].level, "", answer->remarks.items[i].text, form);
    if (form->site->built_in)
        add_message(display, LEVEL_WARNING,
                    "The site's policy is not on this host, so this answer is from resplan's "
                    "built-in one and may be wrong. It does not stop Launch.");
    return display;
}

json_t *display_of_faults(const struct form_fault *faults, const struct form *form)
{
    bool invalid = faults->failure.outcome == OUTCOME_INVALID;
    json_t *display = display_create(invalid ? "Check the form" : "Preview unavailable");
    for (const struct form_fault *fault = faults; fault; fault = fault->next) {
        const struct remark *remark = &fault->failure.remark;
        if (strcmp(remark->code, "unknown_field") == 0)
            put(display, "title",
                string_json("For the app's author: its fields are mapped wrongly"));
        const char *name = field_name(fault->field);
        /* The message starts with the field's key, which a page does not show. */
        const char *text = string_printf("%s%s", name ? words[fault->field].title : "",
                                         remark->text + (name ? strlen(name) : 0));
        /* The others quote what was typed, which must not be reworded, and name no second field. */
        bool advises = fault->field == FIELD_NODE_TYPE && strstr(text, "queue");
        json_t *message = advises ? add_prose(display, LEVEL_ERROR, "", text, form)
                                  : add_message(display, LEVEL_ERROR, text);
        put(message, "field", string_json(name));
    }
    return display;
}

void display_add_fields(json_t *display, const struct form *form)
{
    json_t *readings = json_object();
    json_t *titles = json_object();
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (form_reading(form, field))
            put(readings, field_name(field), string_json(form_reading(form, field)));
        if (form->of[field].given)
            put(titles, field_name(field), string_json(words[field].title));
    }
    put(display, "readings", readings);
    put(display, "titles", titles);
}
