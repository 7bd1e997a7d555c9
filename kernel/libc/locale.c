/* Locales. There are two on every host: C, and C with UTF-8 characters. No message is ever translated. */
#include "kernel/libc/process.h"

#include <locale.h>
#include <string.h>

static bool is_utf8(const char *name)
{
    return g_str_has_suffix(name, ".UTF-8") || g_str_has_suffix(name, ".utf8");
}

/* The empty name, which asks for the user's locale, has UTF-8 too, since that is why programs ask. */
static locale_t find_locale(const char *name)
{
    static locale_t plain, utf8;
    if (!plain) {
        plain = newlocale(LC_ALL_MASK, "C", NULL);
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    }
    if (g_str_equal(name, "C") || g_str_equal(name, "POSIX"))
        return plain;
    return !*name ? (utf8 ? utf8 : plain) : g_str_has_prefix(name, "C.") && is_utf8(name) ? utf8 : NULL;
}

static void apply(const struct process *process)
{
    locale_t locale = current_task->fiber.locale =
        process->used_locale ? process->used_locale : process->locale;
    uselocale(locale ? locale : LC_GLOBAL_LOCALE);
}

LIBC(const char *, setlocale, (int category, const char *name))
{
    locale_t locale = name ? find_locale(name) : NULL;
    if (locale && (category == LC_ALL || category == LC_CTYPE)) {
        current_process()->locale = locale;
        apply(current_process());
    }
    return name && !locale ? NULL : name && is_utf8(name) ? "C.UTF-8" : "C";
}

LIBC(locale_t, newlocale, (G_GNUC_UNUSED int categories, const char *name))
{
    errno = ENOENT;
    return find_locale(name);
}

LIBC(locale_t, duplocale, (locale_t locale))
{
    return locale == LC_GLOBAL_LOCALE ? find_locale("C") : locale;
}

LIBC(void, freelocale, (void))
{
}

LIBC(locale_t, uselocale, (locale_t locale))
{
    struct process *process = current_process();
    locale_t old = process->used_locale ? process->used_locale : LC_GLOBAL_LOCALE;
    if (locale && locale != LC_GLOBAL_LOCALE && locale != find_locale("C") && locale != find_locale(""))
        crash_now(SIGABRT, "uselocale of what is not a locale");
    if (locale) {
        process->used_locale = locale == LC_GLOBAL_LOCALE ? NULL : locale;
        apply(process);
    }
    return old;
}

LIBC(const char *, gettext, (const char *text))
{
    return text;
}

LIBC_ALIAS(textdomain, gettext);

LIBC(const char *, dgettext, (G_GNUC_UNUSED const char *domain, const char *text))
{
    return text;
}

LIBC_ALIAS(dcgettext, dgettext);
LIBC_ALIAS(bindtextdomain, dgettext);
LIBC_ALIAS(bind_textdomain_codeset, dgettext);

LIBC(const char *, ngettext, (const char *one, const char *many, unsigned long count))
{
    return count == 1 ? one : many;
}

LIBC(const char *, dngettext,
     (G_GNUC_UNUSED const char *domain, const char *one, const char *many, unsigned long count))
{
    return t3e_libc_ngettext(one, many, count);
}

LIBC_ALIAS(dcngettext, dngettext);
