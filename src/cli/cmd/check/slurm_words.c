/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for mismatches of moves between partitions, Slurm's settings and the plugin. */
#include "cli/cmd/check/audit.h"
#include "cli/slurm/release.h"

#include <inttypes.h>
#include <string.h>

/* "AllowQos=ALL". */
static char *admission_setting(const struct admission *admission, const char *noun)
{
    if (!admission->allowed && admission->denied)
        return string_printf("Deny%s=%s", noun, admission->denied);
    return string_printf("Allow%s=%s", noun, admission->allowed ? admission->allowed : "ALL");
}

/* The fix for a redirect that leaves Slurm as it is. */
static const char *otherwise(const struct mismatch *mismatch)
{
    const struct partition *from = mismatch->partition;
    if (partition_lists_types(from))
        return string_printf("take it out of the overflow of %s", from->name);
    return string_printf("give %s a twin of its own%s", from->name,
                         mismatch->grave ? ", or write 'role: by_request' in the target's type"
                                         : "");
}

static const char *move_phrase(const struct mismatch *move)
{
    return move->partition
               ? string_printf("Jobs are moved from %s to %s", move->live->name, move->to->name)
               : string_printf("While %s is drained or inactive, its jobs go to its Alternate, %s",
                               move->live->name, move->to->name);
}

static const char *place_phrase(const struct live_partition *live)
{
    return live ? string_printf("on the partition %s", live->name) : "in slurm.conf";
}

static const char *breach_phrase(const struct mismatch *move)
{
    if (move->kind == MOVE_ANY_MEMORY)
        return "with any memory for a CPU, since no ratio is enforced where they were submitted";
    if (move->kind == MOVE_WHOLE_NODES)
        return "sized for whole nodes, which they no longer get";
    return string_printf("with up to %s a CPU, where the ratio is %s", size_phrase(move->actual),
                         size_phrase(move->stated));
}

static void fix_by_writing(struct mismatch_words *words, const struct partition *partition,
                           const char *keys)
{
    say_fix(words, "Under the cluster's 'partitions', write '%s: {%s}'%s.", partition->name, keys,
            partition_lists_types(partition) ? OR_MERGE : "");
}

static void word_flag(struct mismatch_words *words, const struct mismatch *mismatch,
                      const char *code, const char *key, const char *slurm_key)
{
    const struct partition *partition = mismatch->partition;
    bool live = mismatch->actual;
    say(words, LEVEL_ERROR, code,
        "The partition %s %s %s, unlike the policy, so jobs get other CPUs than planned.",
        partition->name, live ? "has" : "lacks", slurm_key);
    fix_by_writing(words, partition, string_printf("%s: %s", key, live ? "true" : "false"));
}

static void word_admission(struct mismatch_words *words, const struct mismatch *mismatch)
{
    const char *from = mismatch->live->name;
    const char *to = mismatch->to->name;
    const char *source = admission_setting(&mismatch->admitted_from, mismatch->key);
    const char *target = admission_setting(&mismatch->admitted_to, mismatch->key);
    if (mismatch->kind == MOVE_SHUTS_OUT)
        say(words, mismatch->grave ? LEVEL_ERROR : LEVEL_WARNING, "redirect_access",
            "Jobs are moved from %s (%s) to %s (%s), which shuts some of them out.", from, source,
            to, target);
    else
        say(words, LEVEL_WARNING, "redirect_access",
            "Jobs are moved from %s (%s) to %s (%s), which lets in jobs that the first "
            "would refuse.",
            from, source, to, target);
    say_fix(words, "Set %s on the partition %s, or %s.", source, to, otherwise(mismatch));
}

