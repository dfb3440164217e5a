/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/check/elf_symbol.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#define SYMBOL_NAME_MAX 64

typedef ElfW(Ehdr) file_header;
typedef ElfW(Shdr) section_header;
typedef ElfW(Sym) symbol_entry;

struct object {
    int file;
    file_header header;
};

/* Every offset comes from the file, so each is only ever handed to pread. */
static bool read_at(const struct object *object, uint64_t offset, void *bytes, size_t size)
{
    return pread(object->file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(const struct object *object, size_t index, section_header *section)
{
    return index < object->header.e_shnum &&
           read_at(object, object->header.e_shoff + index * sizeof(*section), section,
                   sizeof(*section));
}

static bool find_in_table(const struct object *object, const section_header *table,
                          const char *name, symbol_entry *symbol)
{
    section_header names;
    char found[SYMBOL_NAME_MAX];
    size_t size = strlen(name) + 1;
    if (size > sizeof(found) || !read_section(object, table->sh_link, &names))
        return false;
    for (uint64_t at = 0; at < table->sh_size; at += sizeof(*symbol)) {
        if (!read_at(object, table->sh_offset + at, symbol, sizeof(*symbol)))
            return false;
        if (symbol->st_shndx != SHN_UNDEF &&
            read_at(object, names.sh_offset + symbol->st_name, found, size) &&
            memcmp(found, name, size) == 0)
            return true;
    }
    return false;
}

static bool read_value(struct object *object, const char *name, uint32_t *value)
{
    if (!read_at(object, 0, &object->header, sizeof(object->header)) ||
        memcmp(object->header.e_ident, ELFMAG, SELFMAG) != 0 ||
        object->header.e_shentsize != sizeof(section_header))
        return false;
    section_header section;
    for (size_t i = 0; read_section(object, i, &section); i++) {
        if (section.sh_type != SHT_DYNSYM)
            continue;
        symbol_entry symbol;
        return find_in_table(object, &section, name, &symbol) && symbol.st_size == sizeof(*value) &&
               read_section(object, symbol.st_shndx, &section) && section.sh_type == SHT_PROGBITS &&
               read_at(object, section.sh_offset + (symbol.st_value - section.sh_addr), value,
                       sizeof(*value));
    }
    return false;
}

bool elf_read_uint32(const char *path, const char *symbol, uint32_t *value)
{
    struct object object = {.file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (object.file < 0)
        return false;
    bool found = read_value(&object, symbol, value);
    close(object.file);
    return found;
}
