/* Touching memory that a program has named, and that may not be there. */
#pragma once

#include "pe/base.h"

#include <signal.h>

/* While it is up, the handler of a fatal signal lowers it and jumps to `failed`, and no task ends. */
extern _Thread_local struct guard {
    void *failed[5]; /* of __builtin_setjmp */
    volatile sig_atomic_t is_up;
} guard;

/* The one way in and out of a program's memory. False if either range is not mapped; the caller then blames
 * the buffer's owner, whoever happens to be running. The ranges may overlap. */
G_GNUC_WARN_UNUSED_RESULT bool guarded_copy(void *to, const void *from, size_t bytes);
