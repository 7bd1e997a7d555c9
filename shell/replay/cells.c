#include "shell/replay/cells.h"

#include "pe/names.h"
#include "pe/units.h"

#include <math.h>
#include <string.h>

bool cell_is_unknown(const char *text)
{
    static const char *const words[] = {"",        "none", "unknown", "unlimited", "partition_limit",
                                        "invalid", "n/a"};
    for (size_t i = 0; !g_ascii_isdigit(*text) && i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return true;
    }
    return false;
}

int64_t cell_count(const char *text)
{
    if (cell_is_unknown(text))
        return UNKNOWN;
    char *end;
    double value = (double)g_ascii_strtoull(text, &end, 10);
    for (const char *group; *end && end > text && end - text < 16;) {
        group = strchr(",. '", *end) ? end + 1 : end + strspn(end, "\xc2\xa0\xe2\x80\xaf");
        if (group == end || strspn(group, "0123456789") != 3 || g_ascii_isalpha(group[3]))
            break;
        value = 1000 * value + (double)g_ascii_strtoull(group, &end, 10);
    }
    value = *end ? g_ascii_strtod(text, &end) : value;
    double unit = g_ascii_toupper(*end) == 'K' ? 1024 : g_ascii_toupper(*end) == 'M' ? 1024 * 1024 : 1;
    bool sound = g_ascii_isdigit(*text) && !end[unit > 1] && (unit > 1 || value == floor(value));
    return sound ? llround(MIN(value * unit, 1e15)) : UNREADABLE;
}

int64_t cell_span(const char *text)
{
    if (cell_is_unknown(text))
        return UNKNOWN;
    int64_t days = 0, seconds = 0;
    int parts = 0;
    bool has_days = false;
    for (char *end;; text = end + 1) {
        int64_t value = (int64_t)MIN(g_ascii_strtoull(text, &end, 10), UINT64_C(1) << 40);
        if (!g_ascii_isdigit(*text) || parts == 3)
            return UNREADABLE;
        if (*end == '-' && !parts && !has_days) {
            days = value;
            has_days = true;
            continue;
        }
        seconds = 60 * seconds + value;
        parts++;
        if (*end == ':')
            continue;
        end += *end == '.' ? 1 + strspn(end + 1, "0123456789") : 0;
        return *end || parts < 2 + has_days ? UNREADABLE : days * (DAY / SECOND) + seconds;
    }
}

const char *cell_name(const char *text)
{
    g_autofree char *composed = g_str_is_ascii(text) ? NULL : g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    return *text ? name_intern(composed ? composed : text) : NULL;
}

/* The mark between the first two groups of digits, if they are thousands; else 0. */
static char thousands_mark(const char *text, char separator)
{
    size_t lead = strspn(text, "0123456789");
    char mark = text[lead];
    if (!lead || lead > 3 || *text == '0' || !mark || !strchr(",. '", mark) ||
        strspn(text + lead + 1, "0123456789") != 3)
        return 0;
    bool alone = !text[lead + 4] || !strchr(",.", text[lead + 4]);
    if (alone && (mark == '.' || mark == ',') && (separator == ';' || (separator == '\t' && mark == ',')))
        return '?';
    return alone && mark == '.' ? 0 : mark;
}

double cell_number(const char *text, char separator)
{
    if (cell_is_unknown(text))
        return UNKNOWN;
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\u00a0", " ", 0);
    g_string_replace(plain, "\u202f", " ", 0);
    char mark = thousands_mark(plain->str, separator);
    for (const char *at; mark && (at = strchr(plain->str, mark)) && strspn(at + 1, "0123456789") == 3;)
        g_string_erase(plain, at - plain->str, 1);
    double number;
    if (mark == '?' || (mark && strchr(plain->str, mark)) ||
        !parse_number(g_strdelimit(plain->str, ",", '.'), -1, 1e15, &number, NULL))
        return UNREADABLE;
    return number >= 0 ? number : number == -1 ? UNKNOWN : UNREADABLE;
}

double cell_megabytes(const char *text, double unit_mb)
{
    static const char units[] = "BKMGTP";
    char *end;
    double value = g_ascii_strtod(text, &end);
    if (!g_ascii_isdigit(*text) || !(value > 0))
        return 0;
    const char *unit = *end ? strchr(units, g_ascii_toupper(*end)) : NULL;
    return MIN(INT32_MAX, value * (unit ? pow(1024, (double)(unit - units) - 2) : unit_mb));
}
