/* What a name is bound to when none of a program's modules defines it. It is one of three things, and nothing
 * falls through to the host:
 *
 *   ours      a function that the emulator exports: NAME itself for MPI and SHMEM, else t3e_libc_NAME
 *   pure      the host's, if a list says so. All of libm is
 *   refused   any other function of the C library, which names itself when it is called */
#pragma once

#include "pe/gate.h"

/* A row of the lists, which are in kernel/libc/. */
struct symbol_list {
    enum gate_kind kind;
    const char *names; /* with spaces between; NULL for every function that no list names */
    /* For a refusal. */
    void *refuse; /* called in the function's place */
    const char *reason;
};

#define SYMBOL_LIST(id, ...)                                                                                 \
    static const struct symbol_list id = {__VA_ARGS__};                                                      \
    TABLE_ROW(symbol_lists, struct symbol_list, id)

/* A variable of the C library, of which each rank has its own. */
struct symbol_variable {
    const char *names;
    bool is_in_abi; /* `offset` is that of a pointer to it in struct program_abi */
    size_t offset;  /* otherwise, its own in the image's `variables` */
};

#define SYMBOL_VARIABLE(id, ...)                                                                             \
    static const struct symbol_variable id = {__VA_ARGS__};                                                  \
    TABLE_ROW(symbol_variables, struct symbol_variable, id)

/* Each is NULL if there is no such name. The answers last. */
const struct gate_entry *symbol_function(const char *name);
const struct symbol_variable *symbol_variable(const char *name);

/* Whether the gate stands in for that shared library, as it does for the parts of the C library. */
bool symbols_cover_library(const char *file_name);
