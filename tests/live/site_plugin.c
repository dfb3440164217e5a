/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A SPANK plugin that adds options, as a site's plugin for containers does. */
#include <stddef.h>
#include <stdint.h>

#include <slurm/spank.h>

SPANK_PLUGIN(site, 1)

static struct spank_option options[] = {
    {"container-image", "[USER@]IMAGE|PATH",
     "the image to run the job in, which is described at such length that the help wraps it and "
     "--not-an-option may start a line",
     1, 0, NULL},
    {"writable", NULL, "make it writable", 0, 0, NULL},
    {"display", "[all|first]", "forward the display", 2, 0, NULL},
    {"notes", "TEXT", "one letter from --nodes", 1, 0, NULL},
};

static struct spank_option of_srun = {"trace", NULL, "for srun alone", 0, 0, NULL};

int slurm_spank_init(spank_t spank, int count, char **arguments)
{
    (void)count;
    (void)arguments;
    for (size_t i = 0; i < sizeof(options) / sizeof(*options); i++)
        spank_option_register(spank, &options[i]);
    if (spank_context() != S_CTX_ALLOCATOR)
        spank_option_register(spank, &of_srun);
    return ESPANK_SUCCESS;
}
