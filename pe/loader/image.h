/* One rank's address space. From low to high:
 *
 *   guard | stack | variables, arguments | thread-local data | modules | heap | guard
 *
 * The program can point at nothing else, and none of the emulator's state is here. Only the pages that are
 * touched take memory. Every image of a program has the same layout, so a symmetric address is an offset from
 * `base`.
 *
 * The guards and the read-only code take four host mappings, and each shared library two more. Once those run
 * short, an image is left unguarded: all of it is open, with a copy of the code, so that it and its
 * neighbours are one mapping. */
#pragma once

#include "pe/loader/abi.h"
#include "pe/loader/program.h"

struct image_sizes {
    size_t stack_bytes, variable_bytes, heap_bytes;
};

struct image {
    struct program *program;
    char *mapping, *stack, *variables, *base, *heap;
    char *thread_pointer; /* NULL unless the program has, or may open, thread-local data */
    size_t mapping_bytes, stack_bytes, variable_bytes, heap_bytes;
    bool is_guarded;
    int mappings;           /* of the host's, that it counts as */
    struct program_abi abi; /* a copy, which the program cannot overwrite */
    GPtrArray *started;     /* the modules whose constructors have run, in that order; NULL at first */
};

/* A guarded heap starts out with no access. */
bool image_load(struct image *image, struct program *program, struct image_sizes sizes, GError **error);

/* Does nothing to a zeroed image. */
void image_unload(struct image *image);

static inline bool image_holds(const struct image *image, const void *address, size_t bytes)
{
    size_t offset = (uintptr_t)address - (uintptr_t)image->mapping;
    return offset < image->mapping_bytes && bytes <= image->mapping_bytes - offset;
}

/* The module whose code or data is there, or NULL. */
static inline struct module *image_module_at(const struct image *image, const void *address)
{
    return program_module_at(image->program, (uintptr_t)address - (uintptr_t)image->base);
}

bool image_has_started(const struct image *image, const struct module *module);

/* How much of its modules' data it has touched. Slow. */
size_t image_touched_bytes(const struct image *image);

/* The rest is for the rank's own fiber, since it runs the program's code. */

/* Makes a module and those that it needs ready: maps any that the image lacks, resolves their indirect
 * functions and runs their constructors, those of what is needed first. False if the host has no mapping. */
bool image_start(struct image *image, struct module *module, int argc, char **argv);

/* Runs the destructors, each once. */
void image_finish(struct image *image);

/* As dlsym: the name's address in the modules of `scope`, which have started, or else at the gate; or NULL.
 */
void *image_symbol(const struct image *image, const GPtrArray *scope, const char *name);
