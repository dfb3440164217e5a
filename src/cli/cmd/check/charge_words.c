/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for mismatches of what Slurm charges, and of the limits of a QOS or an account. */
#include "cli/cmd/check/audit.h"

#include <inttypes.h>

static const char *weights_phrase(const struct live_partition *live)
{
    return live->billing_weights.count > 0
               ? string_printf("TRESBillingWeights=%s", live->billing_text)
               : "no TRESBillingWeights";
}

static void word_weights(struct mismatch_words *words, const struct mismatch *mismatch)
{
    const struct live_partition *live = mismatch->live;
    const struct partition *partition = mismatch->partition;
    switch (mismatch->kind) {
    case BILL_WEIGHTS:
        say(words, LEVEL_ERROR, "billing_weights",
            "Slurm does not charge for memory by the ratio in the partition %s (%s a CPU; it has "
            "%s).",
            live->name, size_phrase(partition->mem_per_cpu_mib), weights_phrase(live));
        say_fix(words, "Set the TRESBillingWeights in the lines for slurm.conf.");
        break;
    case BILL_NO_CPU_WEIGHT:
        say(words, LEVEL_ERROR, "no_cpu_weight",
            "The partition %s has %s. A CPU costs nothing there, so the ratio gives memory no "
            "price.",
            live->name, weights_phrase(live));
        say_fix(words, "Give CPU a weight there and check again, or list the partition under the "
                       "cluster's 'free_partitions' or 'ungoverned'.");
        break;
    case BILL_NO_DEFAULT_MEMORY:
        say(words, LEVEL_WARNING, "default_memory_billed",
            "Slurm has no default memory in the partition %s, so a job that asks for none holds "
            "all of a node's, and is charged for it.",
            live->name);
        say_fix(words,
                "Set DefMemPerCPU to the ratio on each such partition (%" PRId64 " on %s), and "
                "run resplan init --merge. Tell users first: such jobs then get less memory.",
                partition->mem_per_cpu_mib, live->name);
        break;
    case BILL_ENDS_SUM:
        say(words, LEVEL_WARNING, "max_tres_lowers",
            "MAX_TRES holds for the whole cluster. A job in the partition %s (%s) now pays for "
            "the sum of its resources, and would then pay for the dearest alone.",
            live->name, weights_phrase(live));
        say_fix(words, "If that is too little, raise those weights. From Slurm 25.05, "
                       "MAX_TRES_GRES in its place keeps adding the charge for GPUs.");
        break;
    case FREE_BILLED:
        say(words, LEVEL_WARNING, "free_billed",
            "The policy calls the partition %s free, but it has %s, so Slurm charges its jobs "
            "unless their QOS has UsageFactor=0.",
            live->name, weights_phrase(live));
        say_fix(words, "Set TRESBillingWeights=CPU=0 on it, or name only such QOS in its AllowQos, "
                       "or take it out of 'free_partitions'.");
        break;
    default:
        break;
    }
}

static void word_cpu_limit(struct mismatch_words *words, const struct mismatch *limit)
{
    const char *memory = is_set(limit->memory_mib) ? string_printf("the %s that it allows",
                                                                   size_phrase(limit->memory_mib))
                                                   : "it has none on memory, and a node's memory";
    const char *cause = string_printf(
        "has a limit on CPUs (%s=%s), but %s needs %s in the partition %s, at %s each", limit->name,
        limit->value, memory, count_phrase(limit->stated, "CPU"), limit->partition->name,
        size_phrase(limit->partition->mem_per_cpu_mib));
    say(words, LEVEL_WARNING, "cpu_limit",
        "The %s %s %s. A job that is within the limit as typed can be refused or held once raised.",
        limit->noun, limit->subject, cause);
    /* Limits are told as one only where one fix serves them all. */
    words->format = cause;
    say_fix(words,
            "With sacctmgr, set cpu=%" PRId64 " in that limit, or mem=%s if no more memory is "
            "meant. resplan replay shows the past jobs that it would stop.",
            limit->stated, option_size_phrase(limit->actual));
}

void word_charge_mismatch(struct mismatch_words *words, const struct audit *audit,
                          const struct mismatch *mismatch)
{
    const struct cluster *cluster = audit->cluster;
    const struct live_partition *live = mismatch->live;
    const char *value = mismatch->value;
    switch (mismatch->kind) {
    case BILL_PRIORITY_TYPE:
        say(words, LEVEL_ERROR, "priority_type",
            "PriorityType is priority/basic, which counts no charge toward fair share or a "
            "budget, and shows no PriorityFlags.");
        say_fix(words, "Set the PriorityType and PriorityFlags in the lines for slurm.conf, "
                       "keeping any flags that it has now.");
        break;
    case BILL_PRIORITY_FLAGS:
        say(words, LEVEL_ERROR, "priority_flags",
            "PriorityFlags lacks MAX_TRES, so a job would pay for its CPUs plus its memory, not "
            "for the dearer of the two.");
        say_fix(words, "Add MAX_TRES to it, as in the lines for slurm.conf.%s",
                list_has(audit->snapshot->config.priority_flags, "NO_NORMAL_ALL")
                    ? " Older releases show any NO_NORMAL flag as NO_NORMAL_ALL, so keep those "
                      "that you wrote."
                    : "");
        break;
    case BILL_NOT_RECORDED:
        say(words, LEVEL_WARNING, "charge_unused",
            "Slurm has no accounting database, so a job's charge is kept nowhere.");
        say_fix(words, "Run slurmdbd, and set AccountingStorageType=accounting_storage/slurmdbd.");
        break;
    case BILL_NOT_USED:
        say(words, LEVEL_ADVICE, "charge_unused",
            "Charges are recorded, but hold no job back: fair share has no weight, and no limit "
            "on billing is enforced.");
        say_fix(words, "Unless you bill from sacct, set PriorityWeightFairshare, or give accounts "
                       "GrpTRESMins=billing=MINUTES under AccountingStorageEnforce=limits.");
        break;
    case BILL_CPU_BUDGET:
        say(words, LEVEL_WARNING, "cpu_budget",
            "The budget of the %s %s (GrpTRESMins=%s) counts CPUs, so the charge for memory does "
            "not draw on it.",
            mismatch->noun, mismatch->subject, value);
        say_fix(words, "With sacctmgr, add billing=MINUTES to it: its CPU-minutes times a CPU's "
                       "weight.");
        break;
    case LIMIT_ON_CPUS:
        word_cpu_limit(words, mismatch);
        break;
    case FILL_BILLED:
        say(words, LEVEL_WARNING, "fill_billed",
            "The partition %s bills memory (TRESBillingWeights=%s), so under 'spare_memory: "
            "fill' jobs pay for memory that they did not ask for.",
            live->name, live->billing_text);
        say_fix(words, "Write 'spare_memory: keep' in the choices of the cluster on line %d.",
                cluster->line);
        break;
    case FILL_LIMITED:
        say(words, LEVEL_WARNING, "fill_limited",
            "Memory is limited in the %s %s (%s=%s), so 'spare_memory: fill' can get "
            "a job refused or held for memory that it did not ask for.",
            mismatch->noun, mismatch->subject, mismatch->name, value);
        say_fix(words, "Write 'spare_memory: keep' in the choices of the cluster on line %d.",
                cluster->line);
        break;
    default:
        word_weights(words, mismatch);
    }
}