static void word_move(struct mismatch_words *words, const struct mismatch *mismatch)
{
    const struct live_partition *from = mismatch->live;
    const struct live_partition *to = mismatch->to;
    switch (mismatch->kind) {
    case MOVE_SHUTS_OUT:
    case MOVE_LETS_IN:
        word_admission(words, mismatch);
        break;
    case MOVE_MAX_TIME:
        say(words, LEVEL_WARNING, "redirect_time",
            "Jobs are moved from %s (MaxTime=%s) to %s (MaxTime=%s), where a longer one is "
            "refused or waits for ever.",
            from->name, from->max_time, to->name, to->max_time);
        say_fix(words, "Set MaxTime=%s on the partition %s, or %s.", from->max_time, to->name,
                otherwise(mismatch));
        break;
    case MOVE_ANY_MEMORY:
    case MOVE_WHOLE_NODES:
    case MOVE_RATIO:
        say(words, LEVEL_ERROR, "alternate_ratio",
            "%s. Slurm does that after the plugin, so they arrive %s.", move_phrase(mismatch),
            breach_phrase(mismatch));
        say_fix(words,
                "Remove Alternate from the partition %s in slurm.conf, or name one that allows as "
                "much memory for a CPU.",
                from->name);
        break;
    case MOVE_CLOSED:
        say(words, LEVEL_WARNING, "redirect_closed", "%s, which has State=%s, so %s.",
            move_phrase(mismatch), to->state,
            !partition_takes_no_jobs(to) ? "they wait"
            : to->alternate              ? "Slurm tries its Alternate"
                                         : "Slurm refuses them");
        say_fix(words,
                "Run `scontrol update PartitionName=%s State=UP`, or send no jobs there while it "
                "is closed.",
                to->name);
        break;
    case MOVE_NO_ASSOCIATION:
        say(words, LEVEL_WARNING, "redirect_association",
            "%s, where Slurm refuses those of users who have no association there: %s%s.",
            move_phrase(mismatch),
            string_printf("%s in the account %s", mismatch->name, mismatch->value),
            mismatch->actual > 1
                ? string_printf(", and %s", count_phrase(mismatch->actual - 1, "other"))
                : "");
        say_fix(words, "For each, run: sacctmgr add user NAME Account=ACCOUNT Partition=%s",
                to->name);
        break;
    default:
        break;
    }
}

