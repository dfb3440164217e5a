/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/environment_edit.h"

struct draft {
    struct environment_edit *edit;
    struct text *store;
    struct text record;
};

static unsigned bit_if_set(int64_t option, enum variable variable)
{
    return is_set(option) ? variable_bit(variable) : 0;
}

static void add(struct draft *draft, const char *entry)
{
    text_keep(draft->store, entry);
    draft->edit->added_count++;
}

static void set(struct draft *draft, enum variable variable, int64_t number)
{
    char buffer[VARIABLE_ENTRY_MAX];
    struct text entry = text_on(buffer, sizeof(buffer));
    text_add(&entry, variable_names[variable]);
    text_add(&entry, variable_endings[draft->edit->scope]);
    text_add_number(&entry, number);
    add(draft, buffer);
    draft->edit->changed |= variable_bit(variable);
    if (draft->record.length == 0) {
        text_add(&draft->record, variable_names[RECORD]);
        text_add(&draft->record, variable_endings[PLAIN]);
    }
    text_add(&draft->record, buffer);
    text_add(&draft->record, ",");
}

static void tell_steps(struct draft *draft, const struct request *asked,
                       const struct request *planned)
{
    struct environment_edit *edit = draft->edit;
    bool by_task = planned->cpus_per_task != asked->cpus_per_task;
    /* srun refuses to see CPUs both by the task and by the GPU. */
    if (is_set(asked->cpus_per_gpu) && !is_set(planned->cpus_per_gpu)) {
        edit->changed |= variable_bit(CPUS_PER_GPU);
        by_task = true;
    } else if (planned->cpus_per_gpu != asked->cpus_per_gpu) {
        set(draft, CPUS_PER_GPU, planned->cpus_per_gpu);
    }
    if (by_task) {
        set(draft, CPUS_PER_TASK, planned->cpus_per_task);
        set(draft, SRUN_CPUS_PER_TASK, planned->cpus_per_task);
    }
    if (by_task || planned->overcommit) {
        edit->changed |= variable_bit(TRES_PER_TASK);
        edit->tres_cpus = planned->overcommit ? UNSET : planned->cpus_per_task;
    }
    if (planned->ntasks != asked->ntasks) {
        set(draft, NTASKS, planned->ntasks);
        set(draft, NPROCS, planned->ntasks);
    }
    if (planned->ntasks_per_node != asked->ntasks_per_node && !is_set(planned->ntasks))
        set(draft, NTASKS_PER_NODE, planned->ntasks_per_node);
    if (draft->record.length > 0)
        add(draft, draft->record.buffer);
}

void environment_edit_prepare(struct environment_edit *edit, const struct request *asked,
                              const struct request *planned, struct text *store)
{
    *edit = (struct environment_edit){
        .scope = asked->origin == ORIGIN_BATCH ? PLAIN : SUFFIXED,
        .own = bit_if_set(planned->mem_per_gpu_mib, MEM_PER_GPU) |
               bit_if_set(asked->cpus_per_task, CPUS_PER_TASK) |
               bit_if_set(asked->cpus_per_gpu, CPUS_PER_GPU) | bit_if_set(asked->ntasks, NTASKS) |
               bit_if_set(asked->ntasks, NPROCS) |
               bit_if_set(asked->ntasks_per_node, NTASKS_PER_NODE),
        .added = text_end(store),
    };
    char record[ENVIRONMENT_EDIT_MAX / 2];
    struct draft draft = {edit, store, text_on(record, sizeof(record))};
    if (request_reaches_steps(asked))
        tell_steps(&draft, asked, planned);
    /* An outer job leaves the record, or variables about memory, which all have one mark. */
    unsigned watched = edit->changed | variable_bit(RECORD) | variable_bit(MEM_PER_GPU);
    for (enum variable v = 0; v < VARIABLE_COUNT; v++)
        edit->marks |= watched & variable_bit(v) ? variable_mark(variable_names[v]) : 0;
    if (asked->origin != ORIGIN_BATCH)
        add(&draft, ENVIRONMENT_COMPONENT "=1");
    if (asked->origin == ORIGIN_FIRST_COMPONENT && is_set(planned->mem_mib))
        edit->first_memory = "SLURM_MEM_PER_NODE";
    else if (asked->origin == ORIGIN_FIRST_COMPONENT && is_set(planned->mem_per_cpu_mib))
        edit->first_memory = "SLURM_MEM_PER_CPU";
}
