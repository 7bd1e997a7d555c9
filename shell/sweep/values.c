/* The values of one --vary: a list, any item of which may be a range. */
#include "shell/sweep/sweep.h"

#include <math.h>
#include <string.h>

#define NUMBER "(-?[0-9]{1,12}(?:\\.[0-9]{1,9})?)"

static bool add_range(GPtrArray *values, const GMatchInfo *match, GError **error)
{
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    bool has_step = g_strv_length(parts) == 5, multiplies = has_step && *parts[3];
    double first = g_ascii_strtod(parts[1], NULL), last = g_ascii_strtod(parts[2], NULL);
    double step = has_step ? g_ascii_strtod(parts[4], NULL) : 1;
    if (!has_step && (first != floor(first) || last != floor(last)))
        return fail_usage(error, "a range of fractions needs its step, as in %s..0.1", parts[0]);
    if (last < first || (multiplies ? step <= 1 || first <= 0 : step <= 0))
        return fail_usage(error, "the range %s does not rise; write it as 1..10, 0..100..20 or 1..64..x2",
                          parts[0]);
    /* Past MOST_RUNS the caller refuses the sweep. Rounding keeps 0.1 + 0.2 from being more than 0.3. */
    for (int i = 0; values->len <= MOST_RUNS; i++) {
        double exact = multiplies ? first * pow(step, i) : first + step * i;
        double value = exact == floor(exact) ? exact : round(exact * 1e9) / 1e9;
        if (value > last)
            break;
        g_ptr_array_add(values, g_strdup_printf("%.15g", value + 0.0));
    }
    return true;
}

GPtrArray *sweep_values(const char *list, GError **error)
{
    g_autoptr(GRegex) range =
        g_regex_new("^" NUMBER "\\.\\." NUMBER "(?:\\.\\.(x?)" NUMBER ")?$", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) items = g_regex_split_simple("(?<!\\\\),", list, G_REGEX_RAW, 0);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (char **item = items; *item; item++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(range, *item, 0, &match)) {
            GString *text = g_string_new(*item);
            g_string_replace(text, "\\,", ",", 0);
            g_ptr_array_add(values, g_string_free(text, false));
        } else if (!add_range(values, match, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&values);
}