static void word_setting(struct mismatch_words *words, const struct mismatch *mismatch)
{
    const struct partition *partition = mismatch->partition;
    const struct live_partition *live = mismatch->live;
    const struct stated_setting *setting = mismatch->setting;
    const char *value = mismatch->value;
    int64_t stated = mismatch->stated;
    int64_t actual = mismatch->actual;
    switch (mismatch->kind) {
    case SETTING_SOCKETS:
        say(words, LEVEL_ERROR, "whole_sockets",
            "SelectTypeParameters is %s %s, so jobs get whole sockets, not the CPUs "
            "planned.",
            value, place_phrase(live));
        say_fix(words, "Set SelectTypeParameters=%s there.",
                strcasestr(value, "CR_CPU") ? "CR_CPU_Memory" : "CR_Core_Memory");
        break;
    case SETTING_NO_MEMORY:
        say(words, live ? LEVEL_ERROR : LEVEL_WARNING, "memory_not_consumable",
            "SelectTypeParameters is %s %s, so Slurm does not count the memory that jobs "
            "hold, and keeps none free for them.",
            value ? value : "unset", place_phrase(live));
        say_fix(words, "Set SelectTypeParameters=%s there.",
                value && strcasestr(value, "CR_CPU") ? "CR_CPU_Memory" : "CR_Core_Memory");
        break;
    case SETTING_MAX_MEM_PER_CPU:
        if (!mismatch->grave) {
            say(words, LEVEL_WARNING, "max_mem_per_cpu",
                "MaxMemPerCPU=%" PRId64 " is set %s, so under 'mode: bill' Slurm itself still "
                "raises or refuses jobs that ask for more.",
                actual, place_phrase(live));
            say_fix(words, "Remove MaxMemPerCPU when the weights start to charge for memory.");
            break;
        }
        say(words, LEVEL_ERROR, "max_mem_per_cpu",
            "MaxMemPerCPU=%" PRId64 " is set %s. Slurm applies it after the plugin, and "
            "changes or refuses planned jobs even at the same ratio.",
            actual, place_phrase(live));
        say_fix(words, "Remove MaxMemPerCPU when the plugin starts to enforce the ratio.");
        break;
    case SETTING_DIFFERS:
        say(words, mismatch->grave ? LEVEL_ERROR : LEVEL_WARNING, setting->code,
            "%s is %s in the partition %s, but the policy has %s, so jobs can get other than "
            "was planned, or than they get today.",
            setting->slurm_key, actual ? setting->phrase(actual) : "unset", partition->name,
            stated ? setting->phrase(stated) : "none");
        if (actual)
            fix_by_writing(words, partition,
                           string_printf("%s: {%s: %s}", setting->group, setting->key,
                                         setting->phrase(actual)));
        else
            say_fix(words, "Remove '%s' from the %s of %s (line %d) or of the cluster, or set %s.",
                    setting->key, setting->group, partition->name, partition->line,
                    setting->slurm_key);
        break;
    case SETTING_WHOLE_NODES:
        word_flag(words, mismatch, "exclusive_partition", "whole_nodes", "OverSubscribe=EXCLUSIVE");
        break;
    case SETTING_ONE_TASK_PER_CORE:
        word_flag(words, mismatch, "one_task_per_core", "one_task_per_core",
                  "CR_ONE_TASK_PER_CORE");
        break;
    case SETTING_MAX_CPUS_PER_SOCKET:
        say(words, LEVEL_WARNING, "max_cpus_per_socket",
            "MaxCPUsPerSocket=%" PRId64 " is set %s. resplan does not know sockets, and "
            "can raise a job to more CPUs than that allows.",
            live->max_cpus_per_socket, place_phrase(live));
        say_fix(words, "Set MaxCPUsPerNode to that times the sockets, and state it in the policy.");
        break;
    case SETTING_OVERSUBSCRIBED:
        say(words, LEVEL_WARNING, "oversubscribed",
            "OverSubscribe=%s is set %s. Jobs share CPUs there but not memory, so at the "
            "ratio a node's memory is used up before any CPU is shared.",
            live->oversubscribe, place_phrase(live));
        say_fix(words, "Divide the partition's mem_per_cpu by the jobs that are to share a CPU, or "
                       "take it out of the policy.");
        break;
    case SETTING_LINEAR:
        say(words, LEVEL_ERROR, "select_type", "SelectType is %s, so every job gets whole nodes.",
            value);
        say_fix(words, "Set SelectType=select/cons_tres and SelectTypeParameters=CR_Core_Memory "
                       "in slurm.conf.");
        break;
    default:
        break;
    }
}

