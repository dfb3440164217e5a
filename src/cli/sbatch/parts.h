/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of this folder offer each other. Each calls only those that stand above it
 * here, and component.c comes after lists.c. */
#ifndef RESPLAN_CLI_SBATCH_PARTS_H
#define RESPLAN_CLI_SBATCH_PARTS_H

#include "cli/sbatch/reading.h"

/* guess.c */

/* Names the first look-alike character in the string, as "an en dash". NULL if there is none. */
const char *typography_find(const char *string);

/* A copy with plain characters in their place, and spaces for tabs. */
char *typography_plain(const char *string);

/* The nearest of the names, or NULL. *sure is set if the word is at most one slip of the hand from
 * it and from no other. A word need not end in NUL. */
const char *guess_name(const char *word, size_t length, const char *const *names, size_t count,
                       bool *sure);

/* The same among the client's options, and what other schedulers call them. */
const struct sbatch_option *guess_option(const struct client *client, const char *name,
                                         size_t length, bool *sure);

bool value_is_valid(const struct sbatch_option *option, const char *text);

/* The text if it is valid, else the valid value that it most likely stands for, else NULL.
 * *sure says whether the text can mean nothing else. */
const char *value_mend(const struct sbatch_option *option, const char *text, bool *sure);

/* settings.c */

/* Fills *value, or reports an error and returns false. It may warn of a value that it accepts. */
bool value_check(struct reading *reading, const struct sbatch_option *option, const char *text,
                 struct span span, struct option_value *value);

/* An option with its value, as it is written at the span: "--mem=4G", "SBATCH_MEM_PER_NODE=4G".
 * NULL for #PBS and #BSUB lines, and for a NULL value. */
const char *option_spell(const struct sbatch_option *option, const char *value, struct span span);

/* Reports the pairs that sbatch refuses, and drops the settings that it lets another displace. */
void conflicts_resolve(struct reading *reading, struct settings *settings);

/* Reports two settings that may not stand together, at the later one. */
void conflict_report(struct reading *reading, const struct setting *a, const struct setting *b);

/* script.c */

#define SCRIPT_MAX_MIB 16 /* four times Slurm's default limit */

/* Its bytes hold no NUL and are followed by one. */
struct script {
    const char *name;
    const char *bytes;
    size_t length;
};

/* Start from all zeros. */
struct words {
    struct word *at;
    size_t count;
};

/* Steps *line, which starts with no text, to the next line. False at the end. */
bool script_next_line(const struct script *script, struct line *line);

/* A line or a part of one, safe to print and with spaces for tabs. */
const char *line_shown(const char *bytes, size_t length);

bool line_starts_with(const struct line *line, const char *prefix);

/* The offset of the first byte at or after `from` that is not white space. */
size_t line_skip_space(const struct line *line, size_t from);

/* Whether the word at this offset separates the components of a heterogeneous job. */
bool line_has_separator(const struct line *line, size_t offset);

void words_add(struct words *words, struct word word);

/* Adds the words of the line that stand after `from`, and reports faults of quoting. */
void words_split(struct reading *reading, struct words *words, struct line line, size_t from);

/* What command_line_read() found. */
struct command_line {
    struct own_options own;
    struct span span;
    struct components components; /* at least one */
    const char *script_path;      /* or NULL */
    const char *wrap;             /* or NULL */
    enum launch launch;
    bool has_options; /* of sbatch's */
};

/* These report what sbatch would refuse, and return whether there is text to read directives from.
 * The first takes the script from --wrap, the named file or standard input. A file that the reading
 * has loaded is not read again. */
bool script_load(struct reading *reading, const struct command_line *command,
                 struct script *script);
bool script_load_file(struct reading *reading, const char *path, struct script *script);
bool script_accept(struct reading *reading, const char *name, const char *bytes, size_t length,
                   struct script *script);

/* The text of a file that an option names. NULL, with errno set, if it cannot be read or is past
 * the limit of a script. Only the command line may name a pipe or a device. */
char *script_read_named_file(const char *path, struct span span);

/* arguments.c */

struct arguments {
    struct reading *reading;
    const struct words *words;
    size_t next;
    struct settings *settings;
};

/* Whether a word is an option, or one but for its typographic dashes. */
bool is_option_like(const char *word);

/* Reads the next word, which is option-like, and its value. */
void arguments_read_option(struct arguments *arguments);

/* Reads all the words of a component's #SBATCH lines. */
void arguments_read_directives(struct reading *reading, const struct words *words,
                               struct settings *settings);

/* command_line.c */

void command_line_read(struct reading *reading, int argc, char **argv,
                       struct command_line *command);

/* Adds the site's options that the policy lists; and, where there is a slurm.conf and the preview
 * is live, those that the client's --help shows. Returns whether there are any. */
bool site_options_add(struct client *client, const struct own_options *own);

/* directives.c */

/* Adds at least one component. */
void directives_read(struct reading *reading, const struct script *script,
                     struct components *components);

/* foreign.c */

/* Fills *settings. Some of the lines add to what the #SBATCH lines, `below`, have set. */
void foreign_read(struct reading *reading, const struct script *script,
                  const struct settings *below, struct settings *settings);

/* lists.c */

/* The nodes of -w, -F or SLURM_HOSTFILE as a well-formed list, or NULL. Reports what is wrong with
 * it, and with --exclude's. */
const char *node_list_read(struct reading *reading, const struct settings *settings);

/* How many different indices --array names. UNSET for a NULL setting, and for a list that Slurm
 * would refuse. That is only a warning, since sbatch itself sends any list on. */
int64_t array_size(struct reading *reading, const struct setting *array);

/* The highest index that it writes, even one that a step passes over. UNSET in the same cases. */
int64_t array_highest_index(const struct setting *array);

/* Fills the request's lists of resources, and its CPUs a task where --tres-per-task gives them. */
void resources_read(struct reading *reading, const struct settings *settings,
                    struct request *request);

/* paths.c */

/* Warns of a path that starts with ~, and of a batch job's output that Slurm cannot open. */
void paths_check(struct reading *reading, const struct settings *settings,
                 const struct request *request);

/* checks.c */

/* Reports counts that do not fit together, what only some releases refuse, and sizes that are
 * probably not meant. */
void request_check(struct reading *reading, const struct settings *settings,
                   const struct request *request);

/* sources.c */

/* A member for each layer. Start from all zeros, and read the command line first. */
struct sources {
    struct components directives;
    struct settings foreign;
    struct settings variables;
    struct command_line command;
};

struct component {
    struct settings settings;
    struct request request;
};

void variables_read(struct reading *reading, struct settings *settings);

void sources_read_script(struct reading *reading, struct sources *sources,
                         const struct script *script);

/* At least one, with their faults reported. */
struct component *sources_components(struct reading *reading, const struct sources *sources,
                                     size_t *count);

#endif
