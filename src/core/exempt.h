/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs that a policy leaves alone for whose they are, or what they run under. */
#ifndef RESPLAN_CORE_EXEMPT_H
#define RESPLAN_CORE_EXEMPT_H

#include "core/note.h"
#include "core/policy.h"
#include "core/request.h"

/* Whether the request is exempt; if so *why is the note, which borrows from the request. A list of
 * QOS or reservations is exempt only if all its members are, since Slurm may pick any. */
bool exemption_applies(const struct exemptions *exempt, const struct request *request,
                       struct note *why);

#endif
