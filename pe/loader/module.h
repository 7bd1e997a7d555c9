/* A module: one ELF file, a program or a shared library, read and checked. */
#pragma once

#include "pe/base.h"

#include <link.h>

enum { SECTION_PACKED_RELOCATIONS = 19 }; /* SHT_RELR, which older headers lack */

struct module {
    char *path;
    int descriptor; /* of a private copy, so that the user may rebuild the file while it runs */
    const char *file;
    size_t file_bytes;
    const ElfW(Phdr) * segments;
    const ElfW(Shdr) * sections;
    int segment_count, section_count;
    size_t bytes, alignment; /* in memory */
    GHashTable *exports;     /* its symbols by name; NULL until one is looked for */

    /* Its place in a program, which is the same for every rank. */
    size_t offset;           /* from the image's base */
    ptrdiff_t thread_offset; /* of its thread-local data, from the thread pointer */
    GPtrArray *needed;       /* the modules that it names */
    bool is_global;          /* dlopen has made its symbols visible to those opened later */
    GArray *fixups;          /* NULL until it is linked */
};

/* Fails, naming the file, unless it is position-independent ELF for this host. `otherwise` ends that message.
 */
struct module *module_open(const char *path, const char *otherwise, GError **error);
void module_close(struct module *module);

/* The first of an ELF type, or NULL. */
const ElfW(Shdr) * module_section(const struct module *module, unsigned type);
const ElfW(Phdr) * module_segment(const struct module *module, unsigned type);

const ElfW(Shdr) * module_section_named(const struct module *module, const char *name);

/* A section's contents, or a string in a string table. Every section lies within the file. */
const void *module_contents(const struct module *module, const ElfW(Shdr) * section);
const char *module_string(const struct module *module, unsigned table, size_t offset);

/* The entry of its dynamic section that has the tag and follows `after`, which is NULL at first; or NULL. */
const ElfW(Dyn) * module_dynamic(const struct module *module, ElfW(Sxword) tag, const ElfW(Dyn) * after);

/* The text of such an entry, as of DT_NEEDED. "" for NULL. */
const char *module_dynamic_text(const struct module *module, const ElfW(Dyn) * entry);

/* The symbol that it defines for others under that name, in its default version; or NULL. */
const ElfW(Sym) * module_export(struct module *module, const char *name);

/* The name of the function or object (an STT_ type) at that offset, and how far into it that is; or NULL. */
const char *module_symbol_at(const struct module *module, int type, size_t offset, size_t *into);
