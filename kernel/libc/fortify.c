/* The checking versions that _FORTIFY_SOURCE calls in the place of functions that are ours. Those of the pure
 * functions are the host's. */
#include "kernel/libc/descriptors.h"

#include <poll.h>
#include <wchar.h>

LIBC(void, chk_fail, (void))
{
    crash_now(SIGABRT, "a buffer was overrun, as _FORTIFY_SOURCE found");
}

LIBC(void, stack_chk_fail, (void))
{
    crash_now(SIGABRT, "a buffer on the stack was overrun");
}

static size_t within(size_t bytes, size_t room)
{
    if (bytes > room)
        t3e_libc_chk_fail();
    return bytes;
}

/* Declares NAME with its parameters, and defines NAME_chk, which has `room` after them. */
#define CHECKED(type, name, arguments, ...)                                                                  \
    EXPORT type t3e_libc_##name(__VA_ARGS__);                                                                \
    LIBC(type, name##_chk, (__VA_ARGS__, size_t room))                                                       \
    {                                                                                                        \
        return t3e_libc_##name arguments;                                                                    \
    }

/* clang-format off */
CHECKED(void *, memcpy, (to, from, within(bytes, room)), void *to, const void *from, size_t bytes)
CHECKED(void *, memmove, (to, from, within(bytes, room)), void *to, const void *from, size_t bytes)
CHECKED(void *, mempcpy, (to, from, within(bytes, room)), void *to, const void *from, size_t bytes)
CHECKED(void *, memset, (to, value, within(bytes, room)), void *to, int value, size_t bytes)
CHECKED(ssize_t, read, (descriptor, to, within(bytes, room)), int descriptor, void *to, size_t bytes)
CHECKED(ssize_t, pread, (descriptor, to, within(bytes, room), at), int descriptor, void *to, size_t bytes, off_t at)
CHECKED(ssize_t, readlink, (path, to, within(bytes, room)), const char *path, char *to, size_t bytes)
CHECKED(char *, getcwd, (to, within(bytes, room)), char *to, size_t bytes)
CHECKED(int, poll, (watched, within(count, room / sizeof *watched), limit), struct pollfd *watched, nfds_t count, int limit)
/* clang-format on */

LIBC(char *, realpath_chk, (const char *path, char *resolved, size_t room))
{
    within(PATH_MAX, room);
    return t3e_libc_realpath(path, resolved);
}

LIBC(int, open_2, (const char *path, int flags))
{
    return (int)posix_result(descriptor_open(SYSTEM_CALL("open"), path, flags, 0));
}

LIBC(int, openat_2, (int folder, const char *path, int flags))
{
    return AT(folder, path, 0) ? (int)posix_result(-ENOTSUP) : t3e_libc_open_2(path, flags);
}

/* The formatting calls take a level before the format, which is ignored. */
#define LEVEL G_GNUC_UNUSED int level

EXPORT int t3e_libc_vprintf(const char *format, va_list arguments);
EXPORT int t3e_libc_vdprintf(int descriptor, const char *format, va_list arguments);
EXPORT int t3e_libc_vasprintf(char **text, const char *format, va_list arguments);
EXPORT int t3e_libc_vfwprintf(FILE *file, const wchar_t *format, va_list arguments);
EXPORT int t3e_libc_vwprintf(const wchar_t *format, va_list arguments);

#define FORMATS(name, character)                                                                             \
    LIBC(int, v##name##_chk, (LEVEL, const character *format, va_list arguments))                            \
    {                                                                                                        \
        return t3e_libc_v##name(format, arguments);                                                          \
    }                                                                                                        \
    LIBC_VARIADIC(name##_chk, t3e_libc_v##name(format, arguments), LEVEL, const character *format)

#define FORMATS_TO(name, character, type)                                                                    \
    LIBC(int, v##name##_chk, (type to, LEVEL, const character *format, va_list arguments))                   \
    {                                                                                                        \
        return t3e_libc_v##name(to, format, arguments);                                                      \
    }                                                                                                        \
    LIBC_VARIADIC(name##_chk, t3e_libc_v##name(to, format, arguments), type to, LEVEL,                       \
                  const character *format)

FORMATS(printf, char)
FORMATS(wprintf, wchar_t)
FORMATS_TO(dprintf, char, int)
FORMATS_TO(asprintf, char, char **)
FORMATS_TO(fwprintf, wchar_t, FILE *)
