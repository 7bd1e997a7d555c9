/* The stdio calls that name no stream, or that allocate, and the messages of perror, assert, err and error.
 */
#include "kernel/libc/descriptors.h"
#include "kernel/libc/variables.h"

#include <string.h>
#include <wchar.h>

#define OWN(variable) (*current_rank()->image.abi.variable)

LIBC(int, vprintf, (const char *format, va_list arguments))
{
    return vfprintf(OWN(output), format, arguments);
}

LIBC_VARIADIC(printf, vfprintf(OWN(output), format, arguments), const char *format)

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

LIBC_VARIADIC(asprintf, t3e_libc_vasprintf(text, format, arguments), char **text, const char *format)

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

LIBC_VARIADIC(dprintf, t3e_libc_vdprintf(descriptor, format, arguments), int descriptor, const char *format)

/* A rank's streams hold bytes, so wide text is converted on its way. */
LIBC(int, vfwprintf, (FILE * file, const wchar_t *format, va_list arguments))
{
    wchar_t text[4096];
    int length = vswprintf(text, G_N_ELEMENTS(text), format, arguments);
    return length < 0 || fprintf(file, "%ls", text) < 0 ? -1 : length;
}

LIBC_VARIADIC(fwprintf, t3e_libc_vfwprintf(file, format, arguments), FILE *file, const wchar_t *format)

LIBC(int, vwprintf, (const wchar_t *format, va_list arguments))
{
    return t3e_libc_vfwprintf(OWN(output), format, arguments);
}

LIBC_VARIADIC(wprintf, t3e_libc_vfwprintf(OWN(output), format, arguments), const wchar_t *format)

LIBC(wint_t, fputwc, (wchar_t character, FILE *file))
{
    return fprintf(file, "%lc", (wint_t)character) < 0 ? WEOF : (wint_t)character;
}

LIBC_ALIAS(putwc, fputwc);

LIBC(wint_t, putwchar, (wchar_t character))
{
    return t3e_libc_fputwc(character, OWN(output));
}

LIBC(int, fputws, (const wchar_t *text, FILE *file))
{
    return fprintf(file, "%ls", text);
}

LIBC(int, fwide, (G_GNUC_UNUSED FILE * file, int mode))
{
    return mode;
}

/* printf is the emulator's too, so it takes no new conversions. libquadmath asks, and does without. */
LIBC(int, register_printf_type, (void))
{
    return (int)posix_result(-ENOSYS);
}

LIBC_ALIAS(register_printf_modifier, register_printf_type);
LIBC_ALIAS(register_printf_specifier, register_printf_type);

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

LIBC(void, psignal, (int number, const char *text))
{
    bool has_text = text && *text;
    fprintf(OWN(errors), "%s%s%s\n", has_text ? text : "", has_text ? ": " : "", strsignal(number));
}

/* `cause` is an errno, or -1 for none. Then it exits, unless `status` is -1. */
static int complain(const char *name, int status, int cause, const char *format, va_list arguments)
{
    fprintf(OWN(errors), "%s: ", name);
    if (format)
        vfprintf(OWN(errors), format, arguments);
    fprintf(OWN(errors), "%s%s\n", format && cause >= 0 ? ": " : "", cause >= 0 ? strerror(cause) : "");
    if (status >= 0)
        t3e_libc_exit(status);
    return 0;
}

LIBC(int, vwarn, (const char *format, va_list arguments))
{
    return complain(OWN(invocation_short_name), -1, errno, format, arguments);
}

LIBC(int, vwarnx, (const char *format, va_list arguments))
{
    return complain(OWN(invocation_short_name), -1, -1, format, arguments);
}

LIBC(int, verr, (int status, const char *format, va_list arguments))
{
    return complain(OWN(invocation_short_name), status & 0xff, errno, format, arguments);
}

LIBC(int, verrx, (int status, const char *format, va_list arguments))
{
    return complain(OWN(invocation_short_name), status & 0xff, -1, format, arguments);
}

/* Without a file, it is error. */
static int report_error(int status, int cause, const char *file, unsigned line, const char *format,
                        va_list arguments)
{
    char name[2 * PATH_MAX];
    snprintf(name, sizeof name, file ? "%s:%s:%u" : "%s", OWN(invocation_name), file, line);
    variables_of(current_rank())->error_count++;
    return complain(name, status ? status & 0xff : -1, cause ? cause : -1, format, arguments);
}

LIBC_VARIADIC(warn, t3e_libc_vwarn(format, arguments), const char *format)
LIBC_VARIADIC(warnx, t3e_libc_vwarnx(format, arguments), const char *format)
LIBC_VARIADIC(err, t3e_libc_verr(status, format, arguments), int status, const char *format)
LIBC_VARIADIC(errx, t3e_libc_verrx(status, format, arguments), int status, const char *format)
LIBC_VARIADIC(error, report_error(status, cause, NULL, 0, format, arguments), int status, int cause,
              const char *format)
LIBC_VARIADIC(error_at_line, report_error(status, cause, file, line, format, arguments), int status,
              int cause, const char *file, unsigned line, const char *format)
