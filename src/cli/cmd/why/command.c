/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/command.h"

static bool run(struct call *call)
{
    return call_misused(call, "This command is not built yet.");
}

const struct command why_command = {
    .name = "why",
    .summary = "explain what a job was granted, or why it waits",
    .help = "Usage: resplan why\n",
    .run = run,
};
