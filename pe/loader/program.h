/* A program file, checked and linked once, from which each rank's image is stamped. */
#pragma once

#include "pe/base.h"

#include <link.h>

enum { SECTION_PACKED_RELOCATIONS = 19 }; /* SHT_RELR, which older headers lack */

/* A word of the image that must be filled in. */
struct fixup {
    size_t offset;
    uintptr_t value;
    bool relative; /* to the image's base */
};

struct program {
    char *path;
    int descriptor; /* of a private copy, so that the user may rebuild the file while it runs */
    const char *file;
    size_t file_bytes;
    const ElfW(Phdr) * segments;
    const ElfW(Shdr) * sections;
    int segment_count, section_count;
    size_t image_bytes, abi_offset;
    bool uses_fenv; /* it calls functions of <fenv.h> */
    GArray *fixups;
    GPtrArray *libraries;
};

/* Fails, naming the file and the cause, unless it is a program built by t3ecc whose every call can be bound.
 */
struct program *program_open(const char *path, GError **error);
void program_close(struct program *program);

/* The first section of an ELF type, or NULL. */
const ElfW(Shdr) * program_section(const struct program *program, unsigned type);

const ElfW(Shdr) * program_section_named(const struct program *program, const char *name);

/* A section's contents, or a string in a string table. Every section lies within the file. */
const void *program_contents(const struct program *program, const ElfW(Shdr) * section);
const char *program_string(const struct program *program, unsigned table, size_t offset);

/* Opens the shared libraries and works out `fixups`. A call NAME binds to the emulator's t3e_libc_NAME where
 * there is one, which is how a rank gets a C library of its own, and otherwise to the emulator's or a shared
 * library's NAME. */
bool program_link(struct program *program, GError **error);
