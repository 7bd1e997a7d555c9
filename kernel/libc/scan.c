/* scanf and its kin. They are the host's, but for the memory of %m, which must be the rank's to free. */
#include "kernel/libc/process.h"

#include <malloc.h>
#include <string.h>

static void adopt(void **place)
{
    g_autofree void *hosts = *place;
    size_t bytes = malloc_usable_size(hosts);
    *place = t3e_libc_calloc(1, bytes);
    if (*place)
        memcpy(*place, hosts, bytes);
}

/* Goes through the first `count` conversions that assign. Every argument is a pointer. */
static void adopt_all(const char *format, va_list arguments, int count)
{
    for (const char *at = format; count > 0 && (at = strchr(at, '%'));) {
        size_t length = strspn(++at, "0123456789*'mhlLqjzt");
        bool assigns = !memchr(at, '*', length) && at[length] != '%', allocates = memchr(at, 'm', length);
        at += length;
        void *place = assigns ? va_arg(arguments, void *) : NULL;
        count -= assigns && *at != 'n';
        if (assigns && allocates)
            adopt(place);
        at = *at == '[' ? strchrnul(at + 2 + (at[1] == '^'), ']') : at + (*at != '\0');
    }
}

/* From the file, or else from the text. */
static int scan(FILE *file, const char *text, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    int count = text ? vsscanf(text, format, copy) : vfscanf(file, format, copy);
    va_end(copy);
    if (strchr(format, 'm'))
        adopt_all(format, arguments, count);
    return count;
}

LIBC(int, vfscanf, (FILE * file, const char *format, va_list arguments))
{
    return scan(file, NULL, format, arguments);
}

LIBC(int, vsscanf, (const char *text, const char *format, va_list arguments))
{
    return scan(NULL, text, format, arguments);
}

LIBC(int, vscanf, (const char *format, va_list arguments))
{
    return scan(*current_rank()->image.abi.input, NULL, format, arguments);
}

LIBC_VARIADIC(fscanf, scan(file, NULL, format, arguments), FILE *file, const char *format)
LIBC_VARIADIC(sscanf, scan(NULL, text, format, arguments), const char *text, const char *format)
LIBC_VARIADIC(scanf, t3e_libc_vscanf(format, arguments), const char *format)
