#include "pe/hostlist.h"

#include <string.h>

enum { MOST_DIGITS = 9, MOST_BRACKETS = 8, LONGEST_NAME = 255 };

struct expansion {
    GPtrArray *names;
    unsigned most;
    GString *name; /* so far */
};

/* Takes the digits at *at. -1 if there are none, or too many. */
static int take_number(const char **at)
{
    size_t digits = strspn(*at, "0123456789");
    int number = digits && digits <= MOST_DIGITS ? (int)g_ascii_strtoll(*at, NULL, 10) : -1;
    *at += digits;
    return number;
}

/* Adds every name that is the name so far and then the rest of one pattern. */
static bool expand(struct expansion *expansion, const char *rest, int brackets, GError **error)
{
    size_t plain = strcspn(rest, "[],");
    g_string_append_len(expansion->name, rest, (gssize)plain);
    if (expansion->name->len > LONGEST_NAME || brackets > MOST_BRACKETS)
        return fail(error, "a name may have %d bytes and %d ranges", LONGEST_NAME, MOST_BRACKETS);
    if (rest[plain] == ',' || !rest[plain]) {
        g_ptr_array_add(expansion->names, g_strdup(expansion->name->str));
        return expansion->names->len <= expansion->most ||
               fail(error, "there are more than %u names", expansion->most);
    }
    const char *at = rest + plain, *close = strchr(at, ']');
    if (!close || close == at)
        return fail(error, "a bracket has no partner");
    size_t stem = expansion->name->len;
    while (at != close) {
        const char *start = ++at;
        int first = take_number(&at), width = (int)(at - start), last = first;
        if (*at == '-') {
            at++;
            last = take_number(&at);
        }
        if (first < 0 || last < first || (*at != ',' && at != close))
            return fail(error, "brackets hold numbers and rising ranges, as in [1,4-7]");
        for (int number = first; number <= last; number++) {
            g_string_append_printf(g_string_truncate(expansion->name, stem), "%0*d", width, number);
            if (!expand(expansion, close + 1, brackets + 1, error))
                return false;
        }
    }
    return true;
}

/* To the first comma outside brackets, or the end. */
static const char *pattern_end(const char *at)
{
    for (bool inside = false; *at && (inside || *at != ','); at++)
        inside = *at == '[' || (inside && *at != ']');
    return at;
}

GPtrArray *hostlist_expand(const char *list, unsigned most, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = list + strspn(list, ","); *at; at += strspn(at, ",")) {
        if (!expand(&(struct expansion){names, most, g_string_truncate(name, 0)}, at, 0, error)) {
            g_prefix_error(error, "'%.60s': ", list);
            return NULL;
        }
        at = pattern_end(at);
    }
    return g_steal_pointer(&names);
}
