/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/srun.h"
#include "core/text.h"
#include "suite.h"

#include <string.h>

/* What is found is each step's line, and then its options in short. */
static const struct script_case {
    const char *script;
    const char *found;
} scripts[] = {
    {NULL, ""},
    {"srun", "1;"},
    {"#!/bin/sh\n\nsrun a\n  srun b\n", "3;4;"},
    {"srun -n4 -N 2 -c3 a", "1 n4 N2 c3;"},
    {"srun --ntasks=4 --nodes 2 --cpus-per-task='3' a", "1 n4 N2 c3;"},
    {"srun --ntasks-per-node=2 --mem=1G a", "1 each2 mem1024;"},
    {"srun --mem-per-cpu 50GB a", "1 per-cpu51200;"},
    {"srun --mem=0 a", "1 mem0;"},
    {"srun -n1 -n2 a", "1 n2;"},
    {"srun --exact a; srun --exclusive a; srun -O a", "1 exact;1 exact;1 over;"},
    {"srun -c $SLURM_CPUS_PER_TASK -n\"${SLURM_NTASKS}\" -N $SLURM_NNODES a", "1 nT NN cC;"},
    {"srun -c ${SLURM_CPUS_PER_TASK:-1} a", "1 cC;"},
    /* Other options, and those of the program */
    {"srun -J name -l --mpi=pmix -n2 a", "1 n2;"},
    {"srun -o -n7 a", "1;"},
    {"srun --time 10 -n2 a", "1 n2;"},
    {"srun --job-name x --label -c2 a", "1 c2;"},
    {"srun --label a -c2", "1;"},
    {"srun -W 10 -n2 a", "1 n2;"},
    {"srun --x11 -n2 a", "1 n2;"},
    {"srun -ln2 a", "1 n2;"},
    {"srun a -n4", "1;"},
    {"srun $PROGRAM -n4", "1;"},
    /* Where a command starts and ends */
    {"srun \\\n  -n2 \\\n  a\nsrun b", "1 n2;4;"},
    {"/usr/bin/srun -n2 a", "1 n2;"},
    {"A=1 time srun -n2 a", "1 n2;"},
    {"for i in 1 2; do srun -n1 a & done", "1 n1 &;"},
    {"a && srun b && c", "1;"},
    {"srun a 2>&1 &>log", "1;"},
    {"srun a >log 2>&1 &", "1 &;"},
    {"x=$(srun -n2 a)", "1 n2;"},
    {"cat <<E\nit's\nE\nsrun a", "4;"},
    /* Not steps */
    {"# srun a\nb # c; srun d", ""},
    {"echo srun a; echo 'b; srun c'", ""},
    {"mysrun a; srunner b", ""},
    {"cat >inner <<-'E' # x\n\tsrun a\n\tE\nsrun b <<<E\nsrun c", "4;5;"},
    {"x=$((1 << y))\nsrun a", "2;"},
    {"command -v srun; which mpirun; time ls srun", ""},
    /* Wrappers */
    {"timeout -s KILL 10m srun -n2 a", "1 n2;"},
    {"/usr/bin/time -f %e -o log srun -n2 a", "1 n2;"},
    {"exec env -u A B=1 nohup $MPI/bin/mpirun -np 2 a", "1 n2 mpi;"},
    /* mpirun */
    {"mpirun ./a -n 4", "1 mpi;"},
    {"mpiexec --bind-to core --mca btl self -n $SLURM_NTASKS a", "1 nT mpi;"},
    {"mpirun --oversubscribe a -np 2; mpirun -ppn 2 a", "1 mpi over;1 each2 mpi;"},
    {"mpirun --map-by ppr:2:socket a; mpirun -np 1 a : -np 2 b", "1 mpi ?;1 n1 mpi ?;"},
    /* The script's own variables */
    {"n=4; export c=$SLURM_CPUS_PER_TASK\nsrun -n $n -c ${c} a", "2 n4 cC;"},
    {"n=4; n=5; srun -n $n a", "1 ?;"},
    {"export SRUN_CPUS_PER_TASK=2\nsrun a\nsrun -c3 a", "2 c2;3 c3;"},
    {"SRUN_CPUS_PER_TASK=2 srun a; srun b", "1 c2;1;"},
    {"export SRUN_CPUS_PER_TASK=$THREADS; srun a", "1 ?;"},
    /* The node's CPUs */
    {"srun -n $SLURM_CPUS_ON_NODE a", "1 ? n-node;"},
    {"srun -c ${SLURM_JOB_CPUS_PER_NODE} a", "1 ? c-node;"},
    {"n=$(( SLURM_NNODES * $SLURM_CPUS_ON_NODE ))\nmpirun -np $n a", "2 mpi ? n-node;"},
    {"srun -n $((SLURM_CPUS_ON_NODE / SLURM_CPUS_PER_TASK)) a", "1 ?;"},
    /* Figures that cannot be known */
    {"srun -n $TASKS a\nsrun b", "1 ?;2;"},
    {"srun -n $SLURM_NTASKS_PER_NODE a", "1 ?;"},
    {"srun -n $((SLURM_NTASKS / 2)) a", "1 ?;"},
    {"srun --mem=$MEMORY a", "1 ?;"},
    {"srun $SRUN_ARGS a", "1 ?;"},
    {"srun -N1-2 a", "1 ?;"},
    {"srun -n0 a; srun -n-3 a; srun -n99999999999999999999 a; srun -n", "1 ?;1 ?;1 ?;1 ?;"},
};

static void add_count(struct text *text, const char *name, int64_t count)
{
    if (count == UNSET)
        return;
    text_printf(text, " %s", name);
    if (count >= 0)
        text_add_number(text, count);
    else
        text_add(text, count == SRUN_JOB_CPUS ? "C" : count == SRUN_JOB_TASKS ? "T" : "N");
}

START_TEST(steps_are_found_as_people_write_them)
{
    char found[256];
    struct text text = text_on(found, sizeof(found));
    struct srun_reader reader = {.at = scripts[_i].script, .line = 1};
    for (struct srun_line line; srun_next(&reader, &line);) {
        text_add_number(&text, line.number);
        add_count(&text, "n", line.ntasks);
        add_count(&text, "N", line.nodes);
        add_count(&text, "c", line.cpus_per_task);
        add_count(&text, "each", line.ntasks_per_node);
        add_count(&text, "mem", line.mem_mib);
        add_count(&text, "per-cpu", line.mem_per_cpu_mib);
        text_printf(&text, "%s%s%s%s", line.is_mpirun ? " mpi" : "", line.has_unknowns ? " ?" : "",
                    line.tasks_from_node_cpus ? " n-node" : "",
                    line.cpus_from_node_cpus ? " c-node" : "");
        text_printf(&text, "%s%s%s;", line.exact ? " exact" : "", line.overcommit ? " over" : "",
                    line.background ? " &" : "");
    }
    ck_assert_msg(strcmp(found, scripts[_i].found) == 0, "%s: %s", scripts[_i].script, found);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, steps_are_found_as_people_write_them, scripts);
}
