/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/weights.h"

#include "cli/slurm/values.h"
#include "cli/util/format.h"

/* Slurm cuts a charge down to a whole number, so a weight that is a hair too low loses a unit: 12G
 * at 0.166666 a G is charged 1. The weight is therefore the least of seven digits that is not too
 * low once it is a double. */
const char *matching_weights(int64_t ratio_mib, double cpu_weight)
{
    long double exact = (long double)cpu_weight * 1024 / (long double)ratio_mib;
    double scale = 1;
    while (exact * scale < 1e6 && scale < 1e15)
        scale *= 10;
    double digits = (double)count_of_real((double)exact * scale);
    double weight = digits / scale;
    if (weight < exact)
        weight = (digits + 1) / scale;
    return string_printf("CPU=%.15g,Mem=%.15gG", cpu_weight, weight);
}
