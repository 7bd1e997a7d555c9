/* What every layer assumes: errors that carry a sentence, and three idioms. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define T3E_ERROR g_quark_from_static_string("t3e")

/* The codes are the exit statuses of t3e. */
enum { ERROR_FAILED = 1, ERROR_USAGE = 2 };

/* Set *error to one sentence that names the cause, and evaluate to false. */
#define fail(error, ...) (g_set_error(error, T3E_ERROR, ERROR_FAILED, __VA_ARGS__), false)
#define fail_usage(error, ...) (g_set_error(error, T3E_ERROR, ERROR_USAGE, __VA_ARGS__), false)

/* The structure in which `pointer` is the field `member`. */
#define OWNER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Marks a function that programs may call. Once released, its name and meaning never change. */
#define EXPORT __attribute__((visibility("default")))

/* Tables that the linker gathers, so that a row stands beside the code that it describes. Rows come in link
 * order: sort them wherever their order could show. */
#define TABLE_ROW(table, type, row)                                                                          \
    static const type *const row##_row __attribute__((used, section("t3e_" #table))) = &(row)
#define TABLE_DECLARE(table, type)                                                                           \
    extern const type *const table##_begin[] __asm__("__start_t3e_" #table);                                 \
    extern const type *const table##_end[] __asm__("__stop_t3e_" #table)
#define TABLE_EACH(table, type, row) for (const type *const *row = table##_begin; row != table##_end; row++)
