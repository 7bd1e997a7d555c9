/* Linking: works out, once for all ranks, what each relocated word of a module is to hold. */
#pragma once

#include "pe/loader/program.h"

enum fixup_kind {
    FIXUP_ABSOLUTE,
    FIXUP_RELATIVE, /* to the image's base */
    FIXUP_INDIRECT, /* what the function at `value` from the base returns */
    FIXUP_VARIABLE, /* `value` bytes into the rank's own `variable` */
    FIXUP_COPY,     /* not a word, but `bytes` from `value` from the base */
};

struct fixup {
    size_t offset; /* from the image's base */
    uintptr_t value;
    enum fixup_kind kind;
    union {
        const struct symbol_variable *variable;
        size_t bytes;
    };
};

/* Sets the module's `fixups`. A symbol is looked for in the program's initial modules, then in this one and
 * those that it needs, and last at the gate. */
bool module_link(struct program *program, struct module *module, GError **error);

/* For dlsym: what a word would hold that refers to the name, as the modules of `scope` or else the gate
 * define it. For a thread-local variable it is absolute, and *is_thread_local says to add the thread pointer.
 */
bool link_symbol(const GPtrArray *scope, const char *name, struct fixup *fixup, bool *is_thread_local);
