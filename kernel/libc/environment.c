/* A rank's environment: at first a copy of the emulator's. The program may also assign `environ` itself. */
#include "kernel/libc/process.h"

#include <string.h>

#define ENVIRONMENT (*current_rank()->image.abi.environment)

/* The entry of the first `length` bytes of `name`, or NULL. */
static char **find(const char *name, size_t length)
{
    for (char **entry = ENVIRONMENT; entry && *entry; entry++) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return entry;
    }
    return NULL;
}

static bool is_name(const char *name)
{
    return name && *name && !strchr(name, '=');
}

LIBC(char *, getenv, (const char *name))
{
    char **entry = find(name, strlen(name));
    return entry ? *entry + strlen(name) + 1 : NULL;
}

LIBC_ALIAS(secure_getenv, getenv);

LIBC(int, unsetenv, (const char *name))
{
    if (!is_name(name))
        return (int)posix_result(-EINVAL);
    for (char **entry; (entry = find(name, strlen(name)));)
        memmove(entry, entry + 1, g_strv_length(entry) * sizeof *entry);
    return 0;
}

LIBC(int, putenv, (char *setting))
{
    if (!strchr(setting, '='))
        return t3e_libc_unsetenv(setting);
    char **entry = find(setting, strcspn(setting, "="));
    if (entry) {
        *entry = setting;
        return 0;
    }
    size_t count = ENVIRONMENT ? g_strv_length(ENVIRONMENT) : 0;
    char **longer = t3e_libc_malloc((count + 2) * sizeof *longer);
    if (!longer)
        return -1;
    for (size_t i = 0; i < count; i++)
        longer[i] = ENVIRONMENT[i];
    longer[count] = setting;
    longer[count + 1] = NULL;
    t3e_libc_free(current_process()->own_environment);
    ENVIRONMENT = current_process()->own_environment = longer;
    return 0;
}

LIBC(int, setenv, (const char *name, const char *value, int replace))
{
    if (!is_name(name))
        return (int)posix_result(-EINVAL);
    if (!replace && find(name, strlen(name)))
        return 0;
    size_t bytes = strlen(name) + strlen(value) + 2;
    char *setting = t3e_libc_malloc(bytes);
    if (!setting)
        return -1;
    snprintf(setting, bytes, "%s=%s", name, value);
    return t3e_libc_putenv(setting);
}

LIBC(int, clearenv, (void))
{
    ENVIRONMENT = NULL;
    return 0;
}
