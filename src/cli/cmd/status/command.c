/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/command.h"

static bool run(struct call *call)
{
    return call_misused(call, "This command is not built yet.");
}

const struct command status_command = {
    .name = "status",
    .summary = "show what the controller's plugin is doing",
    .help = "Usage: resplan status\n",
    .run = run,
};
