/* A program: its executable and the shared libraries that it needs, laid out and linked once. Each rank's
 * image is then stamped from it. */
#pragma once

#include "pe/loader/module.h"

struct program {
    const char *path;
    GPtrArray *modules;     /* the executable first */
    unsigned initial_count; /* the others were opened by dlopen, and only some ranks may have them */
    size_t abi_offset, alignment;
    size_t bytes, room;               /* of addresses: that its modules take, and that they may */
    size_t thread_bytes, thread_room; /* the same for thread-local data */
    size_t static_bytes;              /* what its initial modules take of a PE's memory */
    bool uses_dlopen;
    struct program_costs *costs;
};

/* Fails, naming the file and the cause, unless it is a program built by t3ecc whose every symbol can be
 * bound.
 */
struct program *program_open(const char *path, GError **error);
void program_close(struct program *program);

/* For dlopen: finds a library as `asker` would, and adds it and those that it needs unless they are there. A
 * failure leaves the program as it was. */
struct module *program_add_library(struct program *program, const struct module *asker, const char *name,
                                   GError **error);

static inline struct module *program_module(const struct program *program, unsigned index)
{
    return program->modules->pdata[index];
}

/* The module at that offset from an image's base, or NULL. */
struct module *program_module_at(const struct program *program, size_t offset);

/* It and all that it needs, breadth first. Free only the array. */
GPtrArray *module_closure(struct module *module);