static void word_plugin(struct mismatch_words *words, const struct audit *audit,
                        const struct mismatch *mismatch)
{
    const struct cluster *cluster = audit->cluster;
    const struct live_config *config = &audit->snapshot->config;
    const char *name = mismatch->name;
    const char *value = mismatch->value;
    switch (mismatch->kind) {
    case PLUGIN_NOT_LISTED:
        say(words, LEVEL_ERROR, "plugin_not_listed",
            "JobSubmitPlugins does not list resplan yet, so jobs reach Slurm as typed.");
        say_fix(words, "Set JobSubmitPlugins=%sresplan in slurm.conf, and restart slurmctld.%s",
                value,
                cluster_has_mode(cluster, MODE_ENFORCE)
                    ? " Enforcing starts then; to try the policy first, write 'mode: warn' in it."
                    : "");
        break;
    case PLUGIN_ORDER:
        say(words, LEVEL_WARNING, "plugin_order",
            "The job_submit plugin %s runs after resplan. A job whose partition, CPUs "
            "or memory it sets escapes the ratio.",
            name);
        say_fix(words, "Set JobSubmitPlugins=%sresplan in slurm.conf, and restart slurmctld.",
                value);
        break;
    case PLUGIN_AFTER_ANOTHER:
        say(words, LEVEL_ADVICE, "other_plugin",
            "The job_submit plugin %s runs first, as it should. Previews and probes do "
            "not see what it changes.",
            name);
        say_fix(words, "If it sets partitions, CPUs or memory, try its cases with 'mode: warn'.");
        break;
    case PLUGIN_CLI_FILTER:
        say(words, LEVEL_WARNING, "cli_filter",
            "The cli_filter %s can change a job's options inside sbatch. A preview does not "
            "see the change, and can differ from what the job gets.",
            name);
        say_fix(words, "If it sets CPUs, threads, memory or partitions, tell users to give resplan "
                       "the same options.");
        break;
    case PLUGIN_RELEASE:
    case PLUGIN_UNREADABLE:
        if (mismatch->kind == PLUGIN_RELEASE)
            say(words, LEVEL_ERROR, "plugin_release",
                "%s was built for Slurm %s, but the controller is %s and will not load it.", name,
                value, config->version);
        else
            say(words, LEVEL_ERROR, "plugin_unreadable",
                "%s cannot be read as a Slurm plugin for this machine.", name);
        say_fix(words,
                "Build it against the headers of Slurm %s and install it, before slurmctld "
                "next starts.",
                config->version);
        break;
    case RELEASE_UPDATES:
        say(words, LEVEL_ADVICE, "update_access", "%s", release_describe_updates(config->release));
        say_fix(words, "Install a resplan that knows this release, or accept that by writing "
                       "'updates: refuse_all' in the policy's choices.");
        break;
    case RELEASE_FAULTY:
        say(words, LEVEL_WARNING, "faulty_release",
            "Slurm %s refuses jobs such as -N2 -n4 -c2 whose memory is by the CPU, and a "
            "raise can turn a job into one.",
            config->version);
        say_fix(words, "Upgrade to 24.11.4 or later before enforcing.");
        break;
    case POLICY_NOT_COMPARED:
        say(words, LEVEL_ADVICE, "policy_not_compared",
            "This host's policy was not compared with the one in force. %s", value);
        say_fix(words, "See what resplan status says.");
        break;
    case PLUGIN_NOT_CHECKED:
        say(words, LEVEL_ADVICE, "plugin_not_checked",
            "The plugin's release was not checked: its file is on the controller.");
        say_fix(words, "Run resplan check --live there.");
        break;
    case PLUGIN_NOT_FOUND:
        say(words, LEVEL_WARNING, "plugin_not_found",
            "This host has no " PLUGIN_FILE " in PluginDir (%s). Once it is listed, "
            "slurmctld does not start without it.",
            config->plugin_dirs);
        say_fix(words, "On the controller, install it. On another host, run this check on the "
                       "controller.");
        break;
    case DATABASE_SILENT:
        say(words, LEVEL_ADVICE, "accounts_not_checked",
            "sacctmgr gave no answer, so %s were not checked.", mismatch->subject);
        say_fix(words, "Run this again where `sacctmgr show %s` works.", name);
        break;
    case CLUSTER_NAME:
        say(words, LEVEL_ERROR, "cluster_name",
            "ClusterName is %s, and the policy has no cluster of that name, so the plugin "
            "cannot use it.",
            config->cluster_name);
        if (cluster)
            say_fix(words, "On line %d, rename %s to %s.", cluster->line, cluster->name,
                    config->cluster_name);
        else
            say_fix(words, "Run resplan init, which writes a policy for %s.", config->cluster_name);
        break;
    case ADOPTED:
        say(words, mismatch->remark.level, mismatch->remark.code, "%s", mismatch->remark.text);
        say_fix(words, "%s", mismatch->remark.remedy);
        break;
    default:
        break;
    }
}

void word_slurm_mismatch(struct mismatch_words *words, const struct audit *audit,
                         const struct mismatch *mismatch)
{

    word_move(words, mismatch);
    word_setting(words, mismatch);
    word_plugin(words, audit, mismatch);
}
