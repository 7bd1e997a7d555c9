/* The trees and the hash table of <search.h>. The host's functions keep them, in its own heap. */
#include "kernel/libc/process.h"

#include <search.h>

static int compare(const void *a, const void *b)
{
    void *function = current_process()->tree_function;
    int result = (int)UPCALL(function, WORD(a), WORD(b));
    current_process()->tree_function = function; /* which may have used another tree */
    return result;
}

static void release(void *key)
{
    compare(key, NULL);
}

LIBC(void *, tsearch, (const void *key, void **root, void *function))
{
    current_process()->tree_function = function;
    return tsearch(key, root, compare);
}

LIBC(void *, tdelete, (const void *key, void **root, void *function))
{
    current_process()->tree_function = function;
    return tdelete(key, root, compare);
}

LIBC(void, tdestroy, (void *root, void *function))
{
    current_process()->tree_function = function;
    tdestroy(root, release);
}

LIBC(int, hcreate, (size_t count))
{
    return hcreate_r(count, &current_process()->table);
}

LIBC(ENTRY *, hsearch, (ENTRY item, ACTION action))
{
    ENTRY *found;
    hsearch_r(item, action, &found, &current_process()->table);
    return found;
}

LIBC(void, hdestroy, (void))
{
    hdestroy_r(&current_process()->table);
}
