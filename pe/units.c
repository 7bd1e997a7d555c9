#include "pe/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

struct unit {
    const char *name;
    int64_t scale;
};

/* Largest first; the spellings after the smallest are read but never written. */
static const struct unit time_units[] = {
    {"d", DAY},          {"h", HOUR}, {"m", MINUTE},       {"s", SECOND},   {"ms", MILLISECOND},
    {"us", MICROSECOND}, {"ns", 1},   {"µs", MICROSECOND}, {"min", MINUTE}, {0},
};

#define KIB INT64_C(1024)
static const struct unit size_units[] = {
    {"T", KIB << 30},  {"G", KIB << 20},  {"M", KIB << 10},  {"K", KIB},  {"B", 1}, {"", 1},
    {"TB", KIB << 30}, {"GB", KIB << 20}, {"MB", KIB << 10}, {"KB", KIB}, {0},
};

bool parse_integer(const char *text, int64_t least, int64_t most, int64_t *value, GError **error)
{
    bool hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
    gint64 parsed;
    if (!g_ascii_string_to_signed(text + (hex ? 2 : 0), hex ? 16 : 10, least, most, &parsed, NULL))
        return fail(error, "'%s' is not a whole number from %" PRId64 " to %" PRId64, text, least, most);
    *value = parsed;
    return true;
}

bool parse_number(const char *text, double least, double most, double *value, GError **error)
{
    char *end;
    double parsed = g_ascii_strtod(text, &end);
    if (end == text || *end || !(parsed >= least && parsed <= most))
        return fail(error, "'%s' is not a number from %g to %g", text, least, most);
    *value = parsed;
    return true;
}

/* The whole part is scaled as an integer, so that a year in nanoseconds stays exact. */
static bool parse_scaled(const char *text, const struct unit *units, int64_t most, int64_t *value)
{
    static const char digits[] = "0123456789";
    const char *point = text + strspn(text, digits);
    const char *end = *point == '.' ? point + 1 + strspn(point + 1, digits) : point;
    if (end - text == (*point == '.'))
        return false;
    g_autofree char *fraction = g_strndup(point, end - point);
    uint64_t whole = g_ascii_strtoull(text, NULL, 10);
    for (end += *end == ' '; units->name; units++) {
        if (g_ascii_strcasecmp(end, units->name) != 0 || whole > (uint64_t)(most / units->scale))
            continue;
        *value =
            (int64_t)whole * units->scale + llround(g_ascii_strtod(fraction, NULL) * (double)units->scale);
        return *value <= most;
    }
    return false;
}

bool parse_duration(const char *text, time_ns *value, GError **error)
{
    if (parse_scaled(g_str_equal(text, "0") ? "0s" : text, time_units, TIME_LIMIT, value))
        return true;
    return fail(error, "'%s' is not a duration such as 40ns, 250us, 3ms, 1.5s, 10m, 2h or 7d (up to 36500d)",
                text);
}

bool parse_size(const char *text, int64_t *bytes, GError **error)
{
    if (parse_scaled(text, size_units, KIB << 40, bytes))
        return true;
    return fail(error, "'%s' is not a size such as 512, 64K, 128M or 1G (up to 1024T)", text);
}

bool parse_range(const char *text, int64_t most, int64_t *first, int64_t *last, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    if (ends[0] && parse_integer(g_strstrip(ends[0]), 0, most, first, NULL) &&
        parse_integer(g_strstrip(ends[ends[1] != NULL]), *first, most, last, NULL))
        return true;
    return fail(error, "'%s' is not a range FIRST-LAST within 0-%" PRId64, text, most);
}

static struct short_text scaled_text(int64_t value, const struct unit *unit)
{
    struct short_text out;
    while (unit->scale > 1 && value < unit->scale)
        unit++;
    double scaled = (double)value / (double)unit->scale;
    snprintf(out.text, sizeof out.text, scaled < 999 ? "%.3g%s" : "%.0f%s", scaled, unit->name);
    return out;
}

struct short_text duration_text(time_ns duration)
{
    return duration ? scaled_text(duration, time_units) : (struct short_text){"0s"};
}

struct short_text size_text(int64_t bytes)
{
    return scaled_text(bytes, size_units);
}

struct short_text count_text(int64_t count)
{
    struct short_text out = {0};
    char plain[24], *to = out.text;
    int length = snprintf(plain, sizeof plain, "%" PRId64, count);
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            *to++ = ',';
        *to++ = plain[i];
    }
    return out;
}

enum { LONGEST_NAME = 48 };

/* Insertions, deletions, changes and swaps of neighbours. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            int best = i + j;
            if (i && j)
                best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                           cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1])));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

char *did_you_mean(const char *typed, const char *const *names)
{
    int length = (int)strnlen(typed, LONGEST_NAME), least = length > 4 ? 3 : 2;
    const char *best = NULL;
    for (; *names; names++) {
        int distance = edit_distance(typed, length, *names, (int)strnlen(*names, LONGEST_NAME));
        if (distance < least) {
            least = distance;
            best = *names;
        }
    }
    return best ? g_strdup_printf("; did you mean '%s'?", best) : g_strdup("");
}
