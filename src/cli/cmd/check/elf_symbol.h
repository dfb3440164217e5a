/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a constant from a shared object without loading it, so none of its code runs. */
#ifndef RESPLAN_CLI_CMD_CHECK_ELF_SYMBOL_H
#define RESPLAN_CLI_CMD_CHECK_ELF_SYMBOL_H

#include <stdbool.h>
#include <stdint.h>

/* False unless the file is an ELF object of this machine's kind that exports such a symbol. */
bool elf_read_uint32(const char *path, const char *symbol, uint32_t *value);

#endif
