/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/check/audit.h"

#include "cli/util/memory.h"

void audit_turn_to(struct audit *audit, const char *noun, const char *subject)
{
    audit->noun = noun;
    audit->subject = subject;
}

void audit_add(struct audit *audit, struct mismatch mismatch)
{
    mismatch.noun = audit->noun;
    mismatch.subject = audit->subject;
    audit->mismatches = array_grow(audit->mismatches, audit->mismatch_count, sizeof(mismatch));
    audit->mismatches[audit->mismatch_count++] = mismatch;
}

void audit_adopt(struct audit *audit, const struct remarks *remarks, bool as_advice)
{
    for (size_t i = 0; i < remarks->count; i++) {
        struct mismatch mismatch = {ADOPTED, .remark = remarks->items[i]};
        if (as_advice)
            mismatch.remark.level = LEVEL_ADVICE;
        audit_add(audit, mismatch);
    }
}
