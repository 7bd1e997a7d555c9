#include "pe/names.h"

#include <glib.h>
#include <string.h>

/* Not g_intern_string, whose memory grows with the square of the number of names. */
const char *name_intern(const char *text)
{
    static GStringChunk *names;
    names = names ? names : g_string_chunk_new(4096);
    return text ? g_string_chunk_insert_const(names, text) : NULL;
}

int name_compare(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool name_is_among(const char *name, const char *names)
{
    size_t length = strlen(name);
    for (const char *at = names; length && (at = strstr(at, name)); at++) {
        if ((at == names || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    }
    return false;
}
