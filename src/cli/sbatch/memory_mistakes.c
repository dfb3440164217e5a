/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/memory_mistakes.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Small jobs do ask for 100 or 500 MiB; hardly any program runs in less. */
#define PLAUSIBLE_MIB 100

static void check_memory(struct reading *reading, const struct setting *setting)
{
    if (!setting || setting->faulty)
        return;
    int64_t mib = setting->value.part[0];
    bool has_unit = isalpha((unsigned char)setting->text[strlen(setting->text) - 1]);
    const char *name = setting->option->name;
    if (!has_unit && mib > 0 && mib < PLAUSIBLE_MIB) {
        const char *meant = reading_format(reading, "%" PRId64 "G", mib);
        report(reading, setting->span, LEVEL_WARNING, "memory_without_unit",
               setting_spell(reading, setting->option, meant, setting->span),
               "Without a unit, --%s=%" PRId64 " is %" PRId64 " MiB. Write %s for gigabytes, or "
               "%" PRId64 "M if so little is meant.",
               name, mib, mib, meant, mib);
    } else if (has_unit && mib == 0) {
        report(reading, setting->span, LEVEL_WARNING, "zero_memory",
               setting_spell(reading, setting->option, "512M", setting->span),
               "--%s=%.20s asks for all of a node's memory. If it is a fraction such as 0.5 that "
               "was cut off, write it in M; if the whole node is meant, write 0.",
               name, setting->text);
    }
}

void memory_mistakes_report(struct reading *reading, const struct settings *settings)
{
    check_memory(reading, setting_of(settings, KEY_MEM));
    check_memory(reading, setting_of(settings, KEY_MEM_PER_CPU));
    check_memory(reading, setting_of(settings, KEY_MEM_PER_GPU));
}
