/* The stdio calls that name no stream, or that allocate, and the messages of perror, assert, err and error.
 */
#include "kernel/libc/descriptors.h"

#include <string.h>
#include <wchar.h>

#define OWN(variable) (*current_rank()->image.abi->variable)

LIBC(int, vprintf, (const char *format, va_list arguments))
{
    return vfprintf(OWN(output), format, arguments);
}

LIBC(int, printf, (const char *format, ...))
{
    FORWARD_ARGUMENTS(format, vfprintf(OWN(output), format, arguments));
}

/* For libraries that were built with _FORTIFY_SOURCE. */
LIBC(int, printf_chk, (G_GNUC_UNUSED int level, const char *format, ...))
{
    FORWARD_ARGUMENTS(format, vfprintf(OWN(output), format, arguments));
}

LIBC(int, puts, (const char *text))
{
    return strlen(text) < INT_MAX ? fprintf(OWN(output), "%s\n", text) : EOF;
}

LIBC(int, putchar, (int character))
{
    return fputc(character, OWN(output));
}

LIBC(int, getchar, (void))
{
    return fgetc(OWN(input));
}

LIBC(int, vscanf, (const char *format, va_list arguments))
{
    return vfscanf(OWN(input), format, arguments);
}

LIBC(int, scanf, (const char *format, ...))
{
    FORWARD_ARGUMENTS(format, vfscanf(OWN(input), format, arguments));
}

LIBC(char *, gets, (char *line))
{
    if (!fgets(line, INT_MAX, OWN(input)))
        return NULL;
    line[strcspn(line, "\n")] = '\0';
    return line;
}

LIBC(ssize_t, getdelim, (char **line, size_t *room, int delimiter, FILE *file))
{
    if (!line || !room)
        return posix_result(-EINVAL);
    size_t length = 0;
    for (int character = ~delimiter; character != delimiter; (*line)[length++] = (char)character) {
        if (!*line || length + 2 > *room) {
            size_t wanted = MAX(120, 2 * (length + 2));
            char *larger = t3e_libc_realloc(*line, wanted);
            if (!larger)
                return -1;
            *line = larger;
            *room = wanted;
        }
        if ((character = getc(file)) == EOF)
            break;
    }
    (*line)[length] = '\0';
    return length ? (ssize_t)length : -1;
}

LIBC(ssize_t, getline, (char **line, size_t *room, FILE *file))
{
    return t3e_libc_getdelim(line, room, '\n', file);
}

LIBC(int, vasprintf, (char **text, const char *format, va_list arguments))
{
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    if (length < 0 || !(*text = t3e_libc_malloc((size_t)length + 1)))
        return -1;
    return vsnprintf(*text, (size_t)length + 1, format, arguments);
}

LIBC(int, asprintf, (char **text, const char *format, ...))
{
    FORWARD_ARGUMENTS(format, t3e_libc_vasprintf(text, format, arguments));
}

LIBC(int, vdprintf, (int descriptor, const char *format, va_list arguments))
{
    char *text;
    int length = t3e_libc_vasprintf(&text, format, arguments);
    if (length < 0)
        return -1;
    ssize_t result = descriptor_write(SYSTEM_CALL("write"), descriptor, text, (size_t)length);
    t3e_libc_free(text);
    return (int)posix_result(result);
}

LIBC(int, dprintf, (int descriptor, const char *format, ...))
{
    FORWARD_ARGUMENTS(format, t3e_libc_vdprintf(descriptor, format, arguments));
}

/* A rank's streams hold bytes, so wide text is converted on its way. */
LIBC(int, vfwprintf, (FILE * file, const wchar_t *format, va_list arguments))
{
    wchar_t text[4096];
    int length = vswprintf(text, G_N_ELEMENTS(text), format, arguments);
    return length < 0 || fprintf(file, "%ls", text) < 0 ? -1 : length;
}

LIBC(int, fwprintf, (FILE * file, const wchar_t *format, ...))
{
    FORWARD_ARGUMENTS(format, t3e_libc_vfwprintf(file, format, arguments));
}

LIBC(int, wprintf, (const wchar_t *format, ...))
{
    FORWARD_ARGUMENTS(format, t3e_libc_vfwprintf(OWN(output), format, arguments));
}

LIBC(wint_t, putwchar, (wchar_t character))
{
    return fprintf(OWN(output), "%lc", (wint_t)character) < 0 ? WEOF : (wint_t)character;
}

LIBC(void, perror, (const char *text))
{
    bool has_text = text && *text;
    fprintf(OWN(errors), "%s%s%s\n", has_text ? text : "", has_text ? ": " : "", strerror(errno));
}

LIBC(void, assert_fail, (const char *test, const char *file, unsigned line, const char *function))
{
    fprintf(OWN(errors), "%s: %s:%u: %s: Assertion `%s' failed.\n", OWN(invocation_short_name), file, line,
            function, test);
    crash_now(SIGABRT, "a failed assertion");
}

LIBC(void, stack_chk_fail, (void))
{
    crash_now(SIGABRT, "a buffer on the stack was overrun");
}

/* `cause` is an errno, or -1 for none. */
static void complain(const char *name, int cause, const char *format, va_list arguments)
{
    fprintf(OWN(errors), "%s: ", name);
    if (format)
        vfprintf(OWN(errors), format, arguments);
    fprintf(OWN(errors), "%s%s\n", format && cause >= 0 ? ": " : "", cause >= 0 ? strerror(cause) : "");
}

#define COMPLAIN(name, cause)                                                                                \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    complain(OWN(name), cause, format, arguments);                                                           \
    va_end(arguments)

LIBC(void, warn, (const char *format, ...))
{
    COMPLAIN(invocation_short_name, errno);
}

LIBC(void, warnx, (const char *format, ...))
{
    COMPLAIN(invocation_short_name, -1);
}

LIBC(void, err, (int status, const char *format, ...))
{
    COMPLAIN(invocation_short_name, errno);
    t3e_libc_exit(status);
}

LIBC(void, errx, (int status, const char *format, ...))
{
    COMPLAIN(invocation_short_name, -1);
    t3e_libc_exit(status);
}

LIBC(void, error, (int status, int cause, const char *format, ...))
{
    COMPLAIN(invocation_name, cause ? cause : -1);
    if (status)
        t3e_libc_exit(status);
}
